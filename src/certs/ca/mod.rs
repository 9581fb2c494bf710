//! Changes to the certificate authorities themselves.

pub(crate) mod extend;
pub(crate) mod rotation;
pub(crate) mod trust;

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use super::layout::{Ca, Selection};
use super::renewal::DEFAULT_VALIDITY;
use crate::support::document::serialized_as_text;
use crate::support::text::list;
use crate::{Error, Result};

/// As kubeadm's.
pub(crate) const CA_VALIDITY: Duration = DEFAULT_VALIDITY.saturating_mul(10);

/// A key that others trust: a CA's, or the one that signs service-account tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Signer {
    Ca(Ca),
    ServiceAccount,
}

impl Signer {
    pub(crate) const ALL: [Self; 4] =
        [Self::Ca(Ca::Kubernetes), Self::Ca(Ca::Etcd), Self::Ca(Ca::FrontProxy), Self::ServiceAccount];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Ca(ca) => ca.name(),
            Self::ServiceAccount => "sa",
        }
    }

    /// None for `all`.
    pub(crate) fn parse_names(names: &[String]) -> Result<Vec<Self>> {
        if names.iter().any(|name| name == Selection::ALL) || names.is_empty() {
            return Selection::parse(names).map(|_| Vec::new());
        }
        let named = names.iter().map(|name| name.parse()).collect::<Result<Vec<Self>>>()?;
        Ok(Self::ALL.into_iter().filter(|signer| named.contains(signer)).collect())
    }
}

impl fmt::Display for Signer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Signer {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let unknown = || Error::usage(format!("no authority is named {name:?}; the names are {}", list(Self::ALL)));
        Self::ALL.into_iter().find(|signer| signer.name() == name).ok_or_else(unknown)
    }
}

serialized_as_text!(Signer);
