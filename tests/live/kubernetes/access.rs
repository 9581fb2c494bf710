//! The rights that docs/kubernetes.md lists are enough, and each role is needed.

use serde_json::{Value, json};

use super::lab::KubeLab;
use crate::common::{Run, eventually};

/// Applies the YAML of a page under `docs/`.
pub fn apply_roles(lab: &KubeLab, page: &str) {
    lab.sandbox.write("roles.yaml", page.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap());
    lab.kubectl("apply -f roles.yaml");
}

/// Writes `user.conf`, whose plugin prints the token of a service account that has no rights yet.
pub fn add_user(lab: &KubeLab) {
    lab.kubectl("create serviceaccount daytwo");
    let token = lab.kubectl("create token daytwo").stdout;
    let credential = lab.sandbox.write("credential.json", json!({"status": {"token": token.trim()}}).to_string());
    let mut config: Value = lab.kubectl("config view --raw -o json").json();
    config["users"][0]["user"] = json!({"exec": {"command": "cat", "args": [credential]}});
    lab.sandbox.write("user.conf", config.to_string());
}

/// Binds a cluster role to that account, in one namespace or in all.
pub fn grant(lab: &KubeLab, role: &str, namespace: Option<&str>) {
    let binding = namespace.map_or("clusterrolebinding".into(), |namespace| format!("rolebinding -n {namespace}"));
    lab.kubectl(&format!("create {binding} {role} --clusterrole {role} --serviceaccount default:daytwo"));
}

#[test]
fn each_command_works_with_the_documented_roles_and_not_without() {
    let lab = KubeLab::up(3, 2);
    let cluster = &lab.sandbox;
    apply_roles(&lab, include_str!("../../../docs/kubernetes.md"));
    add_user(&lab);
    let owner = json!([{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web", "uid": "1", "controller": true}]);
    let volumes = json!([{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]);
    let spec =
        json!({"nodeName": "node4", "containers": [{"name": "web", "image": "lab.test/app"}], "volumes": volumes});
    lab.api().create(
        "/api/v1/namespaces/default/pods",
        &json!({"metadata": {"name": "web", "ownerReferences": owner}, "spec": spec}),
    );

    let connect = "connect kubernetes --kubeconfig user.conf --cert-dir lab/pki --replace";
    for (role, namespace, lines) in [
        ("daytwo-read", None, &[connect, "node ls", "node inspect node4"][..]),
        ("daytwo-etcd", Some("kube-system"), &["status"]),
        ("daytwo-pods", None, &["node ps node4", "snapshot copy.json"]),
        ("daytwo-update", None, &["ha enable", "node update node4 --availability pause", "node demote node3"]),
        (
            "daytwo-evict",
            None,
            // No kubelet ends the pod of node4, and a maintenance would wait for that.
            &["node update node4 --availability drain", "node maintenance start node5", "node maintenance end node5"],
        ),
        ("daytwo-remove", None, &["node rm node4 --force", "node retire node5 --yes"]),
    ] {
        if role == "daytwo-update" {
            volumes_are_seen_only_with_their_role(&lab);
        }
        let refused = cluster.run(lines[0]);
        assert_ne!(refused.code, Some(0), "{role} is not needed: {refused}");
        if lines[0] == "ha enable" {
            refused.exits(1).says("may not change nodes");
        }
        grant(&lab, role, namespace);
        eventually(&format!("{role} is enough"), 30, || cluster.run(lines[0]).code == Some(0));
        lines[1..].iter().for_each(|line| drop(cluster.ok(line)));
    }
    a_certificate_made_by_hand_signs_in(&lab);
}

fn volumes_are_seen_only_with_their_role(lab: &KubeLab) {
    let warning = || lab.sandbox.ok("node maintenance start node4 --dry-run").stderr;
    assert!(warning().contains("local volume"));
    grant(lab, "daytwo-maintain", None);
    eventually("daytwo-maintain is enough", 30, || warning().is_empty());
}

/// Without extensions, OpenSSL makes a version 1 certificate.
fn a_certificate_made_by_hand_signs_in(lab: &KubeLab) {
    let script = "openssl req -new -newkey rsa:2048 -nodes -keyout user.key -subj /O=system:masters/CN=user |
        openssl x509 -req -CA lab/pki/ca.crt -CAkey lab/pki/ca.key -out user.crt && openssl x509 -in user.crt -text";
    Run::of(lab.sandbox.program("sh").args(["-c", script])).exits(0).says("Version: 1");
    let connect = |server_name: &str| {
        let mut config = lab.kubectl("config view --raw -o json").json();
        config["users"][0]["user"] = json!({"client-certificate": "user.crt", "client-key": "user.key"});
        config["clusters"][0]["cluster"]["tls-server-name"] = json!(server_name);
        lab.sandbox.write("user.conf", config.to_string());
        lab.sandbox.run("connect kubernetes --kubeconfig user.conf --cert-dir lab/pki --replace")
    };
    connect("kubernetes").exits(0);
    connect("stranger.test").exits(1).says("not valid for name");
}
