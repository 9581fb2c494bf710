//! What an upgrade works with, and the plan that it makes before it changes anything.

use super::guards;
use super::outcome::{Outcome, Stop};
use super::request::Request;
use super::work::Work;
use crate::storage::journal::Journal;
use crate::storage::layout::Layout;
use crate::storage::osd::{Osd, OsdId};
use crate::storage::runner::{self, OsdRunner};
use crate::storage::source::{MonVersions, Storage, Survey};
use crate::support::wait::Waiter;
use crate::{Error, Result};

/// Runs `--prepare-with` for the host of an OSD.
pub(super) type Prepare<'a> = &'a dyn Fn(&Osd) -> Result<()>;

pub(crate) struct Upgrade<'a> {
    pub(crate) request: &'a Request,
    pub(crate) storage: &'a dyn Storage,
    pub(crate) runner: &'a dyn OsdRunner,
    pub(crate) prepare: Option<Prepare<'a>>,
    /// Called before each round and before finalizing, so that a block that is set meanwhile stops the run.
    pub(crate) check_blocks: &'a dyn Fn() -> Result<()>,
    /// The nodes in maintenance. The storage knows only of those whose maintenance began with it connected.
    pub(crate) hosts_in_maintenance: &'a dyn Fn() -> Vec<String>,
    pub(crate) waiter: Waiter<'a>,
}

/// An upgrade that has passed its guards.
pub(crate) struct Plan {
    /// What a run would do if nothing changed and every restart worked.
    pub(crate) expected: Outcome,
    /// False when `expected` is already the whole result.
    pub(crate) has_work: bool,
    /// The OSDs whose own key is to be rotated, but not their lockbox key.
    pub(crate) keeping_lockbox_key: Vec<OsdId>,
    pub(super) work: Work,
    pub(super) journal: Journal,
}

impl Plan {
    /// The outcome when `error` ends the run before its first round.
    pub(crate) fn abandon(self, error: Error) -> Outcome {
        self.work.conclude(Some(Stop::Error(error)), &[])
    }
}

impl Upgrade<'_> {
    pub(crate) fn plan(&self) -> Result<Plan> {
        self.plan_assuming(|_| {})
    }

    /// For a run that upgrades other daemons first. `foresee` changes what was seen to what they will leave.
    pub(crate) fn plan_assuming(&self, foresee: impl FnOnce(&mut Survey)) -> Result<Plan> {
        let (request, is_live) = (self.request, self.storage.is_live());
        if request.key_generation.is_some() {
            self.runner.check_rotation()?;
        }
        let mut survey = self.survey()?;
        foresee(&mut survey);
        guards::check(request, &survey, is_live)?;
        let work = Work::new(request, &survey, self.waiter.clock.now())?;
        let placement = if work.queue.members().is_empty() { Ok(Default::default()) } else { self.storage.placement() };
        let expected = match placement {
            Ok(placement) => work.clone().plan(request, &Layout::for_planning(&survey.map, &placement)),
            Err(error) => work.plan_without_pgs(&error),
        };
        let must_finalize = expected.finalized && survey.map.required_release < request.version.map(|to| to.release());
        let has_work = !expected.rounds.is_empty()
            || (is_live && expected.would_wait)
            || survey.journal.needs_cleanup()
            || must_finalize;
        let due = work.queue.members().iter().filter_map(|id| survey.map.osd(*id));
        let keeping = due.filter(|osd| request.rotation(osd).is_some() && osd.must_keep_lockbox_key());
        let keeping_lockbox_key = keeping.map(|osd| osd.id).collect();
        Ok(Plan { expected, has_work, keeping_lockbox_key, work, journal: survey.journal })
    }

    /// What Ceph and the runner know of the OSDs.
    pub(super) fn survey(&self) -> Result<Survey> {
        // A mon that is upgraded meanwhile may make another type of key.
        let mons = if self.request.key_generation.is_some() { MonVersions::Current } else { MonVersions::Remembered };
        let mut survey = self.storage.survey(mons)?;
        self.runner.preflight()?;
        runner::add_facts(self.runner, &mut survey.map.osds)?;
        survey.map.mark_in_maintenance(&(self.hosts_in_maintenance)());
        Ok(survey)
    }
}
