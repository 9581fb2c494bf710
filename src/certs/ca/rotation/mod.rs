//! Replacing signing keys while the cluster serves.
//!
//! A rotation is a list of [passes](Pass), and each reaches every node before the next begins. What a pass has left to
//! do on a node is read from that node's files, so any of them can be run again.

pub(crate) mod blockers;
mod keys;
mod node;
mod preconditions;
mod runbook;
pub(super) mod signing_file;
mod writes;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) use self::keys::{Keys, NewKeys};
pub(crate) use self::node::{Holder, Task};
pub(crate) use self::runbook::{Command, Pass, Phase, Stage, Step};
pub(crate) use self::writes::Supplies;
use super::Signer;
use super::trust::Swap;
use crate::certs::certificate::{Certificate, Chain, Signature};
use crate::certs::check::service_account::public_keys;
use crate::certs::disk::Disk;
use crate::certs::key::PublicKey;
use crate::certs::layout::Ca;
use crate::certs::tree::Tree;
use crate::support::text::list;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// What every node knows of a rotation. Nothing in it is secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Rotation {
    pub(crate) started: Timestamp,
    pub(crate) phase: Phase,
    pub(crate) cas: BTreeMap<Ca, RotatedCa>,
    pub(crate) service_account: Option<Both<PublicKey>>,
    /// From when every new pod has been given both CAs.
    pub(crate) trusted: Option<Timestamp>,
    /// From when every new token has been signed by the new key.
    pub(crate) switched: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RotatedCa {
    pub(crate) roots: Both<Certificate>,
    /// The new CA as the old one signed it, for clients that know only the old.
    pub(crate) cross_signed: Certificate,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Both<T> {
    pub(crate) old: T,
    pub(crate) new: T,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Side {
    Old,
    New,
}

/// Which of the two keys are trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Trusted {
    Both,
    Only(Side),
}

impl Rotation {
    pub(crate) fn signers(&self) -> Vec<Signer> {
        let cas = self.cas.keys().copied().map(Signer::Ca);
        cas.chain(self.service_account.as_ref().map(|_| Signer::ServiceAccount)).collect()
    }

    /// The one that the control-plane nodes have recorded, as far as it has come on any of them.
    pub(crate) fn among<'a>(records: impl IntoIterator<Item = (&'a str, &'a Self)>) -> Result<Option<Self>> {
        let records: Vec<_> = records.into_iter().collect();
        let Some((name, latest)) = records.iter().max_by_key(|(_, rotation)| rotation.phase) else { return Ok(None) };
        match records.iter().find(|(_, other)| !other.has_the_keys_of(latest)) {
            None => Ok(Some((*latest).clone())),
            Some((other_name, other)) => Err(Error::refused(format!(
                "{name} is in the rotation of {}, and {other_name} in another, of {}",
                latest.started, other.started
            ))
            .with_hint("on the node that was away for a whole rotation, delete .daytwo/rotation.json")),
        }
    }

    pub(crate) fn has_the_keys_of(&self, other: &Self) -> bool {
        let keys = |rotation: &Self| Vec::from_iter(rotation.cas.values().map(|ca| ca.swap(Trusted::Both).keys));
        (keys(self), &self.service_account) == (keys(other), &other.service_account)
    }

    /// Takes `root` for one of its own that has been extended since, so that no step undoes that.
    pub(crate) fn follow_extension(&mut self, root: &Certificate) {
        for own in self.cas.values_mut().flat_map(|ca| [&mut ca.roots.old, &mut ca.roots.new]) {
            if root.not_after > own.not_after && root.is_another_form_of(own) {
                *own = root.clone();
            }
        }
    }

    /// `kubeadm reset` leaves a node's record, which must not revive a rotation when that node joins again. A record
    /// counts only while the node trusts what its phase says.
    pub(crate) fn is_left_over_in(&self, tree: &Tree, disk: &dyn Disk) -> bool {
        let trusted = match self.phase {
            Phase::Starting | Phase::Aborting => Trusted::Only(Side::Old),
            Phase::Finishing => Trusted::Only(Side::New),
            _ => Trusted::Both,
        };
        let lacks_ca = |(ca, rotated): (&Ca, &RotatedCa)| {
            let is_in = |own: &Chain, root: &Certificate| own.iter().any(|it| it.public_key == root.public_key);
            tree.authority(*ca)
                .is_ok_and(|own| !trusted.of(&rotated.roots).into_iter().all(|root| is_in(&own.bundle, root)))
        };
        let [_, public] = tree.folders.service_account_keys();
        let lacks_key = |keys| {
            public_keys(disk, &public).is_ok_and(|own| !trusted.of(keys).into_iter().all(|key| own.contains(key)))
        };
        self.cas.iter().any(lacks_ca) || self.service_account.as_ref().is_some_and(lacks_key)
    }

    /// An abort would leave the cluster on a CA that can sign nothing.
    pub(crate) fn check_can_go_back(&self, now: Timestamp) -> Result<()> {
        let expired = self.cas.iter().find(|(_, ca)| ca.roots.old.not_after < now && self.phase != Phase::Aborting);
        let Some((name, ca)) = expired else { return Ok(()) };
        let error = Error::refused(format!("the old {name} expired on {}", ca.roots.old.not_after));
        Err(error.with_hint(match self.phase {
            Phase::Switching | Phase::Switched => {
                format!("go on instead, with `daytwo certs ca rotate {}`", self.phase.next().name())
            }
            _ => format!("first run `daytwo certs ca extend {name} --nodes all --restart`"),
        }))
    }

    /// A phase is never entered twice, so a command that is run again moves no date.
    pub(crate) fn enter(&mut self, phase: Phase, now: Timestamp) {
        match phase {
            _ if phase <= self.phase => return,
            Phase::Trusted => self.trusted = Some(now),
            Phase::Switched => self.switched = Some(now),
            _ => {}
        }
        self.phase = phase;
    }

    pub(crate) fn swaps(&self, trusted: Trusted) -> Vec<Swap> {
        self.cas.values().map(|ca| ca.swap(trusted)).collect()
    }

    /// Whether one of the CAs on that side signed it.
    pub(crate) fn has_signed(&self, side: Side, certificate: &Certificate) -> bool {
        self.cas.values().any(|ca| certificate.signature_by(ca.roots.get(side)) == Signature::Good)
    }

    /// For those who must wait for its end.
    pub(crate) fn describe(&self) -> String {
        format!("a rotation of {} has been under way since {}", list(self.signers()), self.started)
    }
}

impl RotatedCa {
    fn swap(&self, trusted: Trusted) -> Swap {
        let keys = [&self.roots.old, &self.roots.new].map(|root| root.public_key.clone()).into();
        Swap { keys, by: trusted.of(&self.roots).into_iter().cloned().collect(), in_order: false }
    }
}

impl<T> Both<T> {
    pub(crate) fn get(&self, side: Side) -> &T {
        if side == Side::Old { &self.old } else { &self.new }
    }
}

impl Side {
    pub(crate) fn other(self) -> Self {
        if self == Self::Old { Self::New } else { Self::Old }
    }

    pub(crate) fn name(self) -> &'static str {
        if self == Self::Old { "old" } else { "new" }
    }
}

impl Trusted {
    fn of<T>(self, both: &Both<T>) -> Vec<&T> {
        match self {
            Self::Both => vec![&both.old, &both.new],
            Self::Only(side) => vec![both.get(side)],
        }
    }
}
