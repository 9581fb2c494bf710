//! Drains whose replacements do not come.

use super::lab::Swarm;
use crate::common::{Run, eventually};

#[test]
fn a_drain_that_uses_up_the_restart_attempts_is_named_beforehand_and_keeps_the_node() {
    let swarm = Swarm::up(3, 1);
    let cluster = &swarm.sandbox;
    cluster.ok("node update node3 --availability pause");
    swarm.service("web", "--restart-max-attempts 1 --constraint node.role==worker");
    cluster.ok("node update node3 --availability active");

    cluster.ok("node update node2 --availability drain --wait").says("may be used up: web");
    assert_eq!(swarm.running("web"), ["node3"]);
    cluster.ok("node update node2 --availability active");
    cluster.ok("node retire node3 --dry-run").says("may be used up: web");
    for _ in 0..2 {
        let retired = cluster.run("node retire node3 --yes --timeout 1m").exits(6).never_says("timed out");
        retired.says("--restart-max-attempts 1 is used up").says("`docker service update --force web`");
        swarm.docker(1, "node inspect node3").exits(0);
    }
    eventually("web has stopped", 60, || swarm.running("web").is_empty());

    swarm.docker(1, "service update --force --detach web").exits(0);
    eventually("web runs again", 60, || swarm.running("web") == ["node2"]);
    cluster.ok("node retire node3 --yes --timeout 1m");
}

#[test]
fn a_wait_ends_once_the_services_that_cannot_move_are_scaled_down_or_removed() {
    let swarm = Swarm::up(2, 1);
    let cluster = &swarm.sandbox;
    // The forecast does not look at ports, and each node has this one only once.
    for (name, port) in [("web", 8080), ("api", 8081)] {
        swarm.service(name, &format!("--replicas 2 --publish mode=host,target=80,published={port}"));
    }
    let line = "node update node2 --availability drain --wait";
    cluster.run(&format!("{line} --timeout 5s")).exits(6).says("web runs 1 of 2").says("port already in use");

    swarm.docker(1, "service rm api").exits(0);
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| Run::of(&mut cluster.command(&format!("{line} --timeout 20s"))));
        swarm.docker(1, "service scale --detach web=1").exits(0);
        waiting.join().unwrap().exits(0).says("web now wants 1 replica, not 2").says("api now wants 0 replicas");
    });
}
