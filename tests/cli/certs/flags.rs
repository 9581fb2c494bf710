//! A check follows the manifests' flags to the files that are really in use.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rcgen::{CertificateParams, KeyPair, SanType};

use super::acceptance::{critical, manifest, rotate_kubelet};
use super::pki::{Pki, codes, params, server};

const CHECK: &str = "-o json certs check-expiration";
/// As a node's manifests name it, also in a copy.
const PKI: &str = "/etc/kubernetes/pki";

fn api_server(pki: &Pki, flags: &[&str]) {
    let flags: Vec<_> = flags.iter().map(|flag| format!("'{}'", flag.replace("PKI", PKI))).collect();
    manifest(pki, "kube-apiserver", &flags.join(", "));
}

fn write_custom_pair(pki: &Pki, params: &CertificateParams) {
    let key = KeyPair::generate().unwrap();
    pki.write("k/pki/custom.crt", params.signed_by(&key, &pki.ca()).unwrap().pem());
    pki.write("k/pki/custom.key", key.serialize_pem());
}

#[test]
fn a_node_that_runs_etcd_and_has_lost_its_folder_does_not_pass_for_one_with_an_external_etcd() {
    let pki = Pki::new();
    std::fs::remove_dir_all(pki.path("k/pki/etcd")).unwrap();
    pki.ok(CHECK);
    api_server(&pki, &["--etcd-cafile=PKI/etcd/ca.crt"]);
    assert_eq!(codes(&critical(&pki), "apiserver-etcd-client"), ["ca-problem"]);
    manifest(&pki, "etcd", "--name=cp1");
    assert_eq!(codes(&critical(&pki), "etcd-server"), ["missing"]);
}

#[test]
fn a_certificate_in_place_of_kubeadm_s_has_a_row() {
    let pki = Pki::new();
    api_server(&pki, &["--tls-cert-file=PKI/custom.crt", "--tls-private-key-file=PKI/custom.key"]);
    let name = "kube-apiserver--tls-cert-file";
    assert_eq!(codes(&critical(&pki), name), ["missing"]);
    write_custom_pair(&pki, &server("api", -1));
    assert_eq!(codes(&critical(&pki), name), ["expired"]);
    write_custom_pair(&pki, &server("api", 99));
    assert!(codes(&pki.ok(CHECK).json(), name).is_empty());
    pki.rewrite("k/scheduler.conf", "server:", "server: https://192.0.2.7:6443");
    let report = critical(&pki);
    assert_eq!((codes(&report, name), codes(&report, "apiserver")), (vec!["san-missing"], vec![]));
}

#[test]
fn a_kubeconfig_is_judged_by_the_certificate_that_is_served_under_its_name() {
    let (pki, public) = (Pki::new(), Pki::new());
    let mut named = params("api", 99);
    named.subject_alt_names = vec![SanType::DnsName("api.example.com".try_into().unwrap())];
    write_custom_pair(&public, &named);
    pki.copy_from(&public, "pki/custom.crt pki/custom.key");
    api_server(&pki, &["--tls-sni-cert-key=PKI/custom.crt,PKI/custom.key"]);
    pki.ok(CHECK);
    pki.rewrite("k/admin.conf", "server:", "server: https://api.example.com:6443");
    assert_eq!(codes(&critical(&pki), "kube-apiserver--tls-sni-cert-key-1"), ["wrong-issuer"]);
    for trusted in ["k/pki/ca.crt", "k/pki/custom.crt"] {
        let ca_data = format!("certificate-authority-data: {}", STANDARD.encode(public.read(trusted)));
        pki.rewrite("k/admin.conf", "certificate-authority-data", &ca_data);
        pki.ok(CHECK);
    }
}

#[test]
fn a_client_must_be_one_that_its_server_is_told_to_accept() {
    let pki = Pki::new();
    pki.write("k/pki/both.crt", pki.read("k/pki/front-proxy-ca.crt") + &pki.read("k/pki/ca.crt"));
    api_server(&pki, &["--client-ca-file=PKI/both.crt", "--requestheader-allowed-names=a,front-proxy-client"]);
    pki.ok(CHECK);
    for (flag, name, code) in [
        ("--client-ca-file=PKI/gone.crt", "admin.conf", "ca-problem"),
        ("--client-ca-file=PKI/front-proxy-ca.crt", "scheduler.conf", "wrong-issuer"),
        ("--requestheader-client-ca-file=PKI/ca.crt", "front-proxy-client", "wrong-issuer"),
        ("--requestheader-allowed-names=aggregator", "front-proxy-client", "rejected"),
        ("--etcd-cafile=PKI/ca.crt", "etcd-server", "wrong-issuer"),
    ] {
        api_server(&pki, &[flag]);
        assert_eq!(codes(&critical(&pki), name), [code], "{flag}");
    }
}

#[test]
fn the_kubelet_must_have_a_ca_that_verifies_the_api_server() {
    let pki = Pki::new();
    rotate_kubelet(&pki);
    let trust =
        |file| pki.write("kubelet/config.yaml", format!("authentication: {{x509: {{clientCAFile: {PKI}/{file}}}}}"));
    trust("ca.crt");
    pki.ok(CHECK);
    trust("gone.crt");
    assert_eq!(codes(&critical(&pki), "kubelet.conf"), ["ca-problem"]);
    trust("front-proxy-ca.crt");
    assert_eq!(codes(&critical(&pki), "apiserver-kubelet-client"), ["wrong-issuer"]);
}

#[test]
fn the_api_server_must_have_the_address_by_which_pods_connect() {
    let pki = Pki::new();
    api_server(&pki, &["--service-cluster-ip-range=10.96.0.0/12,fd00::/108"]);
    pki.ok(CHECK);
    api_server(&pki, &["--service-cluster-ip-range=10.43.0.0/16"]);
    pki.run("certs check-expiration").exits(11).says("--add-san IP:10.43.0.1");
    pki.ok("certs renew apiserver --add-san IP:10.43.0.1");
    pki.ok(CHECK);
}

#[test]
fn the_signing_key_may_be_in_any_of_several_files_of_public_keys() {
    let pki = Pki::new();
    pki.write("k/pki/old.pub", Pki::new().read("k/pki/sa.pub"));
    let [new, old] = ["--service-account-key-file=PKI/sa.pub", "--service-account-key-file=PKI/old.pub"];
    let signing = "--service-account-signing-key-file=PKI/sa.key";
    api_server(&pki, &[signing, old]);
    assert_eq!(codes(&critical(&pki), "sa"), ["key-mismatch"]);
    api_server(&pki, &[signing, new, old]);
    pki.ok(CHECK);
    pki.remove("pki/sa.key");
    assert_eq!(codes(&critical(&pki), "sa"), ["missing"]);
}

#[test]
fn a_flag_s_path_is_one_in_the_container() {
    let pki = Pki::new();
    write_custom_pair(&pki, &server("api", -1));
    let pod = serde_json::json!({"metadata": {"name": "kube-apiserver"}, "spec": {
        "containers": [{
            "command": ["kube-apiserver", "--tls-cert-file=/tls/custom.crt", "--tls-private-key-file=/key"],
            "volumeMounts": [{"name": "folder", "mountPath": "/tls"}, {"name": "file", "mountPath": "/key"}],
        }],
        "volumes": [
            {"name": "folder", "hostPath": {"path": PKI}},
            {"name": "file", "hostPath": {"path": format!("{PKI}/custom.key")}},
        ],
    }});
    pki.write("k/manifests/kube-apiserver.json", pod.to_string());
    assert_eq!(codes(&critical(&pki), "kube-apiserver--tls-cert-file"), ["expired"]);
}

#[test]
fn what_a_copy_was_made_without_is_not_missing() {
    let pki = Pki::new();
    pki.write("k/admin.conf", pki.read("k/admin.conf") + "    tokenFile: /nowhere/token\n");
    api_server(&pki, &["--client-ca-file=/etc/kubernetes/ssl/ca.crt", "--etcd-cafile=/nowhere/ca.pem"]);
    pki.ok(CHECK);
    api_server(&pki, &["--tls-cert-file=PKI/api.pem", "--tls-private-key-file=PKI/api-key.pem"]);
    critical(&pki);
    pki.ok(&format!("{CHECK} --public-only"));
}

#[test]
fn a_certificate_in_place_of_kubeadm_s_is_judged_by_the_same_peers() {
    let pki = Pki::new();
    rotate_kubelet(&pki);
    pki.write("kubelet/config.yaml", format!("authentication: {{x509: {{clientCAFile: {PKI}/etcd/ca.crt}}}}"));
    write_custom_pair(&pki, &server("custom", 99));
    api_server(
        &pki,
        &[
            "--kubelet-client-certificate=PKI/custom.crt",
            "--kubelet-client-key=PKI/custom.key",
            "--etcd-certfile=PKI/apiserver-etcd-client.crt",
            "--etcd-keyfile=PKI/gone.key",
            "--etcd-servers=https://localhost:2379",
        ],
    );
    manifest(&pki, "etcd", &format!("--cert-file={PKI}/custom.crt, --key-file={PKI}/custom.key"));
    let report = critical(&pki);
    let rows = ["kube-apiserver--kubelet-client-certificate", "external-etcd-client", "etcd--cert-file"];
    assert_eq!(rows.map(|name| codes(&report, name)), [["wrong-issuer"], ["key-missing"], ["san-missing"]]);
}
