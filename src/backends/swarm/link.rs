//! One connection to one daemon. It is never silently reopened, so the daemon whose cluster was checked
//! is the one that takes the write, even behind a load balancer.

use std::time::{Duration, Instant};

use anyhow::anyhow;
use http::header::{CONTENT_TYPE, HOST};
use http::{Method, Request, Response};
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Bytes;
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::task::AbortHandle;

use super::error::CallError;
use super::transport::{self, Stream, Tunnel};
use crate::backends::http::{JSON, log_request};
use crate::backends::runtime::Runtime;
use crate::nodes::connection::swarm::{Endpoint, Host};

const CONNECT: Duration = Duration::from_secs(10);
const NEWEST_API: ApiVersion = (1, 53);
const LARGEST_PING: usize = 1 << 16;
/// Far above the tasks of any swarm. It only stops a daemon that never ends its reply.
const LARGEST_REPLY: usize = 1 << 30;

/// Major and minor.
type ApiVersion = (u32, u32);

/// A request that changes something. `target` is the path and the query, without the API version.
pub(super) struct Write {
    pub(super) method: Method,
    pub(super) target: String,
    pub(super) body: String,
}

pub(super) struct Link {
    connection: Connection,
    version: ApiVersion,
    /// For messages, such as `Docker at ssh://m1`.
    name: String,
    _tunnel: Option<Tunnel>,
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
            match (Connection::open(stream, authority).await, &mut tunnel) {
                (Ok((connection, version)), _) => Ok(Self { connection, version, name: name.clone(), _tunnel: tunnel }),
                (Err(failure), Some(tunnel)) => {
                    Err(tunnel.last_error().await.map_or(failure, |line| CallError::Broken(anyhow!(line))))
                }
                (Err(failure), None) => Err(failure),
            }
        };
        let no_connection = || CallError::Broken(anyhow!("cannot connect: {}", CallError::TimedOut(CONNECT)));
        runtime.within(&name, CONNECT, opening).ok_or_else(no_connection)?
    }

    pub(super) fn get<T: DeserializeOwned>(
        &mut self,
        runtime: &Runtime,
        deadline: Duration,
        target: &str,
    ) -> Result<T, CallError> {
        let body = self.call(runtime, deadline, Method::GET, target, String::new())?;
        serde_json::from_slice(&body).map_err(|cause| CallError::InvalidReply(cause.to_string()))
    }

    pub(super) fn write(&mut self, runtime: &Runtime, deadline: Duration, write: Write) -> Result<(), CallError> {
        self.call(runtime, deadline, write.method, &write.target, write.body).map(drop)
    }

    fn call(
        &mut self,
        runtime: &Runtime,
        deadline: Duration,
        method: Method,
        target: &str,
        body: String,
    ) -> Result<Bytes, CallError> {
        let target = format!("/v{}.{}{target}", self.version.0, self.version.1);
        let exchange = self.connection.exchange(method, &target, body, LARGEST_REPLY);
        let result = runtime.within(&self.name, deadline, exchange).ok_or(CallError::TimedOut(deadline));
        Ok(result.inspect_err(|timeout| tracing::debug!("{}: {timeout}", self.name))??.into_body())
    }
}

struct Connection {
    sender: SendRequest<Full<Bytes>>,
    authority: String,
    /// The task that drives the connection. Ending it closes the stream, which makes a daemon drop the call.
    driver: AbortHandle,
}

impl Connection {
    /// Also gives the lower of the daemon's newest API version and ours. No one version suits every Engine.
    async fn open(stream: Box<dyn Stream>, authority: String) -> Result<(Self, ApiVersion), CallError> {
        let (sender, driver) = http1::handshake(TokioIo::new(stream)).await?;
        let mut connection = Self { sender, authority, driver: tokio::spawn(driver).abort_handle() };
        let pong = connection.exchange(Method::GET, "/_ping", String::new(), LARGEST_PING).await?;
        let theirs = pong.headers().get("api-version").and_then(|header| {
            let (major, minor) = header.to_str().ok()?.split_once('.')?;
            major.parse().ok().zip(minor.parse().ok())
        });
        let theirs = theirs.ok_or_else(|| CallError::InvalidReply("it has no API version".into()))?;
        Ok((connection, NEWEST_API.min(theirs)))
    }

    /// Any reply but a success is an error.
    async fn exchange(
        &mut self,
        method: Method,
        target: &str,
        body: String,
        largest_reply: usize,
    ) -> Result<Response<Bytes>, CallError> {
        let request = Request::builder().method(method).uri(target).header(HOST, &self.authority);
        let request = request.header(CONTENT_TYPE, JSON).body(Full::from(body));
        let request = request.map_err(|cause| CallError::Broken(cause.into()))?;
        let (line, started) = (format!("{} {}", request.method(), request.uri().path()), Instant::now());
        self.sender.ready().await?;
        let response = self.sender.send_request(request).await;
        log_request(line, response.as_ref().map(Response::status), started);

        let (head, body) = response?.into_parts();
        let body = Limited::new(body, largest_reply).collect().await.map(|body| body.to_bytes());
        if !head.status.is_success() {
            return Err(CallError::answered(head.status.as_u16(), &complaint(&body.unwrap_or_default())));
        }
        Ok(Response::from_parts(head, body.map_err(|cause| CallError::Broken(anyhow!(cause)))?))
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.driver.abort();
    }
}

/// The Engine wraps most of its errors in JSON. A proxy before it does not.
fn complaint(body: &[u8]) -> String {
    #[derive(Deserialize)]
    struct Wrapped {
        message: String,
    }
    serde_json::from_slice(body).map_or_else(|_| String::from_utf8_lossy(body).into(), |it: Wrapped| it.message)
}
