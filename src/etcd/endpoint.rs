//! The URL of an etcd member.

use crate::{Error, Result};

/// Checks one of `--etcd-endpoints`, and fills in the scheme and port that kubeadm's etcd has.
pub(crate) fn parse_endpoint(text: &str) -> Result<String> {
    let url = if text.contains("://") { text.trim().into() } else { format!("https://{}", text.trim()) };
    let parse = || {
        let uri: http::Uri = url.parse().ok().filter(|_| !url.contains(['@', '#', '?']))?;
        let scheme = uri.scheme_str().filter(|scheme| ["http", "https"].contains(scheme) && uri.path() == "/")?;
        let host = uri.host().filter(|host| !host.is_empty())?;
        let port = if uri.authority()?.as_str() == host { 2379 } else { uri.port_u16()? };
        Some(format!("{scheme}://{host}:{port}"))
    };
    parse().ok_or_else(|| Error::usage("an etcd endpoint must be a URL such as https://10.0.0.1:2379"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_endpoint_gets_the_usual_scheme_and_port() {
        assert_eq!(parse_endpoint("10.0.0.1").unwrap(), "https://10.0.0.1:2379");
        assert_eq!(parse_endpoint("https://[fd00::1]:12379/").unwrap(), "https://[fd00::1]:12379");
        for text in ["", "unix:///etcd", "https://root:secret@cp1", "https://cp1/v3", "cp1:99999", "a b"] {
            assert!(parse_endpoint(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::support::seeded(512))]

        #[test]
        fn any_text_is_refused_or_reads_back(text in "(https?://)?[a-z0-9.:/\\[\\]]{0,14}|\\PC{0,12}") {
            if let Ok(endpoint) = parse_endpoint(&text) {
                prop_assert_eq!(parse_endpoint(&endpoint), Ok(endpoint));
            }
        }
    }
}
