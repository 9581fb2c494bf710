//! Writes that hold only if what was read is still current.

use crate::{ErrorKind, Result};

const ATTEMPTS: usize = 10;

/// `attempt` reads and then writes. When someone else wrote in between, it is made again.
pub(crate) fn retry_on_conflict<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    for _ in 1..ATTEMPTS {
        match attempt() {
            Err(error) if error.kind() == ErrorKind::Conflict => tracing::info!("trying again: {error}"),
            result => return result,
        }
    }
    attempt()
}
