//! What a machine has, and what one is asked to have, both in Juju's `key=value` grammar.

mod constraints;
mod hardware;
mod terms;
#[cfg(test)]
mod tests;

pub(crate) use self::constraints::Constraints;
pub(crate) use self::hardware::{Hardware, canonical_architecture};

/// Runs of lower-case letters and digits, joined by single hyphens.
pub(crate) fn is_space_name(name: &str) -> bool {
    name.split('-').all(|run| !run.is_empty() && run.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit()))
}
