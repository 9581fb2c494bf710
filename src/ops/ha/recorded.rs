//! Growing the control plane of the nodes in a state file. A hook runs between writes, never under the state lock.

use super::{COMMAND, HaOptions, HaReport, explain_skipped, free_hostname, provision, text_of};
use crate::ha::{MemberState, NewMachine, Plan, controllers};
use crate::nodes::record::NodeRecord;
use crate::nodes::{Fleet, Node, NodeStatus, Role, Spec, guard};
use crate::ops::Operation;
use crate::ops::nodes::NodeSession;
use crate::state::history::Outcome;
use crate::support::hook::Hook;
use crate::support::text::list;
use crate::{Error, Result};

/// Marks a machine whose hook has been started, so that a run that was killed takes it up again.
/// Its value is the placement.
const PROVISIONING: &str = "daytwo.provisioning";

pub(super) fn grow(
    op: Operation<'_>,
    mut nodes: NodeSession,
    fleet: Fleet,
    plan: &Plan,
    options: &HaOptions,
) -> Result<HaReport> {
    let mut report = HaReport::before(nodes.origin.clone(), &fleet, plan, options.dry_run);
    let mut hook = options.hook();
    if options.join {
        op.warn("this cluster is only a state file, so no host is joined, and new machines are recorded as pending");
    }
    if nodes.state().snapshot.is_some() && hook.take().is_some() {
        op.warn("no hook runs on a snapshot, so new machines are only recorded, as pending");
    }
    explain_skipped(&op, plan);

    let record = nodes.record(COMMAND)?;
    let mut changes = Vec::new();
    for worker in &plan.converted {
        convert(record, &worker.id)?;
        report.convert(worker);
        changes.push(format!("converted {}", worker.name()));
    }
    for machine in plan.added.iter().filter(|_| hook.is_none()) {
        let node = add_pending(&op, record, machine, None)?;
        report.add(&node, machine);
        changes.push(format!("added {} as pending", node.name()));
    }
    if options.dry_run {
        if hook.is_some() {
            assume_provisioned(&op, record, plan, &mut report)?;
        }
        return Ok(report.conclude(&record.fleet(), None));
    }

    let after = record.fleet();
    match changes.is_empty() {
        true => drop(nodes),
        false => nodes.commit(&op, list(changes), Outcome::Done)?,
    }
    let Some(hook) = hook else { return Ok(report.conclude(&after, None)) };
    let result = provision_all(&op, hook, &after, plan, &mut report);
    let after = op.cluster.state.read().map_or(after, |state| state.fleet.fleet());
    Ok(report.conclude(&after, op.finish(String::new(), result)?))
}

fn convert(record: &mut NodeRecord, id: &str) -> Result<()> {
    let worker = recorded(record, id)?;
    guard::promotion(&record.fleet(), &worker).map_err(|refusal| refusal.to("promote", worker.name()))?;
    record.set_spec(&worker, &Spec { role: Role::Manager, ..worker.spec() })
}

/// Leaves the nodes in memory as the hook would.
fn assume_provisioned(op: &Operation<'_>, record: &mut NodeRecord, plan: &Plan, report: &mut HaReport) -> Result<()> {
    for node in begun(plan, &record.fleet()) {
        start(record, &node.id)?;
    }
    for machine in &plan.added {
        let node = add_pending(op, record, machine, None)?;
        record.set_status(&node, NodeStatus::Ready)?;
        report.add(&node, machine);
    }
    Ok(())
}

/// The machines whose hook was running when an earlier run was killed.
fn begun<'a>(plan: &'a Plan, fleet: &'a Fleet) -> impl Iterator<Item = &'a Node> {
    let is_joining = |node: &&Node| MemberState::of(node, fleet) == MemberState::Joining;
    plan.maintained.iter().filter(|node| node.labels.contains_key(PROVISIONING)).filter(is_joining)
}

fn provision_all(op: &Operation<'_>, hook: Hook<'_>, fleet: &Fleet, plan: &Plan, report: &mut HaReport) -> Result<()> {
    for node in begun(plan, fleet) {
        op.check_may_go_on(&format!("provisioning machine {}", node.id))?;
        report.provisioned = true;
        provision_pending(op, hook, node)?;
    }
    for machine in &plan.added {
        op.check_may_go_on("provisioning the next machine")?;
        let mut nodes = op.open_nodes(false)?;
        let record = nodes.record(COMMAND)?;
        let fleet = record.fleet();
        if controllers(&fleet).len() >= plan.target {
            break;
        }
        guard::join(&fleet).map_err(|refusal| refusal.to("grow", "the control plane"))?;
        let node = add_pending(op, record, machine, Some(PROVISIONING))?;
        nodes.commit(op, format!("added {} as pending", node.name()), Outcome::Done)?;
        report.provisioned = true;
        provision_pending(op, hook, &node)?;
        report.add(&node, machine);
    }
    Ok(())
}

fn add_pending(op: &Operation<'_>, record: &mut NodeRecord, machine: &NewMachine, mark: Option<&str>) -> Result<Node> {
    let fleet = record.fleet();
    let mut node = machine.pending_as(String::new(), free_hostname(&fleet, controllers(&fleet).len() + 1));
    node.created = Some(op.cluster.clock.now());
    node.labels.extend(mark.map(|label| (label.into(), text_of(&machine.placement))));
    let id = record.add(node)?;
    recorded(record, &id)
}

/// The machine has started when the hook succeeds. When it fails, the machine is forgotten.
fn provision_pending(op: &Operation<'_>, hook: Hook<'_>, node: &Node) -> Result<()> {
    let placement = text_of(&node.labels.get(PROVISIONING));
    let facts = [&*node.id, &placement, &text_of(&node.constraints), &text_of(&node.base)];
    let made = provision(op, hook, &format!("machine {}", node.id), facts);
    // What the hook did is recorded even under a block.
    let mut nodes = NodeSession::editing(op.cluster, op.cluster.state.edit()?)?;
    let record = nodes.record(COMMAND)?;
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
    let summary = joined.as_ref().map_or_else(Error::to_string, |()| format!("provisioned {}", node.name()));
    nodes.commit(op, summary, Outcome::of(joined.as_ref().err()))?;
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
