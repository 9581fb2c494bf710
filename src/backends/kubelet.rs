//! The kubelet's systemd unit, as kubeadm installs it.

use std::process::Command;
use std::time::Duration;

use crate::support::lines::last_line;
use crate::support::process::{self, Ending};
use crate::{Error, Result};

/// systemd itself gives a unit 90 s to stop.
const DEADLINE: Duration = Duration::from_secs(120);

pub(crate) fn restart() -> Result<()> {
    systemctl("restart")
}

pub(crate) fn check_runs() -> Result<()> {
    systemctl("is-active")
}

fn systemctl(verb: &str) -> Result<()> {
    let mut command = Command::new("systemctl");
    command.args([verb, "kubelet"]);
    let failed = |why: String| {
        Error::failed(format!("`systemctl {verb} kubelet` {why}")).with_hint("see `journalctl -u kubelet` on that node")
    };
    let finished = process::run(command, b"", DEADLINE).map_err(|cause| failed(format!("cannot run: {cause}")))?;
    match (finished.ending, last_line(&finished.stderr).or(last_line(&finished.stdout))) {
        (Ending::Exited(0), _) => Ok(()),
        (_, Some(line)) => Err(failed(format!("says: {line}"))),
        (ending, None) => Err(failed(ending.to_string())),
    }
}
