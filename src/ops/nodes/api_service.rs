//! The guard on the Kubernetes API, which needs each API server asked.

use super::NodeSession;
use crate::nodes::control_plane::ControlPlane;
use crate::nodes::{Fleet, Node, guard, warning};
use crate::support::text::list;
use crate::{Error, Result};

impl NodeSession {
    /// Refuses to demote `leaving` unless the API goes on, on the nodes that remain `after`. Gives warnings.
    pub(super) fn check_api_service(&mut self, now: &Fleet, after: &Fleet, leaving: &[&Node]) -> Result<Vec<String>> {
        let Some(control_plane) = self.control_plane_for(now, leaving)? else { return Ok(Vec::new()) };
        leaving.iter().try_for_each(|node| check_api_service(after, &control_plane, node))?;
        Ok(leaving.iter().flat_map(|node| warning::api_service(&control_plane, node)).collect())
    }

    /// `None` when no API server would go with `leaving`.
    pub(super) fn control_plane_for(&mut self, fleet: &Fleet, leaving: &[&Node]) -> Result<Option<ControlPlane>> {
        if !leaving.iter().any(|node| fleet.may_serve_the_api(node)) {
            return Ok(None);
        }
        self.source().control_plane(fleet).map_err(|error| {
            let names = list(leaving.iter().map(|node| node.name()));
            Error::refused(format!("cannot demote {names}: cannot tell whether another API server is ready: {error}"))
                .with_hint(error.hint().unwrap_or("run the command again"))
        })
    }
}

pub(super) fn check_api_service(fleet: &Fleet, control_plane: &ControlPlane, node: &Node) -> Result<()> {
    guard::api_service(fleet, control_plane, node).map_err(|refusal| refusal.to("demote", node.name()))
}
