//! Plans for random layouts, checked by counting copies the slow way.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::subsequence;

use super::super::work::Work;
use super::*;
use crate::storage::layout::Layout;
use crate::storage::osd::{FailureDomain, Osd, OsdMap, Pool, Stretch};
use crate::storage::placement::{Pg, Placement};
use crate::storage::samples;
use crate::storage::source::Survey;
use crate::support::timestamp::Timestamp;

/// OSDs on random hosts in three racks, some down, and pools whose PGs pay no heed to hosts and are partly recovering.
/// Some pools are stretched over the racks.
fn clusters() -> impl Strategy<Value = (OsdMap, Vec<Pg>)> {
    let osd = (0..6u32, prop::bool::weighted(0.9));
    prop::collection::vec(osd, 6..24).prop_flat_map(|osds| {
        let osd = |(id, (host, up)): (_, (u32, _))| {
            let location = [("rack".into(), format!("r{}", host / 2))].into();
            Osd { id, host: format!("h{host}"), location, up, ..Osd::default() }
        };
        let osds: Vec<_> = (0..).zip(osds).map(osd).collect();
        let ids: Vec<_> = osds.iter().map(|osd| osd.id).collect();
        let pool =
            (2..=6usize, 0..3usize, prop::bool::weighted(0.25)).prop_flat_map(move |(size, spare, is_stretched)| {
                let pg = (subsequence(ids.clone(), size), prop::bool::weighted(0.05));
                (Just((size, size.saturating_sub(spare).max(1), is_stretched)), prop::collection::vec(pg, 1..12))
            });
        (Just(osds), prop::collection::vec(pool, 1..3)).prop_map(|(osds, pools)| {
            let (mut map, mut all) = (OsdMap { osds, ..OsdMap::default() }, Vec::new());
            for (id, ((size, min_size, is_stretched), pgs)) in (1..).zip(pools) {
                let stretch = is_stretched.then(|| Stretch { across: "rack".into(), sites: 2, mandatory_site: None });
                map.pools.push(Pool { id, name: format!("p{id}"), size, min_size, stretch, ..Pool::default() });
                for (number, (acting, recovers)) in (0..).zip(pgs) {
                    let recovering = acting[..usize::from(recovers)].to_vec();
                    all.push(Pg { pool: id, number, acting, recovering, ..Pg::default() });
                }
            }
            (map, all)
        })
    })
}

fn plan(map: &OsdMap, pgs: &[Pg], max_parallel: usize) -> Outcome {
    let request = Request { max_parallel, ..Request::new(None) };
    let work = Work::new(&request, &Survey { map: map.clone(), ..Survey::default() }, Timestamp::from_unix(0)).unwrap();
    let placement = Placement::new(pgs.to_vec());
    let [for_planning, plain] =
        [Layout::for_planning, Layout::new].map(|layout| work.clone().plan(&request, &layout(map, &placement)));
    assert_eq!((&for_planning.rounds, &for_planning.pending), (&plain.rounds, &plain.pending));
    for_planning
}

fn is_safe(map: &OsdMap, pgs: &[Pg], stopping: &[OsdId]) -> bool {
    pgs.iter().filter(|pg| pg.acting.iter().any(|id| stopping.contains(id))).all(|pg| {
        let serves = |id: &&OsdId| map.osds[**id as usize].up && !pg.recovering.contains(id) && !stopping.contains(id);
        let pool = &map.pools[pg.pool as usize - 1];
        pg.acting.iter().filter(serves).count() >= pool.min_size
            && (pool.stretch.is_none() || racks(map, pg.acting.iter().filter(serves)) >= 2)
    })
}

fn racks<'a>(map: &OsdMap, osds: impl IntoIterator<Item = &'a OsdId>) -> usize {
    osds.into_iter().map(|id| &map.osds[*id as usize].location).collect::<BTreeSet<_>>().len()
}

/// One host of `osds` OSDs, with a pool of three copies that needs two.
fn single_host(osds: u32) -> OsdMap {
    let mut map = samples::cluster(osds, &[]);
    map.osds.iter_mut().for_each(|osd| osd.host = "h0".into());
    map
}

#[test]
fn an_osd_that_a_pg_is_moving_to_never_stops_with_one_that_serves_it() {
    let pg = Pg { pool: 1, acting: vec![1, 2, 3], incoming: vec![0], ..Pg::default() };
    assert_eq!(rounds(&plan(&single_host(4), &[pg], 20)), [[0], [1], [2], [3]]);
}

#[test]
fn an_osd_that_is_back_but_not_in_the_statistics_yet_is_worth_waiting_for() {
    let pgs = [Pg { pool: 1, acting: vec![0, 1], ..Pg::default() }];
    let mut map = single_host(3);
    assert!(plan(&map, &pgs, 20).would_wait);
    map.osds[2].out = true;
    assert_ends(&plan(&map, &pgs, 20), ErrorKind::Incomplete, "no copy to spare");
}

#[test]
fn an_osd_of_a_pg_that_is_inactive_does_not_stop_however_many_copies_it_has() {
    let pg = Pg { pool: 1, acting: vec![0, 1, 2], state: Some("peering".into()), ..Pg::default() };
    assert_ends(&plan(&single_host(3), &[pg], 20), ErrorKind::Refused, "already has 1 PG inactive");
}

#[test]
fn a_plan_raises_the_release_only_if_it_upgrades_every_osd() {
    let (map, placement) = (single_host(2), Placement::default());
    let finalizes = |only: &[OsdId]| {
        let request = Request { finalize: true, only: only.to_vec(), ..to_reef() };
        let survey = Survey { map: map.clone(), ..Survey::default() };
        let work = Work::new(&request, &survey, Timestamp::from_unix(0)).unwrap();
        work.plan(&request, &Layout::new(&map, &placement)).finalized
    };
    assert!(finalizes(&[]) && !finalizes(&[0]));
}

proptest! {
    #![proptest_config(crate::support::seeded(1000))]

    #[test]
    fn no_round_makes_a_pg_inactive_and_no_safe_osd_is_left((map, pgs) in clusters(), max_parallel in 1..5usize) {
        let plan = plan(&map, &pgs, max_parallel);
        for round in &plan.rounds {
            prop_assert!(is_safe(&map, &pgs, &round.osds) && round.osds.len() <= max_parallel, "{round:?}");
            let is_on_one_host = round.osds.iter().all(|id| map.osds[*id as usize].host == round.host);
            prop_assert_eq!(is_on_one_host, round.domain.is_none());
            let loses_two = |pg: &Pg| pg.acting.iter().filter(|id| round.osds.contains(id)).count() > 1;
            prop_assert!(racks(&map, &round.osds) == 1 && !pgs.iter().any(loses_two), "{round:?}");
        }
        prop_assert!(plan.pending.iter().all(|note| !is_safe(&map, &pgs, &[note.id])));
        let mut everyone = [rounds(&plan).concat(), ids(&plan.pending), ids(&plan.skipped)].concat();
        everyone.sort();
        prop_assert_eq!(everyone, map.osds.iter().map(|osd| osd.id).collect::<Vec<_>>());
    }

    #[test]
    fn a_plan_without_placement_is_safe_for_any_placement((mut map, mut pgs) in clusters(), level in 0..3usize) {
        let domain = [Some(FailureDomain::Osd), None, Some(FailureDomain::Rack)][level];
        map.pools.iter_mut().for_each(|pool| (pool.failure_domain, pool.stretch) = (domain, None));
        let hosts = |pg: &Pg| pg.acting.iter().map(|id| &map.osds[*id as usize].host).collect::<BTreeSet<_>>().len();
        let domains = |pg: &Pg| [pg.acting.len(), hosts(pg), racks(&map, &pg.acting)][level];
        pgs.retain(|pg| pg.recovering.is_empty() && domains(pg) == pg.acting.len());
        for round in plan(&map, &[], 20).rounds {
            prop_assert!(is_safe(&map, &pgs, &round.osds), "{round:?}");
        }
    }
}
