//! The runs whose exit codes and reports are pinned: each command as a dry run, a success and a failure.

use std::fs;

use serde_json::json;

use super::reports::Reports;
use crate::certs::nodes::rotate::Running;
use crate::certs::pki::Pki;
use crate::certs::static_pod::StaticPod;
use crate::common::Sandbox;
use crate::etcd::BACKUP;
use crate::etcd::members::with_databases;
use crate::etcd::restore::with_stopped_members;
use crate::kubernetes::fake::Fake;
use crate::kubernetes::rook::with_stuck_pods;
use crate::nodes::maintenance::converged;
use crate::storage::connected::{CONNECT, fixture, with_fake_ceph};
use crate::swarm::daemon::{Daemon, Reply};

pub const FILES: [&str; 12] = [
    "state",
    "nodes",
    "osds",
    "certs",
    "authorities",
    "swarm",
    "kubernetes",
    "ceph",
    "rook",
    "etcd",
    "maintenance",
    "daemons",
];

#[test]
fn state_commands_report_as_released() {
    let (sandbox, mut reports) = (Sandbox::new(), Reports::default());
    sandbox.write("inventory.yaml", include_str!("../../fixtures/inventory.yaml"));
    reports.run(
        &sandbox,
        "history # no state file
        status # no state file
        no-such-command
        init --dry-run
        init
        init # again
        import inventory.yaml --dry-run
        import inventory.yaml
        import absent.yaml
        config set ha-space a --dry-run
        config set space.a 10.0.0.0/24
        config set no-such-key 1
        config get space.a
        config get ha-space
        config ls
        config unset space.a --dry-run
        config unset space.a
        config unset no-such-key
        block set all --dry-run
        block set all -m why
        block set remove
        block set nothing
        block ls
        node promote w1 # blocked
        status # blocked
        block unset all --dry-run
        block unset all
        block unset all # again
        snapshot copy.json --dry-run
        snapshot copy.json
        snapshot inventory.yaml
        status --state copy.json
        disconnect nodes
        history
        history -o prometheus
        clusters
        completions bash
        completions nothing
        demo
        demo inventory.yaml",
    );
    sandbox.write(".local/state/daytwo/default.json", "{");
    reports.run(&sandbox, "clusters # damaged\n config ls # damaged\n block ls # damaged\n status # damaged");
    reports.assert_as_released("state");
}

#[test]
fn node_commands_report_as_released() {
    let (sandbox, mut reports) = (Sandbox::with_inventory(), Reports::default());
    sandbox.ok("certs init --cert-dir pki --node-name cp1 --key-algorithm ECDSA-P256");
    reports.run(
        &sandbox,
        "node ls
        node ls -q
        node inspect cp1 --pretty
        node ls -f colour=red
        node inspect cp1
        node inspect absent
        node ps w4
        node ps absent
        node add w5 --dry-run
        node add w5 --address 10.0.0.6 --label a=b --cert pki/apiserver.crt
        node add w5 # again
        node update w5 --availability pause --dry-run
        node update w5 --availability drain --wait --label-add c=d --label-rm a
        node update w5 --status down --address 10.0.0.7
        node update w5 --label-add e --if-version 999
        node rm w5 --dry-run
        node rm w5
        node rm w1
        node blacklist
        node promote w1 --dry-run
        node promote w1
        node promote absent
        node demote w1 --dry-run
        node demote w1
        node demote cp1
        ha enable --dry-run
        ha enable -n 2
        ha enable
        ha enable -n 5 --new --constraints cores=2
        node retire w4 --dry-run
        node retire w4
        node retire w1
        node retire w1 --ignore-storage
        status
        status --fail-on never
        status -o prometheus
        history",
    );
    reports.assert_as_released("nodes");
}

#[test]
fn osd_commands_report_as_released() {
    let (sandbox, mut reports) = (Sandbox::with_inventory(), Reports::default());
    reports.run(
        &sandbox,
        "osd hold 3 --dry-run
        osd hold 3
        osd hold 99
        osd ls
        osd list
        osd ls --cluster absent
        osd upgrade --to 18.2.7 --dry-run
        osd upgrade --to 18.2.7 --limit 2
        osd upgrade --to 17.2.8
        osd upgrade
        osd release 3 --dry-run
        osd release 3
        osd release 99
        osd upgrade --to 18.2.7 --finalize
        osd upgrade --restart --roll again
        history",
    );
    reports.assert_as_released("osds");
}

#[test]
fn certificate_commands_report_as_released() {
    let (pki, mut reports) = (Pki::empty(), Reports::default());
    reports.run(
        &pki,
        "certs check-expiration # no PKI
        certs init --node-name cp1 --dry-run
        certs init --node-name cp1 --key-algorithm ECDSA-P256
        certs init --node-name cp1 # again
        certs rollback # no backup",
    );
    fs::copy(pki.path("k/pki/apiserver.crt"), pki.path("first.crt")).unwrap();
    fs::copy(pki.path("k/pki/apiserver.key"), pki.path("first.key")).unwrap();
    let _pod = StaticPod::start(&pki, "kube-scheduler");
    reports.run(
        &pki,
        "certs check-expiration
        certs check-expiration -o prometheus
        certs check-expiration --warn 2y
        certs check-expiration --warn 3y --critical 2y
        certs scan k/pki
        certs scan k/pki -o prometheus
        certs scan k/pki --warn 2y
        certs scan absent
        certs renew all --dry-run
        certs renew all --if-expires-within 1d
        certs renew apiserver scheduler.conf
        certs renew nothing
        certs restart --dry-run
        certs restart
        certs restart etcd
        certs renew scheduler.conf --restart --post-hook true
        certs csr apiserver --out-dir out --dry-run
        certs csr apiserver --out-dir out
        certs csr apiserver --out-dir out # again
        certs import apiserver --cert first.crt
        certs import apiserver --cert first.crt --key first.key --dry-run
        certs import apiserver --cert first.crt --key first.key
        certs rollback --list
        certs rollback --dry-run
        certs rollback
        certs renew admin.conf --post-hook false
        status",
    );
    pki.apiserver_ends_in(-1);
    pki.remove("pki/ca.key pki/etcd/peer.crt pki/etcd/server.key");
    pki.write("k/pki/front-proxy-client.crt", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");
    reports.run(
        &pki,
        "certs check-expiration # damaged
        certs scan k/pki # damaged
        certs renew all # damaged
        certs renew apiserver # external CA",
    );
    reports.assert_as_released("certs");
}

#[test]
fn commands_on_swarm_report_as_released() {
    let (sandbox, mut reports) = (Sandbox::new(), Reports::default());
    reports.run(&sandbox, "connect swarm # no daemon");
    let daemon = Daemon::start(&sandbox, "first");
    let sandbox = sandbox.with_env("DOCKER_HOST", &daemon.host);
    reports.run(
        &sandbox,
        "connect swarm --dry-run
        connect swarm
        connect swarm --context absent
        node ls
        node ps node1
        node update node1 --label-add a=b
        node add other
        status
        clusters",
    );
    daemon.with(|daemon| daemon.writes = vec![Reply::HangUp]);
    reports.run(&sandbox, "node update node1 --label-add c=d\n disconnect nodes --dry-run\n disconnect nodes");
    reports.assert_as_released("swarm");
}

#[test]
fn commands_on_kubernetes_report_as_released() {
    let (fake, sandbox, mut reports) = (Fake::start(), Sandbox::new(), Reports::default());
    sandbox.ok("certs init --cert-dir pki --node-name cp1 --key-algorithm ECDSA-P256");
    sandbox.write("config", fake.kubeconfig(&json!({})));
    reports.run(
        &sandbox,
        "connect kubernetes
        connect kubernetes --kubeconfig config --cert-dir pki --dry-run
        connect kubernetes --kubeconfig config --cert-dir pki
        node ls
        status
        ha enable --dry-run
        ha enable -n 5 --yes
        node update w1 --availability pause
        node promote w1
        node retire cp3
        node retire cp3 --dry-run
        node demote cp3 --dry-run
        node rm w1 --force
        clusters",
    );
    fake.inject(|request, _| request.line.ends_with("/member/remove").then_some(None));
    reports.run(&sandbox, "node retire cp3 --yes # no reply from etcd");
    fake.inject(|_, _| None);
    reports.run(&sandbox, "node retire cp3 --yes");
    reports.assert_as_released("kubernetes");
}

#[test]
fn commands_on_ceph_report_as_released() {
    let (sandbox, mut reports) = (with_fake_ceph(), Reports::default());
    reports.run(
        &sandbox,
        "connect ceph --command false
        connect ceph --command 'sh fake/ceph' --dry-run
        connect ceph --command 'sh fake/ceph'
        osd ls
        osd upgrade --restart --only 0 --restart-with true --dry-run
        osd upgrade --restart --only 0 --restart-with true
        status
        status --heal --dry-run
        osd upgrade --restart --only 0 --restart-with false --yes --timeout 1s",
    );
    sandbox.write("fake/status", fixture("status-degraded"));
    reports.run(&sandbox, "status # degraded\n status -o prometheus\n clusters\n disconnect storage");
    reports.assert_as_released("ceph");
}

#[test]
fn commands_on_rook_report_as_released() {
    let ((_fake, sandbox), mut reports) = (with_stuck_pods("degraded", &["mon-a"]), Reports::default());
    reports.run(&sandbox, "status --heal --dry-run\n status --heal\n clusters");
    reports.assert_as_released("rook");
}

#[test]
fn ca_commands_report_as_released() {
    let mut reports = Reports::default();
    reports.run(
        &Pki::new(),
        "certs ca extend all --validity 20y --dry-run
        certs ca extend all --validity 20y
        certs ca extend all",
    );
    reports.run(
        &Running::new(),
        "certs ca extend front-proxy-ca --validity 20y --nodes all --yes
        certs ca rotate status # none
        certs ca rotate switch --yes # none
        certs ca rotate start front-proxy-ca --dry-run
        certs ca rotate start front-proxy-ca --yes
        certs ca rotate status
        certs ca rotate switch --yes
        certs ca rotate abort --dry-run
        certs ca rotate finish --yes",
    );
    reports.assert_as_released("authorities");
}

#[test]
fn etcd_commands_report_as_released() {
    let ((_fake, sandbox, databases), mut reports) = (with_databases([900; 3], [100, 100, 900]), Reports::default());
    reports.run(
        &sandbox,
        "etcd status
        etcd status -o prometheus
        etcd backup
        etcd backup --out-dir out --dry-run
        etcd defrag --dry-run
        etcd defrag --if-wasted 30%",
    );
    databases.lock().unwrap().is_full = true;
    reports.run(&sandbox, "etcd status # full\n etcd defrag # full");

    let lab = with_stopped_members();
    reports.run(
        &lab,
        &format!(
            "etcd verify {BACKUP}
            etcd verify {BACKUP}/backup.json
            etcd verify absent
            etcd restore {BACKUP} --dry-run
            ha recover --lost cp2,cp3 --yes
            etcd restore {BACKUP} --yes --timeout 1s"
        ),
    );
    ["cp2", "cp3"].iter().for_each(|node| lab.power_off(node));
    reports.run(&lab, "ha recover --lost cp2,cp3 --dry-run");
    reports.assert_as_released("etcd");
}

#[test]
fn maintenance_commands_report_as_released() {
    let mut reports = Reports::default();
    reports.run(
        &converged(),
        "node reboot --all --dry-run
        node reboot --all --yes
        node maintenance start m2 --dry-run
        node maintenance start m2 -m why
        node maintenance start m3
        node inspect m2
        node reboot --all --dry-run # m2 in maintenance
        node maintenance end m2 --dry-run
        node maintenance end m2
        node maintenance end absent",
    );
    reports.assert_as_released("maintenance");
}

#[test]
fn upgrades_of_all_daemons_report_as_released() {
    let (sandbox, mut reports) = (with_fake_ceph(), Reports::default());
    sandbox.ok(CONNECT);
    reports.run(
        &sandbox,
        "osd upgrade --to 18.2.7 --include mon,mgr,mds --dry-run
        osd upgrade --to 18.2.7 --include mon --restart-with true --restart-daemon-with false --yes --timeout 1s
        snapshot copy.json
        osd upgrade --to 18.2.7 --include mon,mgr,mds --state copy.json",
    );
    reports.assert_as_released("daemons");
}
