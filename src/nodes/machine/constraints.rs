//! What a machine is asked to have.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use super::hardware::Hardware;
use super::terms::{Key, Terms, Value};
use crate::support::document;
use crate::support::text::list;
use crate::{Error, Result};

const KEYS: [Key; 15] = [
    Key::Arch,
    Key::Container,
    Key::Cores,
    Key::CpuPower,
    Key::InstanceRole,
    Key::InstanceType,
    Key::Mem,
    Key::RootDisk,
    Key::RootDiskSource,
    Key::Tags,
    Key::Spaces,
    Key::VirtType,
    Key::Zones,
    Key::AllocatePublicIp,
    Key::ImageId,
];
const ARCHITECTURES: [&str; 5] = ["amd64", "arm64", "ppc64el", "s390x", "riscv64"];

/// Stored as text, such as `cores=4 mem=8192M`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Constraints(Terms);

/// What is known about a machine, for checking it against constraints.
pub(crate) struct Machine<'a> {
    pub(crate) hardware: Option<&'a Hardware>,
    /// Those that it was provisioned with.
    pub(crate) constraints: Option<&'a Constraints>,
    pub(crate) labels: &'a BTreeMap<String, String>,
    pub(crate) zone: Option<&'a str>,
}

impl Constraints {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.0.is_empty()
    }

    pub(crate) fn spaces(&self) -> Selection<'_> {
        Selection::of(self.0.items(Key::Spaces))
    }

    /// Adds to the spaces, which end up sorted and without repeats.
    pub(crate) fn with_spaces<'a>(mut self, more: impl IntoIterator<Item = &'a str>) -> Self {
        let mut spaces: BTreeSet<_> = more.into_iter().map(String::from).collect();
        spaces.extend(self.0.items(Key::Spaces).iter().cloned());
        if !spaces.is_empty() {
            self.0.0.insert(Key::Spaces, Value::List(spaces.into_iter().collect()));
        }
        self
    }

    /// The first term that the machine is not known to meet. Spaces are not checked here.
    pub(crate) fn unmet_by(&self, machine: &Machine<'_>) -> Option<String> {
        // What a machine was asked to have is the least that it has.
        let sources = [machine.hardware.map(|has| &has.0), machine.constraints.map(|asked| &asked.0)];
        let fact = |key| sources.iter().flatten().find_map(|terms| terms.get(key));
        let is_met = |key: Key, wanted: &Value| match (key, wanted, fact(key)) {
            (Key::Spaces, ..) | (_, Value::Blank | Value::Count(0) | Value::Mebibytes(0), _) => true,
            (Key::Zones, Value::List(zones), _) => Selection::of(zones).admits(machine.zone),
            (Key::Tags, Value::List(tags), known) => Selection::of(tags).is_met(|tag| {
                machine.labels.contains_key(tag)
                    || matches!(known, Some(Value::List(has)) if has.iter().any(|t| t == tag))
            }),
            (Key::Container, Value::Word(kind), None) => kind == "none",
            (_, Value::Count(least), Some(Value::Count(has))) => has >= least,
            (_, Value::Mebibytes(least), Some(Value::Mebibytes(has))) => has >= least,
            (_, wanted, has) => has == Some(wanted),
        };
        self.0.0.iter().find(|(key, wanted)| !is_met(**key, wanted)).map(|(key, wanted)| format!("{key}={wanted}"))
    }
}

/// A list of names, in which `^name` excludes.
pub(crate) struct Selection<'a> {
    pub(crate) wanted: Vec<&'a str>,
    pub(crate) excluded: Vec<&'a str>,
}

impl<'a> Selection<'a> {
    fn of(items: &'a [String]) -> Self {
        Self {
            wanted: items.iter().map(String::as_str).filter(|item| !item.starts_with('^')).collect(),
            excluded: items.iter().filter_map(|item| item.strip_prefix('^')).collect(),
        }
    }

    /// For something that has many names: all the wanted ones, and no excluded one.
    fn is_met(&self, has: impl Fn(&str) -> bool) -> bool {
        self.wanted.iter().all(|name| has(name)) && !self.excluded.iter().any(|name| has(name))
    }

    /// For something that has one name: any wanted one, and no excluded one.
    fn admits(&self, name: Option<&str>) -> bool {
        name.is_some_and(|name| {
            (self.wanted.is_empty() || self.wanted.contains(&name)) && !self.excluded.contains(&name)
        })
    }
}

impl FromStr for Constraints {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let terms = Terms::parse(text, &KEYS).and_then(|terms| match terms.word(Key::Arch) {
            Some(arch) if !ARCHITECTURES.contains(&arch) => {
                Err(Error::usage(format!("there is no architecture {arch:?}; give one of {}", list(ARCHITECTURES))))
            }
            _ => Ok(terms),
        });
        terms.map(Self).map_err(|error| error.about("bad constraints"))
    }
}

impl fmt::Display for Constraints {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

document::serialized_as_text!(Constraints);
