//! What `node retire --reset` and `ha enable --join` make sure of before kubeadm changes a host.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::certs::nodes::{Lab, script};
use crate::certs::pki::Pki;

/// Its kubeconfig has the nodes' CA, if `has_ca`.
fn connected(has_ca: bool) -> Lab {
    let lab = Lab::new();
    let mut config: Value = serde_json::from_str(&lab.read("config")).unwrap();
    if has_ca {
        let ca = STANDARD.encode(lab.node("cp1").read("k/pki/ca.crt"));
        config["clusters"][0]["cluster"]["certificate-authority-data"] = json!(ca);
    }
    lab.write("config", config.to_string());
    script(&lab, "bin/kubeadm", "#!/bin/sh\n[ $1 = version ] && echo v1.34.3");
    lab.ok(&format!("connect kubernetes --cert-dir {}", lab.node("cp1").path("k/pki").display()));
    lab
}

#[test]
fn only_a_host_that_is_shown_to_be_this_cluster_s_node_is_reset() {
    let (lab, line) = (connected(true), "node retire w1 --reset --dry-run");
    lab.ok(line).says("Would reset w1");
    lab.forge_kubelet("w1", "system:node:w2", "system:nodes", 300);
    lab.run(line).exits(4).says("leads to the node w2");
    lab.forge_kubelet("w1", "system:node:w1", "system:nodes", 300);
    lab.node("w1").copy_from(&Pki::new(), "pki/ca.crt");
    lab.run(line).exits(4).says("another cluster has w1");
    lab.power_off("w1");
    lab.run(line).exits(1).says("leave out --reset");
    connected(false).run(line).exits(4).says("nothing shows");
}

#[test]
fn a_join_needs_clean_hosts_and_a_sponsor_of_this_cluster() {
    let lab = connected(true);
    let grow = |hosts: &str| lab.run(&format!("ha enable -n 5 --join --yes --to {hosts}"));
    for host in ["cp4", "cp5"] {
        lab.write(&format!("hosts/{host}/motd"), "");
    }
    grow("host=cp4").exits(2).says("needs a host for each");
    grow("host=cp4,host=cp6").exits(1).says("cp6");
    lab.node("cp1").copy_from(&Pki::new(), "pki/ca.crt");
    grow("host=cp4,host=cp5").exits(4).says("another cluster has cp1");
    lab.write("hosts/cp5/k/pki/ca.crt", "");
    grow("host=cp4,host=cp5").exits(4).says("cp5 is or was in a cluster");
    assert!(lab.api.writes().iter().all(|request| request.line.contains("accessreviews")));
}
