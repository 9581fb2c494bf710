//! Killed, out of space, or raced: no pair is ever mismatched or cut short, and the next run finishes.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::sync::Mutex;

use super::pki::{LEAVES, Pki, copy_folder, days_left};
use crate::common::Run;
use crate::faults::{Fault, changing_calls, run_with_fault};

/// Runs `line` on a fresh copy of `original` with each fault at each of its calls, and lets `judge` look.
fn at_every_call(original: &Pki, line: &str, fewest_calls: usize, judge: impl Fn(&Pki, &Run, &str) + Sync) {
    let copy = || {
        let pki = Pki::empty();
        copy_folder(original.root(), pki.root());
        pki
    };
    let calls = changing_calls(&copy(), line);
    assert!(calls.len() >= fewest_calls, "only {} calls were seen", calls.len());
    std::thread::scope(|scope| {
        for fault in [Fault::Kill, Fault::DiskFull] {
            let (calls, copy, judge) = (&calls, &copy, &judge);
            scope.spawn(move || {
                let mut stopped = 0;
                for call in calls {
                    let pki = copy();
                    let run = run_with_fault(&pki, line, call, fault);
                    let context = format!("{fault:?} at {call:?}: {run}");
                    assert!(matches!(run.code, None | Some(0 | 1 | 6)), "{context}");
                    // A leaf is tried again alone, so a run may get over a disk that is full only once.
                    stopped += usize::from(run.code != Some(0) || pki.read("strace.log").contains("(INJECTED)"));
                    assert_sound(&pki, &context);
                    judge(&pki, &run, &context);
                }
                assert!(stopped * 2 > calls.len(), "{fault:?} stopped only {stopped} of {} runs", calls.len());
            });
        }
    });
}

fn assert_sound(pki: &Pki, context: &str) {
    pki.assert_pairs_match(context);
    for entry in walkdir::WalkDir::new(pki.root()).into_iter().map(Result::unwrap) {
        let (path, text) = (entry.path(), fs::read_to_string(entry.path()).unwrap_or_default());
        if text.contains("PRIVATE KEY") || text.contains("client-key-data") {
            assert_eq!(pki.mode(path.to_str().unwrap()) & 0o077, 0, "{path:?}, {context}");
        }
        // etcd's pod sees its own folder alone, and under another name.
        if let Ok(target) = fs::read_link(path) {
            assert!(target.is_relative() && !target.starts_with(".."), "{path:?}, {context}");
        }
    }
}

fn write_private(pki: &Pki, path: &str, text: &str) {
    fs::set_permissions(pki.write(path, text), fs::Permissions::from_mode(0o600)).unwrap();
}

fn assert_cleaned_up(pki: &Pki, original: &Pki, context: &str) {
    assert!(pki.files("k").keys().eq(original.files("k").keys()), "{context}");
    assert!(pki.files("k").keys().all(|path| !pki.path("k").join(path).is_symlink()), "{context}");
    assert!(
        ["k", "k/pki", "k/pki/etcd"].iter().all(|folder| !pki.path(folder).join(".daytwo-swap").exists()),
        "{context}"
    );
}

/// Every name in the tree, ours included, with its mode, where it leads and whether it is empty.
fn shape(pki: &Pki) -> Vec<String> {
    let describe = |entry: walkdir::DirEntry| {
        let (name, found) = (entry.path().strip_prefix(pki.root()).unwrap(), entry.metadata().unwrap());
        format!("{name:?} {:?} {:?} {}", found.permissions(), fs::read_link(entry.path()).ok(), found.len() == 0)
    };
    walkdir::WalkDir::new(pki.path("k")).sort_by_file_name().into_iter().map(Result::unwrap).map(describe).collect()
}

#[test]
fn renew_all_survives_a_kill_and_a_full_disk_at_every_call() {
    let (original, finished) = (Pki::new(), Mutex::new(HashSet::new()));
    at_every_call(&original, "certs renew all --validity 2y", 100, |pki, run, context| {
        let changed: Vec<_> = LEAVES.into_iter().filter(|name| pki.pair(name) != original.pair(name)).collect();
        match run.code {
            Some(0) => assert_eq!(changed, LEAVES, "{context}"),
            Some(1) => assert!(changed.is_empty(), "{context}"),
            _ => {}
        }
        if changed.contains(&"scheduler.conf") {
            assert!(pki.read("k/.daytwo/owed.json").contains("kube-scheduler"), "{context}");
            assert!(pki.path("k/.daytwo/backups/000001/backup.json").exists(), "{context}");
        }
        // Many faults leave the same thing behind, and the next run need finish it only once.
        if !finished.lock().unwrap().insert((changed.clone(), shape(pki))) {
            return;
        }
        let kept: Vec<_> = changed.iter().map(|name| pki.pair(name)).collect();
        pki.ok("certs renew all --validity 2y --if-expires-within 400d");
        assert!(changed.iter().map(|name| pki.pair(name)).eq(kept), "{context}");
        assert!(LEAVES.into_iter().all(|name| pki.pair(name) != original.pair(name)), "{context}");
        pki.assert_pairs_match(context);
        assert_cleaned_up(pki, &original, context);
        pki.ok("certs rollback");
        assert!(pki.files("k") == original.files("k"), "one rollback undoes both runs, {context}");
    });
}

#[test]
fn one_rollback_undoes_a_renewal_or_an_import_that_was_run_again() {
    let original = Pki::new();
    for name in ["admin.conf", "etcd-peer"] {
        let (certificate, key) = original.pair(name);
        original.write(&format!("signed/{name}.crt"), certificate);
        write_private(&original, &format!("signed/{name}.key"), &key);
    }
    original.ok("certs renew all");
    for line in ["certs renew admin.conf etcd-peer", "certs import --from-dir signed"] {
        at_every_call(&original, line, 20, |pki, run, context| {
            if run.code != Some(0) {
                pki.ok(line);
            }
            pki.ok("certs rollback");
            assert!(pki.files("k") == original.files("k"), "{context}");
        });
    }
}

#[test]
fn a_rollback_survives_them_too() {
    let original = Pki::new();
    original.ok("certs renew etcd-server admin.conf");
    let wanted = original.files("k");
    write_private(&original, "mine", &original.read("k/admin.conf"));
    original.ok("certs renew etcd-server admin.conf --validity 2y --sync-kubeconfig mine");
    let line = "certs rollback --sync-kubeconfig mine";
    at_every_call(&original, line, 20, |pki, run, context| {
        if run.code != Some(0) {
            pki.ok(line);
        }
        assert!(pki.files("k") == wanted && pki.read("mine") == pki.read("k/admin.conf"), "{context}");
        assert_cleaned_up(pki, &original, context);
    });
}

#[test]
fn requests_that_were_cut_short_are_written_again() {
    let line = "certs csr apiserver --out-dir out";
    at_every_call(&Pki::new(), line, 8, |pki, _, context| {
        // Refused, when the first had written them all.
        assert!(matches!(pki.run(line).code, Some(0 | 4)), "{context}");
        let public = |arguments: &str| Run::of(pki.program("openssl").args(arguments.split(' '))).exits(0).stdout;
        assert_eq!(public("pkey -in out/apiserver.key -pubout"), public("req -in out/apiserver.csr -pubkey -noout"));
        assert_eq!(pki.files("out").len(), 2, "{context}");
    });
}

#[test]
fn a_killed_init_leaves_no_second_copy_of_a_key() {
    let line = "certs init --node-name cp1 --key-algorithm ECDSA-P256";
    let calls = changing_calls(&Pki::empty(), line);
    assert!(calls.len() > 50, "only {} calls were seen", calls.len());
    for call in calls {
        let pki = Pki::empty();
        assert_eq!(run_with_fault(&pki, line, &call, Fault::Kill).code, None, "{call:?}");
        if pki.path("k/pki/ca.key").exists() {
            let key = pki.read("k/pki/ca.key");
            assert_eq!(pki.files("k").values().filter(|bytes| *bytes == key.as_bytes()).count(), 1, "{call:?}");
        }
        assert!(matches!(pki.run(line).code, Some(0 | 4)), "{call:?}");
        assert_eq!(pki.files("k").len(), 27, "{call:?}");
        pki.assert_pairs_match(&format!("{call:?}"));
    }
}

#[test]
fn concurrent_runs_take_turns_or_are_turned_away() {
    let (pki, original) = (Pki::new(), Pki::new());
    for _ in 0..5 {
        let start = |_| pki.command("--quiet certs renew all").stderr(Stdio::null()).spawn().unwrap();
        let codes = [(); 8].map(start).map(|mut run| run.wait().unwrap().code());
        assert!(codes.contains(&Some(0)) && codes.iter().all(|code| matches!(code, Some(0 | 5))), "{codes:?}");
        assert_sound(&pki, "after a race");
        assert_cleaned_up(&pki, &original, "after a race");
    }
}

#[test]
fn an_extension_survives_a_kill_and_a_full_disk_at_every_call() {
    let (original, line) = (Pki::new(), "certs ca extend all --validity 20y");
    let trusted = |pki: &Pki| {
        let files = ["ca", "etcd/ca", "front-proxy-ca"].map(|name| pki.read(&format!("k/pki/{name}.crt")));
        let kubeconfigs = LEAVES.into_iter().filter(|name| name.ends_with(".conf"));
        let embedded = kubeconfigs.map(|name| pki.embedded(&format!("k/{name}"), "certificate-authority-data"));
        files.into_iter().chain(embedded).map(|certificate| days_left(&certificate) > 7000).collect::<Vec<_>>()
    };
    let finished = Mutex::new(HashSet::new());
    at_every_call(&original, line, 50, |pki, run, context| {
        let extended = trusted(pki);
        assert!(run.code != Some(0) || !extended.contains(&false), "{context}");
        if extended.contains(&true) {
            assert!(pki.read("k/.daytwo/owed.json").contains("kube-scheduler"), "{context}");
        }
        if !finished.lock().unwrap().insert((extended, shape(pki))) {
            return;
        }
        assert!(pki.json("certs check-expiration --fail-on critical")["status"] != "critical", "{context}");
        if run.code != Some(0) && pki.path("k/.daytwo/unfinished.json").exists() || !trusted(pki).contains(&true) {
            pki.ok(line);
            assert_cleaned_up(pki, &original, context);
        }
        assert!(!trusted(pki).contains(&false), "{context}");
        pki.ok("certs rollback");
        assert!(pki.files("k") == original.files("k"), "one rollback undoes both runs, {context}");
    });
}
