//! The Swarm backend against a stand-in daemon. `tests/live/swarm` runs it against real ones.

mod calls;
mod connect;
pub mod daemon;
