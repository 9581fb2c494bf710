//! The OSD map, joined from `osd dump`, `osd tree` and `osd metadata`.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Deserialize;

use super::program::{Program, both};
use crate::Result;
use crate::storage::health::Flags;
use crate::storage::osd::{Osd, OsdId, OsdMap, Pool, PoolId, Process};
use crate::storage::version::{CephVersion, Release};

/// Every healthy cluster has these.
const DEFAULT_FLAGS: [&str; 4] = ["sortbitwise", "recovery_deletes", "purged_snapdirs", "pglog_hardlimit"];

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
        let nodes: BTreeMap<_, _> = self.tree.nodes.iter().map(|node| (node.id, node)).collect();
        let parents: BTreeMap<_, _> =
            self.tree.nodes.iter().flat_map(|node| node.children.iter().map(move |child| (*child, node))).collect();
        // A destroyed OSD is only an ID that is kept for its replacement.
        let existing = self.dump.osds.iter().filter(|entry| !entry.has("destroyed"));
        let mut osds: Vec<_> = existing
            .map(|entry| {
                let (id, metadata) = (i64::from(entry.osd), metadata.get(&entry.osd));
                let hostname = metadata.and_then(|metadata| metadata.hostname.clone());
                let ancestors = std::iter::successors(parents.get(&id), |node| parents.get(&node.id));
                let bucket = ancestors.take(nodes.len()).find(|node| node.r#type == "host");
                let host = bucket.map(|node| node.name.clone()).or_else(|| hostname.clone());
                let nonce = entry.public_addr.rsplit_once('/').and_then(|(_, nonce)| nonce.parse().ok());
                let class = nodes.get(&id).and_then(|node| node.device_class.clone());
                Osd {
                    id: entry.osd,
                    host: host.unwrap_or_else(|| "unknown".into()),
                    hostname,
                    up: entry.up != 0,
                    out: entry.r#in == 0,
                    version: metadata.and_then(|metadata| metadata.version()),
                    device_class: class.filter(|class| !class.is_empty()),
                    noout: entry.has("noout"),
                    host_left: !parents.contains_key(&id),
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
        });
        OsdMap { osds, pools: pools.collect(), required_release: Release::named(&self.dump.require_osd_release) }
    }
}

#[derive(Deserialize)]
pub(super) struct Dump {
    fsid: String,
    #[serde(default)]
    crush_version: u64,
    #[serde(default)]
    flags: String,
    #[serde(default)]
    require_osd_release: String,
    pools: Vec<DumpedPool>,
    osds: Vec<DumpedOsd>,
    #[serde(default)]
    crush_node_flags: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    device_class_flags: BTreeMap<String, Vec<String>>,
}

impl Dump {
    pub(super) fn flags(&self) -> Flags {
        let cluster = self.flags.split(',').filter(|flag| !flag.is_empty() && !DEFAULT_FLAGS.contains(flag));
        let osds = self.osds.iter().filter_map(|osd| {
            let flags: Vec<_> = osd.state.iter().filter(|flag| flag.starts_with("no")).cloned().collect();
            (!flags.is_empty()).then_some((osd.osd, flags))
        });
        Flags {
            cluster: cluster.map(Into::into).collect(),
            groups: self.crush_node_flags.clone().into_iter().chain(self.device_class_flags.clone()).collect(),
            osds: osds.collect(),
        }
    }
}

#[derive(Deserialize)]
struct DumpedPool {
    pool: PoolId,
    pool_name: String,
    size: usize,
    min_size: usize,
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

#[derive(Deserialize)]
pub(super) struct Tree {
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct Node {
    id: i64,
    name: String,
    r#type: String,
    #[serde(default)]
    children: Vec<i64>,
    device_class: Option<String>,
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
