//! Which tree a command works on.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::backends::pki::disk::LocalDisk;
use crate::certs::config::KubeadmConfig;
use crate::certs::layout::Folders;
use crate::certs::tree::{Depth, Disk, Tree};
use crate::ops::Cluster;
use crate::state::State;
use crate::support::files::parent;
use crate::support::text::shell_word;
use crate::{Error, Result};

const DEFAULT_CERT_DIR: &str = "/etc/kubernetes/pki";

/// Where a kubeadm PKI is. By default: the cluster's `cert-dir` setting, else `/etc/kubernetes/pki`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PkiLocation {
    /// The folder that holds `ca.crt`.
    pub cert_dir: Option<PathBuf>,
    /// The folder that holds `admin.conf`, if it is not the parent of `cert_dir`.
    pub kubeconfig_dir: Option<PathBuf>,
    /// A kubeadm configuration file. Only what is written in it counts, not kubeadm's defaults.
    pub config: Option<PathBuf>,
    /// This node does not run etcd.
    pub external_etcd: bool,
}

/// The flags that chose a tree, each after a space. A suggested command that lacked them would act on another.
#[derive(Clone, Debug)]
pub(crate) struct TreeFlags(String);

impl TreeFlags {
    pub(super) fn of(location: &PkiLocation) -> Self {
        let PkiLocation { cert_dir, kubeconfig_dir, config, external_etcd } = location;
        let given = [("cert-dir", cert_dir), ("kubeconfig-dir", kubeconfig_dir), ("config", config)].into_iter();
        let flags = given
            .filter_map(|(flag, path)| Some(format!(" --{flag} {}", shell_word(&path.as_ref()?.to_string_lossy()))));
        Self(flags.chain(external_etcd.then(|| " --external-etcd".into())).collect())
    }

    /// Completes each command that the error's hint suggests.
    pub(super) fn complete(&self, error: Error) -> Error {
        let complete = |piece: &str| match piece.strip_prefix("daytwo certs ") {
            // These two are mentioned, and not suggested.
            None | Some("csr" | "scan") => piece.into(),
            Some(_) => format!("{piece}{self}"),
        };
        let hint = error.hint().map(|hint| hint.split('`').map(complete).collect::<Vec<String>>().join("`"));
        hint.into_iter().fold(error, Error::with_hint)
    }
}

impl fmt::Display for TreeFlags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub(super) struct Site {
    pub(super) flags: TreeFlags,
    pub(super) folders: Folders,
    pub(super) config: KubeadmConfig,
    /// Nothing named the directory.
    pub(super) is_default: bool,
}

impl Site {
    pub(super) fn observe(&self, depth: Depth) -> Result<Tree> {
        Tree::observe(&LocalDisk, &self.folders, self.config.external_etcd, depth)
    }
}

impl Cluster {
    pub(super) fn site(&self, location: &PkiLocation) -> Result<Site> {
        self.site_if_any(location)?.ok_or_else(|| {
            Error::not_found(format!("cluster {} is a snapshot, and has no PKI directory", self.state.cluster_name()))
                .with_hint("to rehearse on a copy of a tree, name it with --cert-dir")
        })
    }

    /// `None` on a snapshot that names no directory: a rehearsal must never reach the live one.
    pub(super) fn site_if_any(&self, location: &PkiLocation) -> Result<Option<Site>> {
        let mut config = location.config.as_deref().map(read_config).transpose()?.unwrap_or_default();
        config.external_etcd |= location.external_etcd;
        let given = location.cert_dir.clone().or_else(|| config.certificates_dir.clone());
        let mut named = given.or_else(|| self.environment.path("DAYTWO_CERT_DIR"));
        if named.is_none() {
            let state = if self.state_was_named { Some(self.state.read()?) } else { self.state.read_if_present()? };
            let state = state.unwrap_or_default();
            named = state.settings.cert_dir;
            if named.is_none() && state.snapshot.is_some() {
                return Ok(None);
            }
        }
        let certificates = absolute(named.as_deref().unwrap_or(Path::new(DEFAULT_CERT_DIR)))?;
        let kubeconfigs = match &location.kubeconfig_dir {
            Some(folder) => absolute(folder)?,
            None => certificates.parent().unwrap_or(&certificates).to_owned(),
        };
        Ok(Some(Site {
            flags: TreeFlags::of(location),
            folders: Folders { certificates, kubeconfigs },
            config,
            is_default: named.is_none(),
        }))
    }

    /// `given`, else the node's own PKI directory.
    pub(in crate::ops) fn pki_dir(&self, given: Option<PathBuf>, state: &State) -> Result<PathBuf> {
        let named = given.or_else(|| self.environment.path("DAYTWO_CERT_DIR"));
        absolute(named.as_deref().or(state.settings.cert_dir.as_deref()).unwrap_or(Path::new(DEFAULT_CERT_DIR)))
    }

    /// `cp -a` keeps links, so a rehearsal on such a copy would write through them to the node's own tree.
    pub(super) fn refuse_linked_copy(&self, site: &Site) -> Result<()> {
        let certificates = self.pki_dir(None, &self.state.read_if_present().ok().flatten().unwrap_or_default())?;
        let live = Folders { kubeconfigs: parent(&certificates).to_owned(), certificates };
        let Some((link, real)) = site.folders.link_into(&live, &LocalDisk) else { return Ok(()) };
        let (link, real, live) = (link.display(), real.display(), live.certificates.display());
        Err(Error::refused(format!("{link} leads to {real}, which the tree at {live} uses"))
            .with_hint("to rehearse, copy the tree with `cp -rL`; to change that file, work on the tree that uses it"))
    }

    /// A state file that cannot be read never stops work on a directory that was given.
    pub(super) fn is_known_snapshot(&self) -> bool {
        matches!(self.state.read_if_present(), Ok(Some(state)) if state.snapshot.is_some())
    }
}

fn read_config(path: &Path) -> Result<KubeadmConfig> {
    KubeadmConfig::parse(&read_input(path)?).map_err(|error| error.about(path.display()))
}

/// A file that the user named.
pub(super) fn read_input(path: &Path) -> Result<Vec<u8>> {
    LocalDisk.read(path).map(|file| file.bytes).map_err(|fault| fault.error().with_kind(crate::ErrorKind::Failed))
}

/// With no `.`, `..` or slash at its end, so that its parent is the folder above it.
fn absolute(path: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(path).map_err(|cause| Error::io("find", path, cause))?;
    Ok(if path.file_name().is_none() { LocalDisk.resolve(&path) } else { path.components().collect() })
}
