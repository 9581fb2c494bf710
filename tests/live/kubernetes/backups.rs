//! `etcd backup` and `verify`, against etcd's own tools and on a disk that fails.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::lab::KubeLab;
use crate::common::Run;
use crate::faults::{Fault, changing_calls, run_with_fault};

fn etcdutl(lab: &KubeLab, line: &str) -> Run {
    let program = format!("{}/etcdutl", std::env::var("DAYTWO_NEWER_ETCD").unwrap());
    Run::of(lab.sandbox.program(program).args(line.split(' '))).exits(0)
}

/// Those that are not hidden.
fn backups_in(lab: &KubeLab, folder: &str) -> Vec<String> {
    let names =
        fs::read_dir(lab.sandbox.path(folder)).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    names.filter(|name| !name.starts_with('.')).map(|name| format!("{folder}/{name}")).collect()
}

#[test]
fn etcdutl_restores_a_backup_and_both_tools_read_each_other_s_snapshots_alike() {
    for up in [KubeLab::up, KubeLab::up_on_newer_etcd] {
        let lab = up(3, 0);
        let cluster = &lab.sandbox;
        // Stopped, it writes nothing between the two snapshots.
        lab.script("signal", "kube-apiserver KILL");
        let backup = cluster.json("etcd backup --out-dir out --with-keys");
        let path = backup["path"].as_str().unwrap();
        lab.script("etcdctl", "1 snapshot save theirs.db");
        let stored = lab.script("etcdctl", "1 get / --prefix --limit 1 -w json").json();

        for (file, report) in
            [(&*format!("{path}/snapshot.db"), &backup), ("theirs.db", &cluster.json("etcd verify theirs.db"))]
        {
            let status = etcdutl(&lab, &format!("snapshot status {file} -w json")).json();
            assert_eq!([&report["revision"], &report["keys"]], [&status["revision"], &stored["count"]]);
        }
        etcdutl(&lab, &format!("snapshot restore {path}/snapshot.db --data-dir restored"));
        for entry in walkdir::WalkDir::new(cluster.path("out")) {
            assert_eq!(entry.unwrap().metadata().unwrap().permissions().mode() & 0o077, 0);
        }
        assert_eq!(cluster.read(&format!("{path}/pki/sa.key")), cluster.read("lab/pki/sa.key"));
        cluster.ok(&format!("-vv etcd verify {path}")).says("with the CAs").never_says("PRIVATE KEY");
        cluster.write(&format!("{path}/pki/etcd/ca.key"), "other");
        cluster.run(&format!("etcd verify {path}")).exits(11).says("pki/etcd/ca.key");

        cluster.ok("config set etcd-backup-dir out");
        let status = cluster.json("etcd status");
        assert_eq!((&status["members"][0]["quota"], status["lastBackup"].is_string()), (&json!(2_u64 << 30), true));
        lab.script("stop", "2");
        lab.script("stop", "3");
        crate::common::eventually("the majority is gone", 60, || cluster.run("etcd status").code == Some(11));
        let last = cluster.ok("-o json etcd backup --keep 1 --with-keys").says("no majority").json();
        assert_eq!((&last["member"], &last["removed"]), (&Value::from("node1"), &json!([path])));
    }
}

#[test]
fn a_backup_that_is_killed_or_fills_the_disk_leaves_only_whole_ones_and_never_none() {
    let lab = KubeLab::up(1, 0);
    let (cluster, line) = (&lab.sandbox, "etcd backup --out-dir out --keep 1 --with-keys");
    cluster.ok(line);
    let calls = changing_calls(cluster, line);
    assert!(calls.len() > 30, "{calls:?}");
    for fault in [Fault::Kill, Fault::DiskFull] {
        let mut stopped = 0;
        for call in &calls {
            let older = cluster.json(line)["path"].as_str().unwrap().to_owned();
            assert_eq!(
                fs::read_dir(cluster.path("out")).unwrap().count(),
                2,
                "more is left than a backup and the lock"
            );
            let record = cluster.read(&format!("{older}/backup.json"));
            let run = run_with_fault(cluster, line, call, fault);
            stopped += usize::from(run.code != Some(0));
            assert!(matches!(run.code, None | Some(0 | 1 | 6)), "{fault:?} at {call:?}: {run}");
            let left = backups_in(&lab, "out");
            left.iter().for_each(|backup| drop(cluster.ok(&format!("etcd verify {backup}"))));
            let is_kept = fs::read_to_string(format!("{older}/backup.json")).is_ok_and(|it| it == record);
            assert!(is_kept || !left.is_empty(), "{fault:?} at {call:?}: {run}");
        }
        assert!(stopped * 2 > calls.len(), "{fault:?} stopped only {stopped} of {} runs", calls.len());
    }
}
