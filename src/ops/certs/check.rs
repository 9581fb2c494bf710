//! `certs check-expiration`.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::target::{PkiLocation, PkiTarget, TreeFlags};
use crate::backends::pki::disk::LocalDisk;
use crate::backends::pki::pod::StaticPod;
use crate::backends::pki::probe;
use crate::backends::pki::workspace::Workspace;
use crate::certs::check::advice::Advice;
use crate::certs::check::{CertificateEntry, ExpiryPolicy, Findings, ProblemCode};
use crate::certs::disk::{Depth, Disk};
use crate::certs::layout::{Component, Leaf};
use crate::certs::manifest::Address;
use crate::certs::tree::{Etcd, Tree};
use crate::ops::Cluster;
use crate::support::severity::Severity;
use crate::support::wait::Poll;
use crate::{Error, Result};

/// A server may take a moment to notice new files.
const PROBE_TIMEOUT: Duration = Duration::from_secs(2);
const PROBE_INTERVAL: Duration = Duration::from_millis(100);

/// What [`Cluster::check_certificates`] looks at.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CertificateCheckOptions {
    /// The PKI to check.
    pub location: PkiLocation,
    /// Warn when a certificate expires within this time. 30 days by default.
    pub warn: Duration,
    /// A certificate that expires within this time is critical. 7 days by default.
    pub critical: Duration,
    /// Also compare what the API server and etcd serve with what is on disk.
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
        self.check_target(&target, options)
    }

    /// The check that `status` shows, or `None` where no PKI directory applies.
    pub(crate) fn certificate_health(&self) -> Result<Option<CertificateReport>> {
        let options = CertificateCheckOptions::default();
        let target = self.pki_target_if_any(&options.location)?;
        let target = target.filter(|target| !target.is_default || LocalDisk.exists(&target.folders.certificates));
        target.map(|target| self.check_target(&target, &options)).transpose()
    }

    fn check_target(&self, target: &PkiTarget, options: &CertificateCheckOptions) -> Result<CertificateReport> {
        let tree = target.observe(if options.public_only { Depth::Public } else { Depth::Full })?;
        let policy = ExpiryPolicy { now: self.clock.now(), warn: options.warn, critical: options.critical };
        let pending = Workspace::pending(&target.folders).unwrap_or_else(|error| {
            self.operator.warn(&format!("pending restarts were not checked: {error}"));
            Default::default()
        });
        let findings = Findings::of(&tree, &LocalDisk, &target.config, policy);
        let advice = findings.advice(&tree, &LocalDisk, policy.now);
        let (mut certificates, mut other_certificates) = (Vec::new(), Vec::new());
        for (leaf, mut entry) in findings.leaves {
            if let Some(component) = leaf.read_once_by()
                && self.is_restart_pending(&target.folders, &pending, component)
            {
                let message =
                    format!("{component} still uses the old certificate; run `daytwo certs restart{}`", target.flags);
                entry.add(ProblemCode::RestartOwed, Severity::Warning, message);
            }
            if options.probe {
                self.probe(&mut entry, &tree, leaf, &policy, options)?;
            }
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

    fn probe(
        &self,
        entry: &mut CertificateEntry,
        tree: &Tree,
        leaf: Leaf,
        policy: &ExpiryPolicy,
        options: &CertificateCheckOptions,
    ) -> Result<()> {
        self.check_not_interrupted()?;
        let (component, given) = match leaf {
            Leaf::ApiServer => (Component::ApiServer, &options.api_server_address),
            Leaf::EtcdServer => (Component::Etcd, &options.etcd_address),
            _ => return Ok(()),
        };
        let Ok(on_disk) = tree.credential(leaf).map(|credential| credential.certificate()) else { return Ok(()) };
        let address = given.clone().unwrap_or_else(|| local_address(tree, component));
        let mut served = Err(Error::failed("it was not asked"));
        let wait = self
            .waiter()
            .wait(format!("{component} at {address} to serve the current {leaf} certificate"), PROBE_TIMEOUT);
        // After a timeout, the last answer is the finding.
        let _ = wait.every(PROBE_INTERVAL).until(|| {
            served = probe::served_certificate(&address);
            Ok(match &served {
                Ok(served) if served == on_disk => Poll::Ready(()),
                Ok(_) => Poll::Pending("it serves a different certificate".into()),
                Err(error) => Poll::Pending(error.to_string()),
            })
        });
        self.check_not_interrupted()?;
        match served {
            Ok(served) if served == *on_disk => {
                self.operator.step(&format!("{component} at {address} serves the current {leaf} certificate"))
            }
            Ok(served) => {
                let dates = policy.dates(served.not_before, served.not_after);
                let message = format!(
                    "{component} at {address} serves a different certificate, which expires on {}; \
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
                    format!("cannot probe {component} at {address}: {error}"),
                );
            }
        }
        Ok(())
    }

    /// Ctrl-C cuts a probe's retries short, and may break its connection. What it saw is then no finding.
    fn check_not_interrupted(&self) -> Result<()> {
        if self.interrupt.is_raised() {
            return Err(Error::incomplete("interrupted while probing the servers, so the check has no result")
                .with_hint("run the same command again"));
        }
        Ok(())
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
