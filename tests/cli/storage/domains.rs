//! Racks as failure domains, and pools that are stretched over sites.

use serde_json::json;

use super::described::{Described, assert_message};
use super::*;

/// 5 racks of 4 hosts of 4 OSDs. Each PG is on three hosts that are `step` hosts apart.
fn racks(step: usize) -> Described {
    Described {
        osds: (0..80).map(|id| (format!("rack=r{} host=h{}", id / 16, id / 4), "18.2.4")).collect(),
        pgs: (0..80).map(|first| (0..3).map(|copy| (first + 4 * step * copy) % 80).collect()).collect(),
        ..Described::small("18.2.7", "18.2.4")
    }
}

fn imported_racks(pools: &str) -> Sandbox {
    let osd = |id| format!("{{id: {id}, host: h{}, location: {{rack: r{}}}, version: 18.2.4}}", id / 4, id / 16);
    let sandbox = Sandbox::new();
    import(&sandbox, &format!("osds: [{}]\npools: [{pools}]", (0..80).map(osd).collect::<Vec<_>>().join(", ")));
    sandbox
}

fn in_rounds_of(size: usize) -> Value {
    json!(Vec::from_iter(0..80).chunks(size).collect::<Vec<_>>())
}

#[test]
fn five_racks_take_five_rounds() {
    assert_eq!(racks(4).plan("--to 18.2.7", 0)["rounds"], in_rounds_of(16));
    let sandbox = imported_racks("{name: rbd, failureDomain: rack}");
    sandbox.ok("osd upgrade --to 18.2.7 --dry-run").says("ROUND   DOMAIN").says("5       rack r4   osd.64, osd.65");
    assert_eq!(sandbox.json("osd upgrade --to 18.2.7")["rounds"], in_rounds_of(16));
}

#[test]
fn a_rack_is_cut_at_max_parallel_and_no_round_reaches_into_the_next() {
    let rounds = racks(4).plan("--to 18.2.7 --max-parallel 12", 0)["rounds"].take();
    let expected: Vec<Vec<_>> =
        Vec::from_iter(0..80).chunks(16).flat_map(|rack| rack.chunks(12).map(<[_]>::to_vec)).collect();
    assert_eq!(rounds, json!(expected));
}

#[test]
fn racks_that_hold_two_copies_of_a_pg_go_host_by_host() {
    assert_eq!(racks(1).plan("--to 18.2.7", 0)["rounds"], in_rounds_of(4));
    let pools = "{name: rbd, failureDomain: rack}, {name: mgr, failureDomain: host}";
    assert_eq!(imported_racks(pools).json("osd upgrade --to 18.2.7")["rounds"], in_rounds_of(4));

    let mut one_stray_pg = racks(4);
    one_stray_pg.pgs.push(vec![0, 4, 16]);
    assert_eq!(one_stray_pg.plan("--to 18.2.7", 0)["rounds"].as_array().unwrap().len(), 4 + 4);
}

#[test]
fn only_the_rack_that_has_a_host_down_may_go_on() {
    let sandbox = imported_racks("{name: rbd, failureDomain: rack}");
    import(&sandbox, "osds: [{id: 17, up: false}]");
    let report = sandbox.run("-o json osd upgrade --to 18.2.7").exits(6).says("down: osd.17").json();
    assert_eq!(report["rounds"], json!([(16..32).filter(|id| *id != 17).collect::<Vec<_>>()]));
}

#[test]
fn a_location_holds_for_the_whole_host_and_for_osds_that_join_it() {
    let sandbox = imported_racks("{name: rbd, failureDomain: rack}");
    import(&sandbox, "osds: [{id: 1, location: {rack: r4}}, {id: 80, host: h4, version: 18.2.4}, {id: 79, host: h5}]");
    let rounds = sandbox.json("osd upgrade --restart --only 0,16,64,79,80")["rounds"].take();
    assert_eq!(rounds, json!([[0, 64], [16, 80, 79]]));
}

#[test]
fn a_location_or_a_stretch_that_cannot_be_is_not_imported() {
    let sandbox = imported_racks("{name: rbd, failureDomain: rack}");
    for (inventory, problem) in [
        ("osds: [{id: 0, location: {rack: r3}}, {id: 1, location: {rack: r4}}]", "host h0 another location"),
        ("osds: [{id: 1, location: {host: h4}}]", "the buckets above the host"),
        ("pools: [{name: rbd, stretch: {across: rack, sites: 4}}]", "from 1 to 3"),
    ] {
        sandbox.write("bad.yaml", inventory);
        sandbox.run("import bad.yaml").exits(1).says(problem);
    }
}

/// Sites A and B, with two hosts each and a copy on every host.
fn stretched(down: &[usize]) -> Described {
    Described {
        osds: (0..4).map(|id| (format!("datacenter={} host=h{id}", ["A", "B"][id / 2]), "18.2.4")).collect(),
        down: down.into(),
        pgs: vec![vec![0, 1, 2, 3], vec![3, 2, 1, 0]],
        pool: json!({"size": 4, "peering_crush_bucket_count": 2, "peering_crush_bucket_barrier": 8}),
        ..Described::small("18.2.7", "18.2.4")
    }
}

#[test]
fn the_last_copy_in_a_site_waits_though_min_size_would_be_kept() {
    assert_eq!(stretched(&[]).plan("--to 18.2.7", 0)["rounds"], json!([[0], [1], [2], [3]]));
    let report = stretched(&[1]).plan("--to 18.2.7", 6);
    assert_eq!((&report["rounds"], ids(&report["pending"])), (&json!([[2], [3]]), vec![0]));
    assert_message(&report, "pool lab would have 2 PGs with copies in 1 datacenter, and needs them in 2; down: osd.1");

    let sandbox = stretched(&[1]).connected();
    sandbox.ok("snapshot copy.json");
    let rehearsal = sandbox.run("--state copy.json -o json osd upgrade --to 18.2.7").exits(6).json();
    assert_eq!(rehearsal["upgraded"], json!([2, 3]));
}

#[test]
fn after_a_site_was_lost_the_survivor_must_keep_a_copy() {
    let mut returning = stretched(&[1]);
    // Site A is the first bucket after the root.
    returning.pool = json!({"size": 4, "min_size": 1, "peering_crush_bucket_count": 1,
        "peering_crush_bucket_barrier": 8, "peering_crush_bucket_mandatory_member": -2});
    assert_message(&returning.plan("--to 18.2.7 --only 0", 4), "no copy in A");
    returning.plan("--to 18.2.7 --only 2,3", 0);
}

#[test]
fn sites_that_the_crush_tree_does_not_show_count_as_lost() {
    let mut unknown = stretched(&[]);
    unknown.pool["peering_crush_bucket_barrier"] = json!(9);
    let sandbox = unknown.connected();
    sandbox.run("osd upgrade --to 18.2.7 --dry-run").exits(4).says("needs them in 2");
}

#[test]
fn sites_that_share_a_host_count_as_one() {
    for other_name in ["0-fast", "A-fast"] {
        let mut linked = stretched(&[3]);
        linked.osds.push((format!("datacenter={other_name} host=h0"), "18.2.4"));
        assert_message(&linked.plan("--to 18.2.7 --only 2", 4), "copies in 1 datacenter, and needs them in 2");
        assert_eq!(linked.plan("--to 18.2.7 --only 0,1", 0)["rounds"], json!([[0], [1]]));
    }
}

#[test]
fn a_linked_site_stands_for_the_survivor_only_if_the_survivor_holds_all_of_it() {
    let mut linked = stretched(&[]);
    linked.pool = json!({"size": 4, "min_size": 1, "peering_crush_bucket_count": 1,
        "peering_crush_bucket_barrier": 8, "peering_crush_bucket_mandatory_member": -2});
    linked.osds.push(("datacenter=A-fast host=h0".into(), "18.2.4"));
    assert_eq!(linked.plan("--to 18.2.7 --only 0", 0)["rounds"], json!([[0]]));
    linked.osds.push(("datacenter=A-fast host=h2".into(), "18.2.4"));
    let sandbox = linked.connected();
    sandbox.run("osd upgrade --to 18.2.7 --only 0 --dry-run").exits(4).says("no copy in A,");
}

#[test]
fn a_clean_pg_with_a_single_copy_in_a_site_is_not_waited_for() {
    let mut uneven = stretched(&[]);
    (uneven.pool["size"], uneven.pgs) = (json!(3), vec![vec![0, 2, 3]]);
    let upgrade = "osd upgrade --to 18.2.7 --only 0 --yes --restart-with false --timeout 1s";
    uneven.connected().run(upgrade).exits(4).says("no copy to spare").never_says("Waiting for the next round");
    stretched(&[1]).connected().run(upgrade).exits(6).says("gave up after waiting");
}

#[test]
fn a_snapshot_without_locations_is_rehearsed_with_a_warning() {
    let sandbox = stretched(&[]).connected();
    sandbox.ok("snapshot copy.json");
    let upgrade = "--state copy.json osd upgrade --to 18.2.7";
    sandbox.ok(&format!("{upgrade} --dry-run")).never_says("no location");
    let mut copy: Value = serde_json::from_str(&sandbox.read("copy.json")).unwrap();
    for osd in copy["storage"]["osds"].as_array_mut().unwrap() {
        osd.as_object_mut().unwrap().remove("location");
    }
    copy["storage"]["pools"][0].as_object_mut().unwrap().remove("stretch");
    sandbox.write("copy.json", copy.to_string());
    sandbox.ok(&format!("{upgrade} --dry-run")).says("no location");
    sandbox.ok(upgrade).says("no location");
    three_hosts().ok("osd upgrade --to 18.2.7").never_says("no location");
}

#[test]
fn a_topology_that_would_make_a_rehearsal_wrong_is_not_imported() {
    let try_import = |location: fn(usize) -> String, pool: &str| {
        let osd = |id| format!("{{id: {id}, host: h{id}, location: {{{}}}, version: 18.2.4}}", location(id));
        let sandbox = Sandbox::new();
        let osds = [0, 1, 2, 3, 4, 5].map(osd).join(", ");
        sandbox.write("it.yaml", format!("osds: [{osds}]\npools: [{{name: rbd, size: 4, {pool}}}]"));
        sandbox.run("import it.yaml")
    };
    let twice = "rack r0 is in datacenter d0 and in datacenter d1";
    try_import(|id| format!("datacenter: d{}, rack: r{}", id / 3, id % 3), "").exits(1).says(twice);
    try_import(|id| format!("datacenter: d{}, rack: r0", id / 3), "").exits(1).says(twice);
    try_import(|id| format!("site: s{}, rack: r{}", id / 3, id % 3), "").exits(1).says("rack r0 is in site s0 and");
    try_import(|id| format!("datacenter: d0, zone: z{}, rack: r{id}", id / 3), "").exits(0);

    let in_three = |id| format!("zone: z{}", id / 2);
    try_import(in_three, "stretch: {across: zone, sites: 2}").exits(1).says("3 sites cannot share equally");
    try_import(in_three, "stretch: {across: zone, sites: 2}, pgs: [[0, 1, 2, 3]]").exits(0);
    try_import(in_three, "stretch: {across: dc, sites: 2}").exits(1).says("no OSD's location has a dc");
    try_import(in_three, "stretch: {across: zone, sites: 1, mandatorySite: z9}").exits(1).says("zone z9");
}

#[test]
fn a_stretched_pool_with_one_copy_in_each_site_has_none_to_spare() {
    let mut thin = stretched(&[]);
    (thin.pool["size"], thin.pool["min_size"], thin.pgs) = (json!(2), json!(1), vec![vec![0, 2], vec![1, 3]]);
    assert_message(&thin.plan("--to 18.2.7", 4), "no copy to spare");
}

#[test]
fn an_imported_pool_is_stretched_with_or_without_its_pgs() {
    for pgs in ["", ", pgs: [[0, 1, 2, 3]]"] {
        let osd = |id| format!("{{id: {id}, host: h{id}, location: {{zone: z{}}}, version: 18.2.4}}", id / 2);
        let pool = format!("{{name: rbd, size: 4, minSize: 2, stretch: {{across: zone, sites: 2}}{pgs}}}");
        let sandbox = Sandbox::new();
        import(&sandbox, &format!("osds: [{}]\npools: [{pool}]", [0, 1, 2, 3].map(osd).join(", ")));
        assert_eq!(sandbox.json("osd upgrade --restart --dry-run")["rounds"], json!([[0], [1], [2], [3]]));
        import(&sandbox, "osds: [{id: 1, up: false}]");
        let report = sandbox.run("-o json osd upgrade --to 18.2.7").exits(6).says("copies in 1 zone").json();
        assert_eq!(report["upgraded"], json!([2, 3]));
        import(&sandbox, "osds: [{id: 0, up: false}]");
        sandbox.run("status").exits(11).says("Reduced data availability");
    }
}
