//! How a node is, before a change and after it.

use crate::Result;
use crate::backends::pki::disk::LocalDisk;
use crate::backends::pki::journal::Journal;
use crate::backends::pki::pod::StaticPod;
use crate::backends::pki::probe;
use crate::backends::pki::rotation::RotationRecord;
use crate::backends::pki::run::{self, MarkOf};
use crate::backends::pki::workspace::Workspace;
use crate::certs::compare::SharedKeys;
use crate::certs::disk::Disk;
use crate::certs::layout::{Ca, Leaf};
use crate::certs::pod::Component;
use crate::certs::rollout::{NodeHealth, NodeSurvey};
use crate::certs::run::BackupOrigin;
use crate::certs::tree::Tree;
use crate::ops::Cluster;
use crate::ops::certs::peers::Peers;
use crate::ops::certs::quorum::LocalMember;
use crate::ops::certs::rollback;

pub(super) fn survey(cluster: &Cluster, tree: &Tree, mark_of: MarkOf) -> Result<NodeSurvey> {
    let (folders, now, ca) = (&tree.folders, cluster.clock.now(), tree.authority(Ca::Kubernetes).ok());
    let leaves =
        tree.leaves.iter().filter_map(|(leaf, found)| Some((*leaf, found.as_ref().ok()?.certificate().clone())));
    let backup = rollback::choose(folders, None).and_then(|backup| backup.index()).ok();
    let peers = Peers::of(cluster, folders);
    Ok(NodeSurvey {
        time: now,
        keys: SharedKeys::read(&LocalDisk, folders),
        ca: ca.map(|ca| ca.bundle.clone()),
        leaves: leaves.collect(),
        roots: Ca::ALL.into_iter().filter_map(|ca| Some((ca, tree.authority(ca).ok()?.bundle.first.clone()))).collect(),
        runs_on_expired_ca: Workspace::pending(folders)
            .is_ok_and(|pending| cluster.end_of_loaded_etcd_ca(folders, &pending).is_some_and(|end| end < now)),
        // A damaged record must not let certificates expire. A rotation's own calls report it.
        rotation: RotationRecord::under_way(tree).ok().flatten(),
        is_control_plane: !tree.is_a_worker_s(),
        can_sign: ca.is_some_and(|ca| ca.issuer(Ca::Kubernetes, now).is_ok()),
        can_observe: StaticPod::exists(folders, &Component::ApiServer.into()),
        health: health(cluster, tree)?,
        // The restart itself takes the turn, so not knowing it now is safe.
        restarting: peers.own_api_server_is_ready().then(|| peers.api.turn_holder().ok()?).flatten(),
        mark: run::read_mark(folders, mark_of),
        backup: backup.map(|index| BackupOrigin { time: index.time, run: index.run }),
        is_unfinished: Journal::read(folders).is_some(),
    })
}

pub(super) fn health(cluster: &Cluster, tree: &Tree) -> Result<NodeHealth> {
    let mut health = NodeHealth::default();
    for component in Component::ALL {
        let pod = match StaticPod::find(&tree.folders, &component.into()) {
            Ok(Some(pod)) => pod,
            Ok(None) => continue,
            Err(error) => {
                health.components.insert(component.into(), Some(error.to_string()));
                continue;
            }
        };
        health
            .components
            .insert(component.into(), pod.check_health(cluster.clock.now()).err().map(|it| it.to_string()));
        health.outdated.extend(serves_another_certificate(&pod, tree).then_some(component.into()));
        if let Some(member) = LocalMember::of(&pod, &tree.folders) {
            health.etcd_voters = member.survey().ok().map(|(group, _)| group.quorum().reachable());
        }
    }
    Ok(health)
}

/// Only a server whose manifest names this tree's file is expected to serve it.
fn serves_another_certificate(pod: &StaticPod, tree: &Tree) -> bool {
    let is_outdated = || {
        let (leaf, flag) = match pod.manifest.component()? {
            Component::Etcd => (Leaf::EtcdServer, "--cert-file"),
            Component::ApiServer => (Leaf::ApiServer, "--tls-cert-file"),
            _ => return None,
        };
        let (credential, named) = (tree.credential(leaf).ok()?, pod.manifest.on_host(pod.manifest.flag(flag)?));
        let is_its_file = LocalDisk.resolve(&named) == LocalDisk.resolve(credential.paths()[0]);
        Some(is_its_file && probe::served_certificate(&pod.manifest.address()?).ok()? != *credential.certificate())
    };
    is_outdated().unwrap_or(false)
}
