//! Which nodes a pod may run on, by its selector, required node affinity and tolerations.

use serde::Deserialize;

use super::node::Taint;
use crate::nodes::{Labels, Node};

/// The part of a pod's spec that says where it runs.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Scheduling {
    pub(crate) node_name: String,
    node_selector: Labels,
    affinity: Affinity,
    tolerations: Vec<Toleration>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Affinity {
    node_affinity: NodeAffinity,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct NodeAffinity {
    #[serde(rename = "requiredDuringSchedulingIgnoredDuringExecution")]
    required: Option<NodeSelector>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeSelector {
    node_selector_terms: Vec<Term>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Term {
    match_expressions: Vec<Requirement>,
    /// The only field is the node's name.
    match_fields: Vec<Requirement>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Requirement {
    key: String,
    operator: String,
    values: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Toleration {
    key: String,
    operator: String,
    value: String,
    effect: String,
}

impl Scheduling {
    pub(crate) fn allows(&self, node: &Node, taints: &[Taint]) -> bool {
        // These mirror a node's status and availability, which placements leave aside.
        let passing = ["not-ready", "unreachable", "unschedulable"];
        let is_passing =
            |taint: &Taint| taint.key.strip_prefix("node.kubernetes.io/").is_some_and(|key| passing.contains(&key));
        let mut barring = taints.iter().filter(|taint| taint.effect != "PreferNoSchedule" && !is_passing(taint));
        let required = self.affinity.node_affinity.required.as_ref();
        self.node_selector.iter().all(|(key, value)| node.labels.get(key) == Some(value))
            && required.is_none_or(|required| required.node_selector_terms.iter().any(|term| term.matches(node)))
            && barring.all(|taint| self.tolerations.iter().any(|toleration| toleration.covers(taint)))
    }
}

impl Term {
    fn matches(&self, node: &Node) -> bool {
        !(self.match_expressions.is_empty() && self.match_fields.is_empty())
            && self.match_expressions.iter().all(|wanted| wanted.accepts(node.labels.get(&wanted.key)))
            && self.match_fields.iter().all(|wanted| wanted.accepts(Some(&node.hostname)))
    }
}

impl Requirement {
    fn accepts(&self, value: Option<&String>) -> bool {
        let listed = value.is_some_and(|value| self.values.contains(value));
        let order = || Some(value?.parse::<i64>().ok()?.cmp(&self.values.first()?.parse().ok()?));
        match self.operator.as_str() {
            "In" => listed,
            "NotIn" => !listed,
            "Exists" => value.is_some(),
            "DoesNotExist" => value.is_none(),
            "Gt" => order().is_some_and(|order| order.is_gt()),
            "Lt" => order().is_some_and(|order| order.is_lt()),
            _ => false,
        }
    }
}

impl Toleration {
    fn covers(&self, taint: &Taint) -> bool {
        (self.key.is_empty() || self.key == taint.key)
            && (self.effect.is_empty() || self.effect == taint.effect)
            && (self.operator == "Exists" || self.value == taint.value)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn allows(spec: Value, taints: Value) -> bool {
        let labels = [("disk".into(), "ssd".into()), ("rack".into(), "4".into())].into();
        let node = Node { hostname: "w1".into(), labels, ..Node::default() };
        Scheduling::deserialize(spec).unwrap().allows(&node, &Vec::deserialize(taints).unwrap())
    }

    fn requiring(terms: Value) -> bool {
        let affinity = json!({"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}});
        allows(json!({"affinity": {"nodeAffinity": affinity}}), json!([]))
    }

    #[test]
    fn a_selector_must_match_every_label() {
        assert!(allows(json!({"nodeSelector": {"disk": "ssd"}}), json!([])));
        assert!(!allows(json!({"nodeSelector": {"disk": "ssd", "rack": "5"}}), json!([])));
    }

    #[test]
    fn one_whole_term_of_an_affinity_must_match() {
        let term =
            |key, operator, value| json!({"matchExpressions": [{"key": key, "operator": operator, "values": [value]}]});
        for (key, operator, value, expected) in [
            ("disk", "In", "ssd", true),
            ("disk", "NotIn", "ssd", false),
            ("gpu", "NotIn", "yes", true),
            ("gpu", "Exists", "", false),
            ("gpu", "DoesNotExist", "", true),
            ("rack", "Gt", "3", true),
            ("rack", "Lt", "4", false),
        ] {
            assert_eq!(requiring(json!([{}, term(key, operator, value)])), expected, "{key} {operator} {value}");
        }
        assert!(!requiring(json!([{"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["w2"]}]}])));
    }

    #[test]
    fn a_taint_bars_a_pod_that_does_not_tolerate_it() {
        let taint = |key, effect| json!([{"key": key, "value": "db", "effect": effect}]);
        assert!(!allows(json!({}), taint("for", "NoSchedule")));
        assert!(!allows(json!({"tolerations": [{"key": "for", "value": "web"}]}), taint("for", "NoSchedule")));
        assert!(allows(json!({"tolerations": [{"key": "for", "value": "db"}]}), taint("for", "NoSchedule")));
        assert!(allows(json!({"tolerations": [{"operator": "Exists"}]}), taint("for", "NoExecute")));
        assert!(allows(json!({}), taint("for", "PreferNoSchedule")));
        assert!(allows(json!({}), taint("node.kubernetes.io/unschedulable", "NoSchedule")));
    }
}
