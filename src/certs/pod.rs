//! The static pods that read certificates: the control plane's components, and any others.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::support::document::serialized_as_text;
use crate::{Error, Result};

/// The kubelet reads a manifest by any name. These are the endings that are no part of a pod's own.
const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

/// A control-plane component, in the order in which they are restarted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Component {
    Etcd,
    ApiServer,
    ControllerManager,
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

/// A static pod. The components are restarted first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pod {
    Component(Component),
    /// Named after its manifest, as `kube-vip` is after `kube-vip.yaml`.
    Other(String),
}

impl Pod {
    /// `None` for a file that the kubelet passes over.
    pub(crate) fn of_manifest(path: &Path) -> Option<Self> {
        let has_extension = path.extension().is_some_and(|own| EXTENSIONS.iter().any(|known| own == *known));
        if has_extension { path.file_stem() } else { path.file_name() }?.to_str()?.parse().ok()
    }

    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Component(component) => component.name(),
            Self::Other(name) => name,
        }
    }

    /// The names that its manifest may have, in the order in which the kubelet reads them.
    pub(super) fn file_names(&self) -> Vec<String> {
        let mut names: Vec<_> = EXTENSIONS.iter().map(|extension| format!("{self}.{extension}")).collect();
        names.push(self.to_string());
        names.sort();
        names
    }

    /// As a user types it: a component may lack its `kube-`, and any pod may have its manifest's ending.
    pub(crate) fn typed(text: &str) -> Result<Self> {
        let text =
            text.rsplit_once('.').filter(|(_, ending)| EXTENSIONS.contains(ending)).map_or(text, |(stem, _)| stem);
        let short = Component::ALL.into_iter().find(|component| component.name().strip_prefix("kube-") == Some(text));
        short.map_or_else(|| text.parse(), |component| Ok(component.into()))
    }
}

impl From<Component> for Pod {
    fn from(component: Component) -> Self {
        Self::Component(component)
    }
}

impl fmt::Display for Pod {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Pod {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.is_empty() || text.starts_with('.') || text.contains('/') {
            return Err(Error::usage(format!("{text:?} cannot be the name of a static pod")));
        }
        let component = Component::ALL.into_iter().find(|component| component.name() == text);
        Ok(component.map_or_else(|| Self::Other(text.into()), Self::Component))
    }
}

serialized_as_text!(Pod);
