//! `certs ca extend` on one tree.

use rcgen::{Issuer, KeyPair};
use serde_json::json;

use super::pki::{LEAVES, Pki, authority, days_left, names};
use super::static_pod::StaticPod;

const EXTEND: &str = "certs ca extend all --validity 20y";

fn let_ca_expire(pki: &Pki) {
    let (mut params, key) = (authority("kubernetes"), KeyPair::from_pem(&pki.read("k/pki/ca.key")).unwrap());
    params.not_before = time::OffsetDateTime::now_utc() - time::Duration::days(9);
    params.not_after = time::OffsetDateTime::now_utc() - time::Duration::days(1);
    pki.write("k/pki/ca.crt", params.self_signed(&key).unwrap().pem());
}

#[test]
fn it_replaces_the_ca_wherever_it_stands_and_a_rollback_undoes_that() {
    let (pki, other) = (Pki::new(), Pki::new().read("k/pki/ca.crt"));
    pki.write("k/pki/clients.crt", format!("# theirs\n{other}{}", pki.read("k/pki/ca.crt")));
    let flags = "[kube-apiserver, --client-ca-file=/etc/kubernetes/pki/clients.crt]";
    pki.write(
        "k/manifests/kube-apiserver.yaml",
        format!("metadata: {{}}\nspec: {{containers: [{{command: {flags}}}]}}"),
    );
    pki.write("mine", pki.read("k/admin.conf"));
    let (before, pairs) = (pki.files("k"), LEAVES.map(|name| pki.pair(name)));

    pki.ok(&format!("{EXTEND} --dry-run --sync-kubeconfig mine")).says("would extend").says("Dry run");
    assert!(pki.files("k") == before && !pki.path("k/.daytwo").exists());
    let report = pki.json(&format!("{EXTEND} --sync-kubeconfig mine"));
    assert_eq!(names(&report["extended"]), ["ca", "etcd-ca", "front-proxy-ca"]);
    assert_eq!(report["restart"], json!(["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"]));
    let ca = pki.read("k/pki/ca.crt");
    assert!(days_left(&ca) > 7000 && LEAVES.map(|name| pki.pair(name)) == pairs);
    assert_eq!(pki.read("k/pki/clients.crt"), format!("# theirs\n{other}{ca}"));
    for kubeconfig in ["k/admin.conf", "k/kubelet.conf", "k/scheduler.conf", "mine"] {
        assert_eq!(pki.embedded(kubeconfig, "certificate-authority-data"), ca);
    }

    pki.ok("certs renew admin.conf");
    pki.ok("certs rollback --backup 1 --dry-run").says("also restores the older credentials in");
    pki.ok("certs rollback").never_says("also restores");
    pki.ok("certs rollback --list").says("extend").says("ca, etcd-ca, front-proxy-ca");
    pki.ok("certs rollback").says("restored");
    assert!(pki.files("k") == before);
}

#[test]
fn it_restarts_what_reads_the_ca_only_at_its_start() {
    let pki = Pki::new();
    let scheduler = StaticPod::start(&pki, "kube-scheduler");
    pki.ok("certs ca extend front-proxy-ca --validity 20y --restart").never_says("kubelet");
    assert_eq!(scheduler.state().restarts, 0);
    pki.ok("certs ca extend ca --validity 20y").says("systemctl restart kubelet").says("Running pods");
    pki.run("certs check-expiration").exits(10).says("kube-scheduler");
    pki.ok("certs ca extend ca --validity 21y --restart");
    assert_eq!(scheduler.state().restarts, 1);
}

#[test]
fn the_check_and_a_refused_renewal_point_to_it_and_it_mends_an_expired_ca() {
    let pki = Pki::new();
    let_ca_expire(&pki);
    pki.run("certs check-expiration").exits(11).says("`daytwo certs ca extend ca --restart`");
    pki.run("certs renew apiserver").exits(4).says("`daytwo certs ca extend ca`");
    pki.run("certs renew ca").exits(4).says("`daytwo certs ca extend ca`");
    pki.ok("certs ca extend ca");
    pki.ok("certs renew all");
    pki.ok("certs check-expiration");
}

#[test]
fn with_an_expired_leaf_the_restarts_wait_for_the_renewal() {
    let pki = Pki::new();
    let scheduler = StaticPod::start(&pki, "kube-scheduler");
    pki.apiserver_ends_in(-1);
    pki.ok(&format!("{EXTEND} --restart")).says("Now run `daytwo certs renew all --restart`");
    assert_eq!(scheduler.state().restarts, 0);
}

#[test]
fn what_it_cannot_extend_is_refused_and_nothing_changes() {
    let pki = Pki::new();
    let refused = |line: &str, code, words: &str| {
        let before = pki.files("k");
        pki.run(line).exits(code).says(words);
        assert!(pki.files("k") == before && !pki.path("k/.daytwo").exists());
    };
    refused("certs ca extend all --validity 1y", 4, "give a longer --validity");
    refused("certs ca extend sa", 2, "no end to extend");
    refused("certs ca extend apiserver", 2, "the names are ca, etcd-ca");
    refused("certs ca extend all ca", 2, "not both");
    refused(&format!("{EXTEND} --sync-kubeconfig absent"), 1, "absent");

    let (key, root) = (
        KeyPair::from_pem(&pki.read("k/pki/etcd/ca.key")).unwrap(),
        Issuer::new(authority("root"), KeyPair::generate().unwrap()),
    );
    pki.write("k/pki/etcd/ca.crt", authority("etcd-ca").signed_by(&key, &root).unwrap().pem());
    refused(EXTEND, 4, "cannot extend etcd-ca: it is not self-signed");
    pki.remove("pki/ca.key");
    refused(EXTEND, 4, "cannot extend ca: it is external");
    assert_eq!(names(&pki.json("certs ca extend front-proxy-ca --validity 20y")["extended"]), ["front-proxy-ca"]);
}

#[test]
fn all_leaves_out_an_external_etcd_and_a_copy_never_writes_through_a_link() {
    let pki = Pki::new();
    assert_eq!(names(&pki.json(&format!("{EXTEND} --external-etcd"))["extended"]), ["ca", "front-proxy-ca"]);
    std::fs::rename(pki.path("k/pki/ca.crt"), pki.path("real.crt")).unwrap();
    std::os::unix::fs::symlink(pki.path("real.crt"), pki.path("k/pki/ca.crt")).unwrap();
    pki.run("certs ca extend ca --validity 30y").exits(4).says("leads out of this PKI");
}
