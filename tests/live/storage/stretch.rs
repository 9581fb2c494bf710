//! Stretch mode: a PG needs a copy in both sites, which Ceph's own `ok-to-stop` does not check.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::process::Stdio;
use std::sync::mpsc::{self, TryRecvError};
use std::time::{Duration, Instant};

use serde_json::json;

use super::lab::{CephLab, ids, upgrade};
use crate::common::{Run, eventually};

/// Any restart makes its PGs peer for a moment. The statistics show that for one or two reports of 5 s.
const LONGEST_PEERING: Duration = Duration::from_secs(15);

#[test]
#[ignore = "long"]
fn no_pg_goes_inactive_while_a_stretched_cluster_with_a_host_down_is_upgraded() {
    let lab = CephLab::stretched();
    for daemon in ["mon.c", "mon.b", "mon.a", "mgr.a"] {
        lab.control("upgrade", &[daemon, &CephLab::newer_root()]);
    }
    lab.control("stop", &["0"]);
    lab.settle(&[0]);
    assert_eq!(lab.ceph("osd ok-to-stop 1")["ok_to_stop"], true, "Ceph has learned of sites");

    let epoch = lab.epoch();
    let (states, longest_pause) = watch_pgs(&lab, || the_last_osd_of_a_site_waits_for_the_other(&lab));
    assert!(longest_pause < LONGEST_PEERING, "a PG was not active for {longest_pause:?}: {states:?}");
    assert!(states.iter().any(|state| state.starts_with("active+undersized")), "{states:?}");
    assert!(!states.iter().any(|state| is_stuck_inactive(state)), "{states:?}");
    for down in lab.down_in_each_map_since(epoch) {
        assert!(!down.starts_with(&[0, 1]) && !down.ends_with(&[2, 3]), "a whole site was down: {down:?}");
    }

    // What the run avoided, and that the watch would have seen it.
    lab.control("stop", &["0"]);
    lab.control("stop", &["1"]);
    eventually("PGs with two copies in one site go inactive", 60, || {
        lab.pg_states().values().any(|state| is_stuck_inactive(state))
    });
}

fn the_last_osd_of_a_site_waits_for_the_other(lab: &CephLab) {
    let sandbox = lab.connected();
    sandbox.ok("snapshot copy.json");
    let rehearsal = sandbox.run("--state copy.json -o json osd upgrade --to 18.2.7").exits(6).json();
    assert_eq!((&rehearsal["upgraded"], ids(&rehearsal["pending"])), (&json!([2, 3]), vec![1]));

    let restart = format!("{} osd.$DAYTWO_OSD_ID {}", lab.script("upgrade"), CephLab::newer_root());
    let mut run = upgrade(&sandbox, "--to 18.2.7 --timeout 3m", &restart);
    let run = run.stdout(Stdio::piped()).stderr(File::create(sandbox.path("said")).unwrap()).spawn().unwrap();
    eventually("the other site is done, and osd.1 waits", 180, || {
        let said = sandbox.read("said");
        said.split_once("2 of 3 OSDs done").is_some_and(|(_, since)| since.contains("copies in 1 datacenter"))
    });
    lab.control("upgrade", &["osd.0", &CephLab::newer_root()]);

    // osd.0 was down at the start, which makes the run incomplete.
    let report = Run::from_output("osd upgrade".into(), &run.wait_with_output().unwrap()).exits(6).json();
    assert_eq!((&report["rounds"][2], ids(&report["skipped"])), (&json!([1]), vec![0]), "{report}");
    assert_eq!((&report["failed"], &report["pending"]), (&json!([]), &json!([])), "{report}");
    assert!(lab.ceph("osd metadata").as_array().unwrap().iter().all(|osd| osd["ceph_version_short"] == "18.2.7"));
}

/// Every state that a PG was seen in, and the longest that one was seen not to be active.
fn watch_pgs(lab: &CephLab, work: impl FnOnce()) -> (BTreeSet<String>, Duration) {
    std::thread::scope(|scope| {
        let (working, done) = mpsc::channel::<()>();
        let watch = scope.spawn(move || {
            let (mut states, mut paused_since, mut longest) = (BTreeSet::new(), BTreeMap::new(), Duration::ZERO);
            while done.try_recv() == Err(TryRecvError::Empty) {
                for (pg, state) in lab.pg_states() {
                    if is_any_of(&state, &["active"]) {
                        paused_since.remove(&pg);
                    } else {
                        longest = longest.max(paused_since.entry(pg).or_insert_with(Instant::now).elapsed());
                    }
                    states.insert(state);
                }
            }
            (states, longest)
        });
        work();
        drop(working);
        watch.join().unwrap()
    })
}

/// Neither active nor on its way there, as a PG is that has peered and lacks a site.
fn is_stuck_inactive(state: &str) -> bool {
    !is_any_of(state, &["active", "activating", "peering", "unknown"])
}

fn is_any_of(state: &str, words: &[&str]) -> bool {
    state.split('+').any(|word| words.contains(&word))
}
