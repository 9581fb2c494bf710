//! A check of many nodes.

use serde_json::json;

use super::{ALL, Lab, error_of, row};
use crate::certs::pki::Pki;

#[test]
fn one_table_has_the_soonest_first_and_its_advice_works() {
    let lab = Lab::new();
    lab.node("cp3").apiserver_ends_in(20);
    lab.node("cp2").apiserver_ends_in(3);
    lab.forge_kubelet("w1", "system:node:w1", "system:nodes", -1);
    let run = lab.run("certs check-expiration --nodes all").exits(11);
    let rows: Vec<Vec<_>> = run.stdout.lines().take(4).map(|line| line.split_whitespace().take(2).collect()).collect();
    assert_eq!(rows, [["NODE", "CERTIFICATE"], ["w1", "kubelet.conf"], ["cp2", "apiserver"], ["cp3", "apiserver"]]);
    assert_eq!(run.suggestions(), ["daytwo certs renew all --restart --nodes cp2,cp3,w1"]);
    lab.paste(&format!("{} --yes", run.suggestion("renew"))).exits(0);
    lab.ok("certs check-expiration --nodes all");
}

#[test]
fn a_node_s_report_is_its_own_document() {
    let lab = Lab::new();
    let report = lab.json(&format!("certs check-expiration {ALL}"));
    assert_eq!((&report["status"], &report["problems"]), (&json!("ok"), &json!([])));
    let without_clock = |document: &serde_json::Value| {
        regex::Regex::new(r#""residualTime":\d+"#).unwrap().replace_all(&document.to_string(), "").into_owned()
    };
    for name in ["cp2", "w1"] {
        assert_eq!(
            without_clock(&row(&report, name)["report"]),
            without_clock(&lab.node(name).json("certs check-expiration"))
        );
        assert_eq!(row(&report, name)["error"], json!(null));
    }
    lab.ok(&format!("-o yaml certs check-expiration {ALL}")).says("- name: cp1");
}

#[test]
fn a_node_that_does_not_answer_is_critical_with_ssh_s_reason() {
    let lab = Lab::new();
    lab.power_off("cp2");
    let report = lab.run(&format!("-o json certs check-expiration {ALL}")).exits(11).json();
    assert_eq!(error_of(&report, "cp2"), "ssh: connect to host cp2 port 22: Connection timed out");
    assert_eq!((&row(&report, "cp2")["report"], &row(&report, "w1")["report"]["status"]), (&json!(null), &json!("ok")));

    let metrics = lab.ok(&format!("-o prometheus certs check-expiration {ALL} --fail-on never"));
    let metrics =
        metrics.says("daytwo_certificates_status{node=\"cp2\"} 2").says("daytwo_cluster_certificates_status 2");
    metrics.says("daytwo_certificate_expiration_timestamp_seconds{node=\"w1\",name=\"kubelet.conf\"} ");
}

#[test]
fn keys_and_clocks_that_differ_between_nodes_are_found() {
    let (lab, other) = (Lab::new(), Pki::new());
    lab.node("cp3").copy_from(&other, "pki/sa.key pki/sa.pub");
    lab.node("w1").copy_from(&other, "pki/ca.crt kubelet.conf");
    // Each is sound by itself.
    ["cp3", "w1"].iter().for_each(|name| drop(lab.node(name).ok("certs check-expiration")));
    lab.at_login("cp1", r#"[ -n "$again" ] || { again=1 "$0" "$@" | sed -u 's/"time":"20/"time":"19/'; exit; }"#);
    let report = lab.run(&format!("-o json certs check-expiration {ALL}")).exits(11).json();
    let problems = report["problems"].as_array().unwrap();
    assert_eq!(Vec::from_iter(problems.iter().map(|it| &it["code"])), ["ca-differs", "sa-differs", "clock-skew"]);
    assert!(problems[1]["message"].as_str().unwrap().starts_with("sa on cp3 is not that on cp1, cp2"), "{report}");
}
