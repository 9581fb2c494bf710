//! `ha enable --join`: `kubeadm join` over ssh, in place of a script.

use crate::ha::{NewMachine, Plan};
use crate::nodes::selection::{Host, NodeSelection};
use crate::nodes::{Fleet, NodeStatus};
use crate::ops::Operation;
use crate::ops::hosts::Hosts;
use crate::ops::kubeadm::{Kubeadm, Task};
use crate::state::State;
use crate::support::text::count;
use crate::{Error, ErrorKind, Result};

/// The control-plane node that invites, and the hosts that join.
pub(super) struct Joiner<'a> {
    sponsor: Kubeadm<'a>,
    newcomers: Vec<Kubeadm<'a>>,
}

impl<'a> Joiner<'a> {
    /// Logs in to every host, so that none joins unless all could.
    pub(super) fn prepare(op: &Operation<'a>, state: &State, fleet: &Fleet, plan: &Plan) -> Result<Self> {
        let names = plan.added.iter().map(|machine| machine.host().map(Into::into)).collect::<Option<Vec<String>>>();
        let names = names.ok_or_else(|| {
            Error::usage(format!("--join needs a host for each of {}", count(plan.added.len(), "new machine")))
                .with_hint("name them, as in --to host=cp2,host=cp3")
        })?;
        let selection: NodeSelection = names.join(",").parse()?;
        let mut hosts = op.cluster.hosts(&selection)?;
        if hosts.selected.len() != names.len() {
            return Err(Error::usage("--to names a host twice"));
        }
        let newcomers = names.iter().map(|name| {
            let newcomer = Kubeadm::on(&hosts, &Host::named(name), state)?;
            match newcomer.host.is_in_a_cluster {
                true => Err(Error::refused(format!("{name} is or was in a cluster, and still has its files"))
                    .with_hint("if nothing there is needed, run `kubeadm reset` on it")),
                false => Ok(newcomer),
            }
        });
        Ok(Self { newcomers: newcomers.collect::<Result<_>>()?, sponsor: sponsor(op, &mut hosts, state, fleet)? })
    }

    pub(super) fn join(&self, op: &Operation<'_>, machine: &NewMachine) -> Result<()> {
        let newcomer = self.newcomers.iter().find(|newcomer| machine.host() == Some(newcomer.name()));
        let newcomer =
            newcomer.ok_or_else(|| Error::conflict("the plan has changed").with_hint("run the command again"))?;
        let name = newcomer.name();
        op.step(&format!("joining {name}"), || {
            op.say(&format!("Running kubeadm join on {name}"));
            let invitation =
                self.sponsor.run(Task::Invite, op.timeout)?.ok_or_else(|| Error::failed("no token came"))?;
            let token = invitation.token_id().into();
            let joined = op
                .waiter()
                .see_through(&format!("kubeadm join on {name}"), || newcomer.run(Task::Join(invitation), op.timeout));
            if let Err(error) = self.sponsor.run(Task::DeleteToken(token), op.timeout) {
                tracing::info!("the token is left to expire: {error}");
            }
            joined.map(drop).map_err(|error| {
                let hint = format!("fix that, run `kubeadm reset` on {name}, and run the command again");
                error.with_kind(ErrorKind::Incomplete).with_hint(hint)
            })
        })
    }
}

/// The first ready control-plane node that can be logged in to.
fn sponsor<'a>(op: &Operation<'_>, hosts: &mut Hosts<'a>, state: &State, fleet: &Fleet) -> Result<Kubeadm<'a>> {
    let ready = fleet.nodes.iter().filter(|it| it.keeps_control_plane() && it.status == NodeStatus::Ready);
    let mut failure = Error::refused("no control-plane node is ready to make a token");
    for node in ready {
        match Kubeadm::on(hosts, &Host::of(node), state) {
            Ok(sponsor) => {
                sponsor.check_is_in_no_other_cluster(hosts)?;
                return sponsor.run(Task::CheckEndpoint, op.timeout).map(|_| sponsor);
            }
            Err(error) => failure = error,
        }
    }
    Err(failure)
}
