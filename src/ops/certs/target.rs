//! Which PKI a command works on.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::backends::pki::disk::LocalDisk;
use crate::certs::config::KubeadmConfig;
use crate::certs::disk::{Depth, Disk};
use crate::certs::layout::Folders;
use crate::certs::tree::Tree;
use crate::ops::Cluster;
use crate::state::State;
use crate::support::files::{self, parent};
use crate::support::text::shell_word;
use crate::{Error, Result};

const DEFAULT_CERT_DIR: &str = "/etc/kubernetes/pki";

/// Where a kubeadm PKI is. By default: the cluster's `cert-dir` setting, else `/etc/kubernetes/pki`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct PkiLocation {
    /// The directory that holds `ca.crt`.
    pub cert_dir: Option<PathBuf>,
    /// The directory that holds `admin.conf`, if it is not the parent of `cert_dir`.
    pub kubeconfig_dir: Option<PathBuf>,
    /// A kubeadm configuration file. kubeadm's defaults are not applied to it.
    pub config: Option<PathBuf>,
    /// This node does not run etcd.
    pub external_etcd: bool,
}

/// The flags that chose a tree, each after a space. A suggested command that lacked them would act on another.
#[derive(Clone, Debug, Default)]
pub(crate) struct TreeFlags(String);

impl TreeFlags {
    pub(super) fn of(location: &PkiLocation) -> Self {
        let PkiLocation { cert_dir, kubeconfig_dir, config, external_etcd } = location;
        let given = [("cert-dir", cert_dir), ("kubeconfig-dir", kubeconfig_dir), ("config", config)].into_iter();
        let flags = given
            .filter_map(|(flag, path)| Some(format!(" --{flag} {}", shell_word(&path.as_ref()?.to_string_lossy()))));
        Self(flags.chain(external_etcd.then(|| " --external-etcd".into())).collect())
    }

    /// Adds them to each command that the error's hint suggests.
    pub(super) fn add_to_hint(&self, error: Error) -> Error {
        let hint = error.hint().map(|hint| self.add_to(hint));
        hint.into_iter().fold(error, Error::with_hint)
    }

    pub(super) fn add_to(&self, message: &str) -> String {
        let complete = |piece: &str| match piece.strip_prefix("daytwo certs ") {
            // These two are mentioned, and not suggested.
            None | Some("csr" | "scan") => piece.into(),
            Some(_) if piece.ends_with(&self.0) => piece.into(),
            Some(_) => format!("{piece}{self}"),
        };
        message.split('`').map(complete).collect::<Vec<String>>().join("`")
    }
}

impl fmt::Display for TreeFlags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub(super) struct PkiTarget {
    pub(super) flags: TreeFlags,
    pub(super) folders: Folders,
    pub(super) config: KubeadmConfig,
    /// Nothing named the directory.
    pub(super) is_default: bool,
}

impl PkiTarget {
    pub(super) fn observe(&self, depth: Depth) -> Result<Tree> {
        Tree::observe(&LocalDisk, &self.folders, self.config.external_etcd, depth)
    }
}

impl Cluster {
    pub(super) fn pki_target(&self, location: &PkiLocation) -> Result<PkiTarget> {
        self.pki_target_if_any(location)?.ok_or_else(|| {
            Error::not_found(format!("cluster {} is a snapshot, and has no PKI directory", self.state.cluster_name()))
                .with_hint("to rehearse on a copy of a PKI, give its directory with --cert-dir")
        })
    }

    /// `None` on a snapshot that names no directory: a rehearsal must never reach the live one.
    pub(super) fn pki_target_if_any(&self, location: &PkiLocation) -> Result<Option<PkiTarget>> {
        let mut config = location.config.as_deref().map(read_config).transpose()?.unwrap_or_default();
        config.external_etcd |= location.external_etcd;
        let sources = [
            (location.cert_dir.clone(), "from --cert-dir"),
            (config.certificates_dir.clone(), "from certificatesDir in --config"),
            (self.environment.path("DAYTWO_CERT_DIR"), "from DAYTWO_CERT_DIR"),
        ];
        let mut named = sources.into_iter().find_map(|(path, source)| Some((path?, source)));
        if named.is_none() {
            let state = if self.state_was_named { Some(self.state.read()?) } else { self.state.read_if_present()? };
            let state = state.unwrap_or_default();
            named = state.settings.cert_dir.map(|path| (path, "from the cert-dir setting"));
            if named.is_none() && state.snapshot.is_some() {
                return Ok(None);
            }
        }
        let is_default = named.is_none();
        let (certificates, chosen_by) = named.unwrap_or((DEFAULT_CERT_DIR.into(), "the default"));
        let certificates = absolute(&certificates)?;
        let kubeconfigs = match &location.kubeconfig_dir {
            Some(folder) => absolute(folder)?,
            None => certificates.parent().unwrap_or(&certificates).to_owned(),
        };
        tracing::info!(
            "using the PKI in {} ({chosen_by}), and the kubeconfigs and manifests in {}",
            certificates.display(),
            kubeconfigs.display()
        );
        Ok(Some(PkiTarget {
            flags: TreeFlags::of(location),
            folders: Folders { certificates, kubeconfigs },
            config,
            is_default,
        }))
    }

    /// `given`, else the node's own PKI directory.
    pub(in crate::ops) fn pki_dir(&self, given: Option<PathBuf>, state: &State) -> Result<PathBuf> {
        let named = given.or_else(|| self.environment.path("DAYTWO_CERT_DIR"));
        absolute(named.as_deref().or(state.settings.cert_dir.as_deref()).unwrap_or(Path::new(DEFAULT_CERT_DIR)))
    }

    /// That directory, with the kubeconfigs and the manifests beside it.
    pub(in crate::ops) fn node_folders(&self, given: Option<PathBuf>, state: &State) -> Result<Folders> {
        let certificates = self.pki_dir(given, state)?;
        Ok(Folders { kubeconfigs: parent(&certificates).to_owned(), certificates })
    }

    /// The same on a node that was logged in to, by its own state file.
    pub(in crate::ops) fn own_folders(&self, given: Option<PathBuf>) -> Result<Folders> {
        self.node_folders(given, &self.state.read_if_present()?.unwrap_or_default())
    }

    /// `cp -a` keeps links, so a rehearsal on such a copy would write through them to the node's own tree.
    pub(super) fn refuse_linked_copy(&self, target: &PkiTarget) -> Result<()> {
        let live = self.node_folders(None, &self.state.read_if_present().ok().flatten().unwrap_or_default())?;
        let Some((link, real)) = target.folders.link_into(&live, &LocalDisk) else { return Ok(()) };
        let (link, real, live) = (link.display(), real.display(), live.certificates.display());
        Err(Error::refused(format!("{link} is a link to {real}, which the PKI in {live} uses")).with_hint(
            "to rehearse, make the copy with `cp -rL`; to change that file, run the command on the PKI that uses it",
        ))
    }

    /// A state file that cannot be read never stops work on a directory that was given.
    pub(super) fn is_known_snapshot(&self) -> bool {
        matches!(self.state.read_if_present(), Ok(Some(state)) if state.snapshot.is_some())
    }
}

fn read_config(path: &Path) -> Result<KubeadmConfig> {
    tracing::info!("reading the kubeadm configuration {}", path.display());
    KubeadmConfig::parse(&read_input(path)?).map_err(|error| error.about(path.display()))
}

/// A file that the user named.
pub(super) fn read_input(path: &Path) -> Result<Vec<u8>> {
    LocalDisk.read(path).map(|file| file.bytes).map_err(|fault| fault.error().with_kind(crate::ErrorKind::Failed))
}

/// With no `.`, `..` or slash at its end, so that its parent is the folder above it.
fn absolute(path: &Path) -> Result<PathBuf> {
    let path = files::absolute(path)?;
    Ok(if path.file_name().is_none() { LocalDisk.resolve(&path) } else { path.components().collect() })
}
