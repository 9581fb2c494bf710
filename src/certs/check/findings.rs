//! Every row of a tree's check.

use std::collections::BTreeMap;

use super::entry::CertificateEntry;
use super::inspection::Inspection;
use super::kubelet::Kubelet;
use super::policy::ExpiryPolicy;
use super::{duplicates, etcd, kubeconfigs, peers, service_account, signer, substitutes};
use crate::certs::config::KubeadmConfig;
use crate::certs::disk::Disk;
use crate::certs::layout::{Ca, Leaf};
use crate::certs::san::San;
use crate::certs::tree::Tree;

pub(crate) struct Findings {
    pub(crate) cas: BTreeMap<Ca, CertificateEntry>,
    pub(crate) leaves: BTreeMap<Leaf, CertificateEntry>,
    pub(crate) kubelet_serving: Option<CertificateEntry>,
    /// What else the control plane loads, and daytwo does not renew.
    pub(crate) others: Vec<CertificateEntry>,
    /// The names that the API server's certificate lacks.
    pub(super) missing_sans: Vec<San>,
}

impl Findings {
    pub(crate) fn of(tree: &Tree, disk: &dyn Disk, config: &KubeadmConfig, policy: ExpiryPolicy) -> Self {
        let inspection = Inspection::new(tree, disk, policy);
        let mut leaves: BTreeMap<_, _> = tree.leaves.keys().map(|leaf| (*leaf, inspection.leaf(*leaf))).collect();
        let kubelet = Kubelet::find(&inspection);
        let kubelet_s_cas = kubelet.as_ref().and_then(Kubelet::client_ca_file);
        let ca_file = |leaf| peers::ca_file(&inspection, leaf, kubelet_s_cas.as_deref());
        let mut substitutes = substitutes::find(&inspection, config, ca_file);
        for (&leaf, entry) in leaves.iter_mut().filter(|(leaf, _)| !substitutes.iter().any(|it| it.replaces(**leaf))) {
            peers::check_leaf(&inspection, leaf, entry, ca_file(leaf).as_deref());
            match (leaf, tree.credential(leaf), &kubelet) {
                (Leaf::ControllerManager, ..) => signer::check(&inspection, entry),
                (Leaf::FrontProxyClient, Ok(credential), _) => peers::check_proxy_name(&inspection, entry, credential),
                (Leaf::Kubelet, _, Some(kubelet)) => kubelet.check_client_ca_file(entry),
                _ => {}
            }
        }
        let missing_sans = kubeconfigs::check(&inspection, &mut leaves, &mut substitutes);
        etcd::check_names(&inspection, &mut leaves, &mut substitutes);
        duplicates::check(&tree.manifests, &mut leaves);
        let others = substitutes.into_iter().map(|substitute| substitute.entry);
        Self {
            kubelet_serving: kubelet.and_then(|kubelet| kubelet.serving_certificate()),
            others: others.chain(service_account::keys(&inspection)).collect(),
            cas: inspection.cas.into_iter().filter(|(ca, _)| tree.manages(*ca)).collect(),
            leaves,
            missing_sans,
        }
    }
}
