//! An OSD's Deployment as Rook shapes it: what it says, how it is changed, and when it is ready. No I/O.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::hosts::{HOSTNAME, Hosts};
use crate::backends::kubernetes::objects::Metadata;
use crate::nodes::Labels;
use crate::storage::osd::OsdId;
use crate::storage::runner::{OsdFacts, Restart};
use crate::storage::version::CephVersion;
use crate::{Error, Result};

const SKIP: &str = "ceph.rook.io/do-not-reconcile";
const PVC: &str = "ceph.rook.io/pvc";
const VERSION: &str = "ceph-version";
const DEVICE_CLASS: &str = "device-class";
const KEY_STATUS: &str = "cephx-status";
/// Changes the pod's template even when nothing else does.
const RESTART: &str = "daytwo/restart";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Deployment {
    pub(super) metadata: Metadata,
    pub(super) spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Spec {
    pub(super) replicas: u32,
    paused: bool,
    progress_deadline_seconds: Option<u32>,
    pub(super) template: Template,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Template {
    pub(super) metadata: Metadata,
    spec: PodSpec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodSpec {
    node_selector: Labels,
    containers: Vec<Container>,
    init_containers: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    name: String,
    image: String,
    env: Vec<Variable>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Variable {
    name: String,
    value: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    observed_generation: u64,
    replicas: u32,
    updated_replicas: u32,
    ready_replicas: u32,
    conditions: Vec<Condition>,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
struct Condition {
    reason: String,
    last_update_time: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Progress {
    UnderWay,
    Ready,
    PastDeadline,
}

impl Deployment {
    pub(super) fn osd_id(&self) -> Option<OsdId> {
        self.metadata.label("ceph-osd-id")?.parse().ok()
    }

    pub(super) fn facts(&self, hosts: &Hosts) -> OsdFacts {
        let (pod, on_pvc) = (&self.spec.template, self.metadata.label(PVC).is_some());
        let generation = self.key_status().get("keyGeneration").and_then(Value::as_u64);
        OsdFacts {
            skip: self.metadata.label(SKIP).is_some(),
            on_pvc,
            host_left: pod.spec.node_selector.get(HOSTNAME).is_some_and(|host| !hosts.contains(host)),
            key_generation: generation.map_or(0, |generation| generation.try_into().unwrap_or(u32::MAX)),
            encrypted: self.metadata.label("encrypted") == Some("true")
                || pod.spec.init_containers.iter().any(|container| container.name.starts_with("encryption-open")),
            on_lvm: pod.variable("ROOK_CV_MODE").is_some_and(|mode| mode != "raw"),
            device_class: self.metadata.label(DEVICE_CLASS).map(Into::into),
        }
    }

    /// Either is the mark of a Rook that rotates keys itself.
    pub(super) fn fetches_its_key(&self) -> bool {
        let pod = &self.spec.template;
        pod.spec.init_containers.iter().any(|container| container.name == "cephx-keyring-update")
            || [&pod.metadata, &self.metadata].iter().any(|metadata| metadata.annotation(KEY_STATUS).is_some())
    }

    /// A strategic merge patch, which holds only if the Deployment is still as it was read.
    pub(super) fn patch_for(&self, restart: &Restart<'_>) -> Result<Value> {
        let (name, pod) = (&self.metadata.name, &self.spec.template);
        let refuse = |problem: &str| Err(Error::refused(format!("Deployment {name} {problem}")));
        let Some(osd) = pod.spec.containers.iter().find(|container| container.name == "osd") else {
            return refuse("has no container named osd");
        };
        if self.spec.paused || self.spec.replicas == 0 || self.metadata.label(SKIP).is_some() {
            return refuse("is paused, scaled to zero or labelled ceph.rook.io/do-not-reconcile");
        }
        let mut patch = json!({"metadata": {"resourceVersion": self.metadata.resource_version}});
        patch["spec"]["template"]["metadata"]["annotations"][RESTART] = json!(self.metadata.generation.to_string());
        for (field, containers) in [("containers", &pod.spec.containers), ("initContainers", &pod.spec.init_containers)]
        {
            let swapped: Vec<_> =
                containers.iter().filter_map(|it| it.swap_image(&osd.image, restart.image?)).collect();
            if !swapped.is_empty() {
                patch["spec"]["template"]["spec"][field] = swapped.into();
            }
        }
        let version = restart.version.map(as_rook_writes);
        let class = restart.osd.device_class.as_ref().filter(|class| self.metadata.label(DEVICE_CLASS) != Some(class));
        for (key, value) in [(VERSION, version.as_ref()), (DEVICE_CLASS, class)] {
            let Some(value) = value else { continue };
            patch["metadata"]["labels"][key] = json!(value);
            if pod.metadata.label(key).is_some() {
                patch["spec"]["template"]["metadata"]["labels"][key] = json!(value);
            }
        }
        if let Some(generation) = restart.key_generation {
            let mut status = self.key_status();
            status.insert("keyGeneration".into(), generation.into());
            let running = restart.osd.version.or(restart.version);
            status.extend(running.map(|version| ("keyCephVersion".into(), as_rook_writes(version).into())));
            let status = json!(Value::Object(status).to_string());
            if self.metadata.annotation(KEY_STATUS).is_some() {
                patch["metadata"]["annotations"][KEY_STATUS] = status.clone();
            }
            patch["spec"]["template"]["metadata"]["annotations"][KEY_STATUS] = status;
        }
        Ok(patch)
    }

    /// Rook's own limit, for a Deployment whose controller never declares the deadline passed.
    pub(super) fn rollout_timeout(&self) -> Duration {
        Duration::from_secs(self.spec.progress_deadline_seconds.map_or(60, |seconds| 2 * u64::from(seconds)))
    }

    pub(super) fn progress_since(&self, patched: &Self) -> Progress {
        let status = &self.status;
        // The condition from an earlier rollout stays until the old pod is gone.
        let is_new_failure =
            |it: &Condition| it.reason == "ProgressDeadlineExceeded" && !patched.status.conditions.contains(it);
        if status.observed_generation < patched.metadata.generation {
            Progress::UnderWay
        } else if status.ready_replicas > 0 && status.updated_replicas > 0 && status.replicas == status.updated_replicas
        {
            Progress::Ready
        } else if status.conditions.iter().any(is_new_failure) {
            Progress::PastDeadline
        } else {
            Progress::UnderWay
        }
    }

    /// Rook keeps it on the pod's template. What else it holds is not ours to drop.
    fn key_status(&self) -> Map<String, Value> {
        let text = self.spec.template.metadata.annotation(KEY_STATUS).or_else(|| self.metadata.annotation(KEY_STATUS));
        text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    }
}

/// With the number of its build, or 0.
fn as_rook_writes(version: CephVersion) -> String {
    let number = version.build().and_then(|build| build.numbers().next());
    format!("{}-{}", version.without_build(), number.unwrap_or_default())
}

impl Container {
    /// Its part of the patch. By value and not by name: some containers run Rook's own image, and a variable such as
    /// `CONTAINER_IMAGE` is what the OSD tells Ceph that it runs.
    fn swap_image(&self, old: &str, new: &str) -> Option<Value> {
        let mut patch = Map::new();
        if self.image == old {
            patch.insert("image".into(), new.into());
        }
        let naming_it = self.env.iter().filter(|variable| variable.value == old && !old.is_empty());
        let variables: Vec<_> = naming_it.map(|variable| json!({"name": variable.name, "value": new})).collect();
        if !variables.is_empty() {
            patch.insert("env".into(), variables.into());
        }
        (!patch.is_empty()).then(|| patch.into_iter().chain([("name".into(), self.name.as_str().into())]).collect())
    }
}

impl Template {
    /// Only a value that is written out, not one taken from a ConfigMap.
    pub(super) fn variable(&self, name: &str) -> Option<&str> {
        let mut variables = self.spec.containers.iter().flat_map(|container| &container.env);
        variables.find(|variable| variable.name == name).map(|variable| variable.value.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::storage::osd::Osd;

    fn deployment(change: impl FnOnce(&mut Value)) -> Deployment {
        let mut object =
            serde_json::from_str(include_str!("../../../../tests/fixtures/kubernetes/rook-osd.json")).unwrap();
        change(&mut object);
        Deployment::deserialize(object).unwrap()
    }

    #[test]
    fn an_update_changes_only_the_ceph_image_two_labels_the_key_status_and_the_restart_mark() {
        let osd = Osd { device_class: Some("ssd".into()), version: "16.2.15".parse().ok(), ..Osd::default() };
        let restart =
            Restart { osd: &osd, version: "18.2.7".parse().ok(), image: Some("new"), key_generation: Some(3) };
        let mut patch = deployment(|_| {}).patch_for(&restart).unwrap();
        let status = patch["spec"]["template"]["metadata"]["annotations"][KEY_STATUS].take();
        let status: Value = serde_json::from_str(status.as_str().unwrap()).unwrap();
        assert_eq!(status, json!({"keyCephVersion": "16.2.15-0", "keyGeneration": 3, "keyType": "aes"}));
        let swapped = |name| json!({"name": name, "image": "new"});
        let expected = json!({
            "metadata": {"resourceVersion": "", "labels": {VERSION: "18.2.7-0", DEVICE_CLASS: "ssd"}},
            "spec": {"template": {
                "metadata": {"labels": {DEVICE_CLASS: "ssd"}, "annotations": {RESTART: "0", KEY_STATUS: null}},
                "spec": {"containers": [swapped("osd")], "initContainers": [swapped("activate"), swapped("cephx-keyring-update")]},
            }},
        });
        assert_eq!(patch, expected);
    }

    #[test]
    fn a_variable_that_names_the_old_image_follows_it_in_any_container() {
        let variables = |image| json!([{"name": "CONTAINER_IMAGE", "value": image}]);
        let deployment = deployment(|object| {
            let pod = &mut object["spec"]["template"]["spec"];
            pod["containers"][0]["env"].as_array_mut().unwrap().push(variables("lab.test/ceph:v16.2.15")[0].take());
            pod["initContainers"][0]["env"] = variables("lab.test/ceph:v16.2.15");
            pod["initContainers"][1]["env"] = variables("lab.test/other");
        });
        let restart = Restart { osd: &Osd::default(), version: None, image: Some("new"), key_generation: None };
        let expected = json!({
            "containers": [{"name": "osd", "image": "new", "env": variables("new")}],
            "initContainers": [
                {"name": "copy-bins", "env": variables("new")},
                {"name": "activate", "image": "new"},
                {"name": "cephx-keyring-update", "image": "new"},
            ],
        });
        assert_eq!(deployment.patch_for(&restart).unwrap()["spec"]["template"]["spec"], expected);
    }

    #[test]
    fn the_version_label_has_the_number_of_a_vendor_s_build() {
        assert_eq!(as_rook_writes("18.2.1-194.el9cp".parse().unwrap()), "18.2.1-194");
    }

    #[test]
    fn a_plain_restart_changes_only_the_restart_mark() {
        let restart = Restart { osd: &Osd::default(), version: None, image: None, key_generation: None };
        let patch = deployment(|object| object["metadata"]["generation"] = json!(4)).patch_for(&restart).unwrap();
        assert_eq!(patch["spec"], json!({"template": {"metadata": {"annotations": {RESTART: "4"}}}}));
        assert!(deployment(|object| object["spec"]["paused"] = json!(true)).patch_for(&restart).is_err());
    }

    #[test]
    fn the_skip_label_counts_whatever_its_value() {
        let facts =
            |key: &str| deployment(|it| it["metadata"]["labels"][key] = json!("false")).facts(&Hosts::default());
        assert!(facts(SKIP).skip && !facts(SKIP).on_pvc);
        assert!(facts(PVC).on_pvc && !facts(PVC).skip);
        assert_eq!((facts("other").key_generation, facts("other").host_left), (1, true));
    }

    #[test]
    fn neither_the_old_pod_nor_an_old_failure_decides_a_rollout() {
        let failure = |time| json!([{"reason": "ProgressDeadlineExceeded", "lastUpdateTime": time}]);
        let patched = deployment(|object| {
            object["metadata"]["generation"] = json!(2);
            object["status"]["conditions"] = failure("earlier");
        });
        let progress = |observed: u8, [all, updated, ready]: [u8; 3], time| {
            let status = json!({
                "observedGeneration": observed, "replicas": all, "updatedReplicas": updated, "readyReplicas": ready,
                "conditions": failure(time),
            });
            deployment(|object| object["status"] = status).progress_since(&patched)
        };
        assert_eq!(progress(1, [1, 1, 1], "earlier"), Progress::UnderWay);
        assert_eq!(progress(2, [2, 1, 1], "earlier"), Progress::UnderWay);
        assert_eq!(progress(2, [1, 1, 0], "later"), Progress::PastDeadline);
        assert_eq!(progress(2, [1, 1, 1], "earlier"), Progress::Ready);
    }
}
