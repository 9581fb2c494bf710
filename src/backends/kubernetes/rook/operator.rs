//! Rook's operator puts every OSD's Deployment back as the CephCluster describes it, which restarts it.

use serde::Deserialize;

use super::Rook;
use super::deployment::{Deployment, Template};
use crate::backends::kubernetes::client::Query;
use crate::backends::kubernetes::objects::pod::PODS;
use crate::{Error, Result};

const OPERATOR: &str = "rook-ceph-operator";

#[derive(Deserialize)]
struct OperatorPod {
    #[serde(flatten)]
    definition: Template,
    #[serde(default)]
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    phase: String,
}

impl Rook<'_> {
    /// It may run in any namespace. A Deployment with no pod at this moment is about to have one.
    pub(super) fn check_operator_is_stopped(&self) -> Result<()> {
        let deployments: Vec<Deployment> =
            self.list(&Query::all("/apis/apps/v1/deployments").whose("metadata.name", OPERATOR))?;
        let pods: Vec<OperatorPod> = self.list(&Query::all(PODS).labelled(&format!("app={OPERATOR}")))?;
        let wanted = deployments.iter().filter(|it| it.spec.replicas > 0).map(|it| (&it.metadata, &it.spec.template));
        let alive = pods.iter().filter(|pod| !["Succeeded", "Failed"].contains(&pod.status.phase.as_str()));
        let mut operators = wanted.chain(alive.map(|pod| (&pod.definition.metadata, &pod.definition)));
        let watching = operators.find(|(metadata, pod)| {
            metadata.namespace == self.namespace || pod.variable("ROOK_CURRENT_NAMESPACE_ONLY") != Some("true")
        });
        let Some((metadata, _)) = watching else { return Ok(()) };
        let (namespace, name) = (&metadata.namespace, &metadata.name);
        Err(Error::refused(format!(
            "Rook's operator ({namespace}/{name}) is running, and would undo a change to an OSD"
        ))
        .with_hint(format!(
            "run `kubectl -n {namespace} scale deployment {OPERATOR} --replicas 0`, and wait until its pod is gone"
        )))
    }
}
