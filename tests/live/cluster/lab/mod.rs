//! `labs/cluster-lab`: its machines, and the cluster as its own tools see it.

mod client;
mod machine;
pub mod workload;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use serde_json::Value;

pub use self::machine::Machine;
use crate::common::{DAYTWO, Run, eventually, in_tests};

/// The control-plane nodes of [`Cluster::shared`]. Its worker is `w1`.
pub const CONTROL_PLANES: [&str; 3] = ["cp1", "cp2", "cp3"];

/// On a control-plane node, for its own member.
pub const ETCDCTL: &str = "env -C /etc/kubernetes/pki/etcd etcdctl --cacert ca.crt --cert peer.crt --key peer.key";

/// Still up when the last test ends; `tests/live/run` takes it down.
static KEPT: Mutex<Option<Cluster>> = Mutex::new(None);

/// It is taken down when dropped.
pub struct Cluster {
    dir: PathBuf,
    /// The variable of `cluster-lab up` that shortens certificates, and its value.
    validity: (&'static str, String),
}

impl Cluster {
    /// Three control-plane nodes and a worker: the cluster that an earlier test kept, or else a new one.
    pub fn shared() -> Self {
        let kept = KEPT.lock().unwrap().take();
        kept.unwrap_or_else(|| Self::up(CONTROL_PLANES.len(), 1))
    }

    /// A new cluster of `cp1` and up and `w1` and up. daytwo is on every machine, and connected on cp1.
    pub fn up(control_planes: usize, workers: usize) -> Self {
        Self::with_certificates_for("8760h", control_planes, workers)
    }

    /// The same, where kubeadm's certificates and the kubelets' last for `validity`.
    pub fn with_certificates_for(validity: &str, control_planes: usize, workers: usize) -> Self {
        Self::shortened(("CERT_VALIDITY", validity.into()), control_planes, workers)
    }

    /// The same, where the three CAs last for `validity`.
    pub fn with_cas_for(validity: &str, control_planes: usize, workers: usize) -> Self {
        Self::shortened(("CA_VALIDITY", validity.into()), control_planes, workers)
    }

    fn shortened(validity: (&'static str, String), control_planes: usize, workers: usize) -> Self {
        drop(KEPT.lock().unwrap().take());
        let cluster = Self { dir: variable("DAYTWO_KUBEADM_LAB").into(), validity };
        cluster.control("up", &format!("{control_planes} {workers}"));
        fs::copy(DAYTWO, cluster.dir.join("share/bin/daytwo")).unwrap();
        cluster.await_health();
        cluster.on("cp1").ok("daytwo connect kubernetes");
        cluster
    }

    /// Clears the default namespace, and hands the cluster on as the shared one.
    pub fn keep(self) {
        self.kubectl("delete deployments,statefulsets,daemonsets,poddisruptionbudgets,configmaps --all");
        until("the pods are gone", || self.items("pods").is_empty());
        self.await_health();
        assert_eq!(self.names("nodes"), ["cp1", "cp2", "cp3", "w1"]);
        assert!(self.items("nodes").iter().all(|node| node["spec"]["unschedulable"].is_null()), "a node is cordoned");
        *KEPT.lock().unwrap() = Some(self);
    }

    pub fn on<'a>(&'a self, name: &'a str) -> Machine<'a> {
        Machine { cluster: self, name }
    }

    /// Boots a machine that has kubeadm and a container runtime, and is in no cluster.
    pub fn add_machine(&self, name: &str) {
        self.control("add", name);
    }

    /// Boots one, and runs `kubeadm join` on it.
    pub fn join_worker(&self, name: &str) {
        self.add_machine(name);
        self.control("join", &format!("{name} worker"));
        until(&format!("{name} is ready"), || self.ready_nodes().iter().any(|ready| ready == name));
    }

    pub fn power_off(&self, name: &str) {
        self.control("stop", name);
    }

    pub fn power_on(&self, name: &str) {
        self.control("start", name);
    }

    /// Starts a second load balancer, which picks the API server of `node` for as long as that is ready. Gives its URL.
    pub fn balancer_that_prefers(&self, node: &str) -> String {
        let others =
            self.names(&format!("nodes -l node-role.kubernetes.io/control-plane,kubernetes.io/hostname!={node}"));
        let backups: String = others.iter().map(|other| format!("  server {other} {other}:6443 backup\n")).collect();
        self.on("lb").ok(&format!(
            "sed 's/bind .*/bind :7443/; /^ *server /d' /mnt/haproxy.cfg >second.cfg &&
             printf '  server {node} {node}:6443\n{backups}' >>second.cfg && haproxy -D -f second.cfg"
        ));
        "https://lb:7443".into()
    }

    /// Runs kubectl on the workstation, through the load balancer. That may pick an API server which has just
    /// stopped, so a failure is tried again: give only commands that can be repeated.
    #[track_caller]
    pub fn kubectl(&self, line: &str) -> Run {
        let attempt = || self.try_kubectl(line);
        let mut run = attempt();
        for _ in 0..20 {
            if run.code == Some(0) {
                break;
            }
            std::thread::sleep(Duration::from_secs(2));
            run = attempt();
        }
        run.exits(0)
    }

    pub fn try_kubectl(&self, line: &str) -> Run {
        self.on("admin").probe(&format!("kubectl --request-timeout 15s {line}"))
    }

    /// One object, such as `node w1`.
    #[track_caller]
    pub fn get(&self, what: &str) -> Value {
        self.kubectl(&format!("get -o json {what}")).json()
    }

    /// A list, such as `pods -l app=web`.
    #[track_caller]
    pub fn items(&self, what: &str) -> Vec<Value> {
        serde_json::from_value(self.get(what)["items"].take()).unwrap()
    }

    #[track_caller]
    pub fn names(&self, what: &str) -> Vec<String> {
        self.items(what).iter().map(name_of).collect()
    }

    #[track_caller]
    pub fn apply(&self, objects: &[Value]) {
        let list = serde_json::json!({"apiVersion": "v1", "kind": "List", "items": objects});
        self.kubectl(&format!("apply --validate=false -f - <<'JSON'\n{list}\nJSON"));
    }

    pub fn ready_nodes(&self) -> Vec<String> {
        self.items("nodes").iter().filter(|node| is_ready(node)).map(name_of).collect()
    }

    /// etcd's members as etcdctl sees them on cp1: a learner's name ends in `?`.
    #[track_caller]
    pub fn etcd_members(&self) -> Vec<String> {
        // The list is the member's own, and may lag. A linearizable read returns once it has caught up.
        until("etcd answers", || self.on("cp1").probe(&format!("{ETCDCTL} get any")).code == Some(0));
        let listing = self.on("cp1").probe(&format!("{ETCDCTL} member list -w json")).exits(0).json();
        let name = |member: &Value| {
            format!("{}{}", member["name"].as_str().unwrap_or(""), if member["isLearner"] == true { "?" } else { "" })
        };
        let mut names: Vec<_> = listing["members"].as_array().unwrap().iter().map(name).collect();
        names.sort();
        names
    }

    /// Until every node is ready, and so are each control-plane node's own API server and static pods.
    #[track_caller]
    pub fn await_health(&self) {
        until("every node is ready", || self.items("nodes").iter().all(is_ready));
        for node in self.names("nodes -l node-role.kubernetes.io/control-plane") {
            until(&format!("the API server of {node} is ready"), || {
                self.try_kubectl(&format!("--server https://{node}:6443 get --raw /readyz")).code == Some(0)
            });
            let pods = format!("pods -n kube-system -l tier=control-plane --field-selector spec.nodeName={node}");
            until(&format!("the static pods of {node} are ready"), || {
                self.items(&pods).iter().filter(|pod| is_ready(pod)).count() == 4
            });
        }
    }

    /// A new Deployment gets a running pod, which takes etcd, an API server, both controllers and a kubelet.
    #[track_caller]
    pub fn assert_usable(&self) {
        self.apply(&[workload::deployment("canary", 1)]);
        until("a new pod runs", || self.ready_pods("-l app=canary").len() == 1);
        self.kubectl("delete deployment canary --ignore-not-found");
        until("that pod is gone", || self.items("pods -l app=canary").is_empty());
    }

    #[track_caller]
    fn control(&self, verb: &str, arguments: &str) {
        note(&format!("cluster-lab {verb} {arguments}"));
        Run::of(self.script(verb).args(arguments.split_whitespace())).exits(0);
    }

    fn script(&self, verb: &str) -> Command {
        let path = format!("{}:{}", variable("DAYTWO_NEWER_ETCD"), variable("PATH"));
        let mut command = Command::new(in_tests("live/labs/cluster-lab"));
        command
            .env_clear()
            .env("PATH", path)
            .env(self.validity.0, &self.validity.1)
            .stdin(Stdio::null())
            .arg(verb)
            .arg(&self.dir);
        command
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if std::thread::panicking() {
            for what in ["nodes,pods,leases", "events --field-selector type=Warning"] {
                note(&format!("after the failure:\n{}", self.try_kubectl(&format!("get -A -o wide {what}")).stdout));
            }
        }
        let down = Run::of(&mut self.script("down"));
        assert!(down.code == Some(0) || std::thread::panicking(), "{down}");
    }
}

/// Polls slowly enough to leave the cluster its share of the processor.
#[track_caller]
pub fn until(what: &str, mut condition: impl FnMut() -> bool) {
    eventually(what, 240, || {
        condition() || {
            std::thread::sleep(Duration::from_millis(600));
            false
        }
    });
}

pub fn name_of(object: &Value) -> String {
    object["metadata"]["name"].as_str().unwrap().into()
}

/// Of a node or a pod.
fn is_ready(object: &Value) -> bool {
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    conditions.any(|condition| condition["type"] == "Ready" && condition["status"] == "True")
}

/// Adds to the transcript that is shown when a test fails, or with `--nocapture`.
#[allow(clippy::print_stdout)]
pub fn note(text: &str) {
    println!("[{}] {text}", time::OffsetDateTime::now_utc().time().truncate_to_second());
}

fn variable(name: &str) -> String {
    std::env::var(name).expect("run these with tests/live/run")
}
