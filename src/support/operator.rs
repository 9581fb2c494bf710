//! How long work talks to whoever started it.

/// Whoever started an operation: told of its progress, and asked before a risky plan runs.
///
/// Every method has a default that stays silent.
pub trait Operator: Send + Sync {
    /// One line about what is happening now.
    fn step(&self, _message: &str) {}

    /// Something that deserves attention but does not stop the work.
    fn warn(&self, _message: &str) {}

    /// `done` of `total` units of work are finished. Equal numbers end the display.
    fn advance(&self, _done: u64, _total: u64, _label: &str) {}

    /// Asks whether to carry out `plan`. `None` means that there is nobody to ask.
    fn confirm(&self, _plan: &[String], _question: &str) -> Option<bool> {
        None
    }
}

pub(crate) struct Unattended;

impl Operator for Unattended {}
