//! Where the PGs are, as their OSDs last reported. These statistics lag the OSD map by seconds.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::osd::{OsdId, PoolId, is_default};

pub(crate) const CLEAN: &str = "active+clean";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pg {
    pub(crate) pool: PoolId,
    pub(crate) number: u32,
    /// The OSDs that serve it.
    pub(crate) acting: Vec<OsdId>,
    /// Those of them that still lack some of its objects.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) recovering: Vec<OsdId>,
    /// The OSDs that it is moving to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) incoming: Vec<OsdId>,
    /// `None` stands for active+clean, which nearly all are.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) state: Option<String>,
    /// The epoch of the report. A record has none, and is never out of date.
    #[serde(skip)]
    pub(crate) epoch: Option<u32>,
}

impl Pg {
    pub(crate) fn state(&self) -> &str {
        self.state.as_deref().unwrap_or(CLEAN)
    }

    pub(crate) fn is(&self, word: &str) -> bool {
        self.state().split('+').any(|part| part == word)
    }

    pub(crate) fn osds(&self) -> impl Iterator<Item = OsdId> {
        self.acting.iter().chain(&self.incoming).copied()
    }

    pub(crate) fn reported_since(&self, epoch: u32) -> bool {
        self.epoch.is_none_or(|reported| reported >= epoch)
    }
}

/// The PGs, indexed so that a question about one OSD costs only as much as that OSD holds.
#[derive(Debug, Default)]
pub(crate) struct Placement {
    /// In order of pool and number.
    pgs: Vec<Pg>,
    /// Built when it is first needed. The plan for a healthy cluster never needs it.
    by_osd: OnceCell<HashMap<OsdId, Vec<usize>>>,
    /// For each pool, the most OSDs that any of its PGs has.
    widths: BTreeMap<PoolId, usize>,
    unknown: usize,
}

impl Placement {
    pub(crate) fn new(mut pgs: Vec<Pg>) -> Self {
        pgs.sort_unstable_by_key(|pg| (pg.pool, pg.number));
        let mut index = Self::default();
        for pg in &pgs {
            let width = index.widths.entry(pg.pool).or_default();
            *width = pg.osds().count().max(*width);
            index.unknown += usize::from(pg.state() == "unknown");
        }
        Self { pgs, ..index }
    }

    pub(crate) fn all(&self) -> &[Pg] {
        &self.pgs
    }

    pub(crate) fn on(&self, osd: OsdId) -> impl Iterator<Item = &Pg> {
        let by_osd = self.by_osd.get_or_init(|| {
            let mut by_osd = HashMap::<_, Vec<_>>::new();
            for (place, pg) in self.pgs.iter().enumerate() {
                pg.osds().for_each(|osd| by_osd.entry(osd).or_default().push(place));
            }
            by_osd
        });
        by_osd.get(&osd).into_iter().flatten().filter_map(|place| self.pgs.get(*place))
    }

    /// The same PG as `other`, which comes from another report.
    pub(crate) fn counterpart(&self, other: &Pg) -> Option<&Pg> {
        self.pgs.get(self.pgs.binary_search_by_key(&(other.pool, other.number), |pg| (pg.pool, pg.number)).ok()?)
    }

    /// `None` for a pool whose PGs are not known.
    pub(crate) fn width(&self, pool: PoolId) -> Option<usize> {
        self.widths.get(&pool).copied()
    }

    /// How many PGs have not reported to the mgr. They could be on any OSD.
    pub(crate) fn unknown(&self) -> usize {
        self.unknown
    }
}
