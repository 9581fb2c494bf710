//! Which hosts `--nodes` means, and `--via-ssh`.

use serde_json::json;

use super::{Lab, row};
use crate::certs::pki::names;

fn checked(lab: &Lab, nodes: &str) -> Vec<String> {
    names(&lab.json(&format!("certs check-expiration --nodes {nodes}"))["nodes"]).into_iter().map(Into::into).collect()
}

#[test]
fn groups_ask_the_cluster_and_names_do_not() {
    let lab = Lab::new();
    assert_eq!(checked(&lab, "'w1, cp2,w1'"), ["cp2", "w1"]);
    assert_eq!(lab.api.world().requests.len(), 0);
    assert_eq!(checked(&lab, "all"), ["cp1", "cp2", "cp3", "w1"]);
    assert_eq!(checked(&lab, "control-plane"), ["cp1", "cp2", "cp3"]);
    assert_eq!(checked(&lab, "workers"), ["w1"]);
    assert!(!lab.state_path().exists());
}

#[test]
fn with_the_api_down_the_nodes_last_seen_serve_and_never_another_cluster_s() {
    let lab = Lab::new();
    lab.api.inject(|_, _| Some(None));
    lab.run("certs check-expiration --nodes all").exits(1).says("name them");
    lab.api.inject(|_, _| None);
    checked(&lab, "workers");
    lab.api.inject(|_, _| Some(None));
    lab.ok("certs check-expiration --nodes control-plane").says("using the nodes last seen").says("cp3");
    lab.write("config", lab.read("config").replace("127.0.0.1", "localhost"));
    lab.run("certs check-expiration --nodes all").exits(1).says("name them");
}

#[test]
fn connect_remembers_the_nodes_and_ssh_by_address_uses_theirs() {
    let lab = Lab::new();
    lab.api.world().nodes[3]["status"]["addresses"] = json!([{"type": "InternalIP", "address": "192.0.2.9"}]);
    std::fs::rename(lab.path("hosts/w1"), lab.path("hosts/192.0.2.9")).unwrap();
    lab.ok("connect kubernetes");
    lab.ok("config set ssh-by address");
    lab.api.inject(|_, _| Some(None));
    assert_eq!([checked(&lab, "workers"), checked(&lab, "w1")], [["w1"]; 2]);
    lab.run("config set ssh-by ip").exits(2);
    lab.run("config set -- ssh-user -oProxyCommand=id").exits(2);
}

#[test]
fn a_snapshot_reaches_no_machine() {
    let lab = Lab::new();
    lab.ok("connect kubernetes");
    lab.ok("snapshot copy.json");
    lab.run("--state copy.json certs renew all --nodes cp1 --yes").exits(4).says("is a snapshot");
    assert!(!lab.path("ssh.log").exists());
}

#[test]
fn via_ssh_has_etcd_asked_and_changed_from_whichever_control_plane_node_answers() {
    let lab = Lab::new();
    lab.ok("connect kubernetes").says("--via-ssh");
    lab.ok("connect kubernetes --replace --via-ssh").says("3 of 3 etcd members");
    lab.power_off("cp1");
    lab.ok("config set ssh-user ops");
    assert_eq!(lab.json("status --fail-on never")["quorum"]["reachable"], 3);
    assert!(lab.read("ssh.log").lines().last().unwrap().contains("-l ops -- cp2 "));

    lab.api.inject(|request, _| (request.member == 0).then_some(None));
    assert_eq!(lab.run("-o json status").exits(11).json()["quorum"]["reachable"], 3);
    lab.api.inject(|_, _| None);
    lab.ok("node demote cp3");
    assert_eq!(lab.api.world().members, [1, 2]);

    ["cp2", "cp3", "w1"].iter().for_each(|name| lab.power_off(name));
    let run = lab.run("node demote cp2");
    assert!(run.code != Some(0) && lab.api.world().members == [1, 2], "{run}");
    run.says("cannot be asked over ssh from cp1: ssh: connect to host cp1");
}

#[test]
fn via_ssh_asks_a_second_node_when_the_first_cannot_reach_etcd() {
    let lab = Lab::new();
    lab.at_login(
        "cp1",
        r#"[ -n "$again" ] || { sed -u 's/127.0.0.1:[0-9]*/127.0.0.1:1/' | again=1 "$0" "$@"; exit; }"#,
    );
    lab.ok("connect kubernetes --via-ssh").says("3 of 3 etcd members");
    assert!(lab.read("ssh.log").contains("-- cp2 "));
}

#[test]
fn status_includes_every_node_s_certificates() {
    let lab = Lab::new();
    lab.ok("connect kubernetes --via-ssh");
    lab.node("cp2").apiserver_ends_in(20);
    let run = lab.run("status --nodes all").exits(10).says("apiserver on cp2 expires first");
    run.says("4 of 4 nodes checked").says("cp2: apiserver: ");
    lab.power_off("w1");
    let report = lab.run("-o json status --nodes all").exits(11).json();
    assert_eq!(row(&report["nodeCertificates"], "cp2")["report"]["status"], "warning");
    lab.run("-o prometheus status --nodes all").says("daytwo_node_checked{node=\"w1\"} 0");
}
