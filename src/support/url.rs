//! Parts of URLs.

use std::net::IpAddr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// Everything but RFC 3986's unreserved characters.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The host of a URL, without the brackets of an IPv6 address.
pub(crate) fn host_of(url: &str) -> Option<String> {
    Some(url.parse::<http::Uri>().ok()?.host()?.trim_matches(['[', ']']).into())
}

pub(crate) fn is_loopback(url: &str) -> bool {
    host_of(url).is_some_and(|host| host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()))
}

/// Text as one segment of a path or one value of a query.
pub(crate) fn escape(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

/// A URL as a log may show it: without its user, password and query.
pub(crate) fn redacted(url: &str) -> String {
    let Ok(uri) = url.parse::<http::Uri>() else { return "an invalid URL".into() };
    let scheme = uri.scheme_str().map(|scheme| format!("{scheme}://")).unwrap_or_default();
    let server = uri.authority().and_then(|authority| authority.as_str().rsplit('@').next()).unwrap_or_default();
    format!("{scheme}{server}{}", uri.path())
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

    #[test]
    fn a_redacted_url_has_no_password_and_no_query() {
        assert_eq!(redacted("https://root:s3cret@cp1:2379/v3/kv?token=s3cret"), "https://cp1:2379/v3/kv");
        assert_eq!(redacted("https://root:s3 cret@cp1"), "an invalid URL");
    }
}
