//! Real servers, running on what daytwo wrote.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::select;

use super::damage::{Part, damages, runner};
use super::lab::{CONFIG, Lab};
use super::pki::{Pki, codes, entry};
use crate::common::{DAYTWO, Run, eventually};

const TIMEOUT_SECONDS: u64 = 180;

/// Asked with openssl, so that `--probe` is not its own witness.
fn serves(lab: &Lab, port: u16, name: &str) -> bool {
    let client = "-cert k/pki/etcd/healthcheck-client.crt -key k/pki/etcd/healthcheck-client.key";
    let shown = lab.inside(&format!("timeout 10 openssl s_client -connect 127.0.0.1:{port} {client}"));
    shown.stdout.contains(lab.pair(name).0.trim())
}

fn kubectl_works(lab: &Lab) {
    eventually("kubectl lists the node", TIMEOUT_SECONDS, || lab.inside("kubectl get nodes").stdout.contains("cp1"));
}

#[test]
fn running_servers_take_three_renewals_then_restart_and_kubeadm_carries_on() {
    let lab = Lab::by_kubeadm("RSA-2048");
    lab.script("kube-lab", "up k").exits(0);
    for _ in 0..3 {
        lab.daytwo("certs renew all").exits(0);
        // Under the minute after which the API server rereads its files unasked.
        eventually("the API server serves the renewal", 30, || serves(&lab, 6443, "apiserver"));
        eventually("etcd serves the renewal", TIMEOUT_SECONDS, || serves(&lab, 2379, "etcd-server"));
        kubectl_works(&lab);
    }
    eventually("the probe agrees", TIMEOUT_SECONDS, || lab.daytwo("certs check-expiration --probe").code == Some(0));

    lab.script("kube-lab", "down k").exits(0);
    assert_eq!(
        codes(&lab.daytwo("-o json certs check-expiration --probe").exits(10).json(), "apiserver"),
        ["probe-failed"]
    );
    lab.script("kube-lab", "up k").exits(0);
    kubectl_works(&lab);
    lab.inside(&format!("kubeadm certs check-expiration {CONFIG}")).exits(0).never_says("MISSING");
    lab.inside(&format!("kubeadm certs renew all {CONFIG}")).exits(0);
    lab.daytwo("certs check-expiration").exits(0);
    kubectl_works(&lab);
}

#[test]
fn servers_start_on_a_new_tree() {
    let lab = Lab(Pki::empty());
    lab.copy_from(&Lab::by_kubeadm("ECDSA-P256"), "kubeadm.yaml");
    lab.ok("certs init --config k/kubeadm.yaml");
    lab.script("kube-lab", "up k").exits(0);
    kubectl_works(&lab);
    for (kubeconfig, user) in [
        ("controller-manager.conf", "system:kube-controller-manager"),
        ("scheduler.conf", "system:kube-scheduler"),
        ("kubelet.conf", "system:node:cp1"),
    ] {
        lab.inside(&format!("kubectl --kubeconfig k/{kubeconfig} auth whoami")).exits(0).says(user);
    }
    lab.daytwo("certs check-expiration --probe").exits(0);
}

#[test]
fn a_damaged_kubeconfig_is_ok_only_if_kubectl_and_the_api_server_accept_each_other() {
    let (lab, another_cluster) = (Lab::by_kubeadm("ECDSA-P256"), Pki::new());
    lab.script("kube-lab", "up k").exits(0);
    let (healthy, called_ok) = (lab.read("k/admin.conf"), Cell::new(0));
    let mut parts = Part::of("admin.conf");
    parts.retain(|part| !matches!(part, Part::Ca(_)));
    let outcome = runner(200).run(&(select(parts), damages()), |(part, damage)| {
        lab.write("k/admin.conf", &healthy);
        damage.apply(&lab, part, &another_cluster);
        let report = lab.daytwo("-o json certs check-expiration").json();
        let (row, kubectl) = (entry(&report, "admin.conf"), lab.inside("kubectl auth whoami"));
        let works = kubectl.code == Some(0) && kubectl.stdout.contains("kubernetes-admin");
        prop_assert!(row["status"] != "ok" || works, "{row}, but {kubectl}");
        // Go never looks at the public half that a private key carries along. OpenSSL does, so that is damage still.
        let has_damaged_key = codes(&report, "admin.conf") == ["key-damaged"];
        prop_assert!(row["status"] != "critical" || has_damaged_key || !works, "a false alarm: {row}");
        called_ok.set(called_ok.get() + u32::from(row["status"] == "ok"));
        Ok(())
    });
    outcome.unwrap();
    assert!((10..90).contains(&called_ok.get()), "too few of one kind: {called_ok:?}");
}

#[test]
fn a_kubeconfig_that_was_edited_by_hand_is_ok_exactly_when_kubectl_can_use_it() {
    let lab = Lab::by_kubeadm("ECDSA-P256");
    lab.script("kube-lab", "up k").exits(0);
    let healthy = lab.read("k/admin.conf");
    lab.write("admin.key", lab.pair("admin.conf").1);
    lab.shell(
        "openssl x509 -x509toreq -in k/pki/ca.crt -signkey k/pki/ca.key -out ca.csr
         openssl x509 -req -in ca.csr -signkey k/pki/ca.key -days 999 -out v1.crt; openssl x509 -in v1.crt -text",
    )
    .exits(0)
    .says("Version: 1");
    let data =
        |field: &str, command: &str| format!("s|{field}-data: .*|{field}-data: '\"$({command} | base64 -w0)\"'|");
    for (edit, works) in [
        ("s|https://||".into(), false),
        ("s|https://|http://|".into(), false),
        ("s|^- context:|&\\n    namespace: \"2024\"|".into(), true),
        ("s|^- context:|&\\n    namespace: 2024|".into(), false),
        ("s|^  user:|&\\n    tokenFile: gone|".into(), false),
        ("s|certificate-authority-data|Certificate-Authority-Data|".into(), false),
        (data("client-key", "openssl ec -in admin.key -no_public"), true),
        (data("client-key", "openssl ec -in admin.key -param_enc explicit"), false),
        (data("certificate-authority", "cat v1.crt"), true),
        (data("certificate-authority", "cat k/pki/apiserver.crt"), true),
    ] {
        lab.write("k/admin.conf", &healthy);
        lab.shell(&format!("sed -i '{edit}' k/admin.conf")).exits(0);
        assert_ne!(lab.read("k/admin.conf"), healthy);
        let (kubectl, check) = (lab.inside("kubectl auth whoami"), lab.daytwo("certs check-expiration"));
        assert_eq!((kubectl.code == Some(0), check.code == Some(0)), (works, works), "{edit}: {kubectl}{check}");
    }
    lab.shell("cp v1.crt k/pki/ca.crt").exits(0);
    lab.daytwo("certs renew all").exits(0);
    lab.daytwo("certs check-expiration").exits(0);
    kubectl_works(&lab);
}

#[test]
fn a_closed_port_excuses_etcd_s_restart_only_if_its_manifest_names_that_port() {
    let pki = Pki::new();
    for (flag, code) in [("--config-file=/etc/etcd.yaml", 4), ("--listen-client-urls=https://127.0.0.1:2379", 0)] {
        let containers = format!("  containers:\n  - command: [etcd, '{flag}']\n");
        pki.write("k/manifests/etcd.yaml", format!("metadata:\n  name: etcd\nspec:\n{containers}"));
        // The port that is guessed is etcd's default, so this needs a network of its own.
        let script = "ip link set lo up; \"$0\" certs restart etcd --dry-run";
        Run::of(pki.program("unshare").args(["--net", "bash", "-euc", script, DAYTWO])).exits(code);
    }
}
