//! `connect swarm`: finds the daemon once, and stores what it found.

use crate::Result;
use crate::backends::swarm::{self, DockerFlags};
use crate::nodes::connection::NodeConnection;
use crate::nodes::connection::swarm::Endpoint;
use crate::ops::Cluster;
use crate::ops::nodes::Connected;

impl Cluster {
    pub(crate) fn connect_swarm(&self, flags: &DockerFlags, replace: bool, dry_run: bool) -> Result<Connected> {
        let endpoints = flags.endpoints(&self.environment)?;
        for Endpoint { host, tls, .. } in &endpoints {
            self.operator.step(&format!("Connecting to {host}"));
            if tls.as_ref().is_some_and(|tls| tls.ca.is_none()) {
                self.operator.warn(&format!("the certificate of {host} will not be verified"));
            }
        }
        let (connection, failures) = swarm::identify(endpoints)?;
        failures
            .iter()
            .for_each(|failure| self.operator.warn(&format!("{failure}; it stays in the list of hosts to try")));
        self.connect_nodes(NodeConnection::Swarm(connection), replace, dry_run)
    }
}
