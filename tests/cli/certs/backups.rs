use std::fs;

use serde_json::json;

use super::pki::{Pki, copy_folder, names};
use crate::common::in_tests;

fn ids(pki: &Pki) -> Vec<u64> {
    pki.json("certs rollback --list")["backups"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| one["id"].as_u64().unwrap())
        .collect()
}

#[test]
fn each_rollback_goes_one_run_back_byte_for_byte_and_can_be_undone() {
    let pki = Pki::new();
    pki.run("certs rollback").exits(3);
    let mut states = vec![pki.files("k")];
    for names in ["all", "apiserver"] {
        pki.ok(&format!("certs renew {names}"));
        states.push(pki.files("k"));
    }
    pki.ok("certs rollback --dry-run");
    assert!(pki.files("k") == states[2]);
    assert_eq!(pki.json("certs rollback")["restored"], json!(["apiserver"]));
    assert!(pki.files("k") == states[1]);
    assert_eq!(names(&pki.json("certs rollback")["restart"]), ["kube-controller-manager", "kube-scheduler"]);
    assert!(pki.files("k") == states[0]);
    pki.run("certs rollback").exits(3);
    pki.ok("certs rollback --backup 4");
    assert!(pki.files("k") == states[1]);
}

#[test]
fn an_unfinished_rollback_is_finished_and_goes_no_further() {
    let pki = Pki::new();
    pki.ok("certs renew apiserver");
    let wanted = pki.files("k");
    pki.ok("certs renew apiserver");
    pki.run("certs rollback --post-hook false").exits(6);
    pki.ok("certs rollback --post-hook 'touch ran'");
    assert!(pki.files("k") == wanted && pki.path("ran").exists());
}

#[test]
fn a_run_that_is_tried_many_times_has_one_backup_and_pushes_none_out() {
    let pki = Pki::new();
    (0..5).for_each(|_| drop(pki.ok("certs renew apiserver")));
    let before = pki.files("k");
    (0..6).for_each(|_| drop(pki.run("certs renew all --post-hook false").exits(6)));
    assert_eq!(ids(&pki), [6, 5, 4, 3, 2, 1]);
    assert_eq!(pki.json("certs renew all --post-hook true")["backup"], 6);
    assert_eq!(pki.json("certs renew all")["backup"], 7, "the run before it had finished");
    (0..2).for_each(|_| drop(pki.ok("certs rollback")));
    assert!(pki.files("k") == before);
}

#[test]
fn a_file_that_was_changed_between_two_tries_is_backed_up() {
    let pki = Pki::new();
    pki.run("certs renew apiserver --post-hook false").exits(6);
    pki.apiserver_ends_in(5);
    let by_hand = pki.files("k");
    pki.ok("certs renew apiserver");
    pki.ok("certs rollback");
    assert!(pki.files("k") == by_hand);
}

#[test]
fn the_newest_five_are_kept_private_and_out_of_scans() {
    let pki = Pki::new();
    let scanned = || pki.json("certs scan k")["certificates"].as_array().unwrap().len();
    let before = scanned();
    (0..7).for_each(|_| drop(pki.ok("certs renew apiserver")));
    assert_eq!((ids(&pki), scanned()), (vec![7, 6, 5, 4, 3], before));
    for entry in walkdir::WalkDir::new(pki.path("k/.daytwo")) {
        assert_eq!(pki.mode(entry.unwrap().path().to_str().unwrap()) & 0o077, 0);
    }
}

#[test]
fn a_rollback_restores_the_key_that_goes_with_the_certificate() {
    let pki = Pki::new();
    let before = pki.files("k");
    pki.ok("certs renew apiserver --reuse-key");
    pki.apiserver_ends_in(5);
    pki.ok("certs rollback");
    assert!(pki.files("k") == before);
}

#[test]
fn a_damaged_or_newer_backup_restores_nothing() {
    let pki = Pki::new();
    pki.ok("certs renew apiserver");
    let (before, index) = (pki.files("k"), "k/.daytwo/backups/000001/backup.json");
    fs::write(pki.path("k/.daytwo/backups/000001/01-apiserver.key"), "cut").unwrap();
    pki.run("certs rollback").exits(1).says("damaged");
    pki.write(index, pki.read(index).replace("\"formatVersion\": 1", "\"formatVersion\": 2"));
    pki.run("certs rollback").exits(1).says("newer daytwo");
    assert!(pki.files("k") == before);
}

/// The fixture is what release 0.1.0 wrote. It is never regenerated: later releases must go on opening it.
#[test]
fn a_backup_of_the_first_release_is_restored() {
    let (pki, fixture) = (Pki::new(), in_tests("fixtures/kubeadm/backup-0.1.0"));
    copy_folder(&fixture, &pki.path("k/.daytwo"));
    assert_eq!(names(&pki.json("certs rollback")["restored"]), ["apiserver", "scheduler.conf"]);
    for (restored, copy) in [
        ("pki/apiserver.key", "01-apiserver.key"),
        ("pki/apiserver.crt", "02-apiserver.crt"),
        ("scheduler.conf", "03-scheduler.conf"),
    ] {
        assert_eq!(
            pki.read(&format!("k/{restored}")),
            fs::read_to_string(fixture.join("backups/000001").join(copy)).unwrap()
        );
    }
}

#[test]
fn what_the_first_release_owed_is_paid() {
    let pki = Pki::new();
    copy_folder(&in_tests("fixtures/kubeadm/backup-0.1.0"), &pki.path("k/.daytwo"));
    pki.ok("certs renew all --if-expires-within 1d --post-hook 'echo $DAYTWO_RENEWED >told'");
    assert_eq!(pki.read("told"), "apiserver scheduler.conf\n");
}
