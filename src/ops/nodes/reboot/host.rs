//! What a reboot asks of daytwo on a host, and that host's part.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::backends::boot;
use crate::backends::ssh::serve::Request;
use crate::backends::ssh::{Ssh, call};
use crate::maintenance::reboot::HostFacts;
use crate::nodes::Node;
use crate::nodes::selection::Host;
use crate::ops::Cluster;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Inspect {
    with_requirement: bool,
}
call!(Inspect, "boot.inspect" => HostFacts);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Reboot {
    /// The boot that is to end. On any other host, or after it, nothing happens.
    boot_id: String,
}
call!(Reboot, "boot.end" => ());

/// Each call is a login of its own, since none outlasts a reboot.
pub(super) struct HostLogins<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) ssh: Ssh,
}

impl HostLogins<'_> {
    pub(super) fn facts(&self, node: &Node, with_requirement: bool) -> Result<HostFacts> {
        self.ssh
            .connect(&Host::of(node), &self.cluster.interrupt)?
            .ask(&Inspect { with_requirement }, self.cluster.waiter())
    }

    pub(super) fn reboot(&self, node: &Node, boot_id: &str) -> Result<()> {
        let mut link = self.ssh.connect(&Host::of(node), &self.cluster.interrupt)?;
        // The host may go down before it has answered.
        link.ask(&Reboot { boot_id: boot_id.into() }, self.cluster.waiter())
            .or_else(|error| if link.is_lost() { Ok(()) } else { Err(error) })
    }
}

/// False for a request that is not about the host's boot.
pub(in crate::ops) fn serve_boot(request: &Request) -> bool {
    request.serve(|Inspect { with_requirement }| boot::facts(with_requirement))
        || request.serve(|Reboot { boot_id }| boot::end(&boot_id))
}
