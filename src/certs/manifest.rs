//! A static pod's manifest: where its program listens, and the edit that makes the kubelet restart it.

use std::fmt;
use std::net::IpAddr;

use serde_json::Value;

use super::disk::Disk;
use super::layout::{Component, Folders};
use super::yaml;
use crate::support::document;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

const ANNOTATION: &str = "daytwo/restartedAt";
const LOOPBACK: &str = "127.0.0.1";

#[derive(Clone, Debug, PartialEq, Eq)]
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
    component: Component,
    text: String,
    pod: Value,
}

impl Manifest {
    pub(crate) fn parse(component: Component, bytes: &[u8]) -> Result<Self> {
        let text = document::decode(bytes)?.into_owned();
        let pod: Value = yaml::read(&text, "a pod manifest")?;
        if !pod.get("metadata").is_some_and(Value::is_object) {
            return Err(Error::failed("it is not a pod manifest: it has no metadata"));
        }
        Ok(Self { component, text, pod })
    }

    /// `None` also when it cannot be read, which tells nothing about a certificate.
    pub(super) fn read(disk: &dyn Disk, folders: &Folders, component: Component) -> Option<Self> {
        let file = folders.manifests(component).iter().find_map(|path| disk.read(path).ok())?;
        Self::parse(component, &file.bytes).ok()
    }

    /// The program and its arguments.
    pub(crate) fn command(&self) -> Vec<&str> {
        let containers = self.pod.pointer("/spec/containers").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
        let own = containers.iter().find(|container| container["name"] == self.component.name()).or(containers.first());
        let lists = own.into_iter().flat_map(|container| [&container["command"], &container["args"]]);
        lists.filter_map(Value::as_array).flatten().filter_map(Value::as_str).collect()
    }

    /// Where it serves TLS.
    pub(crate) fn address(&self) -> Address {
        let default_port = match self.component {
            Component::Etcd => {
                let listening = self.first_url("--listen-client-urls").and_then(Address::of_url);
                return listening.unwrap_or(Address::loopback(Address::ETCD_PORT));
            }
            Component::ApiServer => Address::API_SERVER_PORT,
            Component::ControllerManager => 10257,
            Component::Scheduler => 10259,
        };
        let port = self.flag("--secure-port").and_then(|port| port.parse().ok()).unwrap_or(default_port);
        let host = self.flag("--bind-address").and_then(|host| host.parse::<IpAddr>().ok());
        host.filter(|host| !host.is_unspecified())
            .map_or(Address::loopback(port), |host| Address { host: host.to_string(), port })
    }

    /// It makes itself a new serving certificate at each start.
    pub(crate) fn serves_self_signed(&self) -> bool {
        matches!(self.component, Component::ControllerManager | Component::Scheduler)
            && self.flag("--tls-cert-file").is_none()
    }

    pub(crate) fn health_check(&self) -> HealthCheck {
        match self.component {
            // Its client port wants a certificate; kubeadm's own probes use this one.
            Component::Etcd => {
                let url = self.first_url("--listen-metrics-urls");
                let address = url.and_then(Address::of_url).unwrap_or(Address::loopback(2381));
                HealthCheck { address, tls: url.is_some_and(|url| url.starts_with("https")), path: "/health" }
            }
            Component::ApiServer => HealthCheck { address: self.address(), tls: true, path: "/readyz" },
            _ => HealthCheck { address: self.address(), tls: true, path: "/healthz" },
        }
    }

    /// The same text with a new value in one annotation.
    ///
    /// Each likely place is tried, and the edit that reads back as exactly that change is the answer.
    pub(crate) fn restarted(&self, now: Timestamp) -> Result<String> {
        let mut wanted = self.pod.clone();
        let annotations = wanted.get_mut("metadata").and_then(Value::as_object_mut).map(|metadata| {
            let slot = metadata.entry("annotations").or_insert(Value::Null);
            if slot.is_null() {
                *slot = Value::Object(serde_json::Map::new());
            }
            slot
        });
        let annotations = annotations.and_then(Value::as_object_mut).ok_or_else(not_editable)?;
        let old = annotations.get(ANNOTATION).and_then(Value::as_str).map(str::to_owned);
        // The kubelet acts on a difference, so two restarts within a second still need two values.
        let stamp = if old == Some(now.to_string()) { format!("{now} again") } else { now.to_string() };
        annotations.insert(ANNOTATION.into(), stamp.clone().into());
        let edits = match old.filter(|old| !old.is_empty()) {
            Some(old) => self.text.match_indices(&old).map(|(at, _)| (at..at + old.len(), stamp.clone())).collect(),
            None => self.insertions(&stamp),
        };
        let mut edited = edits.into_iter().take(MOST_EDITS_TRIED).map(|(place, new)| {
            let mut text = self.text.clone();
            text.replace_range(place, &new);
            text
        });
        edited.find(|text| yaml::read::<Value>(text, "").is_ok_and(|pod| pod == wanted)).ok_or_else(not_editable)
    }

    fn insertions(&self, stamp: &str) -> Vec<(std::ops::Range<usize>, String)> {
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let (in_block, in_flow) = (format!("{ANNOTATION}: \"{stamp}\""), format!("\"{ANNOTATION}\": \"{stamp}\""));
        let mut edits = Vec::new();
        for key in ["annotations", "metadata"] {
            for (start, _) in self.text.match_indices(key) {
                let rest = self.text.get(start + key.len()..).unwrap_or_default();
                let Some(rest) = rest.trim_start_matches(['"', '\'', ' ']).strip_prefix(':') else { continue };
                let at = |tail: &str| self.text.len() - tail.len()..self.text.len() - tail.len();
                if let Some(inside) = rest.trim_start().strip_prefix('{') {
                    let comma = if inside.trim_start().starts_with('}') { "" } else { ", " };
                    let entry =
                        if key == "metadata" { format!("\"annotations\": {{{in_flow}}}") } else { in_flow.clone() };
                    edits.push((at(inside), entry + comma));
                } else if let Some((_, below)) = rest.split_once('\n') {
                    let next = below.lines().find(|line| !line.trim().is_empty() && !line.trim().starts_with('#'));
                    let indent = " ".repeat(next.map_or(0, |line| line.len() - line.trim_start().len()));
                    if key == "metadata" {
                        edits.push((at(below), format!("{indent}annotations:{newline}{indent}  {in_block}{newline}")));
                    } else {
                        edits.extend(
                            ["", "  ", "    "].map(|more| (at(below), format!("{indent}{more}{in_block}{newline}"))),
                        );
                    }
                }
            }
        }
        edits
    }

    pub(super) fn flag(&self, name: &str) -> Option<&str> {
        let words = self.command();
        words.iter().enumerate().rev().find_map(|(place, word)| match word.strip_prefix(name)? {
            "" => words.get(place + 1).copied(),
            joined => joined.strip_prefix('='),
        })
    }

    fn first_url(&self, flag: &str) -> Option<&str> {
        self.flag(flag)?.split(',').next()
    }
}

/// Each try parses the file again.
const MOST_EDITS_TRIED: usize = 32;

fn not_editable() -> Error {
    Error::failed("the annotation that restarts the pod cannot be added to it")
        .with_hint("give it a plain metadata.annotations mapping")
}
