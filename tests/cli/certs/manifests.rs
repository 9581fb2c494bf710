//! A component's manifest is known by what is in it, as it is to the kubelet.

use std::fs;
use std::net::TcpListener;

use serde_json::{Value, json};

use super::acceptance::critical;
use super::pki::{Pki, codes};

const CHECK: &str = "-o json certs check-expiration";
const WRONG_CA: &str = "--client-ca-file=/etc/kubernetes/pki/front-proxy-ca.crt";
const NOT_LISTENING: [&str; 2] = ["--secure-port=1", "--listen-client-urls=https://127.0.0.1:1"];

fn write(pki: &Pki, file: &str, name: &str, containers: Value) {
    let (namespace, name) = name.split_once('/').unwrap_or(("kube-system", name));
    let pod = json!({"metadata": {"name": name, "namespace": namespace}, "spec": {"containers": containers}});
    pki.write(&format!("k/manifests/{file}"), format!("{pod:#}"));
}

fn running(program: &str, flags: &[&str]) -> Value {
    json!([{"name": "main", "command": [program], "args": ([&NOT_LISTENING, flags].concat())}])
}

#[test]
fn a_component_s_flags_count_whatever_its_file_and_its_pod_are_called() {
    let served = "--tls-cert-file=/etc/kubernetes/pki/apiserver.crt";
    for (file, name) in [("kube-apiserver.manifest", "kube-apiserver"), ("api.yaml", "kube-apiserver-cp1")] {
        let pki = Pki::new();
        write(&pki, file, name, running("/usr/bin/kube-apiserver", &[WRONG_CA, served]));
        assert_eq!(codes(&critical(&pki), "admin.conf"), ["wrong-issuer"], "{file}");
    }
}

#[test]
fn what_only_has_a_component_s_name_does_not_hide_its_manifest() {
    let pki = Pki::new();
    write(&pki, "server.yaml", "kube-apiserver", running("kube-apiserver", &[WRONG_CA]));
    fs::create_dir(pki.path("k/manifests/kube-apiserver")).unwrap();
    pki.ok("certs restart apiserver --dry-run");
    pki.write("k/manifests/kube-apiserver.yaml", "bad: [");
    let report = critical(&pki);
    assert_eq!(["admin.conf", "apiserver"].map(|row| codes(&report, row)), [["wrong-issuer"], ["duplicate-manifest"]]);
    pki.run("certs restart apiserver").exits(1).says("kube-apiserver.yaml: it is not a pod manifest");
    pki.ok("--quiet certs renew all --if-expires-within 30d --restart").says("cannot tell when apiserver-loopback");
}

#[test]
fn what_only_resembles_a_component_is_not_taken_for_it() {
    let pki = Pki::new();
    fs::remove_dir_all(pki.path("k/pki/etcd")).unwrap();
    pki.write("k/manifests/service.yaml", "{kind: Service, metadata: {name: etcd}}");
    write(&pki, "backup.yaml", "etcd-backup", json!([{"name": "etcd", "command": ["etcdctl"]}]));
    write(&pki, "mine.yaml", "my-scheduler", running("kube-scheduler", &["--kubeconfig=/etc/other.conf"]));
    pki.ok(CHECK);
    pki.ok("certs restart backup --dry-run").never_says("etcd");
    pki.run("certs restart scheduler").exits(3);
}

#[test]
fn a_second_etcd_is_not_the_cluster_s() {
    for (name, flags, is_the_cluster_s) in [
        ("etcd-events", &[][..], false),
        ("calico/etcd", &[], false),
        ("etcd", &[], true),
        ("etcd-cp1", &["--cert-file=/etc/kubernetes/pki/etcd/server.crt"], true),
    ] {
        let pki = Pki::new();
        fs::remove_dir_all(pki.path("k/pki/etcd")).unwrap();
        write(&pki, "store.yaml", name, running("etcd", flags));
        pki.run(CHECK).exits(if is_the_cluster_s { 11 } else { 0 });
    }
}

#[test]
fn a_component_keeps_its_name_and_its_turn_whatever_its_manifest_is_called() {
    let pki = Pki::new();
    for (component, file) in [("etcd", "store.manifest"), ("kube-apiserver", "api.yaml"), ("kube-scheduler", "a")] {
        write(&pki, file, component, running(component, &[]));
    }
    assert_eq!(pki.json("certs restart api apiserver etcd --dry-run")["restart"], json!(["etcd", "kube-apiserver"]));
    pki.copy_from(&Pki::new(), "pki/etcd/ca.crt pki/etcd/ca.key");
    let plan = pki.json("certs renew etcd-peer scheduler.conf --allow-new-ca --restart --dry-run");
    assert_eq!(plan["wouldRestart"], json!(["etcd", "kube-apiserver", "kube-scheduler"]));
    pki.run("certs restart scheduler --timeout 100ms").exits(6).says("kube-scheduler did not come back");
    assert!(pki.read("k/manifests/a").contains("daytwo/restartedAt"));
}

#[test]
fn etcd_is_guarded_behind_a_sidecar_and_under_an_image_s_entry_point() {
    let member = TcpListener::bind("127.0.0.1:0").unwrap();
    let urls = format!("--listen-client-urls=https://{}", member.local_addr().unwrap());
    std::thread::spawn(move || member.incoming().for_each(drop));
    for (name, containers) in [
        ("store", json!([{"name": "backup", "command": ["sleep"]}, {"name": "main", "command": ["etcd", urls]}])),
        ("store", json!([{"name": "etcd", "args": [urls]}])),
        ("etcd-events", json!([{"name": "store", "command": ["sleep"]}, {"name": "main", "args": [urls]}])),
    ] {
        let pki = Pki::new();
        write(&pki, "store.yaml", name, containers);
        pki.run("certs restart store --timeout 100ms").exits(4).says("healthy majority");
        assert!(!pki.read("k/manifests/store.yaml").contains("restartedAt"));
    }
}

#[test]
fn a_backup_is_never_changed_in_place_of_the_manifest() {
    let pki = Pki::new();
    for file in ["kube-scheduler.bak", "kube-scheduler.manifest"] {
        write(&pki, file, "kube-scheduler", running("kube-scheduler", &[]));
    }
    let before = pki.files("k/manifests");
    for flag in ["--dry-run", ""] {
        pki.run(&format!("certs restart scheduler {flag}")).exits(4).says("move all but one");
    }
    assert!(pki.files("k/manifests") == before);
    fs::rename(pki.path("k/manifests/kube-scheduler.manifest"), pki.path("k/manifests/kube-scheduler.yaml")).unwrap();
    pki.run("certs restart scheduler --timeout 100ms").exits(6).says("warning: the kubelet may run");
    assert!(!pki.read("k/manifests/kube-scheduler.bak").contains("restartedAt"));
}

#[test]
fn a_backup_among_the_manifests_is_a_warning() {
    let pki = Pki::new();
    write(&pki, "kube-apiserver.yaml", "kube-apiserver", running("kube-apiserver", &[]));
    write(&pki, ".kube-apiserver.yaml.swp", "kube-apiserver", running("kube-apiserver", &[WRONG_CA]));
    pki.ok(CHECK);
    write(&pki, "kube-apiserver.bak", "kube-apiserver", running("kube-apiserver", &[WRONG_CA]));
    let run = pki.run(CHECK).exits(10).says("kube-apiserver.bak");
    assert_eq!(codes(&run.json(), "apiserver"), ["duplicate-manifest"]);
}
