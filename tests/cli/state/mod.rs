//! The state file, and the commands that keep it.

mod import;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::common::contract::node;
use crate::common::{Run, Sandbox};

#[test]
fn a_new_state_file_is_private_and_init_can_be_repeated() {
    let sandbox = Sandbox::new();
    sandbox.run("node ls").exits(3).says("daytwo init");
    sandbox.ok("init --dry-run");
    assert!(!sandbox.state_path().exists());
    assert_eq!([sandbox.json("init")["changed"].clone(), sandbox.json("init")["changed"].clone()], [true, false]);
    assert_eq!(fs::metadata(sandbox.state_path()).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_file_that_cannot_be_used_is_never_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.write("inventory.yaml", "nodes: [{hostname: a}]");
    for (contents, cause) in [
        ("", "it is empty"),
        (r#""a-token""#, "it is damaged at line 1"),
        (r#"{"formatVersion":1,"fleet":{"nod"#, "it is damaged"),
        (r#"{"formatVersion":1,"newKey":1}"#, "newKey"),
        (r#"{"formatVersion":2,"newKey":1}"#, "install a newer daytwo"),
        (r#"{"nodes":[]}"#, "not a state file"),
    ] {
        sandbox.write("s.json", contents);
        for line in ["init", "import inventory.yaml", "node add b", "node ls", "block set all"] {
            sandbox.run(&format!("--state s.json {line}")).exits(1).says("s.json").says(cause);
        }
        assert_eq!(sandbox.read("s.json"), contents);
    }
}

#[test]
fn the_copy_from_before_the_last_change_is_kept() {
    let sandbox = Sandbox::with_inventory();
    let before = fs::read_to_string(sandbox.state_path()).unwrap();
    sandbox.ok("node rm w4");
    sandbox.ok("status --fail-on never");
    fs::write(sandbox.state_path(), "{").unwrap();
    sandbox.run("node ls").exits(1).says("default.json.bak");
    assert_eq!(sandbox.read(".local/state/daytwo/default.json.bak"), before);
}

#[test]
fn fifty_updates_at_once_lose_nothing() {
    let sandbox = Sandbox::with_inventory();
    std::thread::scope(|scope| {
        for n in 0..50 {
            let mut update = sandbox.command(&format!("node update w1 --label-add k{n}=v"));
            scope.spawn(move || Run::of(&mut update).exits(0));
        }
    });
    assert_eq!(node(&sandbox, "w1")["labels"].as_object().unwrap().len(), 51);
    assert_eq!(sandbox.json("history")["history"].as_array().unwrap().len(), 51);
}

#[test]
fn a_reader_does_not_wait_for_a_writer() {
    let sandbox = Sandbox::with_inventory();
    let lock = fs::File::open(sandbox.path(".local/state/daytwo/.default.json.lock")).unwrap();
    lock.lock().unwrap();
    for line in ["node ls", "history", "node rm w4 --dry-run"] {
        sandbox.ok(line);
    }
}

#[test]
fn links_planted_at_our_names_are_not_followed() {
    let sandbox = Sandbox::new();
    sandbox.ok("--state s.json init");
    let victim = sandbox.write("victim", "precious");
    for name in [".s.json.daytwo-tmp", ".s.json.daytwo-bak", "s.json.bak"] {
        symlink(&victim, sandbox.path(name)).unwrap();
    }
    sandbox.ok("--state s.json node add a");
    assert_eq!(sandbox.read("victim"), "precious");
    fs::remove_file(sandbox.path(".s.json.lock")).unwrap();
    symlink(sandbox.path("made-by-the-lock"), sandbox.path(".s.json.lock")).unwrap();
    sandbox.run("--state s.json node add b").exits(1);
    assert!(!sandbox.path("made-by-the-lock").exists());
}

#[test]
fn the_history_says_who_did_what_and_how_it_ended() {
    let sandbox = Sandbox::with_inventory().with_env("SUDO_USER", "operator");
    sandbox.ok("node promote w1 --dry-run");
    sandbox.ok("node promote w1");
    let history = sandbox.json("history -n 1")["history"].clone();
    let expected = json!([{
        "time": history[0]["time"], "user": "operator", "command": "node promote", "summary": "Promoted w1",
        "outcome": "done",
    }]);
    assert_eq!(history, expected);
    assert_eq!(sandbox.json("history")["history"].as_array().unwrap().len(), 2);
}

#[test]
fn settings_are_checked_and_a_path_is_made_absolute() {
    let sandbox = Sandbox::with_inventory();
    sandbox.ok("config set cert-dir pki");
    let absolute = sandbox.root().canonicalize().unwrap().join("pki");
    assert_eq!(sandbox.ok("config get cert-dir").stdout.trim_end(), absolute.to_str().unwrap());
    sandbox.ok("config set space.internal '10.0.0.0/24, fd00::/64'");
    sandbox.ok("config unset cert-dir");
    assert_eq!(sandbox.json("config ls")["settings"], json!({"space.internal": "10.0.0.0/24,fd00::/64"}));
    sandbox.run("config get cert-dir").exits(3);
    for bad in ["space.internal 10.0.0.0", "status-interval 0s", "colour red", "ha-space Not_A_Name", "cert-dir ''"] {
        sandbox.run(&format!("config set {bad}")).exits(2);
    }
}

#[test]
fn clusters_are_kept_apart_and_a_broken_one_hides_no_other() {
    let sandbox = Sandbox::with_inventory();
    sandbox.ok("--cluster lab init");
    sandbox.write(".local/state/daytwo/broken.json", "{");
    let listed = sandbox.json("--cluster lab clusters");
    let row = |entry: &Value| json!([entry["name"], entry["current"], entry["problem"].is_string()]);
    let rows: Value = listed["clusters"].as_array().unwrap().iter().map(row).collect();
    assert_eq!(rows, json!([["broken", false, true], ["default", false, false], ["lab", true, false]]));
    assert_eq!(sandbox.json("--cluster lab node ls")["nodes"], json!([]));
    sandbox.run("--cluster ../lab node ls").exits(2);
}

#[test]
fn a_snapshot_drops_the_pki_directory_and_spares_other_files() {
    let sandbox = Sandbox::with_inventory();
    sandbox.ok("config set cert-dir /somewhere");
    sandbox.ok("snapshot copy.json");
    sandbox.run("--state copy.json config get cert-dir").exits(3);
    sandbox.ok("--state copy.json node rm w4");
    assert_eq!(node(&sandbox, "w4")["status"], "down");
    sandbox.ok("--state other.json init");
    sandbox.run("snapshot other.json").exits(4);
    sandbox.ok("snapshot other.json --replace");
    sandbox.run("snapshot inventory.yaml --replace").exits(1);
    sandbox.run("snapshot .local/state/daytwo/default.json --replace").exits(2);
}

#[test]
fn a_suggested_command_names_the_cluster_that_was_named() {
    let sandbox = Sandbox::with_inventory();
    sandbox.ok("--cluster prod import inventory.yaml");
    sandbox.run("node rm w1").says("`daytwo node retire w1`");
    let run = sandbox.run("-o json --cluster prod node rm w1").says("hint: `daytwo --cluster prod node retire w1`");
    assert!(run.json()["error"]["hint"].as_str().unwrap().starts_with("`daytwo --cluster prod node retire w1`"));
    sandbox.run("--state 'a b.json' node ls").says("`daytwo --state 'a b.json' init`").says("`daytwo clusters`");
}

/// A later format must migrate these files, and still pass with what they hold.
#[test]
fn every_version_1_file_opens_and_loses_nothing_when_it_is_written_again() {
    for name in ["record", "snapshot", "swarm", "kubernetes"] {
        let sandbox = Sandbox::new();
        let text = fs::read_to_string(crate::common::in_tests(&format!("fixtures/state/v1-{name}.json"))).unwrap();
        sandbox.write("s.json", &text);
        sandbox.ok("--state s.json block set all");
        sandbox.ok("--state s.json block unset all");
        let mut after: Value = serde_json::from_str(&sandbox.read("s.json")).unwrap();
        let history = after["history"].as_array_mut().unwrap();
        history.truncate(history.len() - 2);
        assert_eq!(after, serde_json::from_str::<Value>(&text).unwrap(), "{name}");
    }
}
