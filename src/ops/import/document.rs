//! Detecting the format of a file for `import`, and reading it.
//!
//! The file may be anything, such as a kubeconfig, so no parser's error is kept as a cause.

use std::fmt;

use serde::de::{self, IgnoredAny, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::backends::{kubernetes, swarm};
use crate::nodes::inventory::{NodeEntry, TaskEntry};
use crate::nodes::{Node, System};
use crate::storage::inventory::{OsdEntry, PoolEntry};
use crate::support::document;
use crate::{Error, Result};

/// What one file holds.
#[derive(Debug, Default)]
pub(super) struct Contents {
    /// The kind of cluster that the file came from, if it shows that.
    pub(super) system: Option<System>,
    pub(super) nodes: Vec<NodeEntry>,
    pub(super) tasks: Vec<TaskEntry>,
    pub(super) osds: Vec<OsdEntry>,
    pub(super) pools: Vec<PoolEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an inventory: a map of nodes, tasks, osds and pools")]
struct Inventory<S> {
    nodes: Option<Vec<NodeEntry<S>>>,
    tasks: Option<Vec<TaskEntry<S>>>,
    osds: Option<Vec<OsdEntry>>,
    pools: Option<Vec<PoolEntry>>,
    // Our own listings carry these three as well.
    source: Option<String>,
    #[serde(rename = "cluster")]
    _cluster: Option<IgnoredAny>,
    #[serde(rename = "quorum")]
    _quorum: Option<IgnoredAny>,
}

/// The keys that identify a document's format.
#[derive(Default, Deserialize)]
struct FormatKeys {
    kind: Option<IgnoredAny>,
    #[serde(rename = "ID")]
    engine_id: Option<IgnoredAny>,
    #[serde(rename = "DesiredState")]
    desired_state: Option<IgnoredAny>,
    #[serde(rename = "Hostname")]
    table_column: Option<IgnoredAny>,
    #[serde(rename = "formatVersion")]
    format_version: Option<IgnoredAny>,
}

/// What a file may be, besides an inventory.
#[derive(Clone, Copy)]
enum Format {
    StateFile,
    DockerTable,
    DockerTasks,
    DockerNodes,
    KubernetesNodes,
    EmptyList,
    OtherList,
}

pub(super) fn parse(bytes: &[u8]) -> Result<Contents> {
    let text = document::decode(bytes)?;
    match Format::of(&text) {
        Ok(Some(format)) => format.read(&text),
        Ok(None) => from_json(&text),
        Err(cause)
            if text.trim_start().starts_with('[') && document::all_from_large_yaml::<IgnoredAny>(&text).is_err() =>
        {
            Err(Error::failed(cause.to_string()))
        }
        Err(_) => from_yaml(&text),
    }
}

impl Format {
    /// `None` for an inventory.
    fn of(json: &str) -> serde_json::Result<Option<Self>> {
        if !json.trim_start().starts_with('[') {
            return first_json(json).map(Self::with_keys);
        }
        let first = first_json::<Vec<FormatKeys>>(json)?.into_iter().next();
        Ok(Some(first.map_or(Self::EmptyList, |keys| Self::with_keys(keys).unwrap_or(Self::OtherList))))
    }

    fn with_keys(keys: FormatKeys) -> Option<Self> {
        match keys {
            FormatKeys { format_version: Some(_), .. } => Some(Self::StateFile),
            FormatKeys { table_column: Some(_), .. } => Some(Self::DockerTable),
            FormatKeys { desired_state: Some(_), .. } => Some(Self::DockerTasks),
            FormatKeys { engine_id: Some(_), .. } => Some(Self::DockerNodes),
            FormatKeys { kind: Some(_), .. } => Some(Self::KubernetesNodes),
            _ => None,
        }
    }

    /// `json` may be several documents in a row.
    fn read(self, json: &str) -> Result<Contents> {
        match self {
            Self::StateFile => Err(Error::failed("it is a state file, not an inventory")
                .with_hint("use it with --state FILE, or import what `daytwo --state FILE -o json node ls` prints")),
            Self::DockerTable => Err(Error::failed("it holds only the columns of `docker node ls`")
                .with_hint("import the output of `docker node inspect $(docker node ls -q)`")),
            Self::DockerTasks => {
                let tasks = swarm::tasks_from_json(json)?.into_iter().map(TaskEntry::describing).collect();
                Ok(Contents { tasks, ..Contents::default() })
            }
            Self::DockerNodes => Ok(described(System::Swarm, swarm::nodes_from_json(json)?)),
            Self::KubernetesNodes => {
                let mut nodes = Vec::new();
                for document in serde_json::Deserializer::from_str(json).into_iter::<&RawValue>() {
                    let document = document.map_err(|cause| Error::failed(cause.to_string()))?;
                    nodes.extend(kubernetes::parse_nodes(document.get())?);
                }
                Ok(described(System::Kubernetes, nodes))
            }
            Self::EmptyList => Ok(Contents::default()),
            Self::OtherList => Err(Error::failed("it is a list, but not of Docker's nodes or tasks")
                .with_hint("in an inventory, put the list under the key `nodes`")),
        }
    }
}

/// Docker prints several documents in a row.
fn first_json<'a, T: Deserialize<'a>>(text: &'a str) -> serde_json::Result<T> {
    T::deserialize(&mut serde_json::Deserializer::from_str(text))
}

/// kubectl's list says nothing of etcd, so each control-plane node is assumed to run a member.
fn described(system: System, nodes: Vec<Node>) -> Contents {
    let nodes = nodes.into_iter().map(|node| NodeEntry::describing(node, system == System::Swarm)).collect();
    Contents { system: Some(system), nodes, ..Contents::default() }
}

fn from_json(text: &str) -> Result<Contents> {
    let mut reader = serde_json::Deserializer::from_str(text);
    let inventory: Inventory<JsonScalar> =
        serde_path_to_error::deserialize(&mut reader).map_err(|cause| Error::failed(cause.to_string()))?;
    reader.end().map_err(|cause| Error::failed(cause.to_string()))?;
    inventory.into_contents()
}

/// An inventory is read from its text, which keeps `1.10` and `007` as typed. The other formats go by way of JSON.
fn from_yaml(text: &str) -> Result<Contents> {
    let not_an_inventory = match document::from_large_yaml::<Inventory<String>>(text) {
        Ok(inventory) => return inventory.into_contents(),
        Err(error) => error,
    };
    let json: String = document::all_from_large_yaml::<Value>(text)?.iter().map(Value::to_string).collect();
    Format::of(&json).ok().flatten().ok_or(not_an_inventory)?.read(&json)
}

impl<S: Into<String>> Inventory<S> {
    fn into_contents(self) -> Result<Contents> {
        if self.nodes.is_none() && self.tasks.is_none() && self.osds.is_none() && self.pools.is_none() {
            return Err(Error::failed("it has none of the keys nodes, tasks, osds and pools"));
        }
        Ok(Contents {
            system: match self.source.as_deref() {
                Some("swarm") => Some(System::Swarm),
                Some("kubernetes") => Some(System::Kubernetes),
                _ => None,
            },
            nodes: self.nodes.into_iter().flatten().map(NodeEntry::into_text).collect(),
            tasks: self.tasks.into_iter().flatten().map(TaskEntry::into_text).collect(),
            osds: self.osds.unwrap_or_default(),
            pools: self.pools.unwrap_or_default(),
        })
    }
}

/// Text, a whole number or a boolean. A fraction is refused, since `1.10` would come back as `1.1`.
struct JsonScalar(String);

impl From<JsonScalar> for String {
    fn from(scalar: JsonScalar) -> Self {
        scalar.0
    }
}

impl<'de> Deserialize<'de> for JsonScalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ScalarVisitor).map(Self)
    }
}

struct ScalarVisitor;

impl Visitor<'_> for ScalarVisitor {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text in quotes, or a whole number")
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<String, E> {
        Ok(value.into())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<String, E> {
        Ok(value.to_string())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<String, E> {
        Ok(value.to_string())
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<String, E> {
        Ok(value.to_string())
    }
}
