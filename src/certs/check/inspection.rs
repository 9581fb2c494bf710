//! The checks that every CA and every leaf gets.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::entry::CertificateEntry;
use super::policy::ExpiryPolicy;
use super::problem::ProblemCode;
use crate::certs::certificate::{Certificate, Chain, Signature};
use crate::certs::credential::Credential;
use crate::certs::disk::{Depth, Disk, Fault};
use crate::certs::extensions::Purpose;
use crate::certs::layout::{Ca, Leaf};
use crate::certs::manifest::Manifest;
use crate::certs::pod::Component;
use crate::certs::tree::Tree;
use crate::support::files::parent;
use crate::support::severity::Severity;

pub(super) struct Inspection<'a> {
    pub(super) tree: &'a Tree,
    pub(super) disk: &'a dyn Disk,
    pub(super) policy: ExpiryPolicy,
    pub(super) cas: BTreeMap<Ca, CertificateEntry>,
    /// Their flags say which other files matter.
    pub(super) api_server: Option<&'a Manifest>,
    pub(super) etcd: Option<&'a Manifest>,
}

/// The CAs that a certificate's peers trust.
pub(super) struct Trusted<'a> {
    pub(super) name: &'a str,
    pub(super) bundle: &'a Chain,
    /// The CA whose dates have been judged already.
    pub(super) judged: Option<&'a Certificate>,
}

impl<'a> Inspection<'a> {
    pub(super) fn new(tree: &'a Tree, disk: &'a dyn Disk, policy: ExpiryPolicy) -> Self {
        let cas = tree.authorities.keys().map(|ca| (*ca, ca_entry(tree, *ca, &policy))).collect();
        let [api_server, etcd] = [Component::ApiServer, Component::Etcd].map(|it| tree.manifests.of(it));
        Self { tree, disk, policy, cas, api_server, etcd }
    }

    /// Where the file is that a setting names. `None` for one that a copy of the tree was made without.
    pub(super) fn locate(&self, named: impl AsRef<Path>) -> Option<PathBuf> {
        let (folders, is_named) = (&self.tree.folders, !named.as_ref().as_os_str().is_empty());
        let path = folders.locate(named);
        let is_expected =
            || path.starts_with(&folders.certificates) || (folders.holds(&path) && self.disk.exists(parent(&path)));
        (is_named && (!folders.is_a_copy() || is_expected() || self.disk.exists(&path))).then_some(path)
    }

    /// The same, for the file that a pod's `flag` names.
    pub(super) fn file_of(&self, pod: &Manifest, flag: &str) -> Option<PathBuf> {
        self.locate(pod.on_host(pod.flag(flag)?))
    }

    /// `--public-only` looks at `.crt` files alone.
    pub(super) fn covers(&self, certificates: &Path) -> bool {
        self.tree.depth == Depth::Full || certificates.extension().is_some_and(|ending| ending == "crt")
    }

    pub(super) fn is_same_file(&self, one: &Path, other: &Path) -> bool {
        one == other || self.disk.resolve(one) == self.disk.resolve(other)
    }

    pub(super) fn leaf(&self, leaf: Leaf) -> CertificateEntry {
        let ca = leaf.ca();
        let mut entry = match self.tree.credential(leaf) {
            Ok(credential) => {
                let mut entry = self.loaded(leaf.name(), credential);
                self.add_ca(&mut entry, ca, credential, leaf.purposes());
                entry
            }
            Err(Fault::Absent(_)) if self.tree.may_lack(leaf, self.disk) => {
                CertificateEntry { missing: true, ..CertificateEntry::new(leaf.name()) }
            }
            Err(fault) => CertificateEntry::faulty(leaf.name(), &fault),
        };
        if !entry.missing {
            entry.ca_name = Some(ca.name().into());
            entry.externally_managed = self.tree.is_external(ca);
        }
        entry
    }

    /// A row with all that the holder's own files show.
    pub(super) fn loaded(&self, name: &str, credential: &Credential) -> CertificateEntry {
        let mut entry = CertificateEntry::dated(name, credential.certificate(), &self.policy);
        match &credential.unloadable {
            Some(cause) => entry.add(ProblemCode::Unloadable, Severity::Critical, cause),
            None => entry.add_key(&credential.key),
        }
        entry
    }

    pub(super) fn add_path(
        &self,
        entry: &mut CertificateEntry,
        credential: &Credential,
        purposes: &[Purpose],
        trusted: &Trusted<'_>,
    ) {
        let Some(path) = credential.chain.best_path_to(trusted.bundle, purposes, self.policy.now) else {
            let (ca, issuer) = (trusted.name, &credential.certificate().issuer);
            let message = format!("its CA ({ca}) did not issue it; its issuer is {issuer}");
            return entry.add(ProblemCode::WrongIssuer, Severity::Critical, message);
        };
        if let Some(rejection) = path.rejection(purposes) {
            entry.add(ProblemCode::Rejected, Severity::Critical, rejection);
        } else if path.weakest == Signature::Unknown {
            entry.add(ProblemCode::IssuerNotChecked, Severity::Ok, "signature not checked: unsupported algorithm");
        }
        for signer in path.signers.into_iter().filter(|signer| Some(*signer) != trusted.judged) {
            if let Some(problem) = self.policy.dates_of(signer) {
                let message = format!("its issuer, {}: {}", signer.subject, problem.message);
                entry.add(ProblemCode::CaProblem, problem.status, message);
            }
        }
        let has_no_san = || credential.certificate().extensions().is_ok_and(|own| own.sans().is_empty());
        if purposes.contains(&Purpose::Server) && has_no_san() {
            entry.add(ProblemCode::SanMissing, Severity::Critical, "it has no SAN, and Kubernetes ignores the CN");
        }
    }

    /// A leaf is no better than its CA.
    fn add_ca(&self, entry: &mut CertificateEntry, ca: Ca, credential: &Credential, purposes: &[Purpose]) {
        let authority = self.tree.authority(ca);
        if !self.tree.manages(ca) && matches!(authority, Err(Fault::Absent(_))) {
            return;
        }
        if let Some(worst) = self.cas.get(&ca).and_then(CertificateEntry::worst_problem) {
            entry.add(ProblemCode::CaProblem, worst.status, format!("its CA ({ca}): {}", worst.message));
        }
        if let Ok(authority) = authority {
            let bundle = &authority.bundle;
            let trusted = Trusted { name: ca.name(), bundle, judged: Some(&bundle.first) };
            self.add_path(entry, credential, purposes, &trusted);
        }
    }
}

fn ca_entry(tree: &Tree, ca: Ca, policy: &ExpiryPolicy) -> CertificateEntry {
    let authority = match tree.authority(ca) {
        Ok(authority) => authority,
        Err(fault) => return CertificateEntry::faulty(ca.name(), &fault),
    };
    let certificate = &authority.bundle.first;
    let mut entry = CertificateEntry::dated(ca.name(), certificate, policy);
    entry.externally_managed = authority.is_external();
    if let Some(cause) = &authority.unloadable {
        entry.add(ProblemCode::Unloadable, Severity::Critical, cause);
    }
    match &authority.unloadable_key {
        // The controller manager signs with this one. The other two keys are needed only for a renewal.
        Some(cause) if ca == Ca::Kubernetes => entry.add(ProblemCode::Unloadable, Severity::Critical, cause),
        Some(cause) => entry.add(ProblemCode::Unloadable, Severity::Warning, cause),
        None if entry.externally_managed => {}
        None => entry.add_key(&authority.key),
    }
    if certificate.is_an_altered_root() {
        entry.add(ProblemCode::Damaged, Severity::Warning, "its own signature does not verify, so it was altered");
    }
    // Kubernetes stops at the first CA that it trusts. curl and Python go on to the root.
    for ancestor in authority.bundle.ancestors() {
        if let Some(problem) = policy.dates_of(ancestor) {
            let message = format!("its issuer, {}, which clients other than Go's verify too", ancestor.subject);
            entry.add(ProblemCode::CaProblem, Severity::Warning, format!("{message}: {}", problem.message));
        }
    }
    entry
}
