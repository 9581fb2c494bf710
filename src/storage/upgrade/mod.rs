//! The rolling restart of OSDs: what is due, in which rounds, and the loop that carries it out.

mod guards;
mod outcome;
mod queue;
mod request;
mod round;
mod run;
#[cfg(test)]
mod tests;
mod watch;
mod work;

pub use self::outcome::OsdNote;
pub(crate) use self::outcome::Outcome;
pub(crate) use self::queue::Round;
pub(crate) use self::request::{Force, HEALTHY_PGS, PgPattern, Request};
pub(crate) use self::run::Upgrade;
