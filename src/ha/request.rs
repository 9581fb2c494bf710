//! What the operator asked for: a count, placements and constraints.

use std::fmt;
use std::str::FromStr;

use crate::nodes::System;
use crate::nodes::machine::Constraints;
use crate::{Error, Result};

const MAX_COUNT: usize = 7;
const MIN_DEFAULT_COUNT: usize = 3;
const CONTAINER_TYPES: [&str; 2] = ["lxd", "kvm"];

#[derive(Debug, Default)]
pub(crate) struct Request {
    /// Zero leaves the choice to `target`.
    count: usize,
    pub(super) placements: Vec<Placement>,
    pub(super) constraints: Constraints,
    /// Workers that were not named are left alone.
    pub(super) new_only: bool,
}

impl Request {
    /// Each of `placements` is a comma-separated list.
    pub(crate) fn parse(count: usize, placements: &[String], constraints: &[String], new_only: bool) -> Result<Self> {
        if count > MAX_COUNT || (count != 0 && count.is_multiple_of(2)) {
            let rule = format!("-n must be odd and at most {MAX_COUNT}, not {count}");
            return Err(Error::usage(rule)
                .with_hint("a control plane of 3 nodes tolerates 1 failure, 5 tolerate 2, and 7 tolerate 3"));
        }
        let placements = placements.iter().flat_map(|list| list.split(',')).map(str::parse).collect::<Result<_>>()?;
        Ok(Self { count, placements, constraints: constraints.join(" ").parse()?, new_only })
    }

    /// The size that the control plane is to have, given its present size.
    pub(super) fn target(&self, present: usize, system: System) -> Result<usize> {
        let target = match self.count {
            0 => (present | 1).clamp(MIN_DEFAULT_COUNT, MAX_COUNT),
            count => count,
        };
        if target < present {
            let manager = system.manager();
            return Err(Error::refused(format!(
                "there are {present} {manager}s, and `ha enable` cannot reduce them to {target}"
            ))
            .with_hint("take them out one at a time, with `daytwo node demote NODE`"));
        }
        Ok(target)
    }
}

/// One item of `--to`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Placement {
    Node(String),
    NewMachine(Directive),
}

impl FromStr for Placement {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let bad = |cause: &str| {
            Err(Error::usage(format!("bad placement {text:?}: {cause}"))
                .with_hint("--to takes node IDs, hostnames, and KEY=VALUE for a new machine, as in 3,web2,zone=b"))
        };
        if text.contains(char::is_control) {
            return bad("it has a control character");
        }
        // A colon after the `=` belongs to the value, as in an IPv6 subnet.
        let directive = text.split_once('=').filter(|(key, _)| !key.contains(':'));
        let in_container = "the control plane cannot be placed in a container";
        match (directive, text.split_once(':')) {
            _ if text.is_empty() => bad("it is empty"),
            (Some(("", _) | (_, "")), _) => bad("it needs both a key and a value"),
            (Some((key, value)), _) => Ok(Self::NewMachine(Directive { key: key.into(), value: value.into() })),
            _ if CONTAINER_TYPES.contains(&text) || is_container(text.trim_start_matches("#:")) => bad(in_container),
            (_, Some(("#", id))) if is_machine_number(id) => Ok(Self::Node(id.into())),
            (_, Some(("#", _))) => bad("a machine's number must follow `#:`"),
            (_, Some((scope, _))) if CONTAINER_TYPES.contains(&scope) => bad(in_container),
            (_, Some((scope, _))) if !scope.is_empty() => bad("a prefix before `:` is not supported"),
            _ => Ok(Self::Node(text.into())),
        }
    }
}

/// Where a new machine goes, such as `zone=b`. The `--provision-with` command decides what it means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Directive {
    pub(super) key: String,
    pub(super) value: String,
}

impl fmt::Display for Directive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.key, self.value)
    }
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit())
}

fn is_machine_number(text: &str) -> bool {
    is_digits(text) && (text == "0" || !text.starts_with('0'))
}

/// Such as `3/lxd/0`.
fn is_container(text: &str) -> bool {
    text.split_once('/').is_some_and(|(host, _)| is_machine_number(host))
}
