//! The certificates that the control plane is told to use in place of kubeadm's, or beside them.

use std::path::PathBuf;

use super::entry::CertificateEntry;
use super::inspection::Inspection;
use super::peers;
use crate::certs::config::KubeadmConfig;
use crate::certs::credential::Credential;
use crate::certs::layout::{Leaf, LeafLocation, Pair};
use crate::certs::manifest::Manifest;
use crate::certs::san::San;

const ETCD_CLIENT: &str = "external-etcd-client";

pub(super) struct Substitute {
    pub(super) entry: CertificateEntry,
    /// `None` when it cannot be read.
    pub(super) credential: Option<Credential>,
    /// The leaf whose work it does.
    leaf: Leaf,
    /// The only names under which the API server serves it.
    server_names: Option<Vec<San>>,
}

/// `ca_file` gives the CAs by which a leaf's peer verifies it.
pub(super) fn find(
    inspection: &Inspection<'_>,
    config: &KubeadmConfig,
    ca_file: impl Fn(Leaf) -> Option<PathBuf>,
) -> Vec<Substitute> {
    let (api_server, etcd) = (inspection.api_server, inspection.etcd);
    let flags = [
        (Leaf::ApiServer, api_server, "--tls-cert-file", "--tls-private-key-file"),
        (Leaf::ApiServerKubeletClient, api_server, "--kubelet-client-certificate", "--kubelet-client-key"),
        (Leaf::FrontProxyClient, api_server, "--proxy-client-cert-file", "--proxy-client-key-file"),
        (Leaf::EtcdServer, etcd, "--cert-file", "--key-file"),
        (Leaf::EtcdPeer, etcd, "--peer-cert-file", "--peer-key-file"),
    ];
    let of_flags = flags.into_iter().filter_map(|(leaf, manifest, certificate, key)| {
        let manifest = manifest?;
        let (name, pair) = (format!("{}{certificate}", manifest.pod), pair_in(inspection, manifest, certificate, key)?);
        Substitute::unless_the_tree_s(inspection, &name, leaf, pair, ca_file(leaf))
    });
    let by_name = api_server.iter().flat_map(|pod| {
        let values = pod.flags("--tls-sni-cert-key").into_iter().zip(1..);
        values.filter_map(move |(value, number)| served_by_name(inspection, pod, value, number))
    });
    let etcd_client = etcd_client(inspection, config, ca_file(Leaf::ApiServerEtcdClient));
    etcd_client.into_iter().chain(of_flags).chain(by_name).collect()
}

/// The one that the API server gives a client of `host`, unless that is the tree's own.
pub(super) fn served_to<'a>(substitutes: &'a mut [Substitute], host: &San) -> Option<&'a mut Substitute> {
    let is_served = |substitute: &&mut Substitute| {
        let names = substitute.server_names.as_ref();
        substitute.leaf == Leaf::ApiServer && names.is_none_or(|names| names.iter().any(|name| name.covers(host)))
    };
    substitutes.iter_mut().filter(is_served).min_by_key(|substitute| substitute.server_names.is_none())
}

impl Substitute {
    fn unless_the_tree_s(
        inspection: &Inspection<'_>,
        name: &str,
        leaf: Leaf,
        pair: Pair,
        ca_file: Option<PathBuf>,
    ) -> Option<Self> {
        let (tree, named) = (inspection.tree, [&pair.certificate, &pair.key]);
        let own = leaf.location(&tree.folders).files();
        let is_own = own.iter().zip(named).all(|(own, named)| inspection.is_same_file(own, named));
        (!(is_own && tree.leaves.contains_key(&leaf))).then(|| Self::observe(inspection, name, leaf, pair, ca_file))
    }

    fn observe(inspection: &Inspection<'_>, name: &str, leaf: Leaf, pair: Pair, ca_file: Option<PathBuf>) -> Self {
        let credential = Credential::observe(inspection.disk, LeafLocation::Pair(pair), inspection.tree.depth);
        let entry = match &credential {
            Ok(credential) => {
                let mut entry = CertificateEntry { externally_managed: true, ..inspection.loaded(name, credential) };
                if let Some(file) = ca_file {
                    peers::add_ca_file(inspection, &mut entry, credential, leaf.purposes(), &file);
                }
                if leaf == Leaf::FrontProxyClient {
                    peers::check_proxy_name(inspection, &mut entry, credential);
                }
                entry
            }
            Err(fault) => CertificateEntry::faulty(name, fault),
        };
        Self { entry, credential: credential.ok(), leaf, server_names: None }
    }

    /// The tree's own `leaf` is not in use.
    pub(super) fn replaces(&self, leaf: Leaf) -> bool {
        self.leaf == leaf && self.server_names.is_none()
    }
}

fn pair_in(inspection: &Inspection<'_>, pod: &Manifest, certificate: &str, key: &str) -> Option<Pair> {
    pair_of(inspection, pod, pod.flag(certificate)?, pod.flag(key)?)
}

fn pair_of(inspection: &Inspection<'_>, pod: &Manifest, certificate: &str, key: &str) -> Option<Pair> {
    let [certificate, key] = [certificate, key].map(|named| inspection.locate(pod.on_host(named.trim())));
    Some(Pair { certificate: certificate.filter(|file| inspection.covers(file))?, key: key? })
}

fn etcd_client(inspection: &Inspection<'_>, config: &KubeadmConfig, ca_file: Option<PathBuf>) -> Option<Substitute> {
    let (tree, leaf) = (inspection.tree, Leaf::ApiServerEtcdClient);
    let Some(files) = &config.etcd_client else {
        let pair = pair_in(inspection, inspection.api_server?, "--etcd-certfile", "--etcd-keyfile")?;
        return Substitute::unless_the_tree_s(inspection, ETCD_CLIENT, leaf, pair, ca_file);
    };
    let [certificate, key] = [&files.pair.certificate, &files.pair.key].map(|file| tree.folders.locate(file));
    let ca_file = files.ca.as_ref().map(|file| tree.folders.locate(file));
    // A configuration's own paths lead to the node's tree, also when it is given with a copy.
    let is_the_tree_s = tree.leaves.contains_key(&leaf) && certificate.ends_with(format!("{leaf}.crt"));
    let is_in_use = !is_the_tree_s && tree.leaves.contains_key(&Leaf::ApiServer);
    is_in_use.then(|| Substitute::observe(inspection, ETCD_CLIENT, leaf, Pair { certificate, key }, ca_file))
}

/// `value` is `CERTIFICATE,KEY` or `CERTIFICATE,KEY:NAME,NAME`. With no names, those in the certificate count.
fn served_by_name(inspection: &Inspection<'_>, pod: &Manifest, value: &str, number: usize) -> Option<Substitute> {
    let (files, names) = value.split_once(':').unwrap_or((value, ""));
    let (certificate, key) = files.split_once(',')?;
    let pair = pair_of(inspection, pod, certificate, key)?;
    let name = format!("kube-apiserver--tls-sni-cert-key-{number}");
    let substitute = Substitute::observe(inspection, &name, Leaf::ApiServer, pair, None);
    let mut names: Vec<San> = names.split(',').filter_map(|name| name.parse().ok()).collect();
    if let Some(credential) = substitute.credential.as_ref().filter(|_| names.is_empty()) {
        names.extend(credential.certificate().extensions().unwrap_or_default().sans().into_iter().filter(San::is_dns));
    }
    Some(Substitute { server_names: Some(names), ..substitute })
}
