//! One HTTP request under a deadline: to the API server, to etcd, or to a health check.

use std::borrow::Cow;
use std::error::Error as StdError;
use std::fmt::{self, Display};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use http::{HeaderMap, Method, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder};
use hyper_util::client::legacy;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connect, HttpInfo};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use serde::de::DeserializeOwned;
use time::OffsetDateTime;
use time::format_description::well_known::Rfc2822;

use super::dial;
use super::proxy::Proxy;
use crate::support::timestamp::Timestamp;
use crate::support::{duration, url};
use crate::{Error, Result};

pub(crate) const JSON: &str = "application/json";
const CONNECT_DEADLINE: Duration = Duration::from_secs(5);
/// Far above any page of a list. It only stops a server that never ends its reply.
const MAX_REPLY: usize = 256 << 20;

/// Sends a request on a connection that it keeps or makes, of whichever kind.
type Pool = Arc<dyn Fn(Request<Full<Bytes>>) -> legacy::ResponseFuture + Send + Sync>;
type Cause = Box<dyn StdError + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Http {
    pool: Pool,
    headers: HeaderMap,
}

pub(crate) struct Call {
    pub(crate) method: Method,
    pub(crate) url: String,
    pub(crate) accept: &'static str,
    pub(crate) content_type: &'static str,
    pub(crate) body: String,
    pub(crate) deadline: Duration,
}

pub(crate) struct Reply {
    pub(crate) status: StatusCode,
    /// The address that the URL's host resolved to.
    pub(crate) peer: Option<IpAddr>,
    headers: HeaderMap,
    body: Bytes,
}

/// Why there is no reply. Only a request that was never sent is sure to have changed nothing.
#[derive(Debug)]
pub(crate) enum TransportError {
    NotSent(Cause),
    Broken(Cause),
    TimedOut(Duration),
}

impl Http {
    /// `server_name` stands in for the URL's host in the TLS handshake.
    pub(crate) fn new(tls: ClientConfig, server_name: Option<ServerName<'static>>) -> Self {
        Self::through(None, tls, server_name)
    }

    pub(crate) fn through(proxy: Option<Proxy>, tls: ClientConfig, server_name: Option<ServerName<'static>>) -> Self {
        let mut tcp = dial::http_connector();
        tcp.enforce_http(false);
        // Otherwise the first request after a handshake can wait 40 ms for an acknowledgement.
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_DEADLINE));
        let mut https = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http();
        if let Some(name) = server_name {
            https = https.with_server_name_resolver(FixedServerNameResolver::new(name));
        }
        let https = https.enable_http1();
        let pool = match proxy {
            None => pool(https.wrap_connector(tcp)),
            Some(Proxy::Http(proxy)) => {
                let tunnel = Tunnel::new(proxy.uri().clone(), tcp);
                pool(https.wrap_connector(proxy.basic_auth().cloned().into_iter().fold(tunnel, Tunnel::with_auth)))
            }
            Some(Proxy::Socks5(proxy)) => {
                let socks = SocksV5::new(proxy.uri().clone(), tcp);
                pool(https.wrap_connector(match proxy.raw_auth() {
                    Some((user, password)) => socks.with_auth(user.into(), password.into()),
                    None => socks,
                }))
            }
        };
        Self { pool, headers: HeaderMap::new() }
    }

    /// Sends `headers` with every request.
    pub(crate) fn with_headers(self, headers: HeaderMap) -> Self {
        Self { headers, ..self }
    }

    pub(crate) async fn send(&self, call: &Call) -> Result<Reply, TransportError> {
        let exchange = async {
            let (head, body) = self.request(call).await?.into_parts();
            let body = Limited::new(body, MAX_REPLY).collect().await.map_err(TransportError::Broken)?;
            let peer = head.extensions.get::<HttpInfo>().map(|connection| connection.remote_addr().ip());
            Ok(Reply { status: head.status, peer, headers: head.headers, body: body.to_bytes() })
        };
        call.run(exchange, |reply| reply.status).await
    }

    /// For a call that changes nothing. A kept connection may have been closed while a hook ran.
    pub(crate) async fn fetch(&self, call: &Call) -> Result<Reply, TransportError> {
        match self.send(call).await {
            Err(TransportError::Broken(_)) => self.send(call).await,
            result => result,
        }
    }

    /// Does not wait for the reply's body.
    pub(crate) async fn status(&self, call: &Call) -> Result<StatusCode, TransportError> {
        call.run(async { Ok(self.request(call).await?.status()) }, |status| *status).await
    }

    async fn request(&self, call: &Call) -> Result<Response<Incoming>, TransportError> {
        let mut request = Request::builder()
            .method(&call.method)
            .uri(&call.url)
            .header(header::ACCEPT, call.accept)
            .header(header::CONTENT_TYPE, call.content_type)
            .header(header::USER_AGENT, concat!("daytwo/", env!("CARGO_PKG_VERSION")))
            .body(Full::from(call.body.clone()))
            .map_err(|cause| TransportError::NotSent(cause.into()))?;
        request.headers_mut().extend(self.headers.clone());
        (self.pool)(request).await.map_err(|cause| match cause.is_connect() {
            true => TransportError::NotSent(cause.into()),
            false => TransportError::Broken(cause.into()),
        })
    }
}

fn pool(connector: impl Connect + Clone + Send + Sync + 'static) -> Pool {
    let client = legacy::Client::builder(TokioExecutor::new()).pool_timer(TokioTimer::new()).build(connector);
    Arc::new(move |request| client.request(request))
}

impl Call {
    pub(crate) fn new(method: Method, url: String, deadline: Duration) -> Self {
        Self { method, url, accept: JSON, content_type: JSON, body: String::new(), deadline }
    }

    /// Holds `exchange` to the deadline, and logs how it ended.
    async fn run<T>(
        &self,
        exchange: impl Future<Output = Result<T, TransportError>>,
        status_of: fn(&T) -> StatusCode,
    ) -> Result<T, TransportError> {
        let started = Instant::now();
        let result = tokio::time::timeout(self.deadline, exchange).await;
        let result = result.unwrap_or(Err(TransportError::TimedOut(self.deadline)));
        log_request(self, result.as_ref().map(status_of), started);
        result
    }
}

/// The method and the URL, with nothing that could be secret.
impl Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, url::redacted(&self.url))
    }
}

/// The line that `-vv` prints for each request.
pub(crate) fn log_request(request: impl Display, outcome: Result<impl Display, impl Display>, started: Instant) {
    let milliseconds = started.elapsed().as_millis();
    match outcome {
        Ok(status) => tracing::debug!("{request}: {status} in {milliseconds} ms"),
        Err(cause) => tracing::debug!("{request}: failed after {milliseconds} ms: {cause}"),
    }
}

impl Reply {
    /// One that another machine received.
    pub(crate) fn relayed(status: StatusCode, peer: Option<IpAddr>, body: String) -> Self {
        Self { status, peer, headers: HeaderMap::new(), body: body.into() }
    }

    pub(crate) fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body)
            .map_err(|cause| Error::failed(format!("its reply cannot be read: {cause}")).caused_by(cause))
    }

    pub(crate) fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.body)
    }

    /// How long the server asks to be left alone.
    pub(crate) fn retry_after(&self) -> Option<Duration> {
        self.headers.get(header::RETRY_AFTER)?.to_str().ok()?.parse().ok().map(Duration::from_secs)
    }

    /// The server's own clock.
    pub(crate) fn date(&self) -> Option<Timestamp> {
        let date = OffsetDateTime::parse(self.headers.get(header::DATE)?.to_str().ok()?, &Rfc2822).ok()?;
        Some(Timestamp::from_unix(date.unix_timestamp()))
    }
}

impl TransportError {
    pub(crate) fn may_have_arrived(&self) -> bool {
        !matches!(self, Self::NotSent(_))
    }

    /// `subject: cause`, with the cause kept.
    pub(crate) fn about(self, subject: impl Display) -> Error {
        Error::failed(format!("{subject}: {self}")).caused_by(self)
    }
}

/// Only the innermost cause, such as "Connection refused": the ones around it say little.
impl Display for TransportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TimedOut(deadline) => write!(f, "no answer within {}", duration::exact(*deadline)),
            Self::NotSent(_) | Self::Broken(_) => {
                let innermost = std::iter::successors(self.source(), |cause| (*cause).source()).last();
                innermost.map_or(Ok(()), |cause| write!(f, "{cause}"))
            }
        }
    }
}

impl StdError for TransportError {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        match self {
            Self::NotSent(cause) | Self::Broken(cause) => Some(&**cause),
            Self::TimedOut(_) => None,
        }
    }
}

/// For a write that was sent, and got neither a clear yes nor a clear no.
pub(crate) fn outcome_unknown(cause: &Error) -> Error {
    Error::incomplete(format!("the change may or may not have been made: {cause}"))
        .with_hint("check the cluster with `daytwo status`, then run the command again")
        .caused_by(cause.clone())
}
