//! The commands that connect daytwo to a cluster's nodes.

mod kubernetes;
mod swarm;

pub(crate) use self::kubernetes::KubernetesTarget;
pub(crate) use crate::backends::swarm::DockerFlags;
