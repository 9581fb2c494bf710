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

/// Keeps the steps and warnings, for a test to read.
#[cfg(test)]
#[derive(Clone, Default)]
pub(crate) struct Transcript(std::sync::Arc<std::sync::Mutex<Vec<String>>>);

#[cfg(test)]
impl Transcript {
    pub(crate) fn lines(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }
}

#[cfg(test)]
impl Operator for Transcript {
    fn step(&self, message: &str) {
        self.0.lock().unwrap().push(message.into());
    }

    fn warn(&self, message: &str) {
        self.step(message);
    }
}
