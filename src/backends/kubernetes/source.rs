//! Kubernetes as the source of nodes.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde_json::json;

use super::client::{Api, Change, absent_if_not_found};
use super::demand::Controllers;
use super::drain::{self, Evictor};
use super::objects::Object;
use super::objects::node::{Taint, patch_to_spec, path_of};
use super::volumes::Claims;
use super::{control_plane, disruption};
use crate::backends::etcd::Etcd;
use crate::etcd::Group;
use crate::nodes::connection::kubernetes::KubernetesConnection;
use crate::nodes::control_plane::ControlPlane;
use crate::nodes::{Demand, EtcdControlPlane, Eviction, Fleet, Node, NodeSource, Role, Spec, Task, Workload};
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

pub(super) struct Kubernetes {
    pub(super) etcd: Etcd,
    pub(super) api: Api,
    /// As last read: the members that a call to etcd goes by.
    pub(super) group: Group,
    /// As last read: whether each API server depends on its own node's member.
    pub(super) is_stacked: bool,
    pub(super) connection: KubernetesConnection,
    /// As last observed. The node model has no place for them.
    taints: HashMap<String, Vec<Taint>>,
    /// As of the last workload.
    claims: Claims,
    controllers: Controllers,
    evictor: Evictor,
}

impl Kubernetes {
    pub(super) fn open(connection: &KubernetesConnection) -> Result<Self> {
        Ok(Self {
            api: Api::open(&connection.api)?,
            etcd: Etcd::new(connection.etcd.clone()),
            group: Group::default(),
            is_stacked: false,
            connection: connection.clone(),
            taints: HashMap::new(),
            claims: Claims::default(),
            controllers: Controllers::default(),
            evictor: Evictor::default(),
        })
    }

    fn may_change_nodes(&self) -> Result<bool> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Review {
            status: Decision,
        }
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Decision {
            allowed: bool,
        }
        let question = json!({"spec": {"resourceAttributes": {"verb": "patch", "resource": "nodes"}}});
        let review: Review = self.api.review("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", question)?;
        Ok(review.status.allowed)
    }
}

impl NodeSource for Kubernetes {
    fn observe(&mut self) -> Result<Fleet> {
        let view = self.view()?;
        let group = view.etcd.and_then(Result::ok);
        let fleet = view.fleet.map_err(|error| match &group {
            Some(group) => group.explain(error),
            None => error,
        })?;
        (self.group, self.taints) = (group.unwrap_or_default(), view.taints);
        self.is_stacked = fleet.has_stacked_etcd();
        Ok(fleet)
    }

    fn control_plane(&mut self, fleet: &Fleet) -> Result<Option<ControlPlane>> {
        control_plane::observe(&self.api, fleet).map(Some)
    }

    fn check_takes_writes(&self) -> Result<()> {
        self.group.check_takes_writes()
    }

    fn tasks_on(&mut self, node: &Node) -> Result<Vec<Task>> {
        Ok(drain::pods_on(&self.api, node)?.iter().map(|pod| pod.task(Some(&node.id))).collect())
    }

    fn workload(&mut self, fleet: &Fleet) -> Result<Workload> {
        let (workload, claims) = drain::workload(&self.api, fleet, &self.taints)?;
        self.claims = claims;
        Ok(workload)
    }

    fn tied_by_volume(&mut self, fleet: &Fleet) -> Result<HashSet<String>> {
        self.claims.tied_to_one_node(&self.api, fleet)
    }

    fn other_disruption(&mut self) -> Result<Option<String>> {
        disruption::under_way(&self.api)
    }

    fn demand(&mut self, service: &str) -> Result<Demand> {
        self.controllers.demand(&self.api, service, self.evictor.has_asked(service))
    }

    fn update(&mut self, node: &Node, spec: &Spec) -> Result<Vec<String>> {
        if node.member_only {
            let name = node.name();
            return Err(Error::usage(format!(
                "{name} is an etcd member with no Node, so it has no labels and no pods"
            )));
        }
        self.api.write::<Object>(&path_of(&node.hostname), Change::Merge(patch_to_spec(node, spec))).map(|_| Vec::new())
    }

    fn remove(&mut self, node: &Node, _now: Timestamp) -> Result<Vec<String>> {
        if node.member_only {
            return Ok(Vec::new());
        }
        let options = json!({"preconditions": {"uid": node.id, "resourceVersion": node.version}});
        absent_if_not_found(
            self.api.write::<serde::de::IgnoredAny>(&path_of(&node.hostname), Change::Delete(options)),
        )?;
        Ok(vec![format!(
            "Kubernetes cannot revoke a certificate: {} can register again until `kubeadm reset` is run on it.",
            node.name()
        )])
    }

    fn needs_eviction(&self) -> bool {
        true
    }

    fn evict(&mut self, node: &Node) -> Result<Eviction> {
        self.evictor.evict(&self.api, node)
    }

    fn check_control_plane(&mut self, fleet: &Fleet) -> Result<()> {
        if !self.may_change_nodes()? {
            return Err(Error::failed("this kubeconfig's user may not change nodes, and so not the control plane")
                .with_hint("connect with a kubeconfig that may patch nodes, such as admin.conf"));
        }
        if !fleet.nodes.iter().any(|node| node.role == Role::Manager && !node.member_only) {
            return Err(Error::refused("the cluster has no control-plane node, so its control plane is hosted")
                .with_hint("its provider decides how available that is"));
        }
        match super::trust::rotation_under_way(&self.api) {
            Ok(None) => Ok(()),
            Ok(Some(rotation)) => {
                Err(Error::refused(format!("{rotation}, and no control-plane node can join until its end"))
                    .with_hint("see `daytwo certs ca rotate status`"))
            }
            Err(error) if super::is_forbidden(&error) => {
                tracing::warn!("not checked whether the CAs are being rotated: {error}");
                Ok(())
            }
            Err(error) => Err(error.about("cannot tell whether the CAs are being rotated")),
        }
    }

    fn etcd(&mut self) -> Option<&mut dyn EtcdControlPlane> {
        Some(self)
    }
}
