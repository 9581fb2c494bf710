//! Renewals, rollbacks and restarts on many nodes.

use std::process::Stdio;

use serde_json::json;
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::{ALL, CONTROL_PLANES, Lab, error_of, row};
use crate::certs::pki::{Pki, days_left};
use crate::certs::static_pod::StaticPod;
use crate::common::{Run, eventually};

const RENEW: &str = "certs renew all --nodes cp1,cp2,cp3,w1 --yes";

fn schedulers(lab: &Lab) -> [StaticPod; 3] {
    CONTROL_PLANES.map(|name| StaticPod::start(lab.node(name), "kube-scheduler"))
}

fn restarts(pods: &[StaticPod; 3]) -> [u32; 3] {
    pods.each_ref().map(|pod| pod.state().restarts)
}

#[test]
fn a_change_shows_its_plan_and_needs_consent_even_with_nothing_due() {
    let lab = Lab::new();
    let (before, _pods) = (lab.certificates(), schedulers(&lab));
    let plan = lab.json(&format!("certs renew all {ALL} --restart --dry-run"));
    assert_eq!(row(&plan, "cp2")["report"]["wouldRestart"], json!(["kube-scheduler"]));
    assert_eq!(row(&plan, "w1")["report"]["renewed"], json!([]));
    assert!(!lab.node("cp1").path("k/.daytwo").exists());
    lab.run(&format!("certs renew all {ALL}")).exits(2).says("--yes");
    lab.run(&format!("certs renew all {ALL} --if-expires-within 30d")).exits(2).says("--yes");
    let cron = lab.ok(&format!("--quiet {RENEW} --if-expires-within 30d --restart"));
    assert!(cron.stdout.is_empty() && cron.stderr.is_empty(), "{cron}");
    assert_eq!(lab.changed_since(&before), [false; 3]);
}

#[test]
fn nodes_go_one_at_a_time_each_with_its_restarts_and_its_hook() {
    let lab = Lab::new();
    lab.ok("init");
    let (before, pods) = (lab.certificates(), schedulers(&lab));
    let hook =
        format!("echo $HOME $(grep -c restartedAt k/manifests/*) $DAYTWO_RESTART >>{}", lab.path("hooks").display());
    let run = lab.ok(&format!("-o json {RENEW} --restart --post-hook '{hook}'")).says("cp2: done (2 of 3)");
    assert_eq!((lab.changed_since(&before), restarts(&pods)), ([true; 3], [1; 3]));
    assert_eq!(row(&run.json(), "cp3")["report"]["restarted"], json!(["kube-scheduler"]));
    let line = |name| format!("{} 1 kube-controller-manager kube-scheduler\n", lab.node(name).root().display());
    assert_eq!(lab.read("hooks"), CONTROL_PLANES.map(line).concat());
    let said = |words| run.stderr.find(words).unwrap();
    assert!(said("cp1: done") < said("cp2: Renewing"));
    lab.ok("history").says("renewed certificates on cp1, cp2, cp3");
    lab.node("cp2").assert_pairs_match("after the run");
}

#[test]
fn the_first_failure_stops_the_run_and_the_same_command_goes_on_from_there() {
    let lab = Lab::new();
    let (before, pods) = (lab.certificates(), schedulers(&lab));
    pods[1].state().kubelet_runs = false;
    let report = lab.run(&format!("-o json {RENEW} --restart --timeout 1s")).exits(6).json();
    assert!(error_of(&report, "cp2").contains("kube-scheduler did not come back"), "{report}");
    assert!(error_of(&report, "cp3").contains("the run stopped at cp2"), "{report}");
    assert_eq!(lab.changed_since(&before), [true, true, false]);
    assert_eq!(row(&report, "cp3")["report"]["restart"], json!([]));

    pods[1].state().kubelet_runs = true;
    let halfway = lab.certificates();
    lab.ok(&format!("{RENEW} --restart")).says("which has dealt with cp1, cp2");
    assert_eq!((lab.changed_since(&halfway), restarts(&pods)), ([false, false, true], [1; 3]));
    // That run is over, so this is another.
    let done = lab.certificates();
    lab.ok(RENEW).never_says("Going on").says("daytwo certs restart --nodes cp1,cp2,cp3");
    assert_eq!(lab.changed_since(&done), [true; 3]);
    lab.ok(&format!("certs restart {ALL} --yes"));
    assert_eq!(restarts(&pods), [2; 3]);
}

#[test]
fn a_node_that_is_off_is_left_for_the_next_run() {
    let lab = Lab::new();
    let before = lab.certificates();
    lab.power_off("cp1");
    lab.run(RENEW).exits(6).says("cp1: ssh: connect to host cp1").says("1 of 4 nodes are not done: cp1");
    assert_eq!(lab.changed_since(&before), [false, true, true]);
    let report = lab.run("-o json certs renew all --nodes cp1 --yes").exits(1).json();
    assert!(error_of(&report, "cp1").starts_with("ssh: connect"));
    lab.at_login("cp1", "");
    let halfway = lab.certificates();
    lab.ok(RENEW);
    assert_eq!(lab.changed_since(&halfway), [true, false, false]);
}

#[test]
fn what_one_node_refuses_or_lacks_is_known_before_any_changes() {
    let (lab, other) = (Lab::new(), Pki::new());
    let before = lab.certificates();
    lab.node("cp3").remove("pki/ca.key");
    lab.run(&format!("certs renew apiserver {ALL} --yes")).exits(4).says("cp3: cannot renew apiserver");
    lab.run(&format!("certs restart kube-vip {ALL} --yes"))
        .exits(3)
        .says("none of the nodes that answered has kube-vip");
    lab.run(&format!("certs renew ca {ALL} --yes")).exits(4);
    lab.run(&format!("certs rollback --backup 1 {ALL} --yes")).exits(2);
    lab.run(&format!("{RENEW} --cert-dir nowhere")).exits(3).says("cp1: there is no kubeadm PKI");

    std::os::unix::fs::symlink("cp1", lab.path("hosts/alias")).unwrap();
    lab.run("certs renew all --nodes cp1,alias --yes").exits(4).says("lead to the same host");
    lab.node("w1").copy_from(&other, "pki/ca.crt kubelet.conf");
    lab.run(RENEW).exits(4).says("another cluster has w1");
    assert_eq!(lab.changed_since(&before), [false; 3]);

    lab.node("cp2").remove("super-admin.conf");
    let report = lab.json("certs renew super-admin.conf --nodes cp1,cp2 --yes");
    assert_eq!(
        ["cp1", "cp2"].map(|it| row(&report, it)["report"]["renewed"].clone()),
        [json!(["super-admin.conf"]), json!([])]
    );
}

#[test]
fn a_lone_host_is_judged_by_the_connection_s_ca() {
    let (lab, other) = (Lab::new(), Pki::new());
    other.rewrite("k/admin.conf", "server:", &format!("server: {}", lab.api.world().urls[0]));
    lab.ok(&format!("connect kubernetes --kubeconfig {}", other.path("k/admin.conf").display()));
    lab.run("certs renew all --nodes cp1 --yes").exits(4).says("another cluster has cp1").says("admin.conf");
}

#[test]
fn a_rollback_that_is_run_again_takes_no_node_further_back() {
    let lab = Lab::new();
    lab.ok(RENEW);
    a_day_passes(&lab);
    let first = lab.certificates();
    lab.ok(RENEW);
    let rollback = format!("certs rollback {ALL} --yes");
    lab.run(&format!("{rollback} --post-hook '[ $HOME != {} ]'", lab.node("cp2").root().display())).exits(6);
    assert_eq!(lab.changed_since(&first), [false, false, true]);
    let report = lab.json(&format!("{rollback} --post-hook true"));
    assert_eq!(lab.certificates(), first);
    assert_eq!(["cp1", "cp3"].map(|name| row(&report, name)["report"]["from"].clone()), [json!(null), json!(2)]);
    lab.ok(&format!("certs rollback --list {ALL}")).says("NODE").says("rollback");
}

/// Makes a node's backups a day older, which also keeps two runs from falling into one second.
fn age_backups(lab: &Lab, node: &str) {
    for backup in lab.node(node).json("certs rollback --list")["backups"].as_array().unwrap() {
        let index = format!("{}/backup.json", backup["path"].as_str().unwrap());
        let mut document: serde_json::Value = serde_json::from_str(&lab.node(node).read(&index)).unwrap();
        let time = OffsetDateTime::parse(document["time"].as_str().unwrap(), &Rfc3339).unwrap();
        document["time"] = json!((time - time::Duration::DAY).format(&Rfc3339).unwrap());
        lab.node(node).write(&index, document.to_string());
    }
}

fn a_day_passes(lab: &Lab) {
    CONTROL_PLANES.iter().for_each(|node| age_backups(lab, node));
}

#[test]
fn a_rollback_undoes_one_run_however_many_tries_that_took_and_no_other() {
    let lab = Lab::new();
    lab.ok("certs renew apiserver --nodes cp1 --yes");
    a_day_passes(&lab);
    let (before, renew) = (lab.certificates(), "certs renew all --nodes cp3,cp2 --yes");
    lab.power_off("cp3");
    lab.run(renew).exits(6);
    a_day_passes(&lab);
    lab.at_login("cp3", "");
    lab.ok("certs renew all --nodes cp2,cp3 --yes");
    lab.ok(&format!("certs rollback {ALL} --yes")).says("nothing is restored on cp1");
    assert_eq!(lab.certificates(), before);
    lab.ok(&format!("certs rollback {ALL} --yes"));
    assert_eq!(lab.changed_since(&before), [true, false, false]);
}

#[test]
fn a_rollback_that_a_node_missed_is_finished_once_in_whichever_way() {
    let rollback = format!("certs rollback {ALL} --yes");
    for between in ["certs rollback --nodes cp3 --yes", "certs restart --nodes cp1,cp2 --yes"] {
        let lab = Lab::new();
        lab.ok(RENEW);
        a_day_passes(&lab);
        let first = lab.certificates();
        lab.ok(RENEW);
        lab.power_off("cp3");
        lab.run(&rollback).exits(6);
        lab.at_login("cp3", "");
        lab.ok(between);
        lab.ok(&rollback);
        assert_eq!(lab.certificates(), first, "{between}");
    }
}

#[test]
fn after_another_renewal_an_unfinished_rollback_means_that_renewal() {
    let (lab, rollback) = (Lab::new(), format!("certs rollback {ALL} --yes"));
    lab.ok(RENEW);
    a_day_passes(&lab);
    lab.power_off("cp3");
    lab.run(&rollback).exits(6);
    lab.at_login("cp3", "");
    let before = lab.certificates();
    CONTROL_PLANES.iter().for_each(|node| drop(lab.node(node).ok("certs renew apiserver")));
    lab.ok(&rollback).never_says("Going on");
    assert_eq!(lab.certificates(), before);
}

#[test]
fn a_rollback_to_expired_certificates_needs_the_backup_s_number() {
    let lab = Lab::new();
    lab.node("cp2").apiserver_ends_in(-1);
    let expired = lab.certificates();
    lab.ok(RENEW);
    let run =
        lab.run(&format!("certs rollback {ALL} --yes")).exits(4).says("cp2: backup 1 has a certificate that expired");
    assert_eq!(lab.changed_since(&expired), [true; 3]);
    lab.paste(&format!("{} --yes", run.suggestion("--backup 1"))).exits(0);
    assert_eq!(lab.changed_since(&expired), [true, false, true]);
}

#[test]
fn a_node_that_a_run_left_unhealthy_stops_every_later_try_until_it_is_well() {
    let lab = Lab::new();
    let (before, pods) = (lab.certificates(), schedulers(&lab));
    let marker = lab.path("hook-ran");
    let line =
        format!("certs renew apiserver {ALL} --yes --timeout 3s --post-hook 'touch {}; sleep 1'", marker.display());
    std::thread::scope(|scope| {
        scope.spawn(|| {
            eventually("cp1's hook runs", 60, || marker.exists());
            pods[0].state().healthy = false;
        });
        lab.run(&line).exits(6).says("kube-scheduler is not healthy");
    });
    lab.run(&line).exits(6).says("cp1: see that it is healthy").says("the run stopped at cp1");
    assert_eq!(lab.changed_since(&before), [true, false, false]);
    pods[0].state().healthy = true;
    lab.ok(&line);
    assert_eq!(lab.changed_since(&before), [true; 3]);
}

#[test]
fn a_node_that_got_older_certificates_back_between_two_tries_is_renewed_again() {
    let lab = Lab::new();
    lab.power_off("cp3");
    lab.run(RENEW).exits(6);
    lab.node("cp1").apiserver_ends_in(200);
    lab.at_login("cp3", "");
    let halfway = lab.certificates();
    lab.ok(RENEW);
    assert_eq!(lab.changed_since(&halfway), [true, false, true]);
}

#[test]
fn a_node_that_was_unhealthy_before_goes_last() {
    let lab = Lab::new();
    let (before, pods) = (lab.certificates(), schedulers(&lab));
    pods[0].state().healthy = false;
    let run = lab.run(&format!("certs renew apiserver {ALL} --yes --restart --timeout 1s")).exits(6);
    run.says("cp1: not healthy now: kube-scheduler").says("the run stopped at cp1");
    assert_eq!(lab.changed_since(&before), [true; 3]);
}

#[test]
fn a_named_host_with_no_pki_costs_only_itself() {
    let lab = Lab::new();
    let before = lab.certificates();
    std::fs::remove_dir_all(lab.node("w1").path("k")).unwrap();
    lab.run(RENEW).exits(6).says("w1: there is no kubeadm PKI");
    assert_eq!(lab.changed_since(&before), [true; 3]);
}

#[test]
fn a_second_run_is_a_conflict_and_after_a_kill_the_same_command_finishes() {
    let lab = Lab::new();
    let (before, pods, line) = (lab.certificates(), schedulers(&lab), format!("{RENEW} --restart"));
    pods[1].state().kubelet_runs = false;
    let mut first = lab.command(&line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("cp2 is restarting", 60, || {
        lab.node("cp2").read("k/manifests/kube-scheduler.yaml").contains("restartedAt")
    });
    lab.run(&line).exits(5).says("cp1: another daytwo run holds");
    lab.run("certs restart kube-scheduler --nodes cp3 --yes").exits(5);

    first.kill().and_then(|()| first.wait()).unwrap();
    pods[1].state().kubelet_runs = true;
    lab.ok(&line);
    assert_eq!((lab.changed_since(&before), restarts(&pods)), ([true; 3], [1; 3]));
}

#[test]
fn ctrl_c_ends_the_wait_on_the_node_and_gives_the_report() {
    let lab = Lab::new();
    let pods = schedulers(&lab);
    pods[0].state().kubelet_runs = false;
    let child = lab
        .command(&format!("-o json {RENEW} --restart"))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    eventually("cp1 is restarting", 60, || {
        lab.node("cp1").read("k/manifests/kube-scheduler.yaml").contains("restartedAt")
    });
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), rustix::process::Signal::INT).unwrap();
    let report = Run::from_output(RENEW.into(), &child.wait_with_output().unwrap()).exits(6).json();
    assert!(error_of(&report, "cp1").contains("interrupted while waiting for kube-scheduler"), "{report}");
    assert_eq!(["cp1", "cp2"].map(|it| row(&report, it)["report"]["renewed"].as_array().unwrap().len()), [11, 0]);
}

#[test]
fn no_pod_restarts_while_another_node_has_the_turn() {
    let lab = Lab::new();
    let pods = schedulers(&lab);
    let line = "certs restart kube-scheduler --nodes cp1 --yes --timeout 1s";
    lab.node("cp1").rewrite("k/admin.conf", "server:", &format!("server: {}", lab.api.world().urls[0]));
    lab.api.world().leases.insert("daytwo-restart", ("cp3", "11:59:58"));
    lab.run(line).exits(6).says("another daytwo run is restarting cp3");
    assert_eq!(restarts(&pods), [0; 3]);
    lab.api.world().leases.insert("daytwo-restart", ("cp3", "11:00:00"));
    lab.ok(line);
    assert_eq!(restarts(&pods), [1, 0, 0]);
    assert_eq!(lab.api.writes()[0].body["spec"]["holderIdentity"], "cp1");
}

#[test]
fn a_synced_kubeconfig_gets_a_key_of_its_own() {
    let lab = Lab::new();
    let (copy, foreign) = (Pki::empty(), Pki::new());
    copy.copy_from(lab.node("cp1"), "admin.conf");
    let (path, before) = (copy.path("k/admin.conf"), copy.pair("admin.conf"));
    let run = Run::of(lab.command(&format!("{RENEW} --validity 500d")).env("KUBECONFIG", &path)).exits(0);
    assert_eq!(copy.pair("admin.conf"), before);
    let sync = format!("{} --yes", run.says("still holds the old credentials").suggestion("--sync-kubeconfig"));
    lab.paste(&format!("{sync} --dry-run")).exits(0).says("Would update");
    lab.paste(&sync).exits(0).says("Updated kubernetes-admin");
    let (certificate, key) = copy.pair("admin.conf");
    assert_eq!(days_left(&certificate), 500);
    assert!(key != before.1 && CONTROL_PLANES.iter().all(|name| lab.node(name).pair("admin.conf").1 != key));
    lab.paste(&sync).exits(0).never_says("Updated");
    lab.node("cp1").copy_from(&copy, "admin.conf");
    lab.node("cp1").ok("certs check-expiration");

    let before = foreign.read("k/admin.conf");
    lab.ok(&format!("{RENEW} --sync-kubeconfig {}", foreign.path("k/admin.conf").display())).says("embeds no copy");
    assert_eq!(foreign.read("k/admin.conf"), before);
}
