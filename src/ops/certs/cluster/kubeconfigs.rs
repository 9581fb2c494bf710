//! The kubeconfigs on this machine that hold copies of the nodes' credentials.
//!
//! No node's key comes here. A copy gets a key of its own, which a control-plane node signs for the same user.

use super::node::Node;
use super::rollout::Rollout;
use crate::certs::certificate::Chain;
use crate::certs::issue::Identity;
use crate::certs::key::{Encoding, KeyAlgorithm, PrivateKey};
use crate::certs::kubeconfig::Data;
use crate::certs::layout::Leaf;
use crate::certs::signing::Holder;
use crate::certs::sync::{EmbeddedUser, embedded_users, is_signed};
use crate::ops::certs::agent::calls::{Job, Sign};
use crate::ops::certs::ca::follow_extension;
use crate::ops::certs::follow_up::RenewFollowUp;
use crate::ops::certs::kubeconfigs::{LocalKubeconfigs, OtherKubeconfig, own_beside};
use crate::ops::certs::target::TreeFlags;
use crate::support::text::path_flag;
use crate::{Error, Result};

/// Those of `--sync-kubeconfig`.
pub(super) struct Copies(Vec<OtherKubeconfig>);

/// A user that is a copy of `leaf`, and the node whose own lasts longest.
struct Copy<'a> {
    user: EmbeddedUser<'a>,
    leaf: Leaf,
    node: &'a Node<'a>,
    was_renewed: bool,
    ends_sooner: bool,
}

impl Copies {
    pub(super) fn read(follow_up: &RenewFollowUp) -> Result<Self> {
        follow_up.read_kubeconfigs().map(Self)
    }

    /// Syncs them, and warns of the user's own. A rollback revokes nothing, so it leaves every copy as good as it was.
    pub(super) fn follow(&self, rollout: &Rollout<'_>) -> (LocalKubeconfigs, Vec<Error>) {
        let (op, dry_run) = (rollout.op, rollout.job.is_dry_run());
        match &rollout.job {
            Job::Renew(_) => {
                let (mut report, errors) = LocalKubeconfigs::sync(&self.0, dry_run, |other| sync(rollout, other));
                let own = own_beside(&op.cluster.environment, &self.0, &rollout.kubeconfigs);
                report.stale_kubeconfigs.extend(own.iter().filter_map(|other| warn_if_left_behind(rollout, other)));
                (report, errors)
            }
            Job::Extend(_) => follow_extension(op, &rollout.run.extended, (&self.0, &rollout.kubeconfigs), dry_run),
            _ => Default::default(),
        }
    }
}

impl Node<'_> {
    /// A new key for `user`, and the certificate that this node signs for it, if that `is_ours`.
    pub(in crate::ops::certs) fn sign_copy<'k>(
        &self,
        user: &EmbeddedUser<'k>,
        is_ours: impl Fn(&Chain) -> bool,
    ) -> Result<[(&'k Data, Vec<u8>); 2]> {
        let old = &user.chain.first;
        let key =
            PrivateKey::generate(old.public_key.algorithm().unwrap_or(KeyAlgorithm::Rsa2048), Encoding::default())?;
        let chain = self
            .remote
            .ask(&Sign { holder: Holder::CopyOf(old.clone()), request: Identity::of(old)?.request(&key)? })?;
        if chain.first.public_key != key.public || !is_ours(&chain) {
            return Err(Error::failed("it gave a certificate for another key, or from another CA"));
        }
        Ok([(user.certificate, chain.pem().into()), (user.key, key.pem().into())])
    }
}

/// False when the file needs no change.
fn sync(rollout: &Rollout<'_>, other: &OtherKubeconfig) -> Result<bool> {
    let (mut copies, dry_run) = (copies_in(rollout, other), rollout.job.is_dry_run());
    if copies.is_empty() {
        other.warn_of_no_copy(rollout.op, dry_run)?;
    }
    copies.retain(|copy| copy.was_renewed || copy.ends_sooner);
    if copies.is_empty() {
        return Ok(false);
    }
    let mut values = Vec::new();
    for Copy { user, node, .. } in copies.iter().filter(|_| !dry_run) {
        let signed = node.sign_copy(user, |chain| node.survey.ca.as_ref().is_some_and(|ca| is_signed(chain, ca)));
        values.extend(signed.map_err(|error| error.about(node.name()).about(other.not_updated(dry_run)))?);
    }
    let bytes = other.contents.with(&values).map_err(|error| error.about(other.path.display()))?;
    let users: Vec<_> = copies.iter().map(|copy| copy.user.name.into()).collect();
    other.update(rollout.op, &bytes, &users, dry_run).map(|()| true)
}

fn warn_if_left_behind(rollout: &Rollout<'_>, other: &OtherKubeconfig) -> Option<String> {
    let Copy { leaf, node, .. } =
        copies_in(rollout, other).into_iter().find(|copy| copy.was_renewed && copy.is_old())?;
    let (name, flag) = (other.path.display(), path_flag("--sync-kubeconfig", &other.path));
    let flags = format!("{flag}{} --nodes {}", TreeFlags::of(rollout.job.location()), node.name());
    rollout.op.warn(&match rollout.job.is_dry_run() {
        true => format!("{name} would keep the old credentials of {leaf}; to update it too, add{flag}"),
        false => format!(
            "{name} still holds the old credentials of {leaf}; to update it, run \
             `daytwo certs renew {leaf} --if-expires-within 0s{flags}`"
        ),
    });
    Some(name.to_string())
}

fn copies_in<'a>(rollout: &'a Rollout<'a>, other: &'a OtherKubeconfig) -> Vec<Copy<'a>> {
    let as_copy = |user: EmbeddedUser<'a>| {
        let is_its_signer = |node: &&Node<'_>| {
            node.survey.can_sign && node.survey.ca.as_ref().is_some_and(|ca| is_signed(&user.chain, ca))
        };
        let originals = rollout.nodes.iter().filter(is_its_signer).filter_map(|node| {
            let mut leaves = node.survey.leaves.iter().filter(|(leaf, _)| leaf.is_kubeconfig());
            let (leaf, old) = leaves.find(|(_, own)| own.subject.says_the_same(&user.chain.first.subject))?;
            let renewed_until = node.result.report.expiration_dates.get(leaf.name()).copied();
            Some((!node.remote.is_lost(), renewed_until.is_some(), renewed_until.unwrap_or(old.not_after), *leaf, node))
        });
        let (_, was_renewed, end, leaf, node) =
            originals.max_by_key(|&(answers, was_renewed, end, ..)| (answers, was_renewed, end))?;
        Some(Copy { ends_sooner: user.chain.first.not_after < end, user, leaf, node, was_renewed })
    };
    embedded_users(&other.contents).filter_map(as_copy).collect()
}

impl Copy<'_> {
    /// The user's own kubeconfig may be this very node's `admin.conf`.
    fn is_old(&self) -> bool {
        self.ends_sooner || self.node.survey.leaves.get(&self.leaf) == Some(&self.user.chain.first)
    }
}
