//! `node add`.

use std::path::{Path, PathBuf};

use super::plan::Tasks;
use super::{NodeChangeOptions, NodeChangeReport};
use crate::certs::certificate::Certificate;
use crate::nodes::inventory::check_name;
use crate::nodes::{Node, NodeCertificate, Role, guard};
use crate::ops::{BlockedBy, Cluster};
use crate::support::files::{self, MIB};
use crate::support::text::shell_word;
use crate::{Error, ErrorKind, Result};

pub(crate) struct NewNode {
    pub(crate) node: Node,
    pub(crate) certificate: Option<PathBuf>,
}

impl Cluster {
    pub(crate) fn add_node(&self, new: NewNode, options: NodeChangeOptions) -> Result<NodeChangeReport> {
        check_name("hostname", &new.node.hostname).map_err(|error| error.with_kind(ErrorKind::Usage))?;
        let node = Node {
            certificate: new.certificate.as_deref().map(read_certificate).transpose()?,
            created: Some(self.clock.now()),
            ..new.node
        };
        let op = self.begin("node add", BlockedBy::Changes, options.timeout);
        let mut nodes = op.open_nodes(options.dry_run)?;
        let fleet = nodes.record("`node add`")?.fleet();
        if let Some(twin) = fleet.nodes.iter().find(|other| other.hostname == node.hostname) {
            return Err(Error::conflict(format!("{} is node {} already", twin.hostname, twin.id)).with_hint(format!(
                "`daytwo node inspect {}` shows it, and `node update` changes it",
                shell_word(&twin.id)
            )));
        }
        if node.role == Role::Manager {
            guard::join(&fleet).map_err(|refusal| refusal.to("add", node.name()))?;
        }

        let mut plan = nodes.plan(&op, fleet, Tasks::Ignored, options)?;
        plan.add(node)?;
        plan.review(&op, &mut nodes)?;
        if options.dry_run { plan.preview(&op, nodes) } else { plan.save(&op, nodes) }
    }
}

pub(in crate::ops) fn read_certificate(path: &Path) -> Result<NodeCertificate> {
    let bytes = files::read(path, MIB).map_err(|cause| Error::io("read", path, cause))?;
    let certificate = Certificate::read(&bytes).map_err(|error| error.about(path.display()))?;
    Ok(NodeCertificate { fingerprint: certificate.fingerprint(), expiry: certificate.not_after })
}
