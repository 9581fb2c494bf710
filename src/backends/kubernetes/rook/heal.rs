//! Rook's pods that a dead node will never finish terminating, and that keep their replacements waiting.

use serde::de::IgnoredAny;
use serde_json::json;

use super::Rook;
use crate::Result;
use crate::backends::kubernetes::client::{Change, Query, absent_if_not_found};
use crate::backends::kubernetes::objects::node::{NodeObject, path_of};
use crate::backends::kubernetes::objects::pod::{Pod, pods_in};
use crate::nodes::NodeStatus;

const CSI_PLUGINS: [&str; 3] = ["csi-rbdplugin", "csi-cephfsplugin", "csi-nfsplugin"];
/// The CSI operator's pods are `DRIVER-ROLE`. A driver's name may have a prefix, by default Rook's namespace.
const CSI_DRIVERS: [&str; 4] = ["rbd", "cephfs", "nfs", "nvmeof"];
const CSI_ROLES: [&str; 3] = ["ctrlplugin", "nodeplugin", "nodeplugin-csi-addons"];
const DAEMONS: [&str; 8] = ["operator", "mon", "osd", "crashcollector", "mgr", "mds", "rgw", "exporter"];

/// One of Rook's own.
pub(crate) struct TerminatingPod(Pod);

impl TerminatingPod {
    pub(crate) fn name(&self) -> &str {
        &self.0.metadata.name
    }

    /// `namespace/name`.
    pub(crate) fn full_name(&self) -> String {
        self.0.name()
    }
}

impl Rook<'_> {
    /// Each is stuck if its node is not ready.
    pub(crate) fn terminating_pods(&self) -> Result<Vec<TerminatingPod>> {
        let pods: Vec<Pod> = self.list(&Query::all(pods_in(&self.namespace)).labelled("app"))?;
        Ok(pods.into_iter().filter(may_be_stuck).map(TerminatingPod).collect())
    }

    pub(crate) fn is_stuck(&self, TerminatingPod(pod): &TerminatingPod) -> Result<bool> {
        let node: Option<NodeObject> = self.api.run(self.api.get(&path_of(&pod.spec.node_name)))?;
        Ok(node.is_some_and(|node| node.status() != NodeStatus::Ready))
    }

    /// False when it was gone already.
    pub(crate) fn force_delete(&self, TerminatingPod(pod): &TerminatingPod) -> Result<bool> {
        let options = json!({"gracePeriodSeconds": 0, "preconditions": {"uid": pod.metadata.uid}});
        Ok(absent_if_not_found(self.api.write::<IgnoredAny>(&pod.path(), Change::Delete(options)))?.is_some())
    }
}

fn may_be_stuck(pod: &Pod) -> bool {
    let app = pod.metadata.label("app").unwrap_or_default();
    let is_rook_s = CSI_PLUGINS.contains(&app.strip_suffix("-provisioner").unwrap_or(app))
        || app.rsplit_once(".csi.ceph.com-").is_some_and(|(driver, role)| {
            driver.rsplit('.').next().is_some_and(|kind| CSI_DRIVERS.contains(&kind)) && CSI_ROLES.contains(&role)
        })
        || app.strip_prefix("rook-ceph-").is_some_and(|daemon| DAEMONS.contains(&daemon));
    is_rook_s && pod.is_terminating() && !pod.spec.node_name.is_empty()
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    fn pod(app: &str, deleted: Option<&str>) -> Pod {
        let metadata = json!({"labels": {"app": app}, "deletionTimestamp": deleted});
        Pod::deserialize(json!({"metadata": metadata, "spec": {"nodeName": "w1"}})).unwrap()
    }

    #[test]
    fn only_rook_s_own_terminating_pods_are_considered() {
        let deleted = Some("2027-01-01T00:00:00Z");
        let rook_s = "csi-rbdplugin csi-rbdplugin-provisioner csi-cephfsplugin csi-cephfsplugin-provisioner \
            csi-nfsplugin csi-nfsplugin-provisioner rook-ceph-operator rook-ceph-mon rook-ceph-osd \
            rook-ceph-crashcollector rook-ceph-mgr rook-ceph-mds rook-ceph-rgw rook-ceph-exporter \
            rook-ceph.rbd.csi.ceph.com-ctrlplugin rook-ceph.cephfs.csi.ceph.com-nodeplugin \
            storage.nfs.csi.ceph.com-nodeplugin-csi-addons nvmeof.csi.ceph.com-ctrlplugin";
        for app in rook_s.split(' ') {
            assert!(may_be_stuck(&pod(app, deleted)) && !may_be_stuck(&pod(app, None)), "{app}");
        }
        let others = " postgres rook-ceph-tools rook-ceph-osd-prepare rook-ceph-mon-provisioner \
            rook-ceph.smb.csi.ceph.com-ctrlplugin rook-ceph.rbd.csi.ceph.com-backup myrbd.csi.ceph.com-nodeplugin";
        for app in others.split(' ') {
            assert!(!may_be_stuck(&pod(app, deleted)), "{app}");
        }
    }
}
