//! `etcd status` and `defrag`, on stand-in members whose sizes and failures a test chooses.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::add_backup;
use crate::common::Sandbox;
use crate::kubernetes::fake::Fake;

const QUOTA: u64 = 1000;

/// Of cp1 to cp3. cp1 leads.
pub struct Databases {
    pub sizes: [u64; 3],
    pub in_use: [u64; 3],
    pub is_full: bool,
    pub down: Option<usize>,
    /// Goes down as soon as another has been defragmented.
    pub failing: Option<usize>,
}

pub fn with_databases(sizes: [u64; 3], in_use: [u64; 3]) -> (Fake, Sandbox, Arc<Mutex<Databases>>) {
    let fake = Fake::start();
    let sandbox = fake.connected().without_env("DAYTWO_CERT_DIR");
    let shared = Arc::new(Mutex::new(Databases { sizes, in_use, is_full: false, down: None, failing: None }));
    let databases = shared.clone();
    fake.inject(move |request, world| {
        let (place, mut it) = (request.member.checked_sub(1)?, databases.lock().unwrap());
        let body = match request.line.split(' ').nth(1)? {
            _ if it.down == Some(request.member) => return Some(None),
            "/metrics" => json!(format!("etcd_server_quota_backend_bytes {QUOTA}\n")),
            "/v3/maintenance/status" => json!({
                "header": {"cluster_id": "7", "member_id": request.member.to_string(), "revision": "90"},
                "leader": world.leader.to_string(), "version": "3.5.16", "raftIndex": "95",
                "dbSize": it.sizes[place].to_string(), "dbSizeInUse": it.in_use[place].to_string(),
                "errors": Vec::from_iter(it.is_full.then_some("memberID:2 alarm:NOSPACE ")),
            }),
            "/v3/maintenance/defragment" => {
                (it.sizes[place], it.down) = (it.in_use[place], it.failing.or(it.down));
                json!({})
            }
            "/v3/maintenance/alarm" => json!(std::mem::take(&mut it.is_full)),
            "/v3/kv/range" | "/v3/kv/compaction" => json!({}),
            _ => return None,
        };
        Some(Some((200, body)))
    });
    (fake, sandbox, shared)
}

/// Such as `defragment 2`.
fn writes(fake: &Fake) -> Vec<String> {
    fake.writes().iter().map(|it| format!("{} {}", it.line.rsplit('/').next().unwrap(), it.member)).collect()
}

#[test]
fn status_warns_of_a_database_near_its_quota_and_a_member_that_is_down() {
    let (fake, sandbox, databases) = with_databases([800; 3], [100; 3]);
    let report = sandbox.json("etcd status");
    let second = json!({
        "id": "2", "name": "cp2", "leader": false, "learner": false, "reachable": true, "version": "3.5.16",
        "dbSize": 800, "dbSizeInUse": 100, "quota": QUOTA, "raftIndex": 95,
    });
    assert_eq!((&report["members"][1], &report["lastBackup"]), (&second, &Value::Null));
    assert!(fake.world().requests.iter().all(|request| request.member > 0), "the API server was asked");

    databases.lock().unwrap().sizes[1] = 801;
    for command in ["etcd status", "status"] {
        sandbox.run(command).exits(10).says("above 80% of its quota: cp2").says("daytwo etcd defrag");
        let size = r#"daytwo_etcd_db_size_bytes{cluster_name="default",member="cp2"} 801"#;
        sandbox.run(&format!("-o prometheus {command}")).says(size);
    }
    databases.lock().unwrap().down = Some(2);
    assert_eq!(sandbox.run("-o json etcd status").exits(10).json()["members"][1]["dbSize"], Value::Null);
    databases.lock().unwrap().is_full = true;
    sandbox.run("etcd status").exits(11).says("NOSPACE on cp2");
}

#[test]
fn with_a_backup_directory_set_a_missing_backup_is_a_warning() {
    let (_fake, sandbox, _databases) = with_databases([100; 3], [100; 3]);
    sandbox.run("etcd backup").exits(2).says("--out-dir");
    sandbox.ok("config set etcd-backup-dir backups");
    sandbox.ok("etcd backup --dry-run").says("Would back up");
    assert!(!sandbox.path("backups").exists());
    for command in ["etcd status", "status"] {
        sandbox.run(command).exits(10).says("has no backup of this cluster");
    }
    // These members speak no gRPC.
    add_backup(&sandbox);
    sandbox.run("etcd backup --keep 1").exits(1).says("broke off");
    sandbox.ok(&format!("etcd verify {}", super::BACKUP));
    assert_eq!(std::fs::read_dir(sandbox.path("backups")).unwrap().count(), 2, "more than that backup and the lock");
}

#[test]
fn defrag_takes_the_leader_last_and_only_once_it_leads_no_more() {
    let (fake, sandbox, _databases) = with_databases([500; 3], [100, 400, 100]);
    sandbox.ok("etcd defrag --dry-run");
    assert_eq!(writes(&fake), [""; 0]);
    let report = sandbox.json("etcd defrag --if-wasted 30%");
    assert_eq!(writes(&fake), ["defragment 3", "transfer-leadership 1", "defragment 1"]);
    assert_eq!(report["members"][1], json!({"name": "cp1", "before": 500, "after": 100}));
    assert_eq!(report["skipped"], json!([{"name": "cp2", "reason": "only 20% of it is wasted"}]));
}

#[test]
fn defrag_stops_when_a_member_fails_meanwhile_and_is_refused_while_that_lasts() {
    let (fake, sandbox, databases) = with_databases([500; 3], [100; 3]);
    fake.world().leader = 3;
    databases.lock().unwrap().failing = Some(3);
    sandbox.run("etcd defrag --timeout 5s").exits(6).says("Defragmented cp1");
    assert_eq!(writes(&fake), ["defragment 1"]);
    fake.world().leader = 1;
    sandbox.run("etcd defrag").exits(4).says("would cost etcd its majority").says("cp3");
}

#[test]
fn the_alarm_is_cleared_only_when_every_member_is_below_its_quota() {
    let (fake, sandbox, databases) = with_databases([1200; 3], [100, 1100, 100]);
    databases.lock().unwrap().is_full = true;
    sandbox.run("etcd defrag").exits(6).says("the alarm NOSPACE stays, since cp2 has");
    assert!(writes(&fake)[0].starts_with("compaction") && databases.lock().unwrap().is_full);
    databases.lock().unwrap().in_use[1] = 100;
    sandbox.ok("etcd defrag --if-wasted 90").says("Cleared the alarm");
    sandbox.ok("etcd status");
}

#[test]
fn with_no_way_to_etcd_each_command_says_where_to_run_it() {
    let sandbox = Sandbox::new();
    for command in ["status", "defrag", "backup --out-dir out"] {
        sandbox.run(&format!("etcd {command}")).exits(3).says("as root on a control-plane node");
    }
    assert!(!sandbox.path("out").exists());
}
