//! Every command that a message suggests works when it is pasted.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::json;

use crate::common::contract::{hostnames, node};
use crate::common::suggestions::commands_in;
use crate::common::{Run, Sandbox};
use crate::kubernetes::fake::Fake;
use crate::layers::sources;
use crate::storage::connected::{fixture, with_fake_ceph};
use crate::swarm::daemon::Daemon;
use crate::wording::{STATES, snapshot};

/// Messages speak of these by name, as in "the key that `daytwo certs csr` wrote".
const MENTIONED: [&str; 3] = ["daytwo certs csr", "daytwo certs import", "daytwo certs scan"];

/// What a placeholder may stand for: a number or a name, a block, a connection, a setting, a duration, a command.
const FILLERS: [&str; 6] = ["3", "all", "nodes", "cert-dir", "30d", "status"];

/// The commands in the strings of `code`: in backticks, at the start of a string, and as examples in the help.
fn commands_in_source(code: &str) -> Vec<String> {
    let joined = Regex::new(r"\\\n\s*").unwrap().replace_all(code, "").replace(r"\n", "\n").replace(r#"\""#, "'");
    let quoted = joined.lines().flat_map(|line| {
        // A string may end before its command does.
        line.split('"').flat_map(commands_in)
    });
    let bare = Regex::new(r#"(?m)(?:^ +|\| )(daytwo [^"\n]*)"#).unwrap();
    let examples = bare.captures_iter(&joined).map(|found| found.get(1).unwrap().as_str());
    quoted
        .chain(examples)
        .filter(|command| *command != "daytwo ")
        .map(|command| command[command.find("daytwo ").unwrap()..].to_owned())
        .collect()
}

/// The arguments of `command`, with `filler` for each placeholder. One that is joined to a word stands for flags.
fn filled(command: &str, filler: &str) -> Vec<String> {
    let without_flags = Regex::new(r"([\w}])(\{\w*\})+").unwrap().replace_all(command, "$1");
    let line = Regex::new(r"(\{[^}]*\}|[A-Z]{2,})( |$)").unwrap().replace_all(&without_flags, format!("{filler}$2"));
    // An example's hook may hold quotes, where the search for its end has stopped.
    let words = shlex::split(&line).or_else(|| shlex::split(&format!("{line}'"))).unwrap();
    words.into_iter().skip(1).take_while(|word| ![">", "|", "`"].contains(&word.as_str())).collect()
}

/// A cluster's name is checked once the command line has parsed, so a bad one keeps the command from running.
fn parses(sandbox: &Sandbox, mut words: Vec<String>) -> bool {
    if let Some(place) = words.iter().position(|word| word == "--cluster" || word == "--state") {
        words.drain(place..place + 2);
    }
    let run = Run::of(sandbox.command("--cluster !").args(&words));
    run.stderr.contains("is not a cluster name") || (run.code == Some(0) && run.stdout.contains("Usage:"))
}

#[test]
fn every_command_in_the_source_parses() {
    let sandbox = Sandbox::new();
    let found = sources("")
        .into_iter()
        .flat_map(|(file, code)| commands_in_source(&code).into_iter().map(move |command| (command, file.clone())));
    let mut commands: BTreeSet<_> = found.collect();
    assert!(commands.len() > 150, "the search found only {commands:#?}");
    commands.retain(|(command, _)| {
        !MENTIONED.contains(&command.as_str())
            && !FILLERS.iter().any(|filler| parses(&sandbox, filled(command, filler)))
    });
    assert!(commands.is_empty(), "{commands:#?}");
}

#[test]
fn a_command_that_lacks_an_argument_or_has_an_unknown_flag_would_be_found() {
    let code = "hint(\"run `daytwo node demote`, `daytwo status --fast` or \\\n  `daytwo node rm {name}{flags}`\")";
    let sandbox = Sandbox::new();
    let parsed: Vec<_> = commands_in_source(code).iter().map(|line| parses(&sandbox, filled(line, "3"))).collect();
    assert_eq!(parsed, [false, false, true]);
}

const HEALTHY: &str = "nodes: [{hostname: cp1, role: manager}, {hostname: cp2, role: manager}, \
                       {hostname: cp3, role: manager}, {hostname: w1}, {hostname: w2}]";

/// With it, `status` has nothing to say of certificates.
fn with_pki() -> Sandbox {
    let sandbox = Sandbox::new().with_env("DAYTWO_CERT_DIR", "pki");
    sandbox.ok("certs init --node-name cp1 --key-algorithm ECDSA-P256");
    sandbox
}

/// The cluster `prod`, with `changes` imported over it. There is no default cluster that could be acted on instead.
fn prod(changes: &str) -> Sandbox {
    let sandbox = with_pki();
    for inventory in [HEALTHY, changes] {
        sandbox.write("inventory.yaml", inventory);
        sandbox.ok("--cluster prod import inventory.yaml");
    }
    sandbox
}

/// Runs `line` on `prod` as text and as JSON, pastes all that it suggests in order, and gives what was pasted.
#[track_caller]
fn follow(situation: impl Fn() -> Sandbox, line: &str, fill: &[(&str, &str)]) -> Vec<String> {
    let [text, json] = ["text", "json"].map(|format| {
        let sandbox = situation();
        let suggested = sandbox.run(&format!("--cluster prod -o {format} {line}")).suggestions();
        for command in &suggested {
            sandbox.paste(&fill.iter().fold(command.clone(), |line, (word, value)| line.replace(word, value))).exits(0);
        }
        assert!(!sandbox.state_path().exists());
        suggested
    });
    assert_eq!(text, json);
    text.iter().map(|command| command.strip_prefix("daytwo --cluster prod ").unwrap_or(command).into()).collect()
}

#[test]
fn what_a_refusal_suggests_works_on_the_same_cluster() {
    let situations: [(&str, &[&str]); 9] = [
        ("node inspect nobody", &["node ls"]),
        ("node rm w1", &["node retire w1"]),
        ("node rm cp3 --force", &["node demote cp3", "node retire cp3"]),
        ("node add w1", &["node inspect 3"]),
        ("node update w1 --if-version 9 --label-add a=b", &["node inspect 3"]),
        ("ha enable -n 5 --to nobody", &["node ls"]),
        ("config set ha-space ''", &["config unset ha-space"]),
        ("osd hold 9", &["osd ls"]),
        ("osd upgrade --to 18.2.7 --host nowhere", &["osd ls"]),
    ];
    for (line, expected) in situations {
        assert_eq!(follow(|| prod("osds: [{id: 0, host: s1, version: 18.2.4}]"), line, &[]), expected, "{line}");
    }
}

#[test]
fn a_suggestion_works_once_its_placeholders_are_filled() {
    let fill = [("NODE", "cp3"), ("VALUE", "1m"), ("CIDR", "10.0.0.0/24")];
    for (line, expected) in [
        ("ha enable -n 1", "node demote NODE"),
        ("config get status-interval", "config set status-interval VALUE"),
        ("ha enable -n 5 --constraints spaces=db", "config set space.db CIDR"),
    ] {
        assert_eq!(follow(|| prod("nodes: []"), line, &fill), [expected]);
    }
}

#[test]
fn a_dead_manager_is_replaced_as_status_and_ha_enable_say() {
    let dead = || prod("nodes: [{hostname: cp3, status: down}]");
    assert_eq!(follow(dead, "status", &[]), ["node retire cp3", "ha enable"]);
    assert_eq!(follow(dead, "ha enable", &[]), ["node retire cp3", "ha enable -n 3"]);
}

#[test]
fn in_every_state_of_a_control_plane_what_status_suggests_is_accepted() {
    let mut pasted = BTreeSet::new();
    for (edit, _, state) in STATES {
        let sandbox = snapshot("kubernetes", edit).without_env("DAYTWO_CERT_DIR");
        let (before, mut suggested) = (sandbox.read("copy.json"), sandbox.run("status").suggestions());
        if state.contains("label") {
            // The quorum guard lets a live member go only after the dead node3.
            suggested.rotate_left(1);
        }
        for command in suggested {
            if state.contains("learner") {
                // It may be joined or retired, so neither follows the other.
                sandbox.write("copy.json", &before);
            }
            let run = sandbox.paste(&command.replace("NAME", "cp4"));
            // A recovery cannot be rehearsed, and says so.
            if command.contains("ha recover") {
                run.exits(4).says("is a snapshot")
            } else {
                run.exits(0)
            };
            pasted.insert(command);
        }
    }
    assert!(pasted.len() >= 4, "{pasted:#?}");
}

#[test]
fn a_node_whose_name_would_not_find_it_is_called_by_its_id() {
    let twins = || prod("nodes: [{id: 2, hostname: cp2, status: down}, {id: 4, hostname: w1}]");
    assert_eq!(follow(twins, "status", &[]), ["node retire 2", "ha enable"]);
    assert_eq!(follow(twins, "node rm 4", &[]), ["node retire 4"]);
    let odd = || prod("nodes: [{id: 3, hostname: -w}, {id: 4, hostname: it's $HOME}]");
    assert_eq!(follow(odd, "node rm 3", &[]), ["node retire 3"]);
    assert_eq!(follow(odd, "node rm 4", &[]), [r"node retire 'it'\''s $HOME'"]);
}

#[test]
fn a_block_is_lifted_and_a_pending_machine_started_as_suggested() {
    let sandbox = prod("nodes: []");
    sandbox.ok("--cluster prod block set all");
    let grow = "--cluster prod ha enable -n 5 --new";
    sandbox.paste(&sandbox.run(grow).exits(4).suggestion("block unset")).exits(0);
    for command in sandbox.ok(grow).suggestions() {
        sandbox.paste(&command).exits(0);
    }
    sandbox.ok("--cluster prod status").says("5 of 5 managers");
}

#[test]
fn a_cluster_that_a_variable_chose_is_named_in_every_format() {
    let sandbox = prod("nodes: [{hostname: cp3, status: down, labels: {note: '`daytwo status`'}}]");
    let file = ".local/state/daytwo/prod.json";
    for (variable, value, flag) in [("DAYTWO_CLUSTER", "prod", "--cluster"), ("DAYTWO_STATE", file, "--state")] {
        for format in ["text", "json", "yaml"] {
            let run = Run::of(sandbox.command(&format!("-o {format} status")).env(variable, value));
            let said = run.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
            assert!(said.contains(&format!("`daytwo {flag} {value} node retire cp3`")), "{run}");
        }
    }
    assert_eq!(node(&sandbox.with_env("DAYTWO_CLUSTER", "prod"), "cp3")["labels"]["note"], "`daytwo status`");
}

#[test]
fn a_cluster_is_made_as_suggested() {
    let empty = || {
        let sandbox = with_pki();
        sandbox.write("inventory.yaml", HEALTHY);
        sandbox
    };
    let made = follow(empty, "node ls", &[("FILE", "inventory.yaml")]);
    assert_eq!(made, ["import FILE", "init", "connect --help", "daytwo clusters"]);
    assert_eq!(follow(empty, "status", &[]), ["daytwo clusters", "connect --help"]);

    let sandbox = empty();
    sandbox.write("nodes.json", r#"{"nodes": [{"hostname": "a"}]}"#);
    let import = sandbox.run("--state nodes.json node ls").suggestion("import");
    sandbox.paste(&import.replace("NAME", "lab").replace("FILE", "nodes.json")).exits(0).says("1 node added");
}

#[test]
fn what_the_demo_suggests_acts_on_the_sample() {
    let sandbox = Sandbox::new().without_env("DAYTWO_CERT_DIR");
    let tour = sandbox.ok("--cluster prod demo 'my demo'");
    let renew = tour.suggestion("certs renew");
    assert!(renew.starts_with("daytwo --state 'my demo/demo.json' "), "{renew}");
    sandbox.paste(&renew).exits(0).says("my demo/kubernetes/pki");
    let next = tour.stdout.lines().skip_while(|line| !line.starts_with("Try these next")).skip(1);
    assert_eq!(next.map(|line| sandbox.paste(line).code.unwrap()).collect::<Vec<_>>(), [0, 0, 4, 0, 0, 4, 0, 0, 0]);
}

#[test]
fn kubernetes_is_connected_again_through_the_same_kubeconfig() {
    for connect in [
        "daytwo --cluster prod connect kubernetes --kubeconfig 'my config'",
        "KUBECONFIG='other:my config' daytwo --cluster prod connect kubernetes",
    ] {
        let (fake, sandbox) = (Fake::start(), Sandbox::new());
        sandbox.ok("certs init --cert-dir pki --node-name cp1 --key-algorithm ECDSA-P256");
        sandbox.write(
            "my config",
            fake.kubeconfig(&json!({})).replace(r#""current-context":"prod""#, r#""kind":"Config""#),
        );
        sandbox.write("other", "kind: Config");
        sandbox.paste(&format!("{connect} --context prod --cert-dir pki")).exits(0);

        fake.world().etcd_id = "8";
        let reconnect = sandbox.run("--cluster prod -o json node demote cp3").exits(4).suggestion("connect");
        sandbox.paste(&reconnect).exits(0).says("cluster prod").says("3 of 3");
        fake.world().cluster_id = "second";
        sandbox.paste(&sandbox.run("--cluster prod node ls").exits(4).suggestion("connect")).exits(0);

        let unlabel = "--cluster prod node update cp3 --label-rm node-role.kubernetes.io/control-plane";
        sandbox.paste(&sandbox.run(unlabel).exits(4).suggestion("demote")).exits(0);
        assert_eq!(fake.world().members, [1, 2]);
    }
}

#[test]
fn a_swarm_is_connected_again_through_the_same_host_then_copied_and_disconnected() {
    let sandbox = Sandbox::new();
    let daemon = Daemon::start(&sandbox, "a");
    sandbox.ok(&format!("--cluster prod connect swarm --host {}", daemon.host));
    daemon.with(|daemon| daemon.cluster_id = "b");
    sandbox.paste(&sandbox.run("--cluster prod node ls").exits(4).suggestion("connect")).exits(0);

    let snapshot = sandbox.run("--cluster prod node add w9").suggestion("snapshot");
    sandbox.paste(&snapshot.replace("FILE", "copy.json")).exits(0).says("5 nodes");
    sandbox.write("nodes.yaml", "nodes: [{hostname: w9}]");
    sandbox.paste(&sandbox.run("--cluster prod import nodes.yaml").exits(4).suggestion("disconnect")).exits(0);
    sandbox.ok("--cluster prod import nodes.yaml");
    assert_eq!(hostnames(&sandbox.with_env("DAYTWO_CLUSTER", "prod"), ""), ["w9"]);
}

#[test]
fn ceph_is_connected_again_as_the_same_user() {
    let sandbox = with_fake_ceph();
    sandbox.ok("--cluster prod connect ceph --command 'sh fake/ceph' --id ops");
    for (file, name) in [("osd-dump", "osd-dump"), ("status", "status-healthy")] {
        sandbox.write(&format!("fake/{file}"), fixture(name).replace("c5a22e28", "00000000"));
    }
    let reconnect = sandbox.run("--cluster prod osd ls").exits(4).suggestion("connect");
    sandbox.paste(&reconnect.replace("CMD", "'sh fake/ceph'")).exits(0);
    sandbox.ok("--cluster prod osd ls");
    assert!(sandbox.read("fake/calls").lines().all(|call| call.contains("--id ops")));
    let to_rook = sandbox.run("--cluster prod status --heal").exits(2).suggestion("--rook");
    assert_eq!(to_rook, format!("{reconnect} --rook NAMESPACE"));
}
