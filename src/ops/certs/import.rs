//! `certs import`.

use std::path::PathBuf;

use super::answers::{read_request_folder, read_signed};
use super::follow_up::RenewFollowUp;
use super::report::RenewReport;
use super::target::{PkiLocation, PkiTarget};
use super::update::{PkiUpdate, UpdatePlan};
use crate::backends::pki::backup::Cause;
use crate::backends::pki::disk::LocalDisk;
use crate::certs::disk::Depth;
use crate::certs::import::{self, SignedCertificate};
use crate::certs::layout::Leaf;
use crate::certs::renewal::{SkipCode, SkippedCertificate};
use crate::certs::tree::Tree;
use crate::ops::Cluster;
use crate::support::text::list;
use crate::{Error, Result};

pub(crate) struct ImportOptions {
    pub(crate) location: PkiLocation,
    pub(crate) signed: Signed,
    pub(crate) follow_up: RenewFollowUp,
    pub(crate) dry_run: bool,
}

/// Where the signed certificates are.
pub(crate) enum Signed {
    One {
        leaf: Leaf,
        certificate: PathBuf,
        key: Option<PathBuf>,
    },
    /// With no leaf `named`, all that it holds.
    Folder {
        path: PathBuf,
        named: Vec<Leaf>,
    },
    /// One that another node has just signed.
    Given {
        certificate: Box<SignedCertificate>,
        is_named: bool,
    },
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
        let Answers { certificates, unsigned, passed_over } = signed.read(tree)?;
        let certificates = match signed {
            Signed::Given { certificate, .. } => std::slice::from_ref(&**certificate),
            _ => &certificates,
        };
        let import::Plan { changes, new_cas, mut skipped, mut warnings } =
            import::plan(certificates, signed.named(), tree, &LocalDisk, self.clock.now())?;
        let changed = certificates.iter().filter(|one| changes.iter().any(|change| change.of == one.leaf.into()));
        let leaves = changed.map(|one| (one.leaf.into(), Some(one.chain.first.not_after))).collect();
        let waiting =
            |leaf: Leaf| SkippedCertificate::new(leaf, SkipCode::Missing, "no signed certificate matches its key");
        skipped.extend(unsigned.into_iter().map(waiting));
        warnings.extend(passed_over);
        Ok(UpdatePlan { leaves, changes, new_cas, skipped, warnings, ..UpdatePlan::default() })
    }
}

#[derive(Default)]
struct Answers {
    certificates: Vec<SignedCertificate>,
    /// The leaves whose requests are not signed yet.
    unsigned: Vec<Leaf>,
    /// A warning for each file that was not understood.
    passed_over: Vec<String>,
}

impl Signed {
    fn named(&self) -> &[Leaf] {
        match self {
            Self::One { leaf, .. } => std::slice::from_ref(leaf),
            Self::Folder { named, .. } => named,
            Self::Given { certificate, is_named: true } => std::slice::from_ref(&certificate.leaf),
            Self::Given { is_named: false, .. } => &[],
        }
    }

    fn read(&self, tree: &Tree) -> Result<Answers> {
        let folder = match self {
            Self::One { leaf, certificate, key } => {
                let certificates = vec![read_signed(*leaf, certificate, key.as_deref())?];
                return Ok(Answers { certificates, ..Answers::default() });
            }
            Self::Folder { path, .. } => path,
            Self::Given { .. } => return Ok(Answers::default()),
        };
        let (contents, passed_over) = read_request_folder(folder)?;
        let (mut certificates, mut unsigned) = contents.pair(tree)?;
        if let named @ [_, ..] = self.named() {
            certificates.retain(|one| named.contains(&one.leaf));
            unsigned = named.iter().copied().filter(|leaf| certificates.iter().all(|one| one.leaf != *leaf)).collect();
        }
        if certificates.is_empty() {
            let wanted = if self.named().is_empty() { String::new() } else { format!(" for {}", list(self.named())) };
            let error = Error::not_found(format!("there is no signed certificate{wanted} in {}", folder.display()));
            return Err(passed_over
                .iter()
                .fold(error, Error::and)
                .with_hint("put the signed certificates beside the keys that `daytwo certs csr` wrote"));
        }
        Ok(Answers { certificates, unsigned, passed_over })
    }
}
