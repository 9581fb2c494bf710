//! A PKI directory on this machine, and the static pods that use it.

pub(crate) mod backup;
mod batch;
pub(crate) mod disk;
pub(crate) mod fresh;
pub(crate) mod install;
pub(crate) mod parallel;
pub(crate) mod pod;
pub(crate) mod probe;
pub(crate) mod walk;
pub(crate) mod workspace;
