//! Growing the control plane of a record. A hook runs between writes, never under the state lock.

use super::{COMMAND, HaOptions, HaReport, free_hostname, text_of};
use crate::ha::{NewMachine, Plan, Standing, controllers};
use crate::nodes::record::NodeRecord;
use crate::nodes::{Fleet, Node, NodeStatus, guard};
use crate::ops::Cluster;
use crate::ops::nodes::NodeSession;
use crate::state::history::Outcome;
use crate::support::hook::Hook;
use crate::support::text::list;
use crate::{Error, ErrorKind, Result};

/// Marks a machine whose hook has been started, so that a run that was killed takes it up again.
/// Its value is the placement.
const PROVISIONING: &str = "daytwo.provisioning";

pub(super) fn grow(
    cluster: &Cluster,
    mut session: NodeSession<'_>,
    fleet: &Fleet,
    plan: &Plan,
    options: &HaOptions,
) -> Result<HaReport> {
    let mut report = HaReport::before(session.origin.clone(), fleet, plan, options.dry_run);
    let mut hook = options.hook();
    if session.state().snapshot.is_some() && hook.take().is_some() {
        cluster.operator.warn("no hook runs on a snapshot, so new machines are only recorded, as pending");
    }
    cluster.explain_passed_over(plan);
    let mut changes = Vec::new();
    for worker in &plan.converted {
        session.promote(&worker.id, options.timeout)?;
        report.convert(worker);
        changes.push(format!("converted {}", worker.name()));
    }
    let running_hook = hook.filter(|_| !options.dry_run);
    let record = session.record(COMMAND)?;
    if hook.is_some() && options.dry_run {
        for node in begun(plan, fleet) {
            start(record, &node.id)?;
        }
    }
    for machine in plan.added.iter().filter(|_| running_hook.is_none()) {
        let node = add_pending(cluster, record, machine, false)?;
        if hook.is_some() {
            // The plan shows the group as the hook would leave it.
            record.set_status(&node, NodeStatus::Ready)?;
        }
        report.add(&node, machine);
        changes.push(format!("added {} as pending", node.name()));
    }
    let after = record.fleet();
    if options.dry_run || changes.is_empty() {
        drop(session);
    } else {
        session.finish(COMMAND, list(changes), Outcome::Done)?;
    }
    let Some(hook) = running_hook else { return Ok(report.conclude(&after, None)) };
    let failure = provision_all(cluster, hook, &after, plan, &mut report).err();
    let after = cluster.state.read().map_or(after, |state| state.fleet.fleet());
    Ok(report.conclude(&after, failure.map(|error| error.with_kind(ErrorKind::Incomplete))))
}

/// The machines whose hook was running when an earlier run was killed.
fn begun<'a>(plan: &'a Plan, fleet: &'a Fleet) -> impl Iterator<Item = &'a Node> {
    let is_joining = |node: &&Node| Standing::of(node, fleet) == Standing::Joining;
    plan.maintained.iter().filter(|node| node.labels.contains_key(PROVISIONING)).filter(is_joining)
}

fn provision_all(cluster: &Cluster, hook: Hook<'_>, fleet: &Fleet, plan: &Plan, report: &mut HaReport) -> Result<()> {
    for node in begun(plan, fleet) {
        report.provisioned = true;
        provision(cluster, hook, node)?;
    }
    for machine in &plan.added {
        let mut session = cluster.change_nodes(false)?;
        session.state().blocks.allow_change()?;
        let record = session.record(COMMAND)?;
        let fleet = record.fleet();
        if controllers(&fleet).len() >= plan.target {
            break;
        }
        guard::join(&fleet).map_err(|refusal| refusal.to("grow", "the control plane"))?;
        let node = add_pending(cluster, record, machine, true)?;
        session.finish(COMMAND, format!("added {} as pending", node.name()), Outcome::Done)?;
        report.provisioned = true;
        provision(cluster, hook, &node)?;
        report.add(&node, machine);
    }
    Ok(())
}

fn add_pending(cluster: &Cluster, record: &mut NodeRecord, machine: &NewMachine, for_hook: bool) -> Result<Node> {
    let fleet = record.fleet();
    let mut node = machine.pending_as(String::new(), free_hostname(&fleet, controllers(&fleet).len() + 1));
    node.created = Some(cluster.clock.now());
    node.labels.extend(for_hook.then(|| (PROVISIONING.into(), text_of(&machine.placement))));
    let id = record.add(node)?;
    recorded(record, &id)
}

/// The machine has started when the hook succeeds. When it fails, the machine is forgotten.
fn provision(cluster: &Cluster, hook: Hook<'_>, node: &Node) -> Result<()> {
    let placement = text_of(&node.labels.get(PROVISIONING));
    let made = cluster.provision(hook, &node.id, &placement, &text_of(&node.constraints), &text_of(&node.base));
    let mut session = cluster.change_nodes(false)?;
    let record = session.record(COMMAND)?;
    // The hook may have updated the node, to give its address or to say that it has started.
    let node = recorded(record, &node.id)?;
    let has_joined = node.manager.is_some();
    record.change(&node, |node| drop(node.labels.remove(PROVISIONING)))?;
    let joined = match made {
        Ok(()) if has_joined => Ok(()),
        Ok(()) => start(record, &node.id),
        Err(error) => {
            record.nodes.retain(|other| has_joined || other.id != node.id);
            Err(error)
        }
    };
    let summary = joined.as_ref().map_or_else(ToString::to_string, |()| format!("provisioned {}", node.name()));
    session.finish(COMMAND, summary, Outcome::of(joined.as_ref().err()))?;
    joined
}

fn start(record: &mut NodeRecord, id: &str) -> Result<()> {
    let node = recorded(record, id)?;
    guard::join(&record.fleet()).map_err(|refusal| refusal.to("join", node.name()))?;
    record.set_status(&node, NodeStatus::Ready)
}

fn recorded(record: &NodeRecord, id: &str) -> Result<Node> {
    let node = record.nodes.iter().find(|node| node.id == id).cloned();
    node.ok_or_else(|| Error::incomplete(format!("machine {id} was removed while it was being provisioned")))
}
