//! Judges each certificate of a tree as its users will: can Kubernetes load it, and will its peer accept it?

pub(crate) mod advice;
mod entry;
mod inspection;
mod kubeconfigs;
mod kubelet;
mod outside;
mod policy;

pub use self::entry::{CertificateEntry, CertificateProblem, ProblemCode};
use self::inspection::Inspection;
pub(crate) use self::policy::ExpiryPolicy;
use super::config::KubeadmConfig;
use super::disk::Disk;
use super::layout::{Ca, Leaf};
use super::san::San;
use super::tree::Tree;
use std::collections::BTreeMap;

pub(crate) struct Findings {
    pub(crate) cas: BTreeMap<Ca, CertificateEntry>,
    pub(crate) leaves: BTreeMap<Leaf, CertificateEntry>,
    pub(crate) kubelet_serving: Option<CertificateEntry>,
    /// What else the control plane loads, and daytwo does not renew.
    pub(crate) others: Vec<CertificateEntry>,
    /// The names that the API server's certificate lacks.
    missing_sans: Vec<San>,
}

impl Findings {
    pub(crate) fn of(tree: &Tree, disk: &dyn Disk, config: &KubeadmConfig, policy: ExpiryPolicy) -> Self {
        let inspection = Inspection::new(tree, disk, policy);
        let mut leaves: BTreeMap<_, _> = tree.leaves.keys().map(|leaf| (*leaf, inspection.leaf(*leaf))).collect();
        let missing_sans = kubeconfigs::check(&inspection, &mut leaves);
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
