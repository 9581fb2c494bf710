//! `node maintenance start` and `end`. `node reboot` takes the same steps.

mod end;
mod start;
mod upkeep;

use std::time::Duration;

pub(super) use self::end::Awaited;
pub(super) use self::start::Purpose;
pub(crate) use self::upkeep::MaintenanceReport;
pub(super) use self::upkeep::Upkeep;
use crate::ops::{BlockedBy, Cluster};
use crate::{ErrorKind, Result};

#[derive(Clone, Copy)]
pub(crate) struct MaintenanceOptions {
    pub(crate) dry_run: bool,
    pub(crate) timeout: Duration,
    /// Goes on although Ceph cannot spare the host, or does not answer.
    pub(crate) ignore_storage: bool,
}

impl Cluster {
    pub(crate) fn start_maintenance(
        &self,
        name: &str,
        message: Option<&str>,
        options: MaintenanceOptions,
    ) -> Result<MaintenanceReport> {
        let op = self.begin("node maintenance start", BlockedBy::Changes, options.timeout);
        let state = op.read_state()?;
        let ceph = state.connections.storage.clone();
        let mut upkeep = Upkeep::open(op, state, ceph.as_ref(), options.dry_run, options.ignore_storage)?;
        let fleet = upkeep.observe()?;
        let node = fleet.find(name)?.clone();
        let survey = upkeep.survey(fleet, &[&node.id])?;
        let verdict = upkeep.judge_start(&survey, &node)?;
        if options.dry_run {
            upkeep.foresee_start(&survey, &node);
            return upkeep.finish(String::new(), node.name(), verdict, Ok(()));
        }

        let result =
            upkeep.claim(&survey, &[&node], &Purpose::Operator(message)).and_then(|()| upkeep.vacate(&[&node.id]));
        let summary = format!("started the maintenance of {}", node.name());
        upkeep.finish(summary, node.name(), verdict, result)
    }

    /// With `force`, nothing is waited for.
    pub(crate) fn end_maintenance(
        &self,
        name: &str,
        force: bool,
        options: MaintenanceOptions,
    ) -> Result<MaintenanceReport> {
        let op = self.begin("node maintenance end", BlockedBy::Changes, options.timeout);
        let state = op.read_state()?;
        let ceph = state.connections.storage.clone();
        let mut upkeep = Upkeep::open(op, state, ceph.as_ref(), options.dry_run, options.ignore_storage)?;
        let fleet = upkeep.observe()?;
        let (host, result) = match fleet.find(name) {
            Ok(node) => (node.name(), upkeep.end(node, force)),
            // Its node was removed meanwhile.
            Err(error) if error.kind() == ErrorKind::NotFound && upkeep.has_storage_record(name) => {
                (name, upkeep.release_storage(name, Awaited::Nothing))
            }
            Err(error) => return Err(error),
        };
        upkeep.finish(format!("ended the maintenance of {host}"), host, Default::default(), result)
    }
}
