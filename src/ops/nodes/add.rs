//! `node add`.

use std::path::{Path, PathBuf};

use super::change::{Course, NodeChangeOptions};
use super::report::{NodeAction, NodeChangeReport};
use crate::certs::certificate::Certificate;
use crate::nodes::inventory::check_name;
use crate::nodes::{Node, NodeCertificate, Role, guard};
use crate::ops::Cluster;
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
        let mut session = self.change_nodes(options.dry_run)?;
        let fleet = session.record("`node add`")?.fleet();
        session.state().blocks.allow_change()?;
        if let Some(twin) = fleet.nodes.iter().find(|other| other.hostname == node.hostname) {
            return Err(Error::conflict(format!("{} is node {} already", twin.hostname, twin.id))
                .with_hint(format!("change it with `daytwo node update {}`", shell_word(&twin.id))));
        }
        if node.role == Role::Manager {
            guard::join(&fleet).map_err(|refusal| refusal.to("add", node.name()))?;
        }
        let before = fleet.quorum();
        session.carry_out(fleet, &Course { command: "node add", options, drains: false, asks: false }, |run| {
            let record = run.session.record("`node add`")?;
            let id = record.add(node.clone())?;
            if node.role == Role::Manager {
                run.report.saw_quorum(before, record.fleet().quorum());
            }
            let detail = format!("{} with ID {id}", node.role);
            run.report.did(NodeAction::Add, &Node { id, ..node.clone() }, detail);
            Ok(())
        })
    }
}

pub(in crate::ops) fn read_certificate(path: &Path) -> Result<NodeCertificate> {
    let bytes = files::read(path, MIB).map_err(|cause| Error::io("read", path, cause))?;
    let certificate = Certificate::read(&bytes).map_err(|error| error.about(path.display()))?;
    Ok(NodeCertificate { fingerprint: certificate.fingerprint(), expiry: certificate.not_after })
}
