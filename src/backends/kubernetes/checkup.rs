//! All that `status` asks of a Kubernetes cluster. Each part is read even when another cannot be.

use std::time::Duration;

use futures_util::FutureExt;

use super::source::Kubernetes;
use super::{control_plane, trust};
use crate::backends::etcd::Etcd;
use crate::backends::runtime::Runtime;
use crate::certs::certificate::Certificate;
use crate::etcd::Group;
use crate::nodes::connection::kubernetes::{EtcdConnection, KubernetesConnection};
use crate::nodes::control_plane::ControlPlane;
use crate::nodes::{Fleet, Node};
use crate::{Error, Result};

/// Longer than the deadlines of the calls within, and of the logins under `--via-ssh`.
const ETCD_DEADLINE: Duration = Duration::from_secs(180);

pub(crate) struct Checkup {
    pub(crate) fleet: Result<Fleet>,
    pub(crate) etcd: EtcdCheck,
    /// `None` without the nodes, or when none of them is a control-plane node.
    pub(crate) control_plane: Option<Result<ControlPlane>>,
    /// How to reach etcd as it is now, if a majority says so.
    pub(crate) etcd_connection: Option<EtcdConnection>,
    /// The one in the kubeconfig.
    pub(crate) certificate: Option<Certificate>,
    /// Of the CAs, in words, if one is seen to be under way.
    pub(crate) rotation: Option<String>,
}

pub(crate) enum EtcdCheck {
    Members(Group),
    Failed(Error),
    /// This machine was never given the files to ask with. The error says how to do that.
    NoFiles(Error),
    /// Nothing says where it is.
    Hidden,
}

impl Checkup {
    pub(crate) fn of(connection: &KubernetesConnection) -> Self {
        let seen = Kubernetes::open(connection).and_then(|kubernetes| Ok((kubernetes.view()?, kubernetes)));
        let (view, kubernetes) = match seen {
            Ok(seen) => seen,
            Err(error) => {
                return Self {
                    fleet: Err(error),
                    etcd: etcd_alone(connection),
                    control_plane: None,
                    etcd_connection: None,
                    certificate: None,
                    rotation: None,
                };
            }
        };
        let etcd = match view.etcd {
            Some(Ok(mut group)) => {
                // Sizes are shown without their quotas if that fails.
                let _ = kubernetes.api.run(kubernetes.etcd.add_quotas(&mut group).map(Ok));
                EtcdCheck::Members(group)
            }
            Some(Err(error)) if kubernetes.etcd.never_had_files() => EtcdCheck::NoFiles(error),
            Some(Err(error)) => EtcdCheck::Failed(error),
            None => EtcdCheck::Hidden,
        };
        let own = view.fleet.as_ref().ok().filter(|fleet| fleet.nodes.iter().any(Node::keeps_control_plane));
        let control_plane = own.map(|fleet| control_plane::observe(&kubernetes.api, fleet));
        let etcd_connection = etcd.group().filter(|it| it.has_majority()).map(|it| kubernetes.etcd.connection_to(it));
        Self {
            rotation: own.and_then(|_| trust::rotation_under_way(&kubernetes.api).ok()?),
            fleet: view.fleet,
            etcd,
            control_plane,
            etcd_connection,
            certificate: kubernetes.api.client_certificate(),
        }
    }
}

impl EtcdCheck {
    pub(crate) fn group(&self) -> Option<&Group> {
        if let Self::Members(group) = self { Some(group) } else { None }
    }
}

/// For when not even the kubeconfig can be used.
fn etcd_alone(connection: &KubernetesConnection) -> EtcdCheck {
    let etcd = Etcd::new(connection.etcd.clone());
    let endpoints = etcd.remembered_endpoints();
    if endpoints.is_empty() || etcd.never_had_files() {
        return EtcdCheck::Hidden;
    }
    let survey = etcd.survey_with_quotas(endpoints, Some(&connection.api.cluster_id));
    let group = Runtime::start().and_then(|runtime| {
        runtime.within("etcd", ETCD_DEADLINE, survey).unwrap_or_else(|| Err(Error::failed("etcd does not answer")))
    });
    group.map_or_else(EtcdCheck::Failed, EtcdCheck::Members)
}
