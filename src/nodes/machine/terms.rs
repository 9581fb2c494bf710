//! The grammar: `key=value` terms between spaces, where a backslash keeps a space in its value.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::support::text::{display_as_serialized, list};
use crate::{Error, Result};

/// Stands for an escaped space while terms are split. Input holds no control characters by then.
const KEPT_SPACE: &str = "\0";

/// In the order that they are printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Key {
    Arch,
    Container,
    Cores,
    CpuPower,
    InstanceRole,
    InstanceType,
    Mem,
    RootDisk,
    RootDiskSource,
    Tags,
    Spaces,
    VirtType,
    Zones,
    AvailabilityZone,
    AllocatePublicIp,
    ImageId,
}

display_as_serialized!(Key);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Value {
    /// `key=`: it asks for nothing, yet the set is no longer empty.
    Blank,
    Count(u64),
    Mebibytes(u64),
    Word(String),
    List(Vec<String>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Terms(pub(super) BTreeMap<Key, Value>);

impl Terms {
    pub(super) fn parse(text: &str, keys: &[Key]) -> Result<Self> {
        if text.contains(|c: char| c.is_control() && !c.is_ascii_whitespace()) {
            return Err(Error::usage("a control character is not allowed"));
        }
        let mut terms = BTreeMap::new();
        for term in text.replace("\\ ", KEPT_SPACE).split_whitespace() {
            let term = term.replace(KEPT_SPACE, " ");
            let Some((name, value)) = term.split_once('=') else {
                return Err(Error::usage(format!("{term:?} is not KEY=VALUE, as in cores=4 mem=8G")));
            };
            let name = if name == "cpu-cores" { "cores" } else { name };
            let Some(&key) = keys.iter().find(|key| key.to_string() == name) else {
                return Err(Error::usage(format!("there is no key {name:?}; the keys are {}", list(keys))));
            };
            let value = Value::parse(key, value).map_err(|wanted| Error::usage(format!("{term:?}: {wanted}")))?;
            if terms.insert(key, value).is_some() {
                return Err(Error::usage(format!("{key} is given twice")));
            }
        }
        Ok(Self(terms))
    }

    pub(super) fn get(&self, key: Key) -> Option<&Value> {
        self.0.get(&key).filter(|value| **value != Value::Blank)
    }

    pub(super) fn word(&self, key: Key) -> Option<&str> {
        match self.get(key) {
            Some(Value::Word(word)) => Some(word),
            _ => None,
        }
    }

    pub(super) fn items(&self, key: Key) -> &[String] {
        match self.get(key) {
            Some(Value::List(items)) => items,
            _ => &[],
        }
    }
}

impl fmt::Display for Terms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms: Vec<_> = self.0.iter().map(|(key, value)| format!("{key}={value}")).collect();
        f.write_str(&terms.join(" "))
    }
}

impl Value {
    /// The error says what the value should have been.
    fn parse(key: Key, text: &str) -> Result<Self, &'static str> {
        let word = || Self::Word(text.into());
        match key {
            _ if text.is_empty() => Ok(Self::Blank),
            _ if text.contains('\\') => Err("a backslash may only come before a space"),
            Key::Cores | Key::CpuPower => text.parse().map(Self::Count).or(Err("give a whole number, such as 4")),
            Key::Mem | Key::RootDisk => mebibytes(text).map(Self::Mebibytes).ok_or("give a size, such as 512M or 8G"),
            Key::Arch => Ok(Self::Word(canonical_architecture(text).into())),
            Key::Container if !["lxd", "kvm", "none"].contains(&text) => Err("give lxd, kvm or none"),
            Key::AllocatePublicIp => match text.to_ascii_lowercase().as_str() {
                "true" | "t" | "1" => Ok(Self::Word("true".into())),
                "false" | "f" | "0" => Ok(Self::Word("false".into())),
                _ => Err("give true or false"),
            },
            Key::Tags | Key::Spaces | Key::Zones => {
                let mut names = text.split(',').map(|item| item.strip_prefix('^').unwrap_or(item));
                if names.clone().any(str::is_empty) {
                    return Err("an item of the list is empty");
                }
                if key == Key::Spaces && !names.all(is_space_name) {
                    return Err("a space's name is lower-case letters and digits, joined by single hyphens");
                }
                Ok(Self::List(text.split(',').map(String::from).collect()))
            }
            _ => Ok(word()),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Blank => Ok(()),
            Self::Count(count) => count.fmt(f),
            Self::Mebibytes(size) => write!(f, "{size}M"),
            Self::Word(word) => f.write_str(&word.replace(' ', "\\ ")),
            Self::List(items) => f.write_str(&items.join(",").replace(' ', "\\ ")),
        }
    }
}

/// Debian's name for an architecture that the kernel or Go calls something else.
pub(crate) fn canonical_architecture(name: &str) -> &str {
    match name {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "ppc64le" => "ppc64el",
        other => other,
    }
}

/// Runs of lower-case letters and digits, joined by single hyphens.
pub(crate) fn is_space_name(name: &str) -> bool {
    name.split('-').all(|run| !run.is_empty() && run.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit()))
}

/// Steps of 1024 whatever the spelling, rounded up.
fn mebibytes(text: &str) -> Option<u64> {
    /// Up to here a float holds every whole number.
    const LARGEST: f64 = (1u64 << 53) as f64;
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let steps = match unit.to_ascii_uppercase().as_str() {
        "" | "M" | "MB" | "MIB" => 0,
        "G" | "GB" | "GIB" => 1,
        "T" | "TB" | "TIB" => 2,
        "P" | "PB" | "PIB" => 3,
        _ => return None,
    };
    let size = (number.parse::<f64>().ok()? * 1024f64.powi(steps)).ceil();
    (size <= LARGEST).then_some(size as u64)
}
