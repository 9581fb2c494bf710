//! `certs ca rotate`, with stand-ins for the static pods and the API. etcd's part needs a real etcd.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{ALL, CONTROL_PLANES, Lab, row};
use crate::certs::pki::{codes, days_left};
use crate::certs::static_pod::StaticPod;
use crate::common::Run;

const NODES: [&str; 4] = ["cp1", "cp2", "cp3", "w1"];

/// A lab whose control-plane nodes have static pods, and reach the API.
pub struct Running {
    lab: Lab,
    pods: Vec<StaticPod>,
}

impl Deref for Running {
    type Target = Lab;

    fn deref(&self) -> &Lab {
        &self.lab
    }
}

impl Running {
    pub fn new() -> Self {
        let (lab, mut pods) = (Lab::new(), Vec::new());
        for node in CONTROL_PLANES.map(|name| lab.node(name)) {
            let flags: [(_, &[_]); 3] = [
                (
                    "kube-apiserver",
                    &[
                        "client-ca-file=ca.crt",
                        "service-account-key-file=sa.pub",
                        "service-account-signing-key-file=sa.key",
                    ],
                ),
                ("kube-controller-manager", &["cluster-signing-cert-file=ca.crt"]),
                ("kube-scheduler", &[]),
            ];
            for (component, flags) in flags {
                pods.push(StaticPod::start(node, component));
                let (manifest, pki) =
                    (format!("k/manifests/{component}.yaml"), format!("={}/", node.path("k/pki").display()));
                let flags: String = flags.iter().map(|flag| format!("    - --{}\n", flag.replace('=', &pki))).collect();
                node.write(&manifest, node.read(&manifest) + &flags);
            }
            pods[pods.len() - 3].state().make_loopback(365);
            node.rewrite("k/admin.conf", "server", &format!("server: {}", lab.api.world().urls[0]));
        }
        lab.api.inject(|request, _| {
            let lease =
                |name| json!({"metadata": {"name": name}, "spec": {"renewTime": "2099-01-01T00:00:00.000000Z"}});
            let items = match request.line.split('?').next().unwrap() {
                "GET /apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases" => NODES.map(lease).into(),
                "GET /api/v1/configmaps" | "GET /api/v1/secrets" => Vec::new(),
                line if line.starts_with("POST") && line.ends_with("/leases") => Vec::new(),
                _ => return None,
            };
            Some(Some((200, json!({"metadata": {}, "items": items}))))
        });
        lab.write("mine", lab.node("cp1").read("k/admin.conf"));
        Self { lab, pods }
    }

    fn rotate(&self, words: &str) -> Run {
        self.run(&format!("certs ca rotate {words} --yes --timeout 20s"))
    }

    fn status(&self) -> Value {
        self.json("certs ca rotate status")
    }

    fn files(&self) -> [BTreeMap<PathBuf, Vec<u8>>; 4] {
        NODES.map(|name| self.node(name).files("k"))
    }

    #[track_caller]
    fn refuses(&self, words: &str, cause: &str) {
        let records = || NODES.map(|name| std::fs::read(self.node(name).path("k/.daytwo/rotation.json")).ok());
        let before = (self.files(), records());
        self.rotate(words).exits(4).says(cause);
        assert!((self.files(), records()) == before, "`{words}` changed something");
    }

    fn refuses_with_a_node_off(&self, words: &str) {
        self.power_off("w1");
        self.refuses(words, "w1 cannot: ssh: connect to host w1");
        self.at_login("w1", "");
    }
}

#[test]
fn three_commands_lead_to_new_keys_and_each_refuses_out_of_turn() {
    let lab = Running::new();
    let (cp2, old_ca) = (lab.node("cp2"), lab.node("cp1").read("k/pki/ca.crt"));
    cp2.ok("certs renew apiserver");
    lab.refuses("switch", "no rotation is under way");
    lab.refuses_with_a_node_off("start ca sa");
    lab.refuses("start ca sa --nodes cp1,cp2,cp3", "the cluster also has w1");
    lab.rotate("start ca sa --dry-run").exits(0).says("w1: change what it trusts; restart kubelet").says("Dry run");
    assert_eq!(lab.status()["stage"], "none");

    let run = lab
        .rotate("-vv start ca sa")
        .exits(0)
        .says("join no control-plane node")
        .says("`daytwo certs ca rotate switch`");
    run.never_says("PRIVATE KEY");
    let status = lab.status();
    assert_eq!((&status["stage"], &status["authorities"]), (&json!("trusted"), &json!(["ca", "sa"])));
    assert!(
        cp2.read("k/.daytwo/rotation.json").contains("PRIVATE KEY") && cp2.mode("k/.daytwo/rotation.json") == 0o600
    );
    assert!(!lab.node("w1").read("k/.daytwo/rotation.json").contains("PRIVATE KEY"));
    assert!(codes(&cp2.run("certs check-expiration -o json").json(), "ca").contains(&"rotation-under-way"));
    let left_over = cp2.read("k/.daytwo/rotation.json");
    lab.refuses("finish", "`finish` cannot run now");
    lab.refuses("start front-proxy-ca", "a rotation of ca, sa has been under way");
    lab.refuses_with_a_node_off("switch");

    assert_eq!(row(&lab.rotate("switch -o json").exits(0).json(), "w1")["stage"], "switched");
    lab.refuses_with_a_node_off("finish");
    lab.refuses_with_a_node_off("abort");
    let mounts = json!([{"projected": {"sources": [{"serviceAccountToken": {}}]}}]);
    let pod = |name, volumes| json!({"metadata": {"name": name, "namespace": "shop", "creationTimestamp": "2020-01-01T00:00:00Z"}, "spec": {"volumes": volumes}});
    lab.api.world().pods = vec![pod("no-token", json!([])), pod("web", mounts)];
    cp2.write("k/pki/extra.crt", lab.read("mine"));
    let mut finish = lab.command(&format!("certs ca rotate finish --yes -o json {ALL}"));
    let report = Run::of(finish.env("KUBECONFIG", lab.path("mine"))).exits(4).json();
    let blockers = report["blockers"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(blockers.iter().map(|it| &it["code"])),
        ["old-pods", "old-certificate", "old-kubeconfig"]
    );
    assert!(blockers[0]["message"].as_str().unwrap().ends_with(": web"));

    lab.rotate("finish --force --sync-kubeconfig mine")
        .exits(0)
        .says("Going past this: pods in shop")
        .says("is finished");
    let new_ca = cp2.read("k/pki/ca.crt");
    assert!(new_ca != old_ca && new_ca.matches("BEGIN").count() == 1 && lab.node("w1").read("k/pki/ca.crt") == new_ca);
    assert_eq!(cp2.embedded(lab.path("mine").to_str().unwrap(), "certificate-authority-data"), new_ca);
    assert!(
        cp2.read("k/manifests/kube-controller-manager.yaml").contains("/ca.crt\n")
            && !cp2.path("k/pki/ca-signing.crt").exists()
    );
    lab.rotate("finish").exits(0).says("No rotation is under way");
    cp2.run("certs rollback").exits(4).says("from before a step of a CA rotation");
    // As a `finish` leaves it that is killed when it has ended on cp2, and not on cp3.
    let records = ["last-rotation", "rotation"].map(|name| lab.node("cp3").path(&format!("k/.daytwo/{name}.json")));
    std::fs::rename(&records[0], &records[1]).unwrap();
    lab.rotate("finish --force").exits(0).says("is finished");
    cp2.run("certs rollback").exits(4).says("from before a step of a CA rotation");

    cp2.write("k/.daytwo/rotation.json", left_over);
    lab.rotate("abort").exits(0).says("No rotation is under way");
    assert_eq!(cp2.read("k/pki/ca.crt"), new_ca);
}

#[test]
fn an_extension_in_either_stage_is_kept() {
    let lab = Running::new();
    let (cp1, extend) =
        (lab.node("cp1"), |years| lab.ok(&format!("certs ca extend all --validity {years}y --nodes all --yes")));
    let years = |file: &str| {
        Vec::from_iter(
            pem::parse_many(cp1.read(file)).unwrap().iter().map(|it| (days_left(&pem::encode(it)) + 1) / 365),
        )
    };
    lab.rotate("start front-proxy-ca --validity 1000d").exits(0);
    extend(21);
    lab.rotate("switch").exits(0);
    assert_eq!(years("k/pki/front-proxy-ca.crt"), [2, 21]);
    extend(31);
    // As `kubeadm certs renew` leaves it.
    cp1.write(
        "k/pki/front-proxy-client.crt",
        pem::encode(&pem::parse(cp1.read("k/pki/front-proxy-client.crt")).unwrap()),
    );
    lab.rotate("switch").exits(0);
    assert_eq!(years("k/pki/front-proxy-client.crt").len(), 2);
    lab.rotate("finish").exits(0);
    assert_eq!(years("k/pki/front-proxy-ca.crt"), [31]);
}

#[test]
fn a_step_that_fails_stops_at_that_node_and_an_abort_leads_back() {
    let lab = Running::new();
    let before = lab.files();
    lab.pods[5].state().kubelet_runs = false;
    let run =
        lab.run("certs ca rotate start ca --yes --timeout 5s").exits(6).says("cp2: kube-scheduler did not come back");
    run.says("`daytwo certs ca rotate abort` goes back");
    assert!(lab.files()[2..] == before[2..]);
    assert_eq!(lab.status()["next"], "daytwo certs ca rotate start ca");
    lab.refuses("switch", "`start` has begun and not ended");

    lab.pods[5].state().kubelet_runs = true;
    lab.rotate("abort").exits(0).says("is aborted");
    for (name, old) in NODES.into_iter().zip(before) {
        let is_kept = |(path, bytes): (PathBuf, _)| path.starts_with("manifests") || old.get(&path) == Some(&bytes);
        assert!(lab.node(name).files("k").into_iter().all(is_kept), "{name}");
    }
}

#[test]
fn it_begins_only_where_it_can_end() {
    let lab = Running::new();
    lab.rotate("start all --nodes workers").exits(2).says("covers every node");
    lab.rotate("start apiserver").exits(2).says("ca, etcd-ca, front-proxy-ca, sa");
    lab.run("certs ca rotate start ca").exits(2).says("--yes");
    lab.refuses("start all", "etcd has no static pod here");
    lab.pods[8].state().healthy = false;
    lab.refuses("start ca", "cp3: kube-scheduler is not healthy");
    lab.forge_kubelet("w1", "system:node:cp1", "system:nodes", 300);
    lab.refuses("start ca", "the cluster also has w1");
    lab.forge_kubelet("w1", "system:node:w1", "system:nodes", 300);
    lab.node("w1").copy_from(lab.node("cp1"), "pki/ca.key");
    lab.refuses("start ca", "w1: it has the key of ca, and is no control-plane node");
    let retired = lab.api.world().nodes.remove(2);
    lab.refuses(&format!("start sa {ALL}"), "does not know cp3 as such");
    lab.api.world().nodes.push(retired);
    lab.node("cp2").remove("pki/front-proxy-ca.key");
    lab.refuses("start front-proxy-ca", "cp2: cannot rotate front-proxy-ca: it is external");
}

#[test]
fn the_cluster_s_note_of_a_rotation_shows_in_status_and_stops_ha_enable() {
    let lab = Lab::new();
    let sandbox = lab.api.connected();
    let note = json!({"metadata": {"annotations": {"daytwo/ca-rotation": "a rotation of ca has been under way"}}});
    lab.api.inject(move |request, _| request.line.contains("/cluster-info").then(|| Some((200, note.clone()))));
    sandbox.run("status").says("warning: certificates: a rotation of ca has been under way");
    sandbox.run("ha enable -n 5 --dry-run").exits(4).says("no control-plane node can join until its end");
}
