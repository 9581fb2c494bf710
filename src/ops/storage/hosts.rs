//! The storage's part in a host's maintenance, on a connected Ceph or in the state file.

use std::rc::Rc;

use crate::Result;
use crate::backends::ceph::Ceph;
use crate::backends::local::storage as recorded;
use crate::maintenance::StorageSurvey;
use crate::nodes::{Fleet, Node};
use crate::ops::Cluster;
use crate::state::State;
use crate::state::file::StateFile;
use crate::storage::CephConnection;
use crate::storage::maintenance::HostMaintenance;
use crate::storage::osd::OsdId;
use crate::storage::source::Storage;

pub(in crate::ops) enum HostStorage<'a> {
    Live(Box<Ceph<'a>>),
    Recorded(&'a StateFile),
}

impl Cluster {
    /// `None` where there is no storage. `connection` is that of `state`, and outlives it.
    pub(in crate::ops) fn host_storage<'a>(
        &'a self,
        connection: Option<&'a CephConnection>,
        state: &State,
    ) -> Option<HostStorage<'a>> {
        match connection {
            Some(connection) => Some(HostStorage::Live(self.ceph(connection).into())),
            None => (!state.storage.is_empty()).then_some(HostStorage::Recorded(&self.state)),
        }
    }
}

impl HostStorage<'_> {
    pub(in crate::ops) fn is_live(&self) -> bool {
        matches!(self, Self::Live(_))
    }

    /// For a guard on `candidates`.
    pub(in crate::ops) fn survey(&self, fleet: &Fleet, candidates: &[&Node]) -> Result<StorageSurvey> {
        let mut seen = match self {
            Self::Live(ceph) => ceph.survey_hosts(|map| {
                candidates.iter().any(|node| map.osds.iter().any(|osd| osd.up && osd.is_on(&node.hostname)))
            })?,
            Self::Recorded(file) => {
                let state = file.read()?;
                let (map, placement) = (recorded::map(&state), Rc::new(recorded::placement(&state)));
                let (daemons, records) = (state.storage.services, state.storage.maintenance);
                StorageSurvey { map, placement, daemons, records, ..StorageSurvey::default() }
            }
        };
        let recorded = seen.records.iter().map(|record| record.host.clone());
        seen.in_maintenance = recorded.chain(fleet.hosts_in_maintenance()).collect();
        seen.map.mark_in_maintenance(&seen.in_maintenance);
        Ok(seen)
    }

    /// Ceph's own `ok-to-stop`.
    pub(in crate::ops) fn objection(&self, osds: &[OsdId]) -> Result<Option<String>> {
        match self {
            Self::Live(ceph) if !osds.is_empty() => ceph.objection(osds),
            _ => Ok(None),
        }
    }

    pub(in crate::ops) fn record_of(&self, host: &str) -> Result<Option<HostMaintenance>> {
        let records = match self {
            Self::Live(ceph) => ceph.maintenance()?,
            Self::Recorded(file) => file.read()?.storage.maintenance,
        };
        Ok(records.into_iter().find(|record| record.host == host))
    }

    /// What `record` has that is not up again.
    pub(in crate::ops) fn missing(&self, record: &HostMaintenance) -> Result<Option<String>> {
        Ok(match self {
            Self::Live(ceph) if record.daemons.is_empty() => record.missing(&ceph.map()?, &Default::default()),
            Self::Live(ceph) => record.missing(&ceph.map()?, &ceph.all_daemons()?),
            Self::Recorded(file) => {
                file.read().map(|state| record.missing(&recorded::map(&state), &state.storage.services))?
            }
        })
    }

    /// With `None`, removes the host's record.
    pub(in crate::ops) fn set_record(&self, host: &str, record: Option<&HostMaintenance>) -> Result<()> {
        match self {
            Self::Live(ceph) => ceph.set_maintenance(host, record),
            Self::Recorded(file) => {
                let mut edit = file.edit()?;
                edit.state.storage.maintenance.retain(|other| other.host != host);
                edit.state.storage.maintenance.extend(record.cloned());
                edit.commit_note()
            }
        }
    }

    /// An OSD that was removed meanwhile is passed over, by Ceph too.
    pub(in crate::ops) fn set_noout(&self, osds: &[OsdId], set: bool) -> Result<()> {
        match self {
            Self::Live(ceph) => ceph.set_noout(osds, set),
            Self::Recorded(file) => {
                let mut edit = file.edit()?;
                edit.state.storage.osds.iter_mut().filter(|osd| osds.contains(&osd.id)).for_each(|osd| osd.noout = set);
                edit.commit_note()
            }
        }
    }
}
