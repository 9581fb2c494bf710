//! The hosts of etcd's members: which can take part in a restore, and what was heard of the rest.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::record::{HostedMember, Progress, Restore};
use crate::certs::compare::SharedKeys;
use crate::etcd::snapshot::Peer;
use crate::nodes::recovery::{self, Heard};
use crate::support::text::natural_order;
use crate::{Error, ErrorKind, Result};

/// What a node says of its own member.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct EtcdHost {
    /// Its name in Kubernetes.
    pub(crate) node: String,
    /// As its manifest has it.
    pub(crate) member: Peer,
    pub(crate) data_dir: PathBuf,
    /// With what earlier tries have left there, which the next deletes.
    pub(crate) free_bytes: u64,
    /// `None` when it is gone or damaged.
    pub(crate) data: Option<Data>,
    pub(crate) has_majority: bool,
    /// The peer URLs of those members at which something listens, as seen from there.
    pub(crate) listening: BTreeSet<String>,
    /// The text of `ca.crt`.
    pub(crate) ca: Option<String>,
    pub(crate) keys: SharedKeys,
    pub(crate) ready_nodes: Option<Vec<String>>,
    /// A restore has hidden one of its manifests from the kubelet.
    pub(crate) is_stopped: bool,
    pub(crate) progress: Option<Progress>,
    /// That restore's new data waits beside the old.
    pub(crate) has_new_data: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Data {
    pub(crate) revision: u64,
    pub(crate) applied_index: u64,
    pub(crate) bytes: u64,
    pub(crate) kubernetes_id: Option<String>,
    pub(crate) members: Vec<Peer>,
}

#[derive(Clone, Debug)]
pub(crate) enum Reach {
    Surveyed(Box<EtcdHost>),
    /// Its ssh answers, but it cannot take part. `NotFound` when it has no member.
    Unusable(Error),
    Silent(Error),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Census {
    /// By the name that ssh knows.
    pub(crate) hosts: BTreeMap<String, Reach>,
    /// Those of `--nodes`, if it gives names.
    pub(crate) named: Option<Vec<String>>,
    /// The cluster's nodes, as far as they are known.
    pub(crate) names_by_address: BTreeMap<String, String>,
    /// The backup's members, which are all there is to go by where no host has data.
    pub(crate) former_members: Vec<Peer>,
    /// The hosts that only those led to. They may be of the cluster that this one is a copy of.
    pub(crate) strangers: BTreeSet<String>,
}

/// A host that takes part.
pub(super) type Part<'a> = (&'a String, &'a EtcdHost);

impl EtcdHost {
    pub(super) fn runs(&self, peer: &Peer) -> bool {
        self.member.is_same_as(peer)
    }
}

impl Data {
    /// Larger for a newer log. The revision comes first, since a restore starts the log afresh.
    pub(super) fn freshness(&self) -> (u64, u64) {
        (self.revision, self.applied_index)
    }
}

impl Census {
    pub(crate) fn surveyed(&self) -> impl Iterator<Item = Part<'_>> + Clone {
        self.hosts.iter().filter_map(|(name, reach)| match reach {
            Reach::Surveyed(host) => Some((name, &**host)),
            _ => None,
        })
    }

    /// Those of the newest data, and of any restore that was left half way. Empty when no host has data.
    pub(crate) fn members(&self) -> Vec<Peer> {
        let mut members = self.newest_data().map(|data| data.members.clone()).unwrap_or_default();
        for member in self.recorded_members() {
            if members.iter().all(|known| !known.is_same_as(&member.as_peer())) {
                members.push(member.as_peer());
            }
        }
        members
    }

    /// Every member, with its host. Where no data says who they are, every host that may have one.
    pub(crate) fn candidates(&self) -> Vec<HostedMember> {
        let hosted = |member: &Peer| HostedMember::new(&self.host_of(member), member);
        let mut found: Vec<_> = self.members().iter().map(hosted).collect();
        if found.is_empty() {
            let by_name = self.hosts.keys().map(|name| Peer { name: name.clone(), ..Peer::default() });
            found = self.former_members.iter().cloned().chain(by_name).map(|member| hosted(&member)).collect();
            found.retain(|member| !self.has_no_member(&member.host));
        }
        found.sort_by(|a, b| natural_order(&a.host, &b.host));
        found.dedup_by(|a, b| a.host == b.host);
        found
    }

    /// The hosts of members, and of those that an unfinished restore leaves out, that have not been tried yet.
    pub(crate) fn untried(&self) -> Vec<String> {
        let dropped = self.records().filter(|it| it.is_committed()).flat_map(|it| it.restore.dropped_hosts());
        let hosts: BTreeSet<_> = self.candidates().into_iter().map(|member| member.host).chain(dropped).collect();
        hosts.into_iter().filter(|host| !self.hosts.contains_key(host)).collect()
    }

    /// Whether any host has data of that cluster.
    pub(crate) fn has_data_of(&self, kubernetes_id: Option<&str>) -> bool {
        self.surveyed()
            .any(|(_, host)| host.data.as_ref().is_some_and(|it| it.kubernetes_id.as_deref() == kubernetes_id))
    }

    pub(crate) fn hosts_of(&self, members: &[Peer]) -> Vec<String> {
        members.iter().map(|member| self.host_of(member)).collect()
    }

    /// Keeps only the strangers whose data has one of our hosts as a member. The rest are of a cluster apart.
    pub(crate) fn forget_unrelated_strangers(&mut self) {
        let ours: Vec<_> =
            self.surveyed().filter(|(name, _)| !self.strangers.contains(*name)).map(|it| it.1.clone()).collect();
        let is_ours = |member: &Peer| ours.iter().any(|host| host.member.shares_an_address_with(member));
        self.hosts.retain(|name, reach| {
            let members =
                if let Reach::Surveyed(host) = reach { host.data.as_ref().map(|it| &it.members) } else { None };
            !self.strangers.contains(name) || members.is_some_and(|members| members.iter().any(is_ours))
        });
    }

    /// The restores that have replaced some node's data, and still have a control plane stopped.
    pub(crate) fn half_way(&self) -> impl Iterator<Item = &Restore> {
        let stops = |restore: &Restore| {
            self.surveyed()
                .any(|(_, it)| it.is_stopped && it.progress.as_ref().is_some_and(|it| it.restore == *restore))
        };
        let replacing = self.records().filter(|it| it.is_committed());
        replacing.map(|it| &it.restore).filter(move |restore| stops(restore))
    }

    pub(super) fn records(&self) -> impl Iterator<Item = &Progress> {
        self.surveyed().filter_map(|(_, host)| host.progress.as_ref())
    }

    pub(crate) fn stopped_hosts(&self) -> Vec<&String> {
        self.surveyed().filter(|(_, host)| host.is_stopped).map(|(name, _)| name).collect()
    }

    /// kubeadm's first member lists only itself, so when its data is lost it starts as a new cluster of one. That is
    /// no majority, and no data of the others' cluster.
    pub(super) fn without_empty_starts(&self) -> Self {
        let mut census = self.clone();
        let Some(newest) = self.newest_data() else { return census };
        for reach in census.hosts.values_mut() {
            if let Reach::Surveyed(host) = reach
                && newest.members.len() > 1
                && newest.members.iter().any(|member| host.runs(member))
                && host
                    .data
                    .as_ref()
                    .is_some_and(|it| it.members.len() == 1 && it.kubernetes_id != newest.kubernetes_id)
            {
                (host.data, host.has_majority, host.ready_nodes) = (None, false, None);
            }
        }
        census
    }

    /// The named hosts. Else every one that has a member's manifest, unless its own data shows it to be a former one.
    pub(super) fn parts(&self) -> Result<Vec<Part<'_>>> {
        let members = self.members();
        let takes_part = |(name, host): &Part<'_>| match &self.named {
            Some(named) => named.contains(name),
            None if self.strangers.contains(*name) => false,
            None => host.data.is_none() || members.iter().any(|member| host.runs(member)),
        };
        let parts: Vec<_> = self.surveyed().filter(takes_part).collect();
        let needed =
            self.hosts.keys().filter(|name| self.named.as_ref().map_or(parts.is_empty(), |it| it.contains(name)));
        if let Some(error) = needed.filter_map(|name| self.failure_of(name)).next() {
            return Err(error);
        }
        for (place, (name, host)) in parts.iter().enumerate() {
            if let Some((twin, _)) = parts.iter().take(place).find(|(_, other)| other.runs(&host.member)) {
                return Err(Error::refused(format!("{twin} and {name} both have the member {}", host.member.name))
                    .with_hint("name each host once, with --nodes"));
            }
        }
        Ok(parts)
    }

    pub(super) fn heard(&self, member: &HostedMember) -> Heard {
        let sign_of_life = match self.hosts.get(&member.host) {
            Some(Reach::Silent(_)) => self.heard_at_its_port(member),
            Some(Reach::Unusable(error)) => Some(recovery::may_be_up(error)),
            _ => Some(recovery::ANSWERS_OVER_SSH.into()),
        };
        Heard { name: member.host.clone(), aliases: member.aliases(), sign_of_life }
    }

    pub(super) fn heard_at_its_port(&self, member: &HostedMember) -> Option<String> {
        let is_heard = |url: &&String| self.surveyed().any(|(_, host)| host.listening.contains(*url));
        member.peer_urls.iter().find(is_heard).map(|url| format!("it answers at {url}"))
    }

    /// It was logged in to, and has no manifest of etcd.
    pub(super) fn has_no_member(&self, host: &str) -> bool {
        matches!(self.hosts.get(host), Some(Reach::Unusable(error)) if error.kind() == ErrorKind::NotFound)
    }

    pub(super) fn failure_of(&self, name: &str) -> Option<Error> {
        match self.hosts.get(name)? {
            Reach::Surveyed(_) => None,
            Reach::Unusable(error) | Reach::Silent(error) => Some(error.clone().about(name)),
        }
    }

    fn newest_data(&self) -> Option<&Data> {
        self.surveyed().filter_map(|(_, host)| host.data.as_ref()).max_by_key(|data| data.freshness())
    }

    fn recorded_members(&self) -> impl Iterator<Item = &HostedMember> {
        self.half_way().flat_map(|restore| restore.members.iter().chain(&restore.dropped))
    }

    fn host_of(&self, member: &Peer) -> String {
        let surveyed = self.surveyed().find(|(_, host)| host.runs(member)).map(|(name, _)| name);
        let recorded = self.recorded_members().find(|it| it.as_peer().is_same_as(member)).map(|it| &it.host);
        // kubeadm names a member after its node.
        let (named, address) =
            (Some(&member.name).filter(|name| !name.is_empty()), member.address().unwrap_or_default());
        let mut earlier = self.records().flat_map(|it| it.restore.members.iter().chain(&it.restore.dropped));
        let earlier = earlier.find(|it| it.as_peer().is_same_as(member)).map(|it| &it.host);
        surveyed.or(recorded).or(named).or(earlier).or(self.names_by_address.get(&address)).cloned().unwrap_or(address)
    }
}
