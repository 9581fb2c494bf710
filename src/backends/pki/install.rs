//! Replaces certificates and their keys so that, whenever the process dies, each pair on disk matches.
//!
//! No system call replaces two files, so a pair goes through one link that a single rename can swap:
//!
//! 1. `.daytwo-swap/old` and `new` are filled, and `.daytwo-swap/current` points at `old`.
//! 2. Each file becomes a link through `current`. Readers see no difference.
//! 3. `current` is pointed at `new`. Every pair changes here, at once.
//! 4. Each link becomes a plain file again, and `.daytwo-swap` is deleted.
//!
//! The links stay inside the pair's folder, because etcd's pod mounts nothing else. The old files end up
//! deleted, which is what makes the API server move its watch to the new ones.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::batch::{Batch, failed};
use super::disk::{self, CURRENT, LocalDisk, SWAP_FOLDER};
use crate::certs::disk::{Disk, Fault, File, FileChange};
use crate::certs::tree::Change;
use crate::support::files::{self, parent};
use crate::support::obstacle::Obstacle;
use crate::{Error, Result};

const OLD: &str = "old";
const NEW: &str = "new";
/// Whoever could read a file before must be able to read it through the links. Its own mode still guards it.
const OPEN_FOLDER: u32 = 0o755;

/// One file to install.
struct Move<'a> {
    path: PathBuf,
    new: Option<&'a File>,
    existed: bool,
    /// The stage that it shares with the rest of its leaf, and its name there.
    stage: PathBuf,
    name: String,
    /// The only file of its leaf to change, which one rename is enough for.
    alone: bool,
}

/// What an install left undone. The pairs match all the same.
pub(crate) struct Failures<'a> {
    pub(crate) not_installed: Vec<(&'a Change, Error)>,
    /// Why the new files may not be durable yet, or links may be left in their place.
    pub(crate) unfinished: Option<Error>,
}

/// What can be seen beforehand to keep one of `paths` from being replaced.
pub(crate) fn obstacle<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Option<Obstacle> {
    paths.into_iter().find_map(|path| Obstacle::to_replacing(&LocalDisk.resolve(path)))
}

pub(crate) fn altered_paths(change: &Change) -> impl Iterator<Item = &Path> {
    change.files.iter().filter(|file| file.alters()).map(|file| file.path.as_path())
}

/// The caller holds the lock, and has cleaned up.
///
/// All go together, to share their syncs. If that fails each is tried alone, so that a bad file costs only its leaf.
pub(crate) fn install<'a>(changes: &[&'a Change]) -> Failures<'a> {
    let clean_up_all = || clean_up(changes.iter().copied().flat_map(altered_paths));
    let swapped = swap(&moves(changes.iter().flat_map(|change| change.sets())));
    let mut cleaned = clean_up_all();
    let Err(first_error) = swapped else { return Failures { not_installed: Vec::new(), unfinished: cleaned.err() } };
    let (installed, rest): (Vec<&Change>, Vec<_>) = changes.iter().partition(|change| is_installed(change));
    let (mut not_installed, mut unfinished) = (Vec::new(), (!installed.is_empty()).then(|| first_error.clone()));
    for change in rest {
        let mut swapped = Err(first_error.clone());
        // A stage that is still there may hold the only copy of a file.
        if changes.len() > 1 && cleaned.is_ok() {
            swapped = swap(&moves(change.sets()));
            cleaned = clean_up_all();
        }
        match swapped {
            Ok(()) => {}
            Err(error) if is_installed(change) => unfinished = Some(error),
            Err(error) => not_installed.push((change, error)),
        }
    }
    Failures { not_installed, unfinished: unfinished.or(cleaned.err()) }
}

/// The same for sets of files that nothing backs up. After an error, each set is either old or new.
pub(crate) fn install_sets(sets: &[Vec<FileChange>]) -> Result<()> {
    let paths = || sets.iter().flatten().filter(|file| file.alters()).map(|file| file.path.as_path());
    obstacle(paths()).map_or(Ok(()), |obstacle| Err(Error::from(obstacle)))?;
    clean_up(paths())?;
    let swapped = swap(&moves(sets.iter().map(Vec::as_slice)));
    swapped.and(clean_up(paths()))
}

fn moves<'a>(sets: impl Iterator<Item = &'a [FileChange]>) -> Vec<Move<'a>> {
    let mut moves = Vec::new();
    for set in sets {
        let altered: Vec<_> = set.iter().filter(|file| file.alters()).collect();
        let real_paths: Vec<_> = altered.iter().map(|file| LocalDisk.resolve(&file.path)).collect();
        let Some(stage) = real_paths.first().map(|path| stage_beside(path)) else { continue };
        for (file, path) in altered.iter().zip(real_paths) {
            tracing::info!("{} {}", if file.new.is_some() { "writing" } else { "removing" }, path.display());
            let name = format!("{}-{}", moves.len(), path.file_name().unwrap_or_default().to_string_lossy());
            let (new, existed, alone) = (file.new.as_ref(), file.old.is_some(), altered.len() == 1);
            moves.push(Move { path, new, existed, stage: stage.clone(), name, alone });
        }
    }
    moves
}

/// Steps 1 to 3.
fn swap(moves: &[Move<'_>]) -> Result<()> {
    let (singles, paired): (Vec<_>, Vec<_>) = moves.iter().partition(|one| one.alone);
    let shared_stages: BTreeSet<_> = paired.iter().map(|one| &one.stage).collect();
    let mut batch = Batch::default();
    for stage in moves.iter().map(|one| stage_beside(&one.path)).collect::<BTreeSet<_>>() {
        batch.create_work_folder(&stage, OPEN_FOLDER)?;
        batch.create_work_folder(&stage.join(NEW), OPEN_FOLDER)?;
    }
    for stage in &shared_stages {
        batch.create_work_folder(&stage.join(OLD), OPEN_FOLDER)?;
        symlink(OLD, stage.join(CURRENT)).map_err(failed("write in", stage))?;
    }
    for one in moves {
        if let Some(new) = one.new {
            batch.create_like(&one.path, &one.staged(NEW), &new.bytes, new.access)?;
        }
        if one.existed && !one.alone {
            duplicate(&mut batch, &one.path, &one.staged(OLD))?;
        }
    }
    batch.sync()?;

    for one in &paired {
        let target = one.staged(CURRENT);
        let target =
            if one.stage == stage_beside(&one.path) { target.strip_prefix(parent(&one.path)).ok() } else { None }
                .unwrap_or(&target);
        put_link(&mut batch, target, &stage_beside(&one.path), &one.path)?;
    }
    batch.sync()?;

    for stage in shared_stages {
        put_link(&mut batch, Path::new(NEW), stage, &stage.join(CURRENT))?;
    }
    for one in singles {
        batch.note(&one.path);
        match one.new {
            Some(_) => batch.rename(&one.staged(NEW), &one.path)?,
            None => fs::remove_file(&one.path).map_err(failed("remove", &one.path))?,
        }
    }
    batch.sync()
}

/// Step 4, for the folders of `paths`. It keeps what the links resolve to, so it also finishes a killed run.
pub(crate) fn clean_up<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let mut stages: BTreeSet<_> = paths.into_iter().map(|path| stage_beside(&LocalDisk.resolve(path))).collect();
    stages.retain(|stage| stage.symlink_metadata().is_ok());
    let mut batch = Batch::default();
    for stage in stages.iter().filter(|stage| !stage.is_symlink()) {
        let folder = parent(stage);
        for entry in fs::read_dir(folder).map_err(failed("read", folder))? {
            let path = entry.map_err(failed("read", folder))?.path();
            if fs::read_link(&path).is_ok_and(|target| disk::is_swap_link(&target)) {
                tracing::debug!("turning the link {} back into a file", path.display());
                replace_link_with_file(&mut batch, &path)?;
            }
        }
    }
    batch.sync()?;
    stages.iter().try_for_each(|stage| disk::remove(stage).map_err(failed("remove", stage)))
}

/// Whether the disk now has what `change` asks for.
fn is_installed(change: &Change) -> bool {
    let bytes = |file: File| file.bytes;
    change.files.iter().all(|file| LocalDisk.read(&file.path).ok().map(bytes) == file.new.clone().map(bytes))
}

impl Move<'_> {
    fn staged(&self, side: &str) -> PathBuf {
        self.stage.join(side).join(&self.name)
    }
}

fn stage_beside(path: &Path) -> PathBuf {
    parent(path).join(SWAP_FOLDER)
}

fn put_link(batch: &mut Batch, target: &Path, stage: &Path, path: &Path) -> Result<()> {
    let temporary = stage.join("link");
    symlink(target, &temporary).map_err(failed("write in", stage))?;
    batch.rename(&temporary, path)
}

/// Turns one of our links into the file that it resolves to.
fn replace_link_with_file(batch: &mut Batch, link: &Path) -> Result<()> {
    if !LocalDisk.exists(link) {
        batch.note(link);
        return fs::remove_file(link).map_err(failed("remove", link));
    }
    let temporary = stage_beside(link).join("file");
    if temporary.symlink_metadata().is_ok() {
        files::remove_if_present(&temporary).map_err(failed("remove", &temporary))?;
    }
    duplicate(batch, &link.canonicalize().map_err(failed("read", link))?, &temporary)?;
    batch.rename(&temporary, link)
}

/// A second name where the file system allows one, which needs no space and no sync. Else a synced copy.
fn duplicate(batch: &mut Batch, from: &Path, to: &Path) -> Result<()> {
    batch.note(to);
    if fs::hard_link(from, to).is_ok() {
        return Ok(());
    }
    let file = LocalDisk.read(from).map_err(|fault: Fault| fault.error())?;
    files::create_like(from, to, &file.bytes, file.access).map_err(failed("write", to))
}
