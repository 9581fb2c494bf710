//! Checks certificates that an external CA signed, before they take the place of a tree's own.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::certificate::{Certificate, Chain, Signature};
use super::credential::{Credential, Replacement, Trust};
use super::disk::Disk;
use super::key::{PrivateKey, PublicKey};
use super::layout::{Ca, Leaf};
use super::renewal::{RealPaths, SkipCode, SkippedCertificate};
use super::tree::{Change, Tree};
use crate::support::text::list;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// A certificate that a CA signed for one leaf.
pub(crate) struct SignedCertificate {
    pub(crate) leaf: Leaf,
    pub(crate) chain: Chain,
    /// `None` when it is for the key that the leaf has now.
    pub(crate) key: Option<PrivateKey>,
}

#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) changes: Vec<Change>,
    /// The CAs that did not issue the leaves which are replaced.
    pub(crate) new_cas: BTreeSet<Ca>,
    pub(crate) skipped: Vec<SkippedCertificate>,
    pub(crate) warnings: Vec<String>,
}

/// One certificate that fails a check stops them all.
pub(crate) fn plan(
    certificates: &[SignedCertificate],
    named: &[Leaf],
    tree: &Tree,
    disk: &dyn Disk,
    now: Timestamp,
) -> Result<Plan> {
    let mut plan = Plan::default();
    let real_paths = RealPaths::of(tree, disk);
    for certificate in certificates {
        if !plan
            .changes
            .iter()
            .any(|change| change.of.leaf().is_some_and(|leaf| real_paths.share_files(leaf, certificate.leaf)))
        {
            let unnamed = tree.credential(certificate.leaf).ok().filter(|_| !named.contains(&certificate.leaf));
            let inside =
                unnamed.map_or(Ok(()), |credential| real_paths.check_inside(certificate.leaf, credential, disk));
            let added = inside.and_then(|()| certificate.add_to(&mut plan, tree, disk, &real_paths, now));
            added.map_err(|error| error.about(format_args!("cannot import {}", certificate.leaf)))?;
        }
    }
    Ok(plan)
}

impl SignedCertificate {
    /// CAs return a chain in any order, so the certificate for `key` is moved to the front.
    pub(crate) fn new(leaf: Leaf, chain: Chain, key: Option<PrivateKey>) -> Self {
        let mut rest: Vec<_> = chain.iter().cloned().collect();
        let for_key = rest.iter().position(|one| key.as_ref().is_some_and(|key| key.public == one.public_key));
        let first = rest.remove(for_key.or_else(|| rest.iter().position(|one| !one.is_ca())).unwrap_or(0));
        Self { leaf, chain: Chain { first, rest }, key }
    }

    fn add_to(
        &self,
        plan: &mut Plan,
        tree: &Tree,
        disk: &dyn Disk,
        real_paths: &RealPaths,
        now: Timestamp,
    ) -> Result<()> {
        let (leaf, ca, new) = (self.leaf, self.leaf.ca(), &self.chain.first);
        let credential = tree.credential(leaf).map_err(|fault| fault.error())?;
        let authority =
            tree.authority(ca).map_err(|fault| Error::refused(format!("its CA is unusable: {}", fault.message())))?;
        let key = self.key_to_install(credential)?;
        authority.check_dates(ca, now)?;
        let path = self.chain.best_path_to(&authority.bundle, leaf.purposes(), now);
        let rejection = path.as_ref().and_then(|path| path.rejection(leaf.purposes()));
        let path = path.filter(|path| path.weakest == Signature::Good || rejection.is_some());
        let path = path.ok_or_else(|| {
            Error::refused(format!("it does not chain to its CA ({ca}); its issuer is {}", new.issuer))
                .with_hint("have the cluster's own CA sign it, and append any intermediate certificates to the file")
        })?;
        if let Some(invalid) = path.signers.iter().copied().chain([new]).find(|one| !one.is_valid_at(now)) {
            let (subject, start, end) = (&invalid.subject, invalid.not_before, invalid.not_after);
            let cause = if end < now { format!("expired on {end}") } else { format!("is not valid until {start}") };
            return Err(
                Error::refused(format!("{subject} {cause}")).with_hint("check the clock, or have it signed again")
            );
        }
        let old = credential.certificate();
        check_nothing_lost(old, new)?;
        if let Some(rejection) = rejection {
            return Err(Error::refused(rejection).with_hint("its peers would refuse it; have it signed again"));
        }
        if self.chain == credential.chain && key.is_none() {
            plan.skipped.push(SkippedCertificate::new(leaf, SkipCode::Unchanged, "it is installed already"));
            return Ok(());
        }
        real_paths.check_not_shared(leaf, key.is_some())?;
        if !new.subject.says_the_same(&old.subject) {
            plan.warnings.push(format!("the subject of {leaf} changes from {} to {}", old.subject, new.subject));
        }
        let trust = Trust::Gains(path.signers.last().copied().unwrap_or(&authority.bundle.first));
        let files = credential.replace(disk, &Replacement { chain: &self.chain, key, trust })?;
        plan.changes.push(Change { of: leaf.into(), files });
        plan.new_cas.extend(credential.chain.path_to(&authority.bundle).is_none().then_some(ca));
        Ok(())
    }

    /// `None` when the current key is the right one.
    fn key_to_install(&self, credential: &Credential) -> Result<Option<&PrivateKey>> {
        let wanted = &self.chain.first.public_key;
        wanted.algorithm().map_err(|name| Error::refused(format!("its key is {name}, which is not supported")))?;
        let is_in_place = credential.key.matching().is_some_and(|key| key.public == *wanted);
        match &self.key {
            Some(key) if key.public != *wanted => Err(Error::refused("the key does not match the certificate")
                .with_hint("give the key that `daytwo certs csr` wrote beside this certificate's request")),
            _ if is_in_place => Ok(None),
            Some(key) => Ok(Some(key)),
            None => Err(Error::refused("the certificate does not match the current key")
                .with_hint("give the key that `daytwo certs csr` wrote, with --key")),
        }
    }
}

fn check_nothing_lost(old: &Certificate, new: &Certificate) -> Result<()> {
    if !new.subject.is_same_user(&old.subject) {
        return Err(Error::refused(format!("its CN or O would change, from {} to {}", old.subject, new.subject))
            .with_hint("Kubernetes takes the user and groups from these; have the CA keep the request's subject"));
    }
    if new.is_ca() && !old.is_ca() {
        return Err(Error::refused("it is a CA certificate").with_hint("have it signed with CA:FALSE"));
    }
    let (before, after) = (old.extensions()?, new.extensions()?);
    let (sans, mut usages) = (after.sans(), after.usages());
    // kubeadm sets it on every key, but it means nothing on ECDSA, and careful CAs leave it out.
    if new.public_key.algorithm().is_ok_and(|algorithm| !algorithm.is_rsa()) {
        usages.push("keyEncipherment".into());
    }
    let lost_sans = before.sans().into_iter().filter(|san| !sans.contains(san)).map(|san| format!("the SAN {san}"));
    let lost_usages = before.usages().into_iter().filter(|usage| !usages.contains(usage));
    let lost: Vec<_> = lost_sans.chain(lost_usages.map(|usage| format!("the key usage {usage}"))).collect();
    if lost.is_empty() {
        return Ok(());
    }
    Err(Error::refused(format!("it would lose {}", list(lost)))
        .with_hint("have the CA copy the request's extensions; for openssl, add `-copy_extensions copy`"))
}

/// What a folder of `csr` output holds once the signed certificates have been put beside it.
#[derive(Default)]
pub(crate) struct RequestFolder {
    /// From each `NAME.key`.
    pub(crate) keys: Vec<(Leaf, PrivateKey)>,
    pub(crate) chains: Vec<(PathBuf, Chain)>,
}

impl RequestFolder {
    /// Pairs by public key, so the CA may name its files as it likes. Also gives the requests that are not signed yet.
    pub(crate) fn pair(mut self, tree: &Tree) -> Result<(Vec<SignedCertificate>, Vec<Leaf>)> {
        let mut signed: Vec<(Leaf, PathBuf, Chain)> = Vec::new();
        for (path, chain) in std::mem::take(&mut self.chains) {
            let Some(leaf) = chain.iter().find_map(|one| self.holder_of(&one.public_key, tree)) else {
                if chain.iter().all(Certificate::is_ca) {
                    continue;
                }
                return Err(Error::refused(format!(
                    "{} matches no key in its directory or in the PKI",
                    path.display()
                ))
                .with_hint("put the NAME.key that `daytwo certs csr` wrote beside it, or move it away"));
            };
            match signed.iter_mut().find(|(other, ..)| *other == leaf) {
                None => signed.push((leaf, path, chain)),
                // The same certificate may come both alone and with its intermediates.
                Some((.., held)) if held.iter().any(|one| !one.is_ca() && chain.iter().any(|other| other == one)) => {
                    if chain.rest.len() > held.rest.len() {
                        *held = chain;
                    }
                }
                Some((_, other, _)) => {
                    let message = format!("both {} and {} are for {leaf}", other.display(), path.display());
                    return Err(Error::refused(message).with_hint("move one of them away"));
                }
            }
        }
        signed.sort_by_key(|(leaf, ..)| *leaf);
        let paired = signed.into_iter().map(|(leaf, _, chain)| {
            let fits = |(own, key): &mut (Leaf, PrivateKey)| {
                *own == leaf && chain.iter().any(|one| one.public_key == key.public)
            };
            let key = self.keys.extract_if(.., fits).next().map(|(_, key)| key);
            SignedCertificate::new(leaf, chain, key)
        });
        Ok((paired.collect(), self.keys.into_iter().map(|(leaf, _)| leaf).collect()))
    }

    fn holder_of(&self, public: &PublicKey, tree: &Tree) -> Option<Leaf> {
        let in_place =
            tree.leaves.iter().filter_map(|(leaf, found)| Some((leaf, found.as_ref().ok()?.key.matching()?)));
        let mut keys = self.keys.iter().map(|(leaf, key)| (leaf, key)).chain(in_place);
        keys.find(|(_, key)| key.public == *public).map(|(leaf, _)| *leaf)
    }
}
