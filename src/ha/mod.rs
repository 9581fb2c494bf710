//! Growing the control plane: which machines join it, and why others may not. Nothing here does I/O.

mod candidates;
mod controller;
mod network;
mod plan;
mod request;
#[cfg(test)]
mod tests;

pub(crate) use self::controller::{MemberState, controllers, dead_controllers};
pub(crate) use self::network::Spaces;
pub(crate) use self::plan::{NewMachine, Plan};
pub(crate) use self::request::Request;
