//! What daytwo keeps in the mons' `config-key` store, where every machine sees it.
//!
//! Values are JSON in URL-safe Base64: one plain word, which survives a wrapper such as `ssh`.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::program::Program;
use crate::storage::journal::Journal;
use crate::storage::maintenance::HostMaintenance;
use crate::storage::osd::{OsdId, OsdMap};
use crate::storage::upgrade::daemons::DaemonJournal;
use crate::support::url::escape;
use crate::{Error, Result};

const PREFIX: &str = "daytwo/";
const JOURNAL: &str = "daytwo/journal";
/// A key for each OSD, so that two operators never overwrite each other's holds.
const HOLDS: &str = "daytwo/hold/";
const DAEMON_JOURNAL: &str = "daytwo/daemons";
/// A key for each host, for the same reason.
const MAINTENANCE: &str = "daytwo/maintenance/";

pub(super) struct ConfigKeys(pub(super) BTreeMap<String, String>);

impl ConfigKeys {
    pub(super) fn read(program: &Program<'_>) -> Result<Self> {
        program.read(&["config-key", "dump", PREFIX]).map(Self)
    }

    fn held(&self) -> BTreeSet<OsdId> {
        self.0.keys().filter_map(|key| key.strip_prefix(HOLDS)?.parse().ok()).collect()
    }

    pub(super) fn mark_held(&self, map: &mut OsdMap) {
        let held = self.held();
        map.osds.iter_mut().for_each(|osd| osd.held = held.contains(&osd.id));
    }

    pub(super) fn journal(&self) -> Result<Journal> {
        self.0.get(JOURNAL).map_or_else(|| Ok(Journal::default()), |value| decode(JOURNAL, value))
    }

    pub(super) fn daemon_journal(&self) -> Result<DaemonJournal> {
        self.0.get(DAEMON_JOURNAL).map_or_else(|| Ok(DaemonJournal::default()), |value| decode(DAEMON_JOURNAL, value))
    }

    pub(super) fn maintenance(&self) -> Result<Vec<HostMaintenance>> {
        self.0.iter().filter(|(key, _)| key.starts_with(MAINTENANCE)).map(|(key, value)| decode(key, value)).collect()
    }
}

pub(super) fn save_daemon_journal(program: &Program<'_>, journal: &DaemonJournal) -> Result<()> {
    if *journal == DaemonJournal::default() {
        remove(program, DAEMON_JOURNAL)
    } else {
        put(program, DAEMON_JOURNAL, journal)
    }
}

pub(super) fn set_maintenance(program: &Program<'_>, host: &str, record: Option<&HostMaintenance>) -> Result<()> {
    let key = format!("{MAINTENANCE}{}", escape(host));
    record.map_or_else(|| remove(program, &key), |record| put(program, &key, record))
}

pub(super) fn save_journal(program: &Program<'_>, journal: &Journal) -> Result<()> {
    if *journal == Journal::default() { remove(program, JOURNAL) } else { put(program, JOURNAL, journal) }
}

pub(super) fn set_held(program: &Program<'_>, id: OsdId, held: bool) -> Result<()> {
    let key = format!("{HOLDS}{id}");
    if held { put(program, &key, &true) } else { remove(program, &key) }
}

pub(super) fn put(program: &Program<'_>, key: &str, value: &impl Serialize) -> Result<()> {
    program.write(&["config-key", "set", key, &encode(value)?])
}

pub(super) fn remove(program: &Program<'_>, key: &str) -> Result<()> {
    program.write(&["config-key", "rm", key])
}

pub(super) fn encode(value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_vec(value)
        .map_err(|cause| Error::failed(format!("cannot encode a config-key value: {cause}")).caused_by(cause))?;
    Ok(URL_SAFE_NO_PAD.encode(json))
}

pub(super) fn decode<T: DeserializeOwned>(key: &str, value: &str) -> Result<T> {
    let parse = || -> anyhow::Result<T> { Ok(serde_json::from_slice(&URL_SAFE_NO_PAD.decode(value)?)?) };
    parse().map_err(|cause| {
        Error::failed(format!("Ceph's config-key {key} is damaged, or comes from a newer daytwo"))
            .with_hint(format!("if no upgrade is running, remove it with `ceph config-key rm {key}`"))
            .caused_by(cause)
    })
}
