//! `ceph osd tree`: the CRUSH buckets around each OSD.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::storage::osd::{HOST, Location, OsdId};

#[derive(Deserialize)]
#[serde(from = "Listing")]
pub(super) struct Tree {
    nodes: BTreeMap<i64, Node>,
    /// A bucket can be linked under several roots.
    parents: BTreeMap<i64, Vec<i64>>,
}

#[derive(Deserialize)]
struct Listing {
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct Node {
    id: i64,
    name: String,
    r#type: String,
    type_id: Option<i64>,
    #[serde(default)]
    children: Vec<i64>,
    device_class: Option<String>,
}

impl Tree {
    /// Its host, and the other buckets that hold it.
    pub(super) fn locate(&self, osd: OsdId) -> (Option<String>, Location) {
        let mut location = Location::new();
        for (kind, name) in self.around(osd) {
            location.entry(kind.into()).or_insert_with(|| name.into());
        }
        (location.remove(HOST), location)
    }

    /// The type and name of every bucket that holds it, by any path.
    pub(super) fn around(&self, osd: OsdId) -> impl Iterator<Item = (&str, &str)> {
        let (mut buckets, mut seen) = (Vec::new(), BTreeSet::new());
        let mut unvisited = vec![i64::from(osd)];
        while let Some(id) = unvisited.pop() {
            for bucket in self.parents.get(&id).into_iter().flatten().rev().filter_map(|id| self.nodes.get(id)) {
                if seen.insert(bucket.id) {
                    buckets.push((bucket.r#type.as_str(), bucket.name.as_str()));
                    unvisited.push(bucket.id);
                }
            }
        }
        buckets.into_iter()
    }

    pub(super) fn holds(&self, osd: OsdId) -> bool {
        self.parents.contains_key(&osd.into())
    }

    pub(super) fn device_class(&self, osd: OsdId) -> Option<String> {
        self.nodes.get(&osd.into())?.device_class.clone().filter(|class| !class.is_empty())
    }

    /// An ID that the tree lacks gives a name that no bucket has, so that nothing counts as being in it.
    pub(super) fn bucket_name(&self, id: i64) -> String {
        self.nodes.get(&id).map_or_else(|| format!("bucket {id}"), |node| node.name.clone())
    }

    /// The same for a type of bucket.
    pub(super) fn type_name(&self, id: i64) -> String {
        let example = self.nodes.values().find(|node| node.type_id == Some(id));
        example.map_or_else(|| format!("type {id}"), |node| node.r#type.clone())
    }
}

impl From<Listing> for Tree {
    fn from(Listing { nodes }: Listing) -> Self {
        let mut parents = BTreeMap::<_, Vec<_>>::new();
        for node in &nodes {
            node.children.iter().for_each(|child| parents.entry(*child).or_default().push(node.id));
        }
        Self { nodes: nodes.into_iter().map(|node| (node.id, node)).collect(), parents }
    }
}
