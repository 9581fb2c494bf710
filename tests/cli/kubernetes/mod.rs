//! Faults that a real cluster does not show on demand. `tests/live/kubernetes` has the real thing.

mod connect;
mod external_etcd;
pub mod fake;
mod faults;
mod guards;
pub mod rook;
mod status;
