//! A Kubernetes Node in daytwo's terms, and the patches that change one.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Condition, Metadata, readiness};
use crate::nodes::machine::Hardware;
use crate::nodes::upkeep::UpkeepKeys;
use crate::nodes::{Availability, Node, NodeStatus, Role, Spec};
use crate::support::url::escape;
use crate::{Error, Result};

pub(crate) const NODES: &str = "/api/v1/nodes";
/// Both are used as labels and as taints. The second is from before Kubernetes 1.24.
const CONTROL_PLANE: [&str; 2] = ["node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master"];
const NO_LOAD_BALANCERS: &str = "node.kubernetes.io/exclude-from-external-load-balancers";
/// Kubernetes knows only cordoned. This tells `drain` from `pause`.
const AVAILABILITY: &str = "daytwo/availability";
/// Set from before a node's etcd member is removed until its labels are gone.
const DESIRED_ROLE: &str = "daytwo/desired-role";
const UPKEEP: UpkeepKeys = UpkeepKeys { maintenance: "daytwo/maintenance", reboots: "daytwo/reboots" };
const MACHINE: &str = "cluster.x-k8s.io/machine";
const MACHINE_NAMESPACE: &str = "cluster.x-k8s.io/cluster-namespace";

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct NodeObject {
    pub(in crate::backends::kubernetes) metadata: Metadata,
    spec: NodeSpec,
    status: Status,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct NodeSpec {
    unschedulable: bool,
    taints: Vec<Taint>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Taint {
    pub(super) key: String,
    pub(super) value: String,
    pub(super) effect: String,
    time_added: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    addresses: Vec<NodeAddress>,
    capacity: Capacity,
    conditions: Vec<Condition>,
    node_info: NodeInfo,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct NodeAddress {
    #[serde(rename = "type")]
    kind: String,
    address: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Capacity {
    cpu: String,
    memory: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeInfo {
    architecture: String,
    #[serde(rename = "bootID")]
    boot_id: String,
    kubelet_version: String,
    os_image: String,
}

/// Reads what `kubectl get nodes -o json` prints: a list, or one Node. etcd's members are not in it.
pub(crate) fn parse_nodes(text: &str) -> Result<Vec<Node>> {
    #[derive(Deserialize)]
    struct Document<'a> {
        kind: Option<String>,
        #[serde(borrow)]
        items: Option<Vec<&'a serde_json::value::RawValue>>,
    }
    let outline = |text| serde_json::from_str::<Document>(text).map_err(|cause| Error::failed(cause.to_string()));
    let one = |text| {
        if let Some(kind) = outline(text)?.kind.filter(|kind| kind != "Node") {
            return Err(Error::failed(format!("it is a {kind}, not a Node")));
        }
        let object: NodeObject = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))
            .map_err(|cause| Error::failed(format!("{} is not valid for a Node", cause.path())))?;
        if object.metadata.name.is_empty() {
            return Err(Error::failed("it has no metadata.name"));
        }
        Ok(object.into_node())
    };
    let nodes = match outline(text)?.items {
        None => one(text).map(|node| vec![node]),
        Some(items) => {
            let placed = |index, text| one(text).map_err(|error| error.about(format_args!("items[{index}]")));
            items.iter().enumerate().map(|(index, item)| placed(index, item.get())).collect()
        }
    };
    nodes.map_err(|error| error.with_hint("give it the output of `kubectl get nodes -o json`"))
}

pub(crate) fn path_of(name: &str) -> String {
    format!("{NODES}/{}", escape(name))
}

impl NodeObject {
    pub(crate) fn status(&self) -> NodeStatus {
        match readiness(&self.status.conditions) {
            Some(true) => NodeStatus::Ready,
            // `Unknown` there means that the kubelet has stopped reporting.
            Some(false) => NodeStatus::Down,
            None => NodeStatus::Unknown,
        }
    }

    pub(crate) fn taints(&self) -> &[Taint] {
        &self.spec.taints
    }

    pub(crate) fn is_being_demoted(&self) -> bool {
        self.metadata.annotation(DESIRED_ROLE) == Some("worker")
    }

    pub(crate) fn into_node(self) -> Node {
        let labelled = CONTROL_PLANE.iter().any(|key| self.metadata.labels.contains_key(*key));
        let role = if labelled { Role::Manager } else { Role::Worker };
        let trouble = self.status.conditions.iter().find(|it| it.kind == "Ready" && it.status == "False");
        let addresses = self.status.addresses.iter().filter(|address| address.kind != "Hostname");
        let (maintenance, reboots) = UPKEEP.read(&self.metadata.annotations);
        Node {
            maintenance,
            reboots,
            boot_id: Some(self.status.node_info.boot_id.clone()).filter(|id| !id.is_empty()),
            id: if self.metadata.uid.is_empty() { &self.metadata.name } else { &self.metadata.uid }.clone(),
            role,
            desired_role: if self.is_being_demoted() { Role::Worker } else { role },
            availability: match (self.spec.unschedulable, self.metadata.annotation(AVAILABILITY)) {
                (false, _) => Availability::Active,
                (true, Some("drain")) => Availability::Drain,
                (true, _) => Availability::Pause,
            },
            status: self.status(),
            addresses: addresses.filter_map(|address| address.address.parse().ok()).collect(),
            machine: self.metadata.annotation(MACHINE).map(|name| match self.metadata.annotation(MACHINE_NAMESPACE) {
                Some(namespace) => format!("{name} in {namespace}"),
                None => name.into(),
            }),
            trouble: trouble.map(|ready| ready.message.clone()),
            created: self.metadata.creation_timestamp.and_then(|time| time.parse().ok()),
            base: base(&self.status.node_info.os_image),
            hardware: self.status.hardware(),
            engine_version: Some(self.status.node_info.kubelet_version).filter(|version| !version.is_empty()),
            hostname: self.metadata.name,
            labels: self.metadata.labels,
            version: self.metadata.resource_version,
            ..Node::default()
        }
    }

    /// Removes the labels and taints of a control-plane node, and our own annotation. A `cordon` takes the taints' place.
    pub(crate) fn patch_to_worker(&self, cordon: bool) -> Value {
        let labels: Map<_, _> =
            CONTROL_PLANE.into_iter().chain([NO_LOAD_BALANCERS]).map(|key| (key.into(), Value::Null)).collect();
        let taints: Vec<_> = self.spec.taints.iter().filter(|taint| !CONTROL_PLANE.contains(&&*taint.key)).collect();
        json!({
            "metadata": {
                "resourceVersion": self.metadata.resource_version,
                "labels": labels,
                "annotations": {DESIRED_ROLE: null},
            },
            "spec": {"taints": taints, "unschedulable": (cordon || self.spec.unschedulable).then_some(true)},
        })
    }
}

/// What turns `node` into `spec`, if it is still at its version. Of a demotion this is only the annotation.
pub(crate) fn patch_to_spec(node: &Node, spec: &Spec) -> Value {
    let removed = node.labels.keys().filter(|key| !spec.labels.contains_key(*key)).map(|key| (key, Value::Null));
    let set = spec.labels.iter().filter(|(key, value)| node.labels.get(*key) != Some(value));
    let labels: Map<_, _> =
        removed.chain(set.map(|(key, value)| (key, json!(value)))).map(|(key, value)| (key.clone(), value)).collect();
    let mut patch = json!({"metadata": {"resourceVersion": node.version, "labels": labels, "annotations": {}}});
    if spec.availability != node.availability {
        patch["spec"] = json!({"unschedulable": (spec.availability != Availability::Active).then_some(true)});
        patch["metadata"]["annotations"][AVAILABILITY] =
            json!((spec.availability == Availability::Drain).then_some("drain"));
    }
    let wanted = UPKEEP.entries(&spec.maintenance, &spec.reboots);
    for ((key, text), (_, present)) in wanted.into_iter().zip(UPKEEP.entries(&node.maintenance, &node.reboots)) {
        if text != present {
            patch["metadata"]["annotations"][key] = json!(text);
        }
    }
    if spec.role == Role::Worker && node.is_controller() {
        patch["metadata"]["annotations"][DESIRED_ROLE] = json!("worker");
    }
    patch
}

pub(crate) fn patch_to_cancel_demotion(node: &Node) -> Value {
    json!({"metadata": {"uid": node.id, "annotations": {DESIRED_ROLE: null}}})
}

impl Status {
    fn hardware(&self) -> Option<Hardware> {
        Hardware::reported(
            Some(&self.node_info.architecture),
            self.capacity.cpu.parse().ok(),
            bytes(&self.capacity.memory),
        )
    }
}

/// A whole quantity such as `16301236Ki`, which is all that a kubelet reports.
fn bytes(quantity: &str) -> Option<u64> {
    let (number, suffix) = quantity.split_at(quantity.find(|c: char| !c.is_ascii_digit()).unwrap_or(quantity.len()));
    let power =
        |suffixes: [&str; 5], base: u64| Some(base.pow(suffixes.iter().position(|known| *known == suffix)? as u32));
    let unit = power(["", "Ki", "Mi", "Gi", "Ti"], 1024).or_else(|| power(["", "k", "M", "G", "T"], 1000))?;
    number.parse::<u64>().ok()?.checked_mul(unit)
}

/// `debian@12` for `Debian GNU/Linux 12 (bookworm)`, `ubuntu@24.04` for `Ubuntu 24.04.1 LTS`.
fn base(os_image: &str) -> Option<String> {
    let mut words = os_image.split_whitespace();
    let name = words.next()?.to_lowercase();
    let release = words.find(|word| word.starts_with(|c: char| c.is_ascii_digit()))?;
    Some(format!("{name}@{}", release.split('.').take(2).collect::<Vec<_>>().join(".")))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const SAMPLE: &str = include_str!("../../../../tests/fixtures/kubernetes/node.json");

    fn changed(change: impl FnOnce(&mut Value)) -> Node {
        let mut object = serde_json::from_str(SAMPLE).unwrap();
        change(&mut object);
        parse_nodes(&object.to_string()).unwrap().remove(0)
    }

    #[test]
    fn a_control_plane_node_is_a_manager() {
        let node = changed(|_| {});
        assert_eq!(
            (&*node.id, &*node.hostname, &*node.version),
            ("2a4338a7-a7df-4ccf-90ed-61e1fc142cda", "cp1", "217")
        );
        assert_eq!((node.role, node.desired_role, node.status), (Role::Manager, Role::Manager, NodeStatus::Ready));
        assert_eq!(node.addresses, ["192.0.2.10".parse().unwrap()]);
        assert_eq!(parse_nodes(&format!(r#"{{"kind": "List", "items": [{SAMPLE}]}}"#)).unwrap(), [node]);
    }

    #[test]
    fn a_silent_kubelet_is_down_and_one_that_never_reported_is_unknown() {
        for ready in ["False", "Unknown"] {
            assert_eq!(
                changed(|node| node["status"]["conditions"][0]["status"] = json!(ready)).status,
                NodeStatus::Down
            );
        }
        assert_eq!(changed(|node| node["status"] = json!({})).status, NodeStatus::Unknown);
    }

    #[test]
    fn a_cordon_is_a_pause_and_an_uncordon_ends_a_drain() {
        let availability = |cordoned: bool, annotations: Value| {
            let change = |node: &mut Value| {
                node["spec"]["unschedulable"] = json!(cordoned);
                node["metadata"]["annotations"] = annotations;
            };
            changed(change).availability
        };
        assert_eq!(availability(true, json!({})), Availability::Pause);
        assert_eq!(availability(true, json!({AVAILABILITY: "drain"})), Availability::Drain);
        assert_eq!(availability(false, json!({AVAILABILITY: "drain"})), Availability::Active);
    }

    #[test]
    fn what_the_kubelet_reports_becomes_hardware_and_a_base() {
        let node = changed(|node| {
            node["status"]["capacity"] = json!({"cpu": "8", "memory": "33554432Ki"});
            node["status"]["nodeInfo"]["osImage"] = json!("Ubuntu 24.04.1 LTS");
        });
        assert_eq!(node.hardware.unwrap(), "arch=amd64 cores=8 mem=32G".parse().unwrap());
        assert_eq!(node.base.unwrap(), "ubuntu@24.04");
    }

    #[test]
    fn a_bad_entry_is_named_by_its_place() {
        for (entry, complaint) in [
            (r#"{"kind": "Pod"}"#, "items[1]: it is a Pod, not a Node"),
            (r#"{"metadata": {}}"#, "items[1]: it has no metadata.name"),
            (r#"{"spec": {"taints": 7}}"#, "items[1]: spec.taints is not valid for a Node"),
        ] {
            assert_eq!(parse_nodes(&format!(r#"{{"items": [{SAMPLE}, {entry}]}}"#)).unwrap_err().message(), complaint);
        }
    }

    #[test]
    fn a_patch_holds_the_version_and_only_what_changes() {
        let node = changed(|_| {});
        let mut spec = node.spec();
        spec.labels.remove("kubernetes.io/os");
        spec.labels.insert("zone".into(), "b".into());
        let labels = json!({"kubernetes.io/os": null, "zone": "b"});
        let expected = json!({"metadata": {"resourceVersion": "217", "labels": labels, "annotations": {}}});
        assert_eq!(patch_to_spec(&node, &spec), expected);
    }

    proptest! {
        #![proptest_config(crate::support::seeded(256))]

        #[test]
        fn a_damaged_document_never_panics(at in 0..SAMPLE.len(), cut in 0..40usize, filler in "[\\[\\]{}\",:0-9a-z]{0,6}") {
            let _ = parse_nodes(&format!("{}{filler}{}", &SAMPLE[..at], SAMPLE.get(at + cut..).unwrap_or_default()));
        }

        #[test]
        fn a_quantity_reads_back(number: u64, text in "\\PC{0,12}") {
            prop_assert_eq!(bytes(&format!("{number}Ki")), number.checked_mul(1024));
            let _ = (bytes(&text), base(&text));
        }
    }
}
