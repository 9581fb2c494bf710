use std::os::unix::fs::symlink;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rcgen::KeyPair;
use serde_json::{Value, json};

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
        let report = pki.run(&format!("-o json certs scan {path}")).exits(10).says("gone.crt").json();
        assert_eq!(column(&report["certificates"], "path"), ["s/user.crt"]);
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

#[test]
fn kubernetes_objects_are_read_from_yaml_json_and_standard_input() {
    let (pki, secret_key) = (Pki::empty(), KeyPair::generate().unwrap().serialize_pem());
    let encoded = |name, days| STANDARD.encode(certificate(name, days).pem());
    let objects = [
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": "web", "name": "tls"},
               "data": {"tls.crt": encoded("a", 3), "tls.key": STANDARD.encode(&secret_key), "ca.crt": ""}}),
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "roots"},
               "data": {"bundle": certificate("b", 50).pem()}}),
        json!({"kind": "ValidatingWebhookConfiguration", "metadata": {"name": "gate"},
               "webhooks": [{"clientConfig": {"caBundle": encoded("c", 90)}}]}),
    ];
    pki.write("list.json", json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string());
    pki.write("all.yaml", objects.each_ref().map(Value::to_string).join("\r\n---\r\n"));
    for source in ["list.json", "all.yaml", "- <list.json", "- <all.yaml"] {
        let run = pki.paste(&format!("daytwo -o json certs scan {source}")).exits(11);
        let rows = run.never_says(&STANDARD.encode(&secret_key)[60..100]).json()["certificates"].clone();
        assert_eq!(
            column(&rows, "object"),
            ["Secret/web/tls", "ConfigMap/roots", "ValidatingWebhookConfiguration/gate"]
        );
        assert_eq!(column(&rows, "key"), ["data.tls.crt", "data.bundle", "webhooks[0].clientConfig.caBundle"]);
    }
    // As when kubectl has failed.
    pki.paste("true | daytwo certs scan -").exits(11).says("empty");
}

#[test]
fn what_holds_certificates_and_cannot_be_read_is_named() {
    let pki = Pki::empty();
    pki.write("s/fine.pem", certificate("a", 90).pem());
    pki.write("s/trust.jks", [0xfe, 0xed, 0xfe, 0xed, 0, 0, 0, 2]);
    let sealed = json!({"apiVersion": "v1", "kind": "SealedSecret", "spec": {"encryptedData": {"tls.crt": "AgBy"}}});
    pki.write("s/sealed.json", sealed.to_string());
    assert_eq!(
        column(&pki.run("-o json certs scan s").exits(10).json()["errors"], "path"),
        ["s/sealed.json", "s/trust.jks"]
    );

    pki.write("cut.json", r#"{"apiVersion": "v1", "kind": "Secret", "data": {"tls.crt": "LS0tLS1CRUdJTiBD"}}"#);
    pki.run("certs scan cut.json").exits(11).says("data.tls.crt");
}

#[test]
fn a_file_is_found_at_any_depth() {
    let pki = Pki::empty();
    pki.write("s/fine.pem", certificate("a", 90).pem());
    pki.write(&format!("s/{}old.pem", "d/".repeat(100)), certificate("b", -1).pem());
    pki.run("certs scan s").exits(11).says("old.pem");
}

#[test]
fn a_certificate_that_the_kubelet_has_replaced_does_not_count() {
    let pki = Pki::empty();
    let [old, new] = [2024, 2025].map(|year| format!("kubelet-client-{year}-03-01-10-00-00.pem"));
    pki.write(&format!("s/{old}"), certificate("old", -40).pem());
    pki.write(&format!("s/{new}"), certificate("new", 200).pem());
    pki.run("certs scan s").exits(11);
    symlink(new, pki.path("s/kubelet-client-current.pem")).unwrap();
    assert_eq!(column(&pki.json("certs scan s")["certificates"], "subject"), ["CN=new"; 2]);
}

#[test]
fn a_certificate_on_one_line_of_any_text_is_found() {
    let (pki, expired) = (Pki::new(), certificate("expired", -3).pem());
    let (escaped, encoded) = (json!(expired).to_string(), STANDARD.encode(&expired));
    let object = |kind: &str, rest: String| format!("apiVersion: v1\nkind: {kind}\nmetadata: {{name: a}}\n{rest}\n");
    let after_text =
        |text: &str| object("Issuer", format!("spec: {{ca: {}}}", STANDARD.encode(text.to_owned() + &expired)));
    let files = [
        ("app.env", format!("TLS_CERT={encoded}\n")),
        ("app.toml", format!("[tls]\nca = \"{encoded}\"\n")),
        ("values.yaml", format!("ca: {escaped}\n")),
        ("main.tfvars", format!("ca = {escaped}\n")),
        ("secret.yaml.j2", object("Secret", format!("x: {{{{ name }}}}-x\ndata: {{tls.crt: {encoded}}}"))),
        ("map.yaml", object("ConfigMap", format!("data:\n  app.toml: |\n    ca = {escaped}"))),
        ("two.yaml", pki.read("k/admin.conf") + "---\n" + &object("Secret", format!("data: {{tls.crt: {encoded}}}"))),
        ("one.yaml", after_text("\n")),
        ("other.yaml", after_text("a\n")),
        ("third.yaml", after_text("ab\n")),
    ];
    for (name, text) in files {
        pki.write(name, text);
        let report = pki.run(&format!("-o json certs scan {name}")).exits(11).json();
        let subjects = column(&report["certificates"], "subject");
        assert_eq!(subjects.iter().filter(|subject| **subject == "CN=expired").count(), 1, "{name}");
        assert_eq!(report["errors"], json!([]), "{name}");
    }
    pki.write("config", format!("{}# client-certificate-data: {encoded}\n", pki.read("k/admin.conf")));
    pki.ok("certs scan config");
}

#[test]
fn a_secret_with_its_key_in_place_of_its_certificate_is_named() {
    let pki = Pki::new();
    let key = STANDARD.encode(pki.read("k/pki/sa.key"));
    pki.write("tls.json", json!({"apiVersion": "v1", "kind": "Secret", "data": {"tls.crt": key}}).to_string());
    pki.run("certs scan tls.json").exits(11).says("data.tls.crt").never_says(&key[60..100]);
}

#[test]
fn a_certificate_on_one_line_does_not_hide_one_that_cannot_be_read() {
    let (pki, sound) = (Pki::empty(), certificate("a", 90).pem());
    pki.write("bundle.crt", sound.replacen("MI", "M!", 1) + &sound.replace('\n', "\\n"));
    pki.run("certs scan bundle.crt").exits(11).says("not valid base64");
    let encoded = STANDARD.encode(&sound);
    let (start, end) = encoded.split_at(76);
    pki.write("app.toml", format!("[tls]\nca = '{encoded}'\ncert = '''\n{start}\n{end}'''\n"));
    pki.run("certs scan app.toml").exits(10).says("a certificate in base64");
    let request = STANDARD.encode(sound.replace("CERTIFICATE", "CERTIFICATE REQUEST"));
    pki.write("app.toml", format!("[tls]\nca = '{encoded}'\ncsr = '{request}'\n"));
    pki.ok("certs scan app.toml");
}
