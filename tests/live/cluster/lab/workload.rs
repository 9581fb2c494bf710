//! Pods for real kubelets to run.

use serde_json::{Value, json};

use super::{Cluster, is_ready, name_of, until};

/// Its pods have the label `app=NAME`, and may run on control-plane nodes.
pub fn deployment(name: &str, replicas: usize) -> Value {
    let mut deployment = controller("Deployment", name);
    deployment["spec"]["replicas"] = json!(replicas);
    deployment
}

/// The same, but a new pod becomes ready only while the gate is open: see [`Cluster::open_gate`].
pub fn gated_deployment(name: &str, replicas: usize) -> Value {
    let mut deployment = deployment(name, replicas);
    let pod = &mut deployment["spec"]["template"]["spec"];
    pod["volumes"] = json!([{"name": "share", "hostPath": {"path": "/mnt"}}]);
    pod["containers"][0]["volumeMounts"] = json!([{"name": "share", "mountPath": "/share", "readOnly": true}]);
    pod["containers"][0]["startupProbe"] = json!({
        "exec": {"command": ["cat", "/share/gate"]}, "periodSeconds": 1, "timeoutSeconds": 30, "failureThreshold": 900,
    });
    deployment
}

pub fn controller(kind: &str, name: &str) -> Value {
    let labels = json!({"app": name});
    json!({
        "apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name},
        "spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod_spec()}},
    })
}

pub fn pod(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": pod_spec()})
}

/// It is called `APP-budget`.
pub fn budget(app: &str, min_available: usize) -> Value {
    json!({
        "apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": format!("{app}-budget")},
        "spec": {"minAvailable": min_available, "selector": {"matchLabels": {"app": app}}},
    })
}

fn pod_spec() -> Value {
    json!({
        "containers": [{"name": "main", "image": "lab.test/sleep:1"}],
        "tolerations": [{"key": "node-role.kubernetes.io/control-plane", "operator": "Exists"}],
        "terminationGracePeriodSeconds": 5,
    })
}

/// A pod that is ready, and not terminating.
#[derive(Clone, Debug, PartialEq)]
pub struct ReadyPod {
    pub name: String,
    pub node: String,
}

impl Cluster {
    /// Applies `objects` while only `node` takes new pods, and waits until it has that many ready.
    #[track_caller]
    pub fn start_on(&self, node: &str, pods: usize, objects: &[Value]) {
        let others = format!("-l kubernetes.io/hostname!={node}");
        self.kubectl(&format!("cordon {others}"));
        self.apply(objects);
        until(&format!("{pods} pods are ready on {node}"), || self.ready_pods_on(node).len() == pods);
        self.kubectl(&format!("uncordon {others}"));
    }

    /// Those of the default namespace that match kubectl's `filter`.
    pub fn ready_pods(&self, filter: &str) -> Vec<ReadyPod> {
        let mut pods = self.items(&format!("pods {filter}"));
        pods.retain(|pod| is_ready(pod) && pod["metadata"]["deletionTimestamp"].is_null());
        pods.iter()
            .map(|pod| ReadyPod { name: name_of(pod), node: pod["spec"]["nodeName"].as_str().unwrap().into() })
            .collect()
    }

    pub fn ready_pods_on(&self, node: &str) -> Vec<String> {
        self.ready_pods(&format!("--field-selector spec.nodeName={node}")).into_iter().map(|pod| pod.name).collect()
    }

    pub fn open_gate(&self) {
        self.on("admin").ok("touch /mnt/gate");
    }

    pub fn close_gate(&self) {
        self.on("admin").ok("rm /mnt/gate");
    }
}
