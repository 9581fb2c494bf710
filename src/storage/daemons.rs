//! Ceph's mons, mgrs and MDS daemons, and the file systems that depend on those.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::osd::same_host;
use super::version::CephVersion;
use crate::nodes::Quorum;
use crate::support::text::display_as_serialized;

/// In the order of an upgrade.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DaemonType {
    Mon,
    Mgr,
    Mds,
}

display_as_serialized!(DaemonType);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct DaemonName {
    #[serde(rename = "type")]
    pub(crate) kind: DaemonType,
    pub(crate) id: String,
}

impl fmt::Display for DaemonName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.kind, self.id)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Daemon {
    #[serde(flatten)]
    pub(crate) name: DaemonName,
    pub(crate) hostname: Option<String>,
    pub(crate) version: Option<CephVersion>,
    pub(crate) duty: Duty,
    /// The one that an MDS holds, or follows in standby-replay.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) rank: Option<Rank>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Rank {
    pub(crate) file_system: String,
    pub(crate) number: u32,
}

/// In the order of an upgrade.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Duty {
    /// Ceph soon forgets a mgr or an MDS that is.
    Down,
    /// Of a mon: in quorum, and not the leader.
    Standby,
    /// The leading mon, the active mgr, or an MDS that holds a rank.
    Active,
}

impl Daemon {
    pub(crate) fn is_up(&self) -> bool {
        self.duty != Duty::Down
    }

    pub(crate) fn is_on(&self, host: &str) -> bool {
        self.hostname.as_ref().is_some_and(|own| same_host(own, host))
    }

    pub(crate) fn runs(&self, target: CephVersion) -> bool {
        self.version.is_some_and(|version| version.meets(target))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FileSystem {
    pub(crate) name: String,
    pub(crate) settings: MdsSettings,
    /// The ranks that it has, with or without a daemon.
    pub(crate) ranks: usize,
    pub(crate) active_ranks: usize,
    pub(crate) replaying_standbys: usize,
    /// Ceph raises this from 0 when it first sees a standby, so it tells a lone MDS from one whose standby is down.
    pub(crate) standbys_wanted: usize,
}

impl FileSystem {
    pub(crate) fn is_degraded(&self) -> bool {
        self.active_ranks < self.ranks
    }
}

/// The settings of a file system that an upgrade has to change for its time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct MdsSettings {
    pub(crate) max_mds: u32,
    pub(crate) allow_standby_replay: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Daemons {
    pub(crate) all: Vec<Daemon>,
    pub(crate) file_systems: Vec<FileSystem>,
}

impl Daemons {
    pub(crate) fn of(&self, kind: DaemonType) -> impl Iterator<Item = &Daemon> + Clone {
        self.all.iter().filter(move |daemon| daemon.name.kind == kind)
    }

    pub(crate) fn called(&self, name: &DaemonName) -> Option<&Daemon> {
        self.all.iter().find(|daemon| daemon.name == *name)
    }

    /// The mons' quorum, were those gone for which `is_gone` holds.
    pub(crate) fn mons_without(&self, is_gone: impl Fn(&Daemon) -> bool) -> Quorum {
        Quorum::of(self.of(DaemonType::Mon).map(|mon| mon.is_up() && !is_gone(mon)))
    }

    /// Whether a standby that the file systems are used to is missing.
    pub(crate) fn lacks_standby(&self) -> bool {
        let standbys = self.of(DaemonType::Mds).filter(|mds| mds.duty == Duty::Standby).count();
        self.file_systems.iter().any(|it| it.ranks > 0 && standbys < it.standbys_wanted)
    }
}
