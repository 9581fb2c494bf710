//! Decides which leaves to renew, before any key is made or any file is written.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::certificate::{Certificate, Chain, Signature};
use super::config::KubeadmConfig;
use super::credential::{Credential, Replacement, Trust};
use super::disk::{Disk, Fault};
use super::issue::{Identity, Issuer, Lifetime};
use super::key::{KeyAlgorithm, PrivateKey};
use super::layout::{Ca, CertName, Folders, Leaf, Selection};
use super::san::San;
use super::tree::{Change, Tree};
use crate::support::duration::{self, DAY};
use crate::support::text::list;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

pub(crate) const DEFAULT_VALIDITY: Duration = DAY.saturating_mul(365);

pub(crate) struct Request {
    pub(crate) selection: Selection,
    pub(crate) if_expires_within: Option<Duration>,
    pub(crate) validity: Duration,
    pub(crate) key: KeyChoice,
    pub(crate) add_sans: Vec<San>,
    pub(crate) remove_sans: Vec<San>,
    pub(crate) allow_new_ca: bool,
    /// `all` covers a kubelet's certificate that has expired, where this node can sign it.
    pub(crate) with_expired_kubelet: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KeyChoice {
    /// A new key like the old one.
    Alike,
    New(KeyAlgorithm),
    Reuse,
}

impl KeyChoice {
    /// The algorithm of the key to make, or `None` to keep the current one.
    pub(crate) fn for_credential(self, credential: &Credential) -> Result<Option<KeyAlgorithm>> {
        let present = credential.certificate().public_key.algorithm().map_err(|name| {
            Error::refused(format!("its key is {name}, which is not supported"))
                .with_hint("choose a supported algorithm with --key-algorithm")
        });
        match self {
            Self::New(algorithm) => Ok(Some(algorithm)),
            Self::Alike => present.map(Some),
            Self::Reuse if credential.key.matching().is_some() => present.map(|_| None),
            Self::Reuse => Err(Error::refused("its key cannot be reused: it is missing, unreadable or does not match")
                .with_hint("leave out --reuse-key")),
        }
    }
}

/// A new key in the old one's encoding.
pub(crate) fn new_key(credential: &Credential, algorithm: Option<KeyAlgorithm>) -> Result<Option<PrivateKey>> {
    algorithm.map(|algorithm| PrivateKey::generate(algorithm, credential.key.encoding())).transpose()
}

/// A certificate that a run left as it was.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SkippedCertificate {
    /// kubeadm's name for it.
    pub name: String,
    /// Why, in words.
    pub reason: String,
    /// Why, for programs.
    pub code: SkipCode,
}

impl SkippedCertificate {
    pub(crate) fn new(name: impl Into<CertName>, code: SkipCode, reason: impl Into<String>) -> Self {
        Self { name: name.into().to_string(), reason: reason.into(), code }
    }
}

/// The kinds of reason for a [`SkippedCertificate`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SkipCode {
    /// It does not expire within the given time.
    NotDue,
    /// It does not exist.
    Missing,
    /// Its CA's key is not on this node.
    ExternalCa,
    /// Its file cannot be read.
    Unreadable,
    /// A safety check refused it.
    Refused,
    /// A new one would expire no later, usually because its CA expires first.
    NoGain,
    /// The signed certificate is installed already.
    Unchanged,
    /// A code that a newer daytwo wrote. Its reason still holds.
    #[serde(other)]
    Unknown,
}

#[derive(Default)]
pub(crate) struct Plan<'a> {
    pub(crate) jobs: Vec<Job<'a>>,
    /// Leaves that another's job renews, because both live in the same files.
    pub(crate) renewed_with_another: Vec<Leaf>,
    pub(crate) skipped: Vec<SkippedCertificate>,
    /// What should have been renewed and will not be, with the next step where there is one.
    pub(crate) left: Vec<(Leaf, Error)>,
    pub(crate) warnings: Vec<String>,
}

impl Plan<'_> {
    /// It is renewed, or the run will say why not.
    pub(super) fn deals_with(&self, leaf: Leaf) -> bool {
        self.jobs.iter().any(|job| job.leaf == leaf)
            || self.renewed_with_another.contains(&leaf)
            || self.left.iter().any(|(other, _)| *other == leaf)
    }

    /// The CAs that did not issue the leaves which are replaced.
    pub(crate) fn new_cas(&self) -> BTreeSet<Ca> {
        self.jobs.iter().filter(|job| !job.keeps_chain).map(|job| job.leaf.ca()).collect()
    }
}

pub(crate) struct Job<'a> {
    pub(crate) leaf: Leaf,
    pub(crate) lifetime: Lifetime,
    credential: &'a Credential,
    issuer: Issuer<'a>,
    identity: Identity,
    algorithm: Option<KeyAlgorithm>,
    trust: Trust<'a>,
    keeps_chain: bool,
    /// What follows the new certificate in its file.
    intermediates: Vec<Certificate>,
}

impl Job<'_> {
    /// The SANs that `config` asks for and the new certificate will lack. As in kubeadm, a renewal adds none from there.
    pub(crate) fn lacks(&self, config: &KubeadmConfig) -> Vec<San> {
        let own = self.identity.extensions.sans();
        config.sans_of(self.leaf).into_iter().filter(|wanted| !own.iter().any(|san| san.covers(wanted))).collect()
    }

    /// A rotation sees to what kubeconfigs trust by itself.
    pub(super) fn in_rotation(self, cross_signed: Option<Certificate>) -> Self {
        Self { trust: Trust::Stays, intermediates: Vec::from_iter(cross_signed), ..self }
    }

    /// Makes the key and the certificate. This is the slow part, and jobs can run side by side.
    pub(crate) fn run(&self, disk: &dyn Disk) -> Result<Change> {
        let key = new_key(self.credential, self.algorithm)?;
        let mut identity = self.identity.clone();
        key.iter().for_each(|key| identity.extensions.follow_key(&key.public));
        let public = key.as_ref().map_or(&self.credential.certificate().public_key, |key| &key.public);
        let chain =
            Chain { first: self.issuer.issue(identity, public, self.lifetime)?, rest: self.intermediates.clone() };
        let files =
            self.credential.replace(disk, &Replacement { chain: &chain, key: key.as_ref(), trust: self.trust })?;
        Ok(Change { of: self.leaf.into(), files })
    }
}

/// Why one leaf is left alone.
struct Skip {
    code: SkipCode,
    error: Error,
    /// It makes the run incomplete.
    is_failure: bool,
}

impl From<Error> for Skip {
    fn from(error: Error) -> Self {
        Self { code: SkipCode::Refused, error, is_failure: true }
    }
}

impl Request {
    /// What `certs renew` asks for when it is given no flag.
    pub(super) fn of(selection: Selection) -> Self {
        Self {
            selection,
            if_expires_within: None,
            validity: DEFAULT_VALIDITY,
            key: KeyChoice::Alike,
            add_sans: Vec::new(),
            remove_sans: Vec::new(),
            allow_new_ca: false,
            with_expired_kubelet: false,
        }
    }

    pub(crate) fn plan<'a>(&self, tree: &'a Tree, disk: &dyn Disk, now: Timestamp) -> Result<Plan<'a>> {
        let mut plan = Plan::default();
        let real_paths = RealPaths::of(tree, disk);
        let kubelet = tree.credential(Leaf::Kubelet).ok().filter(|_| self.selection == Selection::All);
        let has_expired_kubelet = kubelet.is_some_and(|kubelet| kubelet.certificate().not_after < now);
        let renews_kubelet = has_expired_kubelet && self.with_expired_kubelet && !tree.is_external(Ca::Kubernetes);
        for leaf in tree.selected(&self.selection).into_iter().chain(renews_kubelet.then_some(Leaf::Kubelet)) {
            if plan.jobs.iter().any(|job| real_paths.share_files(job.leaf, leaf)) {
                plan.renewed_with_another.push(leaf);
                continue;
            }
            match self.job(tree, disk, &real_paths, leaf, now) {
                Ok(job) => {
                    plan.warnings.extend(self.warnings(&job, now));
                    plan.jobs.push(job);
                }
                Err(Skip { code, error, .. })
                    if self.selection.names(leaf) && !matches!(code, SkipCode::NotDue | SkipCode::NoGain) =>
                {
                    return Err(error.about(format_args!("cannot renew {leaf}")));
                }
                Err(Skip { code, error, is_failure }) => {
                    plan.skipped.push(SkippedCertificate::new(leaf, code, error.message()));
                    plan.left.extend(is_failure.then_some((leaf, error)));
                }
            }
        }
        // An unattended run shows no table, and a wrong folder would otherwise pass for one with nothing due.
        let is_lost =
            |leaf: &Leaf| matches!(tree.credential(*leaf), Err(Fault::Absent(_))) && !tree.may_lack(*leaf, disk);
        let lost: Vec<_> = tree.selected(&self.selection).into_iter().filter(is_lost).collect();
        plan.warnings.extend((!lost.is_empty()).then(|| format!("missing, so not renewed: {}", list(lost))));
        if has_expired_kubelet && !renews_kubelet {
            let error = Error::incomplete("it has expired, so the kubelet can no longer renew it by itself")
                .with_hint("run `daytwo certs renew kubelet.conf`, then restart the kubelet");
            plan.skipped.push(SkippedCertificate::new(Leaf::Kubelet, SkipCode::Refused, error.message()));
            plan.left.push((Leaf::Kubelet, error));
        }
        Ok(plan)
    }

    fn job<'a>(
        &self,
        tree: &'a Tree,
        disk: &dyn Disk,
        real_paths: &RealPaths,
        leaf: Leaf,
        now: Timestamp,
    ) -> Result<Job<'a>, Skip> {
        let credential = tree.credential(leaf).map_err(|fault| {
            let missing = matches!(fault, Fault::Absent(_));
            let code = if missing { SkipCode::Missing } else { SkipCode::Unreadable };
            Skip { code, error: fault.error(), is_failure: !missing }
        })?;
        let (old, ca) = (credential.certificate(), leaf.ca());
        let (identity, changes_sans) = self.identity(credential)?;
        let by_expiry = self.if_expires_within.filter(|_| !changes_sans);
        if by_expiry.is_some_and(|window| old.not_after > now.after(window)) {
            // Were it the clock that is behind, a renewal now would have expired once that is put right.
            if now < old.not_before {
                let error = Error::refused(format!("it is not valid until {}", old.not_before)).with_hint(format!(
                    "check this machine's clock; if that is right, run `daytwo certs renew {leaf}`"
                ));
                return Err(error.into());
            }
            let left = Duration::from_secs(old.not_after.seconds_since(now).unsigned_abs());
            let error = Error::refused(format!("not due yet: expires in {}", duration::rough(left)));
            return Err(Skip { code: SkipCode::NotDue, error, is_failure: false });
        }
        if tree.is_external(ca) {
            let error = Error::refused(format!("its CA ({ca}) is external: the CA's key is not on this node"))
                .with_hint(format!("run `daytwo certs csr {leaf} --out-dir requests`, and follow what it says"));
            return Err(Skip { code: SkipCode::ExternalCa, error, is_failure: self.if_expires_within.is_some() });
        }
        let authority = tree.authority(ca).map_err(|fault| match fault {
            Fault::Forbidden(_) => fault.error(),
            _ => Error::refused(format!("its CA ({ca}) is unusable: {}", fault.message()))
                .with_hint("restore the CA's certificate from a backup or another control-plane node"),
        })?;
        let issuer = authority.issuer(ca, now)?;
        let keeps_chain = old.signature_by(issuer.certificate) == Signature::Good;
        if !keeps_chain && !self.allow_new_ca {
            let error = Error::refused(format!("its CA ({ca}) did not issue it, so it may belong to another cluster"));
            return Err(error.with_hint("if the CA was replaced on purpose, add --allow-new-ca").into());
        }
        let had = if keeps_chain { old.extensions()?.sans() } else { Vec::new() };
        let gained: Vec<_> = identity.extensions.sans().into_iter().filter(|san| !had.contains(san)).collect();
        authority.check_may_sign(ca, &gained)?;
        let algorithm = self.key.for_credential(credential)?;
        real_paths.check_not_shared(leaf, algorithm.is_some())?;
        // A node's own kubelet keeps its certificate outside the tree.
        if !self.selection.names(leaf) && (leaf != Leaf::Kubelet || tree.folders.is_a_copy()) {
            real_paths.check_inside(leaf, credential, disk)?;
        }
        let trust =
            if self.allow_new_ca { Trust::Becomes(&authority.bundle) } else { Trust::Gains(issuer.certificate) };
        credential.check_replaceable(disk, trust)?;
        let wanted = Lifetime::from(now, self.validity);
        let lifetime = wanted.within(issuer.certificate);
        if by_expiry.is_some() && keeps_chain && lifetime.end <= old.not_after {
            let error = if lifetime == wanted {
                Error::refused("a new one would expire no later than the current one")
                    .with_hint("give a longer --validity")
            } else {
                Error::refused(format!(
                    "a new one would expire no later, because its CA ({ca}) expires on {}",
                    lifetime.end
                ))
                .with_hint(format!("first run `daytwo certs ca extend {ca}`"))
            };
            return Err(Skip { code: SkipCode::NoGain, error, is_failure: true });
        }
        let intermediates = if keeps_chain { credential.chain.rest.clone() } else { Vec::new() };
        Ok(Job { leaf, lifetime, credential, issuer, identity, algorithm, trust, keeps_chain, intermediates })
    }

    /// The old identity with the SAN changes made, and whether they changed anything.
    fn identity(&self, credential: &Credential) -> Result<(Identity, bool)> {
        let mut identity = Identity::of(credential.certificate())?;
        let old = identity.extensions.sans();
        let mut sans = old.clone();
        sans.retain(|san| !self.remove_sans.contains(san));
        for san in &self.add_sans {
            if !sans.contains(san) {
                sans.push(san.clone());
            }
        }
        if sans != old {
            identity.extensions.set_sans(&sans);
        }
        Ok((identity, sans != old))
    }

    fn warnings(&self, job: &Job<'_>, now: Timestamp) -> Vec<String> {
        let (leaf, end) = (job.leaf, job.lifetime.end);
        let old = job.credential.certificate().extensions().unwrap_or_default().sans();
        let absent = self.remove_sans.iter().filter(|san| !old.contains(san));
        let cut = (end < now.after(self.validity))
            .then(|| format!("{leaf} will be valid only until {end}, when its CA ({}) expires", leaf.ca()));
        absent.map(|san| format!("{leaf} has no SAN {san} to remove")).chain(cut).collect()
    }
}

/// Where each certificate and key really is, once links and file references are followed.
pub(super) struct RealPaths {
    folders: Folders,
    leaves: Vec<(Leaf, [PathBuf; 2])>,
    of_cas: Vec<PathBuf>,
}

impl RealPaths {
    pub(super) fn of(tree: &Tree, disk: &dyn Disk) -> Self {
        let readable = tree.leaves.iter().filter_map(|(leaf, credential)| Some((*leaf, credential.as_ref().ok()?)));
        let cas = tree.authorities.keys().map(|ca| ca.files(&tree.folders));
        Self {
            folders: tree.folders.resolved(disk),
            leaves: readable.map(|(leaf, found)| (leaf, found.paths().map(|path| disk.resolve(path)))).collect(),
            of_cas: cas.flat_map(|pair| [pair.certificate, pair.key]).map(|path| disk.resolve(&path)).collect(),
        }
    }

    pub(super) fn share_files(&self, one: Leaf, other: Leaf) -> bool {
        one.ca() == other.ca() && self.get(one).is_some() && self.get(one) == self.get(other)
    }

    /// Replacing a file that another certificate depends on would break that one.
    pub(super) fn check_not_shared(&self, leaf: Leaf, changes_key: bool) -> Result<()> {
        let written = self.get(leaf).into_iter().flatten().take(if changes_key { 2 } else { 1 });
        for path in written {
            let sharer =
                self.leaves.iter().find(|(other, paths)| paths.contains(path) && !self.share_files(leaf, *other));
            if let Some(sharer) = sharer.map(|(other, _)| other.name()).or(self.of_cas.contains(path).then_some("a CA"))
            {
                return Err(Error::refused(format!("it shares {} with {sharer}", path.display()))
                    .with_hint("give each certificate its own files, or keep a shared key with --reuse-key"));
            }
        }
        Ok(())
    }

    /// A copy of a tree still refers to the live files of the original.
    pub(super) fn check_inside(&self, leaf: Leaf, credential: &Credential, disk: &dyn Disk) -> Result<()> {
        match credential.references().find(|path| !self.folders.holds(&disk.resolve(path))) {
            Some(path) => Err(Error::refused(format!(
                "it refers to {}, which is outside the PKI and kubeconfig directories",
                path.display()
            ))
            .with_hint(format!("to change that file, name {leaf} in the command"))),
            None => Ok(()),
        }
    }

    fn get(&self, leaf: Leaf) -> Option<&[PathBuf; 2]> {
        self.leaves.iter().find(|(own, _)| *own == leaf).map(|(_, paths)| paths)
    }
}
