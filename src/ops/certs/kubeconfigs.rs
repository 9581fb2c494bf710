//! The kubeconfigs that hold copies of a tree's credentials: those given to `--sync-kubeconfig`, and the user's own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::report::RenewReport;
use super::target::PkiTarget;
use crate::backends::pki::backup::Backup;
use crate::backends::pki::disk::{LocalDisk, Revision};
use crate::certs::credential::Credential;
use crate::certs::disk::{Depth, Disk};
use crate::certs::kubeconfig::Kubeconfig;
use crate::certs::layout::Leaf;
use crate::certs::sync::{self, Originals};
use crate::certs::tree::Change;
use crate::ops::Operation;
use crate::support::environment::Environment;
use crate::support::files::{self, Access};
use crate::support::obstacle::Obstacle;
use crate::support::text::{list, shell_word};
use crate::{Error, ErrorKind, Result};

/// A kubeconfig outside the tree, as it was read.
pub(super) struct OtherKubeconfig {
    pub(super) path: PathBuf,
    pub(super) contents: Kubeconfig,
    access: Access,
    revision: Option<Revision>,
}

impl OtherKubeconfig {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let revision = Revision::of(path);
        let file = LocalDisk.read(path).map_err(|fault| fault.error().with_kind(ErrorKind::Failed))?;
        let contents = Kubeconfig::parse(&file.bytes).map_err(|error| error.about(path.display()))?;
        Ok(Self { path: path.into(), contents, access: file.access, revision })
    }

    /// Making keys takes a while, and kubectl may have written the file meanwhile.
    fn read_again_if_changed(&self) -> Result<Option<Self>> {
        let is_same = self.revision.is_some() && self.revision == Revision::of(&self.path);
        (!is_same).then(|| Self::read(&self.path)).transpose()
    }

    pub(super) fn not_updated(&self, dry_run: bool) -> String {
        format!("{} {} updated", self.path.display(), if dry_run { "would not be" } else { "was not" })
    }

    pub(super) fn warn_of_no_copy(&self, op: &Operation<'_>, dry_run: bool) -> Result<()> {
        self.contents.check_letter_case().map_err(|error| error.about(self.not_updated(dry_run)))?;
        op.warn(&format!("{}: it embeds no copy of a certificate from this PKI", self.not_updated(dry_run)));
        Ok(())
    }

    /// `bytes` have new credentials for `users`. A dry run only sees whether they could be written.
    pub(super) fn update(&self, op: &Operation<'_>, bytes: &[u8], users: &[String], dry_run: bool) -> Result<()> {
        let (name, real_path) = (self.path.display(), LocalDisk.resolve(&self.path));
        if let Some(obstacle) = Obstacle::to_replacing(&real_path) {
            return Err(Error::from(obstacle).about(self.not_updated(dry_run)));
        }
        if !dry_run {
            op.step(&format!("updating {name}"), || {
                files::replace(&real_path, bytes, self.access).map_err(|cause| Error::io("write", &self.path, cause))
            })?;
            op.say(&format!("Updated {} in {name}", list(users)));
        }
        Ok(())
    }
}

/// What became of the files where daytwo was started. The keys are those of a single node's report.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LocalKubeconfigs {
    pub(crate) synced: Vec<String>,
    pub(crate) would_sync: Vec<String>,
    pub(crate) stale_kubeconfigs: Vec<String>,
}

impl LocalKubeconfigs {
    /// `sync` gives false for a file that needs no change. One's failure does not keep the others from being tried.
    pub(super) fn sync(
        to_sync: &[OtherKubeconfig],
        dry_run: bool,
        sync: impl Fn(&OtherKubeconfig) -> Result<bool>,
    ) -> (Self, Vec<Error>) {
        let (mut report, mut errors) = (Self::default(), Vec::new());
        for other in to_sync {
            let done = if dry_run { &mut report.would_sync } else { &mut report.synced };
            match other.read_again_if_changed().and_then(|newer| sync(newer.as_ref().unwrap_or(other))) {
                Ok(is_changed) => done.extend(is_changed.then(|| other.path.display().to_string())),
                Err(error) => errors.push(error),
            }
        }
        (report, errors)
    }

    pub(super) fn add_to(self, report: &mut RenewReport) {
        report.synced.extend(self.synced);
        report.would_sync.extend(self.would_sync);
        report.stale_kubeconfigs.extend(self.stale_kubeconfigs);
    }
}

pub(super) struct OtherKubeconfigs<'a> {
    pub(super) op: &'a Operation<'a>,
    pub(super) target: &'a PkiTarget,
    pub(super) to_sync: &'a [OtherKubeconfig],
    /// The operator is on another machine.
    pub(super) is_remote: bool,
}

impl OtherKubeconfigs<'_> {
    /// Syncs those that were given, and warns of the user's own. A dry run gives the changes that it has `planned`.
    pub(super) fn follow(&self, report: &mut RenewReport, planned: &[Change]) -> Vec<Error> {
        let own = if report.renewed.is_empty() { Vec::new() } else { self.own_not_given() };
        if own.is_empty() && self.to_sync.is_empty() {
            return Vec::new();
        }
        let originals = match self.originals(report, planned) {
            Ok(originals) => originals,
            Err(error) => return vec![error],
        };
        // Stopping here would leave the user without the credentials to look into the matter.
        let sync = |other: &OtherKubeconfig| self.op.uninterrupted(|| self.sync(other, &originals, report.dry_run));
        let (synced, errors) = LocalKubeconfigs::sync(self.to_sync, report.dry_run, sync);
        synced.add_to(report);
        own.iter().for_each(|other| self.warn_if_left_behind(other, &originals, report));
        errors
    }

    fn originals(&self, report: &RenewReport, planned: &[Change]) -> Result<Originals> {
        let backups = Backup::list(&self.target.folders).unwrap_or_default();
        let copies = backups.iter().flat_map(Backup::copies);
        let former = copies.filter_map(|(leaf, file)| Some((leaf, sync::certificate_in(&file)?)));
        let new_files = planned.iter().flat_map(|change| &change.files).filter_map(|file| file.new.as_ref());
        Ok(Originals {
            tree: self.target.observe(Depth::Full)?,
            changed: report.renewed.iter().filter_map(|name| Leaf::named(name).ok()).collect(),
            former: former.collect(),
            incoming: report.dry_run.then(|| new_files.filter_map(|file| sync::certificate_in(&file.bytes)).collect()),
        })
    }

    /// False when the file needs no change.
    fn sync(&self, other: &OtherKubeconfig, originals: &Originals, dry_run: bool) -> Result<bool> {
        let synced = originals.sync(&other.contents).map_err(|error| error.about(other.path.display()))?;
        if !synced.has_copy {
            other.warn_of_no_copy(self.op, dry_run)?;
        }
        if synced.updated.is_empty() {
            return Ok(false);
        }
        other.update(self.op, &synced.bytes, &synced.updated, dry_run).map(|()| true)
    }

    fn own_not_given(&self) -> Vec<OtherKubeconfig> {
        let of_tree = Leaf::ALL.into_iter().flat_map(|leaf| leaf.location(&self.target.folders).files());
        let of_tree: BTreeSet<_> = of_tree.map(|path| LocalDisk.resolve(&path)).collect();
        let mut own = own_beside(&self.op.cluster.environment, self.to_sync, &[]);
        own.retain(|other| !of_tree.contains(&LocalDisk.resolve(&other.path)));
        own
    }

    fn warn_if_left_behind(&self, other: &OtherKubeconfig, originals: &Originals, report: &mut RenewReport) {
        let leaves = originals.left_behind_in(&other.contents);
        let Some(first) = leaves.first() else { return };
        let (name, leaves) = (other.path.display(), list(&leaves));
        let flag = format!("--sync-kubeconfig {}", shell_word(&other.path.to_string_lossy()));
        let has_expired = |credential: &Credential| credential.certificate().not_after <= self.op.cluster.clock.now();
        let message = if report.dry_run {
            format!("{name} would keep the old credentials of {leaves}; to update it too, add `{flag}`")
        } else {
            // A rollback may have brought back one that has expired.
            let renew_and = if originals.tree.credential(*first).is_ok_and(has_expired) { "renew and " } else { "" };
            let with_sudo = if self.op.cluster.environment.is_under_sudo() { " with sudo" } else { "" };
            let how = if self.is_remote { " on that node" } else { with_sudo };
            format!(
                "{name} still holds the old credentials of {leaves}; to {renew_and}update it, run \
                 `daytwo certs renew {first} --if-expires-within 0s {flag}{}`{how}",
                self.target.flags
            )
        };
        self.op.warn(&message);
        report.stale_kubeconfigs.push(name.to_string());
    }
}

/// The user's own and the `also_own`, less those that were `given`. Nobody asked for them to be read, so one that
/// cannot be is passed over.
pub(super) fn own_beside(
    environment: &Environment,
    given: &[OtherKubeconfig],
    also_own: &[PathBuf],
) -> Vec<OtherKubeconfig> {
    let mut seen: BTreeSet<_> = given.iter().map(|other| LocalDisk.resolve(&other.path)).collect();
    let own = own_kubeconfigs(environment).into_iter().chain(also_own.iter().cloned());
    let own = own.filter(|path| seen.insert(LocalDisk.resolve(path)));
    own.filter_map(|path| OtherKubeconfig::read(&files::absolute(&path).ok()?).ok()).collect()
}

/// The files that kubectl reads for this user, and for the one who called `sudo`.
fn own_kubeconfigs(environment: &Environment) -> Vec<PathBuf> {
    let in_home = |home: PathBuf| home.join(".kube/config");
    let own: Vec<_> = match environment.path("KUBECONFIG") {
        Some(paths) => std::env::split_paths(&paths).collect(),
        None => environment.path("HOME").map(in_home).into_iter().collect(),
    };
    own.into_iter().chain(environment.home_of_sudo_user().map(in_home)).collect()
}
