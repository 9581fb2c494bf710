//! The node commands.

mod add;
mod api_service;
mod connect;
mod demote;
mod drain;
#[cfg(test)]
pub(super) mod fake;
mod list;
mod live;
mod maintenance;
mod options;
mod plan;
mod promote;
mod reboot;
mod remove;
mod report;
mod reset;
mod retire;
mod session;
mod stability;
#[cfg(test)]
mod tests;
mod update;

pub(crate) use self::add::NewNode;
pub(super) use self::add::read_certificate;
pub(crate) use self::connect::Connected;
pub(super) use self::demote::MEMBER_CHANGE_TIMEOUT;
pub(crate) use self::list::{Blacklist, TaskList};
pub(crate) use self::maintenance::{MaintenanceOptions, MaintenanceReport};
use self::options::{NodeChangeOptions, NodeRemoval};
pub(super) use self::promote::promote;
pub(super) use self::reboot::serve_boot;
pub(crate) use self::reboot::{NodeNote, RebootHooks, RebootOptions, RebootReport};
use self::report::NodeChangeReport;
pub(crate) use self::report::Tense;
pub(crate) use self::session::NodeSession;

/// The next step when a change of role was asked for, and not seen.
const MAY_STILL_FINISH: &str = "the change may still finish: see `daytwo node ls`, or run the same command again";

/// Their part of the public API.
pub(crate) mod api {
    pub use super::list::NodeList;
    pub use super::options::{NodeChangeOptions, NodeRemoval};
    pub use super::report::{NodeAction, NodeChange, NodeChangeReport, QuorumChange};
}
