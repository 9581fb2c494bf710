//! Drains under the real controllers, quota admission and scheduler.

use serde_json::{Value, json};

use super::api::name_of;
use super::kubelet::{Containers, Kubelet};
use super::lab::KubeLab;
use crate::common::{Run, eventually};

const CONTROLLERS: &str = "disruption,garbagecollector,job,resourcequota,statefulset,ttl-after-finished";
const PODS: &str = "/api/v1/namespaces/default/pods";
const DRAIN: &str = "node update node2 --availability drain --wait";

/// All start, unless their image is called `broken`.
struct Images;

impl Containers for Images {
    fn start(&mut self, pod: &Value) -> bool {
        pod["spec"]["containers"][0]["image"] != "broken"
    }
}

/// The workers `node2` and `node3`.
struct Workers {
    _kubelet: Kubelet,
    lab: KubeLab,
}

impl Workers {
    fn up() -> Self {
        let lab = KubeLab::up(1, 2);
        Self { _kubelet: Kubelet::start_with(&lab, CONTROLLERS, Images), lab }
    }

    fn apply(&self, objects: &[Value]) {
        self.lab
            .sandbox
            .write("objects.json", json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string());
        self.lab.kubectl("apply --validate=false -f objects.json");
    }

    /// Applies `objects` while only `node2` takes pods, and waits until it runs that many.
    fn start(&self, pods: usize, objects: &[Value]) {
        self.lab.kubectl("cordon node3");
        self.apply(objects);
        eventually("the pods run", 120, || self.running_on("node2").len() == pods);
        self.lab.kubectl("uncordon node3");
    }

    fn running_on(&self, node: &str) -> Vec<String> {
        self.lab.api().names(&format!("{PODS}?fieldSelector=spec.nodeName%3D{node},status.phase%3DRunning"))
    }

    fn allow_no_more_pods(&self) {
        self.lab.kubectl("create quota full --hard pods=0");
        let quota = || self.lab.api().get("/api/v1/namespaces/default/resourcequotas/full");
        eventually("the quota is in force", 60, || quota()["status"]["used"]["pods"].is_string());
    }

    fn run(&self, line: &str) -> Run {
        self.lab.sandbox.run(line)
    }
}

fn pod_spec() -> Value {
    json!({"containers": [{"name": "main", "image": "lab.test/app"}]})
}

fn controller(kind: &str, name: &str) -> Value {
    let labels = json!({"app": name});
    json!({
        "apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name},
        "spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod_spec()}},
    })
}

fn job(name: &str, retries: usize) -> Value {
    let mut pod = pod_spec();
    pod["restartPolicy"] = "Never".into();
    let spec = json!({"backoffLimit": retries, "template": {"metadata": {"labels": {"app": name}}, "spec": pod}});
    json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": name}, "spec": spec})
}

/// One cluster serves them all, since it takes longer to start than they take to run.
#[test]
fn a_drain_ends_when_the_controllers_have_what_they_want_and_never_before() {
    let workers = Workers::up();
    for scenario in [full_quota, jobs, stuck_rollout, custom_kinds, tolerated_cordon] {
        scenario(&workers);
        workers.lab.kubectl("delete deployments,replicasets,statefulsets,jobs,quota,pdb,pods --all --wait=false");
        eventually("the pods are gone", 60, || workers.lab.api().items(PODS).is_empty());
        workers.run("node update node2 --availability active").exits(0);
    }
}

fn full_quota(workers: &Workers) {
    let [web, kept] = ["web", "kept"].map(|name| controller("Deployment", name));
    workers.start(3, &[web, kept, controller("StatefulSet", "db")]);
    workers.allow_no_more_pods();

    // Each run has only what the first one saved to go by: the pods are gone.
    let retire = || workers.run("node retire node2 --yes --timeout 2s").exits(6);
    eventually("each controller gives its reason", 60, || {
        let said = retire().stderr.split_whitespace().collect::<Vec<_>>().join(" ");
        ["deployment/web runs 0 of 1 replicas on other nodes (pods \"web-", "(create Pod db-0", "exceeded quota: full"]
            .iter()
            .all(|text| said.contains(text))
    });

    workers.lab.kubectl("scale deployment/web statefulset/db --replicas 0");
    workers.lab.kubectl("delete deployment kept --cascade=orphan");
    retire().says("deployment/kept runs 0 of 1").never_says("web runs").never_says("db runs");
    workers.lab.kubectl("get node node2");
    workers.lab.kubectl("delete replicasets -l app=kept");
    workers.run(&format!("{DRAIN} --timeout 1s")).exits(0).says("default/deployment/web now wants 0 replicas");
}

fn jobs(workers: &Workers) {
    workers.start(2, &[job("fragile", 0), job("patient", 6)]);
    let failed = workers.run(&format!("{DRAIN} --timeout 2m")).exits(6).never_says("timed out");
    failed.says("job/fragile runs 0 of 1").says("backoff limit").says("on other nodes: default/job/patient");

    let [replacement] = <[String; 1]>::try_from(workers.running_on("node3")).unwrap();
    workers.lab.api().patch(&format!("{PODS}/{replacement}/status"), &json!({"status": {"phase": "Succeeded"}}));
    workers.lab.kubectl("delete job fragile");
    workers.run(&format!("{DRAIN} --timeout 20s")).exits(0).says("default/job/patient now wants 0 replicas");

    workers.run("node update node2 --availability active").exits(0);
    let mut swept = job("swept", 0);
    swept["spec"]["ttlSecondsAfterFinished"] = 0.into();
    workers.start(1, &[swept]);
    workers.run(&format!("{DRAIN} --dry-run")).exits(0).says("may be used up: default/job/swept");
    workers.run("node retire node2 --yes --timeout 1m").exits(6).says("job/swept runs 0 of 1").never_says("timed out");
}

/// The node has the old pod and the rollout's extra one, which never becomes ready.
fn stuck_rollout(workers: &Workers) {
    workers.start(1, &[controller("Deployment", "web")]);
    workers.lab.kubectl("cordon node3");
    workers.lab.kubectl("set image deployment/web main=broken");
    let bound = || workers.lab.api().items(&format!("{PODS}?fieldSelector=spec.nodeName%3Dnode2"));
    eventually("the extra pod is bound", 60, || bound().len() == 2);
    workers.lab.kubectl("uncordon node3");
    workers.run(&format!("{DRAIN} --timeout 20s")).exits(0).says("web now wants 1 replica, not 2");
    assert_eq!(workers.running_on("node3").len(), 1);
}

/// No operator runs, so nothing replaces their pods. The first kind has the name of a built-in one.
fn custom_kinds(workers: &Workers) {
    let scale = json!({"scale": {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}});
    let mut pods = Vec::new();
    for (kind, subresources) in [("StatefulSet", scale), ("Pipeline", json!({}))] {
        let plural = format!("{}s", kind.to_lowercase());
        let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        let version =
            json!({"name": "v1", "served": true, "storage": true, "schema": schema, "subresources": subresources});
        workers.apply(&[json!({
            "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{plural}.lab.test")},
            "spec": {"group": "lab.test", "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": [version]},
        })]);
        workers.lab.kubectl(&format!("wait --for condition=established crd/{plural}.lab.test"));
        let object =
            json!({"apiVersion": "lab.test/v1", "kind": kind, "metadata": {"name": "own"}, "spec": {"replicas": 1}});
        let made = workers.lab.api().create(&format!("/apis/lab.test/v1/namespaces/default/{plural}"), &object);
        let owner = json!({"apiVersion": "lab.test/v1", "kind": kind, "name": "own", "uid": made["metadata"]["uid"], "controller": true});
        let metadata = json!({"name": plural, "ownerReferences": [owner]});
        pods.push(json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod_spec()}));
    }
    workers.start(2, &pods);

    let drain = || workers.run(&format!("{DRAIN} --timeout 2s"));
    drain().exits(6).says("statefulset/own runs 0 of 1").says("no scale subresource");
    workers.lab.kubectl("scale statefulsets.lab.test/own --replicas 0");
    drain().exits(6).says("pipeline/own runs 0 of 1").never_says("statefulset/own runs");
    workers.lab.kubectl("delete pipelines.lab.test/own");
    drain().exits(0);
}

/// The operator prefers `node2`, so its replacement comes back while a budget holds another pod.
fn tolerated_cordon(workers: &Workers) {
    let (mut operator, mut cache) = (controller("Deployment", "operator"), controller("Deployment", "cache"));
    let pod = &mut operator["spec"]["template"]["spec"];
    pod["tolerations"] = json!([{"operator": "Exists"}]);
    let node2 = json!({"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": ["node2"]}]});
    pod["affinity"] = json!({"nodeAffinity": {
        "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "preference": node2}],
    }});
    cache["spec"]["template"]["spec"]["volumes"] = json!([{"name": "scratch", "emptyDir": {}}]);
    workers.start(1, &[cache]);
    // A pod that came during a pause is not a replacement that has come back.
    workers.run("node update node2 --availability pause").exits(0);
    workers.start(2, &[operator]);
    workers.lab.kubectl("create pdb cache --selector app=cache --min-available 1");
    let [cache, operator] = <[String; 2]>::try_from(workers.running_on("node2")).unwrap();

    workers.run("snapshot copy.json").exits(0);
    for flags in ["--dry-run", "--state copy.json"] {
        let plan = workers.lab.sandbox.json(&format!("node retire node2 {flags}"));
        let lost = format!("the data in the emptyDir volumes of these pods will be lost: default/{cache}");
        let tolerant = format!("these pods tolerate the cordon, and may come back to node2: default/{operator}");
        assert_eq!(plan["warnings"], json!([lost, tolerant]));
    }

    let held =
        workers.run(&format!("{DRAIN} --timeout 5s")).exits(6).says(&format!("cannot evict pod default/{cache}"));
    let pods = workers.lab.api().items(&format!("{PODS}?labelSelector=app%3Doperator"));
    assert!(matches!(&pods[..], [pod] if name_of(pod) != operator && pod["spec"]["nodeName"] == "node2"), "{pods:?}");
    let returned = name_of(&pods[0]);
    held.says(&format!("stay there: default/{returned}"));
    let events = workers.lab.api().items("/api/v1/namespaces/default/events?fieldSelector=reason%3DSuccessfulCreate");
    assert_eq!(events.iter().filter(|it| it["message"].as_str().unwrap().contains("operator-")).count(), 2);

    workers.lab.kubectl("delete pdb cache");
    workers.run(&format!("{DRAIN} --timeout 20s")).exits(0).says(&format!("stay there: default/{returned}"));
    assert_eq!(workers.running_on("node2"), [returned]);
}
