//! A small cluster and its PGs, for tests to vary.

use super::osd::{Osd, OsdId, OsdMap, Pool};
use super::placement::Pg;

/// An OSD on each of `hosts` hosts, and a pool of three copies that needs two.
pub(super) fn cluster(hosts: u32, down: &[OsdId]) -> OsdMap {
    let osd = |id| Osd { id, host: format!("w{id}"), up: !down.contains(&id), ..Osd::default() };
    let pool = Pool { id: 1, name: "rbd".into(), size: 3, min_size: 2, ..Pool::default() };
    OsdMap { osds: (0..hosts).map(osd).collect(), pools: vec![pool], required_release: None }
}

/// One of that pool.
pub(super) fn pg(acting: &[OsdId], state: &str) -> Pg {
    Pg { pool: 1, acting: acting.to_vec(), state: Some(state.into()), ..Pg::default() }
}
