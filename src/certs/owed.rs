//! What a renewal still owes its users: restarts, and the hook.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::layout::Leaf;
use crate::support::text::list;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// A control-plane program, in the order of a restart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Component {
    #[serde(rename = "etcd")]
    Etcd,
    #[serde(rename = "kube-apiserver")]
    ApiServer,
    #[serde(rename = "kube-controller-manager")]
    ControllerManager,
    #[serde(rename = "kube-scheduler")]
    Scheduler,
}

impl Component {
    pub(crate) const ALL: [Self; 4] = [Self::Etcd, Self::ApiServer, Self::ControllerManager, Self::Scheduler];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Etcd => "etcd",
            Self::ApiServer => "kube-apiserver",
            Self::ControllerManager => "kube-controller-manager",
            Self::Scheduler => "kube-scheduler",
        }
    }
}

impl fmt::Display for Component {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Component {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_named =
            |component: &Self| component.name() == text || component.name().strip_prefix("kube-") == Some(text);
        Self::ALL
            .into_iter()
            .find(is_named)
            .ok_or_else(|| Error::usage(format!("no component is named {text:?}; the names are {}", list(Self::ALL))))
    }
}

/// Stored beside the backups. Later releases must read it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Owed {
    /// For each component, the process that had the old certificate.
    pub(crate) restarts: BTreeMap<Component, Sighting>,
    /// Those found to have no static pod, which is said once. They stay owed: a manifest may come back.
    #[serde(rename = "withoutPod", skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) without_pod: BTreeSet<Component>,
    /// The leaves that changed since a hook last succeeded.
    pub(crate) hook: BTreeSet<String>,
}

impl Owed {
    /// The components that read the leaves which the hook has yet to hear of.
    pub(crate) fn hook_components(&self) -> Vec<Component> {
        Leaf::ALL.into_iter().filter(|leaf| self.hook.contains(leaf.name())).filter_map(Leaf::read_once_by).collect()
    }
}

/// What told one run of a component from another, at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Sighting {
    pub(crate) time: Timestamp,
    /// Its process, where that can be seen from here.
    pub(crate) process: Option<Mark>,
    /// The serving certificate that it made for itself.
    pub(crate) certificate: Option<Mark>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Mark {
    pub(crate) id: String,
    /// When the component started, to within a second or two.
    pub(crate) started: Timestamp,
}

impl Sighting {
    /// True only on evidence that the component has started since `earlier`.
    pub(crate) fn shows_restart_since(&self, earlier: &Self) -> bool {
        let is_new = |now: &Option<Mark>, then: &Option<Mark>| match (now, then) {
            (Some(now), Some(then)) => now.id != then.id,
            // Unseen then may mean out of sight, and not stopped.
            (Some(now), None) => now.started.seconds_since(earlier.time) >= -1,
            (None, _) => false,
        };
        is_new(&self.process, &earlier.process) || is_new(&self.certificate, &earlier.certificate)
    }
}
