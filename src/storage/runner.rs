//! What the upgrade needs from whatever runs the OSDs.

use std::collections::BTreeMap;
use std::time::Duration;

use super::osd::{Osd, OsdId};
use super::version::CephVersion;
use crate::{Error, Result};

/// Starts OSD processes. Whether that is safe, and whether it worked, is for Ceph to show.
pub(crate) trait OsdRunner {
    /// Refuses while restarts cannot work or would be undone. Asked before the plan and before each round.
    fn preflight(&self) -> Result<()> {
        Ok(())
    }

    /// Refuses when its OSDs could not start after their keys were replaced. Asked before the plan.
    fn check_rotation(&self) -> Result<()> {
        Ok(())
    }

    /// What only the runner knows, read anew, for each OSD that it runs. An OSD that is left out is
    /// skipped. `None` when it keeps no such facts and will restart any OSD.
    fn facts(&self) -> Result<Option<BTreeMap<OsdId, OsdFacts>>> {
        Ok(None)
    }

    /// Restarts a round's OSDs at the same time, and gives the ones that failed.
    fn restart(&self, round: &[Restart<'_>], timeout: Duration) -> BTreeMap<OsdId, Error>;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct OsdFacts {
    /// It has Rook's skip label.
    pub(crate) skip: bool,
    pub(crate) on_pvc: bool,
    /// Its host has left the cluster or the storage spec.
    pub(crate) host_left: bool,
    /// 0 when none is recorded.
    pub(crate) key_generation: u32,
    pub(crate) encrypted: bool,
    pub(crate) on_lvm: bool,
    /// As labelled, even when that is empty or `None`.
    pub(crate) device_class: Option<String>,
}

/// One OSD, and what it is to come back with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Restart<'a> {
    /// Its `device_class` is the runner's, or Ceph's where the runner had none.
    pub(crate) osd: &'a Osd,
    /// `None` keeps the present version.
    pub(crate) version: Option<CephVersion>,
    /// `None` keeps the present image.
    pub(crate) image: Option<&'a str>,
    /// Set only when its key has just been rotated.
    pub(crate) key_generation: Option<u32>,
}

/// Adds the runner's facts to Ceph's.
pub(crate) fn add_facts(runner: &dyn OsdRunner, osds: &mut [Osd]) -> Result<()> {
    let Some(mut facts) = runner.facts()? else { return Ok(()) };
    for osd in osds {
        let Some(facts) = facts.remove(&osd.id) else {
            osd.unmanaged = true;
            continue;
        };
        osd.held |= facts.skip;
        osd.host_left |= facts.host_left;
        osd.on_pvc = facts.on_pvc;
        osd.key_generation = facts.key_generation;
        osd.encrypted = facts.encrypted;
        osd.on_lvm = facts.on_lvm;
        let labelled = facts.device_class.filter(|class| !matches!(class.as_str(), "" | "None"));
        osd.device_class = labelled.or(osd.device_class.take());
    }
    Ok(())
}
