//! The IDs of etcd clusters and members.

use std::fmt;

use serde::{Deserialize, Deserializer};

/// A 64-bit number, which etcd's JSON gateway writes as a decimal string. etcdctl shows IDs in hexadecimal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Id(pub(crate) u64);

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:x}", self.0)
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        crate::support::document::parse_string(deserializer).map(Self)
    }
}
