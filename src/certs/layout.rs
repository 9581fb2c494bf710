//! kubeadm's certificates: their names, files and signers.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::disk::Disk;
use super::extensions::Purpose;
use super::pod::Component;
use crate::support::document::serialized_as_text;
use crate::support::files::parent;
use crate::support::text::{count, list};
use crate::{Error, Result};

/// Where a node keeps its own tree. Its manifests name files by this path, also in a copy.
const NODE_FOLDER: &str = "/etc/kubernetes";

/// The two folders of a tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Folders {
    pub(crate) certificates: PathBuf,
    pub(crate) kubeconfigs: PathBuf,
}

impl Folders {
    pub(crate) fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.certificates) || path.starts_with(&self.kubeconfigs)
    }

    /// A copy may lack what a node keeps outside its tree.
    pub(crate) fn is_a_copy(&self) -> bool {
        self.kubeconfigs != Path::new(NODE_FOLDER)
    }

    /// Where this tree has the file that a manifest or a kubeadm configuration names.
    pub(crate) fn locate(&self, named: impl AsRef<Path>) -> PathBuf {
        let named = named.as_ref();
        match named.strip_prefix(NODE_FOLDER).ok().filter(|_| self.is_a_copy()) {
            Some(inside) => match inside.strip_prefix("pki") {
                Ok(inside) => self.certificates.join(inside),
                Err(_) => self.kubeconfigs.join(inside),
            },
            None => named.into(),
        }
    }

    /// The private key that signs service-account tokens, and the public one.
    pub(super) fn service_account_keys(&self) -> [PathBuf; 2] {
        ["sa.key", "sa.pub"].map(|name| self.certificates.join(name))
    }

    pub(crate) fn resolved(&self, disk: &dyn Disk) -> Self {
        Self { certificates: disk.resolve(&self.certificates), kubeconfigs: disk.resolve(&self.kubeconfigs) }
    }

    /// The first of this tree's files that leads out of it to one that another tree uses, and where it leads.
    pub(crate) fn link_into(&self, other: &Self, disk: &dyn Disk) -> Option<(PathBuf, PathBuf)> {
        if self.certificates == other.certificates {
            return None;
        }
        // The certificates' folder may itself be the link, so its own name is not followed.
        let certificates = disk.resolve(parent(&self.certificates)).join(self.certificates.file_name()?);
        let own = Self { certificates, kubeconfigs: disk.resolve(&self.kubeconfigs) };
        if own.kubeconfigs == disk.resolve(&other.kubeconfigs) {
            return None;
        }
        let theirs: Vec<_> = other.changeable_files(disk).map(|path| disk.resolve(&path)).collect();
        let mut links = self.changeable_files(disk).map(|path| (path.clone(), disk.resolve(&path)));
        links.find(|(_, real)| !own.holds(real) && disk.exists(real) && theirs.contains(real))
    }

    pub(crate) fn manifest_folder(&self) -> PathBuf {
        self.kubeconfigs.join("manifests")
    }

    fn changeable_files(&self, disk: &dyn Disk) -> impl Iterator<Item = PathBuf> {
        let leaves = Leaf::ALL.into_iter().flat_map(|leaf| leaf.location(self).files());
        leaves.chain(disk.files_in(&self.manifest_folder()).unwrap_or_default())
    }

    fn pair(&self, stem: &str) -> Pair {
        let file = |extension| self.certificates.join(format!("{stem}.{extension}"));
        Pair { certificate: file("crt"), key: file("key") }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pair {
    pub(crate) certificate: PathBuf,
    pub(crate) key: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Ca {
    #[serde(rename = "ca")]
    Kubernetes,
    #[serde(rename = "etcd-ca")]
    Etcd,
    #[serde(rename = "front-proxy-ca")]
    FrontProxy,
}

impl Ca {
    pub(crate) const ALL: [Self; 3] = [Self::Kubernetes, Self::Etcd, Self::FrontProxy];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Kubernetes => "ca",
            Self::Etcd => "etcd-ca",
            Self::FrontProxy => "front-proxy-ca",
        }
    }

    pub(crate) fn files(self, folders: &Folders) -> Pair {
        folders.pair(if self == Self::Etcd { "etcd/ca" } else { self.name() })
    }
}

impl fmt::Display for Ca {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// In kubeadm's order, and then the kubelet's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Leaf {
    Admin,
    ApiServer,
    ApiServerEtcdClient,
    ApiServerKubeletClient,
    ControllerManager,
    EtcdHealthcheckClient,
    EtcdPeer,
    EtcdServer,
    FrontProxyClient,
    Scheduler,
    SuperAdmin,
    Kubelet,
}

/// Where a leaf is kept.
pub(crate) enum LeafLocation {
    Pair(Pair),
    Kubeconfig(PathBuf),
}

impl LeafLocation {
    pub(crate) fn files(self) -> Vec<PathBuf> {
        match self {
            Self::Pair(pair) => vec![pair.certificate, pair.key],
            Self::Kubeconfig(path) => vec![path],
        }
    }
}

impl Leaf {
    pub(crate) const ALL: [Self; 12] = [
        Self::Admin,
        Self::ApiServer,
        Self::ApiServerEtcdClient,
        Self::ApiServerKubeletClient,
        Self::ControllerManager,
        Self::EtcdHealthcheckClient,
        Self::EtcdPeer,
        Self::EtcdServer,
        Self::FrontProxyClient,
        Self::Scheduler,
        Self::SuperAdmin,
        Self::Kubelet,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Admin => "admin.conf",
            Self::ApiServer => "apiserver",
            Self::ApiServerEtcdClient => "apiserver-etcd-client",
            Self::ApiServerKubeletClient => "apiserver-kubelet-client",
            Self::ControllerManager => "controller-manager.conf",
            Self::EtcdHealthcheckClient => "etcd-healthcheck-client",
            Self::EtcdPeer => "etcd-peer",
            Self::EtcdServer => "etcd-server",
            Self::FrontProxyClient => "front-proxy-client",
            Self::Scheduler => "scheduler.conf",
            Self::SuperAdmin => "super-admin.conf",
            Self::Kubelet => "kubelet.conf",
        }
    }

    pub(crate) fn named(name: &str) -> Result<Self> {
        if Ca::ALL.iter().any(|ca| ca.name() == name) {
            return Err(Error::refused(format!("{name} is a certificate authority, and has commands of its own"))
                .with_hint(format!(
                    "for a later end, run `daytwo certs ca extend {name}`; a new key takes a rotation"
                )));
        }
        Self::ALL
            .into_iter()
            .find(|leaf| leaf.name() == name)
            .ok_or_else(|| Error::usage(format!("no certificate is named {name:?}; the names are {}", list(Self::ALL))))
    }

    pub(crate) fn ca(self) -> Ca {
        match self {
            Self::ApiServerEtcdClient | Self::EtcdHealthcheckClient | Self::EtcdPeer | Self::EtcdServer => Ca::Etcd,
            Self::FrontProxyClient => Ca::FrontProxy,
            _ => Ca::Kubernetes,
        }
    }

    pub(crate) fn is_kubeconfig(self) -> bool {
        self.name().ends_with(".conf")
    }

    /// Only a node that runs etcd itself has it.
    pub(crate) fn needs_local_etcd(self) -> bool {
        matches!(self, Self::EtcdHealthcheckClient | Self::EtcdPeer | Self::EtcdServer)
    }

    /// What its peers must accept it as.
    pub(super) fn purposes(self) -> &'static [Purpose] {
        match self {
            Self::ApiServer | Self::EtcdServer => &[Purpose::Server],
            Self::EtcdPeer => &[Purpose::Server, Purpose::Client],
            _ => &[Purpose::Client],
        }
    }

    pub(crate) fn location(self, folders: &Folders) -> LeafLocation {
        if self.is_kubeconfig() {
            return LeafLocation::Kubeconfig(folders.kubeconfigs.join(self.name()));
        }
        LeafLocation::Pair(match self.name().strip_prefix("etcd-") {
            Some(stem) => folders.pair(&format!("etcd/{stem}")),
            None => folders.pair(self.name()),
        })
    }

    /// The component that reads this only when it starts.
    pub(crate) fn read_once_by(self) -> Option<Component> {
        match self {
            Self::ControllerManager => Some(Component::ControllerManager),
            Self::Scheduler => Some(Component::Scheduler),
            _ => None,
        }
    }

    /// The one by which `component` is known to its peers.
    pub(super) fn of(component: Component) -> Self {
        match component {
            Component::Etcd => Self::EtcdServer,
            Component::ApiServer => Self::ApiServer,
            Component::ControllerManager => Self::ControllerManager,
            Component::Scheduler => Self::Scheduler,
        }
    }
}

impl fmt::Display for Leaf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Leaf {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::named(name)
    }
}

serialized_as_text!(Leaf);

/// Any certificate that a change can replace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CertName {
    Leaf(Leaf),
    Ca(Ca),
}

impl CertName {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Leaf(leaf) => leaf.name(),
            Self::Ca(ca) => ca.name(),
        }
    }

    pub(crate) fn leaf(self) -> Option<Leaf> {
        if let Self::Leaf(leaf) = self { Some(leaf) } else { None }
    }

    /// The kubelet reads it only when it starts.
    pub(crate) fn is_read_by_kubelet(self) -> bool {
        matches!(self, Self::Leaf(Leaf::Kubelet) | Self::Ca(Ca::Kubernetes))
    }
}

impl From<Leaf> for CertName {
    fn from(leaf: Leaf) -> Self {
        Self::Leaf(leaf)
    }
}

impl From<Ca> for CertName {
    fn from(ca: Ca) -> Self {
        Self::Ca(ca)
    }
}

impl fmt::Display for CertName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for CertName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ca::ALL
            .into_iter()
            .find(|ca| ca.name() == name)
            .map_or_else(|| name.parse().map(Self::Leaf), |ca| Ok(ca.into()))
    }
}

serialized_as_text!(CertName);

/// Their names, or for many leaves their number.
pub(crate) fn describe_certificates(names: &[impl fmt::Display]) -> String {
    let is_a_ca = |name: &_| matches!(ToString::to_string(name).parse(), Ok(CertName::Ca(_)));
    if names.len() > 2 && !names.iter().any(is_a_ca) { count(names.len(), "certificate") } else { list(names) }
}

/// The leaves that a command was given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Selection {
    /// All but the kubelet's, which the kubelet renews.
    All,
    Named(Vec<Leaf>),
}

impl Selection {
    pub(crate) const ALL: &str = "all";

    pub(crate) fn parse(names: &[String]) -> Result<Self> {
        match names {
            [] => Err(Error::usage("name the certificates, or give `all`")),
            [only] if only == Self::ALL => Ok(Self::All),
            _ if names.iter().any(|name| name == Self::ALL) => Err(Error::usage("give `all` or names, not both")),
            _ => {
                let mut leaves = names.iter().map(|name| Leaf::named(name)).collect::<Result<Vec<_>>>()?;
                leaves.sort();
                leaves.dedup();
                Ok(Self::Named(leaves))
            }
        }
    }

    /// None under `all`.
    pub(crate) fn named(&self) -> &[Leaf] {
        if let Self::Named(leaves) = self { leaves } else { &[] }
    }

    pub(crate) fn names(&self, leaf: Leaf) -> bool {
        self.named().contains(&leaf)
    }

    pub(crate) fn covers(&self, leaf: Leaf) -> bool {
        self.names(leaf) || (*self == Self::All && leaf != Leaf::Kubelet)
    }
}

impl FromStr for Selection {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(&text.split(' ').map(Into::into).collect::<Vec<_>>())
    }
}

serialized_as_text!(Selection);

impl fmt::Display for Selection {
    /// As it is typed.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.write_str(Self::ALL),
            Self::Named(leaves) => f.write_str(&leaves.iter().map(|leaf| leaf.name()).collect::<Vec<_>>().join(" ")),
        }
    }
}
