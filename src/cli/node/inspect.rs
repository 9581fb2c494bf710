//! `daytwo node inspect`.

use serde::Serialize;

use super::list::{capitalised, member_status};
use crate::cli::output::{Exit, Report, Table, Text};
use crate::cli::session::Session;
use crate::nodes::{Labels, System};
use crate::support::text::list;
use crate::{NodeList, Result};

/// Show the details of nodes
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo node inspect cp1\n  daytwo -o json node inspect cp1 w1")]
pub(super) struct InspectArgs {
    /// The nodes
    #[arg(required = true, value_name = "NODE")]
    nodes: Vec<String>,
    /// Accepted as in `docker node inspect`; text is the default here
    #[arg(long, hide = true)]
    pretty: bool,
}

impl InspectArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let nodes = session.cluster.find_nodes(&self.nodes)?;
        session.name_source(&nodes.origin);
        session.output.print(&Details(nodes))
    }
}

#[derive(Serialize)]
struct Details(NodeList);

impl Report for Details {
    fn text(&self, out: &mut Text) {
        fn shown(value: &Option<impl ToString>) -> Vec<String> {
            value.iter().map(ToString::to_string).collect()
        }
        let pairs = |labels: &Labels| labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
        let system = self.0.system;
        let (member, member_address, version) = match system {
            System::Kubernetes => ("etcd member", "etcd peer address", "Kubelet version"),
            _ => ("Manager status", "Manager address", "Engine version"),
        };
        for (place, node) in self.0.nodes.iter().enumerate() {
            let mut role = capitalised(system.role(node.role));
            if node.desired_role != node.role {
                role = format!("{role}, changing to {}", system.role(node.desired_role));
            }
            let fields = [
                ("ID", vec![node.id.clone()]),
                ("Hostname", vec![node.hostname.clone()]),
                ("Role", vec![role]),
                ("Status", vec![capitalised(node.status)]),
                ("Availability", vec![capitalised(node.availability)]),
                ("In maintenance for", shown(&node.maintenance.as_ref().map(|it| it.describe(self.0.time)))),
                ("Membership", vec![capitalised(node.membership)]),
                (member, vec![member_status(&self.0, node)]),
                (member_address, shown(&node.manager.as_ref().map(|manager| &manager.address))),
                ("Addresses", vec![list(&node.addresses)]),
                ("Labels", pairs(&node.labels)),
                ("Engine labels", pairs(&node.engine_labels)),
                (version, shown(&node.engine_version)),
                ("Base", shown(&node.base)),
                ("Hardware", shown(&node.hardware)),
                ("Constraints", shown(&node.constraints)),
                ("Certificate expires", shown(&node.certificate.as_ref().map(|certificate| certificate.expiry))),
                ("Joined", shown(&node.created)),
                ("Version", vec![node.version.clone()]),
            ];
            let mut table = Table::headless();
            for (name, values) in fields {
                for (line, value) in values.into_iter().filter(|value| !value.is_empty()).enumerate() {
                    table.row([if line == 0 { format!("{name}:") } else { String::new() }, value]);
                }
            }
            if place > 0 {
                out.blank();
            }
            out.table(table);
        }
    }
}
