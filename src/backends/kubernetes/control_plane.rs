//! Finds a cluster's API servers, schedulers and controller managers, and how each is.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr, UdpSocket};

use futures_util::future::{join, join_all};
use serde::Deserialize;

use super::client::{Api, Query};
use super::lease;
use super::objects::pod::pods_in;
use super::objects::{Condition, Metadata, readiness};
use crate::Result;
use crate::certs::pod::Component;
use crate::nodes::control_plane::{ApiServer, ControlPlane, Elected, Readiness, Route};
use crate::nodes::{Address, Fleet, NodeStatus};

const ADVERTISED: &str = "kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint";
const KUBE_VIP_LEASE: &str = "plndr-cp-lock";

/// A component's static pod.
#[derive(Default, Deserialize)]
#[serde(default)]
struct MirrorPod {
    metadata: Metadata,
    spec: PodSpec,
    status: PodStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodSpec {
    node_name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PodStatus {
    conditions: Vec<Condition>,
}

/// Where an API server says that it listens.
struct Advertised {
    node: String,
    address: SocketAddr,
    is_said_to_be_ready: bool,
}

pub(super) fn observe(api: &Api, fleet: &Fleet) -> Result<ControlPlane> {
    let [scheduler, controller_manager] = [Component::Scheduler, Component::ControllerManager].map(Component::name);
    let selector = format!("component in ({},{scheduler},{controller_manager})", Component::ApiServer);
    let readyz = api.readyz()?;
    api.run(async {
        let pods: Vec<MirrorPod> = api.list(&Query::all(pods_in("kube-system")).labelled(&selector).cached()).await?;
        let mut servers: Vec<_> = pods.iter().filter_map(MirrorPod::api_server).collect();
        let has_static_pods = !servers.is_empty();
        if !has_static_pods {
            servers = behind_the_service(api, fleet).await?;
        }
        let elected = async |name: &str| {
            let own = pods.iter().filter(|pod| pod.metadata.label("component") == Some(name));
            let pods = own.map(|pod| (pod.spec.node_name.clone(), pod.is_ready())).collect();
            Elected { lease: lease::read(api, name).await, pods }
        };
        let through_the_api = async {
            let (scheduler, controller_manager) = join(elected(scheduler), elected(controller_manager)).await;
            ControlPlane {
                api_servers: BTreeMap::new(),
                has_static_pods,
                scheduler,
                controller_manager,
                virtual_address: lease::read(api, KUBE_VIP_LEASE).await,
                route: route(api, fleet, &servers).await,
            }
        };
        let asked = servers.iter().map(async |server| {
            let is_up = fleet.nodes.iter().any(|node| node.hostname == server.node && node.status == NodeStatus::Ready);
            let is_said_to_be_ready = server.is_said_to_be_ready && is_up;
            // Whoever holds a virtual address answers for all who advertise it.
            let answer = match servers.iter().filter(|other| other.address == server.address).count() {
                2.. if !is_said_to_be_ready => Readiness::NotReady("its pod is not".into()),
                _ => readyz.ask(server.address).await,
            };
            (server.node.clone(), ApiServer { answer, is_said_to_be_ready })
        });
        let (api_servers, rest) = join(join_all(asked), through_the_api).await;
        Ok(ControlPlane { api_servers: api_servers.into_iter().collect(), ..rest })
    })
}

impl MirrorPod {
    fn is_ready(&self) -> bool {
        readiness(&self.status.conditions) == Some(true)
    }

    fn api_server(&self) -> Option<Advertised> {
        let address = self.metadata.annotation(ADVERTISED)?.parse().ok()?;
        Some(Advertised { node: self.spec.node_name.clone(), address, is_said_to_be_ready: self.is_ready() })
    }
}

/// For API servers that kubeadm did not set up. Each lists itself there for as long as it runs.
async fn behind_the_service(api: &Api, fleet: &Fleet) -> Result<Vec<Advertised>> {
    #[derive(Deserialize)]
    struct EndpointSlice {
        endpoints: Option<Vec<Endpoint>>,
        ports: Option<Vec<Port>>,
    }
    #[derive(Deserialize)]
    struct Endpoint {
        addresses: Vec<IpAddr>,
    }
    #[derive(Deserialize)]
    struct Port {
        port: u16,
    }
    let path = "/apis/discovery.k8s.io/v1/namespaces/default/endpointslices/kubernetes";
    let Some(EndpointSlice { endpoints, ports }) = api.get_cached(path).await? else { return Ok(Vec::new()) };
    let advertised = |ip| {
        let address = SocketAddr::new(ip, ports.as_ref()?.first()?.port);
        Some(Advertised { node: node_at(fleet, ip)?, address, is_said_to_be_ready: true })
    };
    Ok(endpoints.into_iter().flatten().flat_map(|endpoint| endpoint.addresses).filter_map(advertised).collect())
}

async fn route(api: &Api, fleet: &Fleet, servers: &[Advertised]) -> Option<Route> {
    #[derive(Deserialize)]
    struct Versions {
        #[serde(rename = "serverAddressByClientCIDRs")]
        addresses: Vec<ServerAddress>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct ServerAddress {
        server_address: SocketAddr,
    }
    if api.peer().is_some_and(|peer| !peer.is_loopback()) {
        return None;
    }
    let answering = api.get::<Versions>("/api").await.ok()??.addresses.first()?.server_address;
    let advertised = servers.iter().find(|server| server.address == answering).map(|server| server.node.clone());
    let node = advertised.or_else(|| node_at(fleet, answering.ip()))?;
    let has_our_port = api.server().parse::<http::Uri>().ok()?.port_u16() == Some(answering.port());
    // Only an address of this machine can be bound.
    let is_own_host = api.peer().is_some() && has_our_port && UdpSocket::bind((answering.ip(), 0)).is_ok();
    Some(if is_own_host { Route::OwnHost(node) } else { Route::Relayed(node) })
}

fn node_at(fleet: &Fleet, ip: IpAddr) -> Option<String> {
    let mut nodes = fleet.nodes.iter().filter(|node| !node.member_only && node.addresses.contains(&Address::Ip(ip)));
    nodes.find(|node| node.is_controller()).map(|node| node.hostname.clone())
}
