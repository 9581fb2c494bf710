//! `certs check-expiration`.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::site::{PkiLocation, Site, TreeFlags};
use crate::Result;
use crate::backends::pki::disk::LocalDisk;
use crate::backends::pki::pod::StaticPod;
use crate::backends::pki::probe;
use crate::backends::pki::workspace::Workspace;
use crate::certs::check::{CertificateEntry, Judge, ProblemCode};
use crate::certs::layout::Leaf;
use crate::certs::manifest::Address;
use crate::certs::owed::Component;
use crate::certs::tree::{Depth, Disk, Etcd, Tree};
use crate::ops::Cluster;
use crate::support::clock::Deadline;
use crate::support::severity::Severity;

/// A server may take a moment to notice new files.
const PROBE_PATIENCE: Duration = Duration::from_secs(2);
const PROBE_INTERVAL: Duration = Duration::from_millis(100);

/// What [`Cluster::check_certificates`] looks at.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CertificateCheckOptions {
    /// The tree to check.
    pub location: PkiLocation,
    /// An end this near is a warning. 30 days by default.
    pub warn: Duration,
    /// An end this near is critical. 7 days by default.
    pub critical: Duration,
    /// Also compare what the API server and etcd serve with what is on disk.
    pub probe: bool,
    /// Look at `.crt` files alone, which any user may read.
    pub public_only: bool,
    pub(crate) api_server_address: Option<Address>,
    pub(crate) etcd_address: Option<Address>,
}

impl Default for CertificateCheckOptions {
    fn default() -> Self {
        Self {
            location: PkiLocation::default(),
            warn: Judge::WARN,
            critical: Judge::CRITICAL,
            probe: false,
            public_only: false,
            api_server_address: None,
            etcd_address: None,
        }
    }
}

/// The state of every certificate in a tree. It serializes as kubeadm's document, with more keys.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CertificateReport {
    kind: &'static str,
    api_version: &'static str,
    /// The worst status of any entry.
    pub status: Severity,
    /// The directory that was read.
    #[serde(serialize_with = "super::lossy")]
    pub cert_dir: PathBuf,
    /// The leaves that kubeadm manages.
    pub certificates: Vec<CertificateEntry>,
    /// Their CAs.
    pub certificate_authorities: Vec<CertificateEntry>,
    /// Those that kubeadm does not list, such as the kubelet's.
    pub other_certificates: Vec<CertificateEntry>,
    #[serde(skip)]
    pub(crate) flags: TreeFlags,
}

impl CertificateReport {
    /// The entries of all three lists.
    pub fn entries(&self) -> impl Iterator<Item = &CertificateEntry> {
        self.certificates.iter().chain(&self.other_certificates).chain(&self.certificate_authorities)
    }

    /// The entry that expires first.
    pub fn soonest(&self) -> Option<&CertificateEntry> {
        self.entries().filter(|entry| entry.expiration_date.is_some()).min_by_key(|entry| entry.expiration_date)
    }
}

impl Cluster {
    /// Checks each certificate's dates, key and issuer. One bad file costs one entry, never the report.
    ///
    /// A directory with no PKI is [`NotFound`](crate::ErrorKind::NotFound).
    pub fn check_certificates(&self, options: &CertificateCheckOptions) -> Result<CertificateReport> {
        let site = self.site(&options.location)?;
        self.operator.step(&format!("Reading {}", site.folders.certificates.display()));
        self.check_site(&site, options)
    }

    /// The check that `status` shows, or `None` where no PKI directory applies.
    pub(crate) fn certificate_health(&self) -> Result<Option<CertificateReport>> {
        let options = CertificateCheckOptions::default();
        let site = self.site_if_any(&options.location)?;
        let site = site.filter(|site| !site.is_default || LocalDisk.exists(&site.folders.certificates));
        site.map(|site| self.check_site(&site, &options)).transpose()
    }

    fn check_site(&self, site: &Site, options: &CertificateCheckOptions) -> Result<CertificateReport> {
        let tree = site.observe(if options.public_only { Depth::Public } else { Depth::Full })?;
        let judge = Judge { now: self.clock.now(), warn: options.warn, critical: options.critical };
        let owed = Workspace::owed(&site.folders).unwrap_or_else(|error| {
            self.operator.warn(&format!("owed restarts were not checked: {error}"));
            Default::default()
        });
        let (mut certificates, mut other_certificates) = (Vec::new(), Vec::new());
        for &leaf in tree.leaves.keys() {
            let mut entry = judge.leaf(&tree, leaf);
            if let Some(component) = leaf.read_once_by()
                && owed.restarts.get(&component).is_some_and(|then| self.awaits_restart(&site.folders, component, then))
            {
                let message =
                    format!("{component} still runs on the old certificate; run `daytwo certs restart{}`", site.flags);
                entry.add(ProblemCode::RestartOwed, Severity::Warning, message);
            }
            if options.probe {
                self.probe(&mut entry, &tree, leaf, &judge, options);
            }
            let is_unlisted =
                leaf == Leaf::Kubelet || (!tree.manages(leaf.ca()) && tree.etcd == Etcd::DeclaredExternal);
            if is_unlisted { &mut other_certificates } else { &mut certificates }.push(entry);
        }
        let cas = tree.authorities.keys().filter(|ca| tree.manages(**ca));
        let report = CertificateReport {
            kind: "CertificateExpirationInfo",
            api_version: "output.kubeadm.k8s.io/v1alpha3",
            status: Severity::Ok,
            cert_dir: site.folders.certificates.clone(),
            certificates,
            certificate_authorities: cas.map(|ca| judge.ca(&tree, *ca)).collect(),
            other_certificates,
            flags: site.flags.clone(),
        };
        Ok(CertificateReport { status: Severity::worst(report.entries().map(|entry| entry.status)), ..report })
    }

    fn probe(
        &self,
        entry: &mut CertificateEntry,
        tree: &Tree,
        leaf: Leaf,
        judge: &Judge,
        options: &CertificateCheckOptions,
    ) {
        let (component, given) = match leaf {
            Leaf::ApiServer => (Component::ApiServer, &options.api_server_address),
            Leaf::EtcdServer => (Component::Etcd, &options.etcd_address),
            _ => return,
        };
        let Ok(on_disk) = tree.credential(leaf).map(|credential| credential.certificate()) else { return };
        let address = given.clone().unwrap_or_else(|| local_address(tree, component));
        let deadline = Deadline::after(&*self.clock, PROBE_PATIENCE);
        let mut served = probe::served_certificate(&address);
        while served.as_ref() != Ok(on_disk) && deadline.pause(PROBE_INTERVAL) {
            served = probe::served_certificate(&address);
        }
        match served {
            Ok(served) if served == *on_disk => self.operator.step(&format!("{component} at {address} serves {leaf}")),
            Ok(served) => {
                let dates = judge.dates(served.not_before, served.not_after);
                let message = format!(
                    "{component} at {address} serves another certificate, which ends on {}; \
                     run `daytwo certs restart {component}{}`",
                    served.not_after,
                    TreeFlags::of(&options.location)
                );
                entry.add(ProblemCode::NotServed, dates.map_or(Severity::Warning, |problem| problem.status), message);
            }
            Err(error) => {
                entry.add(
                    ProblemCode::ProbeFailed,
                    Severity::Warning,
                    format!("cannot ask {component} at {address}: {error}"),
                );
            }
        }
    }
}

fn local_address(tree: &Tree, component: Component) -> Address {
    if let Ok(Some(pod)) = StaticPod::find(&tree.folders, component) {
        return pod.address();
    }
    if component == Component::Etcd {
        return Address::loopback(Address::ETCD_PORT);
    }
    // These two name this node's own API server, where admin.conf may name a load balancer.
    [Leaf::ControllerManager, Leaf::Scheduler]
        .into_iter()
        .find_map(|leaf| Address::of_url(tree.credential(leaf).ok()?.server()?))
        .unwrap_or(Address::loopback(Address::API_SERVER_PORT))
}
