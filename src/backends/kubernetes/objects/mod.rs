//! The few fields of Kubernetes objects that daytwo reads. All others are skipped unparsed, and
//! changes are patches, so none is lost.

pub(super) mod controller;
pub(super) mod cordon;
pub(super) mod node;
pub(super) mod pod;
pub(super) mod scheduling;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::nodes::Labels;

/// Any object, for its metadata.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Object {
    pub(super) metadata: Metadata,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Metadata {
    pub(super) name: String,
    pub(super) namespace: String,
    pub(super) uid: String,
    pub(super) resource_version: String,
    pub(super) generation: u64,
    pub(super) creation_timestamp: Option<String>,
    pub(super) deletion_timestamp: Option<IgnoredAny>,
    pub(super) labels: Labels,
    pub(super) annotations: Labels,
    pub(super) owner_references: Vec<Owner>,
}

impl Metadata {
    pub(super) fn is_being_deleted(&self) -> bool {
        self.deletion_timestamp.is_some()
    }

    pub(super) fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    pub(super) fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations.get(key).map(String::as_str)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Owner {
    pub(super) kind: String,
    pub(super) name: String,
    pub(super) controller: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Condition {
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) status: String,
    pub(super) reason: String,
    pub(super) message: String,
}

/// Whether the `Ready` condition is true, if there is one.
pub(super) fn readiness(conditions: &[Condition]) -> Option<bool> {
    conditions.iter().find(|condition| condition.kind == "Ready").map(|ready| ready.status == "True")
}
