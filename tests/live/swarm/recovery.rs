//! `ha recover`. It runs inside a node, from where it can tell whether the other hosts answer.

use serde_json::json;

use super::lab::Swarm;
use crate::common::{DAYTWO, Run, eventually};

fn on_node1(swarm: &Swarm, line: &str) -> Run {
    Run::of(&mut swarm.lab_command(&format!("exec 1 {} {line}", shlex::try_quote(DAYTWO).unwrap())))
}

fn lose_two_of_three(swarm: &Swarm) {
    for line in ["cut 2", "cut 3", "stop 2", "stop 3"] {
        swarm.lab(line);
    }
    eventually("there is no leader", 120, || swarm.docker(1, "node ls").stderr.contains("does not have a leader"));
}

#[test]
fn one_of_three_managers_goes_on_with_the_services_and_settings_and_grows_to_three_again() {
    let swarm = Swarm::up(5, 3);
    let settings = || swarm.docker(1, "info -f '{{json .Swarm.Cluster.Spec}}'").exits(0).json();
    swarm.docker(1, "swarm update --task-history-limit 7 --cert-expiry 1000h --max-snapshots 3").exits(0);
    swarm.service("web", "--constraint node.hostname==node4");
    let (before, recover) = (settings(), "ha recover --lost node2 --lost node3 --yes");
    on_node1(&swarm, recover).exits(4).says("has its majority");

    lose_two_of_three(&swarm);
    swarm.sandbox.run("status").exits(11).says("daytwo ha recover");
    on_node1(&swarm, "ha recover --lost node2 --yes").exits(4).says("no answer comes from node3");
    let report =
        on_node1(&swarm, &format!("{recover} -o json --timeout 1m")).exits(0).says("docker swarm leave").json();
    assert_eq!(json!([report["members"], report["dropped"]]), json!([["node1"], ["node2", "node3"]]));
    assert_eq!(settings(), before);

    eventually("the workers are back", 120, || {
        swarm.sandbox.run("node ls -q -f status=ready").stdout.lines().count() == 3
    });
    swarm.sandbox.ok("ha enable --yes");
    assert_eq!(swarm.managers(1), ["node1", "node4", "node5"]);
    eventually("the service runs", 120, || swarm.running("web") == ["node4"]);
}

#[test]
#[ignore = "long"]
fn an_autolocked_swarm_is_left_as_it_is() {
    let swarm = Swarm::up(3, 3);
    swarm.docker(1, "swarm update --autolock").exits(0);
    lose_two_of_three(&swarm);
    let recover = "ha recover --lost node2 --lost node3 --yes";
    on_node1(&swarm, recover).exits(4).says("autolock");
    // The reason for that refusal. If this ever passes, the refusal can go.
    let forced = swarm.docker(1, "swarm init --force-new-cluster --autolock --advertise-addr 10.77.0.1");
    forced.exits(1).says("needs to be unlocked");
}

#[test]
#[ignore = "long"]
fn a_manager_that_only_the_survivor_has_lost_touch_with_is_not_lost() {
    let swarm = Swarm::up(3, 3);
    swarm.connect(&[1, 2]);
    swarm.lab("cut 2");
    swarm.lab("cut 3");
    for node in [1, 2] {
        eventually("there is no leader", 120, || swarm.docker(node, "node ls").stderr.contains("not have a leader"));
    }
    on_node1(&swarm, "ha recover --lost node2 --lost node3 --yes").exits(4).says("node2 does not count as lost");
}
