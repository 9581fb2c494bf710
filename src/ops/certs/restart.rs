//! `certs restart`.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::loopback::{self, Restarts};
use super::pods::{LockedPki, Wanted, foresee_restarts, no_pod};
use super::target::{PkiLocation, PkiTarget};
use crate::backends::pki::disk::LocalDisk;
use crate::backends::pki::pod::StaticPod;
use crate::backends::pki::workspace::Workspace;
use crate::certs::check::ExpiryPolicy;
use crate::certs::disk::Depth;
use crate::certs::layout::Folders;
use crate::certs::manifest_folder::ManifestFolder;
use crate::certs::pending::PendingActions;
use crate::certs::pod::{Component, Pod};
use crate::ops::{BlockedBy, Cluster, Operation};
use crate::support::text::list;
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct RestartOptions {
    pub(crate) location: PkiLocation,
    /// With none, those that are owed a restart.
    pub(crate) names: Vec<String>,
    pub(crate) force: bool,
    pub(crate) timeout: Duration,
    pub(crate) dry_run: bool,
    #[serde(skip)]
    pub(crate) is_one_of_many: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RestartReport {
    pub(crate) dry_run: bool,
    /// Those to restart, in order.
    pub(crate) restart: Vec<Pod>,
    pub(crate) restarted: Vec<Pod>,
    #[serde(skip_serializing)]
    pub(crate) error: Option<Error>,
}

impl Cluster {
    /// Restarts the named static pods, or with no names those that are on an old certificate.
    pub(crate) fn restart_pods(&self, options: &RestartOptions) -> Result<RestartReport> {
        let target = self.pki_target(&options.location)?;
        self.restart_in(&target, options).map_err(|error| target.flags.add_to_hint(error))
    }

    fn restart_in(&self, target: &PkiTarget, options: &RestartOptions) -> Result<RestartReport> {
        let (op, dry_run) = (self.begin("certs restart", BlockedBy::Nothing, options.timeout), options.dry_run);
        let named = in_restart_order(&options.names, &target.folders)?;
        let wanted = Wanted { named, force: options.force, is_one_of_many: options.is_one_of_many };
        let folders = &target.observe(Depth::Public)?.folders;
        for name in &wanted.named {
            let pod = StaticPod::find(folders, name)?.ok_or_else(|| no_pod(folders, name))?;
            pod.restarted_manifest(self.clock.now())?;
        }
        self.refuse_linked_copy(target)?;
        Workspace::check_access(folders)?;
        if dry_run {
            let planned = self.plan_restarts(folders, &wanted, &read_pending(&op, folders, &wanted)?);
            return match foresee_restarts(&op, folders, &wanted, planned) {
                (restart, Some(error)) if restart.is_empty() && error.kind() == ErrorKind::Refused => Err(error),
                (restart, error) => {
                    let error = error.map(|it| target.flags.add_to_hint(it.with_kind(ErrorKind::Incomplete)));
                    Ok(RestartReport { dry_run, restart, restarted: Vec::new(), error })
                }
            };
        }

        let mut pki = LockedPki { workspace: Workspace::lock(folders)?, pending: read_pending(&op, folders, &wanted)? };
        let restart = self.plan_restarts(folders, &wanted, &pki.pending);
        let (restarted, result) = pki.restart(&op, &wanted);
        let summary = if restarted.is_empty() { String::new() } else { format!("restarted {}", list(&restarted)) };
        let error = op.finish(summary, result)?.map(|error| target.flags.add_to_hint(error));
        Ok(RestartReport { dry_run, restart, restarted, error })
    }

    fn plan_restarts(&self, folders: &Folders, wanted: &Wanted, pending: &PendingActions) -> Vec<Pod> {
        if !wanted.named.is_empty() {
            return wanted.named.clone();
        }
        let waiting = pending.restarts.iter().filter(|(name, before)| match StaticPod::find(folders, name) {
            Ok(pod) => pod.is_some_and(|pod| !self.has_restarted(&pod, before)),
            Err(_) => true,
        });
        waiting.map(|(name, _)| name.clone()).collect()
    }
}

fn in_restart_order(names: &[String], folders: &Folders) -> Result<Vec<Pod>> {
    let manifests = ManifestFolder::read(&LocalDisk, folders);
    let exists = |pod: &Pod| manifests.path_of(pod, &LocalDisk, folders).is_some();
    let known = |name: &String| {
        let pod = Pod::typed(name).ok().filter(|pod| matches!(pod, Pod::Component(_)) || exists(pod));
        pod.map(|pod| manifests.true_name(pod)).ok_or_else(|| {
            Error::usage(format!("no component is named {name:?}; the names are {}", list(Component::ALL)))
                .with_hint("any other static pod is named after its manifest, as kube-vip is after kube-vip.yaml")
        })
    };
    let mut pods = Vec::from_iter(names.iter().map(known).collect::<Result<BTreeSet<_>>>()?);
    // A second etcd takes etcd's turn.
    let component = |pod: &Pod| StaticPod::find(folders, pod).ok()??.manifest.component();
    pods.sort_by_cached_key(|pod| component(pod).map_or_else(|| pod.clone(), Pod::from));
    Ok(pods)
}

fn read_pending(op: &Operation<'_>, folders: &Folders, wanted: &Wanted) -> Result<PendingActions> {
    if !wanted.named.is_empty() {
        // Named restarts need nothing from a file that is damaged.
        return Ok(Workspace::pending(folders).unwrap_or_default());
    }
    let mut pending = Workspace::pending(folders)?;
    loopback::owe_restart_if_due(op, folders, &mut pending, ExpiryPolicy::WARN, Restarts::Now);
    Ok(pending)
}
