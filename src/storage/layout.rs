//! Our own ok-to-stop: PG placement checked against the newest OSD map.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::osd::{FailureDomain, Osd, OsdId, OsdMap, Pool, PoolId, names};
use super::placement::{CLEAN, Pg, Placement};
use crate::support::text::count;

const DEGRADED: &str = "active+undersized+degraded";
const INACTIVE: &str = "undersized+degraded+peered";

pub(crate) struct Layout<'a> {
    pub(crate) map: &'a OsdMap,
    pub(crate) placement: &'a Placement,
    pools: BTreeMap<PoolId, &'a Pool>,
    /// Pools whose PGs are not known. The worst is assumed: any failure domains may share one.
    unplaced: Vec<&'a Pool>,
    hosts: BTreeMap<&'a str, Vec<&'a Osd>>,
    down: BTreeSet<OsdId>,
    hosts_with_a_down_osd: BTreeSet<&'a str>,
    /// If known: the only OSDs whose PGs need a closer look.
    at_risk: Option<BTreeSet<OsdId>>,
    /// These two are worked out once, since a plan asks for them at each refusal and each round.
    down_names: String,
    states: OnceCell<BTreeMap<String, usize>>,
}

impl<'a> Layout<'a> {
    pub(crate) fn new(map: &'a OsdMap, placement: &'a Placement) -> Self {
        let mut hosts = BTreeMap::<_, Vec<_>>::new();
        map.osds.iter().for_each(|osd| hosts.entry(osd.host.as_str()).or_default().push(osd));
        let down = || map.osds.iter().filter(|osd| !osd.up);
        Self {
            map,
            placement,
            pools: map.pools.iter().map(|pool| (pool.id, pool)).collect(),
            unplaced: map.pools.iter().filter(|pool| placement.width(pool.id).is_none()).collect(),
            hosts,
            down: down().map(|osd| osd.id).collect(),
            hosts_with_a_down_osd: down().map(|osd| osd.host.as_str()).collect(),
            at_risk: None,
            down_names: names(down().map(|osd| &osd.id)),
            states: OnceCell::new(),
        }
    }

    /// For questions about every OSD. One pass over the PGs in order is far cheaper than a visit to each from
    /// each of its OSDs, and rules out all that can spare a copy and have each on a host of its own.
    pub(crate) fn for_planning(map: &'a OsdMap, placement: &'a Placement) -> Self {
        let layout = Self::new(map, placement);
        let host = |id: &OsdId| map.osd(*id).map(|osd| &osd.host);
        let is_safe = |pg: &&Pg| {
            let shares_a_host = |(place, id)| pg.acting.iter().take(place).any(|other| host(other) == host(id));
            layout.pool_of(pg).is_some_and(|pool| layout.good_copies(pg) > pool.min_size)
                && pg.is("active")
                && pg.incoming.is_empty()
                && !pg.acting.iter().enumerate().any(shares_a_host)
        };
        let at_risk = placement.all().iter().filter(|pg| !is_safe(pg)).flat_map(Pg::osds).collect();
        Self { at_risk: Some(at_risk), ..layout }
    }

    pub(crate) fn on_host(&self, host: &str) -> &[&'a Osd] {
        self.hosts.get(host).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn down(&self) -> &BTreeSet<OsdId> {
        &self.down
    }

    pub(crate) fn unplaced(&self) -> &[&'a Pool] {
        &self.unplaced
    }

    pub(crate) fn pool_of(&self, pg: &Pg) -> Option<&'a Pool> {
        self.pools.get(&pg.pool).copied()
    }

    /// A copy counts when it is complete, and its OSD is up and has not restarted since the report.
    pub(crate) fn counts(&self, pg: &Pg, id: OsdId) -> bool {
        let current = self.map.osd(id).is_some_and(|osd| osd.up && pg.reported_since(osd.process.up_from));
        current && !pg.recovering.contains(&id)
    }

    pub(crate) fn good_copies(&self, pg: &Pg) -> usize {
        pg.acting.iter().filter(|id| self.counts(pg, **id)).count()
    }

    /// The state as reported, unless the OSD map already shows that to be too hopeful.
    pub(crate) fn state<'p>(&self, pg: &'p Pg) -> &'p str {
        let lost = pg.acting.iter().any(|id| !self.counts(pg, *id) && !pg.recovering.contains(id));
        match self.pool_of(pg) {
            Some(pool) if lost && self.good_copies(pg) < pool.min_size => INACTIVE,
            Some(_) if lost && pg.is("active") => DEGRADED,
            _ => pg.state(),
        }
    }

    /// How many PGs are in each state.
    pub(crate) fn states(&self) -> &BTreeMap<String, usize> {
        self.states.get_or_init(|| {
            let mut states = BTreeMap::new();
            self.placement.all().iter().for_each(|pg| *states.entry(self.state(pg)).or_default() += 1);
            states.into_iter().map(|(state, number)| (state.into(), number)).collect()
        })
    }

    /// The fewest copies that a PG of an unplaced pool can have now, or with `stopping` down too.
    pub(crate) fn fewest_copies(&self, pool: &Pool, stopping: Option<&Osd>) -> usize {
        let lost = if pool.failure_domain == Some(FailureDomain::Osd) {
            self.down.len() + usize::from(stopping.is_some_and(|osd| osd.up))
        } else {
            let hosts = &self.hosts_with_a_down_osd;
            hosts.len() + usize::from(stopping.is_some_and(|osd| !hosts.contains(osd.host.as_str())))
        };
        self.most_copies(pool).saturating_sub(lost)
    }

    /// The worst state that a PG of an unplaced pool can be in.
    pub(crate) fn worst_state(&self, pool: &Pool) -> &'static str {
        match self.fewest_copies(pool, None) {
            copies if copies < pool.min_size => INACTIVE,
            copies if copies < pool.size => DEGRADED,
            _ => CLEAN,
        }
    }

    /// The copies that a PG has once every OSD is back. A cluster can be too small for a pool's size.
    pub(crate) fn most_copies(&self, pool: &Pool) -> usize {
        // An OSD that has only just come back is in no PG's statistics yet.
        let is_listed = |osd: &Osd| osd.up && (osd.out || self.placement.on(osd.id).next().is_some());
        let room = match self.placement.width(pool.id) {
            Some(width) if (self.hosts.len()..pool.size).contains(&width) && self.map.osds.iter().all(is_listed) => {
                width
            }
            Some(_) => pool.size,
            None if pool.failure_domain == Some(FailureDomain::Osd) => self.map.osds.len(),
            None => self.hosts.len(),
        };
        room.min(pool.size)
    }

    /// Whether every PG on `osd` would go on serving without it.
    pub(crate) fn ok_to_stop(&self, osd: &Osd) -> Result<(), Refusal> {
        if !osd.up {
            return Ok(());
        }
        let mut refusals = BTreeMap::new();
        for pg in self.pgs_at_risk(osd).filter(|pg| pg.acting.contains(&osd.id)) {
            // The map is the newer of the two, so a PG without a pool was deleted with it.
            let Some(pool) = self.pool_of(pg) else { continue };
            let left = self.good_copies(pg) - usize::from(self.counts(pg, osd.id));
            if left < pool.min_size || !pg.is("active") {
                let refusal = refusals.entry(pool.id).or_insert_with(|| self.refusal(pool, left));
                refusal.pgs += 1;
                refusal.left = refusal.left.min(left);
                refusal.not_ready.extend(pg.osds().filter(|id| !pg.acting.contains(id) || !self.counts(pg, *id)));
            }
        }
        for pool in &self.unplaced {
            let left = self.fewest_copies(pool, Some(osd));
            if left < pool.min_size {
                refusals.insert(pool.id, self.refusal(pool, left));
            }
        }
        let Some(mut refusal) = refusals.into_values().min_by_key(|refusal| !refusal.permanent) else { return Ok(()) };
        refusal.not_ready.retain(|id| *id != osd.id && !self.down.contains(id));
        // A down OSD drops out of its PGs, so which ones it held cannot be told.
        refusal.down = (!self.down.is_empty()).then(|| self.down_names.clone());
        Err(refusal)
    }

    /// Whether `osd` is in the failure domain of `round`, which is on its host: no PG would lose a second copy with it.
    /// An OSD that a PG is moving to may be serving it by now.
    pub(crate) fn shares_no_pg(&self, osd: &Osd, round: &[OsdId]) -> bool {
        self.unplaced.iter().all(|pool| pool.failure_domain != Some(FailureDomain::Osd))
            && self.pgs_at_risk(osd).all(|pg| !pg.osds().any(|id| round.contains(&id)))
    }

    fn pgs_at_risk(&self, osd: &Osd) -> impl Iterator<Item = &'a Pg> {
        let is_at_risk = self.at_risk.as_ref().is_none_or(|at_risk| at_risk.contains(&osd.id));
        is_at_risk.then(|| self.placement.on(osd.id)).into_iter().flatten()
    }

    fn refusal(&self, pool: &Pool, left: usize) -> Refusal {
        Refusal {
            pool: pool.name.clone(),
            min_size: pool.min_size,
            pgs: 0,
            left,
            down: None,
            not_ready: BTreeSet::new(),
            permanent: self.most_copies(pool) <= pool.min_size,
        }
    }
}

/// Why an OSD may not stop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Refusal {
    pool: String,
    min_size: usize,
    /// 0 when the pool's PGs are not known.
    pgs: usize,
    /// The fewest copies that one of them would keep.
    left: usize,
    down: Option<String>,
    not_ready: BTreeSet<OsdId>,
    /// The pool has no copy to spare even when all is well, so waiting cannot help.
    pub(crate) permanent: bool,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pool, min_size, left, .. } = self;
        let pgs = if self.pgs == 0 { "PGs".into() } else { count(self.pgs, "PG") };
        if left >= min_size {
            return write!(f, "pool {pool} already has {pgs} inactive");
        }
        write!(f, "pool {pool} would have {pgs} below min_size {min_size} (copies left: {left})")?;
        if self.permanent {
            return f.write_str(", and even when healthy it has no copy to spare");
        }
        if let Some(down) = &self.down {
            write!(f, "; down: {down}")?;
        }
        if !self.not_ready.is_empty() {
            write!(f, "; recovering: {}", names(&self.not_ready))?;
        }
        Ok(())
    }
}
