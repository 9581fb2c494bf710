//! The contract that every source of nodes keeps.

use serde_json::json;

use super::lab::KubeLab;
use crate::common::Sandbox;
use crate::common::contract::{self, Subject};

impl Subject for KubeLab {
    const PROMOTES_IN_PLACE: bool = false;

    fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    fn fail(&self, hostname: &str) {
        self.mark_silent(hostname);
        self.script("stop", hostname.trim_start_matches("node"));
        // It may have been the leader, and during an election every refusal is for lack of a majority.
        self.await_etcd(1);
    }

    fn make_manager_outside_raft(&self, hostname: &str) {
        let labels = json!({"metadata": {"labels": {"node-role.kubernetes.io/control-plane": ""}}});
        self.api().patch(&format!("/api/v1/nodes/{hostname}"), &labels);
    }

    /// Among 17 IDs, two start with the same hexadecimal digit.
    fn ambiguous_name(&self) -> Option<String> {
        self.script("worker", &(10..27).map(|n| format!("node{n} ")).collect::<String>());
        let mut ids: Vec<_> = self.sandbox.ok("node ls --ids").stdout.lines().map(|id| id[..1].to_owned()).collect();
        ids.sort();
        Some(ids.windows(2).find(|pair| pair[0] == pair[1]).unwrap()[0].clone())
    }
}

#[test]
fn kubernetes_keeps_the_node_contract() {
    let lab = KubeLab::up(3, 2);
    lab.sandbox.write("nodes.json", lab.kubectl("get nodes -o json").stdout);
    lab.sandbox.ok("--cluster imported import nodes.json");
    let roles = |cluster: &str| -> Vec<_> {
        let listing = lab.sandbox.json(&format!("--cluster {cluster} node ls"));
        listing["nodes"].as_array().unwrap().iter().map(|it| json!([it["id"], it["role"], it["labels"]])).collect()
    };
    assert_eq!(roles("imported"), roles("default"));

    contract::check(&lab);
    assert_eq!(lab.members(1), ["node1"]);
}
