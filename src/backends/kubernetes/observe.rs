//! Joins the API server's nodes and etcd's members into one fleet.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::pin::pin;

use futures_util::future::{Either, select};

use super::client::Query;
use super::etcd_location::{self, EtcdLocation};
use super::objects::node::{NODES, NodeObject, Taint};
use super::roster;
use super::source::Kubernetes;
use crate::etcd::{Group, mark_hosts_of, mark_workers_at};
use crate::nodes::{Address, Fleet, Node, Raft, Role, System};
use crate::support::url::host_of;
use crate::{Error, Result};

/// The cluster at one moment.
pub(super) struct View {
    pub(super) fleet: Result<Fleet>,
    /// `None` where nothing says where etcd is, as in a hosted cluster.
    pub(super) etcd: Option<Result<Group>>,
    /// By node ID.
    pub(super) taints: HashMap<String, Vec<Taint>>,
}

/// What etcd says of itself.
struct Survey {
    group: Option<Result<Group>>,
    topology: Topology,
}

enum Topology {
    Stacked,
    /// With the endpoints at which the API servers use it.
    External(BTreeSet<String>),
    Undeclared,
}

impl Kubernetes {
    /// Each of the two parts is read even when the other cannot be.
    pub(super) fn view(&self) -> Result<View> {
        let (objects, mut survey) = self.api.run(async { Ok(self.read().await) })?;
        let tainted = objects.iter().flatten().filter(|object| !object.taints().is_empty());
        let taints = tainted.map(|object| (object.metadata.uid.clone(), object.taints().to_vec())).collect();
        let fleet = objects.map(|objects| self.join(objects, &mut survey));
        Ok(View { fleet, etcd: survey.group, taints })
    }

    fn join(&self, objects: Vec<NodeObject>, survey: &mut Survey) -> Fleet {
        let leaving: HashSet<_> =
            objects.iter().filter(|object| object.is_being_demoted()).map(|it| it.metadata.uid.clone()).collect();
        let mut nodes: Vec<_> = objects.into_iter().map(NodeObject::into_node).collect();
        if matches!(survey.topology, Topology::Undeclared) {
            self.infer_topology(survey, &mut nodes);
        }
        let raft = match (&survey.group, &survey.topology) {
            (Some(Ok(group)), Topology::Stacked) => {
                group.assign_to(&mut nodes);
                // A join adds the member before the label.
                for node in nodes.iter_mut().filter(|node| node.manager.is_some() && !leaving.contains(&node.id)) {
                    node.desired_role = Role::Manager;
                }
                Raft::Known
            }
            (Some(Ok(group)), Topology::External(used)) if group.assign_external_to(&mut nodes, used) => Raft::OnHosts,
            (Some(Err(_)), Topology::External(used)) if !mark_hosts_of(used, &mut nodes) => Raft::External,
            (Some(Err(error)), _) => Raft::Unreadable(error.message().into()),
            _ => Raft::External,
        };
        let unplaced = match (&survey.group, &raft) {
            (Some(Ok(group)), Raft::External) => Some(group.quorum()),
            (Some(Ok(group)), Raft::OnHosts) => {
                nodes.iter().any(|node| node.member_only && node.is_reachable_voter()).then(|| group.quorum())
            }
            _ => None,
        };
        let local = self.answering_node(&nodes);
        let mut fleet = Fleet { nodes, local, system: System::Kubernetes, raft, unplaced, ..Fleet::default() };
        fleet.sort();
        fleet
    }

    /// Where nothing in the cluster says how etcd is laid out, its members do, or else where they last were.
    fn infer_topology(&self, survey: &mut Survey, nodes: &mut [Node]) {
        match &survey.group {
            Some(Ok(group)) if group.looks_stacked_on(nodes) => survey.topology = Topology::Stacked,
            Some(Ok(group)) => survey.topology = Topology::External(group.client_urls()),
            // A hosted cluster shows neither its control plane nor its etcd.
            None if !nodes.iter().any(Node::is_controller) => {}
            _ => {
                survey.group.get_or_insert_with(|| Err(self.etcd_not_found()));
                mark_workers_at(&self.etcd.remembered_endpoints(), nodes);
            }
        }
    }

    /// etcd alone. After a first view it needs no API server.
    pub(super) fn etcd_group(&self) -> Result<Group> {
        self.api.run(async {
            if let Ok(group) = self.ask_etcd(BTreeSet::new()).await {
                return Ok(group);
            }
            self.survey(self.locate_etcd().await).await.group.unwrap_or_else(|| Err(self.etcd_not_found()))
        })
    }

    async fn read(&self) -> (Result<Vec<NodeObject>>, Survey) {
        let failure = match self.locate_etcd().await {
            Ok(location) => return self.read_side_by_side(Ok(location)).await,
            Err(error) if self.api.is_unreachable() => error,
            Err(error) => match self.read_side_by_side(Err(error)).await {
                (Err(error), _) => error,
                listed => return listed,
            },
        };
        let remembered = self.etcd.remembered_endpoints();
        let group = if remembered.is_empty() { None } else { Some(self.ask_etcd(remembered).await) };
        (Err(failure), Survey { group, topology: Topology::Undeclared })
    }

    async fn read_side_by_side(&self, location: Result<EtcdLocation>) -> (Result<Vec<NodeObject>>, Survey) {
        // Without a majority in etcd, the API server would hold the listing until its deadline.
        let (listing, survey) = match select(pin!(self.nodes(Query::all(NODES))), pin!(self.survey(location))).await {
            Either::Left((listing, survey)) => (Some(listing), survey.await),
            Either::Right((survey, _)) if survey.lacks_majority() => (None, survey),
            Either::Right((survey, listing)) => (Some(listing.await), survey),
        };
        match listing {
            Some(listing) if listing.is_ok() || !survey.lacks_majority() => (listing, survey),
            // Nothing can be written now, so what the API server remembers is as good as it gets.
            _ => (self.nodes(Query::all(NODES).cached()).await, survey),
        }
    }

    async fn nodes(&self, query: Query) -> Result<Vec<NodeObject>> {
        self.api.check_identity(&format!("run `{}`", self.connection.reconnect_command())).await?;
        self.api.list(&query).await
    }

    fn etcd_not_found(&self) -> Error {
        Error::failed(format!(
            "no etcd pod was found; run `{} --etcd-endpoints URLS`",
            self.connection.reconnect_command()
        ))
    }

    async fn locate_etcd(&self) -> Result<EtcdLocation> {
        let location = etcd_location::locate(&self.api, self.etcd.configured_endpoints()).await?;
        // If they cannot be listed, the stored ones serve.
        if self.etcd.is_via_ssh()
            && let Ok(hosts) = roster::control_plane_hosts(&self.api).await
            && !hosts.is_empty()
        {
            self.etcd.relay_through(hosts);
        }
        Ok(location)
    }

    async fn survey(&self, location: Result<EtcdLocation>) -> Survey {
        match location {
            Ok(EtcdLocation::Stacked(endpoints)) => {
                Survey { group: Some(self.ask_etcd(endpoints).await), topology: Topology::Stacked }
            }
            Ok(EtcdLocation::Given(endpoints)) => {
                Survey { group: Some(self.ask_etcd(endpoints).await), topology: Topology::Undeclared }
            }
            Ok(EtcdLocation::External(named, files)) => {
                self.etcd.offer(files);
                let endpoints =
                    Some(self.etcd.configured_endpoints()).filter(|it| !it.is_empty()).unwrap_or(named.clone());
                let group = if endpoints.is_empty() { None } else { Some(self.ask_etcd(endpoints).await) };
                Survey { group, topology: Topology::External(named) }
            }
            Ok(EtcdLocation::Unknown) => Survey { group: None, topology: Topology::Undeclared },
            Err(error) => Survey { group: Some(Err(error)), topology: Topology::Undeclared },
        }
    }

    /// etcd's side does not know the kubeconfig, so the commands that mend a failure are added here.
    async fn ask_etcd(&self, endpoints: BTreeSet<String>) -> Result<Group> {
        self.etcd.survey(endpoints, Some(self.api.cluster_id())).await.map_err(|error| {
            let message = match self.etcd.never_had_files() {
                true => format!("{error}; {}", self.connection.how_to_get_etcd_files(self.etcd.external_files())),
                false => error.message().replace(
                    "`daytwo connect kubernetes --replace`",
                    &format!("`{}`", self.connection.reconnect_command()),
                ),
            };
            Error::new(error.kind(), message).caused_by(error)
        })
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
        matches!(&self.group, Some(Ok(group)) if !group.has_majority())
    }
}
