//! A real Ceph cluster, through the `ceph` program. A call costs a third of a second, so few are made.

mod config_keys;
mod daemons;
mod flags;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzz;
mod health;
pub(crate) mod hooks;
mod json;
mod keys;
mod lease;
mod map;
pub(crate) mod paths;
mod pgs;
mod program;
mod sites;
mod tree;

use std::rc::Rc;
use std::sync::{Mutex, OnceLock, PoisonError};

use serde::Deserialize;

use self::config_keys::ConfigKeys;
use self::lease::HeldLease;
use self::map::MapReader;
use self::program::{Program, both};
use crate::maintenance::StorageSurvey;
use crate::storage::CephConnection;
use crate::storage::daemons::{DaemonType, Daemons, MdsSettings};
use crate::storage::health::StorageObservation;
use crate::storage::journal::Journal;
use crate::storage::maintenance::HostMaintenance;
use crate::storage::osd::{Osd, OsdId, OsdMap};
use crate::storage::placement::Placement;
use crate::storage::source::{MonVersions, Storage, Survey};
use crate::storage::upgrade::daemons::DaemonJournal;
use crate::storage::version::Release;
use crate::support::clock::Clock;
use crate::support::wait::Waiter;
use crate::{Error, Result};

const EBUSY: i32 = 16;

pub(crate) struct Ceph<'a> {
    program: Program<'a>,
    maps: MapReader,
    clock: &'a dyn Clock,
    /// As last read. Mons only ever get newer.
    mons: Mutex<Option<Vec<String>>>,
    /// Set once this run has taken the lease.
    lease: OnceLock<HeldLease>,
}

/// What `connect` learns of a cluster.
pub(crate) struct Identity {
    pub(crate) fsid: String,
    pub(crate) osds: u64,
    pub(crate) has_mgr: bool,
}

impl<'a> Ceph<'a> {
    pub(crate) fn new(connection: &'a CephConnection, clock: &'a dyn Clock) -> Self {
        let (mons, lease) = Default::default();
        Self { program: Program::new(connection), maps: MapReader::default(), clock, mons, lease }
    }

    /// Asks whichever cluster is there.
    pub(crate) fn identify(&self) -> Result<Identity> {
        let status: health::Status = self.program.read(&["status"])?;
        let (fsid, health) = (status.fsid.clone(), status.into_health());
        Ok(Identity { fsid, osds: health.osds.total, has_mgr: !health.pgs.stale })
    }

    pub(crate) fn health(&self) -> Result<StorageObservation> {
        health::observe(&self.program)
    }

    /// The map with its holds, and the journal. Those two need more than a read-only key, so they can fail while the map is read.
    pub(crate) fn inspect(&self) -> Result<(OsdMap, Result<Journal>)> {
        let (map, stored) = both(|| self.map(), || ConfigKeys::read(&self.program));
        let mut map = map?;
        let journal = stored.and_then(|stored| {
            stored.mark_held(&mut map);
            stored.journal()
        });
        Ok((map, journal))
    }

    pub(crate) fn set_held(&self, id: OsdId, held: bool) -> Result<()> {
        config_keys::set_held(&self.program, id, held)
    }

    /// Runs `work` while no other upgrade can, here or on any other machine. It gets the journal as it is then.
    pub(crate) fn with_lease<T>(&self, waiter: Waiter<'_>, work: impl FnOnce(Journal) -> T) -> Result<T> {
        lease::hold(&self.program, waiter, self.lease.get_or_init(|| HeldLease::begin(self.clock.now())), work)
    }

    /// The program, for a write that only the lease's holder may make.
    fn leased(&self) -> Result<&Program<'a>> {
        self.lease.get().map_or(Ok(()), |lease| lease.check(self.clock.now())).map(|()| &self.program)
    }

    fn mon_versions(&self, wanted: MonVersions) -> Result<Vec<String>> {
        let mut known = self.mons.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = known.as_ref().filter(|_| wanted == MonVersions::Remembered) {
            return Ok(known.clone());
        }
        Ok(known
            .insert(health::versions(&self.program)?.remove("mon").unwrap_or_default().into_keys().collect())
            .clone())
    }
}

/// A host's maintenance.
impl Ceph<'_> {
    /// The PGs are read only if `needs_pgs`, since that takes a mgr. An upgrade that runs is an obstacle.
    pub(crate) fn survey_hosts(&self, needs_pgs: impl FnOnce(&OsdMap) -> bool) -> Result<StorageSurvey> {
        let ((map, stored), daemons) =
            both(|| both(|| self.map(), || ConfigKeys::read(&self.program)), || self.all_daemons());
        let (map, stored) = (map?, stored?);
        let placed = lease::check(&stored, None, self.clock.now())
            .and_then(|_| needs_pgs(&map).then(|| Ok((self.placement()?, self.map()?))).transpose());
        let seen = StorageSurvey { map, daemons: daemons?, records: stored.maintenance()?, ..StorageSurvey::default() };
        Ok(match placed {
            Ok(Some((placement, map))) => StorageSurvey { placement, map, ..seen },
            Ok(None) => seen,
            Err(error) => StorageSurvey { obstacle: Some(error), ..seen },
        })
    }

    pub(crate) fn maintenance(&self) -> Result<Vec<HostMaintenance>> {
        ConfigKeys::read(&self.program)?.maintenance()
    }

    pub(crate) fn set_maintenance(&self, host: &str, record: Option<&HostMaintenance>) -> Result<()> {
        config_keys::set_maintenance(&self.program, host, record)
    }
}

/// The mons, mgrs and MDS daemons.
impl Ceph<'_> {
    pub(crate) fn all_daemons(&self) -> Result<Daemons> {
        daemons::read_all(&self.program)
    }

    pub(crate) fn daemons(&self, kind: DaemonType) -> Result<Daemons> {
        if kind == DaemonType::Mon {
            // Their upgrade may be under way.
            self.mons.lock().unwrap_or_else(PoisonError::into_inner).take();
        }
        daemons::read(&self.program, kind)
    }

    pub(crate) fn daemon_journal(&self) -> Result<DaemonJournal> {
        ConfigKeys::read(&self.program)?.daemon_journal()
    }

    pub(crate) fn save_daemon_journal(&self, journal: &DaemonJournal) -> Result<()> {
        config_keys::save_daemon_journal(self.leased()?, journal)
    }

    /// Has a standby take over.
    pub(crate) fn fail_mgr(&self, id: &str) -> Result<()> {
        self.leased()?.write(&["mgr", "fail", id])
    }

    pub(crate) fn set_file_system(&self, name: &str, settings: MdsSettings) -> Result<()> {
        daemons::set_file_system(self.leased()?, name, settings)
    }
}

impl Storage for Ceph<'_> {
    fn is_live(&self) -> bool {
        true
    }

    fn survey(&self, mons: MonVersions) -> Result<Survey> {
        let ((map, stored), (checks, mons)) = both(
            || both(|| self.map(), || ConfigKeys::read(&self.program)),
            || both(|| health::checks(&self.program), || self.mon_versions(mons)),
        );
        let (mut map, stored) = (map?, stored?);
        lease::check(&stored, self.lease.get().map(|lease| &lease.holder), self.clock.now())?;
        stored.mark_held(&mut map);
        map.mark_in_maintenance(stored.maintenance()?.iter().map(|record| &record.host));
        let (mons, (errors, checks)) = (mons?, checks?);
        Ok(Survey { map, mons, errors, checks, journal: stored.journal()? })
    }

    fn map(&self) -> Result<OsdMap> {
        self.maps.read(&self.program)
    }

    fn placement(&self) -> Result<Rc<Placement>> {
        self.program.read::<pgs::Listing>(&["pg", "ls"])?.into_placement().map(Rc::new)
    }

    fn objection(&self, osds: &[OsdId]) -> Result<Option<String>> {
        #[derive(Deserialize)]
        struct Verdict {
            ok_to_stop: bool,
        }

        let reply = self.program.call(&with_ids(&["osd", "ok-to-stop"], osds), b"")?;
        if reply.exited(EBUSY) {
            return Ok(Some(reply.error_line()));
        }
        // Before 16.2 the exit code is the whole answer.
        let refused = json::parse(&reply.output()?).is_ok_and(|verdict: Verdict| !verdict.ok_to_stop);
        Ok(refused.then(|| "it gives no reason".into()))
    }

    fn save(&self, journal: &Journal) -> Result<()> {
        config_keys::save_journal(self.leased()?, journal)
    }

    fn set_noout(&self, osds: &[OsdId], set: bool) -> Result<()> {
        self.leased()?.write(&with_ids(&["osd", if set { "add-noout" } else { "rm-noout" }], osds))
    }

    fn rotate_key(&self, osd: &Osd) -> Result<()> {
        keys::rotate(self.leased()?, &format!("osd.{}", osd.id))?;
        if !osd.encrypted || osd.must_keep_lockbox_key() {
            return Ok(());
        }
        let uuid = self.maps.uuid(osd.id).ok_or_else(|| Error::failed("the OSD map does not give its UUID"))?;
        keys::rotate(self.leased()?, &format!("client.osd-lockbox.{uuid}"))
    }

    fn require_release(&self, release: Release) -> Result<()> {
        let name = release.name().ok_or_else(|| Error::failed(format!("this daytwo has no name for {release}")))?;
        self.leased()?.write(&["osd", "require-osd-release", name])
    }
}

fn with_ids(words: &[&str], osds: &[OsdId]) -> Vec<String> {
    words.iter().map(|word| (*word).to_owned()).chain(osds.iter().map(OsdId::to_string)).collect()
}

#[cfg(test)]
mod tests;
