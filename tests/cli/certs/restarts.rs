//! Restarts that no replaced certificate of a component's own calls for, and the guard on etcd's.

use serde_json::json;

use super::pki::{Pki, codes, entry, names};
use super::static_pod::{LOOPBACK, StaticPod};

const CRON: &str = "certs renew all --if-expires-within 30d";
const CHECK: &str = "-o json certs check-expiration";

fn api_server(pki: &Pki, loopback_days: i64) -> StaticPod {
    let pod = StaticPod::start(pki, "kube-apiserver");
    pod.state().serve(pki.pair("apiserver"));
    pod.state().make_loopback(loopback_days);
    pod
}

fn other_pod(pki: &Pki, file: &str, name: &str, host_path: &str, argument: &str) {
    let pod = json!({"metadata": {"name": name}, "spec": {
        "containers": [{"name": name, "args": [argument]}], "volumes": [{"hostPath": {"path": host_path}}],
    }});
    pki.write(&format!("k/manifests/{file}"), pod.to_string());
}

#[test]
fn a_probe_judges_the_end_of_the_api_server_s_own_certificate() {
    let pki = Pki::new();
    let pod = api_server(&pki, 3);
    let probe = format!("{CHECK} --probe --external-etcd");
    let run = pki.run(&probe).exits(11);
    assert_eq!(codes(&run.json(), LOOPBACK), ["expires-soon"]);
    pki.paste(&run.suggestion("restart kube-apiserver")).exits(0);
    pod.state().serve(pki.pair("apiserver"));
    assert_eq!(entry(&pki.ok(&probe).json(), LOOPBACK)["status"], "ok");
}

#[test]
fn the_cron_line_restarts_an_api_server_whose_own_certificate_is_due_and_no_other() {
    let pki = Pki::new();
    let pod = api_server(&pki, 40);
    assert_eq!(pki.json(&format!("{CRON} --restart"))["restart"], json!([]));

    pod.state().make_loopback(20);
    assert_eq!(pki.json(&format!("{CRON} --restart --dry-run"))["wouldRestart"], json!(["kube-apiserver"]));
    assert_eq!(pki.json("certs restart --dry-run")["restart"], json!(["kube-apiserver"]));
    pki.ok(CHECK);
    pki.ok(&format!("--quiet {CRON}")).says(LOOPBACK);
    assert_eq!(codes(&pki.run(CHECK).exits(10).json(), "apiserver"), ["restart-owed"]);

    for restarted in [json!(["kube-apiserver"]), json!([])] {
        let report = pki.json(&format!("{CRON} --restart"));
        assert_eq!((&report["renewed"], &report["restarted"]), (&json!([]), &restarted));
    }
    assert_eq!(pod.state().restarts, 1);
    pki.ok(CHECK);
}

#[test]
fn a_pod_that_mounts_a_replaced_kubeconfig_is_owed_a_restart() {
    let pki = Pki::new();
    other_pod(&pki, "kube-vip.yaml", "kube-vip", "/etc/kubernetes/admin.conf", "manager");
    other_pod(&pki, "kube-vip-old.yaml", "kube-vip", "/etc/kubernetes/admin.conf", "manager");
    other_pod(&pki, ".hidden.yaml", "hidden", "/etc/kubernetes/admin.conf", "manager");
    other_pod(&pki, "reporter", "reporter", "/etc/kubernetes", "--kubeconfig=/host/super-admin.conf");
    other_pod(&pki, "backup.json", "backup", "/etc/kubernetes", "--all");
    pki.write("k/manifests/notes.txt", "admin.conf: [");
    assert_eq!(pki.json("certs renew super-admin.conf --dry-run")["restart"], json!(["reporter"]));

    pki.ok("certs renew admin.conf --post-hook 'echo $DAYTWO_RESTART >owed'").says("old certificate: kube-vip\n");
    assert_eq!(pki.read("owed"), "kube-vip\n");
    assert_eq!(codes(&pki.run(CHECK).exits(10).json(), "admin.conf"), ["restart-owed"]);
    pki.run("certs restart --timeout 100ms").exits(6).says("kube-vip did not come back");
    assert!(pki.read("k/manifests/kube-vip.yaml").contains("daytwo/restartedAt"));
    let named = pki.json("certs restart reporter kube-vip --dry-run");
    assert_eq!(names(&named["restart"]), ["kube-vip", "reporter"]);
    pki.run("certs restart ../admin.conf").exits(2);
}

#[test]
fn a_new_ca_is_owed_to_whatever_reads_it_only_at_start() {
    let (pki, other) = (Pki::new(), Pki::new());
    let _pods = ["etcd", "kube-apiserver", "kube-scheduler"].map(|component| StaticPod::start(&pki, component));
    let owed = |names: &str| pki.json(&format!("certs renew {names} --allow-new-ca --dry-run"))["restart"].clone();
    assert_eq!(owed("etcd-peer admin.conf"), json!([]));
    pki.copy_from(&other, "pki/etcd/ca.crt pki/etcd/ca.key pki/ca.crt pki/ca.key");
    assert_eq!(owed("etcd-peer"), json!(["etcd", "kube-apiserver"]));
    assert_eq!(owed("admin.conf"), json!(["kube-scheduler"]));
    pki.ok("certs renew etcd-peer --allow-new-ca").never_says("every kubelet");
    pki.ok("certs renew admin.conf --allow-new-ca").says("every kubelet needs it");
}

#[test]
fn etcd_is_not_restarted_blindly_and_does_not_hold_up_the_others() {
    let pki = Pki::new();
    let [etcd, scheduler] = ["etcd", "kube-scheduler"].map(|component| StaticPod::start(&pki, component));
    let api_server = api_server(&pki, 365);
    let before = pki.files("k");
    for flag in ["", "--dry-run"] {
        let run = pki.run(&format!("certs restart etcd kube-scheduler {flag}")).exits(4).says("healthy majority");
        pki.paste(&format!("{} --dry-run", run.suggestion("--force"))).exits(0).says("warning: cannot tell");
    }
    assert!(pki.files("k") == before);

    pki.copy_from(&Pki::new(), "pki/etcd/ca.crt pki/etcd/ca.key");
    let renew = "-o json certs renew all --allow-new-ca --restart";
    let plan = pki.run(&format!("{renew} --dry-run")).exits(6).says("healthy majority").json();
    assert_eq!(plan["wouldRestart"], json!(["kube-scheduler"]));
    let report = pki.run(renew).exits(6).says("healthy majority").says("kube-apiserver stays pending").json();
    assert_eq!(api_server.state().restarts, 0);
    assert_eq!((&report["restarted"], scheduler.state().restarts), (&json!(["kube-scheduler"]), 1));
    assert_eq!(codes(&pki.run(CHECK).exits(10).json(), "etcd-server"), ["restart-owed"]);

    pki.run("certs restart --dry-run").exits(4).says("kube-apiserver stays pending");
    pki.ok("certs renew scheduler.conf");
    let plan = pki.run("-o json certs restart --dry-run").exits(6).says("kube-apiserver stays pending").json();
    let report = pki.run("-o json certs restart").exits(6).says("kube-apiserver stays pending").json();
    assert_eq!([&plan["restart"], &report["restarted"]], [&json!(["kube-scheduler"]); 2]);

    drop(etcd);
    pki.ok("certs restart etcd --dry-run").says("does not listen");
}

#[test]
fn etcd_is_guarded_whatever_its_manifest_is_called() {
    let pki = Pki::new();
    let _etcd = StaticPod::start(&pki, "etcd");
    pki.write("k/manifests/store.manifest", pki.read("k/manifests/etcd.yaml").replace("- etcd", "- /usr/bin/etcd"));
    let _api_server = api_server(&pki, 365);
    let before = pki.files("k");
    for name in ["etcd.yaml", "store.manifest", "kube-apiserver store.manifest"] {
        let run = pki.run(&format!("certs restart {name}")).exits(4).says("healthy majority");
        pki.paste(&format!("{} --dry-run", run.suggestion("--force"))).exits(0);
    }
    assert!(pki.files("k") == before);
}

#[test]
fn a_window_that_would_restart_the_api_server_every_night_is_a_warning() {
    let pki = Pki::new();
    let _pod = api_server(&pki, 20);
    let renew = |window| {
        pki.ok(&format!("certs renew apiserver --validity 999d --if-expires-within {window} --restart --dry-run"))
    };
    renew("30d").never_says("every run");
    renew("500d").says("every run restarts it");
}

#[test]
fn a_dry_run_meets_a_damaged_manifest_as_the_run_does() {
    let pki = Pki::new();
    pki.write("k/manifests/kube-scheduler.yaml", "bad: [");
    for line in ["renew scheduler.conf --restart", "restart"] {
        for flag in ["--dry-run", ""] {
            pki.run(&format!("certs {line} {flag}"))
                .exits(6)
                .says("not a pod manifest")
                .never_says("would restart")
                .never_says("No static pod");
        }
    }
}
