//! `osd upgrade`, on a connected cluster or as a rehearsal on the state file.

use std::cell::Cell;

use serde::Serialize;

use super::daemons::{DaemonOutcome, DaemonPlan, DaemonResult};
pub(crate) use super::include::Include;
use crate::backends::ceph::hooks::{self, RestartHook};
use crate::backends::local::storage::Rehearsal;
use crate::ops::{BlockedBy, Cluster, Operation, Origin, Source};
use crate::state::State;
use crate::state::file::Edit;
use crate::state::history;
use crate::storage::CephConnection;
use crate::storage::daemons::{DaemonName, DaemonType};
use crate::storage::osd::{Osd, OsdId, names};
use crate::storage::record::LastUpgrade;
use crate::storage::runner::OsdRunner;
use crate::storage::upgrade::{OsdNote, Outcome, Request, Round, Upgrade};
use crate::storage::version::CephVersion;
use crate::support::text::{count, list_some};
use crate::{Error, Result};

pub(crate) struct UpgradeOptions {
    pub(crate) request: Request,
    pub(crate) prepare_with: Option<String>,
    pub(crate) restart_with: Option<String>,
    pub(crate) include: Option<Include>,
    pub(crate) dry_run: bool,
    pub(crate) yes: bool,
}

/// The upgrade that [`Cluster::plan_osd_upgrade`] plans.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OsdUpgradeOptions {
    /// The version that every OSD is to run.
    pub version: CephVersion,
}

impl OsdUpgradeOptions {
    /// Every OSD, with the defaults of `daytwo osd upgrade`.
    pub fn to(version: CephVersion) -> Self {
        Self { version }
    }
}

/// What an OSD upgrade did, or in a plan, what it would do.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[must_use = "`error` says whether the upgrade can be completed"]
pub struct OsdUpgradeReport {
    /// The cluster, and where its OSDs were read.
    #[serde(flatten)]
    pub origin: Origin,
    /// True for a plan.
    pub dry_run: bool,
    /// The target, or `None` for a plain restart.
    pub version: Option<CephVersion>,
    /// The name under which this run's progress is saved (`--roll`). A plain upgrade needs none.
    pub roll: Option<String>,
    /// The IDs of the OSDs that restart together, in order. Each round is within one failure domain.
    pub rounds: Vec<Vec<u32>>,
    /// The OSDs that are back on the target, with their PGs recovered.
    pub upgraded: Vec<u32>,
    /// The OSDs that are skipped, such as held or down ones.
    pub skipped: Vec<OsdNote>,
    /// The OSDs whose restart or key rotation failed.
    pub failed: Vec<OsdNote>,
    /// The OSDs that are left for a later run.
    pub pending: Vec<OsdNote>,
    /// Whether `--finalize` was given and `require_osd_release` is the target's release.
    pub finalized: bool,
    /// Under `--include`, the other daemons that were due, in order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) daemons: Option<Vec<DaemonResult>>,
    /// Why the upgrade cannot be completed in the cluster's present state.
    #[serde(skip)]
    pub error: Option<Error>,
    #[serde(skip)]
    pub(crate) details: Vec<Round>,
}

impl Cluster {
    /// Plans the upgrade of the OSDs, as `daytwo osd upgrade --dry-run` does.
    ///
    /// A version that no flag would allow, such as a downgrade, is an error. A plan that cannot upgrade
    /// every OSD is a report whose `error` says why.
    ///
    /// ```
    /// use daytwo::OsdUpgradeOptions;
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("prod.json");
    /// # let osds: Vec<_> = (0..6)
    /// #     .map(|id| format!(r#"{{"id": {id}, "host": "w{}", "up": true, "version": "18.2.4"}}"#, id / 2))
    /// #     .collect();
    /// # std::fs::write(&path, format!(r#"{{"formatVersion": 1, "storage": {{"osds": [{}]}}}}"#, osds.join(",")))?;
    /// // Three hosts with two OSDs each, all on 18.2.4.
    /// let cluster = daytwo::Cluster::at(path);
    /// let plan = cluster.plan_osd_upgrade(&OsdUpgradeOptions::to("18.2.7".parse()?))?;
    /// assert_eq!(plan.rounds, [[0, 1], [2, 3], [4, 5]]);
    ///
    /// let downgrade = cluster.plan_osd_upgrade(&OsdUpgradeOptions::to("17.2.8".parse()?)).unwrap_err();
    /// assert_eq!(downgrade.kind(), daytwo::ErrorKind::Refused);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn plan_osd_upgrade(&self, options: &OsdUpgradeOptions) -> Result<OsdUpgradeReport> {
        let request = Request::new(Some(options.version));
        self.upgrade_osds(&UpgradeOptions {
            request,
            prepare_with: None,
            restart_with: None,
            include: None,
            dry_run: true,
            yes: false,
        })
    }

    pub(crate) fn upgrade_osds(&self, options: &UpgradeOptions) -> Result<OsdUpgradeReport> {
        let mut op = self.begin("osd upgrade", BlockedBy::Changes, options.request.timeout);
        let state = op.read_state()?;
        let (outcome, daemons) = match &state.connections.storage {
            Some(connection) => self.upgrade_connected(&op, &state, connection, options)?,
            None => self.rehearse(&mut op, &state, options)?,
        };
        let Outcome { roll, rounds, upgraded, skipped, failed, pending, finalized, error, .. } = outcome;
        Ok(OsdUpgradeReport {
            origin: self.origin(Self::storage_source(&state)),
            dry_run: options.dry_run,
            version: options.request.version,
            roll,
            rounds: rounds.iter().map(|round| round.osds.clone()).collect(),
            upgraded,
            skipped,
            failed,
            pending,
            finalized,
            daemons: options.include.as_ref().map(|_| daemons),
            error,
            details: rounds,
        })
    }

    fn upgrade_connected(
        &self,
        op: &Operation<'_>,
        state: &State,
        connection: &CephConnection,
        options: &UpgradeOptions,
    ) -> Result<(Outcome, Vec<DaemonResult>)> {
        let (request, waiter, include) = (&options.request, op.waiter(), options.include.as_ref());
        include.map_or(Ok(()), |include| include.check_applies(connection, options.dry_run))?;
        let (ceph, runner) = (self.ceph(connection), self.choose_runner(connection, options)?);
        let script = options.prepare_with.as_deref();
        let prepare = script.map(|script| move |osd: &Osd| hooks::prepare(script, osd, request, waiter));
        let upgrade = Upgrade {
            request,
            storage: &ceph,
            runner: &*runner,
            prepare: prepare.as_ref().map(|prepare| prepare as _),
            check_blocks: &|| op.read_state().map(drop),
            hosts_in_maintenance: &self.watch_maintenance(state),
            waiter,
        };
        let daemons = include.map_or_else(|| Ok(DaemonPlan::default()), |include| include.plan(op, &ceph, &upgrade))?;
        let plan = upgrade.plan_assuming(|survey| daemons.foresee(survey, request.version))?;
        warn_of_lockbox_keys(op, &plan.keeping_lockbox_key);
        if !options.dry_run {
            warn_of_skips(op, &plan.expected);
        }
        if options.dry_run || !(plan.has_work || daemons.may_start(&plan.expected)) {
            let results = daemons.expected_beside(&plan.expected);
            return Ok((plan.expected, results));
        }

        let origin = self.origin(Source::of_storage(connection));
        op.confirm(&describe(&plan.expected, &daemons, request, &origin), options.yes)?;
        op.check_may_go_on("the first round")?;
        let (outcome, results) = ceph.with_lease(waiter, |journal| match include {
            Some(include) => include.run(op, &ceph, &upgrade, (plan, &daemons), &journal),
            None => (upgrade.run(plan, &journal), Vec::new()),
        })?;
        op.record_with(|edit| record(op, edit, request, (&outcome, &results), ""));
        Ok((outcome, results))
    }

    /// Gives the nodes in maintenance each time that it is called. Nodes that cannot be listed stop no upgrade.
    fn watch_maintenance<'a>(&'a self, state: &'a State) -> impl Fn() -> Vec<String> + 'a {
        let has_failed = Cell::new(false);
        move || {
            if has_failed.get() {
                return Vec::new();
            }
            self.hosts_in_maintenance(state).unwrap_or_else(|error| {
                has_failed.set(true);
                self.operator.warn(&format!("only a maintenance that is recorded in Ceph is heeded: {error}"));
                Vec::new()
            })
        }
    }

    /// A dry run restarts nothing, so it needs neither an image nor a restart command.
    fn choose_runner<'a>(
        &'a self,
        connection: &CephConnection,
        options: &'a UpgradeOptions,
    ) -> Result<Box<dyn OsdRunner + 'a>> {
        let request = &options.request;
        if let Some(rook) = self.rook_of(connection)? {
            if options.restart_with.is_some() {
                return Err(Error::usage(
                    "--restart-with is not for Rook, whose OSDs are restarted through their Deployments",
                )
                .with_hint("leave out --restart-with, or connect without --rook"));
            }
            if request.version.is_some() && request.image.is_none() && !options.dry_run {
                return Err(Error::usage("with Rook, --to needs the container image of that version")
                    .with_hint("add `--image IMAGE`"));
            }
            return Ok(rook);
        }
        let script = options.restart_with.as_deref().or(options.dry_run.then_some("false")).ok_or_else(|| {
            Error::usage("daytwo needs a command that restarts an OSD on this cluster").with_hint(
                r#"add one like `--restart-with 'ssh "$DAYTWO_OSD_HOSTNAME" systemctl restart "ceph-osd@$DAYTWO_OSD_ID"'`"#,
            )
        })?;
        Ok(Box::new(RestartHook { script, waiter: self.waiter() }))
    }

    fn rehearse(
        &self,
        op: &mut Operation<'_>,
        state: &State,
        options: &UpgradeOptions,
    ) -> Result<(Outcome, Vec<DaemonResult>)> {
        let request = &options.request;
        if state.storage.osds.is_empty() {
            return Err(Error::not_found(format!("cluster {} has no OSDs", self.state.cluster_name()))
                .with_hint("run `daytwo connect ceph`, or load an inventory with `daytwo import FILE`"));
        }
        let include = options.include.as_ref();
        let daemons = include.map_or_else(|| Ok(DaemonPlan::default()), |include| include.plan_on_record(op, state))?;
        let foresee = |survey: &mut _| daemons.foresee(survey, request.version);
        let with_daemons = |outcome| {
            let results = daemons.expected_beside(&outcome);
            (outcome, results)
        };
        if options.prepare_with.is_some()
            || options.restart_with.is_some()
            || include.is_some_and(|it| it.script.is_some())
        {
            op.warn("this is a rehearsal on the state file, so no hook is run");
        }
        if state.snapshot.is_some() && state.storage.osds.iter().all(|osd| osd.location.is_empty()) {
            op.warn(
                "this snapshot's OSDs have no location, so a round that stops a stretched pool can pass for safe; \
                 take a new snapshot of the connected cluster",
            );
        }
        if options.dry_run {
            let plan = self.upgrade_of(&Rehearsal::new(&self.state, state), request).plan_assuming(foresee)?;
            warn_of_lockbox_keys(op, &plan.keeping_lockbox_key);
            return Ok(with_daemons(plan.expected));
        }

        // The state's own lock must not be held across a pause, so rehearsals take turns on another.
        op.lock("upgrade")?;
        let mut state = op.read_state()?;
        let before_osds = daemons.due.iter().map(|it| &it.name).filter(|name| name.kind != DaemonType::Mds);
        request.version.iter().for_each(|target| state.storage.set_versions(before_osds.clone(), *target));
        let rehearsal = Rehearsal::new(&self.state, &state);
        let upgrade = self.upgrade_of(&rehearsal, request);
        let plan = upgrade.plan()?;
        warn_of_lockbox_keys(op, &plan.keeping_lockbox_key);
        warn_of_skips(op, &plan.expected);
        if !(plan.has_work || daemons.may_start(&plan.expected)) {
            return Ok(with_daemons(plan.expected));
        }
        op.say(&format!("Rehearsing on the state file of cluster {}", self.state.cluster_name()));
        if let Some(target) = request.version.filter(|_| !daemons.due.is_empty()) {
            // A pause reads the file again, and must find the mons upgraded.
            let mut edit = self.state.edit()?;
            edit.state.storage.set_versions(before_osds, target);
            edit.commit()?;
        }
        let (outcome, results) = with_daemons(upgrade.run(plan, &state.storage.journal));
        let mut edit = self.state.edit()?;
        rehearsal.apply(&mut edit.state);
        request.version.iter().for_each(|target| edit.state.storage.set_versions(upgraded(&results), *target));
        record(op, edit, request, (&outcome, &results), "rehearsal: ").map(|()| (outcome, results))
    }

    /// A rehearsal reads the file, and with it the blocks, only around a pause.
    fn upgrade_of<'a>(&'a self, rehearsal: &'a Rehearsal<'_>, request: &'a Request) -> Upgrade<'a> {
        let waiter = self.waiter();
        let (check_blocks, hosts_in_maintenance) = (&|| Ok(()), &Vec::new);
        Upgrade {
            request,
            storage: rehearsal,
            runner: rehearsal,
            prepare: None,
            check_blocks,
            hosts_in_maintenance,
            waiter,
        }
    }
}

/// The report lists them too, but cron passes on only warnings.
fn warn_of_skips(op: &Operation<'_>, plan: &Outcome) {
    for OsdNote { id, reason } in &plan.skipped {
        op.warn(&format!("osd.{id} is skipped: {reason}"));
    }
}

fn warn_of_lockbox_keys(op: &Operation<'_>, kept: &[OsdId]) {
    if !kept.is_empty() {
        let why = "on LVM, ceph-volume could put the old one back and lock the disk for good";
        op.warn(&format!("the lockbox key of {} is not rotated: {why}", names(kept)));
    }
}

/// Writes the history entry and the last upgrade together.
fn record(
    op: &Operation<'_>,
    mut edit: Edit,
    request: &Request,
    (outcome, daemons): (&Outcome, &[DaemonResult]),
    prefix: &str,
) -> Result<()> {
    let mut summary = format!("{prefix}{}", goal(request, outcome.upgraded.len(), ["upgraded", "restarted"]));
    if upgraded(daemons).next().is_some() {
        summary += &format!(", and {}", list_some(upgraded(daemons)));
    }
    if !outcome.failed.is_empty() {
        summary += &format!("; failed: {}", names(outcome.failed.iter().map(|note| &note.id)));
    }
    if !outcome.pending.is_empty() {
        summary += &format!("; {} pending", outcome.pending.len());
    }
    if outcome.finalized {
        summary += "; finalized";
    }
    if let Some(version) = request.version.filter(|_| !outcome.upgraded.is_empty()) {
        edit.state.storage.last_upgrade = Some(LastUpgrade { image: request.image.clone(), version });
    }
    op.commit(edit, summary, history::Outcome::of(outcome.error.as_ref()))
}

fn upgraded(daemons: &[DaemonResult]) -> impl Iterator<Item = &DaemonName> {
    daemons.iter().filter(|it| it.result == DaemonOutcome::Upgraded).map(|it| &it.name)
}

fn goal(request: &Request, osds: usize, [upgrade, restart]: [&str; 2]) -> String {
    match request.version {
        Some(version) => format!("{upgrade} {} to {version}", count(osds, "OSD")),
        None => format!("{restart} {}", count(osds, "OSD")),
    }
}

/// The plan that the operator is asked to agree to.
fn describe(plan: &Outcome, daemons: &DaemonPlan, request: &Request, origin: &Origin) -> Vec<String> {
    let mut lines = vec![format!("Plan for {origin}: {}", goal(request, plan.upgraded.len(), ["upgrade", "restart"]))];
    let in_turn = |kind| {
        Some(daemons.names_of(kind)).filter(|names| !names.is_empty()).map(|names| format!("  one at a time: {names}"))
    };
    lines.extend([DaemonType::Mon, DaemonType::Mgr].into_iter().filter_map(in_turn));
    let rounds = plan.rounds.iter().zip(1..);
    lines.extend(rounds.map(|(round, number)| format!("  round {number} on {}: {}", round.place(), round.describe())));
    if let Some(error) = plan.error.as_ref().filter(|_| plan.would_wait) {
        lines.push(format!("  then wait until the rest can be restarted safely; at present {error}"));
    }
    if let Some(version) = request.version.filter(|_| request.finalize) {
        let release = version.release();
        lines.push(format!("  then raise require_osd_release to {release}, which cannot be undone"));
    }
    lines.extend(in_turn(DaemonType::Mds));
    lines
}
