//! The storage commands, on a record and on a `ceph` program that replays captured output.

pub mod connected;
mod described;
mod domains;
mod record;
mod rehearsal;
mod releases;

use serde_json::Value;

use crate::common::Sandbox;

/// Hosts w0, w1 and so on with two OSDs each, all on 18.2.4, and `pools`.
fn with_osds(hosts: u32, pools: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let osds: Vec<_> = (0..2 * hosts).map(|id| format!("{{id: {id}, host: w{}, version: 18.2.4}}", id / 2)).collect();
    import(&sandbox, &format!("osds: [{}]\npools: [{pools}]", osds.join(", ")));
    sandbox
}

fn three_hosts() -> Sandbox {
    with_osds(3, "{name: rbd, size: 3, minSize: 2}")
}

#[track_caller]
fn import(sandbox: &Sandbox, inventory: &str) {
    sandbox.write("more.yaml", inventory);
    sandbox.ok("import more.yaml");
}

fn ids(notes: &Value) -> Vec<u64> {
    notes.as_array().unwrap().iter().map(|note| note["id"].as_u64().unwrap()).collect()
}

fn state(sandbox: &Sandbox) -> String {
    std::fs::read_to_string(sandbox.state_path()).unwrap()
}
