//! `certs check-expiration --probe`: what the running servers present.

use std::time::Duration;

use super::target::TreeFlags;
use crate::backends::pki::pod::StaticPod;
use crate::backends::pki::probe::{self, LOOPBACK_NAME};
use crate::certs::check::{CertificateEntry, ExpiryPolicy, Findings, ProblemCode};
use crate::certs::layout::Leaf;
use crate::certs::manifest::Address;
use crate::certs::pod::Component;
use crate::certs::tree::Tree;
use crate::ops::Cluster;
use crate::support::severity::Severity;
use crate::support::wait::Poll;
use crate::{Error, Result};

/// A server may take a moment to notice new files.
const PROBE_TIMEOUT: Duration = Duration::from_secs(2);
const PROBE_INTERVAL: Duration = Duration::from_millis(100);

pub(super) struct Probes<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) tree: &'a Tree,
    pub(super) policy: ExpiryPolicy,
    pub(super) flags: &'a TreeFlags,
    /// The addresses that were given. By default, the manifests name them.
    pub(super) api_server: Option<&'a Address>,
    pub(super) etcd: Option<&'a Address>,
}

impl Probes<'_> {
    pub(super) fn add_to(&self, findings: &mut Findings) -> Result<()> {
        for (leaf, component) in [(Leaf::ApiServer, Component::ApiServer), (Leaf::EtcdServer, Component::Etcd)] {
            let Some(entry) = findings.leaves.get_mut(&leaf) else { continue };
            self.check_not_interrupted()?;
            self.compare(entry, leaf, component)?;
            if component == Component::ApiServer && !entry.has(ProblemCode::ProbeFailed) {
                findings.others.extend(self.loopback(entry));
            }
        }
        self.check_not_interrupted()
    }

    fn compare(&self, entry: &mut CertificateEntry, leaf: Leaf, component: Component) -> Result<()> {
        let Ok(on_disk) = self.tree.credential(leaf).map(|credential| credential.certificate()) else { return Ok(()) };
        let address = self.address(component);
        let mut served = Err(Error::failed("it was not asked"));
        let what = format!("{component} at {address} to serve the current {leaf} certificate");
        // After a timeout, the last answer is the finding.
        let _ = self.cluster.waiter().wait(what, PROBE_TIMEOUT).every(PROBE_INTERVAL).until(|| {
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
                self.cluster.operator.step(&format!("{component} at {address} serves the current {leaf} certificate"))
            }
            Ok(served) => {
                let dates = self.policy.dates(served.not_before, served.not_after);
                let message = format!(
                    "{component} at {address} serves a different certificate, which expires on {}; {}",
                    served.not_after,
                    self.how_to_restart(component)
                );
                entry.add(ProblemCode::NotServed, dates.map_or(Severity::Warning, |problem| problem.status), message);
            }
            Err(error) => {
                let message = format!("cannot probe {component} at {address}: {error}");
                entry.add(ProblemCode::ProbeFailed, Severity::Warning, message);
            }
        }
        Ok(())
    }

    /// The row of the certificate that the API server made for itself. A failure to get it goes in `api_server`'s.
    fn loopback(&self, api_server: &mut CertificateEntry) -> Option<CertificateEntry> {
        let address = self.address(Component::ApiServer);
        let certificate = probe::loopback_certificate(&address).unwrap_or_else(|error| {
            let message = format!("cannot probe {LOOPBACK_NAME} at {address}: {error}");
            api_server.add(ProblemCode::ProbeFailed, Severity::Warning, message);
            None
        })?;
        let mut entry = CertificateEntry::dated(LOOPBACK_NAME, &certificate, &self.policy);
        for problem in &mut entry.problems {
            let next = self.how_to_restart(Component::ApiServer);
            problem.message = format!("{}; the API server makes a new one when it starts, so {next}", problem.message);
        }
        Some(entry)
    }

    fn how_to_restart(&self, component: Component) -> String {
        if StaticPod::exists(&self.tree.folders, &component.into()) {
            return format!("run `daytwo certs restart {component}{}`", self.flags);
        }
        format!("restart {component}, which has no static pod here")
    }

    fn address(&self, component: Component) -> Address {
        let given = if component == Component::Etcd { self.etcd } else { self.api_server };
        let of_manifest = || StaticPod::find(&self.tree.folders, &component.into()).ok()??.manifest.address();
        if let Some(address) = given.cloned().or_else(of_manifest) {
            return address;
        }
        if component == Component::Etcd {
            return Address::loopback(Address::ETCD_PORT);
        }
        // These two name this node's own API server, where admin.conf may name a load balancer.
        [Leaf::ControllerManager, Leaf::Scheduler]
            .into_iter()
            .find_map(|leaf| Address::of_url(self.tree.credential(leaf).ok()?.server()?))
            .unwrap_or(Address::loopback(Address::API_SERVER_PORT))
    }

    /// Ctrl-C cuts a probe's retries short, and may break its connection. What it saw is then no finding.
    fn check_not_interrupted(&self) -> Result<()> {
        if self.cluster.interrupt.is_raised() {
            return Err(Error::incomplete("interrupted while probing the servers, so the check has no result")
                .with_hint("run the same command again"));
        }
        Ok(())
    }
}
