//! `certs restart`, and the restarts that a renewal owes.

use std::time::Duration;

use serde::Serialize;

use super::site::PkiLocation;
use crate::backends::pki::pod::StaticPod;
use crate::backends::pki::workspace::Workspace;
use crate::certs::layout::Folders;
use crate::certs::owed::{Component, Owed, Sighting};
use crate::certs::tree::Depth;
use crate::ops::Cluster;
use crate::state::history::Outcome;
use crate::support::clock::Deadline;
use crate::support::duration;
use crate::support::text::list;
use crate::{Error, ErrorKind, Result};

const POLL_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RestartReport {
    pub(crate) dry_run: bool,
    /// Those to restart, in order.
    pub(crate) restart: Vec<Component>,
    pub(crate) restarted: Vec<Component>,
    #[serde(skip)]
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
        let named = names.iter().map(|name| name.parse()).collect::<Result<Vec<Component>>>()?;
        let named: Vec<_> = Component::ALL.into_iter().filter(|component| named.contains(component)).collect();
        let site = self.site(location)?;
        let folders = &site.observe(Depth::Public)?.folders;
        for &component in &named {
            let pod = StaticPod::find(folders, component)?.ok_or_else(|| no_pod(folders, component))?;
            pod.restarted_manifest(self.clock.now())?;
        }
        self.refuse_linked_copy(&site)?;
        Workspace::check_access(folders)?;
        if named.contains(&Component::Etcd) {
            self.operator.warn(
                "etcd's other members are not asked: unless they are a majority without this one, \
                 the cluster has no API until it is back",
            );
        }
        let workspace = (!dry_run).then(|| Workspace::lock(folders)).transpose()?;
        // Named restarts need nothing from a note that is damaged.
        let mut owed = Workspace::owed(folders)
            .or_else(|error| if named.is_empty() { Err(error) } else { Ok(Owed::default()) })?;
        let waiting = owed.restarts.iter().filter(|(component, then)| match StaticPod::find(folders, **component) {
            Ok(pod) => pod.is_some_and(|pod| self.is_new_and_well(&pod, then).is_err()),
            Err(_) => true,
        });
        let restart = if named.is_empty() { waiting.map(|(component, _)| *component).collect() } else { named.clone() };
        let (restarted, error) = match &workspace {
            None => (Vec::new(), None),
            Some(workspace) if named.is_empty() => self.pay_restarts(workspace, folders, &mut owed, timeout),
            Some(workspace) => one_at_a_time(&named, |component| {
                let pod = StaticPod::find(folders, component)?.ok_or_else(|| no_pod(folders, component))?;
                self.restart_pod(component, &pod, timeout)?;
                settle(workspace, &mut owed, component).map(|()| true)
            }),
        };
        if !restarted.is_empty() || error.is_some() {
            self.record("certs restart", format!("restart {}", list(&restart)), Outcome::of(error.as_ref()));
        }
        Ok(RestartReport { dry_run, restart, restarted, error: error.map(|error| site.flags.complete(error)) })
    }

    /// It has a static pod, and nothing shows that it has started since `then`.
    pub(super) fn awaits_restart(&self, folders: &Folders, component: Component, then: &Sighting) -> bool {
        match StaticPod::find(folders, component) {
            Ok(pod) => pod.is_some_and(|pod| !pod.sight(self.clock.now()).shows_restart_since(then)),
            Err(_) => true,
        }
    }

    /// Gives the components that now run on their new certificates, and why the rest do not.
    pub(super) fn pay_restarts(
        &self,
        workspace: &Workspace,
        folders: &Folders,
        owed: &mut Owed,
        timeout: Duration,
    ) -> (Vec<Component>, Option<Error>) {
        let debts = owed.restarts.clone();
        one_at_a_time(&debts.keys().copied().collect::<Vec<_>>(), |component| {
            let Some(pod) = StaticPod::find(folders, component)? else {
                if owed.without_pod.insert(component) {
                    self.operator.warn(&format!("{}; if it runs here, restart it", no_pod(folders, component)));
                    workspace.save_owed(owed)?;
                }
                return Ok(false);
            };
            if debts.get(&component).is_some_and(|then| self.is_new_and_well(&pod, then).is_ok()) {
                self.operator.step(&format!("{component} has restarted already"));
            } else {
                self.restart_pod(component, &pod, timeout)?;
            }
            settle(workspace, owed, component).map(|()| true)
        })
    }

    fn restart_pod(&self, component: Component, pod: &StaticPod, timeout: Duration) -> Result<()> {
        let before = pod.sight(self.clock.now());
        self.operator.step(&format!("Restarting {component}"));
        pod.ask_to_restart(before.time)?;
        let deadline = Deadline::after(&*self.clock, timeout);
        while let Err(cause) = self.is_new_and_well(pod, &before) {
            if !deadline.pause(POLL_INTERVAL) {
                let message = format!("it did not come back within {}: {cause}", duration::exact(timeout));
                return Err(Error::incomplete(message).with_hint(format!(
                    "see `journalctl -u kubelet` and `crictl ps -a`, then run `daytwo certs restart {component}`"
                )));
            }
        }
        Ok(())
    }

    fn is_new_and_well(&self, pod: &StaticPod, before: &Sighting) -> Result<()> {
        if !pod.sight(self.clock.now()).shows_restart_since(before) {
            return Err(Error::incomplete("no new process was seen"));
        }
        pod.check_health()
    }
}

/// Stops at the first failure, so that one broken component is never joined by a second.
fn one_at_a_time(
    components: &[Component],
    mut restart: impl FnMut(Component) -> Result<bool>,
) -> (Vec<Component>, Option<Error>) {
    let mut restarted = Vec::new();
    for &component in components {
        match restart(component) {
            Ok(did) => restarted.extend(did.then_some(component)),
            Err(error) => return (restarted, Some(error.about(component).with_kind(ErrorKind::Incomplete))),
        }
    }
    (restarted, None)
}

fn settle(workspace: &Workspace, owed: &mut Owed, component: Component) -> Result<()> {
    owed.without_pod.remove(&component);
    if owed.restarts.remove(&component).is_some() { workspace.save_owed(owed) } else { Ok(()) }
}

fn no_pod(folders: &Folders, component: Component) -> Error {
    Error::not_found(format!("{component} has no static pod in {}", folders.manifest_folder().display()))
        .with_hint("restart it the way it is run on this node")
}
