//! A leaf's certificate and key as they were observed, and how new ones take their places.

use std::path::{Path, PathBuf};

use super::certificate::{Certificate, Chain};
use super::disk::{Depth, Disk, Fault, File, FileChange};
use super::key::{Encoding, KeyFault, PrivateKey};
use super::kubeconfig::{Data, Kubeconfig, Source};
use super::layout::LeafLocation;
use super::pem;
use crate::support::files::{Access, parent};
use crate::{Error, Result};

pub(crate) struct Credential {
    pub(crate) chain: Chain,
    pub(crate) key: Key,
    /// Why Kubernetes cannot load its certificate or its key, although we can.
    pub(super) unloadable: Option<String>,
    kubeconfig: Option<(Kubeconfig, Stored)>,
    /// `None` where the kubeconfig embeds it.
    certificate_file: Option<Stored>,
    key_file: Option<Stored>,
}

/// A file that holds part of a credential.
struct Stored {
    path: PathBuf,
    file: Result<File, Fault>,
}

/// The state of a certificate's key.
pub(crate) enum Key {
    Matching(Box<PrivateKey>),
    Mismatched(Encoding),
    Unavailable(Fault),
    /// It may be sound, but it is encrypted or of a kind that we cannot load.
    Unverifiable(String),
    NotAskedFor,
}

impl Key {
    /// Also gives why Kubernetes cannot load a key that is there.
    pub(super) fn check(
        contents: Result<Vec<u8>, Fault>,
        path: &Path,
        certificate: &Certificate,
    ) -> (Self, Option<String>) {
        let bytes = match contents {
            Ok(bytes) => bytes,
            Err(fault) => return (Self::Unavailable(fault), None),
        };
        let unverifiable = |cause: &dyn std::fmt::Display| Self::Unverifiable(format!("{}: {cause}", path.display()));
        let key = match (PrivateKey::read(&bytes), certificate.public_key.algorithm()) {
            (Ok(key), _) if key.public == certificate.public_key => Self::Matching(key.into()),
            (Ok(key), _) => Self::Mismatched(key.encoding),
            (Err(fault @ KeyFault::Encrypted), _) => unverifiable(&fault),
            (Err(KeyFault::Unusable), Err(name)) => unverifiable(&format_args!("{name} keys are not supported")),
            (Err(fault), _) => return (Self::Unavailable(Fault::damaged(path, fault)), None),
        };
        let spelled_out = key.matching().is_some_and(PrivateKey::spells_out_its_curve);
        let cause = pem::unloadable(&bytes, |block| block.is_private_key())
            .or(spelled_out.then_some("it has explicit parameters in place of its curve's name"));
        (key, cause.map(|cause| format!("Kubernetes cannot load the key in {}: {cause}", path.display())))
    }

    pub(crate) fn matching(&self) -> Option<&PrivateKey> {
        if let Self::Matching(key) = self { Some(key) } else { None }
    }

    pub(super) fn encoding(&self) -> Encoding {
        match self {
            Self::Matching(key) => key.encoding,
            Self::Mismatched(encoding) => *encoding,
            _ => Encoding::default(),
        }
    }
}

/// What takes a credential's place.
pub(crate) struct Replacement<'a> {
    pub(super) chain: &'a Chain,
    /// `None` keeps the key.
    pub(super) key: Option<&'a PrivateKey>,
    pub(super) trust: Trust<'a>,
}

/// What happens to a kubeconfig's embedded CA data.
#[derive(Clone, Copy)]
pub(super) enum Trust<'a> {
    Stays,
    Gains(&'a Certificate),
    Becomes(&'a Chain),
}

impl Credential {
    pub(super) fn observe(disk: &dyn Disk, location: LeafLocation, depth: Depth) -> Result<Self, Fault> {
        let stored = |path: PathBuf| Stored { file: disk.read(&path), path };
        let (kubeconfig, certificate_file, key_file) = match location {
            LeafLocation::Pair(pair) => {
                (None, Some(stored(pair.certificate)), (depth == Depth::Full).then(|| stored(pair.key)))
            }
            LeafLocation::Kubeconfig(path) => {
                let own = stored(path);
                let damaged = |cause| Fault::damaged(&own.path, cause);
                let kubeconfig = Kubeconfig::parse(&own.bytes()?).map_err(damaged)?;
                let user = kubeconfig.current_user().map_err(damaged)?;
                let file = |source| match source {
                    Some(Source::File(reference)) => Ok(Some(stored(parent(&own.path).join(reference)))),
                    Some(Source::Embedded(_)) => Ok(None),
                    None => kubeconfig.check_letter_case().map(|()| None).map_err(damaged),
                };
                let (certificate, key) = (file(user.certificate())?, file(user.key())?);
                (Some((kubeconfig, own)), certificate, key)
            }
        };
        let (path, contents) = part(&kubeconfig, &certificate_file, Part::Certificate);
        let contents = contents?;
        let chain = Chain::read(&contents).map_err(|cause| Fault::damaged(path, cause))?;
        let (key, unloadable_key) = match (depth, part(&kubeconfig, &key_file, Part::Key)) {
            (Depth::Public, _) => (Key::NotAskedFor, None),
            (Depth::Full, (path, contents)) => Key::check(contents, path, &chain.first),
        };
        let unloadable = unloadable_certificates(path, &contents).or(unloadable_key);
        Ok(Self { chain, key, unloadable, kubeconfig, certificate_file, key_file })
    }

    pub(super) fn embeds_ca_data(&self) -> bool {
        let cluster = self.kubeconfig().and_then(|(kubeconfig, _)| kubeconfig.current_cluster());
        matches!(cluster.and_then(|cluster| cluster.authority()), Some(Source::Embedded(_)))
    }

    /// The kubeconfig that it came from, and where that is.
    pub(super) fn kubeconfig(&self) -> Option<(&Kubeconfig, &Path)> {
        self.kubeconfig.as_ref().map(|(kubeconfig, stored)| (kubeconfig, stored.path.as_path()))
    }

    pub(crate) fn certificate(&self) -> &Certificate {
        &self.chain.first
    }

    pub(crate) fn server(&self) -> Option<&str> {
        self.kubeconfig.as_ref()?.0.current_cluster()?.server.as_deref()
    }

    /// The files that hold the certificate and the key, which may be one and the same.
    pub(crate) fn paths(&self) -> [&Path; 2] {
        [&self.certificate_file, &self.key_file].map(|own| holder(&self.kubeconfig, own))
    }

    /// The files that its kubeconfig refers to.
    pub(crate) fn references(&self) -> impl Iterator<Item = &Path> {
        let files = [&self.certificate_file, &self.key_file].into_iter().flatten();
        files.filter(|_| self.kubeconfig.is_some()).map(|stored| stored.path.as_path())
    }

    /// Proves, before any key is made, that a replacement could be written.
    pub(super) fn check_replaceable(&self, disk: &dyn Disk, trust: Trust<'_>) -> Result<()> {
        self.rewrite(disk, &self.chain, Some("key"), trust).map(drop)
    }

    pub(crate) fn replace(&self, disk: &dyn Disk, new: &Replacement<'_>) -> Result<Vec<FileChange>> {
        self.rewrite(disk, new.chain, new.key.map(PrivateKey::pem), new.trust)
    }

    fn rewrite(&self, disk: &dyn Disk, chain: &Chain, key: Option<&str>, trust: Trust<'_>) -> Result<Vec<FileChange>> {
        let with_chain = |old: &[u8]| pem::replace(old, |block| block.is_certificate(), &chain.pem());
        let with_key =
            |old: &[u8]| key.map_or_else(|| old.to_vec(), |key| pem::replace(old, |block| block.is_private_key(), key));
        let mut changes = Vec::new();
        // The key comes first: files change together by way of the first one's folder, which is then private enough.
        if let Some(stored) = &self.key_file {
            stored.edit(disk, &mut changes, with_key)?;
        }
        if let Some((kubeconfig, stored)) = &self.kubeconfig {
            let about = |error: Error| error.about(stored.path.display());
            let user = kubeconfig.current_user()?;
            let mut values = Vec::new();
            if let Some(Source::Embedded(data)) = user.certificate() {
                values.push((data, with_chain(&data.decode()?)));
            }
            match user.key() {
                Some(Source::Embedded(data)) if key.is_some() => {
                    values.push((data, with_key(&data.decode().unwrap_or_default())));
                }
                None => return Err(about(Error::refused("its user has neither client-key-data nor client-key"))),
                Some(_) => {}
            }
            if let Some(Source::Embedded(data)) = kubeconfig.current_cluster().and_then(|cluster| cluster.authority()) {
                values.extend(trust.applied_to(data).map_err(about)?.map(|contents| (data, contents)));
            }
            let bytes = kubeconfig.with(&values).map_err(about)?;
            stored.edit(disk, &mut changes, |_| bytes.clone())?;
        }
        if let Some(stored) = &self.certificate_file {
            stored.edit(disk, &mut changes, with_chain)?;
        }
        Ok(changes)
    }
}

impl Trust<'_> {
    /// The new contents, if they differ.
    fn applied_to(self, data: &Data) -> Result<Option<Vec<u8>>> {
        match self {
            Self::Stays => Ok(None),
            Self::Becomes(bundle) => Ok(Some(bundle.pem().into())),
            Self::Gains(ca) => {
                let old = data.decode()?;
                let blocks = Certificate::each_in(&old);
                let has_damage = blocks.iter().any(Result::is_err);
                let trusted: Vec<_> = blocks.into_iter().flatten().collect();
                let added = if trusted.contains(ca) { String::new() } else { ca.pem() };
                if has_damage || pem::unloadable(&old, |block| block.is_certificate()).is_some() {
                    return Ok(Some((trusted.iter().map(Certificate::pem).collect::<String>() + &added).into()));
                }
                Ok((!added.is_empty()).then(|| pem::append(&old, &added)))
            }
        }
    }
}

impl Stored {
    fn bytes(&self) -> Result<Vec<u8>, Fault> {
        self.file.as_ref().map(|file| file.bytes.clone()).map_err(Fault::clone)
    }

    /// Adds this file to `changes`, or edits it further if it is there under any name.
    fn edit(&self, disk: &dyn Disk, changes: &mut Vec<FileChange>, edit: impl Fn(&[u8]) -> Vec<u8>) -> Result<()> {
        let real = disk.resolve(&self.path);
        if let Some(file) = changes.iter_mut().find(|change| disk.resolve(&change.path) == real) {
            file.new.iter_mut().for_each(|new| new.bytes = edit(&new.bytes));
            return Ok(());
        }
        let old = match &self.file {
            Ok(file) => Some(file.clone()),
            Err(Fault::Absent(_)) => None,
            // What cannot be read cannot be backed up.
            Err(fault) => return Err(fault.error()),
        };
        let new = match &old {
            Some(file) => File { bytes: edit(&file.bytes), access: file.access },
            None => File { bytes: edit(&[]), access: Access::PRIVATE },
        };
        changes.push(FileChange { path: self.path.clone(), old, new: Some(new) });
        Ok(())
    }
}

/// Why Kubernetes cannot load the certificates that we have read from `bytes`.
pub(super) fn unloadable_certificates(path: &Path, bytes: &[u8]) -> Option<String> {
    let cause = pem::unloadable(bytes, |block| block.is_certificate())?;
    Some(format!("Kubernetes cannot load the certificate in {}: {cause}", path.display()))
}

#[derive(Clone, Copy)]
enum Part {
    Certificate,
    Key,
}

fn holder<'a>(kubeconfig: &'a Option<(Kubeconfig, Stored)>, own: &'a Option<Stored>) -> &'a Path {
    own.as_ref().or(kubeconfig.as_ref().map(|(_, stored)| stored)).map_or(Path::new(""), |stored| &stored.path)
}

/// The file that holds one part of a credential, and that part's bytes.
fn part<'a>(
    kubeconfig: &'a Option<(Kubeconfig, Stored)>,
    own: &'a Option<Stored>,
    part: Part,
) -> (&'a Path, Result<Vec<u8>, Fault>) {
    let path = holder(kubeconfig, own);
    let user = kubeconfig.as_ref().and_then(|(kubeconfig, _)| kubeconfig.current_user().ok());
    let (source, noun) = match part {
        Part::Certificate => (user.and_then(|user| user.certificate()), "certificate"),
        Part::Key => (user.and_then(|user| user.key()), "key"),
    };
    let contents = match (own, source) {
        (Some(stored), _) => stored.bytes(),
        (None, Some(Source::Embedded(data))) => data.decode().map_err(|cause| Fault::damaged(path, cause)),
        (None, _) => Err(Fault::absent(format!("the current user of {} has no client {noun}", path.display()))),
    };
    (path, contents)
}
