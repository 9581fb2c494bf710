//! Daemons that the operator's own commands prepare and restart.

use std::collections::BTreeMap;
use std::thread::{self, ScopedJoinHandle};
use std::time::Duration;

use crate::storage::daemons::Daemon;
use crate::storage::osd::{Osd, OsdId, names};
use crate::storage::runner::{OsdRunner, Restart};
use crate::storage::upgrade::Request;
use crate::storage::version::CephVersion;
use crate::support::hook::Hook;
use crate::support::wait::Waiter;
use crate::{Error, Result};

/// `--prepare-with`, for the host of `osd`.
pub(crate) fn prepare(script: &str, osd: &Osd, request: &Request, waiter: Waiter<'_>) -> Result<()> {
    let version = version_text(request.version);
    let hook = Hook { flag: "--prepare-with", script, timeout: request.timeout };
    hook.run(&host_variables(osd, &version, request.image.as_deref()), waiter)
}

/// `--restart-daemon-with`.
pub(crate) fn restart_daemon(
    script: &str,
    daemon: &Daemon,
    version: CephVersion,
    timeout: Duration,
    waiter: Waiter<'_>,
) -> Result<()> {
    let facts = [
        ("DAYTWO_DAEMON_TYPE", &*daemon.name.kind.to_string()),
        ("DAYTWO_DAEMON_ID", &daemon.name.id),
        ("DAYTWO_DAEMON_HOSTNAME", daemon.hostname.as_deref().unwrap_or_default()),
        ("DAYTWO_VERSION", &version.to_string()),
    ];
    Hook { flag: "--restart-daemon-with", script, timeout }.run(&facts, waiter)
}

/// `--restart-with`.
pub(crate) struct RestartHook<'a> {
    pub(crate) script: &'a str,
    pub(crate) waiter: Waiter<'a>,
}

impl RestartHook<'_> {
    fn restart_one(&self, restart: &Restart<'_>, timeout: Duration) -> Result<()> {
        let (id, version) = (restart.osd.id.to_string(), version_text(restart.version));
        let mut variables = host_variables(restart.osd, &version, restart.image);
        variables.push(("DAYTWO_OSD_ID", &id));
        Hook { flag: "--restart-with", script: self.script, timeout }.run_unannounced(&variables, self.waiter.operator)
    }
}

impl OsdRunner for RestartHook<'_> {
    fn check_rotation(&self) -> Result<()> {
        Err(Error::refused("these OSDs read their key from disk, and could not start after a rotation")
            .with_hint("leave out --key-generation: it is for Rook, whose OSDs fetch their key at each start"))
    }

    fn restart(&self, round: &[Restart<'_>], timeout: Duration) -> BTreeMap<OsdId, Error> {
        let failure = |(id, thread): (_, ScopedJoinHandle<'_, Result<()>>)| {
            Some((id, thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).err()?))
        };
        let what = format!("the --restart-with command of {}", names(round.iter().map(|restart| &restart.osd.id)));
        self.waiter.see_through(&what, || {
            thread::scope(|scope| {
                let threads = round.iter().map(|one| (one.osd.id, scope.spawn(move || self.restart_one(one, timeout))));
                threads.collect::<Vec<_>>().into_iter().filter_map(failure).collect()
            })
        })
    }
}

fn host_variables<'a>(osd: &'a Osd, version: &'a str, image: Option<&'a str>) -> Vec<(&'a str, &'a str)> {
    vec![
        ("DAYTWO_OSD_HOST", &osd.host),
        ("DAYTWO_OSD_HOSTNAME", osd.reported_hostname()),
        ("DAYTWO_VERSION", version),
        ("DAYTWO_IMAGE", image.unwrap_or_default()),
    ]
}

/// Empty for a plain restart.
fn version_text(version: Option<CephVersion>) -> String {
    version.map(|version| version.to_string()).unwrap_or_default()
}
