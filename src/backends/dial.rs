//! TCP connections by name, through the system's own resolver.

use std::io;
use std::net::SocketAddr;

use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::dns::Name;
use tokio::net::TcpStream;
use tower::{Service, service_fn};

use crate::support::nss;

#[allow(clippy::disallowed_methods)]
pub(super) async fn connect(host: &str, port: u16) -> io::Result<TcpStream> {
    TcpStream::connect(&*resolve(host.into(), port).await?).await
}

pub(super) fn http_connector() -> HttpConnector<
    impl Service<Name, Response = std::vec::IntoIter<SocketAddr>, Error = io::Error, Future: Send> + Clone + Send + Sync,
> {
    // The connector puts in the URL's port.
    HttpConnector::new_with_resolver(service_fn(async |name: Name| Ok(resolve(name.to_string(), 0).await?.into_iter())))
}

async fn resolve(host: String, port: u16) -> io::Result<Vec<SocketAddr>> {
    match host.parse() {
        Ok(ip) => Ok(vec![SocketAddr::new(ip, port)]),
        Err(_) => tokio::task::spawn_blocking(move || nss::addresses_of(&host, port)).await?,
    }
}
