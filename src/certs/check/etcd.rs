//! The names by which the manifests say that this node's etcd is reached.

use std::collections::BTreeMap;
use std::net::IpAddr;

use super::entry::CertificateEntry;
use super::inspection::Inspection;
use super::problem::ProblemCode;
use super::substitutes::Substitute;
use crate::certs::layout::Leaf;
use crate::certs::manifest::Address;
use crate::certs::san::San;
use crate::support::severity::Severity;

pub(super) fn check_names(
    inspection: &Inspection<'_>,
    entries: &mut BTreeMap<Leaf, CertificateEntry>,
    substitutes: &mut [Substitute],
) {
    // Only a loopback address is sure to mean this member, and one that has no peers needs no advertised name.
    let uses = [
        (Leaf::EtcdServer, inspection.api_server, "--etcd-servers", Severity::Critical),
        (Leaf::EtcdServer, inspection.etcd, "--advertise-client-urls", Severity::Warning),
        (Leaf::EtcdPeer, inspection.etcd, "--initial-advertise-peer-urls", Severity::Warning),
    ];
    for (leaf, manifest, flag, status) in uses {
        let (entry, credential) = match substitutes.iter_mut().find(|substitute| substitute.replaces(leaf)) {
            Some(substitute) => (Some(&mut substitute.entry), substitute.credential.as_ref()),
            None => (entries.get_mut(&leaf), inspection.tree.credential(leaf).ok()),
        };
        let (Some(manifest), Some(entry), Some(credential)) = (manifest, entry, credential) else { continue };
        let sans = credential.certificate().extensions().unwrap_or_default().sans();
        let urls = manifest.flag(flag).unwrap_or_default().split(',').filter(|url| url.starts_with("https:"));
        let hosts = urls.filter_map(Address::of_url).map(|address| address.host);
        let own = hosts.filter(|host| status != Severity::Critical || is_loopback(host));
        for host in own.filter_map(|host| host.parse::<San>().ok()) {
            if !sans.is_empty() && !sans.iter().any(|san| san.covers(&host)) {
                let message = format!("it lacks {host}, which is in {}'s {flag}", manifest.pod);
                entry.add(ProblemCode::SanMissing, status, message);
            }
        }
    }
}

fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}
