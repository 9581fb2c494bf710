//! The private keys of a rotation: how the new ones are made, and how a node knows that those it is sent are right.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Both, Phase, RotatedCa, Rotation, Side};
use crate::certs::ca::Signer;
use crate::certs::certificate::Signature;
use crate::certs::disk::{Disk, Fault};
use crate::certs::extensions::{Extensions, Purpose};
use crate::certs::issue::{Identity, Issuer, Lifetime};
use crate::certs::key::{KeyAlgorithm, PrivateKey, PublicKey};
use crate::certs::layout::{Ca, Folders, Leaf};
use crate::certs::tree::Tree;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// In PEM. It has no `Debug`, so that it cannot reach a message by accident.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Keys(BTreeMap<Signer, Both<String>>);

/// What `start` was asked for.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct NewKeys {
    /// None for `all`, which leaves out an external etcd's CA.
    pub(crate) signers: Vec<Signer>,
    /// By default that of each old key.
    pub(crate) algorithm: Option<KeyAlgorithm>,
    pub(crate) validity: Duration,
}

impl NewKeys {
    /// Nothing is written.
    pub(crate) fn make(&self, tree: &Tree, disk: &dyn Disk, now: Timestamp) -> Result<(Rotation, Keys)> {
        let (cas, service_account, trusted, switched) = Default::default();
        let mut rotation = Rotation { started: now, phase: Phase::Starting, cas, service_account, trusted, switched };
        let mut keys = Keys::default();
        let is_wanted = |signer: &Signer| match signer {
            Signer::Ca(ca) if self.signers.is_empty() => tree.manages(*ca),
            _ => self.signers.is_empty() || self.signers.contains(signer),
        };
        for signer in Signer::ALL.into_iter().filter(is_wanted) {
            let made = match signer {
                Signer::Ca(ca) => self.for_ca(tree, ca, now).map(|(rotated, keys)| {
                    rotation.cas.insert(ca, rotated);
                    keys
                }),
                Signer::ServiceAccount => service_account_key(disk, &tree.folders).and_then(|old| {
                    let new = self.key_after(&old)?;
                    rotation.service_account = Some(Both { old: old.public.clone(), new: new.public.clone() });
                    Ok(Both { old: old.pem().into(), new: new.pem().into() })
                }),
            };
            keys.0.insert(signer, made.map_err(|error| error.about(format_args!("cannot rotate {signer}")))?);
        }
        Ok((rotation, keys))
    }

    /// Whether `start` with these names means that rotation.
    pub(crate) fn is_made_as(&self, rotation: &Rotation) -> bool {
        let (signers, etcd) = (rotation.signers(), Signer::Ca(Ca::Etcd));
        let is_all = Signer::ALL.iter().all(|signer| *signer == etcd || signers.contains(signer));
        self.signers == signers || (self.signers.is_empty() && is_all)
    }

    fn for_ca(&self, tree: &Tree, ca: Ca, now: Timestamp) -> Result<(RotatedCa, Both<String>)> {
        let issuer @ Issuer { certificate: old, key: old_key } = tree.root(ca)?;
        if !old.is_valid_at(now) {
            return Err(Error::refused(format!("it is valid only from {} to {}", old.not_before, old.not_after))
                .with_hint(format!(
                    "if it has expired, first run `daytwo certs ca extend {ca} --nodes all --restart`"
                )));
        }
        let has_its_key = |other: &Ca| tree.loadable_ca(*other).is_ok_and(|it| it.public_key == old.public_key);
        if let Some(twin) = Ca::ALL.into_iter().filter(|other| *other != ca).find(has_its_key) {
            return Err(Error::refused(format!("{twin} has the same key, so the two cannot be told apart")));
        }
        let key = self.key_after(old_key)?;
        // With a subject of its own, no verifier can take one for the other.
        let subject = old.subject.rotated_on(now);
        let identity = Identity { subject, extensions: old.extensions()?.for_successor(&key.public) };
        let lifetime = Lifetime::from(now, self.validity);
        let below = [Extensions::for_leaf(&[Purpose::Server], &[]), identity.extensions.clone()];
        if let Some(cause) = old.extensions()?.forbids_issuing(&below) {
            return Err(Error::refused(format!("it cannot cross-sign its successor, since it {cause}")));
        }
        // It is not cut at the old CA's end, since that may yet be extended.
        let cross_signed = issuer.issue(identity.clone().naming_its_issuer(), &key.public, lifetime)?;
        let roots = Both { old: old.clone(), new: identity.self_sign(&key, lifetime)? };
        Ok((RotatedCa { roots, cross_signed }, Both { old: old_key.pem().into(), new: key.pem().into() }))
    }

    fn key_after(&self, old: &PrivateKey) -> Result<PrivateKey> {
        let alike = old.public.algorithm().map_err(|name| {
            Error::refused(format!("its key is {name}, which is not supported"))
                .with_hint("choose a supported algorithm with --key-algorithm")
        });
        PrivateKey::generate(self.algorithm.map_or(alike, Ok)?, old.encoding)
    }
}

impl Keys {
    /// Only one who has the old keys can pass this, so no other node can slip its own CA in.
    pub(crate) fn check(&self, rotation: &Rotation) -> Result<()> {
        let matches = |signer, public: [&PublicKey; 2]| {
            let found = [Side::Old, Side::New].map(|side| self.get(signer, side).ok().map(|key| key.public));
            found == public.map(|key| Some(key.clone()))
        };
        let is_sound = |(ca, RotatedCa { roots, cross_signed }): (&Ca, &RotatedCa)| {
            matches(Signer::Ca(*ca), [&roots.old.public_key, &roots.new.public_key])
                && cross_signed.public_key == roots.new.public_key
                && cross_signed.signature_by(&roots.old) == Signature::Good
        };
        let is_whole = rotation.cas.iter().all(is_sound)
            && rotation.service_account.iter().all(|keys| matches(Signer::ServiceAccount, [&keys.old, &keys.new]));
        is_whole.then_some(()).ok_or_else(|| Error::refused("the rotation's keys do not match its certificates"))
    }

    pub(super) fn get(&self, signer: Signer, side: Side) -> Result<PrivateKey> {
        let key = self.0.get(&signer).and_then(|both| PrivateKey::read(both.get(side).as_bytes()).ok());
        key.ok_or_else(|| Error::failed(format!("this node was not given the {} key of {signer}", side.name())))
    }
}

pub(super) fn service_account_key(disk: &dyn Disk, folders: &Folders) -> Result<PrivateKey> {
    let [path, _] = folders.service_account_keys();
    let file = disk.read(&path).map_err(|fault| fault.error())?;
    PrivateKey::read(&file.bytes).map_err(|fault| Fault::damaged(&path, fault).error())
}

/// A node that runs an API server signs tokens.
pub(super) fn signs_tokens(tree: &Tree) -> bool {
    tree.leaves.contains_key(&Leaf::ApiServer)
}
