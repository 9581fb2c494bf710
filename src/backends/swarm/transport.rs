//! A byte stream to a daemon: a unix socket, TCP with or without TLS, or the `ssh` program.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};
use tokio::net::UnixStream;
use tokio::process::{Child, Command};
use tokio_rustls::TlsConnector;

use super::error::CallError;
use crate::Result;
use crate::backends::dial;
use crate::backends::tls::{self, Identity, Trust};
use crate::nodes::connection::swarm::{Endpoint, Host, Server, Tls};
use crate::support::lines::last_line;
use crate::support::process;
use crate::support::text::shell_word;

const PLAIN_PORT: u16 = 2375;
const TLS_PORT: u16 = 2376;
const MAX_COMPLAINT: u64 = 1 << 20;

pub(super) trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

/// The `ssh` process that carries a stream. It ends when this is dropped.
pub(super) struct Tunnel(Child);

impl Tunnel {
    /// The last line on stderr from ssh, or from `docker` at its far end.
    pub(super) async fn last_error(&mut self) -> Option<String> {
        let (mut stderr, mut said) = (self.0.stderr.take()?.take(MAX_COMPLAINT), Vec::new());
        // What was read in time is kept.
        let _ = tokio::time::timeout(Duration::from_secs(1), stderr.read_to_end(&mut said)).await;
        last_line(&said)
    }
}

pub(super) async fn dial(endpoint: &Endpoint) -> Result<(Box<dyn Stream>, Option<Tunnel>), CallError> {
    match &endpoint.host {
        Host::Unix(path) => Ok((Box::new(UnixStream::connect(path).await?), None)),
        Host::Tcp(server) => Ok((tcp(server, endpoint.tls.as_ref()).await?, None)),
        Host::Ssh { user, server, socket } => ssh(user.as_deref(), server, socket.as_deref()),
    }
}

async fn tcp(server: &Server, tls: Option<&Tls>) -> Result<Box<dyn Stream>, CallError> {
    let config = tls.map(tls_config).transpose().map_err(|error| CallError::Tls(anyhow!("{error}")))?;
    let port = server.port.unwrap_or(if config.is_some() { TLS_PORT } else { PLAIN_PORT });
    let stream = dial::connect(&server.name, port).await?;
    stream.set_nodelay(true)?;
    let Some(config) = config else { return Ok(Box::new(stream)) };
    let name = ServerName::try_from(server.name.clone()).map_err(|cause| CallError::Broken(cause.into()))?;
    let secured = TlsConnector::from(Arc::new(config)).connect(name, stream).await;
    Ok(Box::new(secured.context("TLS failed").map_err(CallError::Tls)?))
}

/// As in Docker's client, only the given CA is trusted. With none, any certificate is.
fn tls_config(Tls { ca, client }: &Tls) -> Result<ClientConfig> {
    let trust = ca.as_deref().map_or_else(|| Ok(Trust::any()), Trust::ca_file)?;
    let identity = client.as_ref().map(|client| Identity::from_files(&client.certificate, &client.key));
    tls::client_config(trust, identity.transpose()?)
}

fn ssh(
    user: Option<&str>,
    server: &Server,
    socket: Option<&str>,
) -> Result<(Box<dyn Stream>, Option<Tunnel>), CallError> {
    let mut command = Command::new("ssh");
    // A question about a password or a host key would only run into the deadline.
    command.args(["-T", "-o", "BatchMode=yes"]);
    if let Some(user) = user {
        command.args(["-l", user]);
    }
    if let Some(port) = server.port {
        command.args(["-p", &port.to_string()]);
    }
    command.args(["--", &server.name, "docker"]);
    // The remote shell reads these words again.
    command.args(socket.map(|socket| shell_word(&format!("--host=unix://{socket}")))).args(["system", "dial-stdio"]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    process::detach(command.as_std_mut())?;
    let mut child = command.spawn().context("cannot run ssh").map_err(CallError::Broken)?;
    let (output, input) =
        child.stdout.take().zip(child.stdin.take()).ok_or_else(|| CallError::Broken(anyhow!("ssh has no pipes")))?;
    Ok((Box::new(tokio::io::join(output, input)), Some(Tunnel(child))))
}
