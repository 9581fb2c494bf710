//! `--include`: the order of the whole upgrade, around that of the OSDs.

use std::collections::BTreeSet;

use super::daemons::{DaemonOutcome, DaemonPlan, DaemonResult, DaemonUpgrade};
use crate::backends::ceph::Ceph;
use crate::backends::local::storage as recorded;
use crate::ops::Operation;
use crate::state::State;
use crate::storage::CephConnection;
use crate::storage::daemons::DaemonType;
use crate::storage::journal::Journal;
use crate::storage::upgrade::daemons::{DaemonJournal, DaemonWork};
use crate::storage::upgrade::{Outcome, Plan, Upgrade};
use crate::storage::version::CephVersion;
use crate::{Error, ErrorKind, Result};

pub(crate) struct Include {
    pub(crate) kinds: BTreeSet<DaemonType>,
    pub(crate) target: CephVersion,
    /// `--restart-daemon-with`. A dry run and a rehearsal need none.
    pub(crate) script: Option<String>,
}

impl Include {
    pub(super) fn check_applies(&self, connection: &CephConnection, dry_run: bool) -> Result<()> {
        if connection.rook.is_some() && !connection.external {
            return Err(Error::refused("under Rook, its operator upgrades the mons, mgrs and MDS daemons")
                .with_hint("set the image in the CephCluster, and leave out --include"));
        }
        if self.script.is_none() && !dry_run {
            return Err(Error::usage("--include needs a command that upgrades and restarts one daemon").with_hint(
                r#"add one like `--restart-daemon-with 'ssh "$DAYTWO_DAEMON_HOSTNAME" systemctl restart "ceph-$DAYTWO_DAEMON_TYPE@$DAYTWO_DAEMON_ID"'`"#,
            ));
        }
        Ok(())
    }

    pub(super) fn plan(&self, op: &Operation<'_>, ceph: &Ceph<'_>, osds: &Upgrade<'_>) -> Result<DaemonPlan> {
        let (seen, journal, hosts) = (ceph.all_daemons()?, ceph.daemon_journal()?, hosts_in_maintenance(ceph, osds)?);
        let work = DaemonWork { seen: &seen, journal: &journal, target: self.target, hosts_in_maintenance: &hosts };
        DaemonPlan::new(op, &work, &self.kinds)
    }

    pub(super) fn plan_on_record(&self, op: &Operation<'_>, state: &State) -> Result<DaemonPlan> {
        let (seen, hosts) = (&state.storage.services, recorded::hosts_in_maintenance(state));
        if seen.all.is_empty() {
            return Err(Error::not_found("the state file lists no mon, mgr or MDS")
                .with_hint("take a new snapshot of a connected cluster, or leave out --include"));
        }
        let work =
            DaemonWork { seen, journal: &DaemonJournal::default(), target: self.target, hosts_in_maintenance: &hosts };
        DaemonPlan::new(op, &work, &self.kinds)
    }

    /// The caller holds the lease. `journal` is that of the OSDs.
    pub(super) fn run<'a>(
        &'a self,
        op: &'a Operation<'a>,
        ceph: &'a Ceph<'a>,
        osds: &'a Upgrade<'a>,
        (first_plan, daemons): (Plan, &DaemonPlan),
        journal: &Journal,
    ) -> (Outcome, Vec<DaemonResult>) {
        let mut upgrade = DaemonUpgrade {
            op,
            ceph,
            target: self.target,
            script: self.script.as_deref().unwrap_or("false"),
            hosts_in_maintenance: &|| hosts_in_maintenance(ceph, osds),
            journal: DaemonJournal::default(),
            done: Vec::new(),
        };
        let before_osds = ceph.daemon_journal().and_then(|journal| {
            upgrade.journal = journal;
            self.kinds.range(..DaemonType::Mds).try_for_each(|kind| upgrade.upgrade(*kind))?;
            // Minutes have passed, and the mons are what the first plan took them to be.
            osds.plan_assuming(|survey| {
                DaemonPlan { due: Vec::new(), journal: upgrade.journal.clone() }.foresee(survey, None)
            })
        });
        let mut outcome = match before_osds {
            Ok(plan) if plan.has_work => osds.run(plan, journal),
            Ok(plan) => plan.expected,
            Err(error) => first_plan.abandon(error),
        };
        if outcome.is_whole() && self.kinds.contains(&DaemonType::Mds) {
            outcome.error = upgrade.upgrade(DaemonType::Mds).err();
        }
        if !upgrade.done.is_empty() || !outcome.upgraded.is_empty() {
            outcome.error = outcome.error.map(|error| error.with_kind(ErrorKind::Incomplete));
        }
        let rest = if outcome.is_whole() { DaemonOutcome::Upgraded } else { DaemonOutcome::Pending };
        let results = daemons.results(upgrade.done, |_| rest);
        (outcome, results)
    }
}

fn hosts_in_maintenance(ceph: &Ceph<'_>, osds: &Upgrade<'_>) -> Result<Vec<String>> {
    Ok(ceph.maintenance()?.into_iter().map(|record| record.host).chain((osds.hosts_in_maintenance)()).collect())
}
