//! Which pods read a file only when they start, and so are owed a restart when it changes.

use std::collections::BTreeSet;

use super::layout::{Ca, Folders, Leaf, LeafLocation};
use super::manifest_folder::ManifestFolder;
use super::pod::{Component, Pod};

pub(crate) struct Readers<'a> {
    folders: &'a Folders,
    manifests: &'a ManifestFolder,
}

impl<'a> Readers<'a> {
    pub(crate) fn new(folders: &'a Folders, manifests: &'a ManifestFolder) -> Self {
        Self { folders, manifests }
    }

    /// `new_cas` are those that did not issue the old `leaves`.
    pub(crate) fn owed_after(&self, leaves: &[Leaf], new_cas: &BTreeSet<Ca>) -> BTreeSet<Pod> {
        let of_leaves = leaves.iter().flat_map(|leaf| self.of_leaf(*leaf));
        let under_new_ca = leaves.iter().filter(|leaf| new_cas.contains(&leaf.ca()));
        of_leaves.chain(under_new_ca.flat_map(|leaf| self.of_ca(*leaf)).map(Pod::from)).collect()
    }

    /// Those that must start again once `ca` has changed wherever it is trusted, on a node that has the `held` leaves.
    pub(crate) fn of_trust_in(&self, ca: Ca, held: impl Iterator<Item = Leaf>) -> BTreeSet<Pod> {
        self.owed_after(&held.filter(|leaf| leaf.ca() == ca).collect::<Vec<_>>(), &[ca].into())
    }

    /// The rows of a check that show a restart owed to `pod`.
    pub(crate) fn leaves_of(&self, pod: &Pod) -> Vec<Leaf> {
        match pod {
            Pod::Component(server @ (Component::Etcd | Component::ApiServer)) => vec![Leaf::of(*server)],
            _ => Leaf::ALL.into_iter().filter(|leaf| self.of_leaf(*leaf).contains(pod)).collect(),
        }
    }

    fn of_leaf(&self, leaf: Leaf) -> Vec<Pod> {
        let LeafLocation::Kubeconfig(path) = leaf.location(self.folders) else { return Vec::new() };
        let mounting = self.manifests.pods().filter(|manifest| manifest.mounts(&path, self.folders));
        leaf.read_once_by().map(Pod::from).into_iter().chain(mounting.map(|manifest| manifest.pod.clone())).collect()
    }

    /// Of those that read `leaf`'s CA only when they start, the ones that are seen to run on this node.
    fn of_ca(&self, leaf: Leaf) -> Vec<Component> {
        let manifest = |component: Component| self.manifests.of(component);
        let reads_it = |component: &Component| match (leaf.ca(), *component) {
            (Ca::Etcd, Component::Etcd) => leaf.needs_local_etcd() || manifest(*component).is_some(),
            (Ca::Etcd, Component::ApiServer) => leaf == Leaf::ApiServerEtcdClient || manifest(*component).is_some(),
            // It does reread the CAs by which it knows its own clients.
            (Ca::Kubernetes, Component::ApiServer) => {
                manifest(*component).is_some_and(|own| own.flag("--kubelet-certificate-authority").is_some())
            }
            (Ca::Kubernetes, Component::ControllerManager | Component::Scheduler) => manifest(*component).is_some(),
            _ => false,
        };
        Component::ALL.into_iter().filter(reads_it).collect()
    }
}
