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
