//! A static pod's manifest: what it runs and mounts, and where its program listens.

use std::fmt;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::layout::Folders;
use super::pod::{Component, Pod};
use super::{annotation, yaml};
use crate::support::document;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

const LOOPBACK: &str = "127.0.0.1";
pub(crate) const ETCD_CLIENT_URLS: &str = "--listen-client-urls";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Address {
    pub(crate) host: String,
    pub(crate) port: u16,
}

impl Address {
    pub(crate) const API_SERVER_PORT: u16 = 6443;
    pub(crate) const ETCD_PORT: u16 = 2379;

    pub(crate) fn loopback(port: u16) -> Self {
        Self { host: LOOPBACK.into(), port }
    }

    /// `HOST` or `HOST:PORT`, with an IPv6 address in brackets.
    pub(crate) fn parse(text: &str, default_port: u16) -> Result<Self> {
        let read = || {
            let authority: http::uri::Authority = text.parse().ok().filter(|_| !text.contains('@'))?;
            let host = authority.host().trim_matches(['[', ']']);
            let port = if authority.host() == text { default_port } else { authority.port_u16()? };
            let listens_everywhere = host.parse().is_ok_and(|address: IpAddr| address.is_unspecified());
            (!host.is_empty()).then(|| Self { host: if listens_everywhere { LOOPBACK } else { host }.into(), port })
        };
        read().ok_or_else(|| Error::usage(format!("{text:?} is not an address like 10.0.0.1:{default_port}")))
    }

    pub(crate) fn of_url(url: &str) -> Option<Self> {
        Self::parse(url.parse::<http::Uri>().ok().filter(|url| url.scheme().is_some())?.authority()?.as_str(), 443).ok()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

/// Where a component says whether it is healthy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct HealthCheck {
    pub(crate) address: Address,
    pub(crate) tls: bool,
    pub(crate) path: &'static str,
}

pub(crate) struct Manifest {
    pub(crate) pod: Pod,
    text: String,
    document: Value,
}

/// What marks a container's processes in the host's table of mounts.
pub(crate) struct Container<'a> {
    pub(crate) name: &'a str,
    pub(crate) mount_paths: Vec<&'a str>,
}

impl Manifest {
    pub(crate) fn parse(pod: Pod, bytes: &[u8]) -> Result<Self> {
        let text = document::decode(bytes)?.into_owned();
        let document: Value = yaml::read(&text, "a pod manifest")?;
        if !document.get("metadata").is_some_and(Value::is_object) {
            return Err(Error::failed("it is not a pod manifest: it has no metadata"));
        }
        if document["kind"].as_str().is_some_and(|kind| kind != "Pod") {
            return Err(Error::failed("it is not a pod manifest: its kind is not Pod"));
        }
        Ok(Self { pod, text, document })
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.document["metadata"]["name"].as_str()
    }

    pub(super) fn namespace(&self) -> Option<&str> {
        self.document["metadata"]["namespace"].as_str()
    }

    pub(super) fn is_same_pod_as(&self, other: &Self) -> bool {
        (self.namespace(), self.name()) == (other.namespace(), other.name())
    }

    /// The program and its arguments.
    pub(crate) fn command(&self) -> Vec<&str> {
        self.main_container().map(command_of).unwrap_or_default()
    }

    /// The one that it runs, also where the manifest has another name.
    pub(crate) fn component(&self) -> Option<Component> {
        if let Pod::Component(component) = self.pod {
            return Some(component);
        }
        let named = Component::ALL.into_iter().find(|component| self.name() == Some(component.name()));
        named.or_else(|| self.containers().iter().find_map(component_in))
    }

    pub(crate) fn container(&self) -> Option<Container<'_>> {
        let own = self.main_container()?;
        let mount_paths = items(own, "/volumeMounts").iter().filter_map(|mount| mount["mountPath"].as_str()).collect();
        Some(Container { name: own["name"].as_str()?, mount_paths })
    }

    pub(crate) fn image(&self) -> Option<&str> {
        self.main_container()?["image"].as_str()
    }

    /// Where the node has a file that the program knows as `named`.
    pub(crate) fn on_host(&self, named: impl AsRef<Path>) -> PathBuf {
        let mounts = self.main_container().map_or(&[][..], |own| items(own, "/volumeMounts"));
        let inside = mounts
            .iter()
            .filter_map(|mount| Some((mount, named.as_ref().strip_prefix(mount["mountPath"].as_str()?).ok()?)));
        let mapped = inside.min_by_key(|(_, rest)| rest.components().count()).and_then(|(mount, rest)| {
            let volume =
                items(&self.document, "/spec/volumes").iter().find(|volume| volume["name"] == mount["name"])?;
            let folder = Path::new(volume.pointer("/hostPath/path")?.as_str()?);
            Some(folder.join(mount["subPath"].as_str().unwrap_or_default()).join(rest).components().collect())
        });
        mapped.unwrap_or_else(|| named.as_ref().into())
    }

    /// It mounts that file, or mounts a folder above it and names the file.
    pub(super) fn mounts(&self, file: &Path, folders: &Folders) -> bool {
        let mut words = self.text.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
        let is_named = words.any(|word| file.file_name().is_some_and(|name| name == word));
        let volumes = items(&self.document, "/spec/volumes").iter();
        let mut paths = volumes.filter_map(|volume| volume.pointer("/hostPath/path")?.as_str());
        is_named && paths.any(|path| file.starts_with(folders.locate(path)))
    }

    /// Where a component serves TLS.
    pub(crate) fn address(&self) -> Option<Address> {
        let default_port = match self.component()? {
            Component::Etcd => {
                let listening = self.first_url(ETCD_CLIENT_URLS).and_then(Address::of_url);
                return listening.or(Some(Address::loopback(Address::ETCD_PORT)));
            }
            Component::ApiServer => Address::API_SERVER_PORT,
            Component::ControllerManager => 10257,
            Component::Scheduler => 10259,
        };
        let port = self.flag("--secure-port").and_then(|port| port.parse().ok()).unwrap_or(default_port);
        let host = self.flag("--bind-address").and_then(|host| host.parse::<IpAddr>().ok());
        let host = host.filter(|host| !host.is_unspecified());
        Some(host.map_or(Address::loopback(port), |host| Address { host: host.to_string(), port }))
    }

    /// It makes itself a new serving certificate at each start.
    pub(crate) fn serves_self_signed(&self) -> bool {
        matches!(self.component(), Some(Component::ControllerManager | Component::Scheduler))
            && self.flag("--tls-cert-file").is_none()
    }

    /// Only a component has one that is known.
    pub(crate) fn health_check(&self) -> Option<HealthCheck> {
        Some(match self.component()? {
            // Its client port wants a certificate; kubeadm's own probes use this one.
            Component::Etcd => {
                let url = self.first_url("--listen-metrics-urls");
                let address = url.and_then(Address::of_url).unwrap_or(Address::loopback(2381));
                HealthCheck { address, tls: url.is_some_and(|url| url.starts_with("https")), path: "/health" }
            }
            Component::ApiServer => HealthCheck { address: self.address()?, tls: true, path: "/readyz" },
            _ => HealthCheck { address: self.address()?, tls: true, path: "/healthz" },
        })
    }

    /// The same text, changed so that the kubelet restarts the pod.
    pub(crate) fn restarted(&self, now: Timestamp) -> Result<String> {
        annotation::stamp(&self.text, &self.document, now)
    }

    /// The same with another value for a flag that it has.
    pub(super) fn with_flag(&self, name: &str, value: &str) -> Result<Self> {
        let old = format!("{name}={}", self.flag(name).unwrap_or_default());
        let edited = Self::parse(self.pod.clone(), self.text.replace(&old, &format!("{name}={value}")).as_bytes());
        edited.ok().filter(|edited| edited.flag(name) == Some(value)).ok_or_else(|| {
            Error::refused(format!("its {name} cannot be edited")).with_hint(format!("write it as one word, {old}"))
        })
    }

    pub(super) fn into_text(self) -> String {
        self.text
    }

    /// Of several, the last counts.
    pub(crate) fn flag(&self, name: &str) -> Option<&str> {
        self.flags(name).pop()
    }

    /// The values of a flag that may be repeated.
    pub(super) fn flags(&self, name: &str) -> Vec<&str> {
        let words = self.command();
        let values = words.iter().enumerate().filter_map(|(place, word)| match word.strip_prefix(name)? {
            "" => words.get(place + 1).copied(),
            joined => joined.strip_prefix('='),
        });
        values.collect()
    }

    /// The items of a flag that takes several, separated by commas.
    pub(crate) fn urls(&self, flag: &str) -> impl Iterator<Item = &str> {
        self.flag(flag).into_iter().flat_map(|urls| urls.split(','))
    }

    fn first_url(&self, flag: &str) -> Option<&str> {
        self.urls(flag).next()
    }

    fn main_container(&self) -> Option<&Value> {
        let (containers, component) = (self.containers(), self.component());
        let running_it = containers.iter().find(|it| component.is_some() && component_in(it) == component);
        let name = component.map_or(self.pod.name(), |component| component.name());
        running_it.or_else(|| containers.iter().find(|it| it["name"] == name)).or(containers.first())
    }

    fn containers(&self) -> &[Value] {
        items(&self.document, "/spec/containers")
    }
}

fn command_of(container: &Value) -> Vec<&str> {
    items(container, "/command").iter().chain(items(container, "/args")).filter_map(Value::as_str).collect()
}

fn component_in(container: &Value) -> Option<Component> {
    let words = command_of(container);
    let program = Path::new(words.first()?);
    let by_program = Component::ALL.into_iter().find(|component| program.ends_with(component.name()));
    // An image's entry point or a shell may hide the program, and etcd must not go unguarded.
    by_program.or_else(|| words.iter().any(|word| word.contains(ETCD_CLIENT_URLS)).then_some(Component::Etcd))
}

fn items<'a>(value: &'a Value, pointer: &str) -> &'a [Value] {
    value.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}
