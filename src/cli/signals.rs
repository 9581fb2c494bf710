//! Turning Ctrl-C and its kin into a request to stop.

use std::process::Command;
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;

use super::output::Console;
use crate::ErrorKind;
use crate::support::interrupt::Interrupt;
use crate::support::operator::Operator;

const POLL: Duration = Duration::from_millis(250);
/// Most runs have stopped by then, or have said what they are finishing.
const ANSWER_AFTER: Duration = Duration::from_millis(1500);

/// From now on a signal only raises `interrupt`. A second Ctrl-C ends the process at once.
pub(super) fn catch(interrupt: &Interrupt) {
    let raised = interrupt.flag();
    let signals = [SIGINT, SIGTERM].into_iter().chain((!is_under_nohup()).then_some(SIGHUP));
    let caught = flag::register_conditional_shutdown(SIGINT, ErrorKind::Incomplete.exit_code().into(), raised.clone())
        .and_then(|_| signals.into_iter().try_for_each(|signal| flag::register(signal, raised.clone()).map(drop)));
    if let Err(cause) = caught {
        // Every change survives a kill, so the work can go on.
        tracing::warn!("Ctrl-C will stop this run at once: {cause}");
    }
    let interrupt = interrupt.clone();
    // With no thread to spare, Ctrl-C still works, in silence.
    let _ = thread::Builder::new().spawn(move || answer_if_slow(&interrupt));
}

/// A call that hangs delays the stop, and an operator who hears nothing presses again and loses the report.
fn answer_if_slow(interrupt: &Interrupt) {
    while !interrupt.is_raised() {
        thread::sleep(POLL);
    }
    thread::sleep(ANSWER_AFTER);
    if interrupt.acknowledge() {
        Console::new(false)
            .warn("interrupted, but still finishing the current step; press Ctrl-C again to quit at once");
    }
}

/// A handler would undo `nohup`, and stop the run when its terminal closes.
///
/// A child inherits an ignored signal, so one that survives its own SIGHUP tells. Asking `sigaction` would take
/// `unsafe`, and not every sandbox shows the answer in `/proc`.
fn is_under_nohup() -> bool {
    Command::new("/bin/sh").args(["-c", "kill -HUP $$"]).output().is_ok_and(|output| output.status.success())
}
