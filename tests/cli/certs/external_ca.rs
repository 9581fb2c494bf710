use rcgen::{CertificateParams, DnType, ExtendedKeyUsagePurpose, Issuer, KeyPair, KeyUsagePurpose};
use serde_json::json;
use x509_parser::prelude::{FromDer, X509CertificationRequest};

use super::pki::{Pki, authority, days_left, names, params};

/// A tree whose cluster CA's key has left it, and that CA.
fn external() -> (Pki, Issuer<'static, KeyPair>) {
    let pki = Pki::new();
    pki.forge_apiserver(&serving(20), &KeyPair::generate().unwrap());
    let ca = pki.ca();
    pki.remove("pki/ca.key");
    (pki, ca)
}

fn serving(days: i64) -> CertificateParams {
    let mut params = params("kube-apiserver", days);
    params.subject_alt_names =
        CertificateParams::new(["cp1", "10.0.0.1", "127.0.0.1"].map(String::from)).unwrap().subject_alt_names;
    params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    params
}

fn scheduler() -> CertificateParams {
    let mut params = params("system:kube-scheduler", 200);
    params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ClientAuth];
    params
}

fn sign(pki: &Pki, key: &str, params: &CertificateParams, ca: &Issuer<'_, KeyPair>) -> rcgen::Certificate {
    params.signed_by(&KeyPair::from_pem(&pki.read(key)).unwrap(), ca).unwrap()
}

#[test]
fn an_external_cas_leaves_are_skipped_and_matter_only_when_due() {
    let (pki, _) = external();
    let report = pki.json("certs renew all");
    assert_eq!((names(&report["renewed"]).len(), &report["skipped"][0]["code"]), (5, &json!("external-ca")));
    pki.run("certs renew apiserver").exits(4).says("daytwo certs csr apiserver");
    pki.ok("certs renew all --if-expires-within 10d");
    pki.run("certs renew all --if-expires-within 30d").exits(6).says("apiserver was not renewed");
}

#[test]
fn requests_carry_the_identity_leave_the_tree_alone_and_overwrite_nothing() {
    let (pki, _) = external();
    let before = pki.files("k");
    pki.ok("certs csr all --out-dir out --dry-run");
    assert!(!pki.path("out").exists());
    pki.ok("certs csr all --out-dir out");
    let written = pki.files("out");
    assert_eq!((written.len(), pki.mode("out/admin.conf.key")), (22, 0o600));
    let der = pem::parse(pki.read("out/apiserver.csr")).unwrap();
    let (_, request) = X509CertificationRequest::from_der(der.contents()).unwrap();
    let asked = format!("{:?}", request.requested_extensions().unwrap().collect::<Vec<_>>());
    assert!(["DNSName(\"cp1\")", "server_auth: true", "KeyUsage {"].iter().all(|part| asked.contains(part)), "{asked}");

    pki.run("certs csr etcd-peer --out-dir out").exits(4).says("exists already");
    assert!(pki.files("out") == written && pki.files("k") == before && !pki.path("k/.daytwo").exists());
    pki.ok("certs csr etcd-peer --out-dir again --reuse-key");
    assert_eq!(pki.read("again/etcd-peer.key"), pki.pair("etcd-peer").1);
}

#[test]
fn a_folder_of_answers_is_paired_by_key_whatever_their_names() {
    let (pki, ca) = external();
    pki.ok("certs csr apiserver scheduler.conf admin.conf --out-dir out");
    pki.run("certs import --from-dir out").exits(3);
    pki.write("out/ticket-1.cer", sign(&pki, "out/apiserver.key", &serving(200), &ca).der());
    pki.write(
        "out/ticket-2.pem",
        pki.read("k/pki/ca.crt") + &sign(&pki, "out/scheduler.conf.key", &scheduler(), &ca).pem(),
    );
    pki.write("out/root.crt", pki.read("k/pki/ca.crt"));
    let report = pki.json("certs import --from-dir out");
    assert_eq!(
        (names(&report["renewed"]), names(&report["skipped"])),
        (vec!["apiserver", "scheduler.conf"], vec!["admin.conf"])
    );
    assert_eq!((&report["restart"], days_left(&pki.pair("scheduler.conf").0)), (&json!(["kube-scheduler"]), 200));
    pki.ok("certs check-expiration");
    assert_eq!(pki.json("certs import --from-dir out")["renewed"], json!([]));
}

#[test]
fn one_bad_answer_refuses_them_all() {
    let (pki, ca) = external();
    pki.ok("certs csr apiserver scheduler.conf --out-dir out");
    pki.write("out/scheduler.crt", sign(&pki, "out/scheduler.conf.key", &scheduler(), &ca).pem());
    let (before, impostor) = (pki.files("k"), Issuer::new(authority("kubernetes"), KeyPair::generate().unwrap()));
    let spoiled = |spoil: fn(&mut CertificateParams)| {
        let mut params = serving(200);
        spoil(&mut params);
        sign(&pki, "out/apiserver.key", &params, &ca)
    };
    for (certificate, cause) in [
        (sign(&pki, "out/apiserver.key", &serving(200), &impostor), "does not chain"),
        (sign(&pki, "k/pki/sa.key", &serving(200), &ca), "matches no key"),
        (sign(&pki, "out/apiserver.key", &serving(-1), &ca), "expired"),
        (spoiled(|params| params.not_before = serving(1).not_after), "not valid until"),
        (spoiled(|params| params.distinguished_name.push(DnType::CommonName, "other")), "CN or O"),
        (spoiled(|params| params.distinguished_name.push(DnType::OrganizationName, "system:masters")), "CN or O"),
        (spoiled(|params| drop(params.subject_alt_names.pop())), "the SAN IP:127.0.0.1"),
        (spoiled(|params| params.extended_key_usages.clear()), "serverAuth"),
        (spoiled(|params| params.key_usages.clear()), "digitalSignature"),
        (spoiled(|params| params.is_ca = authority("").is_ca), "CA certificate"),
    ] {
        pki.write("out/apiserver.crt", certificate.pem());
        pki.run("certs import --from-dir out").exits(4).says(cause);
        assert!(pki.files("k") == before, "{cause}");
    }
}

#[test]
fn one_certificate_needs_its_key_and_other_subject_changes_only_warn() {
    let (pki, ca) = external();
    pki.ok("certs csr apiserver --out-dir out");
    let (middle, middle_key, mut params) = (authority("middle"), KeyPair::generate().unwrap(), serving(200));
    params.distinguished_name.push(DnType::OrganizationalUnitName, "ops");
    let chain = middle.signed_by(&middle_key, &ca).unwrap().pem();
    pki.write("signed.crt", sign(&pki, "out/apiserver.key", &params, &Issuer::new(middle, middle_key)).pem() + &chain);
    let import = "certs import apiserver --cert signed.crt";
    pki.run(import).exits(4).says("--key");
    pki.run(&format!("{import} --key k/pki/sa.key")).exits(4).says("does not match");
    pki.ok(&format!("{import} --key out/apiserver.key")).says("warning: the subject of apiserver changes");
    assert_eq!(pki.pair("apiserver"), (pki.read("signed.crt").replace('\r', ""), pki.read("out/apiserver.key")));
    pki.ok("certs rollback");
    assert_eq!(days_left(&pki.pair("apiserver").0), 20);
}
