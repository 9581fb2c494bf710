//! `ha enable` on a state file.

use std::fs;

use serde_json::{Value, json};

use crate::common::contract::{hostnames, node};
use crate::common::{DAYTWO, Sandbox};

fn lists(report: &Value) -> Value {
    json!([report["maintained"], report["converted"], report["added"], report["removed"]])
}

fn state(cluster: &Sandbox) -> Vec<u8> {
    fs::read(cluster.state_path()).unwrap()
}

/// A hook can run daytwo as `$D`.
fn inventory() -> Sandbox {
    Sandbox::with_inventory().with_env("D", DAYTWO)
}

#[test]
fn workers_in_other_zones_are_converted_and_a_repeat_changes_nothing() {
    let cluster = inventory();
    let before = state(&cluster);
    assert_eq!(lists(&cluster.json("ha enable --dry-run")), json!([["0"], ["2", "3"], [], []]));
    assert_eq!(state(&cluster), before);

    assert_eq!(
        cluster.ok("ha enable").stdout,
        "maintaining machines: 0 (cp1)\n\
         converting machines: 2 (w2), 3 (w3)\n\
         Quorum before: 1 of 1 manager reachable, no failure tolerated\n\
         Quorum after:  3 of 3 managers reachable, 1 failure tolerated\n\
         This applies only to the state file of cluster default: no machine was touched.\n"
    );
    cluster.ok("history").says("converted w2, converted w3");
    let after = state(&cluster);
    assert_eq!(lists(&cluster.json("ha enable -n 3 --to w2,3")), json!([["0", "2", "3"], [], [], []]));
    assert_eq!(state(&cluster), after);
}

#[test]
fn each_refusal_has_its_exit_code_and_changes_nothing() {
    let cluster = inventory();
    cluster.ok("config set space.dmz 192.168.0.0/24");
    let before = state(&cluster);
    for (flags, code) in [
        ("-n 4", 2),
        ("-n 9", 2),
        ("-n=-1", 2),
        ("--to lxd:1", 2),
        ("--constraints mem=lots", 2),
        ("--constraints mem=1G --constraints mem=2G", 2),
        ("--provision-with ''", 2),
        ("--to w1,w9", 3),
        ("--constraints spaces=nope", 3),
        ("--to w1,w4", 4),
        ("--to w1 --constraints spaces=dmz", 4),
    ] {
        for dry_run in ["", "--dry-run"] {
            let run = cluster.run(&format!("-o json ha enable {flags} {dry_run}")).exits(code);
            assert_eq!(run.json()["error"]["code"], code);
        }
    }
    assert_eq!(state(&cluster), before);
    Sandbox::new().run("ha enable").exits(3);
}

#[test]
fn only_a_block_on_everything_stops_it_even_with_nothing_to_do() {
    let cluster = inventory();
    cluster.ok("block set remove");
    cluster.ok("ha enable");
    cluster.ok("block set all -m 'year end'");
    cluster.run("ha enable").exits(4).says("year end");
}

#[test]
fn the_ha_space_settles_which_address_counts() {
    let cluster = inventory();
    cluster.ok("node update cp1 --address 10.0.0.1 --address 10.9.0.1");
    cluster.run("ha enable").exits(4).says("cp1 has 2 addresses that its peers could use");
    cluster.ok("config set space.raft 10.0.0.0/30");
    cluster.ok("config set ha-space raft");
    assert_eq!(cluster.json("ha enable")["converted"], json!(["2", "1"]));
}

#[test]
fn the_management_space_is_asked_of_every_new_manager() {
    let cluster = inventory();
    cluster.ok("config set space.admin 10.0.0.4/32");
    cluster.ok("config set mgmt-space admin");
    cluster.run("ha enable --to w1").exits(4).says("no address in space admin");
    cluster.ok("ha enable").says("  w1 has no address in space admin\n").says("converting machines: 3 (w3)");
    assert_eq!(node(&cluster, "5")["constraints"], "cores=4 mem=8192M spaces=admin");
}

#[test]
fn a_machine_does_not_join_a_group_that_lost_its_majority_during_the_hook() {
    let cluster = inventory();
    cluster.write("hook", r#""$D" node update cp1 --status down"#);
    cluster.run("ha enable --new --provision-with 'sh hook'").exits(6).says("no majority");
    assert!(node(&cluster, "5")["manager"].is_null());
}

#[test]
fn a_new_machine_counts_at_once_but_votes_only_when_it_has_started() {
    let cluster = inventory();
    let report = cluster.json("ha enable --new --to zone=b");
    assert_eq!(
        (lists(&report), &report["quorum"]["after"]["members"]),
        (json!([["0"], [], ["5", "6"], []]), &json!(1))
    );
    let machine = node(&cluster, "5");
    assert_eq!([&machine["base"], &machine["constraints"]], ["debian@12", "cores=4 mem=8192M"]);
    assert_eq!([&machine["membership"], &machine["labels"]["zone"]], ["pending", "b"]);
    assert!(machine["manager"].is_null());

    cluster.ok("ha enable").says("daytwo node update 5 --status ready").never_says("converting");
    cluster.ok("ha enable").says("3 managers, with 2 still pending").never_says("as asked");
    cluster.ok("ha enable -n 5 --new --dry-run").says("7 (manager-4)").never_says("daytwo node update");
    cluster.ok("node update 5 --status ready");
    assert_eq!(cluster.json("ha enable")["quorum"]["after"]["reachable"], 2);
}

#[test]
fn a_dead_manager_makes_the_result_incomplete_until_it_is_replaced() {
    let cluster = inventory();
    cluster.ok("ha enable");
    cluster.ok("node update w3 --status down");
    cluster.run("ha enable").exits(6).says("`daytwo node retire w3`, then `daytwo ha enable -n 3`");
    cluster.ok("node retire w3 --ignore-storage");
    assert_eq!(cluster.json("ha enable -n 3")["converted"], json!(["1"]));

    cluster.ok("node update w1 --status down");
    cluster.ok("node update w2 --status down");
    cluster.run("ha enable -n 5").exits(4).says("no majority");
}

#[test]
fn a_hook_gets_its_facts_as_text_and_may_use_the_state_file() {
    let cluster = inventory();
    cluster.write(
        "hook",
        r#"echo "$DAYTWO_NODE|$DAYTWO_PLACEMENT|$DAYTWO_CONSTRAINTS|$DAYTWO_BASE" >>facts
        "$D" --quiet node update "$DAYTWO_NODE" --address "10.0.1.$DAYTWO_NODE""#,
    );
    let line = "ha enable --new --to 'rack=$(exit 1)' --provision-with 'sh -e hook # s3cret'";
    assert_eq!(cluster.json(&format!("{line} --dry-run"))["quorum"]["after"]["reachable"], 3);
    assert!(!cluster.path("facts").exists());

    cluster.ok(line).says("3 of 3 managers").never_says("no machine was touched").never_says("s3cret");
    assert_eq!(cluster.read("facts"), "5|rack=$(exit 1)|cores=4 mem=8192M|debian@12\n6||cores=4 mem=8192M|debian@12\n");
    let machine = node(&cluster, "6");
    assert_eq!([&machine["addresses"], &machine["labels"]], [&json!(["10.0.1.6"]), &json!({})]);
    cluster.ok("history").says("provisioned manager-3").never_says("s3cret");
}

#[test]
fn a_failed_hook_stops_the_run_and_leaves_no_machine_behind() {
    let cluster = inventory();
    let run = cluster.run("-o json ha enable -n 5 --new --provision-with 'test $DAYTWO_NODE = 5'").exits(6);
    assert_eq!(run.json()["added"], json!(["5"]));
    assert_eq!(cluster.ok("history").stdout.matches("incomplete").count(), 1);
    cluster.run("ha enable --new --provision-with 'sleep 600' --timeout 1s").exits(6).says("did not finish");
    assert_eq!(hostnames(&cluster, "-f role=manager"), ["cp1", "manager-2"]);
}

#[test]
fn a_run_killed_during_a_hook_takes_that_machine_up_again() {
    let cluster = inventory();
    cluster
        .write("hook", r#"echo "$DAYTWO_NODE $DAYTWO_PLACEMENT" >>facts; rm kill 2>/dev/null && kill -KILL $PPID; :"#);
    cluster.write("kill", "");
    let line = "ha enable --to zone=b,zone=c --provision-with '. ./hook'";
    assert_eq!(cluster.run(line).code, None);
    cluster.ok(&format!("{line} --dry-run")).says("3 of 3 managers");
    cluster.ok(line).says("3 of 3 managers");
    assert_eq!(cluster.read("facts"), "5 zone=b\n5 zone=b\n6 zone=c\n");
}

#[test]
fn a_second_run_is_turned_away_and_a_new_block_stops_the_first() {
    let cluster = inventory();
    cluster.write("hook", r#""$D" ha enable; echo $? >second; "$D" block set all -m halt"#);
    cluster.run("ha enable --new --provision-with 'sh hook'").exits(6).says("halt");
    assert_eq!(cluster.read("second"), "5\n");
    assert_eq!(hostnames(&cluster, "-f role=manager"), ["cp1", "manager-2"]);
}

#[test]
fn no_hook_runs_on_a_snapshot() {
    let cluster = inventory();
    cluster.ok("snapshot copy.json");
    cluster.ok("--state copy.json ha enable --new --provision-with 'touch ran'").says("no hook runs on a snapshot");
    assert!(!cluster.path("ran").exists());
}
