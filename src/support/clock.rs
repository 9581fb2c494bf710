//! Time as a parameter, so that tests of expiry and of waiting never sleep.

use std::time::{Duration, Instant};

use super::timestamp::Timestamp;

pub(crate) trait Clock: Send + Sync {
    fn now(&self) -> Timestamp;
    /// Time since some fixed moment. Unlike `now`, it never jumps.
    fn elapsed(&self) -> Duration;
    fn sleep(&self, duration: Duration);
}

pub(crate) struct SystemClock(Instant);

impl Default for SystemClock {
    fn default() -> Self {
        Self(Instant::now())
    }
}

impl Clock for SystemClock {
    fn now(&self) -> Timestamp {
        Timestamp::from_unix(time::OffsetDateTime::now_utc().unix_timestamp())
    }

    fn elapsed(&self) -> Duration {
        self.0.elapsed()
    }

    fn sleep(&self, duration: Duration) {
        std::thread::sleep(duration);
    }
}

/// The end of one wait.
#[derive(Clone, Copy)]
pub(crate) struct Deadline<'a> {
    clock: &'a dyn Clock,
    end: Duration,
}

impl<'a> Deadline<'a> {
    pub(crate) fn after(clock: &'a dyn Clock, timeout: Duration) -> Self {
        Self { clock, end: clock.elapsed().saturating_add(timeout) }
    }

    pub(crate) fn remaining(&self) -> Duration {
        self.end.saturating_sub(self.clock.elapsed())
    }
}

/// A clock that moves only when it is slept on.
#[cfg(test)]
#[derive(Default)]
pub(crate) struct FakeClock(std::sync::Mutex<Duration>);

#[cfg(test)]
impl Clock for FakeClock {
    fn now(&self) -> Timestamp {
        Timestamp::from_unix(1_800_000_000).after(self.elapsed())
    }

    fn elapsed(&self) -> Duration {
        *self.0.lock().unwrap()
    }

    fn sleep(&self, duration: Duration) {
        *self.0.lock().unwrap() += duration;
    }
}
