//! `certs check-expiration`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::probes::Probes;
use super::target::{PkiLocation, PkiTarget, TreeFlags};
use crate::Result;
use crate::backends::pki::disk::LocalDisk;
use crate::backends::pki::rotation::RotationRecord;
use crate::backends::pki::workspace::Workspace;
use crate::certs::check::advice::Advice;
use crate::certs::check::{CertificateEntry, ExpiryPolicy, Findings, ProblemCode};
use crate::certs::disk::{Depth, Disk};
use crate::certs::layout::Leaf;
use crate::certs::manifest::Address;
use crate::certs::readers::Readers;
use crate::certs::tree::{Etcd, Tree};
use crate::ops::Cluster;
use crate::support::severity::Severity;

/// What [`Cluster::check_certificates`] looks at.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct CertificateCheckOptions {
    /// The PKI to check.
    pub location: PkiLocation,
    /// Warn when a certificate expires within this time. 30 days by default.
    pub warn: Duration,
    /// A certificate that expires within this time is critical. 7 days by default.
    pub critical: Duration,
    /// Also compare what the API server and etcd serve with what is on disk, and judge the certificate that the API
    /// server makes for itself.
    pub probe: bool,
    /// Check only the `.crt` files, which any user may read.
    pub public_only: bool,
    pub(crate) api_server_address: Option<Address>,
    pub(crate) etcd_address: Option<Address>,
}

impl Default for CertificateCheckOptions {
    fn default() -> Self {
        Self {
            location: PkiLocation::default(),
            warn: ExpiryPolicy::WARN,
            critical: ExpiryPolicy::CRITICAL,
            probe: false,
            public_only: false,
            api_server_address: None,
            etcd_address: None,
        }
    }
}

/// The state of every certificate in a PKI. It serializes as kubeadm's document, with more keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CertificateReport {
    kind: String,
    api_version: String,
    /// The worst status of any entry.
    pub status: Severity,
    /// The directory that was read.
    #[serde(serialize_with = "super::lossy")]
    pub cert_dir: PathBuf,
    /// The certificates that kubeadm manages.
    pub certificates: Vec<CertificateEntry>,
    /// Their CAs.
    pub certificate_authorities: Vec<CertificateEntry>,
    /// Those that kubeadm does not list, such as the kubelet's.
    pub other_certificates: Vec<CertificateEntry>,
    #[serde(skip)]
    pub(crate) flags: TreeFlags,
    #[serde(skip)]
    pub(crate) advice: Vec<Advice>,
}

impl CertificateReport {
    /// The entries of all three lists.
    pub fn entries(&self) -> impl Iterator<Item = &CertificateEntry> {
        self.certificates.iter().chain(&self.other_certificates).chain(&self.certificate_authorities)
    }

    /// The entry that expires first, of those that some peer verifies.
    pub fn soonest(&self) -> Option<&CertificateEntry> {
        let dated = self.entries().filter(|entry| entry.expiration_date.is_some() && !entry.unverified);
        dated.min_by_key(|entry| entry.expiration_date)
    }
}

impl Cluster {
    /// Checks each certificate's dates, key and issuer. A bad file is a problem in its own entry, and not an error.
    ///
    /// A directory with no PKI is [`NotFound`](crate::ErrorKind::NotFound).
    pub fn check_certificates(&self, options: &CertificateCheckOptions) -> Result<CertificateReport> {
        let target = self.pki_target(&options.location)?;
        self.operator.step(&format!("Reading {}", target.folders.certificates.display()));
        self.check_target(&target, options, false)
    }

    /// The check that `status` shows, or `None` where no PKI directory applies.
    pub(crate) fn certificate_health(&self) -> Result<Option<CertificateReport>> {
        let options = CertificateCheckOptions::default();
        let target = self.pki_target_if_any(&options.location)?;
        let target = target.filter(|target| !target.is_default || LocalDisk.exists(&target.folders.certificates));
        target.map(|target| self.check_target(&target, &options, false)).transpose()
    }

    pub(super) fn check_target(
        &self,
        target: &PkiTarget,
        options: &CertificateCheckOptions,
        is_one_of_many: bool,
    ) -> Result<CertificateReport> {
        let tree = target.observe(if options.public_only { Depth::Public } else { Depth::Full })?;
        let policy = ExpiryPolicy { now: self.clock.now(), warn: options.warn, critical: options.critical };
        let mut findings = Findings::of(&tree, &LocalDisk, &target.config, policy);
        let advice = findings.advice(&tree, &LocalDisk, policy.now, is_one_of_many);
        self.add_owed_restarts(target, &tree, &mut findings.leaves);
        self.add_rotation(&tree, &mut findings);
        if options.probe {
            let (api_server, etcd) = (options.api_server_address.as_ref(), options.etcd_address.as_ref());
            let probes = Probes { cluster: self, tree: &tree, policy, flags: &target.flags, api_server, etcd };
            probes.add_to(&mut findings)?;
        }
        let (mut certificates, mut other_certificates) = (Vec::new(), Vec::new());
        for (leaf, entry) in findings.leaves {
            let is_unlisted =
                leaf == Leaf::Kubelet || (!tree.manages(leaf.ca()) && tree.etcd == Etcd::DeclaredExternal);
            if is_unlisted { &mut other_certificates } else { &mut certificates }.push(entry);
        }
        other_certificates.extend(findings.kubelet_serving.into_iter().chain(findings.others));
        let report = CertificateReport {
            kind: "CertificateExpirationInfo".into(),
            api_version: "output.kubeadm.k8s.io/v1alpha3".into(),
            status: Severity::Ok,
            cert_dir: target.folders.certificates.clone(),
            certificates,
            certificate_authorities: findings.cas.into_values().collect(),
            other_certificates,
            flags: target.flags.clone(),
            advice,
        };
        Ok(CertificateReport { status: Severity::worst(report.entries().map(|entry| entry.status)), ..report })
    }

    fn add_rotation(&self, tree: &Tree, findings: &mut Findings) {
        let rotation = RotationRecord::under_way(tree).unwrap_or_else(|error| {
            self.operator.warn(&format!("not checked whether a rotation is under way: {error}"));
            None
        });
        let Some(rotation) = rotation else { return };
        let message = format!("{}; see `daytwo certs ca rotate status`", rotation.describe());
        // sa has no row, so it is told in that of the API server, which signs with it.
        let of_tokens = findings.leaves.get_mut(&Leaf::ApiServer).filter(|_| rotation.cas.is_empty());
        let of_cas = findings.cas.iter_mut().filter(|(ca, _)| rotation.cas.contains_key(ca)).map(|(_, entry)| entry);
        of_cas.chain(of_tokens).for_each(|entry| entry.add(ProblemCode::RotationUnderWay, Severity::Warning, &message));
    }

    fn add_owed_restarts(&self, target: &PkiTarget, tree: &Tree, entries: &mut BTreeMap<Leaf, CertificateEntry>) {
        let pending = Workspace::pending(&target.folders).unwrap_or_else(|error| {
            self.operator.warn(&format!("pending restarts were not checked: {error}"));
            Default::default()
        });
        for pod in self.restarts_owed(&target.folders, &pending) {
            for leaf in Readers::new(&target.folders, &tree.manifests).leaves_of(&pod) {
                let Some(entry) = entries.get_mut(&leaf) else { continue };
                let state = if leaf.is_kubeconfig() { "still uses the old certificate" } else { "is owed a restart" };
                let message = format!("{pod} {state}; run `daytwo certs restart{}`", target.flags);
                entry.add(ProblemCode::RestartOwed, Severity::Warning, message);
            }
        }
    }
}
