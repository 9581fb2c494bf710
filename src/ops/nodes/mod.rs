//! The node commands.

mod add;
mod change;
mod connect;
mod drain;
mod list;
mod remove;
mod report;
mod role;
mod session;
#[cfg(test)]
mod tests;
mod update;

pub(crate) use self::add::NewNode;
pub(super) use self::add::read_certificate;
pub(crate) use self::connect::Connected;
pub(crate) use self::list::{Blacklist, TaskList};
pub(crate) use self::report::Tense;
pub(crate) use self::session::NodeSession;

/// Their part of the public API.
pub(crate) mod api {
    pub use super::change::NodeChangeOptions;
    pub use super::list::NodeList;
    pub use super::remove::NodeRemoval;
    pub use super::report::{NodeAction, NodeChange, NodeChangeReport, QuorumChange};
}
