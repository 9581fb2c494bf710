//! Which tree a command finds, and what it tells the state file.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::pki::{Pki, copy_folder};
use super::static_pod::StaticPod;
use crate::common::{Run, Sandbox};

fn state(sandbox: &Sandbox, mut fields: Value) {
    fields["formatVersion"] = json!(1);
    sandbox.write(".local/state/daytwo/default.json", fields.to_string());
}

#[test]
fn the_flag_beats_the_configuration_which_beats_the_variable_which_beats_the_setting() {
    let sandbox = Sandbox::new().with_env("DAYTWO_CERT_DIR", "variable");
    state(&sandbox, json!({"settings": {"certDir": sandbox.path("setting")}}));
    sandbox.write("kubeadm.yaml", "kind: ClusterConfiguration\ncertificatesDir: configured");
    let looks_in = |sandbox: &Sandbox, flags: &str, folder: &str| {
        sandbox.run(&format!("certs check-expiration {flags}")).exits(3).says(&format!("/{folder}\n"));
    };
    looks_in(&sandbox, "--config kubeadm.yaml --cert-dir flag/", "flag");
    looks_in(&sandbox, "--config kubeadm.yaml --kubeconfig unused", "configured");
    looks_in(&sandbox, "", "variable");
    looks_in(&sandbox.without_env("DAYTWO_CERT_DIR"), "", "setting");
}

#[test]
fn kubeconfigs_are_in_the_parent_unless_told_otherwise() {
    let pki = Pki::new();
    Run::of(pki.command("certs check-expiration --cert-dir .").current_dir(pki.path("k/pki"))).exits(0);
    fs::rename(pki.path("k/pki"), pki.path("moved")).unwrap();
    pki.run("certs check-expiration --cert-dir moved").exits(11);
    pki.ok("certs renew all --cert-dir moved --kubeconfig-dir k");
    assert!(pki.path("k/.daytwo").is_dir());
}

#[test]
fn a_broken_state_file_stops_only_a_command_that_needs_it_for_the_directory() {
    let pki = Pki::new();
    pki.write(".local/state/daytwo/default.json", "{");
    pki.ok("certs renew apiserver --post-hook 'touch ran'").says("not added to the history");
    assert!(pki.path("ran").exists());
    Run::of(pki.command("certs check-expiration").env_remove("DAYTWO_CERT_DIR")).exits(1).says("state file");
}

#[test]
fn a_snapshot_has_no_default_directory_and_runs_no_hook() {
    let pki = Pki::new();
    state(&pki, json!({"snapshot": {"of": "prod", "taken": "2026-01-01T00:00:00Z"}}));
    Run::of(pki.command("certs check-expiration").env_remove("DAYTWO_CERT_DIR")).exits(3).says("snapshot");
    pki.ok("certs renew apiserver --post-hook 'touch ran'").says("snapshot");
    assert!(!pki.path("ran").exists());
}

#[test]
fn a_renewal_joins_the_history_only_when_there_is_a_state_file() {
    let pki = Pki::new();
    pki.ok("certs renew apiserver");
    assert!(!pki.state_path().exists());
    state(&pki, json!({}));
    pki.ok("certs renew all --if-expires-within 1d");
    pki.ok("certs renew etcd-peer --post-hook 'true SECRET'");
    let stored: Value = serde_json::from_str(&pki.read(".local/state/daytwo/default.json")).unwrap();
    let [entry] = stored["history"].as_array().unwrap().as_slice() else { panic!("{stored}") };
    assert_eq!((&entry["command"], &entry["outcome"]), (&json!("certs renew"), &json!("done")));
    assert!(
        entry["summary"].as_str().unwrap().starts_with("renewed etcd-peer") && !entry.to_string().contains("SECRET")
    );
}

#[test]
fn a_copy_never_writes_through_its_links_to_the_nodes_own_tree() {
    for linked in ["pki/apiserver.crt", "pki/etcd", "pki", "admin.conf", "manifests"] {
        let pki = Pki::new();
        let _pod = StaticPod::start(&pki, "kube-scheduler");
        pki.ok("certs renew all");
        copy_folder(&pki.path("k"), &pki.path("copy"));
        pki.ok("certs renew all --cert-dir copy/pki");
        fs::create_dir(pki.path("store")).unwrap();
        for tree in ["k", "copy"] {
            fs::rename(pki.path(tree).join(linked), pki.path("store").join(tree)).unwrap();
            symlink(pki.path("store/k"), pki.path(tree).join(linked)).unwrap();
        }
        let before = pki.files("store");
        for command in ["renew all", "renew apiserver --dry-run", "rollback", "restart scheduler --timeout 1s"] {
            pki.run(&format!("certs {command} --cert-dir copy/pki")).exits(4).says("cp -rL");
        }
        assert!(pki.files("store") == before, "{linked}");
        symlink("k", pki.path("alias")).unwrap();
        pki.ok("certs renew all --cert-dir alias/pki");
    }
}

#[test]
fn a_copy_never_restarts_another_pod_of_the_node_through_a_link() {
    let pki = Pki::new();
    copy_folder(&pki.path("k"), &pki.path("copy"));
    let own = pki.write("k/manifests/kube-vip.yaml", "metadata:\n  name: kube-vip\n");
    fs::create_dir_all(pki.path("copy/manifests")).unwrap();
    symlink(own, pki.path("copy/manifests/kube-vip.yaml")).unwrap();
    pki.run("certs restart kube-vip --timeout 1s --cert-dir copy/pki").exits(4).says("cp -rL");
    assert!(!pki.read("k/manifests/kube-vip.yaml").contains("restartedAt"));
}

#[test]
fn a_suggested_command_acts_on_the_tree_that_was_named() {
    let (pki, flags) = (Pki::new(), "--cert-dir k/pki --external-etcd");
    let _pod = StaticPod::start(&pki, "kube-scheduler");
    pki.apiserver_ends_in(20);
    let run = |command: &str| pki.run(&format!("certs {command} {flags}"));
    run("rollback").says(&format!("`daytwo certs rollback --list {flags}`"));
    run("renew scheduler.conf").says(&format!("certs restart {flags}`"));
    run("check-expiration").says(&format!("all --restart {flags}`")).says(&format!("certs restart {flags}`"));
    run("csr apiserver --out-dir out").says(&format!("--from-dir out --restart {flags}`"));
}

#[test]
fn every_change_joins_the_history_though_changes_are_blocked() {
    let pki = Pki::empty();
    state(&pki, json!({}));
    pki.ok("block set all -m freeze");
    pki.ok("certs init --node-name cp1 --key-algorithm ECDSA-P256");
    let _pod = StaticPod::start(&pki, "kube-scheduler");
    for line in ["csr apiserver --out-dir out", "renew scheduler.conf", "restart", "restart", "rollback"] {
        pki.ok(&format!("certs {line} --dry-run"));
        pki.ok(&format!("certs {line}"));
    }
    let history = pki.json("history");
    let commands: Vec<_> = history["history"].as_array().unwrap().iter().map(|entry| &entry["command"]).collect();
    assert_eq!(commands, ["block set", "certs init", "certs csr", "certs renew", "certs restart", "certs rollback"]);
}
