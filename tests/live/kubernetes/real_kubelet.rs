//! A real kubelet's own Node and pods, on a cluster that the real kubeadm configured.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::certs::lab::Lab;
use crate::common::{Run, eventually, in_tests};

/// The lab's kubelet, told of the API server. Any network configuration lets it report that it is ready.
const KUBELET: &str = r#"#!/bin/sh
mkdir -p /run/cni
echo '{"cniVersion": "0.3.1", "name": "lab", "plugins": [{"type": "loopback"}]}' >/run/cni/lab.conflist
PATH=${PATH#*:} exec kubelet --kubeconfig /etc/kubernetes/kubelet.conf "$@"
"#;

#[test]
fn a_real_kubelet_s_node_is_read_and_drained() {
    let lab = Lab::by_kubeadm("ECDSA-P256");
    lab.script("kube-lab", "up k").exits(0);
    // The lab made the Node, and the kubelet admits its first pod by what that says.
    lab.inside(r#"kubectl patch node cp1 --subresource status -p '{"status": {"capacity": {"pods": "110"}}}'"#)
        .exits(0);
    std::fs::set_permissions(lab.write("bin/kubelet", KUBELET), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", lab.path("bin").display(), std::env::var("PATH").unwrap());
    Run::of(lab.program(in_tests("live/labs/kubelet-lab")).args(["up", "k"]).env("PATH", path)).exits(0);
    let owner = json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web", "uid": "1", "controller": true});
    let pod = json!({
        "apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "ownerReferences": [owner]},
        "spec": {
            "nodeName": "cp1", "hostNetwork": true, "serviceAccountName": "web", "automountServiceAccountToken": false,
            "terminationGracePeriodSeconds": 1, "tolerations": [{"operator": "Exists"}],
            "containers": [{"name": "web", "image": "lab.test/node:1", "imagePullPolicy": "Never"}],
        },
    });
    lab.write("pod.json", pod.to_string());
    lab.inside("kubectl create serviceaccount web").exits(0);
    lab.inside("kubectl create -f pod.json").exits(0);

    lab.daytwo("connect kubernetes --etcd-endpoints 127.0.0.1").exits(0).says("1 of 1 manager");
    let node = || lab.daytwo("-o json node inspect cp1").exits(0).json()["nodes"][0].take();
    let tasks = || -> Vec<_> {
        let listing = lab.daytwo("-o json node ps cp1").exits(0).json();
        listing["tasks"].as_array().unwrap().iter().map(|task| json!([task["id"], task["state"]])).collect()
    };
    let (web, mirror) =
        (json!(["default/web", "running"]), json!(["kube-system/kube-controller-manager-cp1", "running"]));
    eventually("the node is ready", 180, || node()["status"] == "ready");
    eventually("both pods run", 180, || tasks() == [web.clone(), mirror.clone()]);
    let seen = node();
    assert!(seen["engineVersion"].as_str().unwrap().starts_with("v1.") && seen["manager"]["leader"] == true, "{seen}");

    lab.daytwo("node update cp1 --availability drain").exits(0).says("nowhere to run: default/replicaset/web");
    eventually("only the static pod is left", 180, || tasks() == [mirror.clone()]);
}
