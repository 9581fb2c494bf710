//! The readers of the API server's and etcd's answers must not panic on any answer, nor lose a member.

use serde_json::from_slice;

use super::objects::node::NodeObject;
use super::objects::pod::Pod;
use crate::etcd::{Group, Member, MemberStatus};

/// Each line is one answer: a Node, a Pod, etcd's members, and one member's status.
pub(crate) fn read_answers(bytes: &[u8]) {
    let [node, pod, members, status] = bytes.split(|byte| *byte == b'\n').collect::<Vec<_>>()[..] else { return };
    let Ok(object) = from_slice::<NodeObject>(node) else { return };
    let (taints, node) = (object.taints().to_vec(), object.into_node());
    if let Ok(pod) = from_slice::<Pod>(pod) {
        let _ = (pod.task(None), pod.caveats(), pod.fixed_placement(), pod.spec.allows(&node, &taints));
    }
    if let (Ok(members), Ok(status)) = (from_slice::<Vec<Member>>(members), from_slice::<MemberStatus>(status)) {
        let (count, mut nodes) = (members.len(), vec![node]);
        let group = Group::new(status.header.cluster_id, members, &[status]);
        let _ = (group.describe_members(), group.check_takes_writes(), group.looks_stacked_on(&nodes));
        group.assign_to(&mut nodes);
        assert_eq!(nodes.iter().filter(|node| node.manager.is_some()).count(), count);
    }
}
