//! One upgrade at a time, across machines.
//!
//! The store has no compare-and-set. So each run writes a key of its own and then looks for others:
//! of two that race, at least one sees the other.

use std::fs;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::config_keys::{self, ConfigKeys};
use super::program::Program;
use crate::storage::journal::Journal;
use crate::support::timestamp::Timestamp;
use crate::support::wait::{Poll, Waiter};
use crate::{Error, Result};

const LEASES: &str = "daytwo/lease/";
const EXPIRES_AFTER: Duration = Duration::from_secs(60);
const RENEW_EVERY: Duration = Duration::from_secs(15);
/// How long the winner of a race waits for the loser to withdraw.
const RACE_TIMEOUT: Duration = Duration::from_secs(5);

/// This run's hold on the lease.
pub(super) struct HeldLease {
    pub(super) holder: Holder,
    renewed: Mutex<Timestamp>,
}

impl HeldLease {
    pub(super) fn begin(now: Timestamp) -> Self {
        Self { holder: Holder::this_process(), renewed: Mutex::new(now) }
    }

    /// A run that was suspended or cut off for a minute may have been replaced, and must write no more.
    pub(super) fn check(&self, now: Timestamp) -> Result<()> {
        if now < self.renewed().after(EXPIRES_AFTER) {
            return Ok(());
        }
        Err(Error::conflict("this run could not renew its upgrade lease in Ceph for 60 s")
            .with_hint("run the same command again: it resumes, and unsets any noout that this run left"))
    }

    fn renew(&self, program: &Program<'_>, now: Timestamp) -> Result<()> {
        self.check(now)?;
        config_keys::put(program, &self.holder.key(), &Lease { holder: self.holder.clone(), renewed: now })?;
        *self.renewed() = now;
        Ok(())
    }

    fn renewed(&self) -> MutexGuard<'_, Timestamp> {
        self.renewed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Runs `work` under the lease, which is renewed all the while: a hook may take many minutes.
pub(super) fn hold<T>(
    program: &Program<'_>,
    waiter: Waiter<'_>,
    lease: &HeldLease,
    work: impl FnOnce(Journal) -> T,
) -> Result<T> {
    let (us, clock) = (&lease.holder, waiter.clock);
    // A run that is under way stops when it sees our key, so write none while there is one.
    check(&ConfigKeys::read(program)?, Some(us), clock.now())?;
    tracing::info!("taking the upgrade lease");
    let renew = || lease.renew(program, clock.now());
    let result = renew().and_then(|()| wait_until_sole_holder(program, waiter, us)?.journal()).map(|journal| {
        std::thread::scope(|scope| {
            let (_working, done) = mpsc::channel::<()>();
            scope.spawn(move || {
                while done.recv_timeout(RENEW_EVERY) == Err(RecvTimeoutError::Timeout) {
                    // If this keeps failing, the lease expires and the work stops at its next write.
                    let _ = renew().inspect_err(|error| tracing::info!("cannot renew the upgrade lease: {error}"));
                }
            });
            work(journal)
        })
    });
    // A key that is left behind expires by itself.
    let _ = config_keys::remove(program, &us.key());
    result
}

/// Of two runs that race, the one with the lower key waits and the other withdraws. A failed read ends the wait.
fn wait_until_sole_holder(program: &Program<'_>, waiter: Waiter<'_>, us: &Holder) -> Result<ConfigKeys> {
    let wait = waiter.wait("the upgrade lease", RACE_TIMEOUT).every(Duration::from_millis(500));
    let waited = wait.until(|| {
        let stored = ConfigKeys::read(program)?;
        let leases = others(&stored, Some(us))?;
        match leases.iter().find(|lease| lease.is_live(waiter.clock.now())) {
            None => {
                leases.iter().try_for_each(|expired| config_keys::remove(program, &expired.holder.key()))?;
                Ok(Poll::Ready(stored))
            }
            Some(other) if us.key() < other.holder.key() => Ok(Poll::Pending(other.describe())),
            Some(other) => Err(conflict(other.describe())),
        }
    });
    waited.map_err(|stop| stop.on_timeout(conflict))
}

fn conflict(message: String) -> Error {
    Error::conflict(message)
        .with_hint("wait for it to finish; if that process is gone, try again in 60 s, when its lease has expired")
}

/// A conflict while anyone but `us` holds a lease.
pub(super) fn check(stored: &ConfigKeys, us: Option<&Holder>, now: Timestamp) -> Result<()> {
    others(stored, us)?.iter().find(|lease| lease.is_live(now)).map_or(Ok(()), |other| Err(conflict(other.describe())))
}

fn others(stored: &ConfigKeys, us: Option<&Holder>) -> Result<Vec<Lease>> {
    let own = us.map(Holder::key);
    let entries = stored.0.iter().filter(|(key, _)| key.starts_with(LEASES) && Some(*key) != own.as_ref());
    entries.map(|(key, value)| config_keys::decode(key, value)).collect()
}

#[derive(Serialize, Deserialize)]
struct Lease {
    holder: Holder,
    renewed: Timestamp,
}

impl Lease {
    fn is_live(&self, now: Timestamp) -> bool {
        now < self.renewed.after(EXPIRES_AFTER) && !self.holder.is_known_dead()
    }

    fn describe(&self) -> String {
        let Holder { hostname, pid, .. } = &self.holder;
        format!("another upgrade is running: process {pid} on {hostname}")
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Holder {
    hostname: String,
    /// The boot and the namespace in which `pid` means something.
    scope: Option<String>,
    pid: u32,
    /// Tells the process from a later one with the same ID.
    started: Option<u64>,
    /// Names its key.
    token: u64,
}

impl Holder {
    fn this_process() -> Self {
        use std::hash::BuildHasher;

        let pid = std::process::id();
        let hostname = rustix::system::uname().nodename().to_string_lossy().into_owned();
        Self {
            hostname,
            scope: scope(),
            pid,
            started: start_time(pid),
            token: std::hash::RandomState::new().hash_one(pid),
        }
    }

    fn key(&self) -> String {
        format!("{LEASES}{:016x}", self.token)
    }

    fn is_known_dead(&self) -> bool {
        if self.scope.is_none() || self.scope != scope() {
            return false;
        }
        // /proc may hide other users' processes, but a signal cannot be fooled.
        let pid = i32::try_from(self.pid).ok().and_then(rustix::process::Pid::from_raw);
        let gone = pid.is_some_and(|pid| rustix::process::test_kill_process(pid) == Err(rustix::io::Errno::SRCH));
        gone || fs::exists(format!("/proc/{}/stat", self.pid)).is_ok_and(|shown| shown)
            && start_time(self.pid) != self.started
    }
}

fn scope() -> Option<String> {
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    Some(format!("{} {}", boot.trim(), fs::read_link("/proc/self/ns/pid").ok()?.display()))
}

/// `None` for a process that has ended, even if its parent has not collected it yet.
fn start_time(pid: u32) -> Option<u64> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    fields.next().filter(|state| !matches!(*state, "Z" | "X"))?;
    fields.nth(18)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;
    use crate::storage::CephConnection;
    use crate::support::clock::{Clock, FakeClock};

    /// Whether a lease that `holder` renewed `age` seconds ago turns another run away.
    fn turns_away(holder: Holder, age: i64) -> bool {
        let key = holder.key();
        let value = config_keys::encode(&Lease { holder, renewed: Timestamp::from_unix(0) }).unwrap();
        let verdict =
            check(&ConfigKeys([(key, value)].into()), Some(&Holder::this_process()), Timestamp::from_unix(age));
        verdict.is_err_and(|error| error.kind() == ErrorKind::Conflict)
    }

    #[test]
    fn a_lease_from_another_machine_expires_after_a_minute() {
        let remote = Holder { scope: Some("elsewhere".into()), started: Some(0), ..Holder::this_process() };
        assert!(turns_away(remote.clone(), 59));
        assert!(!turns_away(remote, 60));
    }

    #[test]
    fn a_latecomer_writes_nothing_and_the_loser_of_a_race_withdraws() {
        let clock = FakeClock::default();
        let other = Lease { holder: Holder { token: 0, ..Holder::this_process() }, renewed: clock.now() };
        let dump = serde_json::json!({ other.holder.key(): config_keys::encode(&other).unwrap() });
        for (is_there, expected) in [("true", "dump\n"), (r#"grep -q set "$0""#, "dump\nset\ndump\nrm\n")] {
            let dir = tempfile::tempdir().unwrap();
            let calls = dir.path().join("calls");
            let script = format!(r#"echo "$2" >>"$0"; if {is_there}; then echo '{dump}'; else echo {{}}; fi"#);
            let command = ["sh", "-c", &script, calls.to_str().unwrap()].map(String::from).to_vec();
            let connection = CephConnection { command, ..Default::default() };
            let error = hold(
                &Program::new(&connection),
                Waiter { clock: &clock, ..Waiter::detached() },
                &HeldLease::begin(clock.now()),
                drop,
            )
            .unwrap_err();
            assert_eq!((error.kind(), fs::read_to_string(calls).unwrap().as_str()), (ErrorKind::Conflict, expected));
        }
    }

    #[test]
    fn the_stored_form_is_the_released_one() {
        let stored = concat!(
            r#"{"holder":{"hostname":"admin","scope":"boot pid:[1]","pid":7,"started":9,"token":255},"#,
            r#""renewed":"2027-01-15T08:00:00Z"}"#,
        );
        let lease: Lease = serde_json::from_str(stored).unwrap();
        assert_eq!(serde_json::to_string(&lease).unwrap(), stored);
        assert_eq!(lease.holder.key(), "daytwo/lease/00000000000000ff");
    }

    #[test]
    fn a_run_knows_when_its_own_lease_has_expired() {
        let lease = HeldLease::begin(Timestamp::from_unix(0));
        assert!(lease.check(Timestamp::from_unix(59)).is_ok() && lease.check(Timestamp::from_unix(60)).is_err());
    }

    #[test]
    fn a_lease_from_this_machine_ends_with_its_process() {
        assert!(turns_away(Holder::this_process(), 0));
        assert!(!turns_away(Holder { started: Some(0), ..Holder::this_process() }, 0), "its ID was reused");
        assert!(!turns_away(Holder { pid: 0x7fff_fff0, ..Holder::this_process() }, 0));
    }
}
