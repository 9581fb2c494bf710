//! From a fleet and a request to the members that join, in order.

use super::candidates::{Candidates, zone};
use super::request::{Directive, Placement, is_digits};
use super::{Request, Spaces, controllers};
use crate::nodes::machine::Constraints;
use crate::nodes::{Fleet, Membership, Node, NodeStatus, Raft, Role, System, guard};
use crate::support::text::{count, list};
use crate::{Error, Result};

#[derive(Debug)]
pub(crate) struct Plan {
    pub(crate) target: usize,
    pub(crate) maintained: Vec<Node>,
    pub(crate) converted: Vec<Node>,
    pub(crate) added: Vec<NewMachine>,
    /// Why workers were not promoted instead of adding new machines.
    pub(crate) skipped: Vec<String>,
    pub(crate) warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct NewMachine {
    pub(crate) placement: Option<Directive>,
    pub(crate) constraints: Constraints,
    pub(crate) base: Option<String>,
}

impl NewMachine {
    /// The NAME of `host=NAME`.
    pub(crate) fn host(&self) -> Option<&str> {
        self.placement.as_ref().filter(|place| place.key == "host").map(|place| place.value.as_str())
    }

    /// Why the addresses of the node that was made for this do not suit a manager.
    pub(crate) fn network_fault(&self, node: &Node, spaces: Spaces<'_>) -> Option<String> {
        spaces.mismatch(&self.constraints, node).or_else(|| spaces.ambiguity(node))
    }

    /// Its entry in the state file until it starts. Its placement becomes a label.
    pub(crate) fn pending_as(&self, id: String, hostname: String) -> Node {
        Node {
            id,
            hostname,
            role: Role::Manager,
            desired_role: Role::Manager,
            status: NodeStatus::Unknown,
            membership: Membership::Pending,
            labels: self.placement.iter().map(|place| (place.key.clone(), place.value.clone())).collect(),
            base: self.base.clone(),
            constraints: Some(self.constraints.clone()).filter(|constraints| !constraints.is_empty()),
            ..Node::default()
        }
    }
}

impl Plan {
    pub(crate) fn new(fleet: &Fleet, request: &Request, spaces: Spaces<'_>) -> Result<Self> {
        let (present, system) = (controllers(fleet), fleet.system);
        let reference = present.first().ok_or_else(|| no_control_plane(system))?;
        let constraints = spaces.merged_into(match request.constraints.is_empty() {
            true => reference.constraints.clone().unwrap_or_default(),
            false => request.constraints.clone(),
        })?;
        let mut named = Named::in_request(fleet, request)?;
        let target = request.target(present.len(), system)?;
        let wanted = target - present.len();
        let mut warnings = named.cut_to(wanted, &present, system);
        check_addresses(present.iter().chain(&named.workers).copied(), spaces, system)?;
        if wanted > 0 || matches!(fleet.raft, Raft::Unreadable(_)) {
            guard::join(fleet).map_err(|refusal| refusal.to("grow", "the control plane"))?;
        }
        named.workers.iter().try_for_each(|worker| check_conversion(fleet, worker, &constraints, spaces))?;
        warnings.extend(present.iter().filter_map(|controller| outside_ha_space(controller, spaces, system)));
        let down = present.iter().filter(|node| node.is_reachable_voter() && node.status == NodeStatus::Down);
        warnings.extend(down.map(|node| format!("{} is not ready, but has a vote in {}", node.name(), system.group())));

        let Named { workers: mut converted, directives } = named;
        let mut candidates = match request.new_only || system == System::Kubernetes {
            true => Candidates::default(),
            false => Candidates::among(fleet, &converted, &constraints, spaces),
        };
        let mut zones: Vec<_> = present.iter().chain(&converted).map(|node| zone(node)).collect();
        zones.extend(directives.iter().map(|place| (place.key == "zone").then_some(place.value.as_str())));
        while zones.len() < target
            && let Some(worker) = candidates.take(&zones)
        {
            zones.push(zone(worker));
            converted.push(worker);
        }
        let unplaced = target - zones.len();
        let placements = directives.into_iter().cloned().map(Some).chain(std::iter::repeat_n(None, unplaced));
        let machine =
            |placement| NewMachine { placement, constraints: constraints.clone(), base: reference.base.clone() };
        Ok(Self {
            target,
            added: placements.map(machine).collect(),
            converted: converted.into_iter().cloned().collect(),
            maintained: present.into_iter().cloned().collect(),
            skipped: if unplaced > 0 { candidates.reasons() } else { Vec::new() },
            warnings,
        })
    }

    pub(crate) fn joins(&self) -> usize {
        self.converted.len() + self.added.len()
    }

    /// Which placements are left can be told for sure only once the joins under way have finished.
    pub(crate) fn is_provisional(&self, system: System) -> bool {
        self.maintained.iter().any(|controller| is_nameless(controller, system))
    }

    /// The refusal for a plan with new machines, when nothing would make them.
    pub(crate) fn shortfall(&self, system: System, new_only: bool) -> Error {
        let cause = match (&self.skipped[..], system) {
            (_, System::Kubernetes) => " (a Kubernetes worker cannot become a control-plane node in place)".into(),
            ([], _) => String::new(),
            (reasons, _) => format!(" ({})", list(reasons)),
        };
        let (target, needed) = (count(self.target, system.manager()), count(self.added.len(), "new machine"));
        Error::refused(format!("reaching {target} needs {needed}{cause}")).with_hint(match system {
            System::Kubernetes => {
                "add --join and name the hosts in --to, or add --provision-with CMD to make and join each machine"
            }
            _ if self.added.iter().any(|machine| machine.placement.is_some()) => {
                "KEY=VALUE in --to asks for a new machine: add --provision-with CMD, or name an existing node"
            }
            _ if new_only => "add --provision-with CMD to create machines, or leave out --new",
            _ => "join more workers, name some with --to, or add --provision-with CMD to create machines",
        })
    }
}

/// What `--to` holds, without repeats and without the nodes that are in the control plane already.
#[derive(Default)]
struct Named<'a> {
    workers: Vec<&'a Node>,
    directives: Vec<&'a Directive>,
}

impl<'a> Named<'a> {
    fn in_request(fleet: &'a Fleet, request: &'a Request) -> Result<Self> {
        let mut named = Self::default();
        for placement in &request.placements {
            match placement {
                Placement::NewMachine(place) if controllers(fleet).iter().any(|node| is_the_host(node, place)) => {}
                Placement::NewMachine(directive) => named.directives.push(directive),
                Placement::Node(name) => {
                    let node = find(fleet, name)?;
                    if node.desired_role != Role::Manager && !named.workers.iter().any(|other| other.id == node.id) {
                        named.workers.push(node);
                    }
                }
            }
        }
        Ok(named)
    }

    /// Drops what is beyond `wanted`, and returns a warning about it.
    fn cut_to(&mut self, wanted: usize, present: &[&Node], system: System) -> Vec<String> {
        // A run that is repeated or resumed has applied some directives already. Those are dropped first.
        for controller in present.iter().rev() {
            if self.workers.len() + self.directives.len() > wanted
                && let Some(place) = self.directives.iter().position(|directive| is_at(controller, directive))
            {
                self.directives.remove(place);
            }
        }
        // Directives are applied in order, so a member that has no node yet most likely came from the next one.
        let surplus = (self.workers.len() + self.directives.len()).saturating_sub(wanted);
        let nameless = present.iter().filter(|controller| is_nameless(controller, system)).count();
        self.directives.drain(..nameless.min(surplus).min(self.directives.len()));
        let workers = self.workers.split_off(wanted.min(self.workers.len()));
        let directives = self.directives.split_off((wanted - self.workers.len()).min(self.directives.len()));
        let unused =
            list(workers.iter().map(|node| node.name().into()).chain(directives.iter().map(ToString::to_string)));
        let warning = format!("--to lists more {}s than are needed; not used: {unused}", system.manager());
        if unused.is_empty() { Vec::new() } else { vec![warning] }
    }
}

fn no_control_plane(system: System) -> Error {
    let hint = match system {
        System::Kubernetes => "only its provider can scale a hosted control plane",
        _ => "make the first with `daytwo node promote NODE`",
    };
    Error::refused(format!("the cluster has no {}, so there is no control plane to grow", system.manager()))
        .with_hint(hint)
}

/// A number is a whole ID here: `--to 1` must not convert machine 10.
fn find<'a>(fleet: &'a Fleet, name: &str) -> Result<&'a Node> {
    if is_digits(name) && !fleet.nodes.iter().any(|node| node.id == name || node.hostname == name) {
        return Err(Error::not_found(format!("there is no node {name}")).with_hint("`daytwo node ls` lists the nodes"));
    }
    fleet.find(name)
}

fn is_at(node: &Node, Directive { key, value }: &Directive) -> bool {
    node.labels.get(key) == Some(value) || (key == "zone" && zone(node) == Some(value))
}

/// A zone or a label can take a second machine. A host cannot join twice.
fn is_the_host(node: &Node, Directive { key, value }: &Directive) -> bool {
    key == "host" && node.hostname == *value
}

/// An etcd learner whose join has not come far enough to show which host it is.
fn is_nameless(controller: &Node, system: System) -> bool {
    system == System::Kubernetes && controller.hostname.is_empty() && !controller.is_voter()
}

fn check_addresses<'a>(nodes: impl Iterator<Item = &'a Node>, spaces: Spaces<'_>, system: System) -> Result<()> {
    let faults: Vec<_> =
        nodes.filter_map(|node| Some(format!("{} {}", node.name(), spaces.ambiguity(node)?))).collect();
    if faults.is_empty() {
        return Ok(());
    }
    Err(Error::refused(format!("each {} needs exactly one peer address, but {}", system.manager(), faults.join("; ")))
        .with_hint(
            "say which network they use: `daytwo config set space.NAME CIDR`, then `daytwo config set ha-space NAME`",
        ))
}

fn check_conversion(fleet: &Fleet, worker: &Node, constraints: &Constraints, spaces: Spaces<'_>) -> Result<()> {
    guard::promotion(fleet, worker).map_err(|refusal| refusal.to("convert", worker.name()))?;
    spaces.mismatch(constraints, worker).map_or(Ok(()), |fault| {
        Err(Error::refused(format!("cannot convert {}: it {fault}", worker.name()))
            .with_hint("choose another node; `daytwo config ls` shows the spaces"))
    })
}

fn outside_ha_space(controller: &Node, spaces: Spaces<'_>, system: System) -> Option<String> {
    let space = spaces.ha.filter(|space| !controller.addresses.is_empty() && !spaces.holds(space, controller))?;
    Some(format!("the {} {} has no address in the ha-space, {space}", system.manager(), controller.name()))
}
