//! A Swarm cluster as the source of nodes.

mod model;
mod saved;

pub(crate) use self::saved::{nodes_from_json, tasks_from_json};
use crate::nodes::NodeSource;
use crate::nodes::connection::swarm::SwarmConnection;
use crate::{Error, Result};

pub(crate) fn open(_connection: &SwarmConnection) -> Result<Box<dyn NodeSource>> {
    Err(Error::usage("the Swarm backend is not built yet"))
}
