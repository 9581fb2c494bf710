//! The keys that sign and verify service-account tokens.

use std::path::{Path, PathBuf};

use super::entry::CertificateEntry;
use super::inspection::Inspection;
use super::problem::ProblemCode;
use crate::certs::certificate::Certificate;
use crate::certs::disk::{Depth, Disk, Fault};
use crate::certs::key::{PrivateKey, PublicKey};
use crate::certs::layout::Leaf;
use crate::certs::pem;
use crate::support::severity::Severity;
use crate::support::text::list;

const NAME: &str = "sa";

/// They never expire, so they have a row only when something is wrong with them.
pub(super) fn keys(inspection: &Inspection<'_>) -> Option<CertificateEntry> {
    let tree = inspection.tree;
    if tree.depth == Depth::Public || !tree.leaves.contains_key(&Leaf::ApiServer) {
        return None;
    }
    let (private, public) = files(inspection)?;
    match is_listed(inspection, &private, &public) {
        Ok(true) | Err(Fault::Forbidden(_)) => None,
        Ok(false) => {
            let mut entry = CertificateEntry::new(NAME);
            let (private, public) = (private.display(), list(public.iter().map(|path| path.display())));
            let message = format!("the public half of {private} is not in {public}, so new tokens are refused");
            entry.add(ProblemCode::KeyMismatch, Severity::Critical, message);
            Some(entry)
        }
        Err(fault) => Some(CertificateEntry::faulty(NAME, &fault)),
    }
}

/// The signing key, and the files of public keys. There are several of those while the key is rotated.
fn files(inspection: &Inspection<'_>) -> Option<(PathBuf, Vec<PathBuf>)> {
    let Some(pod) = inspection.api_server else {
        let [private, public] = inspection.tree.folders.service_account_keys();
        return Some((private, vec![public]));
    };
    let public = pod.flags("--service-account-key-file").into_iter().map(|named| inspection.locate(pod.on_host(named)));
    let public = public.collect::<Option<Vec<_>>>().filter(|files| !files.is_empty())?;
    Some((inspection.file_of(pod, "--service-account-signing-key-file")?, public))
}

fn is_listed(inspection: &Inspection<'_>, private: &Path, public: &[PathBuf]) -> Result<bool, Fault> {
    let bytes = inspection.disk.read(private)?.bytes;
    let key = PrivateKey::read(&bytes).map_err(|fault| Fault::damaged(private, fault))?;
    check_loadable(private, &bytes)?;
    let listed: Vec<_> = public.iter().map(|path| public_keys(inspection.disk, path)).collect::<Result<_, _>>()?;
    Ok(listed.concat().contains(&key.public))
}

/// A file may hold several, and each as a certificate or a private key.
pub(in crate::certs) fn public_keys(disk: &dyn Disk, path: &Path) -> Result<Vec<PublicKey>, Fault> {
    let bytes = disk.read(path)?.bytes;
    let keys: Vec<_> = pem::blocks(&pem::text(&bytes)).filter_map(|block| public_half(&block)).collect();
    if keys.is_empty() {
        return Err(Fault::damaged(path, "it holds no key in PEM"));
    }
    check_loadable(path, &bytes).map(|()| keys)
}

pub(in crate::certs) fn public_half(block: &pem::Block<'_>) -> Option<PublicKey> {
    match block.decode().ok()? {
        der if block.is_private_key() => Some(PrivateKey::read(pem::encode(block.label, &der).as_bytes()).ok()?.public),
        der if block.is_certificate() => Some(Certificate::from_der(der).ok()?.public_key),
        der => Some(PublicKey::from_der(&der)),
    }
}

fn check_loadable(path: &Path, bytes: &[u8]) -> Result<(), Fault> {
    let cause = pem::unloadable(bytes, |_| true);
    cause.map_or(Ok(()), |cause| Err(Fault::damaged(path, format_args!("Kubernetes cannot load it: {cause}"))))
}
