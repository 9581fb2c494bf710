use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use super::lab::Swarm;
use crate::common::in_tests;

/// Boots the lab's next node and joins it, as a manager or as a worker.
fn write_hook(swarm: &Swarm, role: &str) {
    let script = format!(
        r#"set -e
        n=$(( $(ls -d lab/node* | wc -l) + 1 ))
        echo "$DAYTWO_NODE|$DAYTWO_PLACEMENT|$DAYTWO_CONSTRAINTS" >>facts
        '{lab}' add lab $n
        '{lab}' join lab $n {role}"#,
        lab = in_tests("live/labs/swarm-lab").display()
    );
    swarm.sandbox.write("hook", script);
}

#[test]
fn one_manager_grows_to_three_then_five_and_a_repeat_changes_nothing() {
    let swarm = Swarm::up(5, 1);
    let cluster = &swarm.sandbox;
    for (node, zone) in [(1, "a"), (2, "a"), (3, "b"), (4, "b"), (5, "c")] {
        cluster.ok(&format!("node update node{node} --label-add zone={zone}"));
    }
    let spread = json!([swarm.id("node3"), swarm.id("node5")]);
    cluster.ok("snapshot copy.json");
    assert_eq!(cluster.json("--state copy.json ha enable")["converted"], spread);
    assert_eq!(cluster.json("ha enable --dry-run")["converted"], spread);
    cluster.run("ha enable").exits(2).says("--yes");
    cluster.run("ha enable -n 7 --yes").exits(4).says("needs 2 new machines");
    cluster.run("ha enable --constraints arch=s390x --yes").exits(4).says("not known to meet arch=s390x");
    assert_eq!(swarm.managers(1), ["node1"]);

    assert_eq!(cluster.json("ha enable --constraints 'cores=1 mem=256M' --yes")["converted"], spread);
    assert_eq!(swarm.managers(1), ["node1", "node3", "node5"]);
    let five = cluster.json("ha enable -n 5 --to node4,node2 --yes");
    assert_eq!(swarm.managers(1).len(), 5);
    assert_eq!(five["converted"], json!([swarm.id("node4"), swarm.id("node2")]));
    assert_eq!(five["quorum"]["after"], json!({"members": 5, "reachable": 5, "failuresTolerated": 2}));

    let history = cluster.json("history");
    let again = cluster.json("ha enable -n 5 --to node4,node2");
    assert_eq!([&again["converted"], &again["added"]], [&json!([]); 2]);
    assert_eq!((again["maintained"].as_array().unwrap().len(), cluster.json("history")), (5, history));
    cluster.run("ha enable -n 3 --yes").exits(4);
}

#[test]
#[ignore = "long"]
fn a_run_killed_half_way_is_finished_by_the_same_command() {
    let swarm = Swarm::up(5, 1);
    let line = "ha enable -n 5 --to node5,node4 --yes";
    let mut run = swarm.sandbox.command(line).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut steps = BufReader::new(run.stderr.take().unwrap()).lines();
    assert!(steps.any(|step| step.unwrap() == "Converting node4"));
    run.kill().unwrap();
    run.wait().unwrap();

    swarm.sandbox.ok(line);
    assert_eq!(swarm.managers(1).len(), 5);
}

#[test]
fn a_hook_joins_new_daemons_as_managers_or_as_workers_even_if_the_run_is_killed() {
    let swarm = Swarm::up(2, 1);
    let cluster = &swarm.sandbox;
    cluster.run("ha enable --new --provision-with 'exit 9' --yes").exits(6).says("status 9");
    cluster
        .run("ha enable --new --provision-with true --timeout 5s --yes")
        .exits(6)
        .says("timed out after 5s waiting for machine");

    write_hook(&swarm, "manager");
    let killed = cluster.run("ha enable --new --to zone=b --provision-with 'sh hook; kill -KILL $PPID' --yes");
    assert_eq!(killed.code, None, "{killed}");

    write_hook(&swarm, "worker");
    let report = cluster.json("ha enable --new --constraints mem=1G --provision-with 'sh hook' --yes");
    assert_eq!(swarm.managers(1), ["node1", "node3", "node4"]);
    assert_eq!(report["added"], json!([swarm.id("node4")]));
    assert_eq!(cluster.read("facts"), "manager-2|zone=b|\nmanager-3||mem=1024M\n");

    write_hook(&swarm, "manager");
    let report = cluster.json("ha enable -n 5 --provision-with 'sh hook' --yes");
    assert_eq!(swarm.managers(1).len(), 5);
    assert_eq!([&report["converted"][0], &report["added"][0]], [&swarm.id("node2"), &swarm.id("node5")]);
}
