//! Every row of a tree's check.

use std::collections::BTreeMap;

use super::entry::CertificateEntry;
use super::inspection::Inspection;
use super::policy::ExpiryPolicy;
use super::{etcd, kubeconfigs, kubelet, outside};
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
        let missing_sans = kubeconfigs::check(&inspection, &mut leaves);
        etcd::check_names(&inspection, &mut leaves);
        if let Some(entry) = leaves.get_mut(&Leaf::ControllerManager) {
            outside::check_signer(&inspection, entry);
        }
        let others = [outside::etcd_client(&inspection, config), outside::service_account_keys(&inspection)];
        Self {
            kubelet_serving: kubelet::serving_certificate(&inspection),
            others: others.into_iter().flatten().collect(),
            cas: inspection.cas.into_iter().filter(|(ca, _)| tree.manages(*ca)).collect(),
            leaves,
            missing_sans,
        }
    }
}
