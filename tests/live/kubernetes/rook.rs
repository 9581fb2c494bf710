//! Rook-shaped Deployments under the real controller, whose pods are the real OSDs of a Ceph lab.

use std::sync::Arc;

use serde_json::{Value, json};

use super::access::{add_user, apply_roles, grant};
use super::kubelet::{Containers, Kubelet};
use super::lab::KubeLab;
use crate::common::{Run, eventually};
use crate::storage::lab::{CephLab, ids};

const DEPLOYMENTS: &str = "/apis/apps/v1/namespaces/rook-ceph/deployments";
const PODS: &str = "/api/v1/namespaces/rook-ceph/pods";
const CEPH_CLUSTERS: &str = "/apis/ceph.rook.io/v1/namespaces/rook-ceph/cephclusters";
const MANUAL: &str = include_str!("../../../docs/rook.md");
const OLD: &str = "lab.test/ceph:v16.2.15";
const NEW: &str = "lab.test/ceph:v18.2.7";
const UPGRADE: &str = "-o json osd upgrade --yes --to 18.2.7 --image lab.test/ceph:v18.2.7";

struct Osds(Arc<CephLab>);

impl Containers for Osds {
    fn start(&mut self, pod: &Value) -> bool {
        let Some(osd) = daemon(pod) else { return true };
        let image = &pod["spec"]["containers"][0]["image"];
        if image != OLD && image != NEW {
            return false;
        }
        // As Rook's cephx-keyring-update container does.
        let key = self.0.ceph(&format!("auth get-key {osd}"))["key"].as_str().unwrap().to_owned();
        std::fs::write(self.0.dir().join(&osd).join("keyring"), format!("[{osd}]\nkey = {key}\n")).unwrap();
        match image == NEW {
            true => self.0.control("upgrade", &[&osd, &CephLab::newer_root()]),
            false => self.0.control("start", &[&osd]),
        }
        true
    }

    fn stop(&mut self, pod: &Value) {
        daemon(pod).inspect(|osd| self.0.control("stop", &[osd]));
    }
}

fn daemon(pod: &Value) -> Option<String> {
    pod["metadata"]["labels"]["ceph-osd-id"].as_str().map(|id| format!("osd.{id}"))
}

#[test]
fn rook_s_osds_are_upgraded_through_their_deployments() {
    let (lab, ceph) = (KubeLab::up(1, 0), Arc::new(CephLab::start()));
    ceph.control("upgrade", &["mon.a", &CephLab::newer_root()]);
    ceph.control("upgrade", &["mgr.a", &CephLab::newer_root()]);
    let kubelet = Kubelet::start(&lab, Osds(ceph.clone()));
    install_rook_s_objects(&lab);
    connect_with_the_documented_rights(&lab, &ceph);
    ceph.settle(&[]);

    a_running_operator_refuses_the_upgrade(&lab);
    labelled_osds_and_departed_hosts_are_skipped(&lab);
    the_documented_labelling_keeps_a_label_that_was_there(&lab);
    keys_are_not_rotated_for_pods_that_would_not_fetch_them(&lab);
    the_upgrade_completes_and_rotated_keys_survive_a_restart(&lab, &ceph);
    a_deployment_that_never_becomes_ready_stops_the_run(&lab, &ceph);

    // From here on no node reports, and nothing marks a node but the test.
    lab.script("signal", "kube-controller-manager KILL");
    drop(kubelet);
    healing_deletes_only_rook_s_terminating_pods_on_nodes_that_are_not_ready(&lab);
}

/// OSDs 4 and 5 are on PVCs. 5 is encrypted, and so is 3, which is on LVM.
fn install_rook_s_objects(lab: &KubeLab) {
    let api = lab.api();
    lab.script("worker", "host0 host1 host2");
    api.create("/api/v1/namespaces", &json!({"metadata": {"name": "rook-ceph"}}));
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let definition = json!({
        "metadata": {"name": "cephclusters.ceph.rook.io"},
        "spec": {
            "group": "ceph.rook.io", "scope": "Namespaced", "names": {"kind": "CephCluster", "plural": "cephclusters"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    });
    api.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", &definition);
    let cluster = json!({
        "apiVersion": "ceph.rook.io/v1", "kind": "CephCluster",
        "metadata": {"name": "lab"}, "spec": {"storage": {"useAllNodes": true}},
    });
    eventually("the CephCluster is stored", 60, || api.call("POST", CEPH_CLUSTERS, &cluster).is_ok());
    for id in 0..6 {
        let text = include_str!("../../fixtures/kubernetes/rook-osd.json");
        let text = text.replace("\"0\"", &format!("\"{id}\"")).replace("osd-0", &format!("osd-{id}"));
        let mut deployment: Value = serde_json::from_str(&text.replace("host0", &format!("host{}", id / 2))).unwrap();
        deployment["spec"]["template"]["spec"]["containers"][0]["env"] = json!([
            {"name": "ROOK_OSD_ID", "value": id.to_string()},
            {"name": "CONTAINER_IMAGE", "value": OLD},
            {"name": "ROOK_CV_MODE", "value": if id == 3 { "lvm" } else { "raw" }},
        ]);
        deployment["metadata"]["labels"]["encrypted"] = json!([3, 5].contains(&id).to_string());
        if id >= 4 {
            deployment["metadata"]["labels"]["ceph.rook.io/pvc"] = json!(format!("set1-data-{id}"));
        }
        api.create(DEPLOYMENTS, &deployment);
    }
    eventually("every OSD's pod is ready", 180, || {
        api.items(DEPLOYMENTS).iter().all(|it| it["status"]["readyReplicas"] == 1)
    });
}

fn connect_with_the_documented_rights(lab: &KubeLab, ceph: &CephLab) {
    apply_roles(lab, MANUAL);
    add_user(lab);
    grant(lab, "daytwo-rook-cluster", None);
    grant(lab, "daytwo-rook", Some("rook-ceph"));
    lab.sandbox.ok("disconnect nodes");
    let connect = |namespace: &str| {
        let mut command =
            lab.sandbox.command(&format!("connect ceph --conf {} --rook {namespace}", ceph.conf().display()));
        Run::of(command.env("KUBECONFIG", "user.conf"))
    };
    eventually("the roles take effect", 60, || connect("rook-ceph").code == Some(0));
    grant(lab, "daytwo-rook", Some("default"));
    eventually("a namespace without Rook is not found", 60, || connect("default").code == Some(3));
}

fn a_running_operator_refuses_the_upgrade(lab: &KubeLab) {
    lab.kubectl("create deployment rook-ceph-operator --image lab.test/rook");
    lab.sandbox.run(UPGRADE).exits(4).says("kubectl -n default scale deployment rook-ceph-operator --replicas 0");
    lab.kubectl("set env deployment rook-ceph-operator ROOK_CURRENT_NAMESPACE_ONLY=true");
    eventually("an operator that watches only its own namespace is no obstacle", 120, || {
        lab.sandbox.run(&format!("{UPGRADE} --dry-run")).code == Some(0)
    });
}

fn labelled_osds_and_departed_hosts_are_skipped(lab: &KubeLab) {
    let set = |skip: Value, storage: Value| {
        let labels = json!({"metadata": {"labels": {"ceph.rook.io/do-not-reconcile": skip}}});
        lab.api().patch(&format!("{DEPLOYMENTS}/rook-ceph-osd-0"), &labels);
        lab.api().patch(&format!("{CEPH_CLUSTERS}/lab"), &json!({"spec": {"storage": storage}}));
    };
    set(json!(""), json!({"useAllNodes": false, "nodes": [{"name": "host0"}]}));
    let plan = lab.sandbox.run(&format!("{UPGRADE} --dry-run")).json();
    assert_eq!((ids(&plan["skipped"]), &plan["rounds"]), (vec![0, 2, 3], &json!([[1], [4, 5]])), "{plan}");
    set(Value::Null, json!({"useAllNodes": true}));
}

fn the_documented_labelling_keeps_a_label_that_was_there(lab: &KubeLab) {
    let manual = MANUAL.replace("\\\n", "");
    let commands = manual.lines().filter_map(|line| line.strip_prefix("kubectl "));
    let [label, unlabel] = commands.filter(|line| line.contains(" label ")).collect::<Vec<_>>()[..] else {
        panic!("the recipe labels once and takes the label off once");
    };
    let skipped = || ids(&lab.sandbox.run(&format!("{UPGRADE} --dry-run")).json()["skipped"]);
    lab.kubectl("-n rook-ceph label deployment rook-ceph-osd-2 ceph.rook.io/do-not-reconcile=true");
    lab.kubectl(label);
    assert_eq!(skipped(), [0, 1, 2, 3, 4, 5]);
    lab.kubectl(unlabel);
    assert_eq!(skipped(), [2]);
    lab.kubectl("-n rook-ceph label deployment rook-ceph-osd-2 ceph.rook.io/do-not-reconcile-");
}

fn keys_are_not_rotated_for_pods_that_would_not_fetch_them(lab: &KubeLab) {
    lab.kubectl("-n rook-ceph create deployment of-an-older-rook --image lab.test/ceph --replicas 0");
    lab.kubectl("-n rook-ceph label --overwrite deployment of-an-older-rook app=rook-ceph-osd ceph-osd-id=9");
    lab.sandbox.run(&format!("{UPGRADE} --key-generation 2")).exits(4).says("osd.9 do not fetch their key");
    lab.api().delete(&format!("{DEPLOYMENTS}/of-an-older-rook"));
}

fn the_upgrade_completes_and_rotated_keys_survive_a_restart(lab: &KubeLab, ceph: &CephLab) {
    let [on_lvm, lockbox] = [3, 5].map(|id| {
        let name = format!("client.osd-lockbox.{}", ceph.ceph("osd dump")["osds"][id]["uuid"].as_str().unwrap());
        ceph.ceph(&format!("auth get-or-create {name} mon 'allow r'"));
        name
    });
    let kept_key = ceph.ceph(&format!("auth get-key {on_lvm}"));
    let keys =
        || ["osd.0", "osd.4", "osd.5", &lockbox].map(|name| ceph.ceph(&format!("auth get-key {name}"))["key"].take());
    let (before, old_keys, epoch) = (lab.api().items(DEPLOYMENTS), keys(), ceph.epoch());

    let run = lab.sandbox.ok(&format!("{UPGRADE} --key-generation 2")).says("lockbox key of osd.3 is not rotated");
    assert_eq!(ceph.ceph(&format!("auth get-key {on_lvm}")), kept_key);
    assert_eq!(run.json()["rounds"], json!([[0, 1], [2, 3], [4, 5]]));
    let new_keys = keys();
    assert!(old_keys.iter().zip(&new_keys).all(|(old, new)| old != new));
    new_keys.iter().fold(run, |run, key| run.never_says(key.as_str().unwrap()));
    assert!(ceph.ceph("osd metadata").as_array().unwrap().iter().all(|osd| osd["ceph_version_short"] == "18.2.7"));
    for (before, after) in before.iter().zip(lab.api().items(DEPLOYMENTS)) {
        let labels = &after["metadata"]["labels"];
        let annotations = &after["spec"]["template"]["metadata"]["annotations"];
        assert!(
            labels["ceph-version"] == "18.2.7-0" && ["hdd", "ssd"].contains(&labels["device-class"].as_str().unwrap())
        );
        assert!(annotations["cephx-status"].as_str().unwrap().contains(r#""keyGeneration":2"#));
        let pod = |deployment: &Value| deployment["spec"]["template"]["spec"].to_string();
        assert_eq!(pod(&after), pod(before).replace(OLD, NEW));
    }

    let processes = ceph.processes();
    assert_eq!(lab.sandbox.json("osd upgrade --yes --restart --roll again --host host2")["upgraded"], json!([4, 5]));
    assert!(ceph.processes()[5] != processes[5] && keys() == new_keys);
    assert_eq!(lab.sandbox.ok(&format!("{UPGRADE} --key-generation 2")).json()["rounds"], json!([]));
    assert_eq!(ceph.most_hosts_down_since(epoch), 1);
}

fn a_deployment_that_never_becomes_ready_stops_the_run(lab: &KubeLab, ceph: &CephLab) {
    for id in [0, 1] {
        lab.api().patch(&format!("{DEPLOYMENTS}/rook-ceph-osd-{id}"), &json!({"spec": {"progressDeadlineSeconds": 5}}));
    }
    let run = lab.sandbox.run("-o json osd upgrade --yes --restart --roll again --image lab.test/ceph:missing");
    let report = run.exits(6).says("Deployment rook-ceph-osd-0 did not become ready").json();
    assert_eq!((ids(&report["failed"]), ids(&report["pending"])), (vec![0, 1], vec![2, 3]), "{report}");
    assert!(!lab.api().get(&format!("{DEPLOYMENTS}/rook-ceph-osd-2")).to_string().contains("missing"));
    assert!(ceph.osds_with_noout().is_empty());
    eventually("Ceph is unhealthy", 120, || ceph.ceph("health")["checks"]["OSD_DOWN"].is_object());
}

fn healing_deletes_only_rook_s_terminating_pods_on_nodes_that_are_not_ready(lab: &KubeLab) {
    let (api, elsewhere) = (lab.api(), "/api/v1/namespaces/default/pods");
    lab.mark_silent("host0");
    for (pods, name, app, node, terminating) in [
        (PODS, "stuck-mon", "rook-ceph-mon", "host0", true),
        (PODS, "stuck-plugin", "csi-rbdplugin", "host0", true),
        (PODS, "stuck-driver", "rook-ceph.rbd.csi.ceph.com-ctrlplugin", "host0", true),
        (PODS, "not-terminating", "rook-ceph-mon", "host0", false),
        (PODS, "on-a-ready-node", "rook-ceph-mon", "host1", true),
        (PODS, "not-rook-s", "postgres", "host0", true),
        (elsewhere, "in-another-namespace", "rook-ceph-mon", "host0", true),
    ] {
        let spec = json!({"nodeName": node, "containers": [{"name": "main", "image": OLD}]});
        api.create(pods, &json!({"metadata": {"name": name, "labels": {"app": app}}, "spec": spec}));
        if terminating {
            api.delete(&format!("{pods}/{name}"));
        }
    }
    let mut expected = api.names("/api/v1/pods");
    lab.sandbox.run("status").exits(10);
    assert_eq!(api.names("/api/v1/pods"), expected);
    lab.sandbox.run("status --heal").exits(10).says("stuck-mon").says("stuck-plugin").says("stuck-driver");
    expected.retain(|name| !name.starts_with("stuck-"));
    assert_eq!(api.names("/api/v1/pods"), expected);
}
