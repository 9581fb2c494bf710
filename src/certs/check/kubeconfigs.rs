//! The other half of a kubeconfig: whether client-go loads it, and then accepts the API server.

use std::collections::BTreeMap;
use std::path::Path;

use super::entry::CertificateEntry;
use super::inspection::Inspection;
use super::problem::ProblemCode;
use crate::Error;
use crate::certs::certificate::{Certificate, Chain};
use crate::certs::credential::{Credential, unloadable_certificates};
use crate::certs::disk::Fault;
use crate::certs::kubeconfig::{Cluster, Source};
use crate::certs::layout::{Ca, Leaf};
use crate::certs::manifest::Address;
use crate::certs::san::San;
use crate::support::files::parent;
use crate::support::severity::Severity;
use crate::support::text::list;

/// Adds to each kubeconfig's row, and to the API server's. Gives the names that the API server's certificate lacks.
pub(super) fn check(inspection: &Inspection<'_>, entries: &mut BTreeMap<Leaf, CertificateEntry>) -> Vec<San> {
    let mut hosts = Vec::new();
    for (leaf, entry) in entries.iter_mut() {
        let Some((kubeconfig, path)) = inspection.tree.credential(*leaf).ok().and_then(Credential::kubeconfig) else {
            continue;
        };
        match kubeconfig.load() {
            Ok(cluster) if cluster.insecure_skip_tls_verify == Some(true) => {}
            Ok(cluster) => {
                add_ca_data(inspection, entry, cluster, path);
                hosts.extend(host_of(cluster).map(|host| (host, *leaf)));
            }
            Err(cause) => {
                let message = format!("Kubernetes cannot load {}: {cause}", path.display());
                entry.add(ProblemCode::Unloadable, Severity::Critical, message);
            }
        }
    }
    match (entries.get_mut(&Leaf::ApiServer), inspection.tree.credential(Leaf::ApiServer)) {
        (Some(entry), Ok(credential)) => add_missing_sans(entry, credential.certificate(), &hosts),
        _ => Vec::new(),
    }
}

fn add_ca_data(inspection: &Inspection<'_>, entry: &mut CertificateEntry, cluster: &Cluster, kubeconfig: &Path) {
    let Some(source) = cluster.authority() else {
        let message = "it names no CA, so the API server is verified only if the system's own CAs include it";
        return entry.add(ProblemCode::CaData, Severity::Warning, message);
    };
    let trusted = match read_ca_data(inspection, source, kubeconfig) {
        Ok(trusted) => trusted,
        Err(fault) => {
            return entry.add(ProblemCode::CaData, fault.severity(), format!("its CA data: {}", fault.message()));
        }
    };
    let Ok(authority) = inspection.tree.authority(Ca::Kubernetes) else { return };
    // The usual case, and what is wrong with it shows in the rows of the CA and the API server.
    if trusted == authority.bundle {
        return;
    }
    let Some(anchor) = anchor_in(&trusted, &authority.bundle, inspection) else {
        let message = "its CA data does not hold the cluster's CA, so it cannot verify the API server";
        return entry.add(ProblemCode::CaData, Severity::Critical, message);
    };
    if anchor.is_an_altered_root() {
        entry.add(ProblemCode::CaData, Severity::Warning, "the CA in its CA data was altered: its signature is wrong");
    }
    if let Some(problem) = inspection.policy.dates_of(anchor).filter(|_| *anchor != authority.bundle.first) {
        entry.add(ProblemCode::CaData, problem.status, format!("the CA in its CA data: {}", problem.message));
    }
}

fn read_ca_data(inspection: &Inspection<'_>, source: Source<'_>, kubeconfig: &Path) -> Result<Chain, Fault> {
    let (path, bytes) = match source {
        Source::Embedded(data) => {
            (kubeconfig.into(), data.decode().map_err(|cause| Fault::damaged(kubeconfig, cause))?)
        }
        Source::File(name) => {
            let path = inspection.tree.folders.locate(parent(kubeconfig).join(name));
            let bytes = inspection.disk.read(&path)?.bytes;
            (path, bytes)
        }
    };
    let trusted = Chain::read(&bytes).map_err(|cause| Fault::damaged(&path, cause))?;
    unloadable_certificates(&path, &bytes).map_or(Ok(trusted), |cause| Err(Fault::Damaged(Error::failed(cause))))
}

/// The certificate among the `trusted` that makes a client accept the API server.
fn anchor_in<'a>(trusted: &'a Chain, bundle: &'a Chain, inspection: &Inspection<'a>) -> Option<&'a Certificate> {
    let (purposes, now) = (Leaf::ApiServer.purposes(), inspection.policy.now);
    let served = inspection.tree.credential(Leaf::ApiServer).ok().map(|credential| &credential.chain);
    let is_accepted = |chain: &&Chain| {
        chain.best_path_to(bundle, purposes, now).is_some_and(|path| path.rejection(purposes).is_none())
    };
    if let Some(served) = served.filter(is_accepted) {
        let path = served.best_path_to(trusted, purposes, now).filter(|path| path.rejection(purposes).is_none());
        return path?.signers.pop();
    }
    // With no sound certificate of an API server at hand, as on a worker, any CA of the cluster's may be its signer.
    let is_the_cluster_s =
        |ca: &&Certificate| bundle.iter().any(|own| (&own.subject, &own.public_key) == (&ca.subject, &ca.public_key));
    trusted.iter().filter(is_the_cluster_s).max_by_key(|ca| (ca.is_valid_at(now), ca.not_after))
}

fn host_of(cluster: &Cluster) -> Option<San> {
    match cluster.tls_server_name.as_deref().filter(|name| !name.is_empty()) {
        Some(name) => name.parse().ok(),
        None => Address::of_url(cluster.server.as_deref()?)?.host.parse().ok(),
    }
}

fn add_missing_sans(entry: &mut CertificateEntry, certificate: &Certificate, hosts: &[(San, Leaf)]) -> Vec<San> {
    let (sans, mut missing) = (certificate.extensions().unwrap_or_default().sans(), Vec::new());
    for (host, _) in hosts {
        if missing.contains(host) || sans.iter().any(|san| san.covers(host)) {
            continue;
        }
        let clients: Vec<_> = hosts.iter().filter(|(other, _)| other == host).map(|(_, leaf)| *leaf).collect();
        // These two connect to this node. The others may name another one, which has its own certificate.
        let is_local = clients.iter().any(|leaf| leaf.read_once_by().is_some());
        let status = if is_local { Severity::Critical } else { Severity::Warning };
        // That it has none at all has been said.
        if !sans.is_empty() {
            entry.add(ProblemCode::SanMissing, status, format!("it lacks {host}, the server in {}", list(clients)));
        }
        missing.push(host.clone());
    }
    missing
}
