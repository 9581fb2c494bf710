//! `osd upgrade`, on a connected cluster or as a rehearsal on the record.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use serde::Serialize;

use crate::backends::ceph::hooks::{self, RestartHook};
use crate::backends::local::storage::Rehearsal;
use crate::ops::{Cluster, Origin, Source};
use crate::state::State;
use crate::state::history;
use crate::storage::CephConnection;
use crate::storage::osd::{Osd, names};
use crate::storage::record::LastUpgrade;
use crate::storage::runner::OsdRunner;
use crate::storage::source::Storage;
use crate::storage::upgrade::{OsdNote, Outcome, Request, Round, Upgrade};
use crate::storage::version::CephVersion;
use crate::support::files;
use crate::support::lock::Lock;
use crate::support::text::count;
use crate::{Error, Result};

pub(crate) struct UpgradeOptions {
    pub(crate) request: Request,
    pub(crate) prepare_with: Option<String>,
    pub(crate) restart_with: Option<String>,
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
    /// Every OSD, with the program's defaults.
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
    /// The name under which the cluster remembers this pass, if it needs one.
    pub roll: Option<String>,
    /// The IDs of the OSDs that restart together, in order. Each round is on one host.
    pub rounds: Vec<Vec<u32>>,
    /// The OSDs that are back on the target, with their PGs recovered.
    pub upgraded: Vec<u32>,
    /// The OSDs that are left alone, such as held or down ones.
    pub skipped: Vec<OsdNote>,
    /// The OSDs whose restart or key rotation failed.
    pub failed: Vec<OsdNote>,
    /// The OSDs that are left for a later run.
    pub pending: Vec<OsdNote>,
    /// Whether `require_osd_release` was asked to follow the target, and does.
    pub finalized: bool,
    /// Why the upgrade cannot be completed as things stand.
    #[serde(skip)]
    pub error: Option<Error>,
    #[serde(skip)]
    pub(crate) details: Vec<Round>,
}

impl Cluster {
    /// Plans the upgrade of the OSDs, as `daytwo osd upgrade --dry-run` does.
    ///
    /// A version that must never be installed is an error. A plan that cannot reach its end is a
    /// report whose `error` says why.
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
            dry_run: true,
            yes: false,
        })
    }

    pub(crate) fn upgrade_osds(&self, options: &UpgradeOptions) -> Result<OsdUpgradeReport> {
        let state = self.state.read()?;
        state.blocks.allow_change()?;
        let outcome = match &state.connections.storage {
            Some(connection) => self.upgrade_connected(connection, options)?,
            None => self.rehearse(&state, options)?,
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
            error,
            details: rounds,
        })
    }

    fn upgrade_connected(&self, connection: &CephConnection, options: &UpgradeOptions) -> Result<Outcome> {
        let request = &options.request;
        let runner = self.choose_runner(connection, options)?;
        let ceph = self.ceph(connection);
        let script = options.prepare_with.as_deref();
        let prepare = script.map(|script| move |osd: &Osd| hooks::prepare(script, osd, request, self.waiter()));
        let upgrade = Upgrade {
            prepare: prepare.as_ref().map(|prepare| prepare as _),
            allow_round: &|| self.state.read()?.blocks.allow_change(),
            ..self.upgrade(request, &ceph, &*runner)
        };
        let start = upgrade.start()?;
        self.warn_of_skips(&start.plan, options);
        if options.dry_run || !start.has_work {
            return Ok(start.plan);
        }
        self.confirm(&describe(&start.plan, request, &self.origin(Source::of_storage(connection))), options.yes)?;
        self.interrupt.listen();
        let outcome = ceph.exclusively(|journal| self.acknowledging_interrupt(|| upgrade.run(start, &journal)))?;
        let recorded = self.state.edit().and_then(|mut edit| {
            self.note_upgrade(&mut edit.state, request, &outcome, "");
            edit.commit()
        });
        if let Err(error) = recorded {
            self.operator.warn(&format!("this was not added to the history: {error}"));
        }
        Ok(outcome)
    }

    /// A round can take minutes to end, and Ctrl-C must not seem to have gone unheard.
    fn acknowledging_interrupt<T>(&self, work: impl FnOnce() -> T) -> T {
        std::thread::scope(|scope| {
            let (_working, done) = mpsc::channel::<()>();
            scope.spawn(move || {
                while done.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
                    if self.interrupt.is_raised() {
                        return self.operator.warn("stopping after the round in flight; Ctrl-C again stops at once");
                    }
                }
            });
            work()
        })
    }

    fn choose_runner<'a>(
        &'a self,
        connection: &CephConnection,
        options: &'a UpgradeOptions,
    ) -> Result<Box<dyn OsdRunner + 'a>> {
        let request = &options.request;
        if let Some(rook) = self.rook_of(connection)? {
            if options.restart_with.is_some() {
                return Err(Error::usage("Rook's OSDs are restarted through their Deployments")
                    .with_hint("leave out --restart-with, or connect without --rook"));
            }
            if request.version.is_some() && request.image.is_none() && !options.dry_run {
                return Err(
                    Error::usage("under Rook, --to needs the image of that version").with_hint("add --image IMAGE")
                );
            }
            return Ok(rook);
        }
        let script = match &options.restart_with {
            Some(script) => script,
            // A plan restarts nothing.
            None if options.dry_run => "false",
            None => {
                return Err(Error::usage("daytwo needs to be told how to restart an OSD on this cluster").with_hint(
                    r#"add --restart-with 'ssh "$DAYTWO_OSD_HOSTNAME" systemctl restart "ceph-osd@$DAYTWO_OSD_ID"'"#,
                ));
            }
        };
        Ok(Box::new(RestartHook { script, waiter: self.waiter() }))
    }

    fn rehearse(&self, state: &State, options: &UpgradeOptions) -> Result<Outcome> {
        if state.storage.osds.is_empty() {
            return Err(Error::not_found(format!("cluster {} has no OSDs", self.state.cluster_name()))
                .with_hint("run `daytwo connect ceph`, or load an inventory with `daytwo import FILE`"));
        }
        if options.prepare_with.is_some() || options.restart_with.is_some() {
            self.operator.warn("this is a rehearsal on the state file, so no hook is run");
        }
        if options.dry_run {
            let rehearsal = Rehearsal::new(&self.state, state);
            return Ok(self.upgrade(&options.request, &rehearsal, &rehearsal).start()?.plan);
        }
        // The state's own lock must not be held across a pause, so rehearsals take turns on another.
        let path = self.state.path().canonicalize().map_err(|cause| Error::io("find", self.state.path(), cause))?;
        let _lease = Lock::acquire(&files::hidden_sibling(&path, "upgrade"), Duration::ZERO)?;
        let state = self.state.read()?;
        let rehearsal = Rehearsal::new(&self.state, &state);
        let upgrade = self.upgrade(&options.request, &rehearsal, &rehearsal);
        let start = upgrade.start()?;
        self.warn_of_skips(&start.plan, options);
        if !start.has_work {
            return Ok(start.plan);
        }
        if !options.request.pause.is_zero() {
            self.interrupt.listen();
        }
        self.operator.step(&format!("rehearsing on the record of cluster {}", self.state.cluster_name()));
        let outcome = upgrade.run(start, &state.storage.journal);
        let mut edit = self.state.edit()?;
        rehearsal.apply(&mut edit.state);
        self.note_upgrade(&mut edit.state, &options.request, &outcome, "rehearsal: ");
        edit.commit().map(|()| outcome)
    }

    fn upgrade<'a>(&'a self, request: &'a Request, storage: &'a dyn Storage, runner: &'a dyn OsdRunner) -> Upgrade<'a> {
        Upgrade {
            request,
            storage,
            runner,
            prepare: None,
            allow_round: &|| Ok(()),
            operator: &*self.operator,
            clock: &*self.clock,
            interrupt: &self.interrupt,
        }
    }

    /// A plan lists its skips, and is read. A run may be left to cron, which passes on only warnings.
    fn warn_of_skips(&self, plan: &Outcome, options: &UpgradeOptions) {
        for OsdNote { id, reason } in plan.skipped.iter().filter(|_| !options.dry_run) {
            self.operator.warn(&format!("osd.{id} is skipped: {reason}"));
        }
    }

    fn note_upgrade(&self, state: &mut State, request: &Request, outcome: &Outcome, prefix: &str) {
        let mut summary = format!("{prefix}{}", goal(request, outcome.upgraded.len(), ["upgraded", "restarted"]));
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
            state.storage.last_upgrade = Some(LastUpgrade { image: request.image.clone(), version });
        }
        self.note(state, "osd upgrade", summary, history::Outcome::of(outcome.error.as_ref()));
    }
}

fn goal(request: &Request, osds: usize, [upgrade, restart]: [&str; 2]) -> String {
    match request.version {
        Some(version) => format!("{upgrade} {} to {version}", count(osds, "OSD")),
        None => format!("{restart} {}", count(osds, "OSD")),
    }
}

/// The plan that the operator is asked to agree to.
fn describe(plan: &Outcome, request: &Request, origin: &Origin) -> Vec<String> {
    let mut lines = vec![format!("Plan for {origin}: {}", goal(request, plan.upgraded.len(), ["upgrade", "restart"]))];
    let rounds = plan.rounds.iter().zip(1..);
    lines.extend(rounds.map(|(round, number)| format!("  round {number}: {}: {}", round.host, round.describe())));
    if let Some(error) = plan.error.as_ref().filter(|_| plan.would_wait) {
        lines.push(format!("  the rest when it is safe, which it is not now: {error}"));
    }
    if let Some(version) = request.version.filter(|_| request.finalize) {
        let release = version.release();
        lines.push(format!("  once all are upgraded, require {release} of every OSD, which cannot be undone"));
    }
    lines
}
