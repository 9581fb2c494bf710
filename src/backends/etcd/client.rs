//! Finds etcd's members and how each is, from here or through a node.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::fmt;
use std::fs::File;
use std::rc::Rc;

use futures_util::future::join_all;

use super::gateway::{Gateway, Proposal};
use super::relay::{Relay, RelayedCall, RelayedReply};
use crate::etcd::{Group, Member, MemberStatus};
use crate::nodes::connection::kubernetes::{EtcdConnection, EtcdFiles, ViaSsh};
use crate::nodes::selection::Host;
use crate::support::text::natural_order;
use crate::{Error, Result};

/// In order of preference. A node whose etcd is external has only the second.
const CLIENTS: [&str; 2] = ["etcd/healthcheck-client", "apiserver-etcd-client"];

pub(crate) struct Etcd {
    pub(super) connection: EtcdConnection,
    external_files: Rc<RefCell<Option<EtcdFiles>>>,
    via_ssh: RefCell<Option<ViaSsh>>,
    gateway: OnceCell<Gateway>,
    /// The members' client URLs at the last survey. They still work when the first endpoint has been removed.
    last_seen: RefCell<BTreeSet<String>>,
}

/// The cause of a failed survey that still shows something.
#[derive(Debug)]
pub(crate) struct UnseenMajority;

impl std::error::Error for UnseenMajority {}

impl fmt::Display for UnseenMajority {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("etcd has its majority, but too few members answer from here")
    }
}

impl Etcd {
    pub(crate) fn new(connection: EtcdConnection) -> Self {
        let (external_files, via_ssh) =
            (Rc::new(connection.external_files.clone().into()), connection.via_ssh.clone().into());
        Self { connection, external_files, via_ssh, gateway: OnceCell::new(), last_seen: RefCell::default() }
    }

    pub(crate) fn is_via_ssh(&self) -> bool {
        self.connection.via_ssh.is_some()
    }

    /// The nodes to ask from under `--via-ssh`, best first.
    pub(crate) fn relay_through(&self, hosts: Vec<Host>) {
        if let Some(Gateway::Relayed(relay)) = self.gateway.get() {
            relay.use_hosts(hosts.clone());
        }
        self.via_ssh.borrow_mut().iter_mut().for_each(|via| via.hosts.clone_from(&hosts));
    }

    /// The node's end of `--via-ssh`.
    pub(crate) async fn relay(&self, call: RelayedCall) -> Result<RelayedReply> {
        Ok(self.gateway()?.send(call.url, call.request).await.into())
    }

    /// They are used where the PKI directory has none.
    pub(crate) fn offer(&self, files: Option<EtcdFiles>) {
        self.external_files.replace(files);
    }

    pub(crate) fn external_files(&self) -> Option<EtcdFiles> {
        self.external_files.borrow().clone()
    }

    /// Whether this connection was made without the files to ask etcd with, as on a workstation, and still is.
    pub(crate) fn never_had_files(&self) -> bool {
        self.connection.cluster_id.is_none() && !self.is_via_ssh() && !are_readable(&self.files())
    }

    /// Where to look when the API server cannot say.
    pub(crate) fn remembered_endpoints(&self) -> BTreeSet<String> {
        let last_seen = self.last_seen.borrow();
        self.connection.endpoints.iter().chain(&self.connection.member_urls).chain(&*last_seen).cloned().collect()
    }

    /// Those of `--etcd-endpoints`.
    pub(crate) fn configured_endpoints(&self) -> BTreeSet<String> {
        self.connection.endpoints.iter().cloned().collect()
    }

    /// Asks every member for its status. One endpoint that answers is enough to find the rest.
    pub(crate) async fn survey(&self, endpoints: BTreeSet<String>, kubernetes_id: Option<&str>) -> Result<Group> {
        let first = self.survey_once(endpoints.clone(), kubernetes_id).await;
        let is_well = |survey: &Result<Group>| survey.as_ref().is_ok_and(Group::has_majority);
        // The node that asks for us may be the one that is cut off, or whose certificate has expired.
        if !is_well(&first) && matches!(self.gateway.get(), Some(Gateway::Relayed(relay)) if relay.move_on()) {
            let second = self.survey_once(endpoints, kubernetes_id).await;
            return if is_well(&second) || first.is_err() { second } else { first };
        }
        first
    }

    async fn survey_once(&self, mut endpoints: BTreeSet<String>, kubernetes_id: Option<&str>) -> Result<Group> {
        let gateway = self.gateway()?;
        endpoints.extend(self.last_seen.borrow().iter().cloned());
        let (mut answers, failures) = statuses(gateway, &endpoints).await;
        if answers.iter().all(|answer| answer.is_learner) {
            // Only now, since one that has left would cost every survey its deadline.
            let remembered = &self.connection.member_urls - &endpoints;
            answers.extend(statuses(gateway, &remembered).await.0);
            endpoints.extend(remembered);
        }
        let source = self.best_source(&answers, &failures)?;
        if let (None, Some(id)) = (&self.connection.cluster_id, kubernetes_id)
            && gateway.serves_another(&source.endpoint, id).await?
        {
            return Err(Error::refused(format!("the etcd at {} holds another cluster's data", source.endpoint)));
        }
        let (cluster_id, members) = (source.header.cluster_id, gateway.members(&source.endpoint).await?);
        let urls = |member: &Member| member.client_urls.clone();
        let unanswered =
            members.iter().filter(|member| answers.iter().all(|answer| answer.header.member_id != member.id));
        let untried = unanswered.flat_map(urls).filter(|url| !endpoints.contains(url)).collect();
        answers.extend(statuses(gateway, &untried).await.0);
        let group = Group::new(cluster_id, members, &answers);
        self.last_seen.replace(group.client_urls());
        if let Some(witness) = answers.iter().find(|answer| !group.has_majority() && answer.has_leader())
            && gateway.confirms_majority(&witness.endpoint).await
        {
            let members = group.describe_members();
            let message = format!("{UnseenMajority} ({members}); open their client ports to this machine");
            return Err(Error::failed(message).caused_by(UnseenMajority));
        }
        Ok(group)
    }

    /// The connection, with what a survey has shown.
    pub(crate) fn connection_to(&self, group: &Group) -> EtcdConnection {
        let mut via_ssh = self.via_ssh.borrow().clone();
        via_ssh.iter_mut().for_each(|via| via.hosts.sort_by(|a, b| natural_order(&a.name, &b.name)));
        EtcdConnection {
            via_ssh,
            cluster_id: Some(group.cluster_id.to_string()),
            member_urls: group.client_urls(),
            external_files: self.external_files(),
            ..self.connection.clone()
        }
    }

    pub(crate) async fn propose(&self, to: &Member, proposal: Proposal) -> Result<()> {
        self.gateway()?.propose(endpoint_of(to)?, proposal).await
    }

    /// The voter whose member list is the newest. A learner gives none.
    fn best_source<'a>(&self, answers: &'a [MemberStatus], failures: &[Error]) -> Result<&'a MemberStatus> {
        let expected = self.connection.cluster_id.as_ref();
        let is_ours = |answer: &&MemberStatus| expected.is_none_or(|id| *id == answer.header.cluster_id.to_string());
        let best = answers.iter().filter(is_ours).filter(|it| !it.is_learner).max_by_key(|it| it.freshness());
        best.ok_or_else(|| match (answers.iter().find(|answer| !is_ours(answer)), failures.first()) {
            (Some(foreign), _) => Error::refused(format!(
                "{} now belongs to a different etcd cluster than when daytwo was connected; \
                 after a restore, run `daytwo connect kubernetes --replace`",
                foreign.endpoint
            )),
            (None, Some(failure)) => {
                Error::failed(format!("no etcd member answers ({failure})")).caused_by(failure.clone())
            }
            (None, None) => Error::failed("no voting etcd member answers"),
        })
    }

    pub(super) fn gateway(&self) -> Result<&Gateway> {
        let gateway = match (self.gateway.get(), &*self.via_ssh.borrow()) {
            (Some(gateway), _) => return Ok(gateway),
            (None, Some(via)) => Gateway::Relayed(Relay::new(via, self.external_files.clone())),
            (None, None) => Gateway::new(&self.files())?,
        };
        Ok(self.gateway.get_or_init(|| gateway))
    }

    /// The first set that can be read, or else the one for an error to name.
    pub(super) fn files(&self) -> EtcdFiles {
        let file = |name: &str, extension| self.connection.cert_dir.join(format!("{name}.{extension}"));
        let [usual, other] = CLIENTS.map(|name| EtcdFiles {
            ca: file("etcd/ca", "crt"),
            certificate: file(name, "crt"),
            key: file(name, "key"),
        });
        [usual.clone(), other].into_iter().chain(self.external_files()).find(are_readable).unwrap_or(usual)
    }
}

/// Anything but a regular file could block its opening.
fn are_readable(files: &EtcdFiles) -> bool {
    [&files.ca, &files.certificate, &files.key].into_iter().all(|path| path.is_file() && File::open(path).is_ok())
}

async fn statuses(gateway: &Gateway, endpoints: &BTreeSet<String>) -> (Vec<MemberStatus>, Vec<Error>) {
    let results = join_all(endpoints.iter().map(|endpoint| gateway.status(endpoint))).await;
    let failures = results.iter().filter_map(|result| result.as_ref().err().cloned()).collect();
    (results.into_iter().flatten().collect(), failures)
}

pub(super) fn endpoint_of(member: &Member) -> Result<&str> {
    member.endpoint.as_deref().ok_or_else(|| Error::conflict(format!("etcd member {} is unreachable", member.name)))
}
