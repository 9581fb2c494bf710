//! Where Swarm's scheduler may put each service: constraints, platforms and replicas per node.
//! Reserved resources, published ports and plugins are not looked at.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::net::IpAddr;

use ipnet::IpNet;

use super::engine::{self, RestartCondition};
use crate::nodes::machine::canonical_architecture;
use crate::nodes::{Node, Placement, Task};

/// `described` holds the Engine's own account of `nodes`. A service that may run anywhere is left out.
pub(super) fn of_services(
    services: &[engine::Service],
    tasks: &[Task],
    nodes: &[Node],
    described: &[engine::Node],
) -> BTreeMap<String, Placement> {
    let described: HashMap<_, _> = described.iter().filter_map(|node| Some((node.id.as_deref()?, node))).collect();
    let mut replicas = HashMap::<_, u64>::new();
    for task in tasks.iter().filter(|task| !task.stopping && !task.state.is_finished()) {
        *replicas.entry((task.service.as_str(), task.node.as_deref())).or_default() += 1;
    }
    let placement = |service: &engine::Service| {
        let (name, spec) = service.name().zip(service.spec.as_ref())?;
        // A job's tasks end by themselves, so a wait for a number of them to be running might never end.
        if spec.mode.as_ref().is_some_and(|mode| mode.global.or(mode.replicated_job).or(mode.global_job).is_some()) {
            return Some((name.into(), Placement::PerNode));
        }
        let template = spec.task_template.as_ref()?;
        // A drain stops such a task, and Swarm starts no other in its place.
        if template.restart_condition() == RestartCondition::None {
            return Some((name.into(), Placement::Only(BTreeSet::new())));
        }
        let rules = template.placement.as_ref()?;
        let most = rules.max_replicas.filter(|most| *most > 0).unwrap_or(u64::MAX);
        let fits = |node: &Node| {
            replicas.get(&(name, Some(node.id.as_str()))).is_none_or(|running| *running < most)
                && described.get(node.id.as_str()).is_some_and(|described| obeys(node, described, rules))
        };
        (!nodes.iter().all(fits)).then(|| (name.into(), Placement::among(nodes, fits)))
    };
    services.iter().filter_map(placement).collect()
}

fn obeys(node: &Node, described: &engine::Node, rules: &engine::PlacementRules) -> bool {
    let platform = described.description.as_ref().and_then(|description| description.platform.as_ref());
    let facts = Facts {
        node,
        os: platform.and_then(|platform| platform.os.as_deref()).unwrap_or_default(),
        architecture: platform.and_then(|platform| platform.architecture.as_deref()).unwrap_or_default(),
        address: described.status.as_ref().and_then(|status| status.addr.as_ref()?.parse().ok()),
    };
    let platforms = rules.platforms.as_deref().unwrap_or_default();
    rules.constraints.iter().flatten().all(|constraint| facts.meet(constraint))
        && (platforms.is_empty() || platforms.iter().any(|platform| facts.run_on(platform)))
}

/// What a constraint can ask about.
struct Facts<'a> {
    node: &'a Node,
    os: &'a str,
    architecture: &'a str,
    address: Option<IpAddr>,
}

impl Facts<'_> {
    /// As in SwarmKit, case matters only in a label's name, and an unknown key fits no node.
    fn meet(&self, constraint: &str) -> bool {
        let split = |operator| constraint.split_once(operator).map(|(key, value)| (key.trim(), value.trim()));
        let (wanted, (key, value)) = match (split("=="), split("!=")) {
            (Some(terms), _) => (true, terms),
            (None, Some(terms)) => (false, terms),
            (None, None) => return false,
        };
        let is = |fact: &str| Some(fact.to_lowercase() == value.to_lowercase());
        let label = |labels: &BTreeMap<String, String>, prefix: &str| {
            is(labels.get(key.get(prefix.len()..)?).map_or("", String::as_str))
        };
        let equal = match key.to_ascii_lowercase().as_str() {
            "node.id" => is(&self.node.id),
            "node.hostname" => is(&self.node.hostname),
            "node.role" => is(&self.node.role.to_string()),
            "node.platform.os" => is(self.os),
            "node.platform.arch" => is(self.architecture),
            "node.ip" => {
                let network = value.parse().or_else(|_| value.parse::<IpAddr>().map(IpNet::from)).ok();
                network.map(|network| self.address.is_some_and(|address| network.contains(&address)))
            }
            lower if lower.starts_with("node.labels.") => label(&self.node.labels, "node.labels."),
            lower if lower.starts_with("engine.labels.") => label(&self.node.engine_labels, "engine.labels."),
            _ => None,
        };
        equal == Some(wanted)
    }

    fn run_on(&self, platform: &engine::Platform) -> bool {
        let allows = |wanted: Option<&str>, fact| wanted.is_none_or(|wanted| wanted.is_empty() || wanted == fact);
        allows(platform.os.as_deref(), self.os)
            && allows(
                platform.architecture.as_deref().map(canonical_architecture),
                canonical_architecture(self.architecture),
            )
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;
    use crate::backends::swarm::model;
    use crate::nodes::TaskState;
    use crate::support::seeded;

    /// The numbers of the captured nodes that a service with this spec may run on. It has a task on node2.
    fn allowed(mut spec: Value) -> String {
        let described: Vec<engine::Node> =
            serde_json::from_str(include_str!("../../../tests/fixtures/swarm/nodes.json")).unwrap();
        let mut nodes: Vec<_> = described.iter().map(|node| model::node(node).unwrap()).collect();
        nodes.sort_by(|a, b| a.hostname.cmp(&b.hostname));
        spec["Name"] = "web".into();
        let service = serde_json::from_value(json!({"Spec": spec})).unwrap();
        let node = Some(nodes[1].id.clone());
        let task = Task {
            id: "t".into(),
            node,
            service: "web".into(),
            state: TaskState::Running,
            stopping: false,
            error: None,
            caveats: Default::default(),
        };
        match of_services(&[service], &[task], &nodes, &described).get("web") {
            None => "any".into(),
            Some(Placement::PerNode) => "each".into(),
            Some(placement) => {
                nodes.iter().filter(|node| placement.allows(node)).map(|node| &node.hostname[4..]).collect()
            }
        }
    }

    fn placed(rules: Value) -> String {
        allowed(json!({"TaskTemplate": {"Placement": rules}}))
    }

    #[test]
    fn constraints_are_read_as_swarm_reads_them() {
        for (constraints, nodes) in [
            (json!(["Node.Role == Worker"]), "45"),
            (json!(["node.role==manager", "node.hostname!=node2"]), "13"),
            (json!(["node.labels.ssd==1"]), "3"),
            (json!(["node.labels.SSD==1"]), ""),
            (json!(["node.labels.ssd!=1"]), "1245"),
            (json!(["engine.labels.lab.node==node4"]), "4"),
            (json!(["node.id==pe22nnm7myhl5z4jf43ygitzy"]), "3"),
            (json!(["node.ip==10.77.0.4/31", "node.ip!=10.77.0.5"]), "4"),
            (json!(["node.platform.os==linux", "node.platform.arch==x86_64"]), "any"),
            (json!(["node.colour!=red"]), ""),
        ] {
            assert_eq!(placed(json!({"Constraints": constraints})), nodes, "{constraints}");
        }
    }

    #[test]
    fn platforms_replica_limits_and_modes_count_too() {
        assert_eq!(
            placed(json!({"Platforms": [{"Architecture": "arm64"}, {"Architecture": "amd64", "OS": "linux"}]})),
            "any"
        );
        assert_eq!(placed(json!({"Platforms": [{"OS": "windows"}]})), "");
        assert_eq!(placed(json!({"MaxReplicas": 1})), "1345");
        assert_eq!(placed(json!({"MaxReplicas": 2})), "any");
        assert_eq!(allowed(json!({"Mode": {"Global": {}}})), "each");
        assert_eq!(allowed(json!({"Mode": {"ReplicatedJob": {}}})), "each");
        assert_eq!(allowed(json!({"Mode": {"Sharded": {}}})), "any");
        assert_eq!(allowed(json!({"Mode": {"Replicated": {"Replicas": 1}}})), "any");
        assert_eq!(allowed(json!({"TaskTemplate": {"RestartPolicy": {"Condition": "none"}}})), "");
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn no_node_meets_both_a_constraint_and_its_opposite(key in "(node|engine)\\.(ip|id|labels\\.)?[^=!]{0,3}", value in "[^=!]{0,4}") {
            let facts = Facts { node: &Node::default(), os: "linux", architecture: "", address: None };
            let meets = |operator: &str| facts.meet(&[&*key, operator, &value].concat());
            prop_assert!(!(meets("==") && meets("!=")));
        }
    }
}
