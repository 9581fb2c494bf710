//! What the other commands need to know about the storage.

use crate::backends::ceph::Ceph;
use crate::backends::local::storage as recorded;
use crate::ops::{Cluster, Source};
use crate::state::State;
use crate::storage::health::StorageObservation;
use crate::storage::layout::Layout;
use crate::storage::osd::OsdMap;
use crate::storage::runner::{self, OsdRunner};
use crate::storage::source::Storage;
use crate::storage::{CephConnection, StorageRecord, removal};
use crate::{Error, Result};

impl Source {
    pub(super) fn of_storage(connection: &CephConnection) -> Self {
        if connection.rook.is_some() { Self::Rook } else { Self::Ceph }
    }
}

impl Cluster {
    pub(crate) fn storage_source(state: &State) -> Source {
        state.connections.storage.as_ref().map_or(Source::State, Source::of_storage)
    }

    /// An error is a query that failed.
    pub(crate) fn observe_storage(&self, state: &State) -> Result<StorageObservation> {
        match &state.connections.storage {
            Some(connection) => self.ceph(connection).health(),
            None if state.storage.is_empty() => Ok(StorageObservation::Absent),
            None => {
                let health = state.storage.health(&recorded::map(state), &recorded::placement(state));
                Ok(StorageObservation::Health(Box::new(health)))
            }
        }
    }

    /// The storage as a record, whichever its source.
    pub(crate) fn capture_storage(&self, state: &State) -> Result<StorageRecord> {
        let Some(connection) = &state.connections.storage else { return Ok(state.storage.clone()) };
        let ceph = self.ceph(connection);
        let placement = ceph.placement()?;
        let (map, journal) = ceph.inspect()?;
        let map = self.with_rook_facts(connection, map)?;
        let StorageObservation::Health(health) = ceph.health()? else {
            return Err(Error::failed("Ceph's configuration file disappeared during the snapshot"));
        };
        let journal = journal.unwrap_or_else(|error| {
            self.operator.warn(&format!("OSD holds and unfinished restarts are left out of the snapshot: {error}"));
            Default::default()
        });
        if !health.builds.contains_key("mon") {
            self.operator.warn("the mons' versions are left out of the snapshot: `ceph versions` did not give them");
        }
        let record = StorageRecord::capture(&Layout::new(&map, &placement), *health, journal);
        let services = ceph.all_daemons().unwrap_or_else(|error| {
            self.operator.warn(&format!("the mons, mgrs and MDS daemons are left out of the snapshot: {error}"));
            Default::default()
        });
        // A key that may not read them has had its warning.
        let maintenance = ceph.maintenance().unwrap_or_default();
        Ok(StorageRecord { last_upgrade: state.storage.last_upgrade.clone(), services, maintenance, ..record })
    }

    /// Refuses while the storage needs any of these nodes, or cannot say.
    pub(crate) fn check_storage_can_lose(&self, state: &State, hostnames: &[&str]) -> Result<()> {
        let Some(connection) = &state.connections.storage else {
            if state.storage.pgs.is_empty() {
                return removal::check_unplaced(&removal::hosts(&state.storage.osds, hostnames));
            }
            let map = recorded::map(state);
            return removal::check(
                &Layout::new(&map, &recorded::placement(state)),
                &removal::hosts(&map.osds, hostnames),
            );
        };
        let ceph = self.ceph(connection);
        let map = ceph.map().map_err(|cause| removal::unanswered(&cause))?;
        let hosts = removal::hosts(&map.osds, hostnames);
        if hosts.is_empty() {
            return Ok(());
        }
        let placement = ceph.placement().map_err(|cause| removal::unanswered(&cause))?;
        removal::check(&Layout::new(&map, &placement), &hosts)
    }

    pub(super) fn ceph<'a>(&'a self, connection: &'a CephConnection) -> Ceph<'a> {
        Ceph::new(connection, &*self.clock)
    }

    /// Rook, if it runs this cluster's OSDs. It does not run those of an external cluster.
    pub(super) fn rook_of(&self, connection: &CephConnection) -> Result<Option<Box<dyn OsdRunner + '_>>> {
        connection.rook.as_ref().filter(|_| !connection.external).map(|rook| self.rook_runner(rook)).transpose()
    }

    pub(super) fn with_rook_facts(&self, connection: &CephConnection, mut map: OsdMap) -> Result<OsdMap> {
        if let Some(rook) = self.rook_of(connection)? {
            runner::add_facts(&*rook, &mut map.osds)?;
        }
        Ok(map)
    }
}
