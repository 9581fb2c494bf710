//! Makes a new PKI with the names, usages and files that kubeadm gives one.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::path::PathBuf;
use std::time::Duration;

use super::ca::CA_VALIDITY;
use super::certificate::{Certificate, Chain};
use super::config::{KubeadmConfig, service_address};
use super::disk::File;
use super::extensions::{Extensions, Purpose};
use super::issue::{Identity, Issuer, Lifetime};
use super::key::PrivateKey;
use super::kubeconfig::Kubeconfig;
use super::layout::{Ca, Folders, Leaf, LeafLocation};
use super::manifest::Address;
use super::name::Name;
use super::renewal::DEFAULT_VALIDITY;
use super::san::San;
use crate::support::files::Access;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

const SERVICE_ADDRESS: IpAddr = IpAddr::V4(Ipv4Addr::new(10, 96, 0, 1));
const LOOPBACK: [IpAddr; 2] = [IpAddr::V4(Ipv4Addr::LOCALHOST), IpAddr::V6(Ipv6Addr::LOCALHOST)];

/// Everything about a new PKI but its keys.
pub(crate) struct InitPlan {
    folders: Folders,
    config: KubeadmConfig,
    node: String,
    pub(crate) server: String,
    api_server_sans: Vec<San>,
    etcd_sans: Vec<San>,
    /// Leaves that last another time than the rest.
    pub(crate) validities: BTreeMap<Leaf, Duration>,
}

impl InitPlan {
    pub(crate) fn new(folders: Folders, config: KubeadmConfig, node: &str, server: Option<&str>) -> Result<Self> {
        let node = node.trim().to_lowercase();
        let node_san: San = (node.parse().ok().filter(|_| !node.contains([':', '*', '@']))).ok_or_else(|| {
            Error::usage(format!("{node:?} is not a host name")).with_hint("give one with --node-name")
        })?;
        let port = config.bind_port.unwrap_or(Address::API_SERVER_PORT);
        let server = match (server, &config.control_plane_endpoint) {
            (Some(server), _) => server.trim().to_owned(),
            (None, Some(endpoint)) => format!("https://{}", Address::parse(endpoint, port)?),
            (None, None) => {
                format!(
                    "https://{}",
                    Address { host: config.advertise_address.unwrap_or(LOOPBACK[0]).to_string(), port }
                )
            }
        };
        let host = Address::of_url(&server).filter(|_| server.starts_with("https://")).map(|address| address.host);
        let host = host.ok_or_else(|| Error::usage(format!("{server:?} is not a URL like https://10.0.0.1:6443")))?;

        let service = format!("kubernetes.default.svc.{}", config.dns_domain.as_deref().unwrap_or("cluster.local"));
        let names = ["kubernetes", "kubernetes.default", "kubernetes.default.svc", &service, &host];
        let service_ip = config.service_network.and_then(service_address).unwrap_or(SERVICE_ADDRESS);
        let own: Vec<_> = [node_san].into_iter().chain(config.advertise_address.map(San::from)).collect();
        let mut api_server_sans = own.clone();
        api_server_sans.extend(names.into_iter().map(str::parse).collect::<Result<Vec<_>>>()?);
        api_server_sans.push(service_ip.into());
        let etcd_sans = own.into_iter().chain(["localhost".parse()?]).chain(LOOPBACK.map(San::from)).collect();
        Ok(Self { folders, config, node, server, api_server_sans, etcd_sans, validities: BTreeMap::new() })
    }

    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        let cas = self.cas().map(|ca| LeafLocation::Pair(ca.files(&self.folders)));
        let files =
            cas.chain(self.leaves().map(|leaf| leaf.location(&self.folders))).flat_map(|location| match location {
                LeafLocation::Pair(pair) => vec![pair.key, pair.certificate],
                LeafLocation::Kubeconfig(path) => vec![path],
            });
        files.chain(self.folders.service_account_keys()).collect()
    }

    pub(crate) fn keys_needed(&self) -> usize {
        self.cas().count() + self.leaves().count() + 1
    }

    pub(crate) fn build(&self, mut keys: Vec<PrivateKey>, now: Timestamp) -> Result<Vec<(PathBuf, File)>> {
        let mut next_key = || keys.pop().ok_or_else(|| Error::failed("too few keys were made"));
        let file = |text: &str, access| File { bytes: text.into(), access };
        let mut files = Vec::new();
        for ca in self.cas() {
            let (ca_key, paths) = (next_key()?, ca.files(&self.folders));
            let bundle = Chain { first: self.ca_certificate(ca, &ca_key, now)?, rest: Vec::new() };
            let issuer = Issuer::new(&bundle.first, &ca_key).ok_or_else(|| Error::failed("a new CA cannot sign"))?;
            files.push((paths.key, file(ca_key.pem(), Access::PRIVATE)));
            files.push((paths.certificate, file(&bundle.pem(), Access::PUBLIC)));
            for leaf in self.leaves().filter(|leaf| leaf.ca() == ca) {
                let (key, (user, identity)) = (next_key()?, self.identity(leaf));
                let validity = self.validities.get(&leaf).copied().or(self.config.validity).unwrap_or(DEFAULT_VALIDITY);
                let lifetime = Lifetime::from(now, validity).within(&bundle.first);
                let chain = Chain { first: issuer.issue(identity, &key.public, lifetime)?, rest: Vec::new() };
                match leaf.location(&self.folders) {
                    LeafLocation::Pair(pair) => files.extend([
                        (pair.key, file(key.pem(), Access::PRIVATE)),
                        (pair.certificate, file(&chain.pem(), Access::PUBLIC)),
                    ]),
                    LeafLocation::Kubeconfig(path) => {
                        let cluster = self.config.cluster_name.as_deref().unwrap_or("kubernetes");
                        let text = Kubeconfig::compose(cluster, &self.server, &user, &bundle, &chain, &key);
                        files.push((path, file(&text, Access::PRIVATE)));
                    }
                }
            }
        }
        let (key, [key_path, public_path]) = (next_key()?, self.folders.service_account_keys());
        files.push((key_path, file(key.pem(), Access::PRIVATE)));
        files.push((public_path, file(&key.public.pem(), Access::PRIVATE)));
        Ok(files)
    }

    fn cas(&self) -> impl Iterator<Item = Ca> {
        Ca::ALL.into_iter().filter(|ca| *ca != Ca::Etcd || !self.config.external_etcd)
    }

    fn leaves(&self) -> impl Iterator<Item = Leaf> {
        Leaf::ALL.into_iter().filter(|leaf| self.cas().any(|ca| ca == leaf.ca()))
    }

    fn ca_certificate(&self, ca: Ca, key: &PrivateKey, now: Timestamp) -> Result<Certificate> {
        let name = if ca == Ca::Kubernetes { "kubernetes" } else { ca.name() };
        let mut extensions = Extensions::for_ca(&key.public);
        extensions.set_sans(&[name.parse()?]);
        let lifetime = Lifetime::from(now, self.config.ca_validity.unwrap_or(CA_VALIDITY));
        Identity { subject: Name::new(name, None), extensions }.self_sign(key, lifetime)
    }

    /// The common name, and the identity that has it.
    fn identity(&self, leaf: Leaf) -> (String, Identity) {
        const ADMINS: Option<&str> = Some("kubeadm:cluster-admins");
        let kubelet = format!("system:node:{}", self.node);
        let (user, group) = match leaf {
            Leaf::Admin => ("kubernetes-admin", ADMINS),
            Leaf::ApiServer => ("kube-apiserver", None),
            Leaf::ApiServerEtcdClient => ("kube-apiserver-etcd-client", None),
            Leaf::ApiServerKubeletClient => ("kube-apiserver-kubelet-client", ADMINS),
            Leaf::ControllerManager => ("system:kube-controller-manager", None),
            Leaf::EtcdHealthcheckClient => ("kube-etcd-healthcheck-client", None),
            Leaf::EtcdPeer | Leaf::EtcdServer => (self.node.as_str(), None),
            Leaf::FrontProxyClient => ("front-proxy-client", None),
            Leaf::Scheduler => ("system:kube-scheduler", None),
            Leaf::SuperAdmin => ("kubernetes-super-admin", Some("system:masters")),
            Leaf::Kubelet => (kubelet.as_str(), Some("system:nodes")),
        };
        let both = &[Purpose::Server, Purpose::Client];
        let (purposes, lists): (&[_], &[&Vec<San>]) = match leaf {
            Leaf::ApiServer => (&[Purpose::Server], &[&self.api_server_sans, &self.config.api_server_sans]),
            Leaf::EtcdServer => (both, &[&self.etcd_sans, &self.config.etcd_server_sans]),
            Leaf::EtcdPeer => (both, &[&self.etcd_sans, &self.config.etcd_peer_sans]),
            _ => (&[Purpose::Client], &[]),
        };
        let mut sans = Vec::new();
        for san in lists.iter().copied().flatten() {
            if !sans.contains(san) {
                sans.push(san.clone());
            }
        }
        (user.into(), Identity { subject: Name::new(user, group), extensions: Extensions::for_leaf(purposes, &sans) })
    }
}
