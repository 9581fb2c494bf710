//! Ceph's version numbers and release names.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::build::Build;
use crate::support::document;
use crate::{Error, Result};

/// From major version 12 on.
const RELEASES: [&str; 10] =
    ["luminous", "mimic", "nautilus", "octopus", "pacific", "quincy", "reef", "squid", "tentacle", "umbrella"];

/// A Ceph version, parsed from text such as `18.2.7`, or with a vendor's build, `16.2.10-266.el8cp`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CephVersion {
    major: u32,
    minor: u32,
    patch: u32,
    build: Option<Build>,
}

impl CephVersion {
    /// Reads what a daemon reports: `18.2.4-1.el9`, or `ceph version 18.2.4 (e7ad...) reef (stable)`.
    pub(crate) fn reported(text: &str) -> Option<Self> {
        let text = text.strip_prefix("ceph version ").unwrap_or(text);
        let (numbers, rest) = text.split_at(text.find([' ', '-', '+', '~']).unwrap_or(text.len()));
        Some(Self::of_numbers(numbers)?.with_build(rest.strip_prefix('-').and_then(Build::at_start_of)))
    }

    fn of_numbers(text: &str) -> Option<Self> {
        let number = |part: &str| part.parse().ok().filter(|_| part.bytes().all(|byte| byte.is_ascii_digit()));
        let parts: Vec<_> = text.strip_prefix('v').unwrap_or(text).splitn(4, '.').map(number).collect();
        let [Some(major), Some(minor), Some(patch)] = parts[..] else { return None };
        Some(Self { major, minor, patch, build: None })
    }

    pub(crate) fn release(self) -> Release {
        Release(self.major)
    }

    pub(crate) fn build(self) -> Option<Build> {
        self.build
    }

    pub(crate) fn with_build(self, build: Option<Build>) -> Self {
        Self { build, ..self }
    }

    pub(crate) fn without_build(self) -> Self {
        self.with_build(None)
    }

    /// Whether it is `target`, in as much of the build as that names.
    pub(crate) fn meets(self, target: Self) -> bool {
        self.without_build() == target.without_build()
            && target.build.is_none_or(|wanted| self.build.is_some_and(|build| build.starts_with(&wanted)))
    }

    /// Unlike `<`, it takes a build into account only when both have one, and then only its numbers.
    pub(crate) fn is_older_than(self, other: Self) -> bool {
        match self.without_build().cmp(&other.without_build()) {
            Ordering::Equal => self.build.zip(other.build).is_some_and(|(ours, theirs)| ours.is_older_than(&theirs)),
            order => order.is_lt(),
        }
    }

    /// Whether it knows the cephx key type that came with 19.2.6 and 20.2.4.
    pub(crate) fn knows_aes256k(self) -> bool {
        match self.major {
            ..19 => false,
            19 => (self.minor, self.patch) >= (2, 6),
            20 => (self.minor, self.patch) >= (2, 4),
            21.. => true,
        }
    }
}

impl FromStr for CephVersion {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let version = match text.split_once('-') {
            None => Self::of_numbers(text),
            Some((numbers, build)) => Self::of_numbers(numbers)
                .zip(build.parse().ok())
                .map(|(version, build)| version.with_build(Some(build))),
        };
        version.ok_or_else(|| Error::usage(format!("{text:?} is not a Ceph version like 18.2.7 or 16.2.10-266.el8cp")))
    }
}

impl fmt::Display for CephVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)?;
        self.build.map_or(Ok(()), |build| write!(f, "-{build}"))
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

    fn version(text: &str) -> CephVersion {
        text.parse().unwrap()
    }

    #[test]
    fn a_daemon_s_version_is_read_with_its_build_and_whatever_follows() {
        for (text, expected) in [
            ("18.2.4", "18.2.4"),
            ("18.2.4+ds", "18.2.4"),
            ("18.2.4-", "18.2.4"),
            ("18.2.4-1.el9cp", "18.2.4-1.el9cp"),
            ("ceph version 18.2.4 (e7ad) reef (stable)", "18.2.4"),
            ("ceph version 19.0.0-1234-g5e1f (5e1f) squid (dev)", "19.0.0-1234-g5e1f"),
        ] {
            assert_eq!(CephVersion::reported(text), Some(version(expected)));
            assert_eq!(version(expected).to_string(), expected);
        }
        assert!(CephVersion::reported(&format!("18.2.4-{}", "x".repeat(99))).is_some());
    }

    #[test]
    fn a_user_s_version_must_be_whole() {
        let long = format!("18.2.4-{}", "x".repeat(99));
        for text in ["", "18", "18.2", "18.2.4.1", "18.2.4-", "18.2.4-1 x", "18.2.4--1", "18.+2.4", "reef", &long] {
            assert!(text.parse::<CephVersion>().is_err(), "{text}");
        }
    }

    #[test]
    fn versions_and_builds_compare_as_numbers() {
        for (older, newer) in [
            ("16.2.9", "16.2.15"),
            ("16.2.9-300", "16.2.10"),
            ("16.2.10-94.el9cp", "16.2.10-208.el8cp"),
            ("17.2.6-148.0.hotfix", "17.2.6-148.1.hotfix"),
            ("16.2.10-266.el8cp", "16.2.10-266.0.hotfix.bz1.el8cp"),
            ("16.2.10-266.el8cp", "16.2.10-266.1.hotfix.bz1.el8cp"),
            ("16.2.10-266.1.hotfix.bz1.el8cp", "16.2.10-275.el8cp"),
        ] {
            let (older, newer) = (version(older), version(newer));
            assert!(older < newer && older.is_older_than(newer) && !newer.is_older_than(older), "{older}");
        }
        for (one, other) in [("16.2.10", "16.2.10-208"), ("16.2.10-208.el8cp", "16.2.10-208.el9cp")] {
            assert!(!version(one).is_older_than(version(other)) && !version(other).is_older_than(version(one)));
        }
    }

    #[test]
    fn a_target_is_met_as_far_as_it_names_the_build() {
        let meets = |target| version("16.2.10-266.el8cp").meets(version(target));
        assert_eq!(["16.2.10", "16.2.10-266", "16.2.10-266.el8cp"].map(meets), [true; 3]);
        assert_eq!(["16.2.11", "16.2.10-26", "16.2.10-266.el9cp", "16.2.10-266.el8cp.1"].map(meets), [false; 4]);
        assert!(!version("16.2.10").meets(version("16.2.10-266")));
    }

    #[test]
    fn aes256k_begins_in_the_middle_of_two_releases() {
        let knows = |text| version(text).knows_aes256k();
        assert_eq!(["18.2.8", "19.2.5", "20.1.9", "20.2.3"].map(knows), [false; 4]);
        assert_eq!(["19.2.6", "19.3.0", "20.2.4", "21.1.0"].map(knows), [true; 4]);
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
        fn any_text_is_refused_or_round_trips(text in "v?[0-9]{0,11}(\\.[0-9]{0,3}){1,3}(-[0-9a-c.+é -]{0,60})?|\\PC{0,12}") {
            Release::named(&text);
            if let Some(version) = CephVersion::reported(&text) {
                prop_assert_eq!(version.to_string().parse(), Ok(version));
            }
        }
    }
}
