//! The one way to wait. It owns the clock, the deadline and Ctrl-C, and says what is waited for.

use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::clock::{Clock, Deadline, SystemClock};
use super::duration;
use super::interrupt::Interrupt;
use super::operator::Operator;
use crate::{Error, ErrorKind, Result};

/// A wait that is over sooner is not worth a line.
const ANNOUNCE_AFTER: Duration = Duration::from_secs(2);
/// The same, for a single call. A wait that makes such calls speaks first.
const ANNOUNCE_CALL_AFTER: Duration = Duration::from_secs(4);
/// How often a wait with nothing new shows that it is alive.
const REMIND_EVERY: Duration = Duration::from_secs(60);
/// How soon Ctrl-C is noticed.
const TICK: Duration = Duration::from_millis(100);
const DEFAULT_INTERVAL: Duration = Duration::from_millis(250);
const LONGEST_INTERVAL: Duration = Duration::from_secs(10);

/// What a wait needs of its surroundings.
#[derive(Clone, Copy)]
pub(crate) struct Waiter<'a> {
    pub(crate) clock: &'a dyn Clock,
    pub(crate) operator: &'a dyn Operator,
    pub(crate) interrupt: &'a Interrupt,
}

impl<'a> Waiter<'a> {
    /// For short waits below any operation, such as for a lock. They speak through the log, and ignore Ctrl-C.
    pub(crate) fn detached() -> Waiter<'static> {
        static PARTS: LazyLock<(SystemClock, Interrupt)> = LazyLock::new(Default::default);
        Waiter { clock: &PARTS.0, operator: &Logged, interrupt: &PARTS.1 }
    }

    /// `what` completes "Waiting for ...". The timeout runs from this call.
    pub(crate) fn wait(self, what: impl Into<String>, timeout: Duration) -> Wait<'a> {
        let deadline = Deadline::after(self.clock, timeout);
        Wait { waiter: self, what: what.into(), timeout, deadline, interval: DEFAULT_INTERVAL, is_interruptible: true }
    }

    /// Lets `duration` pass. False when Ctrl-C cut it short.
    pub(crate) fn sleep(self, duration: Duration) -> bool {
        self.interrupt.listen();
        let end = Deadline::after(self.clock, duration);
        while !self.interrupt.is_raised() && !end.remaining().is_zero() {
            self.clock.sleep(end.remaining().min(TICK));
        }
        !self.interrupt.is_raised()
    }

    /// Runs `work`, which must not be cut short, and says so when it is slow or when Ctrl-C comes.
    pub(crate) fn see_through<T>(self, what: &str, work: impl FnOnce() -> T) -> T {
        self.interrupt.listen();
        let mut progress = Progress::new(self.operator, what);
        let tick = move |waited| {
            progress.report("", waited);
            if self.interrupt.acknowledge() {
                self.answer_interrupt(what);
            }
        };
        ticking(tick, work)
    }

    /// Ctrl-C must not seem to have gone unheard.
    fn answer_interrupt(self, what: &str) {
        self.operator.warn(&format!("interrupted, but still waiting for {what}; press Ctrl-C again to quit at once"));
    }
}

/// Runs one blocking call to another system, and says what it waits for when the call is slow.
pub(crate) fn slow_call<T>(what: &str, call: impl FnOnce() -> T) -> T {
    let mut progress = Progress::new(&Logged, what);
    let tick = move |waited| {
        if waited >= ANNOUNCE_CALL_AFTER {
            progress.report("", waited);
        }
    };
    ticking(tick, call)
}

/// Calls `tick` from another thread, with the time so far, while `work` runs.
fn ticking<T>(mut tick: impl FnMut(Duration) + Send, work: impl FnOnce() -> T) -> T {
    let (started, (working, done)) = (Instant::now(), mpsc::channel::<()>());
    std::thread::scope(|scope| {
        let _working = working;
        // With no thread to spare, the work runs in silence.
        let _ = std::thread::Builder::new().spawn_scoped(scope, move || {
            while done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                tick(started.elapsed());
            }
        });
        work()
    })
}

/// One look at what is waited for.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Poll<T> {
    Ready(T),
    /// Why not yet. It may be empty.
    Pending(String),
}

impl<T> Poll<T> {
    /// For a write that is repeated while it meets a conflict. Any other error ends the wait.
    pub(crate) fn unless_conflict(write: Result<T>) -> Result<Self> {
        match write {
            Err(error) if error.kind() == ErrorKind::Conflict => Ok(Self::Pending(error.to_string())),
            write => write.map(Self::Ready),
        }
    }

    /// For a wait that outlasts failed reads: the failure is the reason. `None` is "not yet".
    pub(crate) fn tolerating(read: Result<Option<T>>) -> Self {
        match read {
            Ok(Some(value)) => Self::Ready(value),
            Ok(None) => Self::Pending(String::new()),
            Err(error) => Self::Pending(error.to_string()),
        }
    }
}

#[must_use = "a wait does nothing before `until`"]
pub(crate) struct Wait<'a> {
    waiter: Waiter<'a>,
    what: String,
    timeout: Duration,
    deadline: Deadline<'a>,
    interval: Duration,
    is_interruptible: bool,
}

impl Wait<'_> {
    /// The pause between two looks. After a slow look it is longer, so that a busy server gets time to rest.
    pub(crate) fn every(self, interval: Duration) -> Self {
        Self { interval, ..self }
    }

    /// For a wait that Ctrl-C must not end, as when it cleans up. Ctrl-C is acknowledged, and honoured after it.
    pub(crate) fn uninterruptible(self) -> Self {
        Self { is_interruptible: false, ..self }
    }

    /// Looks at least once, and once more at the deadline. An error from `poll` ends the wait; to outlast one,
    /// give it as the reason of a `Pending`.
    pub(crate) fn until<T>(self, mut poll: impl FnMut() -> Result<Poll<T>>) -> Result<T, WaitError> {
        let Self { waiter, what, timeout, deadline, interval, is_interruptible } = self;
        let Waiter { clock, operator, interrupt } = waiter;
        interrupt.listen();
        let (started, mut progress) = (clock.elapsed(), Progress::new(operator, &what));
        let mut logged = None;
        loop {
            let (asked, is_last) = (clock.elapsed(), deadline.remaining().is_zero());
            let last = match poll().map_err(WaitError::Failed)? {
                Poll::Ready(value) => {
                    if logged.is_some() {
                        tracing::info!("done waiting for {what}");
                    }
                    return Ok(value);
                }
                Poll::Pending(reason) => reason,
            };
            if logged.as_ref() != Some(&last) {
                tracing::info!("waiting for {}", with_reason(&what, logged.insert(last.clone())));
            }
            if is_last {
                return Err(WaitError::TimedOut { what, timeout, last });
            }
            progress.report(&last, clock.elapsed().saturating_sub(started));
            let pause =
                interval.max(clock.elapsed().saturating_sub(asked).min(LONGEST_INTERVAL)).min(deadline.remaining());
            if !is_interruptible {
                if interrupt.acknowledge() {
                    waiter.answer_interrupt(&what);
                }
                clock.sleep(pause);
            } else if !waiter.sleep(pause) {
                return Err(WaitError::Interrupted { what, last });
            }
        }
    }
}

/// Why a wait ended without its result. `last` is the reason that the last look gave.
#[derive(Debug)]
pub(crate) enum WaitError {
    TimedOut { what: String, timeout: Duration, last: String },
    Interrupted { what: String, last: String },
    Failed(Error),
}

impl WaitError {
    /// The usual error, but for a timeout, which the caller words from the last reason.
    pub(crate) fn on_timeout(self, word: impl FnOnce(String) -> Error) -> Error {
        match self {
            Self::TimedOut { last, .. } => word(last),
            other => other.into(),
        }
    }

    /// The usual error, with the next step after a timeout.
    pub(crate) fn with_timeout_hint(self, hint: impl Into<String>) -> Error {
        match self {
            Self::TimedOut { .. } => Error::from(self).with_hint(hint),
            other => other.into(),
        }
    }
}

impl From<WaitError> for Error {
    fn from(stop: WaitError) -> Self {
        match stop {
            WaitError::TimedOut { what, timeout, last } => {
                let (timeout, what) = (duration::exact(timeout), with_reason(&what, &last));
                Self::incomplete(format!("timed out after {timeout} waiting for {what}"))
                    .with_hint("run the same command again to keep waiting")
            }
            WaitError::Interrupted { what, last } => {
                interrupted(&format!("while waiting for {}", with_reason(&what, &last)))
            }
            WaitError::Failed(error) => error,
        }
    }
}

/// The error of a run that Ctrl-C stopped. `when` completes "interrupted ...".
pub(crate) fn interrupted(when: &str) -> Error {
    Error::incomplete(format!("interrupted {when}")).with_hint("run the same command again to finish")
}

/// Tells the operator of a wait once it has lasted, whenever its reason changes, and now and then besides.
struct Progress<'a> {
    operator: &'a dyn Operator,
    what: &'a str,
    told: Option<(String, Duration)>,
}

impl<'a> Progress<'a> {
    fn new(operator: &'a dyn Operator, what: &'a str) -> Self {
        Self { operator, what, told: None }
    }

    fn report(&mut self, reason: &str, waited: Duration) {
        let line = match &self.told {
            _ if waited < ANNOUNCE_AFTER => return,
            Some((told, when)) if told == reason && waited.saturating_sub(*when) < REMIND_EVERY => return,
            Some((told, _)) if told == reason => format!("Still waiting, after {}, for", duration::rough(waited)),
            _ => "Waiting for".into(),
        };
        self.operator.step(&format!("{line} {}", with_reason(self.what, reason)));
        self.told = Some((reason.into(), waited));
    }
}

fn with_reason(what: &str, reason: &str) -> String {
    if reason.is_empty() { what.into() } else { format!("{what}: {reason}") }
}

/// Stands in where no operator is at hand. The program prints these events as it prints steps.
struct Logged;

impl Operator for Logged {
    fn step(&self, message: &str) {
        tracing::warn!("{message}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::clock::FakeClock;
    use crate::support::operator::Transcript;

    const MINUTE: Duration = Duration::from_secs(60);

    #[derive(Default)]
    struct Bench {
        clock: FakeClock,
        said: Transcript,
        interrupt: Interrupt,
    }

    impl Bench {
        fn wait(&self, timeout: Duration) -> Wait<'_> {
            Waiter { clock: &self.clock, operator: &self.said, interrupt: &self.interrupt }.wait("etcd", timeout)
        }

        /// Ready after that many seconds.
        fn after(&self, seconds: u64, reason: &str) -> Result<Poll<()>> {
            Ok(if self.clock.elapsed().as_secs() >= seconds { Poll::Ready(()) } else { Poll::Pending(reason.into()) })
        }
    }

    #[test]
    fn a_short_wait_says_nothing() {
        let bench = Bench::default();
        bench.wait(MINUTE).until(|| bench.after(1, "no leader")).unwrap();
        assert_eq!(bench.said.lines(), [""; 0]);
    }

    #[test]
    fn a_long_wait_gives_each_new_reason_and_shows_that_it_is_alive() {
        let bench = Bench::default();
        let reason = || if bench.clock.elapsed().as_secs() < 10 { "no leader" } else { "catching up" };
        bench.wait(10 * MINUTE).until(|| bench.after(100, reason())).unwrap();
        let reminder = "Still waiting, after 1m, for etcd: catching up";
        assert_eq!(bench.said.lines(), ["Waiting for etcd: no leader", "Waiting for etcd: catching up", reminder]);
    }

    #[test]
    fn the_last_look_is_at_the_deadline() {
        let bench = Bench::default();
        bench.wait(MINUTE).every(7 * MINUTE).until(|| bench.after(60, "")).unwrap();
        let error = Error::from(bench.wait(MINUTE).until(|| bench.after(121, "no leader")).unwrap_err());
        assert_eq!(error.message(), "timed out after 1m waiting for etcd: no leader");
        assert_eq!((error.kind(), bench.clock.elapsed()), (ErrorKind::Incomplete, 2 * MINUTE));
    }

    #[test]
    fn a_slow_server_rests_as_long_as_it_worked() {
        let (bench, mut looks) = (Bench::default(), Vec::new());
        let poll = || {
            looks.push(bench.clock.elapsed().as_secs());
            bench.clock.sleep(Duration::from_secs(3));
            bench.after(15, "")
        };
        bench.wait(MINUTE).until(poll).unwrap();
        assert_eq!(looks, [0, 6, 12]);
    }

    #[test]
    fn ctrl_c_ends_a_wait_unless_it_must_finish() {
        let bench = Bench::default();
        bench.interrupt.raise();
        let error = bench.wait(MINUTE).until(|| bench.after(1, "no leader")).unwrap_err().on_timeout(Error::refused);
        assert_eq!(
            (error.kind(), error.message()),
            (ErrorKind::Incomplete, "interrupted while waiting for etcd: no leader")
        );
        bench.wait(MINUTE).uninterruptible().until(|| bench.after(1, "")).unwrap();
        assert_eq!(bench.said.lines(), ["interrupted, but still waiting for etcd; press Ctrl-C again to quit at once"]);
    }
}
