//! `connect swarm`: finds the daemon as Docker's client would, once, and stores what it found.

use std::path::{Path, PathBuf};

use aws_lc_rs::digest::{SHA256, digest};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::nodes::Connected;
use super::{Cluster, Environment};
use crate::backends::swarm;
use crate::nodes::connection::NodeConnection;
use crate::nodes::connection::swarm::{ClientCertificate, Endpoint, Host, Tls};
use crate::support::document;
use crate::support::files::{self, MIB};
use crate::{Error, Result};

const DEFAULT_HOST: &str = "unix:///var/run/docker.sock";
const DEFAULT_CONTEXT: &str = "default";

/// Docker's own flags for choosing a daemon.
#[derive(Default)]
pub(crate) struct DockerFlags {
    pub(crate) hosts: Vec<String>,
    pub(crate) context: Option<String>,
    pub(crate) tls: bool,
    pub(crate) tls_verify: bool,
    pub(crate) ca: Option<PathBuf>,
    pub(crate) certificate: Option<PathBuf>,
    pub(crate) key: Option<PathBuf>,
}

impl Cluster {
    pub(crate) fn connect_swarm(&self, flags: &DockerFlags, replace: bool, dry_run: bool) -> Result<Connected> {
        let endpoints = flags.endpoints(&self.environment)?;
        for Endpoint { host, tls, .. } in &endpoints {
            self.operator.step(&format!("Asking {host}"));
            if tls.as_ref().is_some_and(|tls| tls.ca.is_none()) {
                self.operator.warn(&format!("the certificate of {host} will not be verified"));
            }
        }
        let (connection, failures) = swarm::identify(endpoints)?;
        failures.iter().for_each(|failure| self.operator.warn(&format!("{failure}; it stays in the list")));
        self.connect_nodes(NodeConnection::Swarm(connection), replace, dry_run)
    }
}

impl DockerFlags {
    fn endpoints(&self, environment: &Environment) -> Result<Vec<Endpoint>> {
        let folder = environment.path("DOCKER_CONFIG").or_else(|| Some(environment.path("HOME")?.join(".docker")));
        let hosts = match self.hosts.is_empty() {
            true => environment.text("DOCKER_HOST").into_iter().collect(),
            false => self.hosts.clone(),
        };
        let context = match (&self.context, environment.text("DOCKER_CONTEXT"), &folder) {
            (Some(name), ..) => Some(name.clone()),
            _ if !hosts.is_empty() => None,
            (None, None, Some(folder)) => {
                read_json::<Config>(&folder.join("config.json"))?.and_then(|config| config.current_context)
            }
            (None, variable, _) => variable,
        };
        if let Some(name) = context.filter(|name| !name.is_empty() && name != DEFAULT_CONTEXT) {
            return Ok(vec![context_endpoint(folder.as_deref(), &name)?]);
        }
        let tls_folder = environment.path("DOCKER_CERT_PATH").or(folder).unwrap_or_default();
        let hosts = if hosts.is_empty() { vec![DEFAULT_HOST.into()] } else { hosts };
        hosts.iter().map(|host| endpoint(host, || self.tls(environment, &tls_folder))).collect()
    }

    /// Any value of `DOCKER_TLS_VERIFY` turns it on, even `0`. Naming a file does too.
    fn tls(&self, environment: &Environment, folder: &Path) -> Result<Option<Tls>> {
        let names_a_file = self.ca.is_some() || self.certificate.is_some() || self.key.is_some();
        let verify = self.tls_verify || environment.text("DOCKER_TLS_VERIFY").is_some() || (names_a_file && !self.tls);
        let wanted = verify || self.tls || environment.text("DOCKER_TLS").is_some();
        wanted.then(|| self.tls_files(folder, verify)).transpose()
    }

    fn tls_files(&self, folder: &Path, verify: bool) -> Result<Tls> {
        let file = |given: &Option<PathBuf>, name| absolute(&given.clone().unwrap_or_else(|| folder.join(name)));
        let client =
            ClientCertificate { certificate: file(&self.certificate, "cert.pem")?, key: file(&self.key, "key.pem")? };
        let has_client = self.certificate.is_some() || self.key.is_some() || client.certificate.exists();
        Ok(Tls { ca: verify.then(|| file(&self.ca, "ca.pem")).transpose()?, client: has_client.then_some(client) })
    }
}

fn endpoint(host: &str, tls: impl FnOnce() -> Result<Option<Tls>>) -> Result<Endpoint> {
    let (host, tls) = match host.parse()? {
        Host::Unix(socket) => (Host::Unix(absolute(&socket)?), None),
        tcp @ Host::Tcp(_) => (tcp, tls()?),
        ssh @ Host::Ssh { .. } => (ssh, None),
    };
    Ok(Endpoint { host, tls, node_id: None })
}

fn context_endpoint(folder: Option<&Path>, name: &str) -> Result<Endpoint> {
    let missing =
        || Error::not_found(format!("there is no Docker context {name}")).with_hint("`docker context ls` lists them");
    let hash: String = digest(&SHA256, name.as_bytes()).as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    let contexts = folder.ok_or_else(missing)?.join("contexts");
    let context: Context = read_json(&contexts.join("meta").join(&hash).join("meta.json"))?.ok_or_else(missing)?;
    let ContextEndpoint { host, skip_verify } = context.endpoints.docker;
    let tls_folder = contexts.join("tls").join(hash).join("docker");
    let uses_tls = skip_verify || tls_folder.is_dir();
    endpoint(&host, || uses_tls.then(|| DockerFlags::default().tls_files(&tls_folder, !skip_verify)).transpose())
        .map_err(|error| error.about(format_args!("Docker context {name}")))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Config {
    current_context: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Context {
    endpoints: ContextEndpoints,
}

#[derive(Deserialize)]
struct ContextEndpoints {
    docker: ContextEndpoint,
}

#[derive(Deserialize)]
struct ContextEndpoint {
    #[serde(rename = "Host")]
    host: String,
    #[serde(rename = "SkipTLSVerify", default)]
    skip_verify: bool,
}

/// `None` for a file that is absent or empty. The error gives only a line: `config.json` holds credentials.
fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let bytes = match files::read(path, MIB) {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|cause| Error::io("read", path, &cause))?,
    };
    let text = document::decode(&bytes).map_err(|error| error.about(path.display()))?;
    (!text.trim().is_empty()).then(|| serde_json::from_str(&text)).transpose().map_err(|cause| {
        Error::failed(format!("{} is not as Docker writes it, at line {}", path.display(), cause.line()))
            .with_hint("mend it, or name the daemon with --host")
    })
}

/// Later runs start in other folders.
fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path).map_err(|cause| Error::io("resolve", path, &cause))
}
