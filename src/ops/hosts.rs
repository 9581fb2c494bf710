//! The hosts that `--nodes` means, and daytwo on each of them.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rayon::prelude::*;
use serde::Serialize;

use super::Cluster;
use crate::backends::kubernetes::{self, Roster};
use crate::backends::ssh::{self, Call, Link, Ssh};
use crate::certs::compare::{self, Bundle, SharedKeys};
use crate::nodes::Fleet;
use crate::nodes::connection::NodeConnection;
use crate::nodes::connection::ssh::SshBy;
use crate::nodes::selection::{Host, NodeSelection};
use crate::state::State;
use crate::state::seen::SeenHosts;
use crate::support::text::list;
use crate::{Error, Result};

/// How many nodes are dealt with at once. Each has an ssh process of some 5 MB.
const AT_ONCE: usize = 64;

pub(crate) struct Hosts<'a> {
    cluster: &'a Cluster,
    state: State,
    ssh: Ssh,
    pub(crate) selection: NodeSelection,
    pub(crate) selected: Vec<Host>,
    /// All that the cluster has, if it was asked.
    listed: Option<Vec<Host>>,
    /// The cluster that is connected, or that was asked for its nodes.
    pub(crate) roster: Option<Roster>,
}

/// The part of [`Hosts`] that threads can share.
#[derive(Clone, Copy)]
pub(crate) struct Logins<'a, 'b> {
    cluster: &'a Cluster,
    ssh: &'b Ssh,
}

/// daytwo on one node.
pub(crate) struct Remote<'a> {
    cluster: &'a Cluster,
    pub(crate) name: String,
    link: Mutex<Link>,
}

/// One node's part in a command's document.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct NodeRow<R> {
    pub(crate) name: String,
    pub(crate) report: Option<R>,
    pub(crate) error: Option<Error>,
}

impl Cluster {
    /// For a command that reaches machines, and needs no state file unless one was named.
    pub(crate) fn live_state(&self) -> Result<State> {
        let state = if self.state_was_named { Some(self.state.read()?) } else { self.state.read_if_present()? };
        let state = state.unwrap_or_default();
        if state.snapshot.is_some() {
            let message = format!("cluster {} is a snapshot, and reaches no machine", self.state.cluster_name());
            return Err(
                Error::refused(message).with_hint("to see what a change would do, use --dry-run on the cluster")
            );
        }
        Ok(state)
    }

    pub(crate) fn hosts(&self, selection: &NodeSelection) -> Result<Hosts<'_>> {
        let state = self.live_state()?;
        ssh::allow_many_links();
        let ssh = Ssh::new(state.settings.ssh.clone());
        let mut hosts = Hosts {
            cluster: self,
            state,
            ssh,
            selection: selection.clone(),
            selected: Vec::new(),
            listed: None,
            roster: None,
        };
        if !matches!(selection, NodeSelection::Named(_)) {
            hosts.list().map_err(|error| {
                let error = error.about(format_args!("cannot tell which nodes `{selection}` means"));
                error.with_hint("name them, as in --nodes cp1,cp2,w1; names need no API server")
            })?;
        } else if hosts.state.settings.ssh.by == Some(SshBy::Address)
            && let Err(error) = hosts.list()
        {
            self.operator.warn(&format!("ssh gets the names, since the nodes' addresses are not known: {error}"));
        }
        hosts.selected = selection.among(hosts.listed.as_deref().unwrap_or_default());
        if hosts.selected.is_empty() {
            return Err(Error::not_found(format!("the cluster has no node for --nodes {selection}")));
        }
        Ok(hosts)
    }

    pub(crate) fn remember_fleet(&self, connection: &NodeConnection, fleet: &Fleet) {
        let hosts = fleet.nodes.iter().filter(|node| !node.member_only).map(Host::of);
        self.remember_hosts(connection.cluster_id(), NodeSelection::All.among(&hosts.collect::<Vec<_>>()));
    }

    /// A failure costs only the fallback, and the user may be one who can write nothing.
    fn remember_hosts(&self, cluster: &str, hosts: Vec<Host>) {
        if let Err(error) = (SeenHosts { cluster: cluster.into(), time: self.clock.now(), hosts }).save(&self.state) {
            tracing::info!("the list of nodes was not kept: {error}");
        }
    }
}

impl<'a> Logins<'a, '_> {
    pub(crate) fn connect(self, host: &Host) -> Result<Remote<'a>> {
        let link = self.ssh.connect(host, &self.cluster.interrupt)?;
        Ok(Remote { cluster: self.cluster, name: host.name.clone(), link: link.into() })
    }
}

impl<'a> Hosts<'a> {
    pub(crate) fn connect(&self, host: &Host) -> Result<Remote<'a>> {
        self.logins().connect(host)
    }

    pub(crate) fn logins(&self) -> Logins<'a, '_> {
        Logins { cluster: self.cluster, ssh: &self.ssh }
    }

    /// With its address, if the cluster has told that.
    pub(crate) fn called(&self, name: &str) -> Host {
        self.listed.iter().flatten().find(|host| host.name == name).cloned().unwrap_or_else(|| Host::named(name))
    }

    /// Runs `work` on a connection to each selected host.
    pub(crate) fn on_each<R: Send>(&self, work: impl Fn(Remote<'a>) -> Result<R> + Sync) -> Vec<(Host, Result<R>)> {
        let logins = self.logins();
        side_by_side(self.selected.clone(), |host| {
            let result = logins.connect(&host).and_then(&work);
            (host, result)
        })
    }

    /// Those that were not selected. With names, the cluster is asked only now.
    pub(crate) fn other_control_plane_hosts(&mut self) -> Vec<Host> {
        if self.listed.is_none()
            && let Err(error) = self.list()
        {
            tracing::info!("the control-plane nodes are not known: {error}");
        }
        let mut hosts = NodeSelection::ControlPlane.among(self.listed.as_deref().unwrap_or_default());
        hosts.retain(|host| self.selected.iter().all(|selected| selected.name != host.name));
        hosts
    }

    /// For its kubeconfig's CA. The API server is not asked, and a kubeconfig that cannot be used stops nothing.
    pub(crate) fn open_connection(&mut self) {
        if let (None, Some(NodeConnection::Kubernetes(connection))) = (&self.roster, &self.state.connections.nodes) {
            self.roster = Roster::of_connection(connection).ok();
        }
    }

    /// The cluster's CAs, with the kubeconfigs that they are from.
    pub(crate) fn cluster_cas(&mut self) -> Option<(Bundle, String)> {
        self.open_connection();
        let roster = self.roster.as_ref()?;
        Some((Bundle::of(&roster.cluster_cas()?), list(roster.connection().kubeconfigs.iter().map(|it| it.display()))))
    }

    /// Refuses the hosts whose CA is not the cluster's, or, where that is not known, not that of the others.
    pub(crate) fn check_one_cluster(&mut self, keys: &[(&str, &SharedKeys)]) -> Result<()> {
        compare::check_one_cluster(keys, self.cluster_cas().as_ref().map(|(bundle, source)| (bundle, source.as_str())))
    }

    fn list(&mut self) -> Result<()> {
        let cluster = self.cluster;
        let (key, roster) = match &self.state.connections.nodes {
            Some(NodeConnection::Kubernetes(connection)) => {
                (connection.api.cluster_id.clone(), Roster::of_connection(connection))
            }
            Some(NodeConnection::Swarm(_)) => {
                return Err(Error::usage(format!("cluster {} is a Swarm", cluster.state.cluster_name())));
            }
            None => {
                let kubeconfigs =
                    kubernetes::find_kubeconfigs(&cluster.environment, &cluster.pki_dir(None, &self.state)?)?;
                let roster = Roster::of_kubeconfig(kubeconfigs)?;
                (roster.server().into(), Ok(roster))
            }
        };
        let listed = match roster.and_then(|roster| self.roster.insert(roster).hosts()) {
            Ok(hosts) => {
                let hosts = NodeSelection::All.among(&hosts);
                cluster.remember_hosts(&key, hosts.clone());
                hosts
            }
            Err(error) => {
                let seen = SeenHosts::read(&cluster.state, &key).ok_or_else(|| error.clone())?;
                cluster.operator.warn(&format!("using the nodes last seen, on {}: {error}", seen.time));
                seen.hosts
            }
        };
        self.listed = Some(listed);
        Ok(())
    }
}

impl Remote<'_> {
    /// For a call that only reads, or writes at once.
    pub(crate) fn ask<C: Call>(&self, call: &C) -> Result<C::Answer> {
        self.link.lock().unwrap_or_else(PoisonError::into_inner).ask(call, self.cluster.waiter())
    }

    pub(crate) fn ask_within<C: Call>(&self, call: &C, deadline: Duration) -> Result<C::Answer> {
        self.link.lock().unwrap_or_else(PoisonError::into_inner).ask_within(call, deadline, self.cluster.waiter())
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.link.lock().unwrap_or_else(PoisonError::into_inner).is_lost()
    }
}

/// `items.map(work)`, for work that mostly waits for nodes.
pub(crate) fn side_by_side<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    match rayon::ThreadPoolBuilder::new().num_threads(items.len().clamp(1, AT_ONCE)).build() {
        Ok(pool) => pool.install(|| items.into_par_iter().with_max_len(1).map(&work).collect()),
        Err(_) => items.into_iter().map(work).collect(),
    }
}
