//! What the upgrade needs from Ceph, or from a record that stands in for it.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::health::HealthErrors;
use super::journal::Journal;
use super::osd::{Osd, OsdId, OsdMap};
use super::placement::Placement;
use super::version::{CephVersion, Release};
use crate::Result;

/// An error of the kind `Refused` or `Conflict` is final. Any other means that there was no answer.
pub(crate) trait Storage {
    /// False for a record, where nothing changes by itself and so waiting is pointless.
    fn is_live(&self) -> bool;

    /// All that the mons know. It is a conflict while another run holds the lease.
    fn survey(&self, mons: MonVersions) -> Result<Survey>;

    /// The cheapest look at the OSDs. It may leave out which are held.
    fn map(&self) -> Result<OsdMap>;

    /// Needs a mgr. Read the map after it, so that the map is the newer of the two.
    fn placement(&self) -> Result<Rc<Placement>>;

    /// Ceph's own `ok-to-stop`: its objection, if it has one.
    fn objection(&self, osds: &[OsdId]) -> Result<Option<String>>;

    fn save(&self, journal: &Journal) -> Result<()>;

    fn set_noout(&self, osds: &[OsdId], set: bool) -> Result<()>;

    /// Replaces the OSD's key, and its lockbox key if it has one that it need not keep.
    fn rotate_key(&self, osd: &Osd) -> Result<()>;

    fn require_release(&self, release: Release) -> Result<()>;

    /// Around a pause, a rehearsal stores its work and sees others' changes. A real cluster needs nothing.
    fn checkpoint(&self) -> Result<()> {
        Ok(())
    }
}

/// How recent a survey's versions of the mons must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MonVersions {
    /// An earlier answer will do, where a newer mon is no danger.
    Remembered,
    Current,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Survey {
    pub(crate) map: OsdMap,
    /// The versions that the mons report.
    pub(crate) mons: Vec<String>,
    pub(crate) errors: HealthErrors,
    /// The name of every health check that is raised, however mild, and also if it is muted.
    pub(crate) checks: BTreeSet<String>,
    pub(crate) journal: Journal,
}

impl Survey {
    /// Those that can be read.
    pub(crate) fn mon_versions(&self) -> impl Iterator<Item = CephVersion> {
        self.mons.iter().filter_map(|mon| CephVersion::reported(mon))
    }

    /// What a target that names only part of a version stands for: the oldest mon's version, if that meets it.
    pub(crate) fn meant_by(&self, target: CephVersion) -> Option<CephVersion> {
        self.mon_versions().min().filter(|mon| mon.meets(target))
    }
}
