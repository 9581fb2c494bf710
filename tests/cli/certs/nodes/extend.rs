//! `certs ca extend --nodes`.

use std::collections::BTreeSet;

use super::{ALL, CONTROL_PLANES, Lab, row};
use crate::certs::pki::{days_left, names};

const EXTEND: &str = "certs ca extend all --validity 20y --yes";

/// Every form of `ca` that any node trusts.
fn trusted(lab: &Lab) -> BTreeSet<String> {
    let of_node = |name| {
        let node = lab.node(name);
        [node.read("k/pki/ca.crt"), node.embedded("k/kubelet.conf", "certificate-authority-data")]
    };
    CONTROL_PLANES.into_iter().chain(["w1"]).flat_map(of_node).collect()
}

#[test]
fn every_node_gets_one_certificate_also_over_two_tries_and_a_rollback_undoes_it() {
    let lab = Lab::new();
    let before = trusted(&lab);
    lab.ok(&format!("{EXTEND} {ALL} --dry-run")).says("would extend ca, etcd-ca, front-proxy-ca");
    assert_eq!(trusted(&lab), before);

    lab.power_off("cp1");
    let first = lab.run(&format!("{EXTEND} {ALL} --restart -o json")).exits(6).json();
    assert_eq!(names(&row(&first, "w1")["report"]["extended"]), ["ca"]);
    lab.at_login("cp1", "sleep 1");
    let second = lab.json(&format!("{EXTEND} {ALL} --restart"));
    assert_eq!(first["extended"], second["extended"]);
    let after = trusted(&lab);
    assert!(after.len() == 1 && after.iter().all(|ca| days_left(ca) > 7000));
    assert_eq!(lab.node("w1").read("systemctl.log").matches("restart kubelet").count(), 1);
    lab.ok(&format!("certs check-expiration {ALL}"));

    lab.ok(&format!("certs rollback {ALL} --yes --restart")).says("restored ca from backup 1");
    assert_eq!(trusted(&lab), before);
    assert_eq!(lab.node("w1").read("systemctl.log").matches("restart kubelet").count(), 2);
}

#[test]
fn a_refusal_on_a_control_plane_node_changes_none() {
    let lab = Lab::new();
    let before = trusted(&lab);
    lab.run(&format!("{EXTEND} --nodes workers")).exits(4).says("give --nodes all");
    lab.run(&format!("certs ca extend all --validity 1y --yes {ALL}")).exits(4).says("longer --validity");
    CONTROL_PLANES.iter().for_each(|name| lab.node(name).remove("pki/front-proxy-ca.key"));
    lab.run(&format!("{EXTEND} {ALL}")).exits(4).says("cannot extend front-proxy-ca: it is external");
    assert_eq!(trusted(&lab), before);
}

#[test]
fn an_expired_kubelet_is_not_restarted_before_its_renewal() {
    let lab = Lab::new();
    lab.forge_kubelet("w1", "system:node:w1", "system:nodes", -1);
    lab.ok(&format!("{EXTEND} {ALL} --restart")).says(&format!("Now run `daytwo certs renew all --restart {ALL}`"));
    assert!(!lab.node("w1").path("systemctl.log").exists());
    lab.ok(&format!("certs renew all --restart {ALL} --yes"));
    assert!(CONTROL_PLANES.into_iter().chain(["w1"]).all(|name| lab.node(name).path("systemctl.log").exists()));
}
