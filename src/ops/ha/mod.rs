//! `ha enable`: plan, then join one member at a time.

mod connected;
mod join;
mod recorded;
mod recover;
mod report;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub(crate) use self::report::{HaAction, HaMember, HaReport};
use super::{BlockedBy, Cluster, Operation};
use crate::Result;
use crate::ha::{Plan, Request, Spaces};
use crate::nodes::{Fleet, System};
use crate::state::settings::Settings;
use crate::support::duration;
use crate::support::hook::Hook;

/// Its part of the public API.
pub(crate) mod api {
    pub use super::HaOptions;
    pub use super::report::{HaAction, HaMember, HaReport};
}

/// What the history calls it.
const COMMAND: &str = "ha enable";
/// A number follows it in the hostname of a new machine.
const HOSTNAME_PREFIX: &str = "manager-";

/// How [`Cluster::enable_ha`] grows the control plane. The default asks for three managers, which on Kubernetes
/// are control-plane nodes.
#[derive(Clone)]
#[non_exhaustive]
pub struct HaOptions {
    /// How many managers there are to be: odd, and at most 7. `None` means the present number rounded up
    /// to odd, and at least 3.
    pub count: Option<usize>,
    /// Nodes to convert, by ID or hostname, and `key=value` placements for new machines.
    pub to: Vec<String>,
    /// What new managers need, such as `cores=4 mem=8G`. With none, those of the first manager hold.
    pub constraints: Vec<String>,
    /// Convert no worker that `to` does not name.
    pub only_new: bool,
    /// A shell command that makes one machine and joins it to the cluster.
    pub provision_with: Option<String>,
    /// On Kubernetes, in place of that command: run `kubeadm join` over ssh on each `host=NAME` of `to`.
    pub join: bool,
    /// How long each run of either, and each wait for a member, may last.
    pub timeout: Duration,
    /// Only plan.
    pub dry_run: bool,
    /// Change a connected cluster without asking the [`Operator`](crate::Operator).
    pub yes: bool,
}

impl Default for HaOptions {
    fn default() -> Self {
        Self {
            count: None,
            to: Vec::new(),
            constraints: Vec::new(),
            only_new: false,
            provision_with: None,
            join: false,
            timeout: duration::DEFAULT_TIMEOUT,
            dry_run: false,
            yes: false,
        }
    }
}

/// Leaves out the command, which may hold a join token.
impl std::fmt::Debug for HaOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { count, to, constraints, only_new, provision_with: _, join, timeout, dry_run, yes } = self;
        f.debug_struct("HaOptions")
            .field("count", count)
            .field("to", to)
            .field("constraints", constraints)
            .field("only_new", only_new)
            .field("join", join)
            .field("timeout", timeout)
            .field("dry_run", dry_run)
            .field("yes", yes)
            .finish_non_exhaustive()
    }
}

impl HaOptions {
    fn hook(&self) -> Option<Hook<'_>> {
        self.provision_with.as_deref().map(|script| Hook { flag: "--provision-with", script, timeout: self.timeout })
    }
}

impl Cluster {
    /// Grows the control plane to an odd number of managers, one verified member at a time. Calling it
    /// again changes nothing, or finishes a run that was cut short.
    ///
    /// An `Err` means that nothing was changed. Work that is left over is in the report's
    /// [`error`](HaReport::error).
    ///
    /// ```
    /// use daytwo::{Cluster, HaOptions};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let state_file = folder.path().join("prod.json");
    /// # let inventory = folder.path().join("inventory.yaml");
    /// # std::fs::write(&inventory, "nodes: [{hostname: cp1, role: manager}, {hostname: w1}, {hostname: w2}]")?;
    /// # daytwo::run(["daytwo".into(), "--state".into(), state_file.clone().into(), "import".into(), inventory.into()]);
    /// let cluster = Cluster::at(state_file);
    /// let mut options = HaOptions::default();
    /// options.dry_run = true;
    /// let plan = cluster.enable_ha(&options)?;
    /// assert_eq!(plan.converted, ["1", "2"]);
    ///
    /// options.dry_run = false;
    /// let done = cluster.enable_ha(&options)?;
    /// assert_eq!(done.quorum.map(|quorum| quorum.after.failures_tolerated()), Some(1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn enable_ha(&self, options: &HaOptions) -> Result<HaReport> {
        let request =
            Request::parse(options.count.unwrap_or_default(), &options.to, &options.constraints, options.only_new)?;
        if options.provision_with.as_ref().is_some_and(|script| script.trim().is_empty()) {
            return Err(crate::Error::usage("the --provision-with command is empty"));
        }
        if options.join && options.provision_with.is_some() {
            return Err(crate::Error::usage("--join takes the place of --provision-with; give only one"));
        }
        let mut op = self.begin(COMMAND, BlockedBy::Changes, options.timeout);
        let mut nodes = op.open_nodes(options.dry_run)?;
        if !options.dry_run {
            // Two runs at once would each make the machines that are missing.
            op.lock("ha-lock")?;
        }
        let fleet = nodes.observe()?;
        if options.join && fleet.system != System::Kubernetes {
            return Err(crate::Error::usage("--join runs kubeadm, and this is no Kubernetes cluster"));
        }
        nodes.source().check_takes_writes()?;
        nodes.source().check_control_plane(&fleet)?;
        let plan = Plan::new(&fleet, &request, spaces_in(&nodes.state().settings))?;
        plan.warnings.iter().for_each(|warning| op.warn(warning));
        match nodes.is_connected() {
            true => connected::grow(op, nodes, fleet, &request, &plan, options),
            false => recorded::grow(op, nodes, fleet, &plan, options),
        }
    }
}

fn explain_skipped(op: &Operation<'_>, plan: &Plan) {
    if !plan.skipped.is_empty() {
        op.say("Workers skipped:");
        plan.skipped.iter().for_each(|reason| op.say(&format!("  {reason}")));
    }
}

/// Has the hook make `machine`, from its name, placement, constraints and base.
fn provision(op: &Operation<'_>, hook: Hook<'_>, machine: &str, facts: [&str; 4]) -> Result<()> {
    let variables = ["DAYTWO_NODE", "DAYTWO_PLACEMENT", "DAYTWO_CONSTRAINTS", "DAYTWO_BASE"];
    let [_, placement, ..] = facts;
    op.step(&format!("provisioning {machine}"), || {
        op.say(&format!("Provisioning {machine}"));
        hook.run(&Vec::from_iter(variables.into_iter().zip(facts)), op.waiter()).map_err(|error| {
            let if_unplaced = if placement.is_empty() { "; if it needs a host, add --to host=NAME" } else { "" };
            error.about(format_args!("{machine} was not added")).with_hint(format!(
                "clean up whatever the command made, fix the command or its flags, and run `daytwo ha enable` \
                 again{if_unplaced}"
            ))
        })
    })
}

fn spaces_in(settings: &Settings) -> Spaces<'_> {
    Spaces { networks: &settings.spaces, ha: settings.ha_space.as_deref(), management: settings.mgmt_space.as_deref() }
}

/// A hostname that no node has, for the machine that is to be manager `number`.
fn free_hostname(fleet: &Fleet, number: usize) -> String {
    let mut names = (number..).map(|number| format!("{HOSTNAME_PREFIX}{number}"));
    names.find(|name| !fleet.nodes.iter().any(|node| node.hostname == *name)).unwrap_or_default()
}

fn text_of(value: &Option<impl ToString>) -> String {
    value.as_ref().map(ToString::to_string).unwrap_or_default()
}
