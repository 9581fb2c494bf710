use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::daemon::{Daemon, NODE1};
use crate::common::{Run, Sandbox};

fn stored(sandbox: &Sandbox) -> Value {
    let state: Value = serde_json::from_slice(&fs::read(sandbox.state_path()).unwrap()).unwrap();
    state["connections"]["nodes"]["swarm"].clone()
}

#[test]
fn the_variables_are_read_only_at_connect() {
    let sandbox = Sandbox::new();
    let [a, b] = ["a", "b"].map(|name| Daemon::start(&sandbox, name));
    Run::of(sandbox.command("connect swarm").env("DOCKER_HOST", "unix://a.sock")).exits(0);
    let endpoint = json!({"host": a.host, "nodeId": NODE1});
    assert_eq!(stored(&sandbox), json!({"clusterId": "a", "endpoints": [endpoint]}));

    Run::of(sandbox.command("node ls").env("DOCKER_HOST", &b.host)).exits(0);
    assert!(b.with(|daemon| daemon.requests.is_empty()));
}

#[test]
fn nothing_is_stored_unless_a_manager_answers() {
    let sandbox = Sandbox::new();
    let [a, b] = ["a", "b"].map(|name| Daemon::start(&sandbox, name));
    sandbox.run("connect swarm").exits(1).says("no-docker.sock");
    sandbox.run("connect swarm --host fd://").exits(2);
    sandbox.run("connect swarm --context nope").exits(3).says("docker context ls");
    sandbox.run(&format!("connect swarm --context a --host {}", a.host)).exits(2);
    sandbox.run(&format!("connect swarm --host {} --host {}", a.host, b.host)).exits(4).says("different swarms");
    sandbox.ok(&format!("connect swarm --host {} --dry-run", a.host)).says("Would connect");
    assert!(!sandbox.state_path().exists());
}

#[test]
fn a_host_that_is_down_stays_in_the_list_and_no_token_is_kept() {
    let sandbox = Sandbox::new();
    let daemon = Daemon::start(&sandbox, "a");
    let line = format!("connect swarm --host unix://later.sock --host {}", daemon.host);
    sandbox.ok(&line).says("stays in the list").never_says("SWMTKN");
    sandbox.ok(&line);
    sandbox.ok("node ls").says("node5");
    assert!(!fs::read_to_string(sandbox.state_path()).unwrap().contains("SWMTKN"));

    let _stranger = Daemon::start(&sandbox, "later");
    sandbox.run("node ls").exits(4).says("different cluster");
}

#[test]
fn ssh_gets_dockers_arguments_and_its_complaint_is_shown() {
    let sandbox = Sandbox::new();
    // A program written by this process could still be open in a child that another test has forked.
    sandbox.write("script", "#!/bin/sh\nprintf '%s|' \"$@\" >arguments\necho 'no route to host' >&2\nexit 255\n");
    fs::set_permissions(sandbox.path("script"), fs::Permissions::from_mode(0o755)).unwrap();
    Run::of(sandbox.program("cp").args(["script", "ssh"])).exits(0);
    let mut command = sandbox.command("connect swarm --host 'ssh://ops@m1:2222/run/a b.sock'");
    Run::of(command.env("PATH", sandbox.root())).exits(1).says("no route to host");
    assert_eq!(
        sandbox.read("arguments"),
        "-T|-o|BatchMode=yes|-l|ops|-p|2222|--|m1|docker|'--host=unix:///run/a b.sock'|system|dial-stdio|"
    );
}

#[test]
fn a_missing_tls_file_is_not_blamed_on_the_daemon() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let line = format!("connect swarm --host {} --tlscacert absent.pem", listener.local_addr().unwrap());
    Sandbox::new().run(&line).exits(1).says("absent.pem").says("--tlscacert").never_says("Docker is running");
}
