//! The CA data in kubeconfigs outside the tree.

use std::path::PathBuf;

use crate::certs::ca::extend::Extended;
use crate::certs::ca::trust::{Swap, swap_in_kubeconfig};
use crate::ops::Operation;
use crate::ops::certs::kubeconfigs::{LocalKubeconfigs, OtherKubeconfig, own_beside};
use crate::support::text::path_flag;
use crate::{Error, Result};

/// Gives those `to_sync` the new certificates, and warns of the user's own and the `also_own` that keep the old.
pub(in crate::ops::certs) fn follow_extension(
    op: &Operation<'_>,
    extended: &Extended,
    (to_sync, also_own): (&[OtherKubeconfig], &[PathBuf]),
    dry_run: bool,
) -> (LocalKubeconfigs, Vec<Error>) {
    let swaps: Vec<_> = extended.values().map(Swap::to).collect();
    let (mut report, errors) = LocalKubeconfigs::sync(to_sync, dry_run, |other| sync(op, other, &swaps, dry_run));
    for other in own_beside(&op.cluster.environment, to_sync, also_own) {
        if !swap_in_kubeconfig(&other.contents, &swaps).is_empty() {
            let (name, flag) = (other.path.display(), path_flag("--sync-kubeconfig", &other.path));
            op.warn(&match dry_run {
                true => format!("{name} would keep the CA's old end; to update it too, add{flag}"),
                false => {
                    format!("{name} keeps the CA's old end; give it the new ca.crt or a new admin.conf")
                }
            });
            report.stale_kubeconfigs.push(name.to_string());
        }
    }
    (report, errors)
}

/// False when the file needs no change.
fn sync(op: &Operation<'_>, other: &OtherKubeconfig, swaps: &[Swap], dry_run: bool) -> Result<bool> {
    let values = swap_in_kubeconfig(&other.contents, swaps);
    if values.is_empty() {
        if !dry_run {
            op.say(&format!("{} embeds no older form of these CAs", other.path.display()));
        }
        return Ok(false);
    }
    let bytes = other.contents.with(&values).map_err(|error| error.about(other.path.display()))?;
    // Stopping here would leave the user without a way into the cluster.
    op.uninterrupted(|| other.update(op, &bytes, &["the CA data".into()], dry_run)).map(|()| true)
}
