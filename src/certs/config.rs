//! What a kubeadm configuration says about certificates. A field that is not written stays `None`.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use ipnet::IpNet;
use serde::Deserialize;
use serde_json::Value;

use super::key::KeyAlgorithm;
use super::layout::{Leaf, Pair};
use super::manifest::Address;
use super::san::San;
use super::yaml;
use crate::support::{document, duration};
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct KubeadmConfig {
    pub(crate) certificates_dir: Option<PathBuf>,
    pub(crate) external_etcd: bool,
    pub(crate) etcd_client: Option<EtcdClientFiles>,
    pub(crate) algorithm: Option<KeyAlgorithm>,
    pub(crate) validity: Option<Duration>,
    pub(crate) ca_validity: Option<Duration>,
    pub(crate) cluster_name: Option<String>,
    pub(crate) control_plane_endpoint: Option<String>,
    pub(crate) dns_domain: Option<String>,
    pub(crate) service_network: Option<IpNet>,
    pub(crate) api_server_sans: Vec<San>,
    pub(crate) etcd_server_sans: Vec<San>,
    pub(crate) etcd_peer_sans: Vec<San>,
    pub(crate) node_name: Option<String>,
    pub(crate) advertise_address: Option<IpAddr>,
    pub(crate) bind_port: Option<u16>,
}

/// What the API server presents to an external etcd, and the CA that it trusts there.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct EtcdClientFiles {
    pub(super) pair: Pair,
    pub(super) ca: Option<PathBuf>,
}

const KINDS: [&str; 2] = ["ClusterConfiguration", "InitConfiguration"];
const FIELDS: [&str; 27] = [
    "kind",
    "certificatesDir",
    "encryptionAlgorithm",
    "certificateValidityPeriod",
    "caCertificateValidityPeriod",
    "featureGates",
    "PublicKeysECDSA",
    "clusterName",
    "controlPlaneEndpoint",
    "etcd",
    "local",
    "serverCertSANs",
    "peerCertSANs",
    "external",
    "caFile",
    "certFile",
    "keyFile",
    "networking",
    "dnsDomain",
    "serviceSubnet",
    "apiServer",
    "certSANs",
    "nodeRegistration",
    "name",
    "localAPIEndpoint",
    "advertiseAddress",
    "bindPort",
];

impl KubeadmConfig {
    /// Reads the ClusterConfiguration and InitConfiguration among a file's documents.
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        let text = document::decode(bytes)?;
        yaml::read_all(&text, "a kubeadm configuration")?.iter().try_for_each(check_letter_case)?;
        let mut documents: Vec<Document> = yaml::read_all(&text, "a kubeadm configuration")?;
        let mut take = |kind: &str| {
            let mut found = documents.extract_if(.., |document| document.kind.as_deref() == Some(kind));
            match (found.next(), found.next()) {
                (_, Some(_)) => Err(Error::failed(format!("it holds more than one {kind}"))),
                (first, None) => Ok(first),
            }
        };
        match (take("ClusterConfiguration")?, take("InitConfiguration")?) {
            (None, None) => Err(Error::failed("it holds no document of kind ClusterConfiguration").with_hint(
                "get it with `kubectl -n kube-system get cm kubeadm-config -o jsonpath='{.data.ClusterConfiguration}'`",
            )),
            (cluster, init) => Self::from_documents(cluster.unwrap_or_default(), init.unwrap_or_default()),
        }
    }

    /// The SANs that it asks for in `leaf`, beyond those that kubeadm gives every node.
    pub(super) fn sans_of(&self, leaf: Leaf) -> Vec<San> {
        let endpoint = self.control_plane_endpoint.as_deref();
        let endpoint = endpoint.and_then(|text| Address::parse(text, Address::API_SERVER_PORT).ok()?.host.parse().ok());
        match leaf {
            Leaf::ApiServer => self.api_server_sans.iter().cloned().chain(endpoint).collect(),
            Leaf::EtcdServer => self.etcd_server_sans.clone(),
            Leaf::EtcdPeer => self.etcd_peer_sans.clone(),
            _ => Vec::new(),
        }
    }

    fn from_documents(cluster: Document, init: Document) -> Result<Self> {
        let (etcd, networking) = (cluster.etcd.unwrap_or_default(), cluster.networking.unwrap_or_default());
        let (local_etcd, endpoint) = (etcd.local.unwrap_or_default(), init.local_api_endpoint.unwrap_or_default());
        let gated = cluster.feature_gates.is_some_and(|gates| gates.get("PublicKeysECDSA") == Some(&true));
        let address = |text: &str| text.parse().map_err(|_| Error::failed("it is not an IP address"));
        Ok(Self {
            certificates_dir: written(cluster.certificates_dir).map(PathBuf::from),
            external_etcd: etcd.external.is_some(),
            etcd_client: etcd.external.and_then(ExternalEtcd::files),
            algorithm: field("encryptionAlgorithm", cluster.encryption_algorithm, str::parse)?
                .or(gated.then_some(KeyAlgorithm::EcdsaP256)),
            validity: field("certificateValidityPeriod", cluster.certificate_validity_period, parse_validity)?,
            ca_validity: field("caCertificateValidityPeriod", cluster.ca_certificate_validity_period, parse_validity)?,
            cluster_name: written(cluster.cluster_name),
            control_plane_endpoint: written(cluster.control_plane_endpoint),
            dns_domain: written(networking.dns_domain),
            service_network: field("serviceSubnet", networking.service_subnet, first_network)?,
            api_server_sans: sans("certSANs", cluster.api_server.and_then(|server| server.sans))?,
            etcd_server_sans: sans("serverCertSANs", local_etcd.server_sans)?,
            etcd_peer_sans: sans("peerCertSANs", local_etcd.peer_sans)?,
            node_name: written(init.node_registration.and_then(|node| node.name)),
            advertise_address: field("advertiseAddress", endpoint.advertise_address, address)?
                .filter(|address: &IpAddr| !address.is_unspecified()),
            bind_port: endpoint.bind_port,
        })
    }
}

/// A dual-stack cluster has two, with a comma between them.
pub(super) fn first_network(networks: &str) -> Result<IpNet> {
    networks.split(',').next().unwrap_or(networks).trim().parse().map_err(|_| Error::failed("it is not a network"))
}

/// The address of the Service `kubernetes`, by which pods reach the API server.
pub(super) fn service_address(services: IpNet) -> Option<IpAddr> {
    services.hosts().find(|address| *address != services.network())
}

/// A duration that a certificate can last.
pub(crate) fn parse_validity(text: &str) -> Result<Duration> {
    usable_validity(duration::parse(text)?)
}

pub(crate) fn usable_validity(validity: Duration) -> Result<Duration> {
    if validity.as_secs() == 0 { Err(Error::usage("the validity must be at least 1s")) } else { Ok(validity) }
}

fn check_letter_case(document: &Value) -> Result<()> {
    let written = document.get("kind").and_then(Value::as_str).unwrap_or_default();
    match KINDS.into_iter().find(|kind| kind.eq_ignore_ascii_case(written)) {
        Some(kind) if kind != written => {
            Err(Error::failed(format!("letter case matters: {written} must be written {kind}")))
        }
        None if !written.is_empty() => Ok(()),
        _ => yaml::check_letter_case(document, &FIELDS),
    }
}

fn written(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn field<T>(name: &str, text: Option<String>, parse: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
    written(text).map(|text| parse(&text).map_err(|error| error.about(name).with_kind(ErrorKind::Failed))).transpose()
}

fn sans(name: &str, list: Option<Vec<String>>) -> Result<Vec<San>> {
    list.into_iter().flatten().filter_map(|text| field(name, Some(text), str::parse).transpose()).collect()
}

/// The fields of both kinds, in v1beta3 and v1beta4.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    kind: Option<String>,
    certificates_dir: Option<String>,
    encryption_algorithm: Option<String>,
    certificate_validity_period: Option<String>,
    ca_certificate_validity_period: Option<String>,
    feature_gates: Option<BTreeMap<String, bool>>,
    cluster_name: Option<String>,
    control_plane_endpoint: Option<String>,
    etcd: Option<Etcd>,
    networking: Option<Networking>,
    api_server: Option<ApiServer>,
    node_registration: Option<NodeRegistration>,
    #[serde(rename = "localAPIEndpoint")]
    local_api_endpoint: Option<Endpoint>,
}

#[derive(Default, Deserialize)]
struct Etcd {
    local: Option<LocalEtcd>,
    external: Option<ExternalEtcd>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ExternalEtcd {
    ca_file: Option<String>,
    cert_file: Option<String>,
    key_file: Option<String>,
}

impl ExternalEtcd {
    fn files(self) -> Option<EtcdClientFiles> {
        let [ca, certificate, key] =
            [self.ca_file, self.cert_file, self.key_file].map(|it| written(it).map(Into::into));
        Some(EtcdClientFiles { pair: Pair { certificate: certificate?, key: key? }, ca })
    }
}

#[derive(Default, Deserialize)]
struct LocalEtcd {
    #[serde(rename = "serverCertSANs")]
    server_sans: Option<Vec<String>>,
    #[serde(rename = "peerCertSANs")]
    peer_sans: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Networking {
    dns_domain: Option<String>,
    service_subnet: Option<String>,
}

#[derive(Deserialize)]
struct ApiServer {
    #[serde(rename = "certSANs")]
    sans: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct NodeRegistration {
    name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Endpoint {
    advertise_address: Option<String>,
    bind_port: Option<u16>,
}
