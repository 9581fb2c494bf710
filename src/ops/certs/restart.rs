//! `certs restart`.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::pods::{LockedPki, no_pod};
use super::target::PkiLocation;
use crate::backends::pki::pod::StaticPod;
use crate::backends::pki::workspace::Workspace;
use crate::certs::disk::Depth;
use crate::certs::layout::{Component, Folders};
use crate::certs::pending::PendingActions;
use crate::ops::BlockedBy;
use crate::ops::Cluster;
use crate::support::text::list;
use crate::{Error, Result};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RestartReport {
    pub(crate) dry_run: bool,
    /// Those to restart, in order.
    pub(crate) restart: Vec<Component>,
    pub(crate) restarted: Vec<Component>,
    #[serde(skip_serializing)]
    pub(crate) error: Option<Error>,
}

impl Cluster {
    /// Restarts the named components, or with no names those that a renewal left on an old certificate.
    pub(crate) fn restart_components(
        &self,
        location: &PkiLocation,
        names: &[String],
        timeout: Duration,
        dry_run: bool,
    ) -> Result<RestartReport> {
        let op = self.begin("certs restart", BlockedBy::Nothing, timeout);
        let named = in_restart_order(names)?;
        let target = self.pki_target(location)?;
        let folders = &target.observe(Depth::Public)?.folders;
        for &component in &named {
            let pod = StaticPod::find(folders, component)?.ok_or_else(|| no_pod(folders, component))?;
            pod.restarted_manifest(self.clock.now())?;
        }
        self.refuse_linked_copy(&target)?;
        Workspace::check_access(folders)?;
        if named.contains(&Component::Etcd) {
            op.warn(
                "daytwo does not check etcd's quorum: if the other members are not a majority, the Kubernetes API \
                 is down while this one restarts",
            );
        }
        if dry_run {
            let restart = self.plan_restarts(folders, &named, &read_pending(folders, &named)?);
            return Ok(RestartReport { dry_run, restart, restarted: Vec::new(), error: None });
        }

        let mut pki = LockedPki { workspace: Workspace::lock(folders)?, pending: read_pending(folders, &named)? };
        let restart = self.plan_restarts(folders, &named, &pki.pending);
        let (restarted, result) = pki.restart(&op, &named);
        let summary = if restarted.is_empty() { String::new() } else { format!("restarted {}", list(&restarted)) };
        let error = op.finish(summary, result)?.map(|error| target.flags.add_to_hint(error));
        Ok(RestartReport { dry_run, restart, restarted, error })
    }

    fn plan_restarts(&self, folders: &Folders, named: &[Component], pending: &PendingActions) -> Vec<Component> {
        if !named.is_empty() {
            return named.into();
        }
        let waiting =
            pending.restarts.iter().filter(|(component, before)| match StaticPod::find(folders, **component) {
                Ok(pod) => pod.is_some_and(|pod| !self.has_restarted(&pod, before)),
                Err(_) => true,
            });
        waiting.map(|(component, _)| *component).collect()
    }
}

fn in_restart_order(names: &[String]) -> Result<Vec<Component>> {
    let named = names.iter().map(|name| name.parse()).collect::<Result<Vec<Component>>>()?;
    Ok(Component::ALL.into_iter().filter(|component| named.contains(component)).collect())
}

/// Named restarts need nothing from a file that is damaged.
fn read_pending(folders: &Folders, named: &[Component]) -> Result<PendingActions> {
    Workspace::pending(folders).or_else(|error| if named.is_empty() { Err(error) } else { Ok(Default::default()) })
}
