//! Rook's pods that a dead node will never finish terminating, and that keep their replacements waiting.

use serde::de::IgnoredAny;
use serde_json::json;

use super::Rook;
use crate::backends::kubernetes::client::{Api, Change, Query, absent_if_not_found};
use crate::backends::kubernetes::objects::node::{NodeObject, path_of};
use crate::backends::kubernetes::objects::pod::{Pod, pods_in};
use crate::nodes::NodeStatus;
use crate::{Error, Result};

const CSI_PLUGINS: [&str; 3] = ["csi-rbdplugin", "csi-cephfsplugin", "csi-nfsplugin"];
const DAEMONS: [&str; 8] = ["operator", "mon", "osd", "crashcollector", "mgr", "mds", "rgw", "exporter"];

#[derive(Default)]
pub(crate) struct Healing {
    pub(crate) deleted: Vec<String>,
    /// One pod's failure does not keep the others stuck.
    pub(crate) failures: Vec<Error>,
}

impl Rook<'_> {
    pub(crate) fn heal(&self, dry_run: bool) -> Result<Healing> {
        let pods: Vec<Pod> = self.list(&Query::all(pods_in(&self.namespace)).labelled("app"))?;
        let mut healing = Healing::default();
        for pod in pods.iter().filter(|pod| may_be_stuck(pod)) {
            match delete_if_stuck(&self.api, pod, dry_run) {
                Ok(stuck) => healing.deleted.extend(stuck.then(|| pod.metadata.name.clone())),
                Err(error) => healing.failures.push(error.about(format_args!("cannot delete pod {}", pod.name()))),
            }
        }
        Ok(healing)
    }
}

fn may_be_stuck(pod: &Pod) -> bool {
    let app = pod.metadata.label("app").unwrap_or_default();
    let is_rook_s = CSI_PLUGINS.contains(&app.strip_suffix("-provisioner").unwrap_or(app))
        || app.strip_prefix("rook-ceph-").is_some_and(|daemon| DAEMONS.contains(&daemon));
    is_rook_s && pod.is_terminating() && !pod.spec.node_name.is_empty()
}

/// The node is read just before, since it may have come back.
fn delete_if_stuck(api: &Api, pod: &Pod, dry_run: bool) -> Result<bool> {
    let node: Option<NodeObject> = api.run(api.get(&path_of(&pod.spec.node_name)))?;
    if node.is_none_or(|node| node.status() == NodeStatus::Ready) {
        return Ok(false);
    }
    let options = json!({"gracePeriodSeconds": 0, "preconditions": {"uid": pod.metadata.uid}});
    Ok(dry_run || absent_if_not_found(api.write::<IgnoredAny>(&pod.path(), Change::Delete(options)))?.is_some())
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
            rook-ceph-crashcollector rook-ceph-mgr rook-ceph-mds rook-ceph-rgw rook-ceph-exporter";
        for app in rook_s.split(' ') {
            assert!(may_be_stuck(&pod(app, deleted)) && !may_be_stuck(&pod(app, None)), "{app}");
        }
        for app in ["", "postgres", "rook-ceph-tools", "rook-ceph-osd-prepare", "rook-ceph-mon-provisioner"] {
            assert!(!may_be_stuck(&pod(app, deleted)), "{app}");
        }
    }
}
