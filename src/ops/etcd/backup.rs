//! `etcd backup`: stream, verify, name, and only then delete older ones.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::session::EtcdSession;
use super::verify::SnapshotFigures;
use crate::backends::etcd::backups::{self, BackupDir, Draft, SigningFiles};
use crate::etcd::Member;
use crate::etcd::backup::BackupRecord;
use crate::ops::{BlockedBy, Cluster, Operation, Origin, Source};
use crate::support::files;
use crate::support::text::list;
use crate::support::transfer::Transfer;
use crate::{Error, Result};

pub(crate) struct BackupOptions {
    pub(crate) cert_dir: Option<PathBuf>,
    /// By default, the setting `etcd-backup-dir`.
    pub(crate) out_dir: Option<PathBuf>,
    pub(crate) keep: Option<NonZeroUsize>,
    pub(crate) with_keys: bool,
    pub(crate) timeout: Duration,
    pub(crate) dry_run: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct BackupReport {
    #[serde(flatten)]
    pub(crate) origin: Origin,
    pub(crate) dry_run: bool,
    pub(crate) member: String,
    #[serde(flatten)]
    pub(crate) figures: SnapshotFigures,
    pub(crate) with_keys: bool,
    pub(crate) removed: Vec<String>,
    #[serde(skip)]
    pub(crate) error: Option<Error>,
}

impl Cluster {
    pub(crate) fn back_up_etcd(&self, options: &BackupOptions) -> Result<BackupReport> {
        // No block stops it: those are set just when a backup matters most.
        let op = self.begin("etcd backup", BlockedBy::Nothing, options.timeout);
        let state = self.live_state()?;
        let out_dir = options.out_dir.as_ref().or(state.settings.etcd_backup_dir.as_ref()).ok_or_else(|| {
            Error::usage("nothing says where the backup goes").with_hint("add --out-dir DIR, or set etcd-backup-dir")
        })?;
        let out_dir = &files::absolute(out_dir)?;
        let mut session = self.open_etcd(options.cert_dir.clone(), &state)?;
        let group = session.find(self)?;
        let (source, warning) = group.backup_source()?;
        warning.iter().for_each(|warning| op.warn(warning));
        if options.keep.is_some() && group.has_found_damage() {
            op.warn("no older backup is deleted, since this one may have the damage");
        }
        let keep = options.keep.filter(|_| !group.has_found_damage());
        let pki = if options.with_keys { signing_files(&op, &session)? } else { SigningFiles::default() };

        let directory = (!options.dry_run).then(|| BackupDir::lock(out_dir, options.timeout)).transpose()?;
        let (time, older) = (self.clock.now(), backups::list(out_dir)?);
        let surplus = |of: &BackupRecord| keep.map(|keep| of.surplus(&older, keep)).unwrap_or_default();
        let mut record = BackupRecord {
            time,
            of: session.cluster_ids(Some(&group)),
            member: source.name.clone(),
            etcd_version: source.database.as_ref().map(|it| it.version.clone()).unwrap_or_default(),
            revision: source.database.as_ref().map_or(0, |it| it.revision),
            keys: 0,
            bytes: 0,
            sha256: String::new(),
            pki: pki.checksums(),
        };
        let mut report = BackupReport {
            origin: self.origin(Source::Kubernetes),
            dry_run: options.dry_run,
            member: source.name.clone(),
            figures: SnapshotFigures::of(&backups::path_for(out_dir, time), None),
            with_keys: options.with_keys,
            removed: Vec::new(),
            error: None,
        };
        let Some(directory) = directory else {
            return Ok(BackupReport {
                removed: surplus(&record).iter().map(|it| it.to_string_lossy().into()).collect(),
                ..report
            });
        };

        let mut draft = directory.begin()?;
        download(&op, &session, source, &mut draft)?;
        let snapshot = draft.seal()?;
        record.fill_in(&snapshot);
        if record.keys == 0 {
            op.warn("etcd is empty, so this is no backup of the cluster; to get its data back, see `daytwo etcd restore --help`");
        }
        let path = op.step("naming the backup", || directory.publish(draft, &record, &pki))?;
        report.figures = SnapshotFigures::of(&path, Some(&snapshot));

        let pruned = surplus(&record).iter().rev().try_for_each(|old| {
            match op.step(&format!("deleting {}", old.display()), || directory.delete(old))? {
                true => report.removed.push(old.to_string_lossy().into()),
                false => op.warn(&format!("{} is kept, since it holds files that are not daytwo's", old.display())),
            }
            Ok(())
        });
        // A daily entry would push all else out of the history, and the directory is the record of backups.
        Ok(BackupReport { error: op.finish(String::new(), pruned)?, ..report })
    }
}

fn signing_files(op: &Operation<'_>, session: &EtcdSession) -> Result<SigningFiles> {
    let files = session.etcd.signing_files().map_err(|error| {
        error.about("--with-keys").with_hint("run it as root on a control-plane node, or connect with --via-ssh")
    })?;
    if !files.missing().is_empty() {
        op.warn(&format!("the PKI directory has no {}, so neither has the backup", list(files.missing())));
    }
    Ok(files)
}

fn download(op: &Operation<'_>, session: &EtcdSession, source: &Member, draft: &mut Draft) -> Result<()> {
    let (mut download, mut transfer) = (session.etcd.download(source)?, None);
    while let Some(chunk) = download.next_chunk()? {
        op.check_may_go_on("the backup was whole, so none was made")?;
        draft.append(&chunk.bytes.0)?;
        let length = chunk.bytes.0.len() as u64;
        let from = || format!("from {}", source.name);
        transfer
            .get_or_insert_with(|| {
                Transfer::new(&*op.cluster.operator, &from(), chunk.remaining.saturating_add(length))
            })
            .advance(length);
    }
    Ok(())
}
