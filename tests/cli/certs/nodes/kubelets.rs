//! Kubelets' certificates, which a control-plane node signs for a worker.

use serde_json::json;

use super::{ALL, Lab, error_of, row, script};
use crate::certs::pki::{days_left, inspect};

const RENEW: &str = "certs renew kubelet.conf --nodes workers --yes";

fn restarts(lab: &Lab, node: &str) -> usize {
    std::fs::read_to_string(lab.node(node).path("systemctl.log")).unwrap_or_default().matches("restart kubelet").count()
}

/// Has `name`'s traffic pass through `sed`, on its way back.
fn edit_answers(lab: &Lab, name: &str, edit: &str) {
    lab.at_login(name, &format!(r#"[ -n "$again" ] || {{ again=1 "$0" "$@" | sed -u '{edit}'; exit; }}"#));
}

#[test]
fn a_worker_s_key_stays_there_and_is_signed_for_client_use_alone() {
    let lab = Lab::new();
    let before = lab.node("w1").pair("kubelet.conf");
    for name in ["cp1", "w1"] {
        lab.at_login(
            name,
            r#"[ -n "$again" ] || { tee -a "$lab/wire" | again=1 "$0" "$@" | tee -a "$lab/wire"; exit; }"#,
        );
    }
    let run = lab.ok(&format!("{RENEW} --validity 90d")).says("signed on cp1").says("needs a restart: kubelet");
    let (certificate, key) = lab.node("w1").pair("kubelet.conf");
    assert!(key != before.1 && days_left(&certificate) == 90);
    inspect(&certificate, |parsed| {
        let usage = parsed.extended_key_usage().unwrap().unwrap().value;
        assert_eq!(parsed.subject().to_string(), "O=system:nodes, CN=system:node:w1");
        assert!(usage.client_auth && !usage.server_auth && !parsed.is_ca());
    });
    assert!(lab.read("wire").contains("CERTIFICATE REQUEST") && !lab.read("wire").contains("PRIVATE KEY"));
    lab.node("w1").ok("certs check-expiration");

    assert_eq!(restarts(&lab, "w1"), 0);
    let restart = format!("{} --yes", run.suggestion("certs restart"));
    lab.paste(&restart).exits(0).says("restarted kubelet");
    lab.paste(&restart).exits(0).says("nothing to do");
    assert_eq!(restarts(&lab, "w1"), 1);
}

#[test]
fn all_covers_only_the_kubelets_that_have_expired() {
    let lab = Lab::new();
    let line = format!("certs renew all {ALL} --yes --restart --if-expires-within 30d");
    lab.forge_kubelet("w1", "system:node:w1", "system:nodes", 2);
    assert_eq!(row(&lab.json(&line), "w1")["report"]["renewed"], json!([]));
    ["cp2", "w1"].iter().for_each(|name| lab.forge_kubelet(name, &format!("system:node:{name}"), "system:nodes", -1));
    let report = lab.json(&line);
    for name in ["cp2", "w1"] {
        let done = &row(&report, name)["report"];
        assert_eq!((&done["renewed"], &done["restarted"]), (&json!(["kubelet.conf"]), &json!(["kubelet"])));
    }
    assert_eq!(["cp1", "cp2", "w1"].map(|name| restarts(&lab, name)), [0, 1, 1]);
}

#[test]
fn a_worker_that_asks_to_be_anyone_else_is_refused() {
    for (user, group) in [("system:node:w1", "system:masters"), ("system:node:cp1", "system:nodes")] {
        let lab = Lab::new();
        lab.forge_kubelet("w1", user, group, -1);
        let before = lab.node("w1").read("k/kubelet.conf");
        lab.run(RENEW).exits(4).says(group).says("is signed only as system:node:w1 in system:nodes");
        // It keeps no other node from being renewed.
        let report = lab.run(&format!("-o json certs renew all {ALL} --yes")).exits(6).json();
        assert!(error_of(&report, "w1").contains("is signed only as") && row(&report, "cp1")["error"].is_null());
        assert_eq!(lab.node("w1").read("k/kubelet.conf"), before);
    }
}

#[test]
fn the_signer_refuses_too_when_a_worker_hides_who_it_is() {
    let lab = Lab::new();
    lab.forge_kubelet("w1", "system:node:w1", "system:masters", 300);
    edit_answers(&lab, "w1", r#"s/"leaves":{"kubelet.conf":"[^"]*"}/"leaves":{}/"#);
    lab.run(RENEW).exits(6).says("cp1 did not sign: its kubelet asks for a certificate as").says("system:masters");
}

#[test]
fn a_worker_neither_chooses_its_validity_nor_passes_for_a_signer() {
    let lab = Lab::new();
    let tamper = r#"sed -u 's/"secs":86400/"secs":300000000/' | again=1 "$0" "$@" |
        sed -u 's/"canSign":false/"canSign":true/; s/"isControlPlane":false/"isControlPlane":true/'"#;
    lab.at_login("w1", &format!(r#"[ -n "$again" ] || {{ {tamper}; exit; }}"#));
    lab.ok(&format!("{RENEW} --validity 1d")).says("signed on cp1");
    assert_eq!(days_left(&lab.node("w1").pair("kubelet.conf").0), 1);
}

#[test]
fn a_renewal_on_the_node_itself_leaves_the_kubelet_s_restart_to_the_operator() {
    let lab = Lab::new();
    lab.node("cp2").ok("certs renew kubelet.conf");
    lab.ok("certs restart --nodes cp2 --yes").says("nothing to do");
}

#[test]
fn a_request_that_was_altered_on_its_way_is_not_signed() {
    let lab = Lab::new();
    edit_answers(&lab, "w1", r#"s/\(REQUEST-----\\n[^\\]*\\n[^\\]*\\n\)..../\1AAAA/"#);
    lab.run(RENEW).exits(6).says("cp1 did not sign: its signing request");
}

#[test]
fn without_a_signer_nothing_changes() {
    let lab = Lab::new();
    lab.power_off("cp1");
    lab.ok(RENEW).says("signed on cp2");
    ["cp2", "cp3"].iter().for_each(|name| lab.node(name).remove("pki/ca.key"));
    lab.run(RENEW).exits(4).says("must be signed on a control-plane node");
}

#[test]
fn a_kubelet_that_does_not_stay_up_fails_its_node_and_stays_pending() {
    let lab = Lab::new();
    script(lab.node("w1"), "bin/systemctl", "#!/bin/sh\n[ $1 = restart ] || { echo activating; exit 3; }");
    lab.run(&format!("{RENEW} --restart --timeout 1s")).exits(6).says("says: activating").says("journalctl -u kubelet");
    let renewed = lab.node("w1").read("k/kubelet.conf");
    std::fs::remove_file(lab.node("w1").path("bin/systemctl")).unwrap();
    lab.ok(&format!("{RENEW} --restart"));
    assert_eq!((restarts(&lab, "w1"), lab.node("w1").read("k/kubelet.conf")), (1, renewed));
}
