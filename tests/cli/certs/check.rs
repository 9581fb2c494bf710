use std::fs;

use rcgen::KeyPair;
use serde_json::{Value, json};

use super::pki::{LEAVES, Pki, authority, codes, entry, names, params, server};
use crate::common::in_tests;

const CHECK: &str = "-o json certs check-expiration";

fn kubeadm_sample(name: &str) -> String {
    fs::read_to_string(in_tests(&format!("fixtures/kubeadm/check-expiration.{name}"))).unwrap()
}

#[test]
fn the_document_has_kubeadms_keys_and_values() {
    for (sample, removed, code) in
        [("missing", "pki/front-proxy-client.crt super-admin.conf", 11), ("external-ca", "pki/ca.key", 0)]
    {
        let pki = Pki::new();
        pki.remove(removed);
        let ours = pki.run(CHECK).exits(code).json();
        let theirs: Value = serde_json::from_str(&kubeadm_sample(&format!("{sample}.json"))).unwrap();
        assert_eq!((&ours["kind"], &ours["apiVersion"]), (&theirs["kind"], &theirs["apiVersion"]));
        for list in ["certificates", "certificateAuthorities"] {
            assert_eq!(names(&ours[list]), names(&theirs[list]));
            for (own, their) in ours[list].as_array().unwrap().iter().zip(theirs[list].as_array().unwrap()) {
                let dated: &[_] = if their["missing"] == true { &["expirationDate", "residualTime"] } else { &[] };
                for key in ["externallyManaged", "caName", "missing"].iter().chain(dated) {
                    assert_eq!(own.get(key), their.get(key), "{key} of {own}");
                }
            }
        }
    }
}

#[test]
fn the_tables_have_kubeadms_columns_and_a_status() {
    let pki = Pki::new();
    pki.remove("pki/front-proxy-client.crt super-admin.conf kubelet.conf");
    let run = pki.run("certs check-expiration").exits(11).says("critical: front-proxy-client: ");
    let undated = |line: &str| {
        let cells = line.split("  ").map(str::trim).filter(|cell| !cell.is_empty() && !cell.ends_with("UTC"));
        cells.map(str::to_owned).collect::<Vec<_>>()
    };
    for (ours, theirs) in run.stdout.lines().zip(kubeadm_sample("missing.txt").lines()) {
        assert_eq!(undated(ours).split_last().map_or(&[][..], |(_, rest)| rest), undated(theirs));
    }
    assert!(run.stderr.contains("k/pki"), "{run}");
}

#[test]
fn the_exit_code_follows_the_thresholds_and_fail_on() {
    let pki = Pki::new();
    let quiet = pki.ok("--quiet certs check-expiration");
    assert_eq!((quiet.stdout.as_str(), quiet.stderr.as_str()), ("", ""));
    pki.apiserver_ends_in(20);
    for (flags, code) in [("", 10), ("--warn 10d", 0), ("--critical 21d", 11), ("--fail-on critical", 0)] {
        pki.run(&format!("certs check-expiration {flags}")).exits(code);
    }
    pki.apiserver_ends_in(-35);
    pki.run("certs check-expiration").exits(11).says("<invalid>").says("apiserver: expired 35d ago");
    assert!(entry(&pki.ok(&format!("{CHECK} --fail-on never")).json(), "apiserver")["residualTime"].as_i64() < Some(0));
}

#[test]
fn each_bad_file_costs_one_row() {
    let (pki, other) = (Pki::new(), Pki::new());
    pki.write("k/pki/apiserver.crt", &pki.read("k/pki/apiserver.crt")[..300]);
    pki.write("k/admin.conf", "users: [");
    pki.write("k/pki/etcd/peer.key", "not a key");
    pki.remove("pki/etcd/server.key scheduler.conf super-admin.conf");
    pki.copy_from(&other, "pki/front-proxy-client.key controller-manager.conf");
    let report = pki.run(CHECK).exits(11).json();
    for (name, code) in [
        ("apiserver", "damaged"),
        ("admin.conf", "damaged"),
        ("etcd-peer", "key-damaged"),
        ("etcd-server", "key-missing"),
        ("scheduler.conf", "missing"),
        ("front-proxy-client", "key-mismatch"),
    ] {
        assert_eq!((codes(&report, name), &entry(&report, name)["status"]), (vec![code], &json!("critical")));
    }
    assert_eq!(codes(&report, "controller-manager.conf"), ["wrong-issuer", "ca-data"]);
    assert_eq!(entry(&report, "super-admin.conf")["status"], "ok");
    assert_eq!(entry(&report, "apiserver-kubelet-client")["status"], "ok");
}

#[test]
fn a_huge_file_a_device_and_an_alias_bomb_are_damaged_rows() {
    let pki = Pki::new();
    fs::File::create(pki.path("k/pki/apiserver.crt")).unwrap().set_len(1 << 30).unwrap();
    pki.remove("pki/etcd/peer.crt");
    std::os::unix::fs::symlink("/dev/zero", pki.path("k/pki/etcd/peer.crt")).unwrap();
    let levels = (1..10).map(|level| format!("a{level}: &a{level} [{}]\n", format!("*a{},", level - 1).repeat(9)));
    pki.write("k/admin.conf", format!("a0: &a0 x\n{}users: *a9", levels.collect::<String>()));
    let report = pki.run(CHECK).exits(11).says("limit of 16 MiB").json();
    ["apiserver", "etcd-peer", "admin.conf"].into_iter().for_each(|name| assert_eq!(codes(&report, name), ["damaged"]));
}

#[test]
fn a_leaf_may_chain_through_an_intermediate_and_is_no_better_than_it() {
    let pki = Pki::new();
    for (days, code) in [(300, 0), (3, 11)] {
        let (mut middle, middle_key, key) =
            (authority("middle"), KeyPair::generate().unwrap(), KeyPair::generate().unwrap());
        middle.not_after = params("", days).not_after;
        let chain = middle.signed_by(&middle_key, &pki.ca()).unwrap().pem();
        let leaf = server("kube-apiserver", 100).signed_by(&key, &rcgen::Issuer::new(middle, middle_key)).unwrap();
        pki.write("k/pki/apiserver.crt", leaf.pem() + &chain);
        pki.write("k/pki/apiserver.key", key.serialize_pem());
        pki.run(CHECK).exits(code);
    }
}

#[test]
fn etcd_is_external_when_declared_or_when_nothing_of_it_is_here() {
    let pki = Pki::new();
    let declared = pki.json("certs check-expiration --external-etcd");
    assert_eq!(names(&declared["certificates"]).len(), 7);
    assert_eq!(names(&declared["otherCertificates"]), ["apiserver-etcd-client", "kubelet.conf"]);

    pki.remove("pki/etcd/server.crt pki/etcd/peer.crt pki/etcd/healthcheck-client.crt");
    pki.run(CHECK).exits(11);
    pki.remove("pki/etcd/ca.key");
    let found = pki.ok(CHECK).json();
    assert_eq!(names(&found["certificateAuthorities"]), ["ca", "front-proxy-ca"]);
    assert_eq!(entry(&found, "apiserver-etcd-client")["externallyManaged"], true);
    assert_eq!(names(&pki.json("certs renew all")["renewed"]).len(), 7);
    pki.run("certs renew etcd-peer").exits(3).says("external");
}

#[test]
fn a_worker_has_only_its_ca_and_its_kubelet() {
    let worker = Pki::empty();
    worker.copy_from(&Pki::new(), "pki/ca.crt kubelet.conf");
    let report = worker.ok(CHECK).json();
    let lists = ["certificates", "certificateAuthorities", "otherCertificates"].map(|list| names(&report[list]));
    assert_eq!(lists, [vec![], vec!["ca"], vec!["kubelet.conf"]]);
    assert_eq!(worker.json("certs renew all")["renewed"], json!([]));
}

#[test]
fn a_kubelet_that_is_due_gets_its_own_advice() {
    let pki = Pki::new();
    pki.ok("certs renew kubelet.conf --validity 1d");
    pki.run("certs check-expiration").exits(11).says("certs renew kubelet.conf").never_says("renew all");
    pki.remove("pki/ca.key");
    pki.run("certs check-expiration").exits(11).says("certs csr kubelet.conf");
}

#[test]
fn public_only_looks_at_certificate_files_alone() {
    let pki = Pki::new();
    pki.write("k/pki/apiserver.key", "broken");
    pki.write("k/admin.conf", "broken");
    let pairs: Vec<_> = LEAVES.into_iter().filter(|name| !name.ends_with(".conf")).collect();
    assert_eq!(names(&pki.json("certs check-expiration --public-only")["certificates"]), pairs);
}

#[test]
fn a_directory_with_no_pki_is_not_found_and_gains_nothing() {
    let pki = Pki::new();
    for command in ["check-expiration", "renew all", "rollback", "restart"] {
        pki.run(&format!("certs {command} --cert-dir k/typo")).exits(3).says("no kubeadm PKI");
    }
    assert!(!pki.path("k/.daytwo").exists());
}

#[test]
fn metrics_give_each_end_and_status() {
    let pki = Pki::new();
    pki.apiserver_ends_in(20);
    let end = super::pki::inspect(&pki.pair("apiserver").0, |parsed| parsed.validity().not_after.timestamp());
    pki.run("-o prometheus certs check-expiration")
        .exits(10)
        .says(&format!("daytwo_certificate_expiration_timestamp_seconds{{name=\"apiserver\"}} {end}\n"))
        .says("daytwo_certificate_status{name=\"apiserver\"} 1\n")
        .says("daytwo_certificates_status 1\n");
}
