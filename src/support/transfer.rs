//! The progress bar of a long copy or read.

use std::sync::atomic::{AtomicU64, Ordering};

use super::files::MIB;
use super::operator::Operator;

/// It counts in MiB, and ends when dropped. Several threads may advance it.
pub(crate) struct Transfer<'a> {
    operator: &'a dyn Operator,
    label: String,
    done: AtomicU64,
    total: u64,
}

impl<'a> Transfer<'a> {
    /// `what` completes "120/500 MiB ...".
    pub(crate) fn new(operator: &'a dyn Operator, what: &str, bytes: u64) -> Self {
        Self { operator, label: format!("MiB {what}"), done: 0.into(), total: bytes.div_ceil(MIB) }
    }

    pub(crate) fn advance(&self, bytes: u64) {
        let done = self.done.fetch_add(bytes, Ordering::Relaxed) + bytes;
        self.operator.advance(done / MIB, self.total, &self.label);
    }
}

impl Drop for Transfer<'_> {
    fn drop(&mut self) {
        self.operator.advance(self.total, self.total, &self.label);
    }
}
