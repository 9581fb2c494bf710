//! Joins the API server's nodes and etcd's members into one fleet.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::pin::pin;

use futures_util::future::{Either, select};

use super::client::Query;
use super::etcd_location::{self, EtcdLocation};
use super::objects::node::{NODES, NodeObject, Taint};
use super::source::Kubernetes;
use crate::etcd::Group;
use crate::nodes::{Address, Fleet, Node, Raft, Role, System};
use crate::support::url::host_of;
use crate::{Error, Result};

/// The cluster at one moment.
pub(super) struct View {
    pub(super) fleet: Fleet,
    /// Empty unless etcd's members could be read.
    pub(super) group: Group,
    /// By node ID.
    pub(super) taints: HashMap<String, Vec<Taint>>,
}

enum Survey {
    Members(Group),
    External,
    NotFound,
    Failed(Error),
}

impl Kubernetes {
    pub(super) fn view(&self) -> Result<View> {
        let (objects, survey) = self.api.run(self.read())?;
        let leaving: HashSet<_> =
            objects.iter().filter(|object| object.is_being_demoted()).map(|it| it.metadata.uid.clone()).collect();
        let tainted = objects.iter().filter(|object| !object.taints().is_empty());
        let taints = tainted.map(|object| (object.metadata.uid.clone(), object.taints().to_vec())).collect();
        let mut nodes: Vec<_> = objects.into_iter().map(NodeObject::into_node).collect();
        let (raft, group) = match survey {
            Survey::Members(group) => (Raft::Known, group),
            Survey::Failed(error) => (Raft::Unreadable(self.with_whole_reconnect(&error)), Group::default()),
            Survey::NotFound if nodes.iter().any(Node::is_controller) => {
                (Raft::Unreadable(self.etcd_not_found().to_string()), Group::default())
            }
            // A hosted cluster shows neither its control plane nor its etcd.
            Survey::NotFound | Survey::External => (Raft::External, Group::default()),
        };
        group.assign_to(&mut nodes);
        // A join adds the member before the label.
        for node in nodes.iter_mut().filter(|node| node.manager.is_some() && !leaving.contains(&node.id)) {
            node.desired_role = Role::Manager;
        }
        let local = self.answering_node(&nodes);
        let mut fleet = Fleet { nodes, local, system: System::Kubernetes, raft, ..Fleet::default() };
        fleet.sort();
        Ok(View { fleet, group, taints })
    }

    /// etcd alone. After a first view it needs no API server.
    pub(super) fn etcd_group(&self) -> Result<Group> {
        self.api.run(async {
            if let Ok(group) = self.etcd.survey(BTreeSet::new(), Some(self.api.cluster_id())).await {
                return Ok(group);
            }
            match self.survey(self.locate_etcd().await).await {
                Survey::Members(group) => Ok(group),
                Survey::Failed(error) => Err(error),
                Survey::External | Survey::NotFound => Err(self.etcd_not_found()),
            }
        })
    }

    /// Reads the nodes and etcd side by side.
    async fn read(&self) -> Result<(Vec<NodeObject>, Survey)> {
        let location = match self.locate_etcd().await {
            Err(error) if self.api.is_unreachable() => return Err(error),
            location => location,
        };
        let survey = self.survey(location);
        // Without a majority in etcd, the API server would hold the listing until its deadline.
        let (listing, survey) = match select(pin!(self.nodes(Query::all(NODES))), pin!(survey)).await {
            Either::Left((listing, survey)) => (Some(listing), survey.await),
            Either::Right((survey, _)) if survey.lacks_majority() => (None, survey),
            Either::Right((survey, listing)) => (Some(listing.await), survey),
        };
        match listing {
            Some(listing) if listing.is_ok() || !survey.lacks_majority() => Ok((listing?, survey)),
            // Nothing can be written now, so what the API server remembers is as good as it gets.
            _ => Ok((self.nodes(Query::all(NODES).cached()).await?, survey)),
        }
    }

    async fn nodes(&self, query: Query) -> Result<Vec<NodeObject>> {
        self.api.check_identity(&format!("run `{}`", self.reconnect)).await?;
        self.api.list(&query).await
    }

    fn etcd_not_found(&self) -> Error {
        Error::failed(format!("no etcd pod was found; run `{} --etcd-endpoints URLS`", self.reconnect))
    }

    /// etcd's side does not know the kubeconfig, so the command that it suggests lacks the flags.
    fn with_whole_reconnect(&self, error: &Error) -> String {
        error.message().replace("`daytwo connect kubernetes --replace`", &format!("`{}`", self.reconnect))
    }

    async fn locate_etcd(&self) -> Result<EtcdLocation> {
        etcd_location::locate(&self.api, self.etcd.configured_endpoints()).await
    }

    async fn survey(&self, location: Result<EtcdLocation>) -> Survey {
        match location {
            Ok(EtcdLocation::At(endpoints)) => self
                .etcd
                .survey(endpoints, Some(self.api.cluster_id()))
                .await
                .map_or_else(Survey::Failed, Survey::Members),
            Ok(EtcdLocation::External) => Survey::External,
            Ok(EtcdLocation::Unknown) => Survey::NotFound,
            Err(error) => Survey::Failed(error),
        }
    }

    /// The control-plane node that the kubeconfig's server leads to, be it through a name in DNS.
    /// A load balancer, a virtual address or loopback is no node's own.
    fn answering_node(&self, nodes: &[Node]) -> Option<String> {
        let host = host_of(self.api.server())?;
        let addresses: Vec<_> = host.parse().ok().into_iter().chain(self.api.peer().map(Address::Ip)).collect();
        let is_it = |node: &&Node| node.hostname == host || addresses.iter().any(|it| node.addresses.contains(it));
        // A Node that was deleted comes back without its label, and still serves.
        nodes.iter().filter(|node| node.is_controller() && !node.member_only).find(is_it).map(|node| node.id.clone())
    }
}

impl Survey {
    fn lacks_majority(&self) -> bool {
        matches!(self, Self::Members(group) if !group.has_majority())
    }
}
