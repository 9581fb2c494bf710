//! Which nodes a pod may run on, by its selector, required node affinity and tolerations.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::node::Taint;
use crate::nodes::{Labels, Node};

const CORDON: &str = "node.kubernetes.io/unschedulable";

/// The parts of a pod's spec that tie it to nodes.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct PodSpec {
    pub(crate) node_name: String,
    node_selector: Labels,
    affinity: Affinity,
    tolerations: Vec<Toleration>,
    volumes: Vec<Volume>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Volume {
    empty_dir: Option<IgnoredAny>,
    persistent_volume_claim: Option<Claim>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Claim {
    claim_name: String,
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
pub(crate) struct NodeSelector {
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

impl PodSpec {
    pub(crate) fn allows(&self, node: &Node, taints: &[Taint]) -> bool {
        // These mirror a node's status and availability, which placements leave aside.
        let passing = ["not-ready", "unreachable", "unschedulable"];
        let is_passing =
            |taint: &Taint| taint.key.strip_prefix("node.kubernetes.io/").is_some_and(|key| passing.contains(&key));
        let mut barring = taints.iter().filter(|taint| taint.effect != "PreferNoSchedule" && !is_passing(taint));
        let required = self.affinity.node_affinity.required.as_ref();
        self.node_selector.iter().all(|(key, value)| node.labels.get(key) == Some(value))
            && required.is_none_or(|required| required.allows(node))
            && barring.all(|taint| self.tolerates(&taint.key, &taint.value, &taint.effect))
    }

    pub(crate) fn tolerates_cordon(&self) -> bool {
        self.tolerates(CORDON, "", "NoSchedule")
    }

    pub(crate) fn has_empty_dir(&self) -> bool {
        self.volumes.iter().any(|volume| volume.empty_dir.is_some())
    }

    /// The names of its PersistentVolumeClaims.
    pub(crate) fn claims(&self) -> impl Iterator<Item = &str> {
        self.volumes.iter().filter_map(|volume| Some(volume.persistent_volume_claim.as_ref()?.claim_name.as_str()))
    }

    fn tolerates(&self, key: &str, value: &str, effect: &str) -> bool {
        self.tolerations.iter().any(|toleration| toleration.covers(key, value, effect))
    }
}

impl NodeSelector {
    pub(crate) fn allows(&self, node: &Node) -> bool {
        self.node_selector_terms.iter().any(|term| term.matches(node))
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
    /// The arguments are a taint's. An operator that is not known tolerates nothing.
    fn covers(&self, key: &str, value: &str, effect: &str) -> bool {
        let order = || Some(value.parse::<i64>().ok()?.cmp(&self.value.parse().ok()?));
        (self.key.is_empty() || self.key == key)
            && (self.effect.is_empty() || self.effect == effect)
            && match self.operator.as_str() {
                "" | "Equal" => self.value == value,
                "Exists" => true,
                "Gt" => order().is_some_and(|order| order.is_gt()),
                "Lt" => order().is_some_and(|order| order.is_lt()),
                _ => false,
            }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn allows(spec: Value, taints: Value) -> bool {
        let labels = [("disk".into(), "ssd".into()), ("rack".into(), "4".into())].into();
        let node = Node { hostname: "w1".into(), labels, ..Node::default() };
        PodSpec::deserialize(spec).unwrap().allows(&node, &Vec::deserialize(taints).unwrap())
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
    fn an_operator_or_an_effect_that_is_not_known_opens_no_node() {
        let tolerating =
            |operator, value| json!({"tolerations": [{"key": "sla", "operator": operator, "value": value}]});
        let taint = json!([{"key": "sla", "value": "950", "effect": "NoSchedule"}]);
        assert!(allows(tolerating("Gt", "900"), taint.clone()));
        assert!(!allows(tolerating("Gt", "950"), taint.clone()));
        assert!(!allows(tolerating("Near", "950"), taint));
        assert!(!allows(json!({}), json!([{"key": "sla", "effect": "NoAdmit"}])));
        assert!(!requiring(json!([{"matchExpressions": [{"key": "disk", "operator": "Like", "values": ["ssd"]}]}])));
    }

    #[test]
    fn the_cordon_is_tolerated_by_its_key_or_by_none() {
        let tolerates = |it: Value| PodSpec::deserialize(json!({"tolerations": [it]})).unwrap().tolerates_cordon();
        assert!(tolerates(json!({"operator": "Exists"})) && tolerates(json!({"key": CORDON, "effect": "NoSchedule"})));
        assert!(!tolerates(json!({"operator": "Exists", "effect": "NoExecute"})));
        assert!(!tolerates(json!({"operator": "Exists", "key": "node.kubernetes.io/not-ready"})));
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
