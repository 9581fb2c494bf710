//! A Swarm cluster as the source of nodes.

mod context;
mod demand;
mod engine;
mod error;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzz;
mod link;
mod managers;
mod model;
mod placement;
mod recovery;
mod saved;
mod source;
mod transport;

pub(crate) use self::context::DockerFlags;
pub(crate) use self::managers::identify;
pub(crate) use self::recovery::Survivor;
pub(crate) use self::saved::{nodes_from_json, tasks_from_json};
use crate::Result;
use crate::nodes::NodeSource;
use crate::nodes::connection::swarm::SwarmConnection;

/// Nothing is contacted until the first call.
pub(crate) fn open(connection: &SwarmConnection) -> Result<Box<dyn NodeSource>> {
    Ok(Box::new(source::Swarm::new(managers::Managers::new(connection.clone())?)))
}
