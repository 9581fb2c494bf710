//! Updates the copies of a tree's credentials in another kubeconfig.

use super::certificate::{Chain, Signature};
use super::credential::Credential;
use super::kubeconfig::{Kubeconfig, Source};
use super::layout::Leaf;
use super::tree::Tree;
use crate::Result;

pub(crate) struct Synced {
    pub(crate) bytes: Vec<u8>,
    /// The users that got new credentials.
    pub(crate) updated: Vec<String>,
    /// Whether any user is one of the tree's at all.
    pub(crate) has_copy: bool,
}

/// A copy follows a leaf that has just `changed`. Otherwise it only moves forward, which finishes a killed run.
pub(crate) fn sync(other: &Kubeconfig, tree: &Tree, changed: &[Leaf]) -> Result<Synced> {
    let (mut values, mut updated, mut has_copy) = (Vec::new(), Vec::new(), false);
    for (name, user) in other.users() {
        let (Some(Source::Embedded(certificate)), Some(Source::Embedded(key))) = (user.certificate(), user.key())
        else {
            continue;
        };
        let Ok(copy) = certificate.decode().and_then(|bytes| Chain::read(&bytes)) else { continue };
        let Some((leaf, original)) = original_of(&copy, tree) else { continue };
        has_copy = true;
        let is_behind = changed.contains(&leaf) || copy.first.not_after < original.certificate().not_after;
        if let Some(new_key) = original.key.matching().filter(|_| is_behind && copy != original.chain) {
            values.extend([(certificate, original.chain.pem().into_bytes()), (key, new_key.pem().into())]);
            updated.push(name.into());
        }
    }
    Ok(Synced { bytes: other.with(&values)?, updated, has_copy })
}

/// Every kubeadm cluster uses the same names, so only the CA's signature tells whose copy it is.
fn original_of<'a>(copy: &Chain, tree: &'a Tree) -> Option<(Leaf, &'a Credential)> {
    tree.leaves.iter().find_map(|(leaf, credential)| {
        let (credential, authority) = (credential.as_ref().ok()?, tree.authority(leaf.ca()).ok()?);
        let same = copy.first.subject.says_the_same(&credential.certificate().subject)
            && copy.path_to(&authority.bundle)?.weakest == Signature::Good;
        same.then_some((*leaf, credential))
    })
}
