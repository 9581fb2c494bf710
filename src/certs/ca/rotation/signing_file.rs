//! The controller manager dies on a signing file with two certificates. While `ca.crt` has two, it signs with another.

use std::path::PathBuf;

use crate::certs::disk::{Disk, FileChange};
use crate::certs::layout::{Ca, Folders};
use crate::certs::manifest::Manifest;
use crate::certs::pod::Component;
use crate::certs::tree::Tree;
use crate::{Error, Result};

const OWN_NAME: &str = "ca-signing.crt";
const USUAL_NAME: &str = "ca.crt";
const FLAGS: [&str; 5] = [
    "--cluster-signing-cert-file",
    "--cluster-signing-kubelet-client-cert-file",
    "--cluster-signing-kubelet-serving-cert-file",
    "--cluster-signing-kube-apiserver-client-cert-file",
    "--cluster-signing-legacy-unknown-cert-file",
];

pub(in crate::certs::ca) fn path(folders: &Folders) -> PathBuf {
    folders.certificates.join(OWN_NAME)
}

/// The change to its manifest that makes it sign with the file of its own, or with `ca.crt` again. `None` if it does.
pub(super) fn move_flags(tree: &Tree, disk: &dyn Disk, to_own: bool) -> Result<Option<FileChange>> {
    let (pod, folders) = (Component::ControllerManager.into(), &tree.folders);
    let Some(file_name) = tree.manifests.path_of(&pod, disk, folders) else { return Ok(None) };
    let file = disk.read(&file_name).map_err(|fault| fault.error())?;
    let about = |error: Error| error.about(file_name.display());
    let mut manifest = Manifest::parse(pod, &file.bytes).map_err(about)?;
    let [usual, own] = [(USUAL_NAME, Ca::Kubernetes.files(folders).certificate), (OWN_NAME, path(folders))];
    let ((from_name, from), (to_name, to)) = if to_own { (usual, own) } else { (own, usual) };
    let mut is_moved = false;
    for flag in FLAGS {
        let Some(value) = manifest.flag(flag).filter(|value| !value.is_empty()).map(str::to_owned) else { continue };
        let leads_to = |value: &str, file: &PathBuf| disk.resolve(&manifest.on_host(value)) == disk.resolve(file);
        let moved = value.strip_suffix(from_name).map(|folder| format!("{folder}{to_name}"));
        match moved.filter(|moved| leads_to(&value, &from) && leads_to(moved, &to)) {
            Some(moved) => (manifest, is_moved) = (manifest.with_flag(flag, &moved).map_err(about)?, true),
            None if leads_to(&value, &to) || !to_own => {}
            None => {
                return Err(about(
                    Error::refused(format!("{flag} is {value}, which a rotation cannot switch")).with_hint(format!(
                        "to rotate ca, it must name {}, which must hold one certificate",
                        from.display()
                    )),
                ));
            }
        }
    }
    Ok(is_moved.then(|| FileChange::rewriting(&file_name, &file, manifest.into_text().into())))
}
