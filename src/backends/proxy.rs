//! The proxy through which a server is reached.

use http::Uri;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};

use crate::support::environment::Environment;
use crate::support::url::is_loopback;
use crate::{Error, Result};

pub(crate) enum Proxy {
    Http(Intercept),
    Socks5(Intercept),
}

impl Proxy {
    /// No error quotes `url`, which may hold a password.
    pub(crate) fn parse(url: &str) -> Result<Self> {
        let proxy = Matcher::builder().all(url).build().intercept(&Uri::from_static("https://any"));
        match proxy.as_ref().and_then(|proxy| proxy.uri().scheme_str()) {
            Some("http") => proxy.map(Self::Http),
            Some("socks5" | "socks5h") => proxy.map(Self::Socks5),
            _ => None,
        }
        .ok_or_else(|| Error::failed("the proxy must be a URL that starts with http:// or socks5://"))
    }

    /// The one that kubectl would use for `server`, without its user and password.
    pub(crate) fn url_in(environment: &Environment, server: &Uri) -> Option<String> {
        let variable = |name: &str| environment.text(name).or_else(|| environment.text(&name.to_lowercase()));
        let matcher = Matcher::builder().https(variable("HTTPS_PROXY")?).no(variable("NO_PROXY").unwrap_or_default());
        let proxy = matcher.build().intercept(server).filter(|_| !is_loopback(&server.to_string()))?;
        Some(proxy.uri().to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_variables_are_read_as_kubectl_reads_them_and_the_password_is_left_behind() {
        let variables = [("https_proxy", "ann:s3cret@proxy.test:3128"), ("NO_PROXY", ".lan, 192.0.2.0/24")];
        let environment = variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        let proxy = |server| Proxy::url_in(&environment, &Uri::from_static(server));
        assert_eq!(proxy("https://api.test:6443").as_deref(), Some("http://proxy.test:3128/"));
        for server in ["https://api.lan", "https://192.0.2.7:6443", "https://localhost:6443", "https://[::1]:6443"] {
            assert_eq!(proxy(server), None, "{server}");
        }
    }
}
