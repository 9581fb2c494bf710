//! `daytwo etcd` and `ha recover`, as far as they go without a real etcd.

mod kubeadm;
pub mod members;
pub mod restore;
mod verify;

use std::fs;

use crate::common::{Sandbox, in_tests};

/// A backup in the first format, of a real etcd whose members are cp1 to cp3 and whose `kube-system` is `first`.
pub const BACKUP: &str = "backups/20261231T001741Z";

pub fn add_backup(sandbox: &Sandbox) {
    for name in ["snapshot.db", "backup.json"] {
        sandbox.write(&format!("{BACKUP}/{name}"), fixture(name));
    }
}

fn fixture(name: &str) -> Vec<u8> {
    fs::read(in_tests("fixtures/etcd/backup-v1").join(name)).unwrap()
}
