use super::*;
use crate::storage::samples::{cluster, pg};

/// Why osd.0 may not stop.
fn refusal(map: &OsdMap, pgs: &[Pg]) -> Refusal {
    *Layout::new(map, &Placement::new(pgs.to_vec())).ok_to_stop(&map.osds[0]).unwrap_err()
}

#[test]
fn a_reported_state_is_believed_only_while_the_osd_map_allows_it() {
    let recovering = Pg { recovering: vec![2], ..pg(&[0, 1, 2], "active+recovering") };
    for (down, pg, state) in [
        (&[][..], pg(&[0, 1, 2], CLEAN), CLEAN),
        (&[2], pg(&[0, 1, 2], CLEAN), DEGRADED),
        (&[1, 2], pg(&[0, 1, 2], CLEAN), INACTIVE),
        (&[2], pg(&[0, 1, 2], "peering"), "peering"),
        (&[], pg(&[0], "down"), "down"),
        (&[], recovering, "active+recovering"),
    ] {
        let (map, placement) = (cluster(3, down), Placement::new(vec![pg.clone(), pg]));
        assert_eq!(*Layout::new(&map, &placement).states(), [(state.to_owned(), 2)].into(), "down: {down:?}");
    }
}

#[test]
fn a_pool_whose_pgs_are_not_known_is_in_the_worst_state_that_it_can_be() {
    for (down, state) in [(&[][..], CLEAN), (&[3], DEGRADED), (&[2, 3], INACTIVE)] {
        let map = cluster(4, down);
        assert_eq!(Layout::new(&map, &Placement::default()).worst_state(&map.pools[0]), state);
    }
}

#[test]
fn a_refusal_counts_its_pgs_and_names_the_other_osds_to_wait_for() {
    let recovering = Pg { recovering: vec![0, 2], ..pg(&[0, 1, 2], "active+recovering") };
    let moving = Pg { incoming: vec![4], ..pg(&[0, 1, 3], "active+remapped") };
    assert_eq!(
        refusal(&cluster(5, &[3]), &[recovering, moving]).to_string(),
        "pool rbd would have 2 PGs below min_size 2 (copies left: 1); down: osd.3; recovering: osd.2, osd.4"
    );
}

#[test]
fn a_pool_that_can_never_spare_a_copy_is_named_before_one_that_may() {
    let mut map = cluster(3, &[2]);
    map.pools.push(Pool { id: 2, name: "pair".into(), size: 2, min_size: 2, ..Pool::default() });
    let refusal = refusal(&map, &[pg(&[0, 1, 2], CLEAN), Pg { pool: 2, ..pg(&[0, 1], CLEAN) }]);
    assert!(refusal.permanent && refusal.to_string().starts_with("pool pair"), "{refusal}");
}

#[test]
fn a_missing_copy_is_waited_for_unless_the_cluster_has_no_host_for_it() {
    let pgs = [pg(&[0, 1], DEGRADED)];
    assert!(refusal(&cluster(2, &[]), &pgs).permanent);
    assert!(!refusal(&cluster(3, &[]), &pgs).permanent);
}

#[test]
fn the_last_copy_in_a_site_is_waited_for_until_its_pg_has_settled() {
    let mut map = cluster(5, &[]);
    for osd in &mut map.osds {
        osd.location.insert("datacenter".into(), if osd.id == 0 { "east" } else { "west" }.into());
    }
    map.pools[0].size = 4;
    map.pools[0].stretch = Some(Stretch { across: "datacenter".into(), sites: 2, mandatory_site: None });
    let settled = pg(&[0, 1, 2, 3], CLEAN);
    assert!(refusal(&map, std::slice::from_ref(&settled)).permanent);
    for unsettled in [pg(&[0, 1, 2, 3], "active+remapped"), pg(&[0, 1, 2], CLEAN), Pg { incoming: vec![4], ..settled }]
    {
        assert!(!refusal(&map, std::slice::from_ref(&unsettled)).permanent, "{unsettled:?}");
    }
}
