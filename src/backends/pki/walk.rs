//! Finds the files under some paths, and the certificates in them.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::{disk, fresh, map_in_parallel, workspace};
use crate::Result;
use crate::certs::certificate::Certificate;
use crate::certs::disk::{Fault, MAX_FILE_SIZE};
use crate::certs::scan;
use crate::support::files;

/// What `describe` made of each certificate, and the paths that should have given some and did not.
pub(crate) struct Findings<T> {
    pub(crate) certificates: Vec<T>,
    pub(crate) faults: Vec<(PathBuf, Fault)>,
}

/// Links are followed, and each folder is entered once. Only regular files are opened.
pub(crate) fn scan<T: Send>(
    roots: &[PathBuf],
    describe: impl Fn(&Path, &Certificate) -> T + Sync,
) -> Result<Findings<T>> {
    let mut findings = Findings { certificates: Vec::new(), faults: Vec::new() };
    let paths = files_under(roots, &mut findings.faults)?;
    let mut references = read_all(&paths, roots, &describe, &mut findings);
    if !references.is_empty() {
        let mut seen: HashSet<_> = paths.iter().filter_map(|path| identity(path)).collect();
        references.retain(|path| path.is_file() && identity(path).is_some_and(|identity| seen.insert(identity)));
        read_all(&references, &references, &describe, &mut findings);
    }
    Ok(findings)
}

/// Gives the files that kubeconfigs among them refer to. A failure to read one that was `named` always counts.
fn read_all<T: Send>(
    paths: &[PathBuf],
    named: &[PathBuf],
    describe: &(impl Fn(&Path, &Certificate) -> T + Sync),
    findings: &mut Findings<T>,
) -> Vec<PathBuf> {
    let read = |path: &PathBuf| match files::read(path, MAX_FILE_SIZE) {
        Ok(bytes) => {
            let contents = scan::examine(path, &bytes);
            let described: Vec<_> = contents.certificates.iter().map(|found| describe(path, found)).collect();
            (described, contents.error.map(|error| Fault::damaged(path, error)), contents.references)
        }
        Err(cause) => {
            let counts = scan::is_named_like_certificates(path) || named.contains(path);
            (Vec::new(), counts.then(|| disk::fault(path, cause)), Vec::new())
        }
    };
    let mut all_references = Vec::new();
    for (path, (certificates, fault, references)) in paths.iter().zip(map_in_parallel(paths, read)) {
        findings.certificates.extend(certificates);
        findings.faults.extend(fault.map(|fault| (path.clone(), fault)));
        all_references.extend(references.iter().map(|reference| files::parent(path).join(reference)));
    }
    all_references
}

fn files_under(roots: &[PathBuf], faults: &mut Vec<(PathBuf, Fault)>) -> Result<Vec<PathBuf>> {
    let (mut found, mut folders, mut entered) = (Vec::new(), Vec::new(), HashSet::new());
    for root in roots {
        match root.metadata().map_err(|cause| disk::fault(root, cause).error())?.file_type() {
            kind if kind.is_dir() => folders.push(root.clone()),
            kind if kind.is_file() => found.push(root.clone()),
            _ => {}
        }
    }
    // Linked folders wait until the end, so that one which can be reached directly is shown by its own name.
    let mut linked = Vec::new();
    while let Some(folder) = folders.pop().or_else(|| linked.pop()) {
        if !entered.insert(identity(&folder)) {
            continue;
        }
        let Ok(entries) =
            fs::read_dir(&folder).map_err(|cause| faults.push((folder.clone(), disk::fault(&folder, cause))))
        else {
            continue;
        };
        for entry in entries.flatten() {
            let (path, Ok(kind)) = (entry.path(), entry.file_type()) else { continue };
            if kind.is_file() || (kind.is_symlink() && (path.is_file() || !path.exists())) {
                found.push(path);
            } else if !is_daytwo_folder(&path) && path.is_dir() {
                if kind.is_dir() { &mut folders } else { &mut linked }.push(path);
            }
        }
    }
    found.sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
    found.dedup_by(|one, other| one.as_os_str() == other.as_os_str());
    Ok(found)
}

/// Backups hold old certificates on purpose.
fn is_daytwo_folder(folder: &Path) -> bool {
    [workspace::FOLDER, disk::SWAP_FOLDER, fresh::STAGE].iter().any(|name| folder.ends_with(name))
}

fn identity(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|found| (found.dev(), found.ino()))
}
