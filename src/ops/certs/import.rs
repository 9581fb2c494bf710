//! `certs import`.

use std::fs;
use std::path::{Path, PathBuf};

use super::apply::{Decision, RenewFollowUp, RenewReport, Run};
use super::site::{PkiLocation, read_input};
use crate::backends::pki::backup::Cause;
use crate::backends::pki::disk::LocalDisk;
use crate::certs::certificate::Chain;
use crate::certs::import::{self, Delivery, Offer};
use crate::certs::key::PrivateKey;
use crate::certs::layout::Leaf;
use crate::certs::renewal::{SkipCode, SkippedCertificate};
use crate::certs::scan;
use crate::ops::Cluster;
use crate::{Error, Result};

pub(crate) struct ImportOptions {
    pub(crate) location: PkiLocation,
    pub(crate) signed: Signed,
    pub(crate) follow_up: RenewFollowUp,
    pub(crate) dry_run: bool,
}

/// Where the CA's answers are.
pub(crate) enum Signed {
    One { leaf: Leaf, certificate: PathBuf, key: Option<PathBuf> },
    Folder(PathBuf),
}

impl Cluster {
    /// Installs certificates that an external CA signed, after checking them all.
    pub(crate) fn import_certificates(&self, options: &ImportOptions) -> Result<RenewReport> {
        let site = self.site(&options.location)?;
        let (follow_up, dry_run) = (&options.follow_up, options.dry_run);
        let is_named = &|leaf| matches!(options.signed, Signed::One { leaf: own, .. } if own == leaf);
        let run = Run { cluster: self, site: &site, cause: Cause::Import, follow_up, dry_run, is_named };
        run.apply(|tree, _| {
            let (offers, unanswered) = match &options.signed {
                Signed::One { leaf, certificate, key } => {
                    (vec![read_offer(*leaf, certificate, key.as_deref())?], Vec::new())
                }
                Signed::Folder(folder) => {
                    let (offers, unanswered) = read_delivery(folder)?.pair(tree)?;
                    if offers.is_empty() {
                        return Err(Error::not_found(format!(
                            "there is no signed certificate in {}",
                            folder.display()
                        ))
                        .with_hint("put the CA's answers beside the keys that `daytwo certs csr` wrote"));
                    }
                    (offers, unanswered)
                }
            };
            let mut plan = import::plan(&offers, is_named, tree, &LocalDisk, self.clock.now())?;
            let changed = offers.iter().filter(|offer| plan.changes.iter().any(|change| change.leaf == offer.leaf));
            let leaves = changed.map(|offer| (offer.leaf, Some(offer.chain.first.not_after))).collect();
            let waiting =
                |leaf| SkippedCertificate::new(leaf, SkipCode::Missing, "no signed certificate matches its key");
            plan.skipped.extend(unanswered.into_iter().map(waiting));
            Ok(Decision {
                leaves,
                changes: plan.changes,
                skipped: plan.skipped,
                warnings: plan.warnings,
                ..Decision::default()
            })
        })
    }
}

fn read_offer(leaf: Leaf, certificate: &Path, key: Option<&Path>) -> Result<Offer> {
    let bytes = read_input(certificate)?;
    let chain = Chain::read(&bytes).map_err(|error| error.about(certificate.display()))?;
    let key = match key {
        Some(path) => Some(read_key(path)?),
        None => PrivateKey::read(&bytes).ok(),
    };
    Ok(Offer::new(leaf, chain, key))
}

fn read_key(path: &Path) -> Result<PrivateKey> {
    PrivateKey::read(&read_input(path)?).map_err(|fault| Error::failed(format!("{}: {fault}", path.display())))
}

fn read_delivery(folder: &Path) -> Result<Delivery> {
    let paths = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.map_err(|cause| Error::io("read", folder, cause))?;
    paths.sort();
    let mut delivery = Delivery::default();
    for path in paths.into_iter().filter(|path| path.is_file()) {
        if let Some(leaf) = Leaf::ALL.into_iter().find(|leaf| path.ends_with(format!("{leaf}.key"))) {
            delivery.keys.push((leaf, read_key(&path)?));
            continue;
        }
        let bytes = match read_input(&path) {
            Err(_) if !scan::is_named_like_certificates(&path) => continue,
            bytes => bytes?,
        };
        match Chain::read(&bytes) {
            Ok(chain) => delivery.chains.push((path, chain)),
            Err(error) if scan::examine(&path, &bytes).error.is_some() => return Err(error.about(path.display())),
            Err(_) => {}
        }
    }
    Ok(delivery)
}
