//! A PKI directory on this machine, and the static pods that use it.

pub(crate) mod backup;
mod batch;
pub(crate) mod disk;
pub(crate) mod fresh;
pub(crate) mod install;
pub(crate) mod journal;
pub(crate) mod pod;
pub(crate) mod probe;
mod process;
pub(crate) mod restore;
pub(crate) mod rotation;
pub(crate) mod run;
pub(crate) mod stoppable;
pub(crate) mod walk;
pub(crate) mod workspace;

use rayon::prelude::*;

/// `items.iter().map(work)` on every processor, for keys and scans.
pub(crate) fn map_in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    match rayon::ThreadPoolBuilder::new().build() {
        Ok(pool) => pool.install(|| items.par_iter().map(&work).collect()),
        // rayon's global pool would panic on a node that is out of threads, which may be the one to renew.
        Err(_) => items.iter().map(work).collect(),
    }
}
