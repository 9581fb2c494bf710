//! Real servers, running on what daytwo wrote.

use super::lab::{CONFIG, Lab};
use super::pki::{Pki, codes, entry};
use crate::common::{DAYTWO, eventually};

const PATIENCE: u64 = 180;

/// Asked with openssl, so that `--probe` is not its own witness.
fn serves(lab: &Lab, port: u16, name: &str) -> bool {
    let client = "-cert k/pki/etcd/healthcheck-client.crt -key k/pki/etcd/healthcheck-client.key";
    let shown = lab.inside(&format!("timeout 10 openssl s_client -connect 127.0.0.1:{port} {client}"));
    shown.stdout.contains(lab.pair(name).0.trim())
}

fn kubectl_works(lab: &Lab) {
    eventually("kubectl lists the node", PATIENCE, || lab.inside("kubectl get nodes").stdout.contains("cp1"));
}

#[test]
fn running_servers_take_three_renewals_then_restart_and_kubeadm_carries_on() {
    let lab = Lab::by_kubeadm("RSA-2048");
    lab.script("kube-lab", "up k").exits(0);
    for _ in 0..3 {
        lab.daytwo("certs renew all").exits(0);
        // Under the minute after which the API server rereads its files unasked.
        eventually("the API server serves the renewal", 30, || serves(&lab, 6443, "apiserver"));
        eventually("etcd serves the renewal", PATIENCE, || serves(&lab, 2379, "etcd-server"));
        kubectl_works(&lab);
    }
    eventually("the probe agrees", PATIENCE, || lab.daytwo("certs check-expiration --probe").code == Some(0));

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

/// The controller manager starts on an expired certificate, so its lease proves that it got the new one.
#[test]
fn servers_start_on_a_new_tree_and_a_kubelet_restarts_the_controller_manager_after_a_killed_run() {
    let lab = Lab(Pki::empty());
    lab.copy_from(&Lab::by_kubeadm("ECDSA-P256"), "kubeadm.yaml");
    lab.ok("certs init --config k/kubeadm.yaml");
    lab.ok("certs renew controller-manager.conf --validity 1s");
    lab.script("kube-lab", "up k").exits(0);
    kubectl_works(&lab);
    lab.script("kubelet-lab", "up k").exits(0);
    let leader = || {
        let lease = "kubectl -n kube-system get lease kube-controller-manager --ignore-not-found";
        lab.inside(&format!("{lease} -o jsonpath={{.spec.holderIdentity}}")).stdout
    };
    assert_eq!(leader(), "");

    let cron = "--quiet certs renew all --if-expires-within 30d --restart --timeout 3m";
    let manifest = lab.path("k/manifests/.kube-controller-manager.yaml.daytwo-tmp").display().to_string();
    let daytwo = shlex::try_quote(DAYTWO).unwrap();
    let killed =
        lab.inside(&format!("strace -f -o /dev/null -P {manifest} -e inject=openat:signal=KILL {daytwo} {cron}"));
    assert_ne!(killed.code, Some(0), "{killed}");
    let report = lab.daytwo("-o json certs check-expiration").exits(10).json();
    assert_eq!(
        codes(&report, "controller-manager.conf"),
        ["restart-owed"],
        "{}",
        entry(&report, "controller-manager.conf")
    );

    let paid = lab.daytwo(&format!("-o json {cron}")).exits(0).json();
    assert_eq!(
        (paid["renewed"].to_string(), paid["restarted"].to_string()),
        ("[]".into(), r#"["kube-controller-manager"]"#.into())
    );
    eventually("the controller manager holds its lease", PATIENCE, || !leader().is_empty());
    lab.daytwo("certs check-expiration").exits(0);

    lab.daytwo("certs renew controller-manager.conf --restart --timeout 3m")
        .exits(0)
        .says("Restarted: kube-controller-manager");
}
