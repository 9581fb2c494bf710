//! Commands on connected storage, up to the point at which an OSD would really restart.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::*;
use crate::common::{Run, eventually, in_tests};

/// Answers `ceph A B` from the file `A-B` beside it, and logs every call.
const FAKE_CEPH: &str = r#"cd "$(dirname "$0")"
echo "$*" >>calls
[ ! -e fault ] || . ./fault
case "$1 $2" in
  "config-key set" | "config-key rm" | "osd add-noout" | "osd rm-noout" | "osd ok-to-stop") ;;
  "status -f" | "versions -f" | "quorum_status -f") cat "$1";;
  *) cat "$1-$2";;
esac"#;

pub fn fixture(name: &str) -> String {
    std::fs::read_to_string(in_tests(&format!("fixtures/ceph/{name}.json"))).unwrap()
}

pub fn with_fake_ceph() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("fake/ceph", FAKE_CEPH);
    sandbox.write("fake/config-key-dump", "{}");
    sandbox.write("fake/status", fixture("status-healthy"));
    sandbox.write("fake/pg-ls", fixture("pg-ls-by-osd-first-two"));
    for name in ["versions", "osd-dump", "osd-tree", "osd-metadata"] {
        sandbox.write(&format!("fake/{name}"), fixture(name));
    }
    for name in ["quorum_status", "mon-metadata", "mgr-dump", "mgr-metadata", "fs-dump", "mds-metadata"] {
        sandbox.write(&format!("fake/{name}"), fixture(name));
    }
    sandbox
}

pub const CONNECT: &str = "connect ceph --command 'sh fake/ceph'";

fn connected() -> Sandbox {
    let sandbox = with_fake_ceph();
    sandbox.ok(CONNECT).says("6 OSDs");
    sandbox
}

#[track_caller]
fn assert_unchanged(sandbox: &Sandbox) {
    let calls = sandbox.read("fake/calls");
    assert!(!calls.contains("config-key set") && !calls.contains("noout"), "{calls}");
}

#[test]
fn a_connection_works_from_any_folder_and_every_call_has_deadlines() {
    let sandbox = with_fake_ceph();
    sandbox.write("my keyring", "");
    sandbox.ok(&format!("{CONNECT} --id client.ops --keyring 'my keyring'"));
    let listing = Run::of(sandbox.command("-o json osd ls").current_dir("/")).exits(0).json();
    assert_eq!((&listing["source"], &listing["osds"][4]["host"]), (&json!("ceph"), &json!("host2")));
    assert_eq!(listing["osds"][4].get("encrypted"), Some(&json!(null)), "Ceph was not asked that");
    for call in sandbox.read("fake/calls").lines() {
        assert!(call.contains("--connect-timeout") && call.contains("--rados-mon-op-timeout"), "{call}");
        assert!(call.contains("--id ops --keyring /") && call.ends_with("/my keyring"), "{call}");
    }
}

#[test]
fn a_connection_that_fails_or_holds_a_secret_is_not_stored() {
    let sandbox = with_fake_ceph().with_env("PATH", "/nonexistent");
    sandbox.run("connect ceph").exits(1).says("the ceph program was not found");
    sandbox.run("connect ceph --command 'ceph --key=SECRET'").exits(2).never_says("SECRET");
    sandbox.run("-vv connect ceph --command 'TOKEN=SECRET ceph'").exits(1).says("shell").never_says("SECRET");
    sandbox.run("connect ceph --command ''").exits(2);
    sandbox.run("connect ceph --command '/bin/sh -c \"echo SECRET\"'").exits(1).says("JSON").never_says("SECRET");
    assert!(!sandbox.state_path().exists());
}

#[test]
fn connecting_replaces_nothing_unasked_and_warns_of_a_missing_mgr() {
    let sandbox = with_fake_ceph();
    import(&sandbox, "osds: [{id: 0, host: w0, version: 18.2.4}]");
    sandbox.run(CONNECT).exits(4).says("--replace");
    sandbox.write("fake/status", fixture("status-mgr-down"));
    sandbox.ok(&format!("{CONNECT} --replace")).says("no active mgr");
    sandbox.ok(CONNECT);
    sandbox.run(&format!("{CONNECT} --external")).exits(4);
}

#[test]
fn another_cluster_at_the_endpoint_is_refused() {
    let sandbox = connected();
    sandbox.write("fake/osd-dump", fixture("osd-dump").replace("c5a22e28", "00000000"));
    for line in ["osd ls", "osd hold 1", "osd upgrade --restart --restart-with true --yes", "snapshot copy.json"] {
        sandbox.run(line).exits(4).says("the connection was made to c5a22e28");
    }
    assert_unchanged(&sandbox);
}

#[test]
fn with_no_mgr_an_ignored_ceph_still_gets_its_record_and_noout() {
    let sandbox = connected();
    import(&sandbox, "nodes: [{hostname: host2}]");
    sandbox.write("fake/pg-ls", r#"{"pg_ready": false}"#);
    sandbox.run("node maintenance start host2").exits(4).says("Ceph cannot be judged");
    assert_unchanged(&sandbox);
    sandbox.ok("node maintenance start host2 --ignore-storage --dry-run").says("Would set noout on osd.4");
    sandbox.ok("node maintenance start host2 --ignore-storage");
    assert!(sandbox.read("fake/calls").contains("config-key set daytwo/maintenance/host2"));
}

#[test]
fn a_cluster_that_takes_over_in_mid_round_is_sent_nothing() {
    let sandbox = connected();
    sandbox.write("other", fixture("osd-dump").replace("c5a22e28", "00000000"));
    let run = sandbox.run("osd upgrade --restart --only 0 --yes --timeout 2s --restart-with 'cp other fake/osd-dump'");
    run.exits(6).says("noout may still be set on osd.0");
    assert!(!sandbox.read("fake/calls").contains("rm-noout"));
}

#[test]
fn an_upgrade_needs_a_restart_command_and_consent_and_may_not_rotate_keys() {
    let sandbox = connected();
    sandbox.run("osd upgrade --restart --yes").exits(2).says("--restart-with");
    sandbox.run("osd upgrade --restart --restart-with true").exits(2).says("--yes");
    sandbox.run("osd upgrade --restart --restart-with true --yes --key-generation 2").exits(4).says("could not start");
    assert_eq!(sandbox.json("osd upgrade --restart --dry-run")["rounds"], json!([[0, 1], [2, 3], [4, 5]]));
    assert_unchanged(&sandbox);
}

#[test]
fn the_other_daemons_need_a_command_and_a_version_and_the_mons_no_longer_hold_back_the_osds() {
    let sandbox = connected();
    let upgrade = "osd upgrade --to 18.2.7 --restart-with true";
    sandbox.run(&format!("{upgrade} --dry-run")).exits(4).says("a mon is on 16.2.15");
    sandbox.run(&format!("{upgrade} --include mgr --dry-run")).exits(4).says("a mon is on 16.2.15");
    sandbox.run(&format!("{upgrade} --include mon --yes")).exits(2).says("--restart-daemon-with");
    sandbox.run(&format!("{upgrade} --include mon --restart-daemon-with true")).exits(2).says("--yes");
    sandbox.run(&format!("{upgrade} --include rgw --dry-run")).exits(2);
    sandbox.run("osd upgrade --restart --include mon --dry-run").exits(2).says("--to");

    let report = sandbox.json(&format!("{upgrade} --include mds,mgr,mon --dry-run"));
    let name = |daemon: &Value| format!("{}.{}", daemon["type"].as_str().unwrap(), daemon["id"].as_str().unwrap());
    let order: Vec<_> = report["daemons"].as_array().unwrap().iter().map(name).collect();
    assert_eq!(order, ["mon.b", "mon.c", "mon.a", "mgr.b", "mgr.a", "mds.b", "mds.a", "mds.c"]);
    assert_eq!(report["rounds"], json!([[0, 1], [2, 3], [4, 5]]));

    sandbox.write("fake/quorum_status", fixture("quorum_status").replace(r#"["a","b","c"]"#, r#"["a","b"]"#));
    sandbox.run(&format!("{upgrade} --include mon --dry-run")).exits(4).says("mon.c is out of quorum");
    assert_unchanged(&sandbox);
}

#[test]
fn a_snapshot_gives_the_verdicts_of_its_cluster() {
    let sandbox = connected();
    sandbox.write("fake/osd-dump", fixture("osd-dump-degraded"));
    sandbox.ok("snapshot degraded.json");
    let same = |copy: &str, flags: &str, code| {
        let line = format!("-o json osd upgrade --dry-run {flags}");
        let [real, copy] =
            [line.clone(), format!("--state {copy} {line}")].map(|line| sandbox.run(&line).exits(code).json());
        for key in ["/rounds", "/skipped", "/pending", "/error/code", "/error/message"] {
            assert_eq!(real.pointer(key), copy.pointer(key), "{flags}");
        }
        real["error"]["message"].to_string()
    };
    same("degraded.json", "--restart", 6);
    assert!(same("degraded.json", "--restart --only 3", 4).contains("down: osd.0"));
    assert!(same("degraded.json", "--to 17.2.8", 4).contains("a mon is on 16.2.15"));
    sandbox.write("fake/status", fixture("status-noout").replace("HEALTH_WARN", "HEALTH_ERR"));
    sandbox.ok("snapshot broken.json");
    assert!(same("broken.json", "--restart", 4).contains("HEALTH_ERR"));
}

#[test]
fn hooks_get_their_facts_as_text_and_a_rounds_restarts_run_together() {
    let sandbox = connected();
    sandbox.write("fake/osd-tree", fixture("osd-tree").replace("host0", "$(touch injected)"));
    let facts = r#"echo "$DAYTWO_OSD_ID|$DAYTWO_OSD_HOST|$DAYTWO_OSD_HOSTNAME|$DAYTWO_VERSION|$DAYTWO_IMAGE""#;
    sandbox.write("fake/versions", fixture("versions").replace("16.2.15", "17.2.8"));
    let meet = "until [ -s 0 ] && [ -s 1 ]; do sleep 0.05; done; exit 7";
    let mut command = sandbox.command("osd upgrade --to 17.2.8 --image 'a b' --yes --timeout 1m");
    command.args(["--prepare-with", &format!("{facts} >prepared")]);
    command.args(["--restart-with", &format!("{facts} >$DAYTWO_OSD_ID; {meet}")]);
    Run::of(&mut command).exits(6).says("Failed osd.0, osd.1: the --restart-with command exited with status 7");
    assert_eq!(sandbox.read("prepared"), "|$(touch injected)|vm|17.2.8|a b\n");
    assert_eq!(sandbox.read("1"), "1|$(touch injected)|vm|17.2.8|a b\n");
    assert!(!sandbox.path("injected").exists() && !state(&sandbox).contains("DAYTWO_OSD_ID"));

    let calls = sandbox.read("fake/calls");
    let order = [
        "set daytwo/lease",
        "ok-to-stop 0 1",
        "set daytwo/journal",
        "add-noout 0 1",
        "rm-noout 0 1",
        "rm daytwo/lease",
    ];
    assert!(order.map(|call| calls.find(call).unwrap()).is_sorted(), "{calls}");
}

#[test]
fn a_node_stays_while_the_storage_does_not_answer() {
    let sandbox = connected();
    import(&sandbox, "nodes: [{hostname: host1}, {hostname: diskless}]");
    sandbox.write("fake/fault", "[ $1 != pg ] || exit 110");
    sandbox.run("node rm host1 --force").exits(4).says("no Ceph mgr answered");
    sandbox.ok("node rm diskless --force --dry-run");
    sandbox.write("fake/fault", "exit 110");
    sandbox.run("node rm diskless --force").exits(4).says("no Ceph mon answered");
    sandbox.ok("node rm diskless --force --ignore-storage");
}

#[test]
fn an_upgrade_is_refused_while_the_mons_versions_are_not_known() {
    let sandbox = connected();
    sandbox.write("fake/versions", "{}");
    sandbox.run("osd upgrade --to 17.2.8 --skip-checks --restart-with true --yes").exits(4).says("mons' versions");
    assert_unchanged(&sandbox);
}

/// Makes the OSDs of the first round come back as new processes, on PGs that have reported since.
const COME_BACK: &str = "cp restarted fake/next-$DAYTWO_OSD_ID && mv fake/next-$DAYTWO_OSD_ID fake/osd-dump";

fn with_osds_that_come_back() -> Sandbox {
    let sandbox = connected();
    let mut dump: Value = serde_json::from_str(&fixture("osd-dump")).unwrap();
    for osd in &mut dump["osds"].as_array_mut().unwrap()[..2] {
        osd["up_from"] = json!(osd["up_from"].as_u64().unwrap() + 1);
        osd["public_addr"] = json!("127.0.0.1:6800/1");
    }
    sandbox.write("restarted", dump.to_string());
    sandbox
}

#[test]
fn ctrl_c_is_acknowledged_once_and_the_round_is_finished() {
    let sandbox = with_osds_that_come_back();
    let restart = format!("touch $DAYTWO_OSD_ID; until grep -q Ctrl-C said; do sleep 0.05; done; {COME_BACK}");
    let mut command = sandbox.command("-o json osd upgrade --restart --yes --timeout 1m");
    let said = std::fs::File::create(sandbox.path("said")).unwrap();
    let child = command.args(["--restart-with", &restart]).stdout(Stdio::piped()).stderr(said).spawn().unwrap();
    eventually("both commands run", 60, || sandbox.path("0").exists() && sandbox.path("1").exists());
    eventually("the wait is named", 60, || {
        sandbox.read("said").contains("Waiting for the --restart-with command of osd.0, osd.1")
    });
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let report = Run::from_output("osd upgrade".into(), &child.wait_with_output().unwrap()).exits(6).json();
    assert_eq!((&report["upgraded"], ids(&report["pending"])), (&json!([0, 1]), vec![2, 3, 4, 5]));
    let said = sandbox.read("said");
    assert_eq!(
        (said.matches("Ctrl-C").count(), said.matches("Waiting for the --restart-with").count()),
        (1, 1),
        "{said}"
    );
    assert!(sandbox.read("fake/calls").contains("rm-noout 0 1"));
}

#[test]
fn the_log_shows_each_write_then_each_call_and_never_the_wrapper_or_its_output() {
    for (verbosity, shows_reads) in [("-v", false), ("-vv", true)] {
        let sandbox = with_osds_that_come_back();
        sandbox.write("fake/fault", "echo PRINTED >&2");
        let connect = format!("{verbosity} connect ceph --replace --command 'env TOKEN=SECRET sh fake/ceph'");
        sandbox.ok(&connect).never_says("SECRET");
        let run =
            sandbox.ok(&format!("{verbosity} osd upgrade --restart --limit 2 --yes --restart-with '{COME_BACK}'"));
        let run = run.says("running `ceph osd add-noout 0 1`").says("running `ceph config-key set daytwo/journal ...`");
        let run = run.never_says("SECRET").never_says("PRINTED").never_says("up_from").never_says("fake/next");
        assert_eq!(run.stderr.contains("`ceph pg ls` exited with status 0 ("), shows_reads, "{run}");
    }
}

#[test]
fn a_slow_call_is_named_off_a_terminal() {
    let sandbox = connected();
    sandbox.write("fake/fault", r#"[ "$2" != tree ] || until grep -q 'osd tree' ../said; do sleep 0.05; done"#);
    let said = std::fs::File::create(sandbox.path("said")).unwrap();
    Run::of(sandbox.command("osd ls").stderr(said)).exits(0);
    assert_eq!(sandbox.read("said"), "Waiting for `ceph osd tree`\n");
}

#[test]
fn a_hold_that_stops_part_way_says_which_osds_are_left() {
    let sandbox = connected();
    sandbox.write("fake/fault", r#"[ "$3" != daytwo/hold/2 ] || exit 13"#);
    sandbox.run("osd hold 2 3").exits(1).says("permission denied");
    sandbox.run("osd hold 1 2 3").exits(6).says("held osd.1, but not osd.2, osd.3: permission denied");
    sandbox.ok("history").says("held osd.1;").never_says("osd.3");
}
