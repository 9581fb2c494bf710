//! Who may read and write a tree's files: ACLs, other users, and files that not even root may replace.

use std::fs;
use std::os::unix::fs::MetadataExt;

use serde_json::json;

use super::pki::{LEAVES, Pki, names};
use crate::common::{DAYTWO, Run};

const OWNER: u32 = 61_000;

fn shell(pki: &Pki, script: &str) -> Run {
    Run::of(pki.program("bash").args(["-euc", script]).env("DAYTWO", DAYTWO))
}

/// Runs `daytwo -o json LINE` between `setup` and `undo`, among mounts of its own.
fn obstructed(pki: &Pki, setup: &str, undo: &str, line: &str) -> Run {
    let script = format!("{setup}; trap '{undo}' EXIT; \"$0\" -o json {line}");
    Run::of(pki.program("unshare").args(["--mount", "bash", "-euc", &script, DAYTWO]))
}

#[test]
fn a_replaced_file_keeps_its_acl_and_attributes_and_inherits_none() {
    let pki = Pki::new();
    pki.ok("init");
    pki.write("mine", pki.read("k/admin.conf"));
    let state = ".local/state/daytwo/default.json";
    let setup = format!(
        "for file in k/pki/etcd/peer.key k/admin.conf mine {state}; do
           setfacl -m user:{OWNER}:r $file
           setfattr -n user.origin -v vault $file
           setfattr -n security.selinux -v system_u:object_r:cert_t:s0 $file
         done
         chmod 640 k/pki/apiserver.key
         setfacl -dm user:{OWNER}:rw k k/pki"
    );
    shell(&pki, &setup).exits(0);
    let list = format!(
        "for file in k/*.conf k/pki/*.* k/pki/etcd/* mine {state}; do getfattr -dm- $file; stat -c %a $file; done"
    );
    let before = shell(&pki, &list).exits(0).says("posix_acl_access").says("cert_t").stdout;
    for line in ["renew all", "rollback"] {
        assert_eq!(pki.json(&format!("certs {line} --sync-kubeconfig mine"))["synced"], json!(["mine"]));
        assert_eq!(shell(&pki, &list).exits(0).stdout, before, "{line}");
    }
}

#[test]
fn a_lost_key_is_not_restored_with_its_acls_mask_for_the_group() {
    let pki = Pki::new();
    shell(&pki, &format!("setfacl -m user:{OWNER}:r k/pki/apiserver.key")).exits(0);
    pki.ok("certs renew apiserver");
    pki.remove("pki/apiserver.key");
    pki.ok("certs rollback");
    assert_eq!(pki.mode("k/pki/apiserver.key"), 0o600);
}

#[test]
fn what_cannot_be_written_costs_only_its_own_leaves() {
    let etcd = ["etcd-healthcheck-client", "etcd-peer", "etcd-server"];
    let cases: [(&str, &str, &[&str], &str); 5] = [
        ("chattr +i k/pki/etcd/peer.crt", "chattr -i k/pki/etcd/peer.crt", &["etcd-peer"], "`chattr -i "),
        ("chattr +a k/admin.conf", "chattr -a k/admin.conf", &["admin.conf"], "admin.conf is append-only"),
        ("chattr +i k/pki/etcd", "chattr -i k/pki/etcd", &etcd, "etcd is immutable"),
        ("mount --bind -o ro k/pki/etcd k/pki/etcd", "true", &etcd, "etcd is on a read-only mount"),
        ("mount --bind k/scheduler.conf k/scheduler.conf", "true", &["scheduler.conf"], "is a mount point"),
    ];
    for (setup, undo, blocked, cause) in cases {
        let pki = Pki::new();
        let before = LEAVES.map(|name| pki.pair(name));
        for line in ["certs renew all --dry-run", "certs renew all"] {
            let report = obstructed(&pki, setup, undo, line).exits(6).says(cause).json();
            assert_eq!(names(&report["skipped"]), blocked, "{setup}");
        }
        let unchanged = LEAVES.into_iter().zip(before).filter(|(name, old)| pki.pair(name) == *old);
        assert_eq!(unchanged.map(|(name, _)| name).collect::<Vec<_>>(), blocked, "{setup}");
        pki.assert_pairs_match(setup);
    }
}

#[test]
fn an_immutable_key_is_no_obstacle_to_a_renewal_that_keeps_it() {
    let (pki, key) = (Pki::new(), "k/pki/apiserver.key");
    for flag in ["--dry-run", ""] {
        let line = format!("certs renew apiserver --reuse-key {flag}");
        obstructed(&pki, &format!("chattr +i {key}"), &format!("chattr -i {key}"), &line).exits(0);
    }
}

#[test]
fn the_same_rollback_updates_a_copy_that_could_not_be_written() {
    let pki = Pki::new();
    pki.write("mine", pki.read("k/admin.conf"));
    pki.ok("certs renew all --validity 3y --sync-kubeconfig mine");
    let line = "certs rollback --sync-kubeconfig mine";
    obstructed(&pki, "mount --bind mine mine", "true", line).exits(6).says("mine is a mount point");
    pki.ok(line);
    assert!(pki.read("mine") == pki.read("k/admin.conf"));
}

#[test]
fn a_trees_owner_goes_on_after_root_and_gets_no_key_of_roots() {
    let pki = Pki::new();
    fs::copy(DAYTWO, pki.path("daytwo")).unwrap();
    shell(&pki, &format!("chown -R {OWNER}:{OWNER} . && chown 0:0 k/super-admin.conf k/pki/apiserver.crt")).exits(0);
    let as_owner =
        |line: &str| shell(&pki, &format!("setpriv --reuid {OWNER} --regid {OWNER} --clear-groups ./daytwo {line}"));
    pki.ok("certs renew super-admin.conf");
    let copy = pki.path("k/.daytwo/backups/000001/01-super-admin.conf").metadata().unwrap();
    assert_eq!((copy.uid(), copy.mode() & 0o777), (0, 0o600));

    let before = pki.files("k");
    pki.ok("certs renew etcd-peer admin.conf");
    as_owner("certs rollback").exits(0).never_says("warning");
    assert!(pki.files("k") == before);

    // Nothing shows beforehand that this user cannot make a file for root.
    let report = as_owner("-o json certs renew apiserver etcd-peer admin.conf").exits(6).says("apiserver.crt").json();
    assert_eq!(names(&report["renewed"]), ["admin.conf", "etcd-peer"]);
    pki.assert_pairs_match("after a leaf failed");
}
