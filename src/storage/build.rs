//! A vendor's build of a Ceph version: the `266.el8cp` of `16.2.10-266.el8cp`.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use crate::support::document;
use crate::{Error, Result};

/// Room for a hotfix that names two bugs.
const MAX_LENGTH: usize = 48;

/// Held inline and padded with zeros, because a `CephVersion` is `Copy`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Build([u8; MAX_LENGTH]);

impl Build {
    /// As much of the start of `text` as can be a build.
    pub(super) fn at_start_of(text: &str) -> Option<Self> {
        let is_allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b".-_+~".contains(byte);
        let mut bytes = [0; MAX_LENGTH];
        bytes.iter_mut().zip(text.bytes().take_while(is_allowed)).for_each(|(slot, byte)| *slot = byte);
        bytes[0].is_ascii_alphanumeric().then_some(Self(bytes))
    }

    /// Those before its first word, which names a system, a hotfix or a commit and says nothing of age.
    pub(crate) fn numbers(&self) -> impl Iterator<Item = u64> {
        self.parts().map_while(|part| part.parse().ok())
    }

    /// A hotfix adds a number, so `266.el8cp` is older than `266.0.hotfix`.
    pub(super) fn is_older_than(&self, other: &Self) -> bool {
        self.numbers().lt(other.numbers())
    }

    /// `266.el8cp` and `266.el9cp` both start with `266`, and `2660` does not.
    pub(super) fn starts_with(&self, start: &Self) -> bool {
        let mut parts = self.parts();
        start.parts().all(|part| parts.next() == Some(part))
    }

    fn parts(&self) -> impl Iterator<Item = &str> {
        self.text().split(['.', '-'])
    }

    fn text(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default().trim_end_matches('\0')
    }
}

impl Ord for Build {
    fn cmp(&self, other: &Self) -> Ordering {
        self.numbers().cmp(other.numbers()).then_with(|| self.0.cmp(&other.0))
    }
}

impl PartialOrd for Build {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl FromStr for Build {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let build = Self::at_start_of(text).filter(|build| build.text() == text);
        build.ok_or_else(|| Error::usage(format!("{text:?} is not a Ceph build like 266.el8cp")))
    }
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}

impl fmt::Debug for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text().fmt(f)
    }
}

document::serialized_as_text!(Build);
