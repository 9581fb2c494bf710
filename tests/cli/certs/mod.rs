//! `daytwo certs`, on trees that `certs init` makes and the tests then spoil.

mod backups;
mod check;
mod delivery;
mod external_ca;
mod init;
pub mod pki;
mod renew;
mod scan;
mod site;
pub mod static_pod;
