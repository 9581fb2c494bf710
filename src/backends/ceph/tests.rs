//! The parsers, against output captured from real clusters.

use std::fs;
use std::path::PathBuf;

use proptest::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::flags::FlagsDump;
use super::health::{Status, parse_versions};
use super::map::Parts;
use super::pgs::Listing;
use super::program::Reply;
use super::*;
use crate::ErrorKind;
use crate::storage::health::{HealthLevel, StorageHealth};
use crate::support::clock::FakeClock;
use crate::support::process::{Ending, Finished};

fn fixtures() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/ceph")
}

fn sample<T: DeserializeOwned>(name: &str) -> T {
    serde_json::from_slice(&fs::read(fixtures().join(format!("{name}.json"))).unwrap()).unwrap()
}

fn health(value: Value) -> StorageHealth {
    serde_json::from_value::<Status>(value).unwrap().into_health()
}

fn add_unknown_fields(value: &mut Value, is_a_map_of_checks: bool) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| add_unknown_fields(item, false)),
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(key, field)| add_unknown_fields(field, key == "checks"));
            if !is_a_map_of_checks {
                fields.insert("btime".into(), json!({"stamp": "2025-01-01T00:00:00:000000+0000"}));
            }
        }
        _ => {}
    }
}

#[test]
fn every_status_is_read_the_same_with_fields_that_we_do_not_know() {
    for (name, level, up, checks) in [
        ("healthy", HealthLevel::Ok, 6, ""),
        ("degraded", HealthLevel::Warn, 5, "OSD_DOWN PG_DEGRADED"),
        ("mgr-down", HealthLevel::Warn, 5, "MGR_DOWN OSD_DOWN"),
        ("muted", HealthLevel::Ok, 6, "OSDMAP_FLAGS"),
        ("noout", HealthLevel::Warn, 6, "OSDMAP_FLAGS"),
        ("noout-per-osd", HealthLevel::Warn, 6, "OSD_FLAGS"),
        ("18.2", HealthLevel::Warn, 6, "MGR_MODULE_DEPENDENCY"),
    ] {
        let mut value: Value = sample(&format!("status-{name}"));
        let read = health(value.clone());
        assert_eq!((read.level, read.osds.up, read.pgs.total, read.capacity.total_bytes), (level, up, 33, 12 << 30));
        assert_eq!(read.checks.keys().cloned().collect::<Vec<_>>().join(" "), checks);
        assert_eq!(
            (read.pgs.stale, read.checks.values().any(|check| check.muted)),
            (name == "mgr-down", name == "muted")
        );
        add_unknown_fields(&mut value, false);
        assert_eq!(health(value), read);
    }
}

#[test]
fn an_old_osd_summary_is_read_and_an_unknown_health_is_the_worst() {
    let old = json!({"fsid": "", "health": {"status": "HEALTH_NEW"}, "osdmap": {"osdmap": {"num_osds": 9}}});
    assert_eq!((health(old.clone()).level, health(old).osds.total), (HealthLevel::Err, 9));
}

#[test]
fn versions_are_shortened_and_leave_out_a_down_osd() {
    for (name, osds) in [("versions", 6), ("versions-degraded", 5)] {
        let expected = json!({"mgr": {"16.2.15": 1}, "mon": {"16.2.15": 1}, "osd": {"16.2.15": osds}});
        assert_eq!(json!(parse_versions(sample(name))), expected);
    }
}

#[test]
fn the_map_joins_hosts_versions_processes_and_flags() {
    let map = |dump, tree| Parts { dump: sample(dump), tree: sample(tree), metadata: sample("osd-metadata") }.join();
    let degraded = map("osd-dump-degraded", "osd-tree-degraded");
    let osd = &degraded.osds[0];
    assert_eq!((osd.up, osd.host.as_str(), osd.reported_hostname()), (false, "host0", "vm"));
    assert_eq!((osd.version, osd.device_class.as_deref()), ("16.2.15".parse().ok(), Some("hdd")));
    assert_eq!((degraded.required_release, degraded.pools[1].min_size), (Release::named("pacific"), 2));

    let flagged = map("osd-dump-noout-per-osd", "osd-tree");
    assert_eq!(flagged.osds.iter().map(|osd| osd.noout).collect::<Vec<_>>(), [true, true, false, false, false, false]);
    assert_eq!((flagged.osds[2].process.up_from, flagged.osds[2].process.nonce), (15, 30989));
    let flags = json!({"cluster": [], "groups": {"host2": ["noout"]}, "osds": {"0": ["noout"], "1": ["noout"]}});
    assert_eq!(json!(sample::<FlagsDump>("osd-dump-noout-per-osd").into_flags()), flags);
    assert_eq!(sample::<FlagsDump>("osd-dump").into_flags(), Default::default());
}

#[test]
fn a_degraded_erasure_coded_pg_counts_only_its_complete_shards() {
    let clean = sample::<Listing>("pg-ls-by-osd-first-two").into_placement().unwrap();
    assert_eq!((&clean.all()[1].acting, clean.all()[1].epoch, clean.on(3).count()), (&vec![4, 3, 1], Some(230), 2));
    let degraded = json!({"pg_ready": true, "pg_stats": [{
        "pgid": "3.1f", "state": "active+recovering+degraded+remapped", "reported_epoch": "7",
        "up": [1, 9, 2, 3], "acting": [1, 2147483647, 2, 3], "avail_no_missing": ["1(0)", "3(3)"],
    }]});
    let placement = serde_json::from_value::<Listing>(degraded).unwrap().into_placement().unwrap();
    let pg = &placement.all()[0];
    assert_eq!(
        (pg.number, &pg.acting[..], &pg.recovering[..], &pg.incoming[..]),
        (31, &[1, 2, 3][..], &[2][..], &[9][..])
    );
    assert!(serde_json::from_value::<Listing>(json!({"pg_ready": false})).unwrap().into_placement().is_err());
}

fn reply(name: &str, code: i32, stderr: &str) -> Reply {
    Reply {
        name: name.into(),
        finished: Finished { ending: Ending::Exited(code), stdout: Vec::new(), stderr: stderr.into() },
    }
}

#[test]
fn each_failure_that_was_seen_has_its_own_message() {
    let calls: Vec<Value> = sample("calls");
    for (case, command, message) in [
        ("conf-missing", "status", "no configuration file"),
        ("key-wrong", "status", "rejected the key"),
        ("keyring-missing", "status", "cannot read its keyring"),
        ("read-only-add-noout", "osd add-noout", "may not run `ceph osd add-noout`"),
        ("mon-unreachable-connect-timeout", "status", "no Ceph mon answered"),
        ("mon-unreachable-mount-timeout", "pg ls", "no Ceph mon answered"),
        ("mgr-down-op-timeout", "osd ok-to-stop", "no Ceph mgr answered"),
        ("ok-to-stop-after-mgr-restart", "osd ok-to-stop", "33 pgs have unknown state"),
    ] {
        let call = calls.iter().find(|call| call["name"] == case).unwrap();
        let error = reply(command, call["exit"].as_i64().unwrap() as i32, call["stderr"].as_str().unwrap())
            .output()
            .unwrap_err();
        assert!(error.message().contains(message), "{case}: {error}");
    }
}

#[test]
fn a_write_that_timed_out_may_have_applied() {
    assert_eq!(reply("osd add-noout", 110, "").applied().unwrap_err().kind(), ErrorKind::Incomplete);
    assert_eq!(reply("osd add-noout", 13, "").applied().unwrap_err().kind(), ErrorKind::Failed);
}

const KEY: &str = "AQAAAAAAAAAAABAAAAECAwQFBgcICQoLDA0ODw==";

#[test]
fn a_key_in_an_error_line_is_hidden() {
    let error = reply("auth import", 22, &format!("cannot parse val={KEY}: Malformed input")).output().unwrap_err();
    assert!(!error.message().contains("AQAA") && error.message().contains("Malformed"), "{error}");
}

#[test]
fn without_auth_rotate_both_keys_of_an_encrypted_osd_are_imported_with_their_caps() {
    let dir = tempfile::tempdir().unwrap();
    let script = format!(
        r#"echo "$*" >>"$0/arguments"
        case "$1 $2" in
          "auth rotate") exit 22;;
          "auth get") echo '[{{"key": "{KEY}", "caps": {{"mon": "allow command \"config-key get\""}}}}]';;
          "auth import") cat >>"$0/imported";;
          *) cat "{}/osd-$2.json";;
        esac"#,
        fixtures().display()
    );
    let command = ["sh", "-c", &script, dir.path().to_str().unwrap()].map(String::from).to_vec();
    let connection =
        CephConnection { fsid: "c5a22e28-b087-42da-969e-eb20d3cb10d2".into(), command, ..Default::default() };
    let clock = FakeClock::default();
    let ceph = Ceph::new(&connection, &clock);
    let osd = Osd { encrypted: true, ..ceph.map().unwrap().osds.remove(0) };
    ceph.rotate_key(&osd).unwrap();

    let read = |name| fs::read_to_string(dir.path().join(name)).unwrap();
    let imported = read("imported");
    let lines: Vec<_> = imported.lines().map(str::trim).collect();
    assert_eq!((lines[0], lines[3]), ("[osd.0]", "[client.osd-lockbox.81a82dac-cb99-4fba-b357-dcce89e14d31]"));
    assert_eq!(lines[2], r#"caps mon = "allow command \"config-key get\"""#);
    assert!(lines[1].starts_with("key = AQ") && lines[1] != lines[4] && !imported.contains(KEY), "{imported}");
    assert!(!read("arguments").contains("AQ"));
}

#[test]
fn a_survey_reads_the_mons_again_when_asked_and_names_a_muted_check() {
    let dir = tempfile::tempdir().unwrap();
    let script = format!(
        r#"case "$1" in
          versions) cat "$0/versions";;
          status) cat "{0}/status-muted.json";;
          config-key) echo '{{}}';;
          *) cat "{0}/osd-$2.json";;
        esac"#,
        fixtures().display()
    );
    let command = ["sh", "-c", &script, dir.path().to_str().unwrap()].map(String::from).to_vec();
    let connection =
        CephConnection { fsid: "c5a22e28-b087-42da-969e-eb20d3cb10d2".into(), command, ..Default::default() };
    let clock = FakeClock::default();
    let ceph = Ceph::new(&connection, &clock);
    let survey = |mon: &str, wanted| {
        fs::write(dir.path().join("versions"), json!({"mon": {mon: 3}}).to_string()).unwrap();
        ceph.survey(wanted).unwrap()
    };
    let first = survey("19.2.3", MonVersions::Remembered);
    let muted = health(sample("status-muted")).checks.into_iter().find(|(_, check)| check.muted).unwrap().0;
    assert!(first.checks.contains(&muted) && first.errors.0.is_empty());
    assert_eq!(survey("19.2.6", MonVersions::Remembered).mons, ["19.2.3"]);
    assert_eq!(survey("19.2.6", MonVersions::Current).mons, ["19.2.6"]);
}

proptest! {
    #![proptest_config(crate::support::seeded(256))]

    #[test]
    fn a_config_key_value_is_one_plain_word_that_round_trips(text in "\\PC{0,40}") {
        let word = config_keys::encode(&text).unwrap();
        prop_assert_eq!(&crate::support::text::shell_word(&word), &word);
        prop_assert_eq!(&config_keys::decode::<String>("", &word).unwrap(), &text);
        prop_assert!(config_keys::decode::<Journal>("", &text).is_err());
    }

    #[test]
    fn any_pg_is_read_or_refused(id in "[0-9]{0,11}\\.?[0-9a-g]{0,9}", shard in "\\PC{0,6}", acting in any::<Vec<u32>>()) {
        let pg = json!({"pgid": id, "state": "degraded", "reported_epoch": 1, "up": [], "acting": acting, "avail_no_missing": [shard]});
        let listing: Listing = serde_json::from_value(json!({"pg_ready": true, "pg_stats": [pg]})).unwrap();
        if let Ok(placement) = listing.into_placement() {
            prop_assert_eq!(Some(placement.all()[0].pool), id.split('.').next().unwrap().parse().ok());
        }
    }
}
