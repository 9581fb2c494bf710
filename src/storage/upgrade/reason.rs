//! Keeps a wait from printing a line at every poll while Ceph's PG counts move.

use std::time::Duration;

use crate::support::clock::{Clock, Deadline};

const REFRESH_NUMBERS_EVERY: Duration = Duration::from_secs(30);

/// The reason that a wait gives. New words replace it at once, and new numbers alone only now and then.
pub(super) struct SteadyReason<'a> {
    clock: &'a dyn Clock,
    text: String,
    refresh: Deadline<'a>,
}

impl<'a> SteadyReason<'a> {
    pub(super) fn new(clock: &'a dyn Clock) -> Self {
        Self { clock, text: String::new(), refresh: Deadline::after(clock, Duration::ZERO) }
    }

    pub(super) fn update(&mut self, newest: &str) -> String {
        let words = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
        if self.refresh.remaining().is_zero() || words(newest) != words(&self.text) {
            (self.text, self.refresh) = (newest.into(), Deadline::after(self.clock, REFRESH_NUMBERS_EVERY));
        }
        self.text.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::clock::FakeClock;

    #[test]
    fn new_words_show_at_once_and_new_numbers_after_a_while() {
        let clock = FakeClock::default();
        let mut reason = SteadyReason::new(&clock);
        assert_eq!(["12 PGs left", "9 PGs left"].map(|text| reason.update(text)), ["12 PGs left"; 2]);
        clock.sleep(REFRESH_NUMBERS_EVERY);
        assert_eq!(["7 PGs left", "no mgr"].map(|text| reason.update(text)), ["7 PGs left", "no mgr"]);
    }
}
