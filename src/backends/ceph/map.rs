//! The OSD map, joined from `osd dump`, `osd tree` and `osd metadata`.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Deserialize;

use super::program::{Program, both};
use super::sites;
use super::tree::Tree;
use crate::Result;
use crate::storage::osd::{Osd, OsdId, OsdMap, Pool, PoolId, Process, Stretch};
use crate::storage::version::{CephVersion, Release};

/// Reads the tree and the metadata again only when the dump shows that they have changed.
#[derive(Default)]
pub(super) struct MapReader(Mutex<Option<Parts>>);

impl MapReader {
    pub(super) fn read(&self, program: &Program<'_>) -> Result<OsdMap> {
        let dump: Dump = program.read(&["osd", "dump"])?;
        program.expect_fsid(&dump.fsid)?;
        let mut last = self.last();
        let (tree, metadata) = last.take().map_or((None, None), |last| {
            let boots = |dump: &Dump| dump.osds.iter().map(|osd| (osd.osd, osd.up_from)).collect::<Vec<_>>();
            let same_tree = last.dump.crush_version == dump.crush_version && last.dump.osds.len() == dump.osds.len();
            (same_tree.then_some(last.tree), (boots(&last.dump) == boots(&dump)).then_some(last.metadata))
        });
        // After the dump, so that a version is never older than the process that it is put with.
        let (tree, metadata) = both(
            || tree.map_or_else(|| program.read(&["osd", "tree"]), Ok),
            || metadata.map_or_else(|| program.read(&["osd", "metadata"]), Ok),
        );
        Ok(last.insert(Parts { dump, tree: tree?, metadata: metadata? }).join())
    }

    /// From the map that was read last.
    pub(super) fn uuid(&self, id: OsdId) -> Option<String> {
        self.last().as_ref()?.dump.osds.iter().find(|osd| osd.osd == id).map(|osd| osd.uuid.clone())
    }

    fn last(&self) -> MutexGuard<'_, Option<Parts>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct Parts {
    pub(super) dump: Dump,
    pub(super) tree: Tree,
    pub(super) metadata: Vec<Metadata>,
}

impl Parts {
    pub(super) fn join(&self) -> OsdMap {
        let metadata: BTreeMap<_, _> = self.metadata.iter().map(|entry| (entry.id, entry)).collect();
        // A destroyed OSD is only an ID that is kept for its replacement.
        let existing = self.dump.osds.iter().filter(|entry| !entry.has("destroyed"));
        let mut osds: Vec<_> = existing
            .map(|entry| {
                let metadata = metadata.get(&entry.osd);
                let hostname = metadata.and_then(|metadata| metadata.hostname.clone());
                let (host, location) = self.tree.locate(entry.osd);
                let nonce = entry.public_addr.rsplit_once('/').and_then(|(_, nonce)| nonce.parse().ok());
                Osd {
                    id: entry.osd,
                    host: host.or_else(|| hostname.clone()).unwrap_or_else(|| "unknown".into()),
                    location,
                    hostname,
                    up: entry.up != 0,
                    out: entry.r#in == 0,
                    version: metadata.and_then(|metadata| metadata.version()),
                    device_class: self.tree.device_class(entry.osd),
                    noout: entry.has("noout"),
                    host_left: !self.tree.holds(entry.osd),
                    process: Process { up_from: entry.up_from, nonce: nonce.unwrap_or_default() },
                    ..Osd::default()
                }
            })
            .collect();
        osds.sort_by_key(|osd| osd.id);
        let pools = self.dump.pools.iter().map(|pool| Pool {
            id: pool.pool,
            name: pool.pool_name.clone(),
            size: pool.size,
            min_size: pool.min_size,
            failure_domain: None,
            stretch: pool.stretch(&self.tree),
        });
        let required_release = Release::named(&self.dump.require_osd_release);
        let mut map = OsdMap { osds, pools: pools.collect(), required_release };
        sites::join_linked(&mut map, &self.tree);
        map
    }
}

#[derive(Deserialize)]
pub(super) struct Dump {
    fsid: String,
    #[serde(default)]
    crush_version: u64,
    #[serde(default)]
    require_osd_release: String,
    pools: Vec<DumpedPool>,
    osds: Vec<DumpedOsd>,
}

#[derive(Deserialize)]
struct DumpedPool {
    pool: PoolId,
    pool_name: String,
    size: usize,
    min_size: usize,
    /// 0 unless the pool is stretched.
    #[serde(default)]
    peering_crush_bucket_count: usize,
    #[serde(default)]
    peering_crush_bucket_barrier: i64,
    #[serde(default)]
    peering_crush_bucket_mandatory_member: i64,
}

impl DumpedPool {
    fn stretch(&self, tree: &Tree) -> Option<Stretch> {
        let mandatory = self.peering_crush_bucket_mandatory_member;
        (self.peering_crush_bucket_count > 0).then(|| Stretch {
            across: tree.type_name(self.peering_crush_bucket_barrier),
            sites: self.peering_crush_bucket_count,
            // Every bucket's ID is negative.
            mandatory_site: (mandatory < 0).then(|| tree.bucket_name(mandatory)),
        })
    }
}

#[derive(Deserialize)]
struct DumpedOsd {
    osd: OsdId,
    #[serde(default)]
    uuid: String,
    up: u8,
    r#in: u8,
    up_from: u32,
    #[serde(default)]
    public_addr: String,
    #[serde(default)]
    state: Vec<String>,
}

impl DumpedOsd {
    fn has(&self, state: &str) -> bool {
        self.state.iter().any(|word| word == state)
    }
}

/// A down OSD keeps its last entry, and one that never started has only its ID.
#[derive(Deserialize)]
pub(super) struct Metadata {
    id: OsdId,
    hostname: Option<String>,
    ceph_version_short: Option<String>,
    ceph_version: Option<String>,
}

impl Metadata {
    fn version(&self) -> Option<CephVersion> {
        self.ceph_version_short.iter().chain(&self.ceph_version).find_map(|text| CephVersion::reported(text))
    }
}
