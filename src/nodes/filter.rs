//! `node ls --filter`.

use std::fmt;
use std::mem::discriminant;
use std::str::FromStr;

use super::{Availability, Labels, Membership, Node, NodeStatus, Role};
use crate::support::document::parse_word;
use crate::{Error, Result};

/// One `KEY=VALUE` condition on nodes, as `docker node ls --filter` takes it. Make one with `parse`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeFilter(Condition);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Condition {
    IdPrefix(String),
    NamePrefix(String),
    Hostname(String),
    EngineLabel(Label),
    NodeLabel(Label),
    Role(Role),
    Membership(Membership),
    Status(NodeStatus),
    Availability(Availability),
}

/// An empty value tests only that the key is present.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Label {
    key: String,
    value: String,
}

impl NodeFilter {
    /// Different keys must all match. A repeated key matches any of its values, but labels must all match.
    pub(crate) fn all_match(filters: &[Self], node: &Node) -> bool {
        filters.iter().all(|Self(condition)| match condition {
            Condition::EngineLabel(_) | Condition::NodeLabel(_) => condition.holds(node),
            _ => filters.iter().any(|Self(other)| discriminant(other) == discriminant(condition) && other.holds(node)),
        })
    }
}

/// As it is typed, whichever way that was.
impl fmt::Display for NodeFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Condition::IdPrefix(prefix) => write!(f, "id={prefix}"),
            Condition::NamePrefix(prefix) => write!(f, "name={prefix}"),
            Condition::Hostname(hostname) => write!(f, "hostname={hostname}"),
            Condition::EngineLabel(Label { key, value }) => write!(f, "label={key}={value}"),
            Condition::NodeLabel(Label { key, value }) => write!(f, "node.label={key}={value}"),
            Condition::Role(role) => write!(f, "role={role}"),
            Condition::Membership(membership) => write!(f, "membership={membership}"),
            Condition::Status(status) => write!(f, "status={status}"),
            Condition::Availability(availability) => write!(f, "availability={availability}"),
        }
    }
}

impl Condition {
    fn holds(&self, node: &Node) -> bool {
        let described = !node.hostname.is_empty();
        match self {
            Self::IdPrefix(prefix) => node.id.starts_with(prefix),
            Self::NamePrefix(prefix) => described && node.hostname.starts_with(prefix),
            Self::Hostname(hostname) => described && node.hostname == *hostname,
            Self::EngineLabel(label) => described && label.is_in(&node.engine_labels),
            Self::NodeLabel(label) => label.is_in(&node.labels),
            Self::Role(role) => node.role == *role,
            Self::Membership(membership) => node.membership == *membership,
            Self::Status(status) => node.status == *status,
            Self::Availability(availability) => node.availability == *availability,
        }
    }
}

impl Label {
    fn is_in(&self, labels: &Labels) -> bool {
        labels.get(&self.key).is_some_and(|value| self.value.is_empty() || *value == self.value)
    }
}

impl FromStr for NodeFilter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (key, value) =
            text.split_once('=').ok_or_else(|| Error::usage("a filter is KEY=VALUE, such as status=down"))?;
        // An unset shell variable must not make `node rm $(node ls -q -f name=$X)` remove every node.
        if value.is_empty() {
            return Err(Error::usage(format!("the filter {key} has no value")));
        }
        let label = || parse_label(value).map(|(key, value)| Label { key, value });
        Ok(Self(match key.trim().to_lowercase().as_str() {
            "id" => Condition::IdPrefix(value.into()),
            "name" => Condition::NamePrefix(value.into()),
            "hostname" => Condition::Hostname(value.into()),
            "label" => Condition::EngineLabel(label()?),
            "node.label" => Condition::NodeLabel(label()?),
            "role" => Condition::Role(parse_word(value)?),
            "membership" => Condition::Membership(parse_word(value)?),
            "status" => Condition::Status(parse_word(value)?),
            "availability" => Condition::Availability(parse_word(value)?),
            _ => {
                return Err(Error::usage(
                    "the filters are id, name, hostname, label, node.label, role, membership, status and availability",
                ));
            }
        }))
    }
}

/// `KEY` or `KEY=VALUE`, split at the first `=`.
pub(crate) fn parse_label(text: &str) -> Result<(String, String)> {
    let (key, value) = text.split_once('=').unwrap_or((text, ""));
    if key.trim().is_empty() {
        return Err(Error::usage("a label is KEY or KEY=VALUE, and its key cannot be empty"));
    }
    Ok((key.into(), value.into()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_node_with_no_description_matches_no_name_or_engine_label() {
        let labels = Labels::from([("disk".into(), "ssd".into())]);
        let node = Node { id: "abc".into(), engine_labels: labels.clone(), labels, ..Node::default() };
        let matches = |text: &str| NodeFilter::all_match(&[text.parse().unwrap()], &node);
        assert_eq!(["name=a", "label=disk", "node.label=disk", "id=a"].map(matches), [false, false, true, true]);
    }

    proptest! {
        #![proptest_config(crate::support::seeded(512))]

        #[test]
        fn any_text_is_a_filter_or_a_usage_error(text in "(id|name|label|node.label|role|status|.{0,4})=?.{0,12}") {
            if let Err(error) = text.parse::<NodeFilter>() {
                prop_assert_eq!(error.kind(), crate::ErrorKind::Usage);
            }
        }
    }
}
