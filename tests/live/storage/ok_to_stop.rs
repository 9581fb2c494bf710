//! Our calculation beside Ceph's.

use super::lab::CephLab;
use crate::common::Sandbox;

const SETS: [&str; 9] = ["0", "1", "2", "3", "4", "5", "0 1", "2 3", "4 5"];

#[test]
#[ignore = "long"]
fn our_ok_to_stop_agrees_with_cephs_for_every_osd_and_host() {
    let lab = CephLab::start();
    let sandbox = lab.connected();
    let erasure_pool = |name: &str, profile: &str, min_size: u32| {
        lab.ceph(&format!("osd erasure-code-profile set {name} {profile}"));
        lab.ceph(&format!("osd pool create {name} 16 16 erasure {name}"));
        lab.ceph(&format!("osd pool set {name} min_size {min_size}"));
    };

    erasure_pool("across-hosts", "k=2 m=1 crush-failure-domain=host", 2);
    lab.settle(&[]);
    assert_eq!(stoppable(&lab, &sandbox), SETS);

    lab.control("stop", &["0"]);
    lab.settle(&[0]);
    assert_eq!(stoppable(&lab, &sandbox), ["0", "1", "0 1"]);

    // Two shards of one PG may now share a host.
    lab.control("start", &["0"]);
    erasure_pool("across-osds", "k=2 m=2 crush-failure-domain=osd", 3);
    lab.settle(&[]);
    assert_eq!(stoppable(&lab, &sandbox), SETS[..6]);
}

/// The sets that may stop. A plan asks nothing of Ceph's own check, so it shows our verdict alone.
fn stoppable(lab: &CephLab, sandbox: &Sandbox) -> Vec<&'static str> {
    let may_stop = |set: &&str| {
        let theirs = lab.try_ceph(&format!("osd ok-to-stop {set}")).json()["ok_to_stop"] == true;
        let plan =
            sandbox.run(&format!("-o json osd upgrade --restart --dry-run --only {}", set.replace(' ', ","))).json();
        let is_refused = |note: &serde_json::Value| note["reason"] != "left out by --only";
        let ours = plan["rounds"].as_array().unwrap().len() <= 1
            && !plan["pending"].as_array().unwrap().iter().any(is_refused);
        assert_eq!(ours, theirs, "for OSDs {set}: {plan}");
        ours
    };
    SETS.into_iter().filter(may_stop).collect()
}
