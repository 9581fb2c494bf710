use std::process::Stdio;

use super::lab::Swarm;
use crate::common::contract::hostnames;
use crate::common::{DAYTWO, Run, eventually};

/// Cuts one of three managers off, and at once tries to demote one of the other two through the third.
fn cut_and_demote(swarm: &Swarm, cut: usize) -> Run {
    let (asked, healthy) = (cut % 3 + 1, (cut + 1) % 3 + 1);
    swarm.connect(&[asked]);
    swarm.lab(&format!("cut {cut}"));
    let run = swarm.sandbox.run(&format!("node demote node{healthy}")).exits(4);
    swarm.await_managers(asked, 2);
    eventually("the swarm takes a write", 120, || {
        swarm.docker(asked, &format!("node update node{asked} --label-add quorum=yes")).code == Some(0)
    });
    let role = swarm.docker(asked, &format!("node inspect -f '{{{{.Spec.Role}}}}' node{healthy}")).exits(0);
    assert_eq!(role.stdout, "manager\n");
    run
}

#[test]
fn a_follower_cut_off_a_moment_ago_stops_the_demotion_of_a_healthy_manager() {
    let swarm = Swarm::up(3, 3);
    let follower = swarm.leader() % 3 + 1;
    let dead = format!("node{follower}");
    cut_and_demote(&swarm, follower).says("majority").says(&dead);

    swarm.sandbox.run("ha enable").exits(6).says(&format!("daytwo node retire {dead}"));
    let status = swarm.sandbox.ok("-o json status --fail-on never").says(&format!("{dead} is unreachable")).json();
    assert_eq!([&status["quorum"]["members"], &status["quorum"]["reachable"]], [3, 2]);
}

#[test]
#[ignore = "long"]
fn a_leader_cut_off_a_moment_ago_stops_the_demotion_of_a_healthy_manager() {
    let swarm = Swarm::up(3, 3);
    cut_and_demote(&swarm, swarm.leader());
}

#[test]
#[ignore = "long"]
fn with_no_leader_every_command_ends_and_none_claims_a_change() {
    let swarm = Swarm::up(4, 3);
    swarm.lab("cut 2");
    swarm.lab("cut 3");
    let all_at_once = |lines: &[(&str, &[i32])]| {
        let start = |line: &str| {
            let mut command = swarm.sandbox.program("timeout");
            command.args(["120", DAYTWO]).args(line.split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped());
            command.spawn().unwrap()
        };
        let started: Vec<_> = lines.iter().map(|(line, _)| start(line)).collect();
        for ((line, codes), child) in lines.iter().zip(started) {
            let run = Run::from_output(line.to_string(), &child.wait_with_output().unwrap());
            assert!(run.code.is_some_and(|code| codes.contains(&code)), "{run}");
        }
    };
    // The old leader answers reads for a while, and leaves writes hanging.
    all_at_once(&[("node update node4 --label-add a=b", &[4, 6]), ("node demote node2", &[4])]);

    eventually("there is no leader", 120, || swarm.sandbox.run("node ls").code == Some(4));
    all_at_once(&[
        ("node ls", &[4]),
        ("node inspect node4", &[4]),
        ("node ps node4", &[4]),
        ("node update node4 --availability drain", &[4]),
        ("node promote node4", &[4]),
        ("node demote node2", &[4]),
        ("node rm node4 --force", &[4]),
        ("node retire node4 --yes", &[4]),
        ("ha enable -n 5 --yes", &[4]),
        ("snapshot copy.json", &[4]),
        ("status", &[11]),
    ]);
    swarm.sandbox.run("status").says("leader");
}

#[test]
#[ignore = "long"]
fn a_node_that_docker_promoted_while_it_was_down_is_named_and_can_be_retired() {
    let swarm = Swarm::up(2, 1);
    let cluster = &swarm.sandbox;
    swarm.lab("stop 2");
    eventually("node2 is down", 120, || hostnames(cluster, "-f status=down") == ["node2"]);
    swarm.docker(1, "node promote node2").exits(0);
    cluster.run("status").says("daytwo node retire node2");
    cluster.ok("node retire node2 --yes");
    assert_eq!(hostnames(cluster, ""), ["node1"]);
}

#[test]
#[ignore = "long"]
fn the_manager_that_answers_can_be_demoted_and_retired() {
    let swarm = Swarm::up(4, 4);
    let cluster = &swarm.sandbox;
    cluster.ok("node demote self").says("daytwo connect swarm --replace").says("--host ssh://10.77.0.2");
    swarm.await_managers(2, 3);
    cluster.run("ha enable --yes").exits(4).says("is a worker");

    swarm.connect(&[1, 2, 3]);
    cluster.ok("node retire node2 --yes").never_says("connect swarm");
    assert_eq!(hostnames(cluster, ""), ["node1", "node3", "node4"]);
    assert_eq!(swarm.managers(3), ["node3", "node4"]);

    swarm.connect(&[3]);
    cluster.run("node retire node3 --yes").exits(6).says("cannot remove itself").says("--host ssh://10.77.0.4");
    swarm.await_managers(4, 1);
    swarm.connect(&[4]);
    cluster.ok("node retire node3 --yes");
    assert_eq!(hostnames(cluster, ""), ["node1", "node4"]);
}
