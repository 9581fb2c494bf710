//! `certs import`.

use std::path::{Path, PathBuf};

use super::follow_up::RenewFollowUp;
use super::report::RenewReport;
use super::target::{PkiLocation, PkiTarget, read_input};
use super::update::{PkiUpdate, UpdatePlan};
use crate::backends::pki::backup::Cause;
use crate::backends::pki::disk::LocalDisk;
use crate::certs::certificate::Chain;
use crate::certs::disk::Depth;
use crate::certs::import::{self, RequestFolder, SignedCertificate};
use crate::certs::key::PrivateKey;
use crate::certs::layout::Leaf;
use crate::certs::renewal::{SkipCode, SkippedCertificate};
use crate::certs::scan;
use crate::certs::tree::Tree;
use crate::ops::Cluster;
use crate::{Error, Result};

pub(crate) struct ImportOptions {
    pub(crate) location: PkiLocation,
    pub(crate) signed: Signed,
    pub(crate) follow_up: RenewFollowUp,
    pub(crate) dry_run: bool,
}

/// Where the signed certificates are.
pub(crate) enum Signed {
    One { leaf: Leaf, certificate: PathBuf, key: Option<PathBuf> },
    Folder(PathBuf),
}

impl Cluster {
    /// Installs certificates that an external CA signed, after checking them all.
    pub(crate) fn import_certificates(&self, options: &ImportOptions) -> Result<RenewReport> {
        let target = self.pki_target(&options.location)?;
        self.import_into(&target, options).map_err(|error| target.flags.add_to_hint(error))
    }

    fn import_into(&self, target: &PkiTarget, options: &ImportOptions) -> Result<RenewReport> {
        let update = PkiUpdate::begin(self, target, Cause::Import, &options.follow_up)?;
        let plan = self.plan_import(&options.signed, &target.observe(Depth::Full)?);
        if options.dry_run {
            return update.dry_run_report(&plan?);
        }

        let mut pki = update.lock(plan)?;
        let tree = target.observe(Depth::Full)?;
        update.clean_up_killed_run(&tree, options.signed.named())?;
        let plan = self.plan_import(&options.signed, &tree)?;
        let mut report = update.install(&mut pki, &plan)?;
        update.follow_up(&mut pki, &mut report);
        update.finish(&pki, report)
    }

    fn plan_import(&self, signed: &Signed, tree: &Tree) -> Result<UpdatePlan> {
        let (certificates, unsigned) = signed.read(tree)?;
        let import::Plan { changes, mut skipped, warnings } =
            import::plan(&certificates, signed.named(), tree, &LocalDisk, self.clock.now())?;
        let changed = certificates.iter().filter(|one| changes.iter().any(|change| change.leaf == one.leaf));
        let leaves = changed.map(|one| (one.leaf, Some(one.chain.first.not_after))).collect();
        let waiting = |leaf| SkippedCertificate::new(leaf, SkipCode::Missing, "no signed certificate matches its key");
        skipped.extend(unsigned.into_iter().map(waiting));
        Ok(UpdatePlan { leaves, changes, skipped, warnings, ..UpdatePlan::default() })
    }
}

impl Signed {
    fn named(&self) -> &[Leaf] {
        if let Self::One { leaf, .. } = self { std::slice::from_ref(leaf) } else { &[] }
    }

    /// The signed certificates, and the leaves whose requests are not signed yet.
    fn read(&self, tree: &Tree) -> Result<(Vec<SignedCertificate>, Vec<Leaf>)> {
        let folder = match self {
            Self::One { leaf, certificate, key } => {
                return Ok((vec![read_signed(*leaf, certificate, key.as_deref())?], Vec::new()));
            }
            Self::Folder(folder) => folder,
        };
        let (certificates, unsigned) = read_request_folder(folder)?.pair(tree)?;
        if certificates.is_empty() {
            return Err(Error::not_found(format!("there is no signed certificate in {}", folder.display()))
                .with_hint("put the signed certificates beside the keys that `daytwo certs csr` wrote"));
        }
        Ok((certificates, unsigned))
    }
}

fn read_signed(leaf: Leaf, certificate: &Path, key: Option<&Path>) -> Result<SignedCertificate> {
    let bytes = read_input(certificate)?;
    let chain = Chain::read(&bytes).map_err(|error| error.about(certificate.display()))?;
    let key = match key {
        Some(path) => Some(read_key(path)?),
        None => PrivateKey::read(&bytes).ok(),
    };
    Ok(SignedCertificate::new(leaf, chain, key))
}

fn read_key(path: &Path) -> Result<PrivateKey> {
    PrivateKey::read(&read_input(path)?).map_err(|fault| Error::failed(format!("{}: {fault}", path.display())))
}

fn read_request_folder(folder: &Path) -> Result<RequestFolder> {
    let mut contents = RequestFolder::default();
    for path in LocalDisk.files_in(folder)? {
        if let Some(leaf) = Leaf::ALL.into_iter().find(|leaf| path.ends_with(format!("{leaf}.key"))) {
            contents.keys.push((leaf, read_key(&path)?));
            continue;
        }
        let bytes = match read_input(&path) {
            Err(_) if !scan::is_named_like_certificates(&path) => continue,
            bytes => bytes?,
        };
        match Chain::read(&bytes) {
            Ok(chain) => contents.chains.push((path, chain)),
            Err(error) if scan::examine(&path, &bytes).error.is_some() => return Err(error.about(path.display())),
            Err(_) => {}
        }
    }
    Ok(contents)
}
