//! Each command that `daytwo certs` suggests does its job when pasted, on the tree that was named.

use rcgen::KeyPair;

use super::pki::{Pki, authority, params, server};
use super::static_pod::StaticPod;
use crate::common::Run;

const TREE: &str = "--cert-dir \"it's a link/pki\"";

/// Only a flag leads to it, and that needs quotes.
fn tree() -> Pki {
    let pki = Pki::new().without_default();
    std::os::unix::fs::symlink("k", pki.path("it's a link")).unwrap();
    pki
}

fn run(pki: &Pki, line: &str) -> Run {
    pki.run(&format!("certs {line} {TREE}"))
}

/// Pastes all that `line` suggests, after which the check must pass.
#[track_caller]
fn follow(pki: &Pki, line: &str) {
    let first = run(pki, line);
    assert!(!first.suggestions().is_empty(), "{first}");
    for command in first.suggestions() {
        pki.paste(&command).exits(0);
    }
    run(pki, "check-expiration").exits(0);
}

#[test]
fn a_check_s_advice_mends_the_tree() {
    let pki = tree();
    let faults: [&dyn Fn(); 5] = [
        &|| pki.apiserver_ends_in(-1),
        &|| pki.remove("pki/etcd/peer.key"),
        &|| drop(run(&pki, "renew kubelet.conf --validity 1d").exits(0)),
        &|| pki.rewrite("k/scheduler.conf", "server:", "server: https://[fd00::1]:6443"),
        &|| pki.rewrite("k/admin.conf", "server:", "server: https://api.example.com"),
    ];
    for fault in faults {
        fault();
        follow(&pki, "check-expiration");
    }
}

#[test]
fn a_renewal_s_advice_finishes_its_work() {
    let pki = tree();
    let _pod = StaticPod::start(&pki, "kube-scheduler");
    follow(&pki, "renew all");
    run(&pki, "renew scheduler.conf").exits(0);
    follow(&pki, "check-expiration");

    let mut early = server("kube-apiserver", 700);
    early.not_before = params("", 335).not_after;
    pki.forge_apiserver(&early, &KeyPair::generate().unwrap());
    follow(&pki, "renew all --if-expires-within 30d");

    pki.write(
        "kubeadm.yaml",
        "kind: ClusterConfiguration\napiVersion: kubeadm.k8s.io/v1beta4\napiServer: {certSANs: ['*.a.test']}",
    );
    follow(&pki, "renew apiserver --config kubeadm.yaml");
    run(&pki, "renew apiserver --config kubeadm.yaml").never_says("lacks");
    follow(&pki, "rollback --backup 99");
}

#[test]
fn the_way_through_an_external_ca_leads_to_a_kubelet_s_own_folder() {
    let pki = tree();
    run(&pki, "renew kubelet.conf --validity 1d").exits(0);
    let ((certificate, key), ca) = (pki.pair("kubelet.conf"), pki.ca());
    let file = pki.write("kubelet/current.pem", certificate + &key);
    for field in ["client-certificate", "client-key"] {
        pki.rewrite("k/kubelet.conf", &format!("{field}-data"), &format!("{field}: {}", file.display()));
    }
    pki.remove("pki/ca.key");
    let requested = pki.paste(&run(&pki, "check-expiration").suggestion("csr")).exits(0);

    let mut answer = params("system:node:cp1", 300);
    answer.distinguished_name.push(rcgen::DnType::OrganizationName, "system:nodes");
    answer.key_usages = vec![rcgen::KeyUsagePurpose::DigitalSignature];
    answer.extended_key_usages = vec![rcgen::ExtendedKeyUsagePurpose::ClientAuth];
    let key = KeyPair::from_pem(&pki.read("requests/kubelet.conf.key")).unwrap();
    pki.write("requests/answer.crt", answer.signed_by(&key, &ca).unwrap().pem());
    run(&pki, "import apiserver --from-dir requests").exits(3).says("no signed certificate for apiserver");
    pki.paste(&requested.suggestion("import")).exits(0);
    run(&pki, "check-expiration").exits(0);
}

#[test]
fn no_renewal_is_suggested_under_a_ca_that_has_expired() {
    let (pki, mut ca) = (tree(), authority("kubernetes"));
    pki.apiserver_ends_in(-1);
    ca.not_after = params("", -1).not_after;
    pki.write("k/pki/ca.crt", ca.self_signed(&KeyPair::from_pem(&pki.read("k/pki/ca.key")).unwrap()).unwrap().pem());
    let check = run(&pki, "check-expiration").exits(11);
    assert_eq!(check.suggestions().len(), 1);
    pki.paste(&check.suggestion("ca extend")).exits(0);
    pki.paste(&run(&pki, "check-expiration").exits(11).suggestion("renew")).exits(0);
    run(&pki, "check-expiration").exits(0);
}
