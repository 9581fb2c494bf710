//! Tests against real systems. `tests/live/run` installs those and runs these, and then those in `cluster/`.

#[path = "../common/mod.rs"]
mod common;

mod certs;
mod faults;
mod kubernetes;
mod packages;
mod state;
mod storage;
mod swarm;
