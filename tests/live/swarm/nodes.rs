use serde_json::json;

use super::lab::Swarm;
use crate::common::contract::{self, Subject, hostnames};
use crate::common::{Sandbox, eventually};

impl Subject for Swarm {
    fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    fn fail(&self, hostname: &str) {
        self.lab(&format!("stop {}", hostname.trim_start_matches("node")));
    }

    fn make_manager_outside_raft(&self, hostname: &str) {
        self.docker(1, &format!("node promote {hostname}")).exits(0);
    }

    /// A machine that leaves and joins again is a second node with the same hostname.
    fn ambiguous_name(&self) -> Option<String> {
        self.docker(4, "swarm leave").exits(0);
        self.lab("join 4 worker");
        eventually("node4 is listed twice", 60, || hostnames(&self.sandbox, "-f hostname=node4").len() == 2);
        Some("node4".into())
    }
}

#[test]
fn a_swarm_keeps_the_contract() {
    contract::check(&Swarm::up(5, 3));
}

#[test]
fn retiring_a_manager_leaves_its_service_at_full_strength() {
    let swarm = Swarm::up(4, 3);
    // The Engine takes this action, which its own schema does not list.
    swarm.service("web", "--replicas 4 --rollback-failure-action rollback");
    swarm.service("agent", "--mode global");
    assert!(swarm.running("web").contains(&"node2".into()));
    swarm.sandbox.ok("node ps node2").says("web").says("agent");
    swarm.sandbox.ok("snapshot copy.json");
    swarm.sandbox.run("node retire node2").exits(2).says("--yes");

    swarm.sandbox.ok("node retire node2 --yes").says("docker swarm leave");
    let running = swarm.running("web");
    assert!(running.len() == 4 && !running.contains(&"node2".into()), "{running:?}");
    assert_eq!(swarm.managers(1), ["node1", "node3"]);
    swarm.docker(1, "node inspect node2").exits(1);
}

#[test]
fn a_drain_names_what_it_strands_on_the_cluster_and_on_a_snapshot_alike() {
    let swarm = Swarm::up(2, 1);
    let cluster = &swarm.sandbox;
    cluster.ok("node update node2 --label-add disk=ssd");
    cluster.ok("node update node1 --availability pause");
    swarm.service("web", "");
    swarm.service("once", "--restart-condition none");
    swarm.service("db", "--constraint node.labels.disk==ssd");
    cluster.ok("node update node1 --availability active");
    swarm.service("pair", "--replicas 2 --replicas-max-per-node 1");

    cluster.ok("snapshot copy.json");
    let stranded = json!(["db", "once", "pair"]);
    assert_eq!(cluster.json("--state copy.json node update node2 --availability drain")["stranded"], stranded);
    cluster.run("node retire node2 --yes").exits(4).says("db, once, pair");
    assert_eq!(cluster.run("-o json node update node2 --availability drain --wait").json()["stranded"], stranded);

    assert_eq!(swarm.running("web"), ["node1"]);
    eventually("Swarm has stopped the stranded tasks, and replaced none", 60, || {
        ["db", "once", "pair"].map(|service| swarm.running(service).len()) == [0, 0, 1]
    });
}

#[test]
fn dockers_own_listing_imports_as_the_nodes_that_daytwo_sees() {
    let swarm = Swarm::up(2, 1);
    let cluster = &swarm.sandbox;
    cluster.write("nodes.json", swarm.docker(1, "node inspect node1 node2").exits(0).stdout);
    cluster.ok("--cluster copy import nodes.json");
    let (live, copy) = (cluster.json("node ls"), cluster.json("--cluster copy node ls"));
    for key in ["id", "hostname", "role", "status", "addresses", "engineLabels", "hardware", "manager"] {
        assert_eq!([0, 1].map(|node| &live["nodes"][node][key]), [0, 1].map(|node| &copy["nodes"][node][key]), "{key}");
    }
    assert_eq!(contract::node(cluster, "self")["id"], swarm.id("node1"));
}
