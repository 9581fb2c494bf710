//! One subject alternative name.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use super::der;
use crate::support::document::serialized_as_text;
use crate::support::text::shell_word;
use crate::support::url::host_of;
use crate::{Error, Result};

const EMAIL: u8 = 1;
const DNS: u8 = 2;
const URI: u8 = 6;
const IP: u8 = 7;

/// A GeneralName, kept as its DER so that kinds we cannot spell survive too.
#[derive(Clone, Debug)]
pub(crate) struct San(Vec<u8>);

serialized_as_text!(San);

impl San {
    pub(super) fn from_der(der: Vec<u8>) -> Self {
        Self(der)
    }

    pub(super) fn der(&self) -> &[u8] {
        &self.0
    }

    /// As `--add-san` takes them, quoted for a shell.
    pub(crate) fn flag_value(sans: &[Self]) -> String {
        shell_word(&sans.iter().map(ToString::to_string).collect::<Vec<_>>().join(","))
    }

    pub(super) fn is_same_kind(&self, other: &Self) -> bool {
        self.parts().0 == other.parts().0
    }

    pub(super) fn is_dns(&self) -> bool {
        self.parts().0 == DNS
    }

    pub(super) fn is_known_to_go(&self) -> bool {
        [EMAIL, DNS, URI, IP].contains(&self.parts().0)
    }

    /// A server with this SAN is accepted as `host`.
    pub(super) fn covers(&self, host: &Self) -> bool {
        let ((kind, pattern), (host_kind, name)) = (self.parts(), host.parts());
        let domain = name.iter().position(|byte| *byte == b'.').and_then(|dot| name.get(dot..));
        let by_wildcard =
            pattern.strip_prefix(b"*").zip(domain).is_some_and(|(own, its)| own.eq_ignore_ascii_case(its));
        self == host || (kind == DNS && host_kind == DNS && by_wildcard)
    }

    /// Whether a name constraint's `subtree` holds this name.
    pub(super) fn is_within(&self, subtree: &Self) -> bool {
        let ((kind, value), (subtree_kind, base)) = (self.parts(), subtree.parts());
        let [name, domain] = [&value, &base].map(|text| String::from_utf8_lossy(text).to_lowercase());
        match kind {
            _ if kind != subtree_kind => false,
            IP => base.split_at_checked(value.len()).is_some_and(|(network, mask)| {
                let agrees = |((own, its), mask): ((&u8, &u8), &u8)| own & mask == its & mask;
                mask.len() == value.len() && value.iter().zip(network).zip(mask).all(agrees)
            }),
            EMAIL if domain.contains('@') => name == domain,
            EMAIL => name.rsplit_once('@').is_some_and(|(_, host)| is_in_domain(host, &domain)),
            URI => host_of(&name).is_some_and(|host| is_in_domain(&host, &domain)),
            _ => is_in_domain(&name, &domain),
        }
    }

    fn new(kind: u8, value: &[u8]) -> Self {
        Self(der::implicit(kind.into(), value))
    }

    fn parts(&self) -> (u8, Vec<u8>) {
        (self.0.first().map_or(0, |tag| tag & 0x1f), der::contents(&self.0).unwrap_or_default())
    }
}

impl From<IpAddr> for San {
    fn from(address: IpAddr) -> Self {
        match address.to_canonical() {
            IpAddr::V4(address) => Self::new(IP, &address.octets()),
            IpAddr::V6(address) => Self::new(IP, &address.octets()),
        }
    }
}

impl PartialEq for San {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || (self.parts().0 == DNS && other.parts().0 == DNS && self.0.eq_ignore_ascii_case(&other.0))
    }
}

impl FromStr for San {
    type Err = Error;

    /// A bare value, or one with OpenSSL's prefix: `DNS:`, `IP:`, `URI:` or `email:`.
    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let prefixes = [("DNS", DNS), ("IP", IP), ("IP Address", IP), ("URI", URI), ("email", EMAIL)];
        let prefixed = text.split_once(':').and_then(|(prefix, value)| {
            prefixes.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(prefix)).map(|(_, kind)| (kind, value))
        });
        let value = prefixed.map_or(text, |(_, value)| value);
        let address = value.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>();
        let visible = !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_graphic());
        match (prefixed.map(|(kind, _)| kind), address) {
            (None | Some(IP), Ok(address)) => Ok(address.into()),
            (None | Some(DNS), _) if is_host_name(value) => Ok(Self::new(DNS, value.as_bytes())),
            (None, _) if visible && value.contains("://") => Ok(Self::new(URI, value.as_bytes())),
            (Some(URI), _) if visible && value.contains(':') => Ok(Self::new(URI, value.as_bytes())),
            (None | Some(EMAIL), _) if visible && value.contains('@') => Ok(Self::new(EMAIL, value.as_bytes())),
            _ => Err(Error::usage(format!("{text:?} is not a DNS name, an IP address, a URI or an email address"))),
        }
    }
}

impl fmt::Display for San {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, value) = self.parts();
        let text = String::from_utf8_lossy(&value);
        match (kind, <[u8; 4]>::try_from(value.as_slice()), <[u8; 16]>::try_from(value.as_slice())) {
            (DNS, ..) => write!(f, "DNS:{text}"),
            (URI, ..) => write!(f, "URI:{text}"),
            (EMAIL, ..) => write!(f, "email:{text}"),
            (IP, Ok(v4), _) => write!(f, "IP:{}", IpAddr::from(v4)),
            (IP, _, Ok(v6)) => write!(f, "IP:{}", IpAddr::from(v6)),
            _ => write!(f, "a name of kind {kind}"),
        }
    }
}

/// A `domain` that starts with a dot holds only the names below it.
fn is_in_domain(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|rest| {
        domain.is_empty()
            || if domain.starts_with('.') { !rest.is_empty() } else { rest.is_empty() || rest.ends_with('.') }
    })
}

/// A last label of digits is a mistyped address, not a name.
fn is_host_name(text: &str) -> bool {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
            && !label.starts_with('-')
            && !label.ends_with('-')
    };
    let ends_in_number = text.rsplit_once('.').is_some_and(|(_, last)| last.bytes().all(|byte| byte.is_ascii_digit()));
    text.len() <= 253 && !ends_in_number && text.strip_prefix("*.").unwrap_or(text).split('.').all(is_label)
}
