//! Whether Ceph's mons keep their majority, its file systems an MDS, and every PG enough copies.

use std::collections::HashMap;
use std::rc::Rc;

use super::verdict::Verdict;
use crate::Error;
use crate::nodes::quorum::FEWEST_TO_SPARE_ONE;
use crate::nodes::{Fleet, Node};
use crate::storage::daemons::{Daemon, DaemonType, Daemons, Duty};
use crate::storage::layout::Layout;
use crate::storage::maintenance::HostMaintenance;
use crate::storage::osd::{Osd, OsdMap, names};
use crate::storage::placement::Placement;
use crate::storage::removal;
use crate::support::text::{count, list};

const WAIT: &str = "wait until `daytwo status` shows that Ceph is whole, or add --ignore-storage";

#[derive(Default)]
pub(crate) struct StorageSurvey {
    /// The OSDs of the hosts in maintenance are marked.
    pub(crate) map: OsdMap,
    pub(crate) placement: Rc<Placement>,
    pub(crate) daemons: Daemons,
    /// What the storage itself has recorded.
    pub(crate) records: Vec<HostMaintenance>,
    /// The hosts of those records, and the nodes in maintenance.
    pub(crate) in_maintenance: Vec<String>,
    /// Why nothing can be judged from this. It still tells what runs on a host.
    pub(crate) obstacle: Option<Error>,
}

pub(super) struct Storage<'a> {
    seen: &'a StorageSurvey,
    layout: Layout<'a>,
    osds: HashMap<&'a str, Vec<&'a Osd>>,
}

impl<'a> Storage<'a> {
    pub(super) fn new(seen: &'a StorageSurvey, fleet: &'a Fleet) -> Self {
        let hostnames: Vec<_> = fleet.nodes.iter().map(|node| node.hostname.as_str()).collect();
        let osds = removal::hosts(&seen.map.osds, &hostnames).into_iter().map(|host| (host.name, host.osds)).collect();
        Self { seen, layout: Layout::new(&seen.map, &seen.placement), osds }
    }

    /// A host of Ceph, if no node has the name of any that has an OSD.
    pub(super) fn unmatched_host(&self) -> Option<&'a str> {
        self.seen.map.osds.first().filter(|_| self.osds.is_empty()).map(|osd| osd.host.as_str())
    }

    /// Those that are up.
    pub(super) fn osds_on(&self, nodes: &[&Node]) -> Vec<&'a Osd> {
        nodes.iter().filter_map(|node| self.osds.get(&*node.hostname)).flatten().copied().filter(|osd| osd.up).collect()
    }

    pub(super) fn judge(&self, leaving: &[&Node]) -> Verdict {
        // One that does not tell its host may be on any.
        let leaves =
            |it: &Daemon| it.is_up() && (it.hostname.is_none() || leaving.iter().any(|node| it.is_on(&node.hostname)));
        let mut verdict = Verdict::default();
        for judge in [Self::judge_mons, Self::judge_mgrs, Self::judge_mds] {
            judge(self, &leaves, leaving, &mut verdict);
        }
        self.judge_osds(leaving, &mut verdict);
        verdict
    }

    fn judge_mons(&self, leaves: &dyn Fn(&Daemon) -> bool, leaving: &[&Node], verdict: &mut Verdict) {
        let mons = self.seen.daemons.of(DaemonType::Mon);
        if !mons.clone().any(leaves) {
            return;
        }
        let left = self.seen.daemons.mons_without(|mon| leaves(mon) || self.is_in_maintenance(mon));
        let numbers = format!("{} of {} left", left.reachable(), count(left.members(), "mon"));
        let why_away = |mon: &Daemon| match mon.is_up() {
            _ if self.is_in_maintenance(mon) => Some(format!("the host of {} is in maintenance", mon.name)),
            is_up => (!is_up).then(|| format!("{} is out of quorum", mon.name)),
        };
        let away = list(mons.filter(|mon| !leaves(mon)).filter_map(why_away));
        match away.is_empty() {
            _ if left.holds() => verdict.checks.push(numbers),
            true if left.members() < FEWEST_TO_SPARE_ONE && leaving.len() == 1 => verdict.pauses.push(format!(
                "with {}, Ceph has no quorum meanwhile, and its clients may wait",
                count(left.members(), "mon")
            )),
            true => verdict.refuse(
                format!("Ceph's mons would lose their majority, with {numbers}"),
                "move a mon to another host, or add --ignore-storage",
            ),
            false => verdict.refuse(format!("Ceph's mons would lose their majority, with {numbers} ({away})"), WAIT),
        }
    }

    fn judge_mgrs(&self, leaves: &dyn Fn(&Daemon) -> bool, _: &[&Node], verdict: &mut Verdict) {
        let mut mgrs = self.seen.daemons.of(DaemonType::Mgr);
        if mgrs.clone().any(leaves) && !mgrs.any(|mgr| self.stays(mgr, leaves)) {
            verdict.pauses.push("Ceph has no other mgr, so the state of its PGs is unknown meanwhile".into());
        }
    }

    fn judge_mds(&self, leaves: &dyn Fn(&Daemon) -> bool, leaving: &[&Node], verdict: &mut Verdict) {
        let Daemons { file_systems, .. } = &self.seen.daemons;
        let all = self.seen.daemons.of(DaemonType::Mds);
        let ranks: usize = file_systems.iter().map(|it| it.ranks).sum();
        if ranks == 0 || !all.clone().any(leaves) {
            return;
        }
        let staying = all.clone().filter(|mds| self.stays(mds, leaves));
        // One in standby-replay takes over no rank but the one that it follows.
        let is_held = |rank| staying.clone().any(|mds| mds.duty == Duty::Active && mds.rank.as_ref() == Some(rank));
        let left =
            staying.clone().filter(|mds| mds.duty == Duty::Active || !mds.rank.as_ref().is_some_and(is_held)).count();
        let numbers = format!("{left} MDS left for {}", count(ranks, "rank"));
        let is_other = |record: &&HostMaintenance| leaving.iter().all(|node| node.hostname != record.host);
        let mut resting = self.seen.records.iter().filter(is_other).flat_map(|record| &record.daemons);
        let is_one_missing = self.seen.daemons.lacks_standby()
            || resting.any(|name| name.kind == DaemonType::Mds)
            || all.clone().any(|mds| mds.duty == Duty::Down || (!leaves(mds) && self.is_in_maintenance(mds)));
        if let Some(degraded) = file_systems.iter().find(|it| it.is_degraded()) {
            verdict.refuse(format!("file system {} is degraded", degraded.name), WAIT);
        } else if left >= ranks {
            verdict.checks.push(numbers);
        } else if is_one_missing || leaving.len() > 1 {
            verdict.refuse(format!("a file system would lack an MDS, with {numbers}"), WAIT);
        } else {
            verdict
                .pauses
                .push(format!("no MDS on another host can take over, so a file system pauses, with {numbers}"));
        }
    }

    /// Whether a pool stops without this one host, in a cluster too small for any day to be better.
    pub(super) fn must_pause_for(&self, leaving: &[&Node]) -> bool {
        let ([node], all) = (leaving, &self.seen.map.osds) else { return false };
        all.len() < FEWEST_TO_SPARE_ONE
            && all.iter().all(|osd| osd.serves() || osd.is_on(&node.hostname))
            && self.layout.ok_to_stop_together(&self.osds_on(leaving)).is_err_and(|refusal| refusal.permanent)
    }

    /// Another state file has begun it, or an end has left its record behind.
    pub(super) fn alone_has_maintenance_of(&self, node: &Node) -> bool {
        node.maintenance.is_none() && self.seen.records.iter().any(|record| record.host == node.hostname)
    }

    fn judge_osds(&self, leaving: &[&Node], verdict: &mut Verdict) {
        let osds = &self.osds_on(leaving);
        let (which, unknown) = (names(osds.iter().map(|osd| &osd.id)), self.seen.placement.unknown());
        match self.layout.ok_to_stop_together(osds) {
            _ if osds.is_empty() => {}
            _ if unknown > 0 => verdict.refuse(format!("{} in an unknown state", count(unknown, "PG")), WAIT),
            Ok(()) => {
                let left =
                    self.seen.map.osds.len() - self.layout.down().len() - osds.iter().filter(|it| it.serves()).count();
                verdict
                    .checks
                    .push(format!("{left} of {} left, and every PG active", count(self.seen.map.osds.len(), "OSD")));
            }
            Err(refusal) if self.must_pause_for(leaving) => {
                verdict.pauses.push(format!("without {which}, {refusal}"));
            }
            Err(refusal) if refusal.permanent && self.seen.map.osds.len() >= FEWEST_TO_SPARE_ONE => verdict.refuse(
                format!("without {which}, {refusal}"),
                "make the pool's size greater than its min_size, or add --ignore-storage to accept a pause in its I/O",
            ),
            Err(refusal) => verdict.refuse(format!("without {which}, {refusal}"), WAIT),
        }
    }

    fn stays(&self, daemon: &Daemon, leaves: &dyn Fn(&Daemon) -> bool) -> bool {
        daemon.is_up() && !leaves(daemon) && !self.is_in_maintenance(daemon)
    }

    fn is_in_maintenance(&self, daemon: &Daemon) -> bool {
        self.seen.in_maintenance.iter().any(|host| daemon.is_on(host))
    }
}
