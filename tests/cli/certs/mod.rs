//! `daytwo certs`, on trees that `certs init` makes and the tests then spoil.

mod acceptance;
mod backups;
mod check;
mod damage;
mod extend;
mod external_ca;
mod flags;
mod follow_up;
mod init;
mod interrupt;
mod kubeconfigs;
mod log;
mod manifests;
mod model;
pub mod nodes;
pub mod pki;
mod renew;
mod restarts;
mod scan;
pub mod static_pod;
mod suggestions;
mod target;
