//! What a machine has, and what one is asked to have, both in Juju's `key=value` grammar.

mod constraints;
mod hardware;
mod terms;
#[cfg(test)]
mod tests;

pub(crate) use self::constraints::{Constraints, Machine};
pub(crate) use self::hardware::Hardware;
pub(crate) use self::terms::{canonical_architecture, is_space_name};
