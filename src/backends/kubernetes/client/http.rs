//! One HTTP exchange under a deadline, for the API server and for etcd.

use std::error::Error as StdError;
use std::fmt;
use std::net::IpAddr;
use std::time::Duration;

use http::{Method, Request, StatusCode, header};
use http_body_util::{BodyExt, Limited};
use hyper_util::client::legacy;
use hyper_util::client::legacy::connect::{HttpConnector, HttpInfo};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::client::{Body, ClientBuilder, ConfigExt};
use serde::de::DeserializeOwned;

use super::tls;
use crate::support::duration;
use crate::{Error, Result};

pub(crate) const JSON: &str = "application/json";
const CONNECT_DEADLINE: Duration = Duration::from_secs(5);
/// Far above any page of a list. It only stops a server that never ends its answer.
const MAX_REPLY: usize = 256 << 20;

#[derive(Clone)]
pub(crate) struct Http(kube::Client);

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
    /// The address that the URL's host turned out to have.
    pub(super) peer: Option<IpAddr>,
    body: hyper::body::Bytes,
}

/// Why there is no reply. Only a request that was never sent is sure to have changed nothing.
#[derive(Debug)]
pub(crate) enum Silence {
    NotSent(String),
    Broken(String),
    TimedOut(Duration),
}

impl Http {
    /// Takes TLS and headers from `config`, but not its URL. Call it on the runtime.
    pub(crate) fn new(config: &kube::Config) -> Result<Self> {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        // Otherwise the first request after a handshake can wait 40 ms for an acknowledgement.
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_DEADLINE));
        let tls = tls::connector(config, tcp)?;
        let pool = legacy::Client::builder(TokioExecutor::new()).pool_timer(TokioTimer::new()).build::<_, Body>(tls);
        let headers =
            config.extra_headers_layer().map_err(|cause| Error::failed(format!("it cannot impersonate: {cause}")))?;
        Ok(Self(ClientBuilder::new(pool, "default").with_layer(&headers).build()))
    }

    pub(crate) async fn send(&self, call: &Call) -> Result<Reply, Silence> {
        let request = Request::builder()
            .method(&call.method)
            .uri(&call.url)
            .header(header::ACCEPT, call.accept)
            .header(header::CONTENT_TYPE, call.content_type)
            .header(header::USER_AGENT, concat!("daytwo/", env!("CARGO_PKG_VERSION")))
            .body(Body::from(call.body.clone().into_bytes()))
            .map_err(|cause| Silence::NotSent(cause.to_string()))?;
        let exchange = async {
            let (head, body) = self.0.send(request).await.map_err(|cause| Silence::of(&cause))?.into_parts();
            let body = Limited::new(body, MAX_REPLY).collect().await.map_err(|cause| Silence::of(&*cause))?;
            let peer = head.extensions.get::<HttpInfo>().map(|connection| connection.remote_addr().ip());
            Ok(Reply { status: head.status, peer, body: body.to_bytes() })
        };
        tokio::time::timeout(call.deadline, exchange).await.unwrap_or(Err(Silence::TimedOut(call.deadline)))
    }

    /// For a call that changes nothing. A kept connection may have been closed while a hook ran.
    pub(crate) async fn fetch(&self, call: &Call) -> Result<Reply, Silence> {
        match self.send(call).await {
            Err(Silence::Broken(_)) => self.send(call).await,
            result => result,
        }
    }
}

impl Reply {
    pub(crate) fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body).map_err(|cause| Error::failed(format!("its answer cannot be read: {cause}")))
    }
}

impl Silence {
    fn of(error: &(dyn StdError + 'static)) -> Self {
        let chain = || std::iter::successors(Some(error), |error| (*error).source());
        let cause = chain().last().map(ToString::to_string).unwrap_or_default();
        let connecting = chain().any(|error| error.downcast_ref().is_some_and(legacy::Error::is_connect));
        if connecting { Self::NotSent(cause) } else { Self::Broken(cause) }
    }

    pub(crate) fn may_have_arrived(&self) -> bool {
        !matches!(self, Self::NotSent(_))
    }
}

impl fmt::Display for Silence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotSent(cause) | Self::Broken(cause) => f.write_str(cause),
            Self::TimedOut(deadline) => write!(f, "no answer within {}", duration::exact(*deadline)),
        }
    }
}

/// The host of a URL, without the brackets of an IPv6 address.
pub(crate) fn host_of(url: &str) -> Option<String> {
    Some(url.parse::<http::Uri>().ok()?.host()?.trim_matches(['[', ']']).into())
}

/// Text as one part of a path or one value of a query.
pub(crate) fn escape(text: &str) -> String {
    let escaped = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    text.bytes().map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_add_to_a_path_or_a_query() {
        assert_eq!(escape("w-1.example/x?a=b&é"), "w-1.example%2Fx%3Fa%3Db%26%C3%A9");
    }

    #[test]
    fn an_ipv6_host_loses_its_brackets() {
        assert_eq!(host_of("https://[fd00::1]:2380").unwrap(), "fd00::1");
    }
}
