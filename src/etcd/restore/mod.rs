//! Making a new etcd cluster from a backup or from a survivor's database: who takes part, and how far it has come.

mod census;
mod goal;
mod plan;
mod record;
mod resume;
#[cfg(test)]
mod tests;

pub(crate) use self::census::{Census, Data, EtcdHost, Reach};
pub(crate) use self::goal::{GivenBackup, Goal};
pub(crate) use self::plan::Plan;
pub(crate) use self::record::{Progress, Restore, Source, Stage};
pub(crate) use self::resume::Outset;
