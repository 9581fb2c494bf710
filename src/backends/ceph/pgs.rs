//! `ceph pg ls`, the only listing that says how old each PG's statistics are.

use serde::Deserialize;

use crate::storage::osd::OsdId;
use crate::storage::placement::{CLEAN, Pg, Placement};
use crate::{Error, Result};

/// Stands for a missing shard of an erasure-coded PG.
const NO_OSD: OsdId = 0x7fff_ffff;

#[derive(Deserialize)]
pub(super) struct Listing {
    pg_ready: bool,
    #[serde(default)]
    pg_stats: Vec<Stats>,
}

impl Listing {
    pub(super) fn into_placement(self) -> Result<Placement> {
        if !self.pg_ready {
            return Err(Error::failed("the Ceph mgr has not heard from the OSDs yet"));
        }
        let pgs = self.pg_stats.into_iter().map(Stats::into_pg).collect::<Option<_>>();
        pgs.map(Placement::new).ok_or_else(|| Error::failed("`ceph pg ls` printed a PG that cannot be read"))
    }
}

#[derive(Deserialize)]
struct Stats {
    pgid: String,
    state: String,
    reported_epoch: Number,
    up: Vec<OsdId>,
    acting: Vec<OsdId>,
    /// The complete copies, filled in only while the PG is degraded.
    #[serde(default)]
    avail_no_missing: Vec<Number>,
}

impl Stats {
    fn into_pg(self) -> Option<Pg> {
        let (pool, number) = self.pgid.split_once('.')?;
        let mut pg = Pg {
            pool: pool.parse().ok()?,
            number: u32::from_str_radix(number, 16).ok()?,
            incoming: self.up.into_iter().filter(|id| *id != NO_OSD && !self.acting.contains(id)).collect(),
            acting: self.acting.into_iter().filter(|id| *id != NO_OSD).collect(),
            recovering: Vec::new(),
            state: Some(self.state).filter(|state| state != CLEAN),
            epoch: Some(self.reported_epoch.value()?),
        };
        if pg.is("degraded") {
            let complete: Vec<_> = self.avail_no_missing.iter().filter_map(Number::value).collect();
            pg.recovering = pg.acting.iter().copied().filter(|id| !complete.contains(id)).collect();
        }
        Some(pg)
    }
}

/// `7`, `"7"`, or `"7(2)"` for a shard on osd.7.
#[derive(Deserialize)]
#[serde(untagged)]
enum Number {
    Plain(u32),
    Text(String),
}

impl Number {
    fn value(&self) -> Option<u32> {
        match self {
            Self::Plain(value) => Some(*value),
            Self::Text(text) => text.split('(').next()?.parse().ok(),
        }
    }
}
