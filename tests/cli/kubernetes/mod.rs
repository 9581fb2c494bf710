//! Faults that a real cluster does not show on demand. `tests/live/kubernetes` has the real thing.

mod connect;
pub mod fake;
mod faults;
pub mod rook;
