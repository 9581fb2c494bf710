//! OSDs that the operator's own commands prepare and restart.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::storage::osd::{Osd, OsdId};
use crate::storage::runner::{OsdRunner, Restart};
use crate::storage::upgrade::Request;
use crate::support::hook::Hook;
use crate::support::wait::Waiter;
use crate::{Error, Result};

/// `--prepare-with`, for the host of `osd`.
pub(crate) fn prepare(script: &str, osd: &Osd, request: &Request, waiter: Waiter<'_>) -> Result<()> {
    let target = Restart { osd, version: request.version, image: request.image.as_deref(), key_generation: None };
    run(Hook { flag: "--prepare-with", script, timeout: request.timeout }, &target, "", waiter)
}

/// `--restart-with`.
pub(crate) struct RestartHook<'a> {
    pub(crate) script: &'a str,
    pub(crate) waiter: Waiter<'a>,
}

impl OsdRunner for RestartHook<'_> {
    fn check_rotation(&self) -> Result<()> {
        Err(Error::refused("these OSDs read their key from disk, and could not start after a rotation")
            .with_hint("leave out --key-generation: it is for Rook, whose OSDs fetch their key at each start"))
    }

    fn restart(&self, round: &[Restart<'_>], timeout: Duration) -> BTreeMap<OsdId, Error> {
        let hook = Hook { flag: "--restart-with", script: self.script, timeout };
        std::thread::scope(|scope| {
            let start = |restart: &Restart<'_>| run(hook, restart, &restart.osd.id.to_string(), self.waiter);
            let running: Vec<_> =
                round.iter().map(|restart| (restart.osd.id, scope.spawn(move || start(restart)))).collect();
            let failure = |(id, thread): (_, std::thread::ScopedJoinHandle<'_, Result<()>>)| {
                Some((id, thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).err()?))
            };
            running.into_iter().filter_map(failure).collect()
        })
    }
}

fn run(hook: Hook<'_>, target: &Restart<'_>, id: &str, waiter: Waiter<'_>) -> Result<()> {
    let version = target.version.map(|version| version.to_string()).unwrap_or_default();
    let facts = [
        ("DAYTWO_OSD_HOST", target.osd.host.as_str()),
        ("DAYTWO_OSD_HOSTNAME", target.osd.reported_hostname()),
        ("DAYTWO_VERSION", &version),
        ("DAYTWO_IMAGE", target.image.unwrap_or_default()),
        ("DAYTWO_OSD_ID", id),
    ];
    let facts: Vec<_> = facts.into_iter().filter(|fact| *fact != ("DAYTWO_OSD_ID", "")).collect();
    hook.run(&facts, waiter)
}
