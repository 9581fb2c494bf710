//! Asks a local server which certificate it presents, and whether it is healthy.
//!
//! Nothing secret is sent and the server is not trusted: its certificate is the very thing being checked.

use std::io;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use http::{Method, StatusCode};
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use tokio_rustls::TlsConnector;

use crate::backends::dial;
use crate::backends::http::{Call, Http, TransportError, log_request};
use crate::backends::runtime::Runtime;
use crate::backends::tls::{self, CapturingVerifier, Trust};
use crate::certs::certificate::Certificate;
use crate::certs::manifest::{Address, HealthCheck};
use crate::{Error, Result};

/// For one whole exchange.
const TIMEOUT: Duration = Duration::from_secs(2);
/// The name under which the API server serves the certificate that it makes for its own requests.
pub(crate) const LOOPBACK_NAME: &str = "apiserver-loopback-client";

pub(crate) fn served_certificate(address: &Address) -> Result<Certificate> {
    certificate_for(no_server_name(), address)
}

/// `None` when the server has none for that name, as when it is a proxy.
pub(crate) fn loopback_certificate(address: &Address) -> Result<Option<Certificate>> {
    let name = ServerName::try_from(LOOPBACK_NAME).map_err(|cause| Error::failed(cause.to_string()))?;
    let served = certificate_for(name, address)?;
    Ok(served.extensions()?.sans().contains(&LOOPBACK_NAME.parse()?).then_some(served))
}

/// True only when the host itself says that nothing listens there.
pub(crate) fn is_closed(address: &Address) -> bool {
    matches!(knock(address), Some(Err(cause)) if cause.kind() == io::ErrorKind::ConnectionRefused)
}

pub(crate) fn is_open(address: &Address) -> bool {
    matches!(knock(address), Some(Ok(())))
}

fn knock(address: &Address) -> Option<io::Result<()>> {
    let connect = async { dial::connect(&address.host, address.port).await.map(drop) };
    Runtime::start().ok()?.within(&address.to_string(), TIMEOUT, connect)
}

fn certificate_for(name: ServerName<'static>, address: &Address) -> Result<Certificate> {
    let verifier = Arc::new(CapturingVerifier::default());
    let config = tls::client_config(Trust::Any(verifier.clone()), None)?;
    let started = Instant::now();
    let handshake = Runtime::start()?.within(&address.to_string(), TIMEOUT, handshake(name, address, config));
    // etcd ends the handshake when we present no certificate, but it has presented its own by then.
    let served = match (verifier.certificate(), handshake) {
        (Some(der), _) => Certificate::from_der(der.to_vec()),
        (None, Some(Ok(()))) => Err(Error::failed("it presented no certificate")),
        (None, Some(Err(cause))) => Err(Error::failed(cause.to_string()).caused_by(cause)),
        (None, None) => Err(Error::failed(TransportError::TimedOut(TIMEOUT).to_string())),
    };
    log_request(format_args!("TLS handshake with {address}"), served.as_ref().map(|_| "got its certificate"), started);
    served
}

pub(super) fn check_health(HealthCheck { address, tls, path }: &HealthCheck) -> Result<()> {
    let url = format!("{}://{address}{path}", if *tls { "https" } else { "http" });
    let call = Call { accept: "*/*", ..Call::new(Method::GET, url, TIMEOUT) };
    let http = Http::new(tls::client_config(Trust::any(), None)?, Some(no_server_name()));
    let status = Runtime::start()?.within(&address.to_string(), TIMEOUT * 2, http.status(&call));
    let status = status.unwrap_or(Err(TransportError::TimedOut(TIMEOUT))).map_err(|cause| cause.about(address))?;
    match status {
        // An API server that refuses anonymous requests can say no more than that it is serving.
        StatusCode::OK | StatusCode::UNAUTHORIZED => Ok(()),
        _ => Err(Error::failed(format!("{address}{path} answers {}", status.as_u16()))),
    }
}

async fn handshake(name: ServerName<'static>, address: &Address, config: ClientConfig) -> io::Result<()> {
    let stream = dial::connect(&address.host, address.port).await?;
    TlsConnector::from(Arc::new(config)).connect(name, stream).await.map(drop)
}

/// An IP address is never sent as a server name, so the server presents its default certificate.
fn no_server_name() -> ServerName<'static> {
    IpAddr::from(Ipv4Addr::UNSPECIFIED).into()
}
