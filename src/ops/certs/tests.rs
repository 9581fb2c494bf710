//! Each report reads back from its JSON, as that of another node will have to.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::*;
use crate::ops::Cluster;
use crate::{Error, KeyAlgorithm, ProblemCode, SkipCode, SkippedCertificate};

/// Reads `report` back from the document of a newer release, with more keys everywhere and an `error`.
#[track_caller]
fn read_back<R: Serialize + DeserializeOwned>(report: &R) -> R {
    fn add_keys(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(add_keys),
            Value::Object(fields) => {
                // The keys of this one are names of certificates.
                fields.iter_mut().filter(|(key, _)| *key != "expirationDates").for_each(|(_, field)| add_keys(field));
                fields.insert("addedLater".into(), json!([1]));
            }
            _ => {}
        }
    }

    let written = serde_json::to_value(report).unwrap();
    let plain: R = serde_json::from_value(written.clone()).unwrap();
    let mut newer = written.clone();
    newer["error"] = serde_json::to_value(error()).unwrap();
    add_keys(&mut newer);
    let read: R = serde_json::from_value(newer).unwrap();
    assert_eq!([&plain, &read].map(|one| serde_json::to_value(one).unwrap()), [written.clone(), written]);
    read
}

fn error() -> Option<Error> {
    Some(Error::incomplete("something is left").with_hint("run it again"))
}

#[test]
fn every_report_reads_back_from_its_json() {
    let folder = tempfile::tempdir().unwrap();
    let cluster = Cluster::at(folder.path().join("prod.json"));
    let location = || PkiLocation { cert_dir: Some(folder.path().join("pki")), ..PkiLocation::default() };
    let init = InitOptions {
        location: location(),
        node_name: Some("cp1".into()),
        advertise_address: None,
        sans: Vec::new(),
        server: None,
        key_algorithm: Some(KeyAlgorithm::EcdsaP256),
        dry_run: false,
    };
    read_back(&cluster.init_certificates(&init).unwrap());
    std::fs::remove_file(folder.path().join("super-admin.conf")).unwrap();
    std::fs::write(folder.path().join("broken.crt"), "").unwrap();

    let validity = Some(Duration::from_secs(3600));
    let renew = RenewOptions { location: location(), validity, ..RenewOptions::default() };
    let renewal = read_back(&cluster.renew_certificates(&renew).unwrap());
    assert_eq!((renewal.renewed.len(), renewal.skipped.len(), renewal.error), (10, 1, error()));

    let check = CertificateCheckOptions { location: location(), ..CertificateCheckOptions::default() };
    let check = read_back(&cluster.check_certificates(&check).unwrap());
    assert_eq!(check.soonest().unwrap().problems[0].code, ProblemCode::ExpiresSoon);
    let scan = cluster.scan_certificates(&[folder.path().into()], Duration::ZERO, Duration::ZERO).unwrap();
    assert_eq!(read_back(&scan).errors.len(), 1);

    let csr = CsrOptions {
        location: location(),
        names: vec!["all".into()],
        out_dir: folder.path().join("requests"),
        key_algorithm: None,
        reuse_key: false,
        dry_run: true,
    };
    let requests = cluster.request_certificates(&csr).unwrap();
    assert!(requests.requests.iter().all(|request| json!(request.ca_name) == request.ca_name.name()));
    assert_eq!(read_back(&requests).error, error());
    let restart = RestartOptions { location: location(), dry_run: true, ..RestartOptions::default() };
    assert_eq!(read_back(&cluster.restart_pods(&restart).unwrap()).error, error());
    assert_eq!(read_back(&cluster.certificate_backups(&location()).unwrap()).backups.len(), 1);

    let rollback = RollbackOptions { location: location(), backup: None, follow_up: renew.follow_up, dry_run: false };
    let rollback = read_back(&cluster.roll_back_certificates(&rollback).unwrap());
    assert_eq!((rollback.from, rollback.change.renewed.len(), rollback.change.error), (Some(1), 10, error()));
}

#[test]
fn a_code_from_a_newer_release_does_not_cost_the_report() {
    assert_eq!(serde_json::from_value::<ProblemCode>(json!("revoked")).unwrap(), ProblemCode::Unknown);
    let skipped = json!({"name": "apiserver", "reason": "it is revoked", "code": "revoked"});
    assert_eq!(serde_json::from_value::<SkippedCertificate>(skipped).unwrap().code, SkipCode::Unknown);
}
