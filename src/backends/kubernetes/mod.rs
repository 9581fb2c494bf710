//! A Kubernetes cluster as the source of nodes.

use crate::nodes::NodeSource;
use crate::nodes::connection::kubernetes::KubernetesConnection;
use crate::{Error, Result};

pub(crate) fn open(_connection: &KubernetesConnection) -> Result<Box<dyn NodeSource>> {
    Err(Error::usage("the Kubernetes backend is not built yet"))
}
