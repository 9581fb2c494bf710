//! Turning Ctrl-C and its kin into a request to stop.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;

use crate::ErrorKind;

/// From now on a signal only sets `raised`. A second Ctrl-C ends the process at once.
pub(super) fn catch(raised: &Arc<AtomicBool>) {
    let signals = [SIGINT, SIGTERM].into_iter().chain((!is_under_nohup()).then_some(SIGHUP));
    let caught = flag::register_conditional_shutdown(SIGINT, ErrorKind::Incomplete.exit_code().into(), raised.clone())
        .and_then(|_| signals.into_iter().try_for_each(|signal| flag::register(signal, raised.clone()).map(drop)));
    if let Err(cause) = caught {
        // Every change survives a kill, so the work can go on.
        tracing::warn!("Ctrl-C will stop this run at once: {cause}");
    }
}

/// A handler would undo `nohup`, and stop the run when its terminal closes.
fn is_under_nohup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.is_some_and(|mask| mask >> (SIGHUP - 1) & 1 == 1)
}
