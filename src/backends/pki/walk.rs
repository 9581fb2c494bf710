//! Finds the files under some paths, and the certificates in them.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use rustix::io::Errno;

use super::{disk, fresh, map_in_parallel, workspace};
use crate::certs::certificate::Certificate;
use crate::certs::container::Unreadable;
use crate::certs::disk::{Fault, MAX_FILE_SIZE};
use crate::certs::scan::{Contents, LargeFile, MAX_OBJECTS_SIZE, Place, Promise, kubelet};
use crate::support::files;
use crate::{Error, Result};

const STANDARD_INPUT: &str = "-";

/// What `describe` made of each certificate, and the places that should have given some and did not.
pub(crate) struct Findings<T> {
    pub(crate) certificates: Vec<T>,
    pub(crate) gaps: Vec<Gap>,
}

/// Its cause's message names it.
pub(crate) struct Gap {
    pub(crate) path: PathBuf,
    pub(crate) place: Place,
    pub(crate) cause: Unreadable,
}

/// Links are followed, and each folder is entered once. Only regular files are opened, and `-` is standard input.
pub(crate) fn scan<T: Send>(
    roots: &[PathBuf],
    describe: impl Fn(&Path, Place, &Certificate) -> T + Sync,
) -> Result<Findings<T>> {
    let mut findings = Findings { certificates: Vec::new(), gaps: Vec::new() };
    let paths = without_rotated_out(files_under(roots, &mut findings.gaps)?);
    let named: HashSet<_> = roots.iter().collect();
    let read = |path: &PathBuf| match path.as_os_str() == STANDARD_INPUT {
        true => Reading::of(path, read_standard_input(), &describe),
        false => Reading::of(path, read_file(path, Promise::of(path), named.contains(path)), &describe),
    };
    let (mut reported, mut references) = (Vec::new(), Vec::new());
    for (path, reading) in paths.iter().zip(map_in_parallel(&paths, read)) {
        references.extend(reading.references.iter().map(|reference| (path, files::parent(path).join(reference))));
        reported.extend(findings.add(reading).then_some(path));
    }
    if !references.is_empty() {
        // A file that is gone has only its path to be known by.
        let known_as = |path: &Path| identity(path).map_err(|_| std::path::absolute(path).ok());
        let mut seen: HashSet<_> = reported.into_iter().map(|path| known_as(path)).collect();
        references.retain(|(_, path)| seen.insert(known_as(path)));
        let follow = |(kubeconfig, path): &(&PathBuf, PathBuf)| {
            let contents = read_file(path, Promise::Needed, true);
            let referred = |error: Error| error.and(format_args!("{} refers to it", name(kubeconfig)));
            Reading::of(path, contents.map_err(|cause| cause.map(referred)), &describe)
        };
        map_in_parallel(&references, follow).into_iter().for_each(|reading| _ = findings.add(reading));
    }
    Ok(findings)
}

/// Everything in `folder`, of whatever kind, by name.
pub(crate) fn entries_of(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.map_err(|cause| Error::io("read", folder, cause))?;
    paths.sort();
    Ok(paths)
}

/// What messages call `path`.
pub(crate) fn name(path: &Path) -> String {
    if path.as_os_str() == STANDARD_INPUT { "standard input".into() } else { path.display().to_string() }
}

impl<T> Findings<T> {
    /// False when `reading` gives no row.
    fn add(&mut self, reading: Reading<T>) -> bool {
        let any = !reading.certificates.is_empty() || !reading.gaps.is_empty();
        self.certificates.extend(reading.certificates);
        self.gaps.extend(reading.gaps);
        any
    }
}

impl Gap {
    fn at(path: &Path, cause: Unreadable) -> Self {
        Self { path: path.into(), place: Place::default(), cause }
    }
}

/// What one file gave.
struct Reading<T> {
    certificates: Vec<T>,
    gaps: Vec<Gap>,
    references: Vec<PathBuf>,
}

impl<T> Reading<T> {
    fn of(
        path: &Path,
        contents: Result<Contents, Unreadable>,
        describe: &impl Fn(&Path, Place, &Certificate) -> T,
    ) -> Self {
        let Contents { certificates, unreadable, references } = match contents {
            Ok(contents) => contents,
            Err(cause) => {
                return Self { certificates: Vec::new(), gaps: vec![Gap::at(path, cause)], references: Vec::new() };
            }
        };
        let gap = |(place, cause): (Place, Unreadable)| {
            let cause = cause.map(|error| error.about(format_args!("{}{place}", name(path))));
            Gap { path: path.into(), place, cause }
        };
        Self {
            certificates: certificates.into_iter().map(|(place, found)| describe(path, place, &found)).collect(),
            gaps: unreadable.into_iter().map(gap).collect(),
            references,
        }
    }
}

fn read_standard_input() -> Result<Contents, Unreadable> {
    let bytes = files::read_stream(io::stdin().lock(), MAX_OBJECTS_SIZE);
    let bytes = bytes.map_err(|cause| unreadable(Path::new("standard input"), cause))?;
    Ok(Contents::of(Promise::Readable, &bytes))
}

/// A failure to read a file that was `named` always counts.
fn read_file(path: &Path, promise: Promise, named: bool) -> Result<Contents, Unreadable> {
    let bytes = match files::read(path, MAX_FILE_SIZE) {
        Err(cause) if cause.kind() == ErrorKind::FileTooLarge => {
            match head(path).map(|head| LargeFile::of(promise, &head)) {
                Ok(LargeFile::Objects) => files::read(path, MAX_OBJECTS_SIZE),
                Ok(LargeFile::Other) if !named => return Ok(Contents::default()),
                _ => Err(cause),
            }
        }
        Err(cause) if !named && !may_hide_certificates(path, promise, &cause) => return Ok(Contents::default()),
        bytes => bytes,
    };
    Ok(Contents::of(promise, &bytes.map_err(|cause| unreadable(path, cause))?))
}

fn head(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(64 * 1024).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn may_hide_certificates(path: &Path, promise: Promise, cause: &io::Error) -> bool {
    match Errno::from_io_error(cause) {
        // A link to nowhere.
        Some(Errno::NOENT | Errno::NOTDIR | Errno::LOOP) => {
            promise.is_of_certificates() || promise == Promise::Kubeconfig
        }
        // What cannot even be looked up may be a folder.
        Some(Errno::ACCESS | Errno::PERM) => promise != Promise::Nothing || path.metadata().is_err(),
        _ => true,
    }
}

fn unreadable(path: &Path, cause: io::Error) -> Unreadable {
    let is_too_large = cause.kind() == ErrorKind::FileTooLarge;
    match disk::fault(path, cause) {
        Fault::Damaged(error) if is_too_large => Unreadable::Damaged(error.with_hint("scan it in parts")),
        Fault::Damaged(error) => Unreadable::Damaged(error),
        fault => Unreadable::Opaque(fault.error()),
    }
}

fn files_under(roots: &[PathBuf], gaps: &mut Vec<Gap>) -> Result<Vec<PathBuf>> {
    let (mut found, mut folders, mut entered) = (Vec::new(), Vec::new(), HashSet::new());
    for root in roots {
        if root.as_os_str() == STANDARD_INPUT {
            found.push(root.clone());
            continue;
        }
        match root.metadata().map_err(|cause| disk::fault(root, cause).error())?.file_type() {
            kind if kind.is_dir() => folders.push(root.clone()),
            kind if kind.is_file() => found.push(root.clone()),
            // Opening it would wait for a writer that may never come.
            kind if kind.is_fifo() => {
                let error = Error::failed(format!("{} is a pipe", root.display()));
                gaps.push(Gap::at(
                    root,
                    Unreadable::Opaque(error.with_hint("send it to standard input, and scan `-`")),
                ));
            }
            _ => {}
        }
    }
    // Linked folders wait until the end, so that one which can be reached directly is shown by its own name.
    let mut linked = Vec::new();
    while let Some(folder) = folders.pop().or_else(|| linked.pop()) {
        let mut enter = || {
            if !entered.insert(identity(&folder)?) {
                return Ok(());
            }
            for entry in fs::read_dir(&folder)? {
                let (path, kind) = entry.and_then(|entry| Ok((entry.path(), entry.file_type()?)))?;
                if kind.is_file() || (kind.is_symlink() && (path.is_file() || !path.exists())) {
                    found.push(path);
                } else if !is_daytwo_folder(&path) && (kind.is_dir() || path.is_dir()) {
                    if kind.is_dir() { &mut folders } else { &mut linked }.push(path);
                }
            }
            Ok(())
        };
        gaps.extend(enter().err().map(|cause| Gap::at(&folder, unreadable(&folder, cause))));
    }
    found.sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
    found.dedup_by(|one, other| one.as_os_str() == other.as_os_str());
    Ok(found)
}

/// Drops a kubelet's file only when the one that replaced it is there to be judged instead.
fn without_rotated_out(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let is_scanned = |link: &PathBuf| paths.binary_search_by(|path| path.as_os_str().cmp(link.as_os_str())).is_ok();
    let is_rotated_out = |path: &&PathBuf| {
        let current = kubelet::current_link(path).filter(is_scanned).and_then(|link| identity(&link).ok());
        current.is_some_and(|current| identity(path).is_ok_and(|own| own != current))
    };
    let rotated_out: HashSet<_> = paths.iter().filter(is_rotated_out).cloned().collect();
    paths.retain(|path| !rotated_out.contains(path));
    paths
}

/// Backups hold old certificates on purpose.
fn is_daytwo_folder(folder: &Path) -> bool {
    [workspace::FOLDER, disk::SWAP_FOLDER, fresh::STAGE].iter().any(|name| folder.ends_with(name))
}

fn identity(path: &Path) -> io::Result<(u64, u64)> {
    path.metadata().map(|found| (found.dev(), found.ino()))
}
