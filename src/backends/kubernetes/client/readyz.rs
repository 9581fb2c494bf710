//! Asking each API server itself whether it is ready, past any load balancer.

use std::net::SocketAddr;
use std::time::Duration;

use http::Method;
use kube::config::AuthInfo;

use super::credentials::client_for;
use crate::Result;
use crate::backends::http::{Call, Http};
use crate::nodes::control_plane::Readiness;
use crate::support::text::list;

/// The server gives its own check of etcd 2 s.
const DEADLINE: Duration = Duration::from_secs(3);
/// Every API server's certificate has this name, and no kubelet's does.
pub(super) const SERVER_NAME: &str = "kubernetes";

pub(in crate::backends::kubernetes) struct Readyz {
    http: Http,
    scheme: String,
}

impl Readyz {
    pub(super) fn new(mut config: kube::Config) -> Result<Self> {
        let scheme = config.cluster_url.scheme_str().unwrap_or("https").to_owned();
        config.tls_server_name = Some(SERVER_NAME.into());
        // Any node can advertise an address, so credentials go only to a server that proves what it is.
        if config.accept_invalid_certs || scheme != "https" {
            config.auth_info = AuthInfo::default();
        }
        Ok(Self { http: client_for(&config)?, scheme })
    }

    pub(in crate::backends::kubernetes) async fn ask(&self, address: SocketAddr) -> Readiness {
        let call = Call::new(Method::GET, format!("{}://{address}/readyz", self.scheme), DEADLINE);
        match self.http.fetch(&call).await {
            Ok(reply) if reply.status.is_success() => Readiness::Ready,
            Ok(reply) if reply.status.is_server_error() => Readiness::NotReady(failing_checks(&reply.text())),
            Ok(reply) => Readiness::NoAnswer(format!("{address}: {}", reply.status)),
            Err(cause) => Readiness::NoAnswer(format!("{address}: {cause}")),
        }
    }
}

/// From lines such as `[-]etcd failed: reason withheld`.
fn failing_checks(body: &str) -> String {
    const SHOWN: usize = 3;
    let names = body.lines().filter_map(|line| line.strip_prefix("[-]")?.split_whitespace().next());
    match list(names.take(SHOWN)) {
        names if names.is_empty() => "/readyz fails".into(),
        names => format!("/readyz fails on {names}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_checks_that_fail_are_named() {
        let body =
            "[+]ping ok\n[-]etcd failed: reason withheld\n[-]shutdown failed: reason withheld\nreadyz check failed";
        assert_eq!(failing_checks(body), "/readyz fails on etcd, shutdown");
        assert_eq!(failing_checks("<html>"), "/readyz fails");
    }
}
