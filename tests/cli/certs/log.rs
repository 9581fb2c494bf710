//! What `-v` shows of the certs commands, and what it never does.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::pki::{LEAVES, Pki};
use super::static_pod::StaticPod;

/// Lines of each private key, as its PEM has them and as a kubeconfig does.
fn secrets(pki: &Pki) -> Vec<String> {
    let keys = LEAVES.iter().map(|name| pki.pair(name).1).chain([pki.read("k/pki/ca.key")]);
    keys.flat_map(|key| [key.lines().nth(1).unwrap().into(), STANDARD.encode(&key)[48..112].into()]).collect()
}

#[test]
fn it_names_the_directory_the_configuration_each_file_the_backup_and_each_restart() {
    let pki = Pki::new();
    let _pod = StaticPod::start(&pki, "kube-scheduler");
    pki.write("kubeadm.yaml", "kind: ClusterConfiguration");
    let line = "certs renew apiserver scheduler.conf --restart --config kubeadm.yaml";
    pki.ok(line).never_says("writing");
    let (log, root) = (pki.ok(&format!("-v {line}")).stderr, pki.root().canonicalize().unwrap());
    let (log, mut from) = (log.replace(root.to_str().unwrap(), ""), 0);
    for expected in [
        "reading the kubeadm configuration kubeadm.yaml",
        "using the PKI in /k/pki (from DAYTWO_CERT_DIR)",
        "backup 2 in /k/.daytwo/backups/000002",
        "writing /k/pki/apiserver.key",
        "writing /k/pki/apiserver.crt",
        "writing /k/scheduler.conf",
        "restarting kube-scheduler",
        "writing /k/manifests/kube-scheduler.yaml",
        "kube-scheduler has restarted and is healthy",
    ] {
        from += log[from..].find(expected).unwrap_or_else(|| panic!("no {expected:?} in its place in:\n{log}"));
    }
}

#[test]
fn it_shows_no_key() {
    let pki = Pki::empty();
    let mut shown = pki.ok("-vv certs init --node-name cp1 --key-algorithm ECDSA-P256").to_string();
    let mut hidden = secrets(&pki);
    pki.write("mine", pki.read("k/admin.conf"));
    for line in ["renew all --sync-kubeconfig mine", "csr all --reuse-key --out-dir out", "rollback", "scan k"] {
        shown += &pki.ok(&format!("-vv certs {line}")).to_string();
        hidden.extend(secrets(&pki));
    }
    // A YAML parser's own error would quote this line.
    pki.write("k/admin.conf", pki.read("k/admin.conf").replace("client-key-data: ", "client-key-data: [ \""));
    shown += &pki.run("-vv certs renew admin.conf").exits(1).to_string();
    shown += &pki.run("-vv certs check-expiration").exits(11).to_string();
    assert!(shown.contains("writing") && hidden.iter().all(|secret| !shown.contains(secret)), "{shown}");
}

#[test]
fn it_shows_the_cause_of_an_error() {
    let pki = Pki::new();
    let line = "certs renew all --config absent.yaml";
    pki.run(line).exits(1).never_says("caused by");
    pki.run(&format!("-v {line}")).exits(1).says("caused by: No such file or directory");
}
