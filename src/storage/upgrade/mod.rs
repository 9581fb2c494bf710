//! The rolling restart of OSDs.
//!
//! `plan` decides what is due, `run` is the runbook, `round` is one pass of it, and `watch` waits for that round's
//! OSDs. `rehearse` takes the place of those two on a record. The choices that they make are pure, and are in `guards`,
//! `work`, `queue` and `verify`. `daemons` makes those of `--include`.

pub(crate) mod daemons;
mod guards;
mod outcome;
mod plan;
mod progress;
mod queue;
mod reason;
mod rehearse;
mod request;
mod restart;
mod round;
mod run;
#[cfg(test)]
mod tests;
mod verify;
mod watch;
mod work;

pub use self::outcome::OsdNote;
pub(crate) use self::outcome::Outcome;
pub(crate) use self::plan::{Plan, Upgrade};
pub(crate) use self::queue::Round;
pub(crate) use self::request::{Force, HEALTHY_PGS, PgPattern, Request};
