//! `daytwo certs`, on trees that `certs init` makes and the tests then spoil.

mod backups;
mod check;
mod external_ca;
mod follow_up;
mod init;
mod interrupt;
mod kubeconfigs;
mod log;
pub mod pki;
mod renew;
mod scan;
pub mod static_pod;
mod target;
