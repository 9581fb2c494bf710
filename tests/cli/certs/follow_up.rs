//! A renewal is not over until the components use it.

use std::fs;

use serde_json::json;

use super::pki::{Pki, codes};
use super::static_pod::StaticPod;

const CRON: &str = "certs renew all --if-expires-within 30d";
const CHECK: &str = "-o json certs check-expiration";

#[test]
fn a_pending_restart_is_a_warning_until_a_later_run_does_it() {
    let pki = Pki::new();
    let pod = StaticPod::start(&pki, "kube-controller-manager");
    pki.ok("certs renew all");
    let report = pki.run(CHECK).exits(10).json();
    assert_eq!(
        (codes(&report, "controller-manager.conf"), codes(&report, "scheduler.conf")),
        (vec!["restart-owed"], vec![])
    );

    let later = pki.ok(&format!("-o json {CRON} --restart")).says("kube-scheduler has no static pod").json();
    assert_eq!((&later["renewed"], &later["restarted"]), (&json!([]), &json!(["kube-controller-manager"])));
    pki.ok(CHECK);
    pki.ok(&format!("{CRON} --restart")).never_says("static pod");
    assert_eq!((pod.state().restarts, pki.files("k/manifests").len()), (1, 1));
}

#[test]
fn a_restart_stays_pending_while_the_manifest_is_away() {
    let pki = Pki::new();
    let pod = StaticPod::start(&pki, "kube-scheduler");
    pki.ok("certs renew scheduler.conf").says("daytwo certs restart");
    fs::rename(pki.path("k/manifests"), pki.path("away")).unwrap();
    pki.ok(&format!("{CRON} --restart")).says("no static pod");
    fs::rename(pki.path("away"), pki.path("k/manifests")).unwrap();
    pki.run(CHECK).exits(10);
    pki.ok(&format!("{CRON} --restart"));
    assert_eq!(pod.state().restarts, 1);
}

#[test]
fn each_renewal_says_when_there_is_no_static_pod_to_restart() {
    let pki = Pki::new();
    for _ in 0..2 {
        let run = pki.ok("certs renew scheduler.conf --restart").says("warning: kube-scheduler has no static pod");
        run.says("restart by hand: kube-scheduler").never_says("daytwo certs restart");
    }
}

#[test]
fn a_restart_by_any_means_counts() {
    let pki = Pki::new();
    let pod = StaticPod::start(&pki, "kube-scheduler");
    pki.ok("certs renew scheduler.conf");
    pod.state().restart();
    pki.ok(CHECK);
    pki.ok(&format!("{CRON} --restart"));
    assert_eq!(pod.state().restarts, 1);
}

#[test]
fn a_pod_that_stays_old_or_comes_back_unhealthy_stops_the_run_and_stays_pending() {
    let pki = Pki::new();
    let [first, second] = ["kube-controller-manager", "kube-scheduler"].map(|name| StaticPod::start(&pki, name));
    first.state().kubelet_runs = false;
    pki.run("certs renew all --restart --timeout 300ms")
        .exits(6)
        .says("no new process")
        .says("then run `daytwo certs restart")
        .never_says("the same command");
    first.state().kubelet_runs = true;
    first.state().healthy = false;
    pki.run("certs restart --timeout 300ms")
        .exits(6)
        .says("did not see a restart of kube-controller-manager")
        .says("did not restart kube-scheduler")
        .says("answers 500");
    assert!(!pki.read("k/manifests/kube-scheduler.yaml").contains("restartedAt"));

    first.state().healthy = true;
    assert_eq!(pki.json("certs restart")["restarted"], json!(["kube-controller-manager", "kube-scheduler"]));
    assert_eq!(second.state().restarts, 1);
    pki.ok("certs restart").says("No static pod is waiting");
}

#[test]
fn a_named_component_restarts_though_nothing_is_pending() {
    let pki = Pki::new();
    let pod = StaticPod::start(&pki, "kube-scheduler");
    pki.run("certs restart kubelet").exits(2).says("kube-apiserver, kube-controller-manager");
    pki.run("certs restart kube-scheduler etcd").exits(3);
    pki.ok("certs restart scheduler --dry-run");
    assert!(!pki.read("k/manifests/kube-scheduler.yaml").contains("restartedAt"));
    let old_manifest = fs::File::open(pki.path("k/manifests/kube-scheduler.yaml")).unwrap();
    pki.ok("certs restart scheduler");
    assert!(!std::io::read_to_string(old_manifest).unwrap().contains("restartedAt"), "it is replaced by rename");
    assert_eq!(pod.state().restarts, 1);
}

#[test]
fn the_hook_is_pending_until_it_succeeds() {
    let pki = Pki::new();
    let hook = "--post-hook 'echo \"$DAYTWO_RENEWED/$DAYTWO_RESTART\" >>told'";
    pki.ok(&format!("{CRON} {hook}"));
    assert!(!pki.path("told").exists());
    pki.run("certs renew apiserver scheduler.conf --post-hook 'exit 3 # SECRET'").exits(6).never_says("SECRET");
    (0..2).for_each(|_| drop(pki.ok(&format!("{CRON} {hook}"))));
    assert_eq!(pki.read("told"), "apiserver scheduler.conf/kube-scheduler\n");
}

#[test]
fn a_dry_run_shows_all_that_would_follow_and_does_none_of_it() {
    let pki = Pki::new();
    let pod = StaticPod::start(&pki, "kube-scheduler");
    pki.write("first.conf", pki.read("k/scheduler.conf"));
    let (certificate, key) = pki.pair("scheduler.conf");
    pki.write("first.pem", certificate + &key);
    pki.ok("certs renew scheduler.conf --restart");
    pki.write("mine", pki.read("k/scheduler.conf"));
    pki.write("unaffected", pki.read("k/admin.conf"));
    let flags =
        "--dry-run --restart --post-hook 'touch ran # TOKEN' --sync-kubeconfig mine --sync-kubeconfig unaffected";
    let before = pki.files("");
    for line in ["renew scheduler.conf", "import scheduler.conf --cert first.pem", "rollback"] {
        let text = pki.ok(&format!("certs {line} {flags}")).says("Would restart: kube-scheduler\n").says("in: mine\n");
        text.says("Would run the --post-hook").never_says("Would need").never_says("TOKEN");
        let report = pki.json(&format!("certs {line} {flags}"));
        let follows = ["wouldRestart", "wouldSync", "wouldRunHook", "restarted", "synced"].map(|key| &report[key]);
        assert_eq!(json!(follows), json!([["kube-scheduler"], ["mine"], true, [], []]), "{line}");
        let plain = pki.ok(&format!("certs {line} --dry-run")).says("Would need a restart: kube-scheduler");
        plain.never_says("Would restart").never_says("hook");
    }
    assert_eq!(pki.json("certs rollback --dry-run --sync-kubeconfig first.conf")["wouldSync"], json!([]));
    assert!(pki.files("") == before && pod.state().restarts == 1);

    pki.ok(&format!("{CRON} {flags}")).says("Would run the --post-hook");
    pki.ok(&format!("{CRON} --post-hook true"));
    pki.ok(&format!("{CRON} {flags}")).never_says("Would");
}

#[test]
fn a_damaged_file_of_pending_actions_does_not_stop_a_renewal() {
    let pki = Pki::new();
    pki.write("k/.daytwo/owed.json", "{");
    pki.ok("certs renew apiserver").says("owed.json is damaged");
}

#[test]
fn only_copies_with_the_same_subject_and_ca_are_synced() {
    let pki = Pki::new();
    pki.write("mine", format!("# mine\n{}", pki.read("k/admin.conf")));
    pki.write("other-user", pki.read("k/super-admin.conf"));
    pki.write("other-cluster", Pki::new().read("k/admin.conf"));
    let others = || (pki.read("other-user"), pki.read("other-cluster"));
    let before = others();
    let flags = "--sync-kubeconfig mine --sync-kubeconfig other-user --sync-kubeconfig other-cluster";
    assert_eq!(pki.json(&format!("certs renew admin.conf {flags}"))["synced"], json!(["mine"]));
    assert_eq!((pki.read("mine"), others()), (format!("# mine\n{}", pki.read("k/admin.conf")), before));

    pki.ok("certs renew admin.conf --validity 2y");
    pki.ok(&format!("{CRON} --sync-kubeconfig mine"));
    assert!(pki.read("mine").ends_with(&pki.read("k/admin.conf")), "a copy that was left behind catches up");
    pki.ok("certs rollback --sync-kubeconfig mine");
    assert!(pki.read("mine").ends_with(&pki.read("k/admin.conf")), "a copy follows a rollback");

    let tree = pki.files("k");
    pki.run("certs renew admin.conf --sync-kubeconfig typo").exits(1);
    assert!(pki.files("k") == tree);
}

#[test]
fn a_probe_compares_what_is_served_with_what_is_on_disk() {
    let pki = Pki::new();
    let [api_server, etcd] = ["kube-apiserver", "etcd"].map(|name| StaticPod::start(&pki, name));
    api_server.state().serve(pki.pair("apiserver"));
    etcd.state().serve(pki.pair("etcd-server"));
    pki.ok(&format!("{CHECK} --probe"));

    pki.ok("certs renew apiserver");
    api_server.state().serves_next = Some(pki.pair("apiserver"));
    pki.ok(&format!("{CHECK} --probe"));

    pki.ok("certs renew apiserver");
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let report = pki.run(&format!("{CHECK} --probe --etcd-address {}", silent.local_addr().unwrap())).exits(10).json();
    assert_eq!(
        (codes(&report, "apiserver"), codes(&report, "etcd-server")),
        (vec!["not-served"], vec!["probe-failed"])
    );
}
