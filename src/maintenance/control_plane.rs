//! Whether the control plane keeps its majority and a ready API server.

use super::verdict::Verdict;
use crate::Result;
use crate::nodes::control_plane::{ControlPlane, Readiness};
use crate::nodes::quorum::FEWEST_TO_SPARE_ONE;
use crate::nodes::{Fleet, Node, NodeStatus, Quorum, Raft, System, warning};
use crate::support::text::{count, list};

const BRING_BACK: &str = "first bring the others back, or end their maintenance";

/// `api` is `None` where the API servers are not asked, as on a snapshot.
pub(super) fn judge(fleet: &Fleet, api: Option<&Result<ControlPlane>>, node: &Node) -> Verdict {
    let mut verdict = Verdict::default();
    verdict.pauses.extend(warning::unplaced_member(fleet, node));
    if !node.is_controller() {
        return verdict;
    }
    judge_majority(fleet, node, &mut verdict);
    if fleet.system == System::Kubernetes && fleet.may_serve_the_api(node) {
        match api.map(Result::as_ref).transpose() {
            Ok(api) => judge_api(fleet, api, node, &mut verdict),
            Err(cause) => verdict.refuse(
                format!("cannot tell whether another API server is ready: {cause}"),
                cause.hint().unwrap_or("run the command again"),
            ),
        }
    }
    verdict
}

fn judge_majority(fleet: &Fleet, node: &Node, verdict: &mut Verdict) {
    let (group, member) = (fleet.system.group(), fleet.system.member());
    if let Raft::Unreadable(cause) = &fleet.raft {
        return verdict.refuse(format!("the members of {group} cannot be read: {cause}"), "see `daytwo status`");
    }
    if !node.is_voter() {
        return;
    }
    let voters = || fleet.nodes.iter().filter(|it| it.is_voter());
    let stays = |voter: &Node| voter.id != node.id && voter.is_dependable_voter();
    // Others may be on their way out: the majority must hold before they have left, and after.
    let (left, later) =
        (Quorum::of(voters().map(stays)), Quorum::of(voters().filter(|it| fleet.keeps_member_of(it)).map(stays)));
    let away = list(voters().filter(|it| it.id != node.id).filter_map(|it| why_away(fleet, it)));
    let numbers = |left: Quorum| format!("{} of {} left", left.reachable(), count(left.members(), member));
    match [left, later].into_iter().find(|quorum| !quorum.holds()) {
        None => verdict.checks.push(numbers(left)),
        Some(_) if left.members() < FEWEST_TO_SPARE_ONE && away.is_empty() => verdict.pauses.push(format!(
            "with {}, {group} has no majority while {} is away: nothing can be changed or scheduled meanwhile",
            count(left.members(), member),
            node.name()
        )),
        Some(lost) => {
            verdict.refuse(format!("{group} would lose its majority, with {} ({away})", numbers(lost)), BRING_BACK)
        }
    }
}

fn why_away(fleet: &Fleet, voter: &Node) -> Option<String> {
    let state = match voter.maintenance {
        Some(_) => "is in maintenance",
        None if !voter.is_reachable_voter() => "is unreachable",
        None if !fleet.keeps_member_of(voter) => "is being demoted",
        None => return None,
    };
    Some(format!("{} {state}", voter.name()))
}

fn judge_api(fleet: &Fleet, api: Option<&ControlPlane>, node: &Node, verdict: &mut Verdict) {
    let others: Vec<_> = fleet.nodes.iter().filter(|it| it.id != node.id && it.keeps_control_plane()).collect();
    if others.is_empty() {
        return verdict.pauses.push(format!("{} has the only API server", node.name()));
    }
    let trouble = |other: &Node| match other.maintenance {
        Some(_) => Some("it is in maintenance".into()),
        None => why_not_ready(api, other),
    };
    let ready: Vec<_> = others.iter().filter(|other| trouble(other).is_none()).collect();
    if ready.is_empty() {
        let states = others.iter().filter_map(|other| Some(format!("{}: {}", other.name(), trouble(other)?)));
        return verdict.refuse(format!("no other API server is ready ({})", list(states)), BRING_BACK);
    }
    verdict.checks.push(format!("{} of {} left", ready.len(), count(others.len() + 1, "API server")));
    for (component, elected) in api.into_iter().flat_map(ControlPlane::elected) {
        if elected.may_work_on(node) && !ready.iter().any(|other| elected.works_on(other)) {
            verdict.refuse(format!("it runs the only {component} that is ready"), BRING_BACK);
        }
    }
}

/// Where no API server can be asked at its own address, as from many a workstation, its kubelet's word has to do.
fn why_not_ready(api: Option<&ControlPlane>, node: &Node) -> Option<String> {
    let Some(api) = api else { return (node.status != NodeStatus::Ready).then(|| "it is down".into()) };
    let is_said_to_be = api.api_servers.get(&node.hostname).is_some_and(|it| it.is_said_to_be_ready);
    match api.readiness_of(node) {
        Readiness::Ready => None,
        _ if is_said_to_be && !api.can_ask_api_servers() => None,
        answer => Some(answer.to_string()),
    }
}

/// What a node's maintenance still waits for before it can end.
pub(crate) fn why_not_back(fleet: &Fleet, api: Option<&ControlPlane>, node: &Node) -> Option<String> {
    if node.status != NodeStatus::Ready {
        return Some("it is not ready".into());
    }
    match &fleet.raft {
        Raft::Unreadable(cause) if node.is_controller() => Some(cause.clone()),
        _ if node.is_voter() && !node.is_reachable_voter() => {
            Some(format!("it is not back in {}", fleet.system.group()))
        }
        _ => {
            let api = api.filter(|api| api.api_servers.contains_key(&node.hostname))?;
            why_not_ready(Some(api), node).map(|_| "its API server is not ready".into())
        }
    }
}
