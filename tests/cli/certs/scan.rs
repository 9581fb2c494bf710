use std::os::unix::fs::symlink;

use rcgen::KeyPair;
use serde_json::Value;

use super::pki::{Pki, params};

fn certificate(name: &str, days: i64) -> rcgen::Certificate {
    params(name, days).self_signed(&KeyPair::generate().unwrap()).unwrap()
}

fn column<'a>(rows: &'a Value, key: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap()).collect()
}

#[test]
fn every_form_is_found_soonest_first_and_other_files_are_passed_over() {
    let pki = Pki::new();
    pki.write("s/bundle", certificate("c", 90).pem() + &certificate("a", 20).pem());
    pki.write("s/deep/er/one.der", certificate("b", 40).der());
    pki.write("s/k3s.yaml", pki.read("k/admin.conf"));
    pki.write("s/tls.pem", pki.read("k/pki/sa.key"));
    pki.write("s/notes.md", "It starts with -----BEGIN CERTIFICATE----- and has client-certificate-data: [");
    pki.write("s/program", [0x30, 0x82, 0xff, 0, 0xfe]);
    symlink("..", pki.path("s/deep/loop")).unwrap();
    symlink("self", pki.path("s/self")).unwrap();
    rustix::fs::mkfifoat(rustix::fs::CWD, pki.path("s/pipe.crt"), 0o600.into()).unwrap();
    let report = pki.run("-o json certs scan s").exits(10).json();
    let subjects = ["CN=a", "CN=b", "CN=c", "O=kubeadm:cluster-admins, CN=kubernetes-admin", "CN=kubernetes"];
    assert_eq!(column(&report["certificates"], "subject"), subjects);
    assert_eq!(column(&report["certificates"], "path")[..2], ["s/bundle", "s/deep/er/one.der"]);
    assert!(column(&report["errors"], "path").is_empty(), "{report}");
    pki.ok("certs scan s --warn 10d");
}

#[test]
fn a_broken_certificate_file_is_an_error_row() {
    let pki = Pki::empty();
    let sound = certificate("a", 90).pem();
    pki.write("s/cut.pem", sound.clone() + &sound[..200]);
    pki.write("s/empty.crt", "");
    pki.write("s/admin.conf", "users:\n- user: {client-certificate-data: '!'}");
    let report = pki.run("-o json certs scan s").exits(11).json();
    assert_eq!(column(&report["errors"], "path"), ["s/admin.conf", "s/cut.pem", "s/empty.crt"]);
    assert_eq!(column(&report["certificates"], "path"), ["s/cut.pem"]);
}

#[test]
fn a_kubeconfigs_file_references_are_listed_once() {
    let pki = Pki::empty();
    pki.write("s/user.crt", certificate("a", 90).pem());
    pki.write("s/config", "users:\n- user: {client-certificate: user.crt}\n- user: {client-certificate: gone.crt}");
    for path in ["s", "s/config"] {
        assert_eq!(column(&pki.json(&format!("certs scan {path}"))["certificates"], "path"), ["s/user.crt"]);
    }
}

#[test]
fn finding_nothing_is_not_found() {
    let pki = Pki::empty();
    pki.write("s/readme", "nothing");
    pki.run("certs scan s").exits(3);
    pki.run("certs scan typo").exits(3).says("typo does not exist");
}

#[test]
fn a_hostile_subject_stays_text() {
    let pki = Pki::empty();
    pki.write("s/a.crt", certificate("x\"\n\u{1b}[2J", 90).pem().repeat(2));
    pki.ok("certs scan s").never_says("\u{1b}");
    pki.ok("-o prometheus certs scan s").says("subject=\"CN=x\\\"\\n").says("index=\"1\"");
}
