//! One connection to one daemon. It is never silently reopened, so the daemon whose cluster was checked
//! is the one that takes the write, even behind a load balancer.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::anyhow;
use bollard::{API_DEFAULT_VERSION, BollardRequest, ClientVersion, Docker};
use http::header::{HOST, HeaderValue};
use http::{Request, Response};
use http_body_util::{BodyExt, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
use tokio::task::AbortHandle;

use super::error::CallError;
use super::transport::{self, Stream, Tunnel};
use crate::backends::http::log_request;
use crate::backends::runtime::Runtime;
use crate::nodes::connection::swarm::{Endpoint, Host};

const CONNECT: Duration = Duration::from_secs(10);
/// Deadlines are kept here, so the client's own must never come first.
const CLIENT_TIMEOUT_SECONDS: u64 = 3600;
const LARGEST_PING: usize = 1 << 16;

pub(super) struct Link {
    docker: Docker,
    /// For messages, such as `Docker at ssh://m1`.
    name: String,
    _connection: Connection,
    _tunnel: Option<Tunnel>,
}

/// The task that drives the connection. Ending it closes the stream, which makes a daemon drop the call.
struct Connection(AbortHandle);

impl Drop for Connection {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Link {
    pub(super) fn open(runtime: &Runtime, endpoint: &Endpoint) -> Result<Self, CallError> {
        let name = format!("Docker at {}", endpoint.host);
        tracing::debug!("connecting to {name}");
        let opening = async {
            let (stream, mut tunnel) = transport::dial(endpoint).await?;
            let authority = match &endpoint.host {
                Host::Tcp(server) => server.to_string(),
                Host::Unix(_) | Host::Ssh { .. } => "docker".into(),
            };
            match (client_on(stream, &authority).await, &mut tunnel) {
                (Ok((docker, connection)), _) => {
                    Ok(Self { docker, name: name.clone(), _connection: connection, _tunnel: tunnel })
                }
                (Err(failure), Some(tunnel)) => {
                    Err(tunnel.last_error().await.map_or(failure, |line| CallError::Broken(anyhow!(line))))
                }
                (Err(failure), None) => Err(failure),
            }
        };
        let no_connection = || CallError::Broken(anyhow!("cannot connect: {}", CallError::TimedOut(CONNECT)));
        runtime.within(&name, CONNECT, opening).ok_or_else(no_connection)?
    }

    pub(super) fn call<T>(
        &self,
        runtime: &Runtime,
        deadline: Duration,
        call: impl AsyncFnOnce(&Docker) -> Result<T, bollard::errors::Error>,
    ) -> Result<T, CallError> {
        let result = runtime.within(&self.name, deadline, call(&self.docker)).ok_or(CallError::TimedOut(deadline));
        Ok(result.inspect_err(|timeout| tracing::debug!("{}: {timeout}", self.name))??)
    }
}

/// Agrees on an API version, and gives a client that sends every request down `stream` with it.
async fn client_on(stream: Box<dyn Stream>, authority: &str) -> Result<(Docker, Connection), CallError> {
    let (mut sender, driver) = http1::handshake(TokioIo::new(stream)).await?;
    let connection = Connection(tokio::spawn(driver).abort_handle());
    let authority = HeaderValue::from_str(authority).map_err(|cause| CallError::Broken(cause.into()))?;
    let ping = Request::get("/_ping").header(HOST, &authority).body(bollard::body_full(Bytes::new()));
    let pong = send_logged(&mut sender, ping.map_err(bollard::errors::Error::from)?).await?;
    let version = agreed_version(pong).await?;

    let idle = Arc::new(Mutex::new(Some(sender)));
    let send = move |mut request: BollardRequest| {
        let (idle, authority) = (idle.clone(), authority.clone());
        async move {
            // bollard means to put the version in the path, but loses it.
            let target = request.uri().path_and_query().map_or("/", |target| target.as_str());
            if target.starts_with("/v1.") {
                *request.uri_mut() = target.parse()?;
            } else {
                *request.uri_mut() = format!("/v{version}{target}").parse()?;
            }
            request.headers_mut().insert(HOST, authority);
            let sender = idle.lock().unwrap_or_else(PoisonError::into_inner).take();
            let mut sender = sender.ok_or(io::Error::from(io::ErrorKind::NotConnected))?;
            sender.ready().await?;
            let response = send_logged(&mut sender, request).await?;
            *idle.lock().unwrap_or_else(PoisonError::into_inner) = Some(sender);
            Ok(response)
        }
    };
    let docker = Docker::connect_with_custom_transport(send, Some("http://docker"), CLIENT_TIMEOUT_SECONDS, &version)?;
    Ok((docker, connection))
}

async fn send_logged<B: Body + 'static>(
    sender: &mut SendRequest<B>,
    request: Request<B>,
) -> hyper::Result<Response<Incoming>> {
    let (line, started) = (format!("{} {}", request.method(), request.uri().path()), Instant::now());
    let response = sender.send_request(request).await;
    log_request(line, response.as_ref().map(Response::status), started);
    response
}

/// The lower of the daemon's newest version and ours. No one version suits every Engine.
async fn agreed_version(pong: Response<Incoming>) -> Result<ClientVersion, CallError> {
    let (head, body) = pong.into_parts();
    let body = Limited::new(body, LARGEST_PING).collect().await.map(|body| body.to_bytes()).unwrap_or_default();
    if !head.status.is_success() {
        return Err(CallError::answered(head.status.as_u16(), &String::from_utf8_lossy(&body)));
    }
    let theirs = head.headers.get("api-version").and_then(|header| {
        let (major, minor) = header.to_str().ok()?.split_once('.')?;
        Some(ClientVersion { major_version: major.parse().ok()?, minor_version: minor.parse().ok()? })
    });
    let theirs = theirs.ok_or_else(|| CallError::InvalidReply("it has no API version".into()))?;
    Ok(if theirs < *API_DEFAULT_VERSION { theirs } else { *API_DEFAULT_VERSION })
}
