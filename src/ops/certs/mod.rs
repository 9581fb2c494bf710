//! The certs commands.

mod agent;
mod answers;
mod ca;
mod check;
mod cluster;
mod cluster_info;
mod csr;
mod follow_up;
#[cfg(any(fuzzing, test))]
pub(crate) mod fuzz;
mod import;
mod init;
mod kubeconfigs;
mod kubelet;
mod loopback;
mod owed;
mod peers;
mod pods;
mod probes;
mod quorum;
mod renew;
mod report;
mod restart;
mod rollback;
mod scan;
mod target;
#[cfg(test)]
mod tests;
mod update;

pub(super) use self::agent::CertsAgent;
pub(crate) use self::agent::calls::{Job, NodeResult};
pub(crate) use self::api::*;
pub(crate) use self::ca::extend::{ExtendOptions, ExtendReport};
pub(crate) use self::ca::rotate::{Action, RotateOptions, RotationReport};
pub(crate) use self::cluster::{ClusterBackups, ClusterChange, ClusterCheck, Consent, on_nodes};
pub(crate) use self::csr::{CsrOptions, CsrReport};
pub(crate) use self::import::{ImportOptions, Signed};
pub(crate) use self::init::{InitOptions, InitReport};
pub(super) use self::peers::Peers;
pub(crate) use self::restart::{RestartOptions, RestartReport};
pub(crate) use self::rollback::{BackupList, RollbackOptions, RollbackReport};
pub(crate) use self::scan::ScanReport;

/// Their part of the public API.
pub(crate) mod api {
    pub use super::check::{CertificateCheckOptions, CertificateReport};
    pub use super::follow_up::RenewFollowUp;
    pub use super::renew::RenewOptions;
    pub use super::report::RenewReport;
    pub use super::target::PkiLocation;
}

/// JSON cannot hold a path that is not UTF-8, and that must not cost the whole report.
fn lossy<S: serde::Serializer>(path: &std::path::Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}
