//! Finds the daemon as the `docker` command does: from its flags, variables and contexts.

use std::path::{Path, PathBuf};

use aws_lc_rs::digest::{SHA256, digest};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::nodes::connection::swarm::{ClientCertificate, Endpoint, Host, Tls};
use crate::support::document;
use crate::support::environment::Environment;
use crate::support::files::{self, MIB, absolute};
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

impl DockerFlags {
    pub(crate) fn endpoints(&self, environment: &Environment) -> Result<Vec<Endpoint>> {
        let folder = environment.path("DOCKER_CONFIG").or_else(|| Some(environment.home()?.join(".docker")));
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
    let hash = hex::encode(digest(&SHA256, name.as_bytes()));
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
        read => read.map_err(|cause| Error::io("read", path, cause))?,
    };
    let text = document::decode(&bytes).map_err(|error| error.about(path.display()))?;
    (!text.trim().is_empty()).then(|| serde_json::from_str(&text)).transpose().map_err(|cause| {
        Error::failed(format!("{} is not a valid Docker configuration, at line {}", path.display(), cause.line()))
            .with_hint("fix it, or name the daemon with --host")
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use serde_json::{Value, json};

    use super::*;

    /// The SHA-256 of `prod`.
    const PROD: &str = "6754af9632a2745e85c293e5aac0863370d9bd3330b9938c00cadfd215227d77";

    /// The first endpoint, with Docker's folder holding `files` and written as `~`. Nothing is contacted.
    fn resolve(flags: DockerFlags, variables: &str, files: &[(&str, &str)]) -> Result<Value> {
        let folder = tempfile::tempdir().unwrap();
        for (name, contents) in files {
            let path = folder.path().join(name.replace("PROD", PROD));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, contents).unwrap();
        }
        let variables = variables.split(' ').filter_map(|pair| pair.split_once('='));
        let variables = variables.map(|(name, value)| (format!("DOCKER_{name}").into(), value.into()));
        let environment = variables.chain([("DOCKER_CONFIG".into(), folder.path().into())]).collect();
        let text = serde_json::to_string(&flags.endpoints(&environment)?[0]).unwrap();
        Ok(serde_json::from_str(&text.replace(folder.path().to_str().unwrap(), "~").replace(PROD, "PROD")).unwrap())
    }

    fn context(name: &str) -> DockerFlags {
        DockerFlags { context: Some(name.into()), ..DockerFlags::default() }
    }

    const META: (&str, &str) = ("contexts/meta/PROD/meta.json", r#"{"Endpoints": {"docker": {"Host": "tcp://prod"}}}"#);

    #[test]
    fn the_daemon_is_found_in_dockers_order() {
        let current = [META, ("config.json", r#"{"auths": {}, "currentContext": "prod"}"#)];
        let host = |flags, variables, files| resolve(flags, variables, files).unwrap()["host"].clone();
        let (none, flag) =
            (DockerFlags::default, DockerFlags { hosts: vec!["ssh://flag".into()], ..Default::default() });
        assert_eq!(host(none(), "", &[]), DEFAULT_HOST);
        assert_eq!(host(none(), "", &current), "tcp://prod");
        assert_eq!(host(none(), "CONTEXT=default", &current), DEFAULT_HOST);
        assert_eq!(host(none(), "CONTEXT=prod", &[META]), "tcp://prod");
        assert_eq!(host(none(), "CONTEXT=prod HOST=variable", &current), "tcp://variable");
        assert_eq!(host(flag, "HOST=variable", &current), "ssh://flag");
        assert_eq!(host(context("prod"), "HOST=variable", &current), "tcp://prod");
        assert_eq!(host(context("default"), "HOST=variable", &current), "tcp://variable");
    }

    #[test]
    fn tls_follows_the_variables_for_a_host_and_the_stored_files_for_a_context() {
        let tls = |flags, variables, files| resolve(flags, variables, files).unwrap()["tls"].clone();
        let none = DockerFlags::default;
        assert_eq!(tls(none(), "HOST=m1", &[]), Value::Null);
        assert_eq!(tls(none(), "HOST=ssh://m1 TLS_VERIFY=1", &[]), Value::Null);
        assert_eq!(tls(none(), "HOST=m1 TLS=1", &[]), json!({"ca": null, "client": null}));
        assert_eq!(tls(none(), "HOST=m1 TLS_VERIFY=0 CERT_PATH=/none", &[])["ca"], "/none/ca.pem");
        assert_eq!(tls(none(), "HOST=m1 TLS_VERIFY=1", &[("cert.pem", "")])["client"]["key"], "~/key.pem");
        assert_eq!(tls(context("prod"), "TLS_VERIFY=1", &[META]), Value::Null);
        let with_ca = [META, ("contexts/tls/PROD/docker/ca.pem", "")];
        assert_eq!(
            tls(context("prod"), "", &with_ca),
            json!({"ca": "~/contexts/tls/PROD/docker/ca.pem", "client": null})
        );
    }

    #[test]
    fn a_damaged_config_is_named_but_not_quoted() {
        let error = resolve(DockerFlags::default(), "", &[("config.json", "\n\"s3cret\"")]).unwrap_err();
        assert!(error.message().ends_with("config.json is not a valid Docker configuration, at line 2"), "{error}");
    }
}
