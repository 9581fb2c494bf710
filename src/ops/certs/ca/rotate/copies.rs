//! The kubeconfigs of `--sync-kubeconfig`, in a rotation.

use super::plan::Rotator;
use crate::Result;
use crate::certs::ca::rotation::{Side, Trusted};
use crate::certs::ca::trust::swap_in_kubeconfig;
use crate::certs::sync::embedded_users;
use crate::ops::certs::kubeconfigs::OtherKubeconfig;

impl Rotator<'_> {
    /// A user that the other side signed gets a key of its own, as after a renewal.
    pub(super) fn sync_kubeconfigs(&self, trusted: Trusted, signer: Side) -> Result<()> {
        self.to_sync.iter().try_for_each(|other| self.sync(&OtherKubeconfig::read(&other.path)?, trusted, signer))
    }

    fn sync(&self, other: &OtherKubeconfig, trusted: Trusted, signer: Side) -> Result<()> {
        let mut values = swap_in_kubeconfig(&other.contents, &self.rotation.swaps(trusted));
        let mut changed = Vec::from_iter((!values.is_empty()).then(|| "the CA data".to_owned()));
        for user in
            embedded_users(&other.contents).filter(|user| self.rotation.has_signed(signer.other(), &user.chain.first))
        {
            let signed = self
                .ask_the_cluster(|node| node.sign_copy(&user, |chain| self.rotation.has_signed(signer, &chain.first)));
            values.extend(signed.map_err(|error| error.about(other.not_updated(false)))?);
            changed.push(user.name.into());
        }
        if values.is_empty() {
            return Ok(());
        }
        let bytes = other.contents.with(&values).map_err(|error| error.about(other.path.display()))?;
        other.update(self.rollout.op, &bytes, &changed, false)
    }
}
