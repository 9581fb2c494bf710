//! Our own ok-to-stop: PG placement checked against the newest OSD map.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::domains::{Bucket, Hosts, Spread, WideDomains};
use super::osd::{FailureDomain, Osd, OsdId, OsdMap, Pool, PoolId, Stretch, names};
use super::placement::{CLEAN, Pg, Placement};
use super::refusal::{Lack, Refusal};

const DEGRADED: &str = "active+undersized+degraded";
const INACTIVE: &str = "undersized+degraded+peered";

pub(crate) struct Layout<'a> {
    pub(crate) map: &'a OsdMap,
    pub(crate) placement: &'a Placement,
    pools: BTreeMap<PoolId, &'a Pool>,
    /// Pools whose PGs are not known.
    unplaced: Vec<&'a Pool>,
    spreads: BTreeMap<PoolId, Unplaced<'a>>,
    hosts: Hosts<'a>,
    down: BTreeSet<OsdId>,
    /// If known: the only OSDs whose PGs need a closer look.
    at_risk: Option<BTreeSet<OsdId>>,
    /// These are worked out once, since a plan asks for them at each refusal and each round.
    down_names: String,
    states: OnceCell<BTreeMap<String, usize>>,
    wide_domains: OnceCell<WideDomains<'a>>,
}

impl<'a> Layout<'a> {
    pub(crate) fn new(map: &'a OsdMap, placement: &'a Placement) -> Self {
        let mut hosts = BTreeMap::<_, Vec<_>>::new();
        map.osds.iter().for_each(|osd| hosts.entry(osd.host.as_str()).or_default().push(osd));
        let down = || map.osds.iter().filter(|osd| !osd.serves());
        let unplaced: Vec<_> = map.pools.iter().filter(|pool| placement.width(pool.id).is_none()).collect();
        Self {
            map,
            placement,
            pools: map.pools.iter().map(|pool| (pool.id, pool)).collect(),
            spreads: unplaced.iter().map(|pool| (pool.id, Unplaced::new(map, pool))).collect(),
            unplaced,
            hosts,
            down: down().map(|osd| osd.id).collect(),
            at_risk: None,
            down_names: names(down().map(|osd| &osd.id))
                + if down().any(|osd| osd.in_maintenance) { " (a host in maintenance counts as down)" } else { "" },
            states: OnceCell::new(),
            wide_domains: OnceCell::new(),
        }
    }

    /// For questions about every OSD. One pass over the PGs in order is far cheaper than a visit to each from
    /// each of its OSDs, and rules out all that can spare a copy and have each on a host of its own.
    pub(crate) fn for_planning(map: &'a OsdMap, placement: &'a Placement) -> Self {
        let layout = Self::new(map, placement);
        let host = |id: &OsdId| map.osd(*id).map(|osd| &osd.host);
        let is_safe = |pg: &&Pg| {
            let shares_a_host = |(place, id)| pg.acting.iter().take(place).any(|other| host(other) == host(id));
            layout.pool_of(pg).is_some_and(|pool| pool.stretch.is_none() && layout.good_copies(pg) > pool.min_size)
                && pg.is("active")
                && pg.incoming.is_empty()
                && !pg.acting.iter().enumerate().any(shares_a_host)
        };
        let at_risk = placement.all().iter().filter(|pg| !is_safe(pg)).flat_map(Pg::osds).collect();
        Self { at_risk: Some(at_risk), ..layout }
    }

    fn on_host(&self, host: &str) -> &[&'a Osd] {
        self.hosts.get(host).map_or(&[], Vec::as_slice)
    }

    /// The widest failure domain that holds `osd`, if one has other hosts too.
    pub(crate) fn domain_of(&self, osd: &'a Osd) -> Option<Bucket<'a>> {
        let is_located_alike = self.on_host(&osd.host).iter().all(|other| other.location == osd.location);
        self.wide_domains().widest_around(osd).filter(|_| is_located_alike)
    }

    /// The OSDs of its failure domain, host by host from its own.
    pub(crate) fn neighbours(&self, osd: &'a Osd) -> impl Iterator<Item = &'a Osd> {
        let own = self.on_host(&osd.host);
        let domain = self.domain_of(osd).zip(own.first()).into_iter();
        let hosts = domain.flat_map(|(bucket, first)| self.wide_domains().hosts_after(bucket, first.id));
        own.iter().chain(hosts.flat_map(|host| self.on_host(host))).copied()
    }

    fn wide_domains(&self) -> &WideDomains<'a> {
        self.wide_domains.get_or_init(|| WideDomains::new(self.map, &self.hosts, self.placement, &self.unplaced))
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
        let current = self.map.osd(id).is_some_and(|osd| osd.serves() && pg.reported_since(osd.process.up_from));
        current && !pg.recovering.contains(&id)
    }

    pub(crate) fn good_copies(&self, pg: &Pg) -> usize {
        pg.acting.iter().filter(|id| self.counts(pg, **id)).count()
    }

    /// What keeps the PG from serving now, or would without `stopping`.
    pub(crate) fn lack(&self, pg: &Pg, pool: &Pool, stopping: &[&Osd]) -> Option<Lack> {
        let stays = |id: &OsdId| stopping.iter().all(|osd| osd.id != *id) && self.counts(pg, *id);
        let copies = || pg.acting.iter().copied().filter(stays);
        lack(pool, copies().count(), |stretch| {
            copies().filter_map(|id| self.map.osd(id)?.bucket(&stretch.across)).collect()
        })
    }

    /// The state as reported, unless the OSD map already shows that to be too hopeful.
    pub(crate) fn state<'p>(&self, pg: &'p Pg) -> &'p str {
        let lost = pg.acting.iter().any(|id| !self.counts(pg, *id) && !pg.recovering.contains(id));
        match self.pool_of(pg) {
            Some(pool) if lost && self.lack(pg, pool, &[]).is_some() => INACTIVE,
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
    pub(crate) fn fewest_copies(&self, pool: &Pool, stopping: &[&'a Osd]) -> usize {
        self.spreads.get(&pool.id).map_or(0, |spread| spread.overall.fewest_of(pool.size, pool, stopping))
    }

    /// The most that such a PG can lack. A stretched pool has an equal share of its copies in each site.
    pub(crate) fn worst_lack(&self, pool: &Pool, stopping: &[&'a Osd]) -> Option<Lack> {
        lack(pool, self.fewest_copies(pool, stopping), |_| {
            let sites = || self.spreads.get(&pool.id).into_iter().flat_map(|spread| &spread.by_site);
            let share = pool.size.checked_div(sites().count()).unwrap_or_default();
            sites().filter(|(_, spread)| spread.fewest_of(share, pool, stopping) > 0).map(|(site, _)| *site).collect()
        })
    }

    /// The worst state that such a PG can be in.
    pub(crate) fn worst_state(&self, pool: &Pool) -> &'static str {
        match self.worst_lack(pool, &[]) {
            Some(_) => INACTIVE,
            None if self.fewest_copies(pool, &[]) < pool.size => DEGRADED,
            None => CLEAN,
        }
    }

    /// The copies that a PG has once every OSD is back. A cluster can be too small for a pool's size.
    fn most_copies(&self, pool: &Pool) -> usize {
        // An OSD that has only just come back is in no PG's statistics yet.
        let is_listed = |osd: &Osd| osd.up && (osd.out || self.placement.on(osd.id).next().is_some());
        let room = match self.placement.width(pool.id) {
            Some(width) if (self.hosts.len()..pool.size).contains(&width) && self.map.osds.iter().all(is_listed) => {
                width
            }
            Some(_) => pool.size,
            None => self.spreads.get(&pool.id).map_or(0, |spread| spread.overall.domains()),
        };
        room.min(pool.size)
    }

    /// Whether every PG on `osd` would go on serving without it.
    pub(crate) fn ok_to_stop(&self, osd: &'a Osd) -> Result<(), Box<Refusal>> {
        if osd.up { self.ok_to_stop_together(&[osd]) } else { Ok(()) }
    }

    /// The same for OSDs that are up, and may share PGs. Several need a layout that is not `for_planning`.
    pub(crate) fn ok_to_stop_together(&self, osds: &[&'a Osd]) -> Result<(), Box<Refusal>> {
        let stops = |id: &OsdId| osds.iter().any(|osd| osd.id == *id);
        // Each PG once, by the first of its OSDs that stops.
        let pgs_of = |osd: &Osd| {
            let id = osd.id;
            self.pgs_at_risk(osd).filter(move |pg| pg.acting.iter().find(|id| stops(id)) == Some(&id))
        };
        let mut refusals = BTreeMap::new();
        for pg in osds.iter().flat_map(|osd| pgs_of(osd)) {
            // The map is the newer of the two, so a PG without a pool was deleted with it.
            let Some(pool) = self.pool_of(pg) else { continue };
            if let Some(lack) = self.lack(pg, pool, osds).or((!pg.is("active")).then_some(Lack::Unexplained)) {
                let refusal = refusals.entry(pool.id).or_insert_with(|| self.refusal(pool, Lack::Unexplained));
                refusal.pgs += 1;
                refusal.permanent |=
                    matches!(lack, Lack::Sites { .. } | Lack::MandatorySite(_)) && self.is_settled(pg, pool, osds);
                refusal.lack = lack.min(refusal.lack.clone());
                refusal.not_ready.extend(pg.osds().filter(|id| !pg.acting.contains(id) || !self.counts(pg, *id)));
            }
        }
        for pool in &self.unplaced {
            if let Some(lack) = self.worst_lack(pool, osds) {
                refusals.insert(pool.id, self.refusal(pool, lack));
            }
        }
        let Some(mut refusal) = refusals.into_values().min_by_key(|refusal| !refusal.permanent) else { return Ok(()) };
        refusal.not_ready.retain(|id| !stops(id) && !self.down.contains(id));
        // A down OSD drops out of its PGs, so which ones it held cannot be told.
        refusal.down = (!self.down.is_empty()).then(|| self.down_names.clone());
        Err(refusal.into())
    }

    /// Whether no PG would lose a second copy if `osd` joined `round`, whose OSDs are its `neighbours`.
    /// An OSD that a PG is moving to may be serving it by now.
    pub(crate) fn shares_no_pg(&self, osd: &Osd, round: &[OsdId]) -> bool {
        self.unplaced.iter().all(|pool| pool.failure_domain != Some(FailureDomain::Osd))
            && self.pgs_at_risk(osd).all(|pg| !pg.osds().any(|id| round.contains(&id)))
    }

    /// Whether it has every copy that it will get, each where it will stay.
    fn is_settled(&self, pg: &Pg, pool: &Pool, stopping: &[&Osd]) -> bool {
        // A maintenance is recorded before the second look, and its OSDs still have their copies then.
        let resting = stopping.iter().filter(|osd| osd.up && osd.in_maintenance && pg.acting.contains(&osd.id));
        pg.is("clean") && pg.incoming.is_empty() && self.good_copies(pg) + resting.count() >= pool.size
    }

    fn pgs_at_risk(&self, osd: &Osd) -> impl Iterator<Item = &'a Pg> + use<'a> {
        let is_at_risk = self.at_risk.as_ref().is_none_or(|at_risk| at_risk.contains(&osd.id));
        is_at_risk.then(|| self.placement.on(osd.id)).into_iter().flatten()
    }

    fn refusal(&self, pool: &Pool, lack: Lack) -> Refusal {
        let sites = pool.stretch.as_ref().map_or(0, |stretch| stretch.sites);
        Refusal::new(pool, lack, self.most_copies(pool) <= pool.min_size.max(sites))
    }
}

/// Ceph's rule for peering. `sites` gives those that have a copy, and is asked only for a stretched pool.
fn lack<'s>(pool: &Pool, copies: usize, sites: impl FnOnce(&Stretch) -> BTreeSet<&'s str>) -> Option<Lack> {
    if copies < pool.min_size {
        return Some(Lack::Copies { left: copies, min_size: pool.min_size });
    }
    let stretch = pool.stretch.as_ref()?;
    let sites = sites(stretch);
    if sites.len() < stretch.sites {
        return Some(Lack::Sites { left: sites.len(), needed: stretch.sites, kind: stretch.across.clone() });
    }
    stretch.mandatory_site.clone().filter(|site| !sites.contains(site.as_str())).map(Lack::MandatorySite)
}

/// How the copies of a pool whose PGs are not known may be spread.
#[derive(Default)]
struct Unplaced<'a> {
    overall: Spread<'a>,
    by_site: BTreeMap<&'a str, Spread<'a>>,
}

impl<'a> Unplaced<'a> {
    fn new(map: &'a OsdMap, pool: &Pool) -> Self {
        let mut unplaced = Self::default();
        for osd in &map.osds {
            unplaced.overall.add(osd, pool);
            if let Some(site) = pool.stretch.as_ref().and_then(|stretch| osd.bucket(&stretch.across)) {
                unplaced.by_site.entry(site).or_default().add(osd, pool);
            }
        }
        unplaced
    }
}

#[cfg(test)]
mod tests;
