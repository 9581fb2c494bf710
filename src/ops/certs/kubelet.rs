//! The restart that a kubelet is owed once its certificate or its CA has changed.

use std::time::Duration;

use super::pods::LockedPki;
use crate::Result;
use crate::backends::kubelet;
use crate::ops::Operation;
use crate::support::clock::Deadline;
use crate::support::timestamp::Timestamp;
use crate::support::wait::Poll;

/// Its name among the restarts. It is no static pod.
pub(super) const KUBELET: &str = "kubelet";
/// A kubelet that cannot use its files ends within this time.
const SETTLING_TIME: Duration = Duration::from_secs(3);

impl LockedPki {
    /// Gives the time at which it started.
    pub(super) fn restart_kubelet(&mut self, op: &Operation<'_>) -> Result<Timestamp> {
        op.step("restarting the kubelet", || {
            op.say("Restarting the kubelet");
            kubelet::restart()
        })?;
        let (clock, started) = (&*op.cluster.clock, op.cluster.clock.now());
        let mut settled = Deadline::after(clock, SETTLING_TIME);
        let runs = op.wait("the kubelet to keep running").until(|| match kubelet::check_runs() {
            Ok(()) if settled.remaining().is_zero() => Ok(Poll::Ready(())),
            Ok(()) => Ok(Poll::Pending(String::new())),
            Err(cause) => {
                settled = Deadline::after(clock, SETTLING_TIME);
                Ok(Poll::Pending(cause.to_string()))
            }
        });
        runs.map_err(|stop| stop.with_timeout_hint("see `journalctl -u kubelet` on that node"))?;
        self.pending.kubelet = false;
        self.save_pending().map(|()| started)
    }
}
