use std::fs;

use serde_json::{Value, json};

use super::{BACKUP, add_backup, fixture};
use crate::common::{Run, Sandbox};

#[test]
fn a_backup_of_the_first_format_is_whole_and_a_plain_snapshot_tells_less() {
    let sandbox = Sandbox::new();
    add_backup(&sandbox);
    let sum = Run::of(sandbox.program("sha256sum").arg(format!("{BACKUP}/snapshot.db"))).stdout;
    let [backup, plain] = ["/", "/snapshot.db"].map(|end| sandbox.json(&format!("etcd verify {BACKUP}{end}")));
    for report in [&backup, &plain] {
        let figures = ["revision", "keys", "bytes", "sha256", "clusterId"].map(|key| report[key].clone());
        assert_eq!(json!(figures), json!([65, 50, fixture("snapshot.db").len(), sum[..64], "first"]));
    }
    assert_eq!((backup["time"].is_string(), &plain["time"]), (true, &Value::Null));
    assert_eq!(sandbox.ok(&format!("--quiet etcd verify {BACKUP}")).stdout, "");
    assert!(!sandbox.state_path().exists());
}

#[test]
fn a_flipped_bit_or_a_cut_in_either_file_exits_11() {
    let sandbox = Sandbox::new();
    for name in ["snapshot.db", "backup.json"] {
        let whole = fixture(name);
        // The record ends in a line break, which it can do without.
        let end = whole.len() - usize::from(name == "backup.json");
        let edges = [0, 1, 16, 32, 4096, 4128, end - 32, end - 33, end - 1].into_iter().filter(|offset| *offset < end);
        for offset in edges.chain((7..end).step_by(end / 20)) {
            let mut flipped = whole.clone();
            flipped[offset] ^= 1;
            for damaged in [&flipped[..], &whole[..offset]] {
                add_backup(&sandbox);
                sandbox.write(&format!("{BACKUP}/{name}"), damaged);
                sandbox.run(&format!("etcd verify {BACKUP}")).exits(11).says(&format!("is damaged: {name}"));
            }
        }
        fs::remove_file(sandbox.path(&format!("{BACKUP}/{name}"))).unwrap();
        sandbox.run(&format!("etcd verify {BACKUP}")).exits(11).says("it is missing");
        add_backup(&sandbox);
    }
}

#[test]
fn what_is_no_backup_is_named_for_what_it_is() {
    let sandbox = Sandbox::new();
    add_backup(&sandbox);
    let snapshot = fixture("snapshot.db");
    sandbox.write("db", &snapshot[..snapshot.len() - 32]);
    Run::of(sandbox.program("mkfifo").arg("pipe")).exits(0);
    sandbox.run("etcd verify db").exits(11).says("a copy of member/snap/db");
    sandbox.run(&format!("etcd verify {BACKUP}/backup.json")).exits(11).says("does not begin like a database");
    sandbox.run("etcd verify pipe").exits(1).says("not a regular file");
    sandbox.run("etcd verify absent").exits(3);
    sandbox.run("etcd verify backups").exits(3).says(&format!("the newest is {BACKUP}"));
}

#[test]
fn a_record_that_was_saved_on_windows_is_still_whole() {
    let sandbox = Sandbox::new();
    add_backup(&sandbox);
    let record = String::from_utf8(fixture("backup.json")).unwrap();
    sandbox.write(&format!("{BACKUP}/backup.json"), format!("\u{feff}{}", record.replace('\n', "\r\n")));
    sandbox.ok(&format!("etcd verify {BACKUP}"));
}
