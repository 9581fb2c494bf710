//! `daytwo ha`.

use crate::cli::args::{DryRunArg, TimeoutArg, YesArg};
use crate::cli::etcd::restore::MembersArgs;
use crate::cli::output::{Exit, Report, Text};
use crate::cli::session::Session;
use crate::ops::Source;
use crate::ops::ha::{HaAction, HaMember, HaOptions, HaReport};
use crate::support::text::{count, list, shell_word};
use crate::{Error, Result};

/// Make the control plane highly available, or recover it
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  daytwo ha enable --dry-run\n  daytwo ha enable -n 5\n  daytwo ha recover --lost cp2 --lost cp3"
)]
pub(in crate::cli) struct HaArgs {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Enable(EnableArgs),
    Recover(RecoverArgs),
}

/// Grow the control plane to an odd number of nodes
///
/// On Kubernetes, --join or --provision-with joins each new control-plane node. On a Swarm, the workers
/// named in --to are promoted first, then ready workers that meet the constraints, spread over zones, and new
/// machines fill the rest. Nodes join one at a time, and each must have its vote before the next
/// starts. Running it again changes nothing, or finishes a run that was cut short.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  daytwo ha enable --dry-run
  daytwo ha enable --to host=cp2,host=cp3 --join
  daytwo ha enable -n 5 --to web1,web2 --constraints 'cores=4 mem=8G'
  daytwo ha enable --new --to zone=b,zone=c --provision-with ./add-manager")]
struct EnableArgs {
    /// How many control-plane nodes or managers: odd, at most 7 [default: the present number rounded up to odd, at least 3]
    #[arg(short = 'n', long, value_name = "N")]
    count: Option<usize>,
    /// Nodes to convert, and KEY=VALUE placements for new machines, separated by commas
    #[arg(long, value_name = "LIST")]
    to: Vec<String>,
    /// What the new nodes need, such as 'cores=4 mem=8G' [default: as for the oldest one]
    #[arg(long, value_name = "TEXT")]
    constraints: Vec<String>,
    /// Convert no worker that --to does not name
    #[arg(long)]
    new: bool,
    /// A shell command that makes one machine and joins it; it gets DAYTWO_NODE, DAYTWO_PLACEMENT,
    /// DAYTWO_CONSTRAINTS and DAYTWO_BASE
    #[arg(long, value_name = "CMD")]
    provision_with: Option<String>,
    /// Run `kubeadm join` over ssh on each host=NAME in --to, in place of --provision-with
    #[arg(long, conflicts_with = "provision_with")]
    join: bool,
    #[command(flatten)]
    timeout: TimeoutArg,
    #[command(flatten)]
    dry_run: DryRunArg,
    #[command(flatten)]
    yes: YesArg,
}

/// Go on with the nodes that are left, when a majority is lost for good
///
/// On Kubernetes, etcd is restored on the survivors from the newest of their databases. On a Swarm, one
/// manager becomes a new cluster. Writes that had not reached it are lost. It is refused while there is a
/// majority, while a lost host answers, and unless --lost names every one that does not.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  daytwo ha recover --lost cp2 --lost cp3 --dry-run
  daytwo ha recover --from m1 --lost m3,m4,m5")]
struct RecoverArgs {
    /// A host that is gone for good, and will stay off; repeat it, or separate names by commas
    #[arg(long, value_name = "NODE", value_delimiter = ',')]
    lost: Vec<String>,
    /// The survivor whose data is kept [default: on etcd the newest, on a Swarm the only one]
    #[arg(long, value_name = "NODE")]
    from: Option<String>,
    #[command(flatten)]
    members: MembersArgs,
}

impl HaArgs {
    pub(in crate::cli) fn run(self, session: &Session) -> Result<Exit> {
        let args = match self.command {
            Command::Enable(args) => args,
            Command::Recover(RecoverArgs { lost, from, members }) => {
                let lost = lost.iter().map(|name| name.trim().into()).collect();
                return session.output.print(&session.cluster.recover(from, lost, &members.into())?);
            }
        };
        session.output.print(&session.cluster.enable_ha(&HaOptions {
            count: args.count,
            to: args.to,
            constraints: args.constraints,
            only_new: args.new,
            provision_with: args.provision_with,
            join: args.join,
            timeout: args.timeout.timeout,
            dry_run: args.dry_run.dry_run,
            yes: args.yes.yes,
        })?)
    }
}

impl Report for HaReport {
    fn text(&self, out: &mut Text) {
        let of = |action| self.members.iter().filter(move |member| member.action == action);
        let summarize = |out: &mut Text, verb, action| {
            if of(action).next().is_some() {
                out.line(format_args!("{verb} machines: {}", list(of(action).map(name))));
            }
        };
        summarize(out, "maintaining", HaAction::Maintained);
        summarize(out, "adding", HaAction::Added);
        for member in of(HaAction::Added) {
            let terms: Vec<_> = [&member.base, &member.placement, &member.constraints].into_iter().flatten().collect();
            if !terms.is_empty() {
                out.line(format_args!("  {}: {}", member.hostname, list(terms)));
            }
        }
        summarize(out, "converting", HaAction::Converted);
        let pending: Vec<_> = self.members.iter().filter(|member| member.pending).collect();
        if self.added.is_empty() && self.converted.is_empty() && self.error.is_none() {
            let managers = count(self.count, self.system.manager());
            match pending.len() {
                0 => out.line(format_args!("The cluster has {managers}, as asked.")),
                waiting => out.line(format_args!("The cluster has {managers}, with {waiting} still pending.")),
            }
        }
        match self.quorum {
            Some(same) if same.before == same.after => {
                out.line(format_args!("Quorum: {}", same.after.describe(self.system)))
            }
            Some(change) => change.lines(self.system).iter().for_each(|line| out.line(line)),
            None => {}
        }
        if self.origin.source == Source::State && !pending.is_empty() && self.dry_run {
            out.line(format_args!("Pending, with no vote until started: {}", list(pending.into_iter().map(name))));
        } else if self.origin.source == Source::State && !pending.is_empty() {
            out.line("A pending machine has no vote. When it has started, say so:");
            for member in pending {
                out.line(format_args!("  `daytwo node update {} --status ready`", shell_word(&member.id)));
            }
        }
        match self.provisioned {
            true => out.line(format_args!("Source: {}. Only --provision-with touched machines.", self.origin)),
            false => out.change_footer(&self.origin, self.dry_run),
        }
    }

    fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }
}

/// A cluster's own IDs are long and say nothing; the numbers of a record are what its operator types.
fn name(member: &HaMember) -> String {
    match (member.hostname.as_str(), member.id.parse::<u64>()) {
        ("", _) => member.id.clone(),
        (hostname, Ok(_)) => format!("{} ({hostname})", member.id),
        (hostname, Err(_)) => hostname.into(),
    }
}
