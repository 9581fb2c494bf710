//! Ceph's version numbers and release names.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::support::document;
use crate::{Error, Result};

/// From major version 12 on.
const RELEASES: [&str; 10] =
    ["luminous", "mimic", "nautilus", "octopus", "pacific", "quincy", "reef", "squid", "tentacle", "umbrella"];

/// A Ceph version, parsed from text such as `18.2.7`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CephVersion {
    major: u32,
    minor: u32,
    patch: u32,
}

impl CephVersion {
    /// Reads what a daemon reports: `18.2.4-1.el9`, or `ceph version 18.2.4 (e7ad...) reef (stable)`.
    pub(crate) fn reported(text: &str) -> Option<Self> {
        let text = text.strip_prefix("ceph version ").unwrap_or(text);
        text.split([' ', '-', '+', '~']).next()?.parse().ok()
    }

    pub(crate) fn release(self) -> Release {
        Release(self.major)
    }
}

impl FromStr for CephVersion {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |part: &str| part.parse().ok().filter(|_| part.bytes().all(|byte| byte.is_ascii_digit()));
        let parts: Vec<_> = text.strip_prefix('v').unwrap_or(text).splitn(4, '.').map(number).collect();
        match parts[..] {
            [Some(major), Some(minor), Some(patch)] => Ok(Self { major, minor, patch }),
            _ => Err(Error::usage(format!("{text:?} is not a Ceph version like 18.2.7"))),
        }
    }
}

impl fmt::Display for CephVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

document::serialized_as_text!(CephVersion);

/// A major version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Release(u32);

impl Release {
    /// Names run through the alphabet, so one that is newer than this program still has its number.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let initial = name.bytes().next().filter(|initial| initial.is_ascii_lowercase() && name != "unknown")?;
        Some(Self(u32::from(initial - b'a') + 1))
    }

    pub(crate) fn name(self) -> Option<&'static str> {
        RELEASES.get(usize::try_from(self.0.checked_sub(12)?).ok()?).copied()
    }

    pub(crate) fn majors_past(self, older: Self) -> u32 {
        self.0.saturating_sub(older.0)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.write_str(name),
            None => write!(f, "release {}", self.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_vendor_suffix_is_read_from_a_daemon_but_not_from_a_user() {
        for text in ["18.2.4", "18.2.4-1.el9cp", "ceph version 18.2.4 (e7ad) reef (stable)"] {
            assert_eq!(CephVersion::reported(text).unwrap().to_string(), "18.2.4");
        }
        for text in ["", "18", "18.2", "18.2.4.1", "18.2.4-1", "18.+2.4", "reef"] {
            assert!(text.parse::<CephVersion>().is_err(), "{text}");
        }
    }

    #[test]
    fn versions_compare_as_numbers() {
        assert!(CephVersion::reported("16.2.15") > CephVersion::reported("16.2.9"));
    }

    #[test]
    fn names_and_numbers_agree() {
        for name in RELEASES {
            assert_eq!(Release::named(name).unwrap().name(), Some(name));
        }
        assert_eq!((Release::named("reef"), Release::named("unknown")), (Some(Release(18)), None));
    }

    proptest! {
        #![proptest_config(crate::support::seeded(512))]

        #[test]
        fn any_text_is_refused_or_round_trips(text in "v?[0-9]{0,11}(\\.[0-9]{0,3}){1,3}|\\PC{0,12}") {
            Release::named(&text);
            if let Some(version) = CephVersion::reported(&text) {
                prop_assert_eq!(version.to_string().parse(), Ok(version));
            }
        }
    }
}
