//! What `certs ca extend --nodes` settles before the nodes make their plans.

use std::collections::BTreeMap;

use super::report::with_hint_for;
use super::rollout::Surveyed;
use crate::certs::ca::extend::Extended;
use crate::certs::run::Run;
use crate::ops::certs::agent::calls::IssueExtensions;
use crate::ops::certs::ca::extend::ExtendOptions;
use crate::{Error, Result};

/// Gives a new run its certificates. True where some have expired: the restarts are then left to the renewal.
pub(super) fn prepare(options: &mut ExtendOptions, run: &mut Run, nodes: &[Surveyed<'_>]) -> Result<bool> {
    if run.extended.is_empty() && !nodes.is_empty() {
        run.extended = issue(nodes)?;
    }
    let needs_renewal = nodes.iter().any(|(_, survey)| survey.needs_renewal());
    run.needs_renewal |= needs_renewal;
    options.follow_up.restart &= !run.needs_renewal;
    Ok(run.needs_renewal)
}

/// Each from the first node that has its key. An external etcd's hosts may have that where the control plane does not.
fn issue(nodes: &[Surveyed<'_>]) -> Result<Extended> {
    let mut issued = BTreeMap::new();
    for (remote, _) in nodes.iter().filter(|(_, survey)| survey.is_control_plane) {
        for (ca, certificate) in remote.ask(&IssueExtensions).map_err(|error| error.about(&remote.name))? {
            let certificate = certificate.map_err(|error| with_hint_for("all", error).about(&remote.name));
            let best: &mut Result<_> = issued.entry(ca).or_insert(certificate.clone());
            *best = best.clone().or_else(|first| certificate.or(Err(first)));
        }
    }
    if issued.is_empty() {
        return Err(Error::refused("only a control-plane node has the CAs' keys, and none was reached")
            .with_hint("every node needs the same certificates, so give --nodes all"));
    }
    issued.into_iter().map(|(ca, certificate)| Ok((ca, certificate?))).collect()
}
