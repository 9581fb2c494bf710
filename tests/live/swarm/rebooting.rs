//! Maintenance and reboots of real Docker daemons.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::lab::Swarm;
use crate::common::in_tests;

/// A login to a host that has the node's name, and the boot ID in `NODE.boot`.
const SSH: &str = r#"#!/bin/sh
while [ "$1" != -- ]; do shift; done
export DAYTWO_COPY_DIR="${0%/*}"
exec unshare -mu sh -ec 'hostname "$0"; mount --bind "$DAYTWO_COPY_DIR/$0.boot" /proc/sys/kernel/random/boot_id; eval "$1"' "$2" "$3"
"#;

#[test]
fn managers_rest_one_at_a_time_and_every_node_is_rebooted_with_the_leader_last() {
    let swarm = Swarm::up(4, 3);
    let cluster = &swarm.sandbox;
    swarm.connect(&[1, 2]);
    swarm.service("web", "--replicas 2");
    swarm.service("pinned", "--constraint node.hostname==node4");
    cluster.ok("node update node4 --label-add disk=ssd");

    cluster.ok("node maintenance start node3 -m 'new disk'").says("2 of 3 managers left");
    cluster.ok(&format!("--cluster other connect swarm --host {}", swarm.host(2)));
    cluster.run("--cluster other node maintenance start node2").exits(4).says("node3 is in maintenance");
    cluster.ok("--cluster other node inspect node3").says(": new disk").never_says("daytwo.");
    cluster.ok("--cluster other node maintenance end node3");

    let ssh = cluster.write("ssh", SSH);
    fs::set_permissions(&ssh, fs::Permissions::from_mode(0o755)).unwrap();
    (1..=4).for_each(|number| drop(cluster.write(&format!("node{number}.boot"), "first")));
    cluster.ok(&format!("config set ssh-command {}", ssh.display()));
    let (lab, leader) = (in_tests("live/labs/swarm-lab"), format!("node{}", swarm.leader()));
    let hook = format!(
        "for verb in stop start; do {} $verb lab ${{DAYTWO_NODE#node}}; done; echo again >>$DAYTWO_NODE.boot",
        lab.display()
    );
    let run =
        cluster.ok(&format!("-o json node reboot --all --yes --reboot-with '{hook}'")).says("pause with it: pinned");
    let order = run.json()["rebooted"].take();
    assert!(order[0] == "node4" && order[3] == leader, "{order}");
    assert!((1..=4).all(|number| cluster.read(&format!("node{number}.boot")) == "firstagain\n"));
    assert_eq!((swarm.running("web").len(), swarm.running("pinned")), (2, vec!["node4".into()]));
    assert_eq!(swarm.docker(2, "node inspect -f '{{json .Spec.Labels}}' node4").json(), json!({"disk": "ssd"}));
}
