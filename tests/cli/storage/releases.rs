//! What particular releases and vendors' builds of Ceph do.

use serde_json::json;

use super::described::{Described, assert_message};
use super::*;

const OLD_KEYS: [&str; 2] = ["AUTH_INSECURE_SERVICE_KEY_TYPE", "AUTH_INSECURE_SERVICE_TICKETS"];

#[test]
fn a_bare_inf_in_the_osd_dump_stops_nothing_and_changes_no_name() {
    let mut reef = Described::small("18.2.4", "18.2.2");
    reef.pool = json!({"pool_name": "a:inf,b", "read_balance": {"score_acting": "INF", "score_stable": "NAN"}});
    let sandbox = reef.connected();
    sandbox.write("fake/osd-dump", sandbox.read("fake/osd-dump").replace("\"INF\"", "inf").replace("\"NAN\"", "-nan"));
    sandbox.ok("osd ls").says("18.2.2");
    sandbox.ok("snapshot copy.json");
    assert!(sandbox.read("copy.json").contains(r#""a:inf,b""#));
    assert_eq!(sandbox.json("osd upgrade --to 18.2.4 --dry-run")["upgraded"], json!([0, 1, 2]));
}

#[test]
fn an_upgrade_reads_past_new_shapes_in_fields_that_it_does_not_need() {
    let sandbox = Described::small("18.2.7", "18.2.4").connected();
    for (answer, fields) in [
        ("osd-dump", &["flags", "crush_node_flags", "device_class_flags", "stretch_mode"][..]),
        ("status", &["pgmap", "osdmap", "mgrmap", "monmap"]),
        ("versions", &["rgw"]),
    ] {
        let path = format!("fake/{answer}");
        let mut value: Value = serde_json::from_str(&sandbox.read(&path)).unwrap();
        fields.iter().for_each(|field| value[field] = json!([{"new": -1.5}]));
        sandbox.write(&path, value.to_string());
    }
    assert_eq!(sandbox.json("osd upgrade --to 18.2.7 --dry-run")["upgraded"], json!([0, 1, 2]));
}

#[test]
fn errors_that_need_the_upgrade_do_not_stop_it_and_any_other_does() {
    let mut cluster = Described { errors: OLD_KEYS.into(), ..Described::small("19.2.6", "19.2.3") };
    assert_eq!(cluster.plan("--to 19.2.6", 0)["upgraded"], json!([0, 1, 2]));
    assert_message(&cluster.plan("--restart", 4), "AUTH_INSECURE_SERVICE_TICKETS");
    cluster.errors.push("DAEMON_OLD_VERSION");
    cluster.plan("--to 19.2.6", 0);
    cluster.errors.push("OSD_FULL");
    assert_message(&cluster.plan("--to 19.2.6", 4), "HEALTH_ERR (OSD_FULL: it is bad)");
}

#[test]
fn keys_are_rotated_only_once_every_osd_knows_the_mons_key_type() {
    for (mon, osds) in [("19.2.6", "19.2.3"), ("20.2.4", "20.2.1"), ("19.2.1-300.el9cp", "19.2.1-245.el9cp")] {
        let sandbox = Described { errors: OLD_KEYS.into(), ..Described::small(mon, osds) }.connected();
        sandbox.ok("snapshot copy.json");
        let upgrade = |flags: &str| sandbox.run(&format!("--state copy.json osd upgrade {flags}"));
        upgrade(&format!("--to {mon} --key-generation 2 --skip-checks")).exits(4).says("osd.0, osd.1, osd.2");
        upgrade(&format!("--to {mon} --only 0,1")).exits(0);
        upgrade("--restart --key-generation 2 --only 0").exits(4).says("the version of osd.2 does not know");
        upgrade(&format!("--to {mon}")).exits(0);
        upgrade(&format!("--to {mon} --key-generation 2")).exits(0).says("upgraded 3 of 3");
    }
    three_hosts().run("osd upgrade --to 19.2.6 --key-generation 2").exits(4).says("aes256k");
    three_hosts().ok("osd upgrade --to 19.2.5 --key-generation 2");
}

#[test]
fn a_vendor_s_update_that_changes_only_the_build_is_an_upgrade() {
    let cluster = Described::small("16.2.10-266.el8cp", "16.2.10-208.el8cp");
    for target in ["16.2.10-266.el8cp", "16.2.10-266"] {
        assert_eq!(cluster.plan(&format!("--to {target}"), 0)["upgraded"], json!([0, 1, 2]));
    }
    assert_eq!(cluster.plan("--to 16.2.10-208", 0)["upgraded"], json!([]));
    assert_message(&cluster.plan("--to 16.2.10", 4), "does not say which is meant");
    assert_message(&cluster.plan("--to 16.2.10-94.el8cp", 4), "downgrade");
    assert_message(&cluster.plan("--to 16.2.10-275.el8cp", 4), "before the mons");

    let done = Described::small("16.2.10-266.el8cp", "16.2.10-266.el8cp");
    for target in ["16.2.10-266.el8cp", "16.2.10"] {
        assert_eq!(done.plan(&format!("--to {target} --finalize"), 0)["finalized"], true);
    }
}

#[test]
fn a_package_s_revision_is_not_taken_for_a_build() {
    assert_message(&Described::small("18.2.7", "18.2.4").plan("--to 18.2.7-1bookworm", 4), "with no build");
    let report = Described::small("18.2.8", "18.2.4").plan("--to 18.2.7-1jammy", 4);
    assert_message(&report, "with no build");
    assert!(report["error"]["hint"].as_str().unwrap().contains("--to 18.2.7`"), "{report}");
}

#[test]
fn a_mistyped_build_is_refused_and_its_numbers_alone_are_not() {
    let cluster = Described::small("16.2.10-266.el8cp", "16.2.10-208.el8cp");
    assert_message(&cluster.plan("--to 16.2.10-266.el8", 4), "no mon runs it");
    cluster.plan("--to 16.2.10-266", 0);
    cluster.plan("--to 16.2.10-248.el8cp", 0);
}

#[test]
fn a_hotfix_is_newer_than_the_build_that_it_fixes() {
    let plain = "16.2.10-266.el8cp";
    for hotfix in ["16.2.10-266.0.hotfix.bz1.el8cp", "16.2.10-266.1.hotfix.bz1.el8cp"] {
        let due = Described::small(hotfix, plain);
        for partial in ["16.2.10", "16.2.10-266"] {
            assert_message(&due.plan(&format!("--to {partial}"), 4), "does not say which is meant");
        }
        assert_eq!(due.plan(&format!("--to {hotfix}"), 0)["upgraded"], json!([0, 1, 2]));
        let done = Described::small(hotfix, hotfix);
        assert_message(&done.plan(&format!("--to {plain}"), 4), "downgrade");
        assert_eq!(done.plan("--to 16.2.10-266", 0)["upgraded"], json!([]));
        assert_message(&Described::small(plain, plain).plan(&format!("--to {hotfix}"), 4), "before the mons");
    }
}

#[test]
fn a_muted_or_mild_complaint_about_keys_still_shows_the_mons_key_type() {
    for (severity, muted) in [("HEALTH_ERR", true), ("HEALTH_WARN", false)] {
        let sandbox = Described::small("19.2.1-300.el9cp", "19.2.1-245.el9cp").connected();
        let mut status: Value = serde_json::from_str(&sandbox.read("fake/status")).unwrap();
        status["health"]["checks"][OLD_KEYS[0]] = json!({"severity": severity, "muted": muted});
        sandbox.write("fake/status", status.to_string());
        sandbox.ok("snapshot copy.json");
        sandbox.run("--state copy.json osd upgrade --to 19.2.1-300 --key-generation 2").exits(4).says("aes256k");
    }
}

#[test]
fn a_rehearsal_gives_the_osds_the_mons_build_where_the_target_leaves_it_open() {
    for target in ["16.2.10", "16.2.10-266"] {
        let sandbox = Described::small("16.2.10-266.el8cp", "16.2.7-100.el8cp").connected();
        sandbox.ok("snapshot copy.json");
        sandbox.ok(&format!("--state copy.json osd upgrade --to {target}"));
        sandbox.ok("--state copy.json osd upgrade --to 16.2.10-266.el8cp").says("Nothing to do");
    }
}

#[test]
fn json_keeps_the_build_apart_from_the_version_and_a_listing_imports_with_it() {
    let sandbox = Described::small("16.2.10-266.el8cp", "16.2.10-208.el8cp").connected();
    sandbox.ok("osd ls").says("16.2.10-208.el8cp");
    let listing = sandbox.json("osd ls");
    assert_eq!(
        (&listing["osds"][0]["version"], &listing["osds"][0]["build"]),
        (&json!("16.2.10"), &json!("208.el8cp"))
    );
    assert_eq!(sandbox.json("status --fail-on never")["ceph"]["versions"], json!({"mon": {"16.2.10": 3}}));
    let copy = Sandbox::new();
    import(&copy, &listing.to_string());
    copy.ok("osd ls").says("16.2.10-208.el8cp");
}

#[test]
fn status_shows_mixed_builds_and_keeps_them_out_of_its_keys() {
    let sandbox = Described::small("16.2.10-266.el8cp", "16.2.10-208.el8cp").connected();
    let versions = json!({"mon": {"ceph version 16.2.10-266.el8cp": 3}, "osd": {"ceph version 16.2.10-208.el8cp": 3}});
    sandbox.write("fake/versions", versions.to_string());
    sandbox.ok("snapshot copy.json");
    for status in ["status --fail-on never", "--state copy.json status --fail-on never"] {
        sandbox.ok(status).says("versions are mixed: 3 mon on 16.2.10-266.el8cp, 3 osd on 16.2.10-208.el8cp");
        assert_eq!(sandbox.json(status)["ceph"]["versions"], json!({"mon": {"16.2.10": 3}, "osd": {"16.2.10": 3}}));
    }
}

#[test]
fn a_snapshot_asks_for_the_versions_once_and_does_without_them() {
    let sandbox = Described::small("18.2.7", "18.2.4").connected();
    sandbox.ok("snapshot copy.json").never_says("left out");
    assert_eq!(sandbox.read("fake/calls").lines().filter(|call| call.starts_with("versions")).count(), 1);
    sandbox.write("fake/fault", r#"[ "$1" != versions ] || exit 1"#);
    sandbox.ok("snapshot other.json").says("the mons' versions are left out");
}
