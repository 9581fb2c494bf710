//! Recorded OSDs: importing, listing, holding, and the guard on their nodes.

use serde_json::json;

use super::*;

#[test]
fn a_listing_imports_again_and_a_second_import_keeps_what_it_does_not_name() {
    let sandbox = Sandbox::with_inventory();
    sandbox.ok("osd hold osd.3").says("no machine was touched");
    import(&sandbox, "osds: [{id: 3, deviceClass: nvme}]");
    let listing = sandbox.json("osd ls");
    let expected = json!({"id": 3, "host": "w2", "up": true, "version": "18.2.4", "deviceClass": "nvme", "held": true,
        "encrypted": true, "keyGeneration": 0});
    assert_eq!(listing["osds"][3], expected);
    let copy = Sandbox::new();
    import(&copy, &listing.to_string());
    assert_eq!(copy.json("osd ls")["osds"], listing["osds"]);
}

#[test]
fn a_bad_entry_is_named_by_its_place_and_changes_nothing() {
    let sandbox = three_hosts();
    let before = state(&sandbox);
    for (inventory, problem) in [
        ("osds: [{id: 0, held: true}, {id: 9, version: 18.2.4}]", "osds[1]: osd.9 needs a host"),
        ("osds: [{id: 9, host: w9}]", "needs a version"),
        ("osds: [{id: 0}, {id: 0}]", "osds[1]: osd.0 is listed twice"),
        ("osds: [{id: 0, version: reef}]", "not a Ceph version"),
        ("osds: [{id: 0, colour: red}]", "colour"),
        ("pools: [{name: rbd, minSize: 4}]", "pools[0]: pool rbd has size 3 and minSize 4"),
        ("pools: [{name: rbd, failureDomain: hots}]", "hots"),
        ("pools: [{name: rbd, pgs: [[0, 2, 4], [0, 2, 9]]}]", "pgs[1] names osd.9"),
        ("pools: [{name: rbd, pgs: [[0, 0, 2]]}]", "different OSDs"),
    ] {
        sandbox.write("bad.yaml", inventory);
        sandbox.run("import bad.yaml").exits(1).says(problem);
    }
    assert_eq!(state(&sandbox), before);
}

#[test]
fn a_hold_is_all_or_nothing_and_obeys_a_dry_run() {
    let sandbox = three_hosts();
    let before = state(&sandbox);
    sandbox.run("osd hold 1 9").exits(3).says("no osd.9");
    sandbox.ok("osd hold 1 --dry-run").says("Would hold osd.1");
    sandbox.ok("osd release 1").says("Not held");
    assert_eq!(state(&sandbox), before);
}

#[test]
fn only_a_block_of_all_changes_stops_osd_changes() {
    let sandbox = three_hosts();
    sandbox.ok("block set all -m audit");
    for line in ["osd hold 1", "osd release 1", "osd upgrade --restart", "osd upgrade --restart --dry-run"] {
        sandbox.run(line).exits(4).says("audit");
    }
    sandbox.ok("osd ls");
    sandbox.ok("block unset all");
    sandbox.ok("block set remove");
    sandbox.ok("osd upgrade --restart");
}

#[test]
fn the_osds_of_a_down_node_are_down_until_it_is_back() {
    let sandbox = Sandbox::with_inventory();
    sandbox.ok("node update w2 --status down");
    let report = sandbox.run("-o json osd upgrade --to 18.2.7").exits(4).says("down: osd.2, osd.3").json();
    assert_eq!((ids(&report["skipped"]), ids(&report["pending"])), (vec![2, 3], vec![0, 1, 4, 5]));
    sandbox.ok("node update w2 --status ready");
    assert_eq!(sandbox.json("osd upgrade --to 18.2.7")["upgraded"], json!([0, 1, 2, 3, 4, 5]));
}

#[test]
fn an_osd_whose_host_has_left_is_skipped_unless_it_is_on_a_pvc() {
    let sandbox = Sandbox::with_inventory();
    import(&sandbox, "osds: [{id: 5, onPvc: true}]");
    sandbox.ok("node rm w3 --force --ignore-storage");
    let report = sandbox.ok("-o json osd upgrade --to 18.2.7").says("warning: osd.4 is skipped").json();
    assert_eq!((ids(&report["skipped"]), &report["upgraded"]), (vec![4], &json!([0, 1, 2, 3, 5])));
}

#[test]
fn a_node_may_go_only_when_placement_shows_its_osds_empty() {
    let sandbox = with_osds(4, "{name: rbd}");
    import(&sandbox, "nodes: [{hostname: w2}, {hostname: w3.example}]");
    sandbox.run("node rm w3.example --force").exits(4).says("osd.6, osd.7, which may hold data");
    import(&sandbox, "pools: [{name: rbd, pgs: [[0, 2, 5]]}]");
    sandbox.run("node rm w2 --force").exits(4).says("osd.5, with 1 PG mapped there");
    import(&sandbox, "osds: [{id: 7, up: false}]\npools: [{name: rbd, pgs: [[0, 2]]}]");
    sandbox.run("node rm w3.example --force").exits(4).says("osd.7, down but still in");
    import(&sandbox, "pools: [{name: rbd, pgs: [[0, 2, 5]]}]");
    sandbox.ok("node rm w3.example --force");
}
