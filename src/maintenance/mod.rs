//! Whether the control plane, the storage and the services can all spare a host, and in which order hosts reboot.

mod control_plane;
mod due;
mod guard;
pub(crate) mod reboot;
mod rounds;
mod services;
mod storage;
#[cfg(test)]
mod tests;
mod verdict;

pub(crate) use self::control_plane::why_not_back;
pub(crate) use self::due::Due;
pub(crate) use self::guard::{Guard, Survey};
pub(crate) use self::rounds::{Queue, Round};
pub(crate) use self::services::why_not_resumed;
pub(crate) use self::storage::StorageSurvey;
pub(crate) use self::verdict::Verdict;
