//! The other half of a kubeconfig: whether client-go loads it, and then accepts the API server.

use std::collections::BTreeMap;
use std::path::Path;

use super::entry::CertificateEntry;
use super::inspection::{Inspection, Trusted};
use super::peers;
use super::problem::ProblemCode;
use super::substitutes::{Substitute, served_to};
use crate::certs::certificate::{Certificate, Chain};
use crate::certs::config::{first_network, service_address};
use crate::certs::credential::Credential;
use crate::certs::disk::Fault;
use crate::certs::kubeconfig::{Cluster, Kubeconfig, Source};
use crate::certs::layout::{Ca, Leaf};
use crate::certs::manifest::Address;
use crate::certs::san::San;
use crate::support::files::parent;
use crate::support::severity::Severity;
use crate::support::text::list;
use crate::{Error, Result};

/// Adds to each kubeconfig's row, and to the API server's. Gives the names that the API server's certificate lacks.
pub(super) fn check(
    inspection: &Inspection<'_>,
    entries: &mut BTreeMap<Leaf, CertificateEntry>,
    substitutes: &mut [Substitute],
) -> Vec<San> {
    let mut hosts = Vec::new();
    for (leaf, entry) in entries.iter_mut() {
        let Some((kubeconfig, path)) = inspection.tree.credential(*leaf).ok().and_then(Credential::kubeconfig) else {
            continue;
        };
        let cluster = match load(inspection, kubeconfig, path) {
            Ok(cluster) if cluster.insecure_skip_tls_verify == Some(true) => continue,
            Ok(cluster) => cluster,
            Err(cause) => {
                let message = format!("Kubernetes cannot load {}: {cause}", path.display());
                entry.add(ProblemCode::Unloadable, Severity::Critical, message);
                continue;
            }
        };
        let (trusted, host) = (ca_data(inspection, entry, cluster, path), host_of(cluster));
        match host.as_ref().and_then(|host| Some((served_to(substitutes, host)?, host))) {
            Some((served, host)) => check_substitute(inspection, served, &(host.clone(), *leaf), trusted.as_ref()),
            None => {
                trusted.iter().for_each(|trusted| check_ca_data(inspection, entry, trusted));
                hosts.extend(host.map(|host| (host, *leaf)));
            }
        }
    }
    let (Some(entry), Ok(own)) = (entries.get_mut(&Leaf::ApiServer), inspection.tree.credential(Leaf::ApiServer))
    else {
        return Vec::new();
    };
    let mut missing = add_missing_sans(entry, own.certificate(), &hosts);
    if let Some(address) = address_for_pods(inspection).filter(|address| !missing.contains(address)) {
        match served_to(substitutes, &address) {
            Some(Substitute { entry, credential: Some(served), .. }) => drop(add_if_lacking(entry, served, address)),
            Some(_) => {}
            None => missing.extend(add_if_lacking(entry, own, address)),
        }
    }
    missing
}

fn load<'a>(inspection: &Inspection<'_>, kubeconfig: &'a Kubeconfig, path: &Path) -> Result<&'a Cluster> {
    let cluster = kubeconfig.load()?;
    if cluster.authority().is_none() && cluster.insecure_skip_tls_verify != Some(true) {
        kubeconfig.check_letter_case()?;
    }
    let token_file =
        kubeconfig.current_user()?.token_file().and_then(|name| inspection.locate(parent(path).join(name)));
    if token_file.is_some_and(|file| !inspection.disk.exists(&file)) {
        return Err(Error::failed("its tokenFile does not exist"));
    }
    Ok(cluster)
}

/// The CAs that a kubeconfig trusts. When there are none to be had, its `entry` says why.
fn ca_data(inspection: &Inspection<'_>, entry: &mut CertificateEntry, cluster: &Cluster, path: &Path) -> Option<Chain> {
    let trusted = match cluster.authority() {
        Some(Source::Embedded(data)) => data
            .decode()
            .map_err(|cause| Fault::damaged(path, cause))
            .and_then(|bytes| peers::loadable_cas(path, &bytes)),
        Some(Source::File(name)) => {
            peers::read_ca_file(inspection, &inspection.tree.folders.locate(parent(path).join(name)))
        }
        None => {
            let message = "it names no CA, so the API server is verified only if the system's own CAs include it";
            entry.add(ProblemCode::CaData, Severity::Warning, message);
            return None;
        }
    };
    trusted
        .map_err(|fault| entry.add(ProblemCode::CaData, fault.severity(), format!("its CA data: {}", fault.message())))
        .ok()
}

/// No renewal mends these, so they go in the row of the certificate that is served.
fn check_substitute(
    inspection: &Inspection<'_>,
    served: &mut Substitute,
    client: &(San, Leaf),
    trusted: Option<&Chain>,
) {
    let Some(credential) = &served.credential else { return };
    if let Some(bundle) = trusted {
        let trusted = Trusted { name: &format!("the one in {}", client.1), bundle, judged: None };
        inspection.add_path(&mut served.entry, credential, Leaf::ApiServer.purposes(), &trusted);
    }
    add_missing_sans(&mut served.entry, credential.certificate(), std::slice::from_ref(client));
}

fn check_ca_data(inspection: &Inspection<'_>, entry: &mut CertificateEntry, trusted: &Chain) {
    let Ok(authority) = inspection.tree.authority(Ca::Kubernetes) else { return };
    // The usual case, and what is wrong with it shows in the rows of the CA and the API server.
    if *trusted == authority.bundle {
        return;
    }
    let Some(anchor) = anchor_in(trusted, &authority.bundle, inspection) else {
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

/// The certificate among the `trusted` that makes a client accept the API server.
fn anchor_in<'a>(trusted: &'a Chain, bundle: &'a Chain, inspection: &Inspection<'a>) -> Option<&'a Certificate> {
    let (purposes, now) = (Leaf::ApiServer.purposes(), inspection.policy.now);
    let served = inspection.tree.credential(Leaf::ApiServer).ok().map(|credential| &credential.chain);
    let is_accepted = |chain: &&Chain| {
        chain.best_path_to(bundle, purposes, now).is_some_and(|path| path.rejection(purposes).is_none())
    };
    if let Some(served) = served.filter(is_accepted) {
        let path = served.best_path_to(trusted, purposes, now).filter(|path| path.rejection(purposes).is_none());
        return path?.signers.pop().or(Some(&served.first));
    }
    // With no sound certificate of an API server at hand, as on a worker, any CA of the cluster's may be its signer.
    let is_the_cluster_s =
        |ca: &&Certificate| bundle.iter().any(|own| (&own.subject, &own.public_key) == (&ca.subject, &ca.public_key));
    trusted.iter().filter(is_the_cluster_s).max_by_key(|ca| (ca.is_valid_at(now), ca.not_after))
}

fn host_of(cluster: &Cluster) -> Option<San> {
    match cluster.tls_server_name.as_deref().filter(|name| !name.is_empty()) {
        Some(name) => name.parse().ok(),
        None => Address::of_url(cluster.url()?)?.host.parse().ok(),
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

fn address_for_pods(inspection: &Inspection<'_>) -> Option<San> {
    let services = inspection.api_server?.flag("--service-cluster-ip-range")?;
    service_address(first_network(services).ok()?).map(San::from)
}

fn add_if_lacking(entry: &mut CertificateEntry, served: &Credential, address: San) -> Option<San> {
    let lacks_it = !served.certificate().extensions().unwrap_or_default().sans().contains(&address);
    lacks_it.then(|| {
        entry.add(ProblemCode::SanMissing, Severity::Critical, format!("it lacks {address}, by which pods connect"));
        address
    })
}
