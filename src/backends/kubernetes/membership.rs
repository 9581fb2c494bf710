//! The single calls that change a kubeadm cluster's etcd members and control-plane labels.

use super::client::Change;
use super::objects::Object;
use super::objects::node::{NodeObject, patch_to_cancel_demotion, path_of};
use super::source::Kubernetes;
use crate::backends::etcd::Proposal;
use crate::etcd::Member;
use crate::nodes::{EtcdControlPlane, Node};
use crate::{Error, Result};

impl EtcdControlPlane for Kubernetes {
    fn members(&mut self) -> Result<Vec<Node>> {
        self.group = self.etcd_group()?;
        let mut members = Vec::new();
        self.group.assign_to(&mut members);
        Ok(members)
    }

    fn move_leader(&mut self, to: &Node) -> Result<()> {
        self.ask_leader(Proposal::HandLeadershipTo(self.member_of(to)?.id))
    }

    fn promote_learner(&mut self, node: &Node) -> Result<()> {
        self.ask_leader(Proposal::Promote(self.member_of(node)?.id))
    }

    fn remove_member(&mut self, node: &Node) -> Result<String> {
        let member = self.member_of(node)?;
        self.ask_leader(Proposal::Remove(member.id))?;
        Ok(format!("{} at {}", member.id, member.address()))
    }

    fn remove_role_labels(&mut self, node: &Node) -> Result<()> {
        let path = path_of(&node.hostname);
        match self.api.run(self.api.get::<NodeObject>(&path))?.filter(|object| object.metadata.uid == node.id) {
            Some(object) => {
                self.api.write::<Object>(&path, Change::Merge(object.patch_to_worker(self.is_stacked))).map(drop)
            }
            None => Ok(()),
        }
    }

    fn cancel_demotion(&mut self, node: &Node) -> Result<()> {
        self.api.write::<Object>(&path_of(&node.hostname), Change::Merge(patch_to_cancel_demotion(node))).map(drop)
    }
}

impl Kubernetes {
    fn member_of(&self, node: &Node) -> Result<&Member> {
        self.group.member_of(node).ok_or_else(|| Error::conflict(format!("{} has no etcd member", node.name())))
    }

    fn ask_leader(&self, proposal: Proposal) -> Result<()> {
        let leader = self.group.leader().ok_or_else(|| Error::conflict("etcd has no leader"))?;
        self.api.run(self.etcd.propose(leader, proposal))
    }
}
