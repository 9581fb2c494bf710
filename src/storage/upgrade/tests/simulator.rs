//! Three hosts of two OSDs on a fake clock. It panics when a restart takes a PG below `min_size` unasked.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use crate::storage::health::HealthErrors;
use crate::storage::journal::Journal;
use crate::storage::osd::{Osd, OsdId, OsdMap, Pool, Process};
use crate::storage::placement::{Pg, Placement};
use crate::storage::runner::{OsdFacts, OsdRunner, Restart};
use crate::storage::source::{MonVersions, Storage, Survey};
use crate::storage::upgrade::plan::Prepare;
use crate::storage::upgrade::{Force, Outcome, Request, Upgrade};
use crate::storage::version::{CephVersion, Release};
use crate::support::clock::{Clock, FakeClock};
use crate::support::interrupt::Interrupt;
use crate::support::operator::Transcript;
use crate::support::wait::Waiter;
use crate::{Error, Result};

const CALL: Duration = Duration::from_millis(300);
const BOOT: Duration = Duration::from_secs(4);
const LAG: Duration = Duration::from_secs(7);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fault {
    CommandFails,
    DoesNothing,
    KeepsItsVersion,
    OnlyRejoins,
    StaysDown,
    NeverRecovers,
    CrashesAgain,
}

#[derive(Clone, Copy)]
pub(super) enum Event {
    Down,
    Up { version: Option<CephVersion>, is_new: bool },
}

/// An OSD, with the key generation and the device class that it was given.
type Restarted = (OsdId, Option<u32>, Option<String>);

/// Runs before each call, with the call's name. An error is the call's answer.
type BeforeCall = Box<dyn Fn(&Sim, &str) -> Result<()>>;

#[derive(Default)]
pub(super) struct Sim {
    pub(super) clock: FakeClock,
    pub(super) interrupt: Interrupt,
    pub(super) said: Transcript,
    pub(super) osds: RefCell<Vec<Osd>>,
    pub(super) faults: BTreeMap<OsdId, Fault>,
    pub(super) facts: Option<BTreeMap<OsdId, OsdFacts>>,
    pub(super) before_call: Option<BeforeCall>,
    /// Ceph's `ok-to-stop` refuses any set with one of these.
    pub(super) objects_to: RefCell<BTreeSet<OsdId>>,
    pub(super) errors: RefCell<HealthErrors>,
    /// 18.2.7 unless it is set.
    pub(super) mon: Option<&'static str>,
    /// What the mons have run since their version was first read.
    pub(super) upgraded_mon: Cell<Option<&'static str>>,
    /// What a restart brings, if not the target as it was written.
    pub(super) installed: Option<&'static str>,
    pub(super) unknown_pgs: bool,
    /// 2 unless it is set.
    pub(super) min_size: Option<usize>,
    pub(super) journal: RefCell<Journal>,
    pub(super) required: Cell<Option<Release>>,
    pub(super) calls: RefCell<Vec<String>>,
    pub(super) restarts: RefCell<Vec<Restarted>>,
    events: RefCell<Vec<(Duration, OsdId, Event)>>,
    may_pause_io: Cell<bool>,
}

impl Sim {
    pub(super) fn new() -> Self {
        let osd = |id| Osd {
            id,
            host: format!("host{}", id / 2),
            up: true,
            version: "16.2.15".parse().ok(),
            device_class: Some("hdd".into()),
            ..Osd::default()
        };
        Self {
            osds: RefCell::new((0..6).map(osd).collect()),
            required: Release::named("pacific").into(),
            ..Self::default()
        }
    }

    pub(super) fn with_fault(mut self, id: OsdId, fault: Fault) -> Self {
        self.faults.insert(id, fault);
        self
    }

    pub(super) fn before_each_call(self, before_call: impl Fn(&Self, &str) -> Result<()> + 'static) -> Self {
        Self { before_call: Some(Box::new(before_call)), ..self }
    }

    pub(super) fn schedule(&self, seconds: u64, id: OsdId, event: Event) {
        let mut events = self.events.borrow_mut();
        events.push((self.clock.elapsed() + Duration::from_secs(seconds), id, event));
        events.sort_by_key(|(time, ..)| *time);
    }

    pub(super) fn raise_error(&self, check: &str) {
        self.errors.borrow_mut().0.insert(check.into(), "it is bad".into());
    }

    pub(super) fn run(&self, request: &Request) -> Outcome {
        self.try_run(request, None).unwrap()
    }

    pub(super) fn try_run(&self, request: &Request, prepare: Option<Prepare<'_>>) -> Result<Outcome> {
        self.may_pause_io.set(request.skip_checks || request.force != Force::Never);
        let upgrade = Upgrade {
            request,
            storage: self,
            runner: self,
            prepare,
            check_blocks: &|| self.call("allow"),
            hosts_in_maintenance: &Vec::new,
            waiter: Waiter { clock: &self.clock, operator: &self.said, interrupt: &self.interrupt },
        };
        let plan = upgrade.plan()?;
        self.call("lease")?;
        let journal = self.journal.borrow().clone();
        Ok(if plan.has_work { upgrade.run(plan, &journal) } else { plan.expected })
    }

    pub(super) fn restarted(&self) -> Vec<OsdId> {
        self.restarts.borrow().iter().map(|(id, ..)| *id).collect()
    }

    pub(super) fn flagged(&self) -> Vec<OsdId> {
        self.osds.borrow().iter().filter(|osd| osd.noout).map(|osd| osd.id).collect()
    }

    pub(super) fn count(&self, call: &str) -> usize {
        self.calls.borrow().iter().filter(|name| name.starts_with(call)).count()
    }

    fn call(&self, name: &str) -> Result<()> {
        self.calls.borrow_mut().push(name.into());
        self.clock.sleep(CALL);
        self.before_call.as_ref().map_or(Ok(()), |before_call| before_call(self, name))
    }

    /// With its epoch.
    fn map_at(&self, time: Duration) -> (OsdMap, u32) {
        let (mut osds, mut epoch) = (self.osds.borrow().clone(), 0);
        for (_, id, event) in self.events.borrow().iter().filter(|(at, ..)| *at <= time) {
            let osd = &mut osds[*id as usize];
            epoch += 1;
            osd.up = matches!(event, Event::Up { .. });
            if let Event::Up { version, is_new } = event {
                osd.process = Process { up_from: epoch, nonce: osd.process.nonce + u64::from(*is_new) };
                osd.version = version.or(osd.version);
            }
        }
        let pool = Pool { id: 1, name: "rbd".into(), size: 3, min_size: self.min_size.unwrap_or(2), ..Pool::default() };
        (OsdMap { osds, pools: vec![pool], required_release: self.required.get() }, epoch)
    }

    fn pgs_at(&self, time: Option<Duration>) -> Vec<Pg> {
        let start = || (OsdMap { osds: self.osds.borrow().clone(), ..OsdMap::default() }, 0);
        let (map, epoch) = time.map_or_else(start, |time| self.map_at(time));
        let pg = |number: u32| {
            let members = (0..3).map(|host| 2 * host + (number >> host & 1));
            let acting: Vec<_> = members.filter(|id| map.osds[*id as usize].up).collect();
            let is_behind = |id: &OsdId| {
                self.faults.get(id) == Some(&Fault::NeverRecovers) && map.osds[*id as usize].process.nonce > 0
            };
            let recovering: Vec<_> = acting.iter().copied().filter(is_behind).collect();
            let state = (acting.len() - recovering.len() < 3).then(|| "active+undersized+degraded".into());
            Pg { pool: 1, number, acting, recovering, incoming: Vec::new(), state, epoch: Some(epoch) }
        };
        (0..8).map(pg).collect()
    }
}

impl Storage for Sim {
    fn is_live(&self) -> bool {
        true
    }

    fn survey(&self, mons: MonVersions) -> Result<Survey> {
        self.call("survey")?;
        let upgraded = self.upgraded_mon.get().filter(|_| mons == MonVersions::Current);
        Ok(Survey {
            map: self.map_at(self.clock.elapsed()).0,
            mons: vec![upgraded.or(self.mon).unwrap_or("18.2.7").into()],
            errors: self.errors.borrow().clone(),
            checks: self.errors.borrow().0.keys().cloned().collect(),
            journal: self.journal.borrow().clone(),
        })
    }

    fn map(&self) -> Result<OsdMap> {
        self.call("map").map(|()| self.map_at(self.clock.elapsed()).0)
    }

    fn placement(&self) -> Result<Rc<Placement>> {
        self.call("placement")?;
        let mut pgs = self.pgs_at(self.clock.elapsed().checked_sub(LAG));
        pgs.extend(self.unknown_pgs.then(|| Pg { pool: 1, number: 9, state: Some("unknown".into()), ..Pg::default() }));
        Ok(Rc::new(Placement::new(pgs)))
    }

    fn objection(&self, osds: &[OsdId]) -> Result<Option<String>> {
        self.call("ok-to-stop")?;
        Ok(osds.iter().any(|id| self.objects_to.borrow().contains(id)).then(|| "unsafe".into()))
    }

    fn save(&self, journal: &Journal) -> Result<()> {
        let stored = serde_json::from_value(serde_json::to_value(journal).unwrap()).unwrap();
        self.call("save").map(|()| *self.journal.borrow_mut() = stored)
    }

    fn set_noout(&self, osds: &[OsdId], set: bool) -> Result<()> {
        self.call("noout").map(|()| osds.iter().for_each(|id| self.osds.borrow_mut()[*id as usize].noout = set))
    }

    fn rotate_key(&self, osd: &Osd) -> Result<()> {
        self.call(&format!("rotate {}", osd.id))
    }

    fn require_release(&self, release: Release) -> Result<()> {
        self.call("require").map(|()| self.required.set(Some(release)))
    }
}

impl OsdRunner for Sim {
    fn preflight(&self) -> Result<()> {
        self.call("preflight")
    }

    fn facts(&self) -> Result<Option<BTreeMap<OsdId, OsdFacts>>> {
        Ok(self.facts.clone())
    }

    fn restart(&self, round: &[Restart<'_>], _timeout: Duration) -> BTreeMap<OsdId, Error> {
        let ids: Vec<_> = round.iter().map(|restart| restart.osd.id).collect();
        if let Err(error) = self.call("restart") {
            return ids.iter().map(|id| (*id, error.clone())).collect();
        }
        for pg in self.pgs_at(Some(self.clock.elapsed())) {
            let left = pg.acting.iter().filter(|id| !ids.contains(id) && !pg.recovering.contains(id)).count();
            let is_touched = pg.acting.iter().any(|id| ids.contains(id));
            assert!(left >= 2 || !is_touched || self.may_pause_io.get(), "stopping {ids:?} takes {pg:?} down");
        }
        assert!(ids.iter().all(|id| self.flagged().contains(id)), "{ids:?} restart without noout");
        let mut failures = BTreeMap::new();
        for Restart { osd, version, key_generation, .. } in round {
            self.restarts.borrow_mut().push((osd.id, *key_generation, osd.device_class.clone()));
            let fault = self.faults.get(&osd.id).copied();
            let up = match fault {
                Some(Fault::CommandFails) => {
                    failures.insert(osd.id, Error::incomplete("the command failed"));
                    continue;
                }
                Some(Fault::DoesNothing) => continue,
                Some(Fault::StaysDown) => Event::Down,
                Some(Fault::KeepsItsVersion) => Event::Up { version: None, is_new: true },
                Some(Fault::OnlyRejoins) => Event::Up { version: None, is_new: false },
                _ => Event::Up { version: self.installed.map(|it| it.parse().unwrap()).or(*version), is_new: true },
            };
            self.schedule(0, osd.id, Event::Down);
            self.schedule(BOOT.as_secs(), osd.id, up);
            if fault == Some(Fault::CrashesAgain) {
                self.schedule(BOOT.as_secs() + 4, osd.id, Event::Down);
            }
        }
        failures
    }
}
