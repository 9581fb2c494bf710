//! The certificate that the API server makes for itself at each start. It is in no file, and ends all the same.

use std::fmt::Display;
use std::time::Duration;

use crate::backends::pki::pod::StaticPod;
use crate::backends::pki::probe::{self, LOOPBACK_NAME};
use crate::certs::layout::Folders;
use crate::certs::pending::PendingActions;
use crate::certs::pod::{Component, Pod};
use crate::ops::Operation;

/// Whether this run restarts what is owed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Restarts {
    Now,
    Later,
}

/// Adds a restart of the API server's static pod to `pending` if that certificate ends `within` this time, and says
/// whether it did.
pub(super) fn owe_restart_if_due(
    op: &Operation<'_>,
    folders: &Folders,
    pending: &mut PendingActions,
    within: Duration,
    restarts: Restarts,
) -> bool {
    let (api_server, now) = (Pod::from(Component::ApiServer), op.cluster.clock.now());
    let unknown = |cause: &dyn Display| {
        if restarts == Restarts::Now {
            op.warn(&format!("cannot tell when {LOOPBACK_NAME} expires: {cause}"));
        }
    };
    let Ok(Some(pod)) = StaticPod::find(folders, &api_server).inspect_err(|cause| unknown(cause)) else { return false };
    let Some(address) = pod.manifest.address() else { return false };
    let certificate = match probe::loopback_certificate(&address) {
        Ok(Some(certificate)) if certificate.not_after <= now.after(within) => certificate,
        Err(cause) => {
            unknown(&format_args!("{api_server} at {address}: {cause}"));
            return false;
        }
        _ => return false,
    };
    let end = certificate.not_after;
    let message = format!("{api_server}'s own certificate, {LOOPBACK_NAME}, ends on {end}; only a restart replaces it");
    match restarts {
        Restarts::Now if end <= certificate.not_before.after(within) => {
            op.warn(&format!("{message}, and --if-expires-within is longer than its life, so every run restarts it"));
        }
        Restarts::Now => op.say(&message),
        Restarts::Later => op.warn(&message),
    }
    pending.owe(api_server, pod.identify(now));
    true
}
