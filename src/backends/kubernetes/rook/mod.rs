//! Rook's OSDs, restarted through their Deployments.

mod deployment;
mod heal;
mod hosts;
mod operator;

use std::collections::BTreeMap;
use std::time::Duration;

use serde::de::DeserializeOwned;

use self::deployment::{Deployment, Progress};
pub(crate) use self::heal::TerminatingPod;
use self::hosts::{CephCluster, Hosts};
use super::client::{Api, Change, Query, absent_if_not_found};
use super::objects::node::NODES;
use crate::storage::osd::{OsdId, names};
use crate::storage::rook::RookConnection;
use crate::storage::runner::{OsdFacts, OsdRunner, Restart};
use crate::support::clock::Deadline;
use crate::support::duration;
use crate::support::retry::retry_on_conflict;
use crate::support::url::escape;
use crate::support::wait::{Poll, Waiter};
use crate::{Error, Result};

const POLL: Duration = Duration::from_millis(500);

pub(crate) struct Rook<'a> {
    api: Api,
    namespace: String,
    waiter: Waiter<'a>,
}

/// A Deployment that has been patched.
struct Rollout<'a> {
    id: OsdId,
    patched: Deployment,
    limit: Duration,
    deadline: Deadline<'a>,
}

impl<'a> Rook<'a> {
    pub(crate) fn open(connection: &RookConnection, waiter: Waiter<'a>) -> Result<Self> {
        Ok(Self { api: Api::open(&connection.api)?, namespace: connection.namespace.clone(), waiter })
    }

    pub(crate) fn check_presence(&self) -> Result<()> {
        if self.deployments()?.is_empty() && self.ceph_clusters()?.is_empty() {
            return Err(Error::not_found(format!(
                "namespace {} has no CephCluster and no rook-ceph-osd Deployment",
                self.namespace
            ))
            .with_hint("`kubectl get cephclusters --all-namespaces` shows where they are"));
        }
        Ok(())
    }

    fn list<T: DeserializeOwned>(&self, query: &Query) -> Result<Vec<T>> {
        self.api.run(async {
            self.api.check_identity("repeat the `connect ceph` that named Rook, with --replace").await?;
            self.api.list(query).await
        })
    }

    fn deployments_path(&self) -> String {
        format!("/apis/apps/v1/namespaces/{}/deployments", escape(&self.namespace))
    }

    fn path_of(&self, deployment: &Deployment) -> String {
        format!("{}/{}", self.deployments_path(), escape(&deployment.metadata.name))
    }

    fn deployments(&self) -> Result<BTreeMap<OsdId, Deployment>> {
        let mut by_id = BTreeMap::new();
        for deployment in self.list::<Deployment>(&Query::all(self.deployments_path()).labelled("app=rook-ceph-osd"))? {
            let Some(id) = deployment.osd_id() else { continue };
            if by_id.insert(id, deployment).is_some() {
                return Err(Error::refused(format!("two Deployments in {} claim to run osd.{id}", self.namespace))
                    .with_hint("delete the one that is not Rook's, or remove its ceph-osd-id label"));
            }
        }
        Ok(by_id)
    }

    /// None where Rook's resource types are not installed.
    fn ceph_clusters(&self) -> Result<Vec<CephCluster>> {
        let path = format!("/apis/ceph.rook.io/v1/namespaces/{}/cephclusters", escape(&self.namespace));
        Ok(absent_if_not_found(self.list(&Query::all(path)))?.unwrap_or_default())
    }

    fn patch(&self, restart: &Restart<'_>, deployment: Deployment) -> Result<Deployment> {
        tracing::info!("patching Deployment {}/{}", self.namespace, deployment.metadata.name);
        let (path, mut listed) = (self.path_of(&deployment), Some(deployment));
        retry_on_conflict(|| {
            let current = match listed.take() {
                Some(deployment) => deployment,
                None => self.api.run(self.api.get(&path))?.ok_or_else(deleted)?,
            };
            self.api.write(&path, Change::MergeByName(current.patch_for(restart)?))
        })
    }

    /// Gives the ones that failed. Ctrl-C does not end it.
    fn wait_for_rollouts(&self, mut rollouts: Vec<Rollout<'_>>) -> BTreeMap<OsdId, Error> {
        let ids = |rollouts: &[Rollout<'_>]| names(rollouts.iter().map(|rollout| &rollout.id));
        let longest = rollouts.iter().map(|rollout| rollout.limit).max().unwrap_or_default();
        let (total, mut failed) = (rollouts.len(), BTreeMap::new());
        let wait = self.waiter.wait(format!("the Deployments of {} to roll out", ids(&rollouts)), longest);
        let waited = wait.every(POLL).uninterruptible().until(|| {
            rollouts.retain(|rollout| match self.is_ready(rollout) {
                Ok(is_ready) => !is_ready,
                Err(error) => {
                    failed.insert(rollout.id, error);
                    false
                }
            });
            Ok(match rollouts.len() {
                0 => Poll::Ready(()),
                left if left == total => Poll::Pending(String::new()),
                _ => Poll::Pending(format!("{} to go", ids(&rollouts))),
            })
        });
        if let Err(error) = waited.map_err(Error::from) {
            failed.extend(rollouts.iter().map(|rollout| (rollout.id, error.clone())));
        }
        failed
    }

    /// A read may fail now and then, so that counts only at the deadline.
    fn is_ready(&self, rollout: &Rollout<'_>) -> Result<bool> {
        let name = &rollout.patched.metadata.name;
        let unknown = |cause: Error| cause.about(format_args!("cannot tell whether Deployment {name} became ready"));
        let read = self.api.run(self.api.get::<Deployment>(&self.path_of(&rollout.patched)));
        let cause = match read.map(|now| now.map(|now| now.progress_since(&rollout.patched))) {
            Ok(None) => return Err(deleted()),
            Ok(Some(Progress::Ready)) => return Ok(true),
            Ok(Some(Progress::PastDeadline)) => "before its progress deadline".into(),
            _ if !rollout.deadline.remaining().is_zero() => return Ok(false),
            Ok(Some(Progress::UnderWay)) => format!("within {}", duration::exact(rollout.limit)),
            Err(error) => return Err(unknown(error)),
        };
        Err(Error::incomplete(format!("Deployment {name} did not become ready {cause}"))
            .with_hint(format!("see `kubectl -n {} describe pod -l ceph-osd-id={}`", self.namespace, rollout.id)))
    }
}

impl OsdRunner for Rook<'_> {
    fn preflight(&self) -> Result<()> {
        self.check_operator_is_stopped()
    }

    fn check_rotation(&self) -> Result<()> {
        let deployments = self.deployments()?;
        let unable: Vec<_> = deployments.iter().filter(|(_, it)| !it.fetches_its_key()).map(|(id, _)| id).collect();
        if unable.is_empty() {
            return Ok(());
        }
        Err(Error::refused(format!(
            "the pods of {} do not fetch their key, and could not start after a rotation",
            names(unable)
        ))
        .with_hint("leave out --key-generation, or first upgrade to a Rook that rotates keys"))
    }

    fn facts(&self) -> Result<Option<BTreeMap<OsdId, OsdFacts>>> {
        let hosts = Hosts::new(&self.list(&Query::all(NODES).metadata_only())?, &self.ceph_clusters()?);
        Ok(Some(self.deployments()?.into_iter().map(|(id, deployment)| (id, deployment.facts(&hosts))).collect()))
    }

    fn restart(&self, round: &[Restart<'_>], timeout: Duration) -> BTreeMap<OsdId, Error> {
        let (mut failed, mut rollouts) = (BTreeMap::new(), Vec::new());
        let mut deployments = self.deployments();
        for restart in round {
            let id = restart.osd.id;
            let found =
                deployments.as_mut().map_err(|error| error.clone()).and_then(|all| all.remove(&id).ok_or_else(deleted));
            match found.and_then(|deployment| self.patch(restart, deployment)) {
                Ok(patched) => {
                    let limit = timeout.min(patched.rollout_timeout());
                    rollouts.push(Rollout { id, patched, limit, deadline: Deadline::after(self.waiter.clock, limit) });
                }
                Err(error) => drop(failed.insert(id, error)),
            }
        }
        failed.extend(self.wait_for_rollouts(rollouts));
        failed
    }
}

fn deleted() -> Error {
    Error::not_found("its Deployment has been deleted")
}
