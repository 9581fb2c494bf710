//! Logs in to every host that has or may have a member, and asks each what it has.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::calls::Survey;
use super::node::OwnMember;
use crate::backends::ssh;
use crate::etcd::restore::{Census, GivenBackup, Goal, Plan, Reach};
use crate::nodes::selection::{Host, NodeSelection};
use crate::ops::Cluster;
use crate::ops::certs::Peers;
use crate::ops::hosts::{Hosts, Remote, side_by_side};
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

pub(super) struct Found<'a> {
    pub(super) hosts: Hosts<'a>,
    pub(super) census: Census,
    pub(super) remotes: BTreeMap<String, Remote<'a>>,
    survey: Survey,
}

impl<'a> Found<'a> {
    /// The selected hosts are only where it starts: their data says who the members are.
    pub(super) fn survey(
        cluster: &'a Cluster,
        nodes: Option<&NodeSelection>,
        goal: &Goal,
        survey: Survey,
    ) -> Result<Self> {
        let hosts = match nodes {
            Some(NodeSelection::Workers) => {
                return Err(Error::usage("--nodes is for the hosts of etcd's members").with_hint("leave it out"));
            }
            Some(nodes) => cluster.hosts(nodes)?,
            None => cluster.hosts(&NodeSelection::ControlPlane).or_else(|error| {
                let own = cluster.own_name_with_member(survey.cert_dir.clone()).ok_or(error)?;
                cluster.hosts(&NodeSelection::Named(vec![own]))
            })?,
        };
        let named =
            nodes.and_then(|nodes| if let NodeSelection::Named(names) = nodes { Some(names.clone()) } else { None });
        let census = Census { named, ..Census::default() };
        let mut found = Self { hosts, census, remotes: BTreeMap::new(), survey };
        found.ask(found.hosts.selected.clone());
        let members = found.census.members();
        let backup = match goal {
            Goal::Restore { backup, .. } => Some(backup).filter(|it| !found.census.has_data_of(it.kubernetes_id())),
            Goal::Recover { .. } => None,
        };
        let mut others = Vec::new();
        if members.is_empty() || backup.is_some() || members.iter().any(|member| member.name.is_empty()) {
            others = found.hosts.other_control_plane_hosts();
            let known = others.iter().chain(&found.hosts.selected);
            found.census.names_by_address =
                known.filter_map(|host| Some((host.address.as_ref()?.to_string(), host.name.clone()))).collect();
        }
        if members.is_empty() {
            found.ask(std::mem::take(&mut others));
        }
        if let Some(backup) = backup {
            found.look_for_the_cluster_of(backup, others);
        }
        found.ask_the_rest();
        Ok(found)
    }

    /// Our hosts may have lost their data, while the rest of their cluster runs on.
    fn look_for_the_cluster_of(&mut self, backup: &GivenBackup, others: Vec<Host>) {
        let (former, has_data) = (&backup.snapshot.contents.members, !self.census.members().is_empty());
        let names = self.census.hosts_of(former).into_iter().chain(others.into_iter().map(|host| host.name));
        self.census.strangers = names.filter(|name| !self.census.hosts.contains_key(name)).collect();
        self.census.former_members.clone_from(former);
        self.ask(self.census.strangers.iter().map(|name| self.hosts.called(name)).collect());
        if has_data {
            self.census.forget_unrelated_strangers();
            self.remotes.retain(|name, _| self.census.hosts.contains_key(name));
        }
    }

    /// No flag lets the hosts be of several clusters, or of another than the connected one.
    pub(super) fn plan(&mut self, goal: &Goal, connected_to: Option<&str>, now: Timestamp) -> Result<Plan> {
        let keys: Vec<_> = self.census.surveyed().map(|(name, host)| (name.as_str(), &host.keys)).collect();
        self.hosts.check_one_cluster(&keys)?;
        Plan::new(&self.census, goal, connected_to, now)
    }

    /// After a prompt, during which a host may have come back.
    pub(super) fn survey_again(&mut self) {
        let names = std::mem::take(&mut self.census.hosts).into_keys();
        self.ask(names.map(|name| self.hosts.called(&name)).collect());
        self.ask_the_rest();
    }

    fn ask_the_rest(&mut self) {
        /// Each round can only add members that newer data names.
        const ROUNDS: usize = 3;
        for _ in 0..ROUNDS {
            self.ask(self.census.untried().iter().map(|name| self.hosts.called(name)).collect());
        }
        let logins = self.hosts.logins();
        let unresolved = self.census.candidates().into_iter().filter(|member| {
            matches!(self.census.hosts.get(&member.host), Some(Reach::Unusable(error)) if ssh::is_unknown_name(error))
        });
        let silent = side_by_side(unresolved.collect(), |member| {
            let address = Host::named(&member.as_peer().address()?);
            Some((member.host, Reach::Silent(logins.connect(&address).err().filter(ssh::is_silence)?)))
        });
        self.census.hosts.extend(silent.into_iter().flatten());
    }

    fn ask(&mut self, hosts: Vec<Host>) {
        let work = hosts.into_iter().map(|host| (self.remotes.remove(&host.name).filter(|it| !it.is_lost()), host));
        let (work, logins, survey) = (work.collect(), self.hosts.logins(), &self.survey);
        let answers = side_by_side(work, |(remote, host): (Option<Remote<'a>>, Host)| {
            match remote.map_or_else(|| logins.connect(&host), Ok) {
                Ok(remote) => {
                    let reach = remote.ask(survey).map_or_else(Reach::Unusable, |own| Reach::Surveyed(own.into()));
                    (host.name, reach, Some(remote))
                }
                Err(error) if ssh::is_silence(&error) => (host.name, Reach::Silent(error), None),
                Err(error) => (host.name, Reach::Unusable(error), None),
            }
        });
        for (name, reach, remote) in answers {
            self.remotes.extend(remote.map(|remote| (name.clone(), remote)));
            self.census.hosts.insert(name, reach);
        }
    }
}

impl Cluster {
    /// With the API down and no list of nodes kept, a control-plane node can still start from itself.
    fn own_name_with_member(&self, cert_dir: Option<PathBuf>) -> Option<String> {
        OwnMember::find(self.own_folders(cert_dir).ok()?).ok()?;
        Some(Peers::own_hostname())
    }
}
