//! `control-plane-lab`, with a sandbox that is connected to it.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::api::Api;
use crate::common::{Run, Sandbox, eventually, in_tests};

pub struct KubeLab {
    pub sandbox: Sandbox,
}

impl KubeLab {
    /// The control-plane nodes `node1` and up, and as many workers after them.
    pub fn up(members: usize, workers: usize) -> Self {
        Self::up_in(Sandbox::new(), members, workers)
    }

    /// The same on etcd 3.5, where the machine's own is 3.4.
    pub fn up_on_newer_etcd(members: usize, workers: usize) -> Self {
        let folder = std::env::var("DAYTWO_NEWER_ETCD").expect("run these with tests/live/run");
        Self::up_in(Sandbox::new().with_env("ETCD", format!("{folder}/etcd")), members, workers)
    }

    fn up_in(sandbox: Sandbox, members: usize, workers: usize) -> Self {
        let directory = sandbox.path("lab");
        let sandbox = sandbox.with_env("DAYTWO_CERT_DIR", directory.join("pki"));
        let lab = Self {
            sandbox: sandbox.with_env("LAB", in_tests("live/labs/control-plane-lab")).with_env("DIR", directory),
        };
        lab.script("up", &members.to_string());
        if workers > 0 {
            lab.script("worker", &(1..=workers).map(|n| format!("node{} ", members + n)).collect::<String>());
        }
        // The API server's cache may not hold the etcd pods yet.
        eventually("daytwo finds etcd", 60, || {
            let connected =
                lab.sandbox.json("connect kubernetes --kubeconfig lab/super-admin.conf --cert-dir lab/pki --replace");
            connected["quorum"]["reachable"] == members
        });
        lab
    }

    /// Hooks can do the same with `"$LAB" VERB "$DIR" ...`.
    #[track_caller]
    pub fn script(&self, verb: &str, arguments: &str) -> Run {
        self.try_script(verb, arguments).exits(0)
    }

    pub fn try_script(&self, verb: &str, arguments: &str) -> Run {
        let mut command = self.sandbox.program(in_tests("live/labs/control-plane-lab"));
        Run::of(command.arg(verb).arg(self.sandbox.path("lab")).args(arguments.split_whitespace()))
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.sandbox.path("lab/super-admin.conf")
    }

    /// A new connection each time: an idle one may have been closed.
    pub fn api(&self) -> Api {
        Api::new(&self.kubeconfig())
    }

    #[track_caller]
    pub fn kubectl(&self, line: &str) -> Run {
        let mut command = self.sandbox.program("kubectl");
        Run::of(command.env("KUBECONFIG", self.kubeconfig()).args(shlex::split(line).unwrap())).exits(0)
    }

    /// etcd's members as etcdctl sees them from one of them: a learner's name ends in `?`.
    #[track_caller]
    pub fn members(&self, asked: usize) -> Vec<String> {
        // The list is the member's own, and may lag. A linearizable read returns once it has caught up.
        self.await_etcd(asked);
        let listing = self.script("etcdctl", &format!("{asked} member list -w json")).json();
        let name = |member: &Value| {
            format!("{}{}", member["name"].as_str().unwrap_or(""), if member["isLearner"] == true { "?" } else { "" })
        };
        let mut names: Vec<_> = listing["members"].as_array().unwrap().iter().map(name).collect();
        names.sort();
        names
    }

    /// Until that member has a leader and knows all that was committed.
    pub fn await_etcd(&self, asked: usize) {
        eventually("etcd answers", 120, || self.try_script("etcdctl", &format!("{asked} get any")).code == Some(0));
    }

    /// Sets what the node controller sets about a minute after a kubelet falls silent.
    pub fn mark_silent(&self, node: &str) {
        let status = json!({"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}});
        eventually("the node is marked", 60, || {
            self.api().call("PATCH", &format!("/api/v1/nodes/{node}/status"), &status).is_ok()
        });
    }
}

impl Drop for KubeLab {
    fn drop(&mut self) {
        self.try_script("down", "");
    }
}
