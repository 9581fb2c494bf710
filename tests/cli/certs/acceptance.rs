//! A check judges each entry as Kubernetes and its peers will.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rcgen::{GeneralSubtree, KeyPair, NameConstraints, SanType};
use serde_json::{Value, json};

use super::pki::{Pki, authority, codes, entry, names, params, server};
use crate::common::as_people_save;

const CHECK: &str = "-o json certs check-expiration";
const CRON: &str = "--quiet certs renew all --if-expires-within 30d";
const CA_DATA: &str = "certificate-authority-data";

pub(super) fn critical(pki: &Pki) -> Value {
    pki.run(CHECK).exits(11).json()
}

fn ca_key(pki: &Pki) -> KeyPair {
    KeyPair::from_pem(&pki.read("k/pki/ca.key")).unwrap()
}

pub(super) fn manifest(pki: &Pki, component: &str, flags: &str) {
    let text = format!("metadata: {{name: {component}}}\nspec:\n  containers:\n  - command: [{component}, {flags}]\n");
    pki.write(&format!("k/manifests/{component}.yaml"), text);
}

/// Moves the kubelet's credentials to a folder of its own, as after its first rotation.
pub(super) fn rotate_kubelet(pki: &Pki) {
    let (certificate, key) = pki.pair("kubelet.conf");
    let file = pki.write("kubelet/pki/kubelet-client-current.pem", certificate + &key);
    for field in ["client-certificate", "client-key"] {
        pki.rewrite("k/kubelet.conf", &format!("{field}-data"), &format!("{field}: {}", file.display()));
    }
}

#[test]
fn a_file_that_go_cannot_load_is_critical_until_a_renewal_writes_it_again() {
    let pki = Pki::new();
    pki.write("k/pki/apiserver.crt", pem::parse(pki.read("k/pki/apiserver.crt")).unwrap().contents());
    pki.write("k/pki/etcd/peer.key", format!("\u{feff}{}", pki.read("k/pki/etcd/peer.key")));
    let report = critical(&pki);
    assert_eq!([codes(&report, "apiserver"), codes(&report, "etcd-peer")], [["unloadable"]; 2]);
    pki.ok("certs renew apiserver etcd-peer");
    pki.ok(CHECK);
}

#[test]
fn a_kubeconfig_must_trust_the_present_ca() {
    let pki = Pki::new();
    let mut old = authority("kubernetes");
    old.not_after = params("", -1).not_after;
    let (old, foreign) = (old.self_signed(&ca_key(&pki)).unwrap().pem(), Pki::new().read("k/pki/ca.crt"));
    let trust = |bundle: &str| pki.rewrite("k/admin.conf", CA_DATA, &format!("{CA_DATA}: {}", STANDARD.encode(bundle)));
    for bundle in [&old, &foreign] {
        trust(bundle);
        assert_eq!(codes(&critical(&pki), "admin.conf"), ["ca-data"]);
    }
    let mut altered = pem::parse(pki.read("k/pki/ca.crt")).unwrap().into_contents();
    *altered.last_mut().unwrap() ^= 1;
    trust(&pem::encode(&pem::Pem::new("CERTIFICATE", altered)));
    assert_eq!(codes(&pki.run(CHECK).exits(10).json(), "admin.conf"), ["ca-data"]);
    trust(&(old + &pki.read("k/pki/ca.crt")));
    pki.ok(CHECK);
}

#[test]
fn a_renewal_mends_ca_data_that_has_a_damaged_block() {
    let pki = Pki::new();
    let damaged = pki.read("k/pki/ca.crt").replacen("MI", "M!", 1);
    pki.rewrite("k/admin.conf", CA_DATA, &format!("{CA_DATA}: {}", STANDARD.encode(damaged)));
    assert_eq!(codes(&critical(&pki), "admin.conf"), ["ca-data"]);
    pki.ok("certs renew admin.conf");
    pki.ok(CHECK);
}

#[test]
fn a_kubeconfig_that_kubectl_refuses_is_unloadable() {
    let pki = Pki::new();
    let clean = pki.read("k/scheduler.conf");
    for (old, new, cause) in [
        ("server: https://127.0.0.1:6443", "server: ''", "no server"),
        ("cluster: kubernetes", "cluster: Kubernetes", "a cluster that it does not define"),
        ("https://", "", "not an https:// URL"),
        ("https://", "http://", "not an https:// URL"),
        (":6443", ":6443 x", "not an https:// URL"),
        ("  user:\n", "  user:\n    tokenFile: gone\n", "tokenFile"),
        ("- context:\n", "- context:\n    namespace: 2024\n", "namespace is not text"),
        ("kind:", "preferences: []\nkind:", "preferences"),
        (CA_DATA, "Certificate-Authority-Data", "must be written certificate-authority-data"),
    ] {
        pki.write("k/scheduler.conf", clean.replace(old, new));
        assert_eq!(codes(&pki.run(CHECK).exits(11).says(cause).json(), "scheduler.conf"), ["unloadable"]);
    }
}

#[test]
fn the_api_server_must_have_the_name_by_which_its_own_node_connects() {
    let pki = Pki::new();
    pki.rewrite("k/admin.conf", "server:", "server: https://api.example.com:6443");
    assert_eq!(codes(&pki.run(CHECK).exits(10).json(), "apiserver"), ["san-missing"]);
    pki.rewrite("k/scheduler.conf", "server:", "server: https://192.0.2.7:6443");
    critical(&pki);
    pki.forge_apiserver(&params("kube-apiserver", 99), &KeyPair::generate().unwrap());
    assert_eq!(codes(&critical(&pki), "apiserver"), ["san-missing"]);
}

#[test]
fn etcd_must_have_the_names_that_the_manifests_give_it() {
    let pki = Pki::new();
    manifest(&pki, "kube-apiserver", "'--etcd-servers=https://127.0.0.1:2379,https://192.0.2.8:2379'");
    manifest(&pki, "etcd", "--initial-advertise-peer-urls=https://192.0.2.7:2380");
    let report = pki.run(CHECK).exits(10).json();
    assert_eq!((codes(&report, "etcd-peer"), codes(&report, "etcd-server")), (vec!["san-missing"], vec![]));
    pki.ok("certs renew etcd-peer etcd-server --add-san 192.0.2.7 --remove-san 127.0.0.1");
    let report = critical(&pki);
    assert_eq!((codes(&report, "etcd-peer"), codes(&report, "etcd-server")), (vec![], vec!["san-missing"]));
}

#[test]
fn a_name_that_the_ca_may_not_sign_is_neither_added_nor_called_ok() {
    let pki = Pki::new();
    let mut ca = authority("kubernetes");
    let excluded_subtrees = vec![GeneralSubtree::DnsName("corp.example".into())];
    ca.name_constraints = Some(NameConstraints { permitted_subtrees: Vec::new(), excluded_subtrees });
    pki.write("k/pki/ca.crt", ca.self_signed(&ca_key(&pki)).unwrap().pem());
    let before = pki.files("k");
    pki.run("certs renew apiserver --add-san api.CORP.example").exits(4).says("name constraints");
    assert!(pki.files("k") == before);
    pki.ok("certs renew apiserver --add-san api.notcorp.example");
    pki.ok(CHECK);

    let mut forbidden = server("kube-apiserver", 99);
    forbidden.subject_alt_names.push(SanType::DnsName("api.corp.example".try_into().unwrap()));
    pki.forge_apiserver(&forbidden, &KeyPair::generate().unwrap());
    assert_eq!(codes(&critical(&pki), "apiserver"), ["rejected"]);
}

#[test]
fn a_ca_whose_issuer_is_damaged_is_refused_though_nobody_verifies_it() {
    let pki = Pki::new();
    let mut der = pem::parse(pki.read("k/pki/ca.crt")).unwrap().into_contents();
    let issuer = der.windows(10).position(|bytes| bytes == b"kubernetes").unwrap();
    der[issuer] = 0xff;
    pki.write("k/pki/ca.crt", pem::encode(&pem::Pem::new("CERTIFICATE", der)));
    assert_eq!(codes(&critical(&pki), "apiserver"), ["rejected"]);
}

#[test]
fn an_expired_root_behind_the_cluster_s_ca_is_a_warning() {
    let (pki, root_key, mut root) = (Pki::new(), KeyPair::generate().unwrap(), authority("root"));
    root.not_after = params("", -1).not_after;
    let root_pem = root.self_signed(&root_key).unwrap().pem();
    let ca = authority("kubernetes").signed_by(&ca_key(&pki), &rcgen::Issuer::new(root, root_key)).unwrap();
    pki.write("k/pki/ca.crt", ca.pem() + &root_pem);
    assert_eq!(codes(&pki.run(CHECK).exits(10).json(), "ca"), ["ca-problem"]);
}

#[test]
fn a_host_of_an_external_etcd_has_only_etcd_s_certificates() {
    let (host, files) = (Pki::empty(), ["ca", "server", "peer", "healthcheck-client"]);
    host.copy_from(&Pki::new(), &files.map(|stem| format!("pki/etcd/{stem}.crt pki/etcd/{stem}.key")).join(" "));
    assert_eq!(names(&host.ok(CHECK).json()["certificates"]), ["etcd-healthcheck-client", "etcd-peer", "etcd-server"]);
    assert_eq!(host.ok(CRON).stderr, "");
    host.remove("pki/etcd/peer.crt");
    assert_eq!(codes(&critical(&host), "etcd-peer"), ["missing"]);
}

#[test]
fn the_client_certificate_for_an_external_etcd_is_checked_where_the_manifest_has_it() {
    let (pki, key) = (Pki::new(), KeyPair::generate().unwrap());
    let certificate = pki.write("etcd/node.crt", params("node", -1).signed_by(&key, &pki.ca()).unwrap().pem());
    let key = pki.write("etcd/node.key", key.serialize_pem());
    let flags = format!("--etcd-certfile={}, --etcd-keyfile={}", certificate.display(), key.display());
    manifest(&pki, "kube-apiserver", &flags);
    assert_eq!(codes(&critical(&pki), "external-etcd-client"), ["expired"]);
}

#[test]
fn a_kubelet_that_has_lost_its_certificate_is_critical() {
    let pki = Pki::new();
    rotate_kubelet(&pki);
    pki.ok(CHECK);
    pki.remove("../kubelet/pki/kubelet-client-current.pem");
    assert_eq!(codes(&critical(&pki), "kubelet.conf"), ["missing"]);
}

#[test]
fn a_kubelet_s_expired_self_signed_certificate_is_a_note_unless_the_api_server_verifies_it() {
    let (pki, key) = (Pki::new(), KeyPair::generate().unwrap());
    rotate_kubelet(&pki);
    pki.write("kubelet/pki/kubelet.crt", server("cp1", -9).self_signed(&key).unwrap().pem());
    pki.write("kubelet/pki/kubelet.key", key.serialize_pem());
    let report = pki.ok(CHECK).json();
    assert_eq!(
        (codes(&report, "kubelet-serving"), &entry(&report, "kubelet-serving")["unverified"]),
        (vec!["expired"], &json!(true))
    );
    pki.ok("-o prometheus certs check-expiration").never_says("seconds{name=\"kubelet-serving\"}");

    manifest(&pki, "kube-apiserver", "--kubelet-certificate-authority=/etc/kubernetes/pki/ca.crt");
    assert_eq!(codes(&critical(&pki), "kubelet-serving"), ["expired", "wrong-issuer"]);
}

#[test]
fn a_kubelet_that_requests_its_serving_certificate_may_be_waiting_for_approval() {
    let (pki, key) = (Pki::new(), KeyPair::generate().unwrap());
    rotate_kubelet(&pki);
    pki.write("kubelet/config.yaml", "serverTLSBootstrap: true\n");
    assert_eq!(codes(&pki.run(CHECK).exits(10).says("kubectl get csr").json(), "kubelet-serving"), ["missing"]);

    let issuer = rcgen::Issuer::new(authority("kubernetes"), ca_key(&pki));
    let expired = server("cp1", -9).signed_by(&key, &issuer).unwrap().pem();
    pki.write("kubelet/pki/kubelet-server-current.pem", expired + &key.serialize_pem());
    assert_eq!(codes(&pki.run(CHECK).exits(11).says("kubectl get csr").json(), "kubelet-serving"), ["expired"]);
}

#[test]
fn the_keys_that_sign_tokens_and_requests_are_checked_too() {
    let pki = Pki::new();
    pki.copy_from(&Pki::new(), "pki/sa.pub");
    manifest(&pki, "kube-controller-manager", "--cluster-signing-key-file=/etc/kubernetes/pki/ca.key");
    pki.remove("pki/ca.key");
    let report = critical(&pki);
    assert_eq!([codes(&report, "sa"), codes(&report, "controller-manager.conf")], [["key-mismatch"], ["unloadable"]]);
}

#[test]
fn the_daily_renewal_is_not_silent_about_what_it_leaves_broken() {
    let pki = Pki::new();
    pki.copy_from(&Pki::new(), "pki/front-proxy-client.key");
    pki.ok(CRON).says("front-proxy-client: its key does not match");

    let mut early = server("kube-apiserver", 700);
    early.not_before = params("", 335).not_after;
    pki.forge_apiserver(&early, &KeyPair::generate().unwrap());
    pki.run(CRON).exits(6).says("clock");
}

#[test]
fn a_key_under_the_wrong_field_is_never_repeated() {
    let pki = Pki::new();
    let encoded = STANDARD.encode(pki.pair("admin.conf").1);
    pki.rewrite("k/admin.conf", "client-key-data", &format!("client-key: {encoded}"));
    for line in ["-v certs check-expiration", CHECK, "-v certs renew all", "certs scan k", "certs csr all --out-dir o"]
    {
        pki.run(line).never_says(&encoded[60..100]);
    }
    critical(&pki);
    pki.run("-v -o json connect kubernetes --kubeconfig k/admin.conf").exits(1).never_says(&encoded[60..100]);
}

#[test]
fn a_key_in_place_of_a_file_s_name_is_never_repeated() {
    let pki = Pki::new();
    let key = pki.read("k/pki/apiserver.key");
    let (line, encoded) = (key.lines().nth(1).unwrap(), STANDARD.encode(&key));
    pki.write("c.yaml", format!("kind: ClusterConfiguration\netcd: {{external: {{certFile: a, keyFile: {encoded}}}}}"));
    pki.write("a", pki.read("k/pki/apiserver.crt"));
    pki.run(&format!("-v {CHECK} --config c.yaml")).exits(11).never_says(&encoded[60..100]);
    let import = "certs import apiserver --cert k/pki/apiserver.crt --key";
    for command in [import, "certs scan", "certs check-expiration --config", "import"] {
        for separator in [" ", if command.contains("--") { "=" } else { " -- " }] {
            let run = pki.paste(&format!("daytwo -v -o json {command}{separator}\"$(cat k/pki/apiserver.key)\""));
            run.exits(2).says("name of its file").never_says(line);
        }
    }
}

#[test]
fn a_kubeconfig_as_people_save_it_is_checked_and_renewed_or_the_cause_is_named() {
    let pki = Pki::new();
    let clean = pki.read("k/admin.conf");
    let mut saved = as_people_save(&clean);
    saved.push(format!("{clean}kind: Config\n").into());
    for bytes in saved {
        pki.write("k/admin.conf", &bytes);
        let run = pki.run(CHECK);
        // kubectl takes the first document, though it is empty.
        if bytes.starts_with(b"---\n---") {
            run.exits(11).says("admin.conf");
            continue;
        }
        let before = entry(&run.exits(0).json(), "admin.conf")["expirationDate"].clone();
        pki.ok("certs renew admin.conf --validity 99d");
        assert_ne!(entry(&pki.ok(CHECK).json(), "admin.conf")["expirationDate"], before);
    }
    pki.write("k/admin.conf", clean.replace("users:", "Users:"));
    pki.run(CHECK).exits(11).says("Users must be written users");
    pki.write("k/admin.conf", &clean);
    pki.write("copy", clean.replace("client-key-data", "Client-Key-Data"));
    pki.run("certs renew admin.conf --sync-kubeconfig copy").exits(6).says("must be written client-key-data");
}

#[test]
fn a_kubeadm_configuration_as_people_save_it_is_obeyed_or_the_cause_is_named() {
    let pki = Pki::new();
    let clean = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\ncertificateValidityPeriod: 48h\n";
    let renew = "certs renew apiserver --config kubeadm.yaml";
    for bytes in as_people_save(clean) {
        pki.apiserver_ends_in(99);
        pki.write("kubeadm.yaml", bytes);
        pki.ok(renew);
        assert_eq!(super::pki::days_left(&pki.pair("apiserver").0), 2);
    }
    pki.write("kubeadm.yaml", clean.replace("certificateV", "CertificateV"));
    pki.run(renew).exits(1).says("must be written certificateValidityPeriod");
    pki.write("kubeadm.yaml", format!("{clean}apiServer: {{certSANs: [new.example]}}\n"));
    pki.ok(renew).says("lacks DNS:new.example");
}
