//! What every node of a cluster must agree on, and what no single node can therefore check.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::certificate::{Certificate, Chain, sha256_hex};
use super::check::service_account::public_keys;
use super::disk::Disk;
use super::key::PublicKey;
use super::layout::{Ca, Folders};
use crate::support::duration;
use crate::support::severity::Severity;
use crate::support::text::list_some;
use crate::{Error, Result};

const MOST_SKEW: i64 = 60;

/// Digests of a node's CAs and service-account keys. Nothing in it is secret.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SharedKeys {
    cas: BTreeMap<Ca, Bundle>,
    service_account: Option<Bundle>,
}

/// A file of certificates or public keys.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Bundle {
    keys: BTreeSet<String>,
    certificates: BTreeSet<String>,
}

/// Something that differs between nodes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Difference {
    pub(crate) code: DifferenceCode,
    pub(crate) message: String,
    pub(crate) status: Severity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum DifferenceCode {
    CaDiffers,
    SaDiffers,
    ClockSkew,
}

impl SharedKeys {
    /// A file that cannot be read is left out: the node's own check reports it.
    pub(crate) fn read(disk: &dyn Disk, folders: &Folders) -> Self {
        let ca = |ca: Ca| {
            let chain = Chain::read(&disk.read(&ca.files(folders).certificate).ok()?.bytes).ok()?;
            Some((ca, Bundle::of(chain.iter())))
        };
        let [_, public] = folders.service_account_keys();
        let service_account = public_keys(disk, &public)
            .ok()
            .map(|keys| Bundle { keys: keys.iter().map(key_digest).collect(), certificates: BTreeSet::new() });
        Self { cas: Ca::ALL.into_iter().filter_map(ca).collect(), service_account }
    }

    pub(crate) fn has_cluster_ca(&self) -> bool {
        self.cas.contains_key(&Ca::Kubernetes)
    }

    pub(crate) fn shares_ca_with(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|keys| keys.cas.get(&Ca::Kubernetes));
        own.zip(other).is_some_and(|(own, other)| own.shares_a_key_with(other))
    }
}

impl Bundle {
    pub(crate) fn of<'a>(certificates: impl IntoIterator<Item = &'a Certificate>) -> Self {
        let digests = certificates.into_iter().map(|one| (key_digest(&one.public_key), one.fingerprint()));
        let (keys, certificates) = digests.unzip();
        Self { keys, certificates }
    }

    fn shares_a_key_with(&self, other: &Self) -> bool {
        !self.keys.is_disjoint(&other.keys)
    }
}

fn key_digest(key: &PublicKey) -> String {
    sha256_hex(key.der())
}

/// Keys that are not the same on all the nodes that have them.
pub(crate) fn different_keys(nodes: &[(&str, &SharedKeys)]) -> Vec<Difference> {
    let cas = Ca::ALL.map(|ca| (ca.name(), DifferenceCode::CaDiffers, group(nodes, |keys| keys.cas.get(&ca))));
    let sa = ("sa", DifferenceCode::SaDiffers, group(nodes, |keys| keys.service_account.as_ref()));
    let differ = |(name, code, groups): (_, _, Vec<(&Bundle, Vec<&str>)>)| {
        let ((usual, most), rest) = groups.split_first().filter(|(_, rest)| !rest.is_empty())?;
        let (status, how) = match rest.iter().all(|(bundle, _)| bundle.shares_a_key_with(usual)) {
            true => (Severity::Warning, "they share a key, as in a change that has not reached every node"),
            false => (Severity::Critical, "they have different keys, so what one signs the other refuses"),
        };
        let others = list_some(rest.iter().flat_map(|(_, names)| names));
        Some(Difference {
            code,
            status,
            message: format!("{name} on {others} is not that on {}: {how}", list_some(most)),
        })
    };
    cas.into_iter().chain([sa]).filter_map(differ).collect()
}

/// `offsets` are each node's clock less one common clock, in seconds.
pub(crate) fn different_clocks(offsets: &[(&str, i64)]) -> Option<Difference> {
    let (behind, least) = offsets.iter().min_by_key(|(_, offset)| *offset)?;
    let (ahead, most) = offsets.iter().max_by_key(|(_, offset)| *offset)?;
    let apart = Some(most.saturating_sub(*least)).filter(|apart| *apart > MOST_SKEW)?;
    let message = format!(
        "the clock of {ahead} is {} ahead of that of {behind}, so they disagree on which certificates are valid",
        duration::exact(Duration::from_secs(apart.unsigned_abs()))
    );
    Some(Difference { code: DifferenceCode::ClockSkew, status: Severity::Warning, message })
}

/// Refuses the hosts that share no CA key with most of the others, or with the `expected` CA and where that is from.
pub(crate) fn check_one_cluster(nodes: &[(&str, &SharedKeys)], expected: Option<(&Bundle, &str)>) -> Result<()> {
    // A host of an external etcd has only the second.
    for ca in [Ca::Kubernetes, Ca::Etcd] {
        let groups = group(nodes, |keys| keys.cas.get(&ca));
        let by_majority = groups.first().map(|(bundle, names)| (*bundle, list_some(names)));
        let by_kubeconfig = expected.filter(|_| ca == Ca::Kubernetes).map(|(bundle, source)| (bundle, source.into()));
        let Some((usual, source)) = by_kubeconfig.or(by_majority) else { continue };
        let is_judged = |keys: &SharedKeys| ca == Ca::Kubernetes || !keys.cas.contains_key(&Ca::Kubernetes);
        let is_foreign = |keys: &SharedKeys| keys.cas.get(&ca).is_some_and(|own| !own.shares_a_key_with(usual));
        let foreign: Vec<_> = nodes.iter().filter(|(_, keys)| is_judged(keys) && is_foreign(keys)).collect();
        if !foreign.is_empty() {
            let names = list_some(foreign.iter().map(|(name, _)| name));
            return Err(Error::refused(format!("another cluster has {names}: the {ca} there is not that of {source}"))
                .with_hint("check the names, and where ssh's configuration leads them"));
        }
    }
    Ok(())
}

/// The largest group comes first, and of two as large the one with the earlier node.
fn group<'a>(
    nodes: &[(&'a str, &'a SharedKeys)],
    bundle_of: impl Fn(&'a SharedKeys) -> Option<&'a Bundle>,
) -> Vec<(&'a Bundle, Vec<&'a str>)> {
    let mut groups = indexmap::IndexMap::<_, (_, Vec<_>)>::new();
    for (name, bundle) in nodes.iter().filter_map(|(name, keys)| Some((*name, bundle_of(keys)?))) {
        groups.entry((&bundle.keys, &bundle.certificates)).or_insert((bundle, Vec::new())).1.push(name);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|(_, names)| Reverse(names.len()));
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One letter for each certificate. Its key is the same letter in lower case.
    fn bundle(letters: &str) -> Bundle {
        let each = |text: &str| text.chars().map(String::from).collect();
        Bundle { keys: each(&letters.to_lowercase()), certificates: each(letters) }
    }

    fn keys(cas: &[(Ca, &str)]) -> SharedKeys {
        SharedKeys { cas: cas.iter().map(|(ca, letters)| (*ca, bundle(letters))).collect(), service_account: None }
    }

    #[test]
    fn another_key_is_critical_and_another_certificate_for_the_same_key_a_warning() {
        let found = |other| {
            let [usual, other] = ["a", other].map(|letters| keys(&[(Ca::Kubernetes, letters)]));
            different_keys(&[("cp1", &other), ("cp2", &usual), ("w1", &usual), ("etcd1", &keys(&[]))])
        };
        assert_eq!(found("a"), []);
        assert_eq!(
            ["A", "ab", "b"].map(|it| found(it)[0].status),
            [Severity::Warning, Severity::Warning, Severity::Critical]
        );
        assert!(found("b")[0].message.starts_with("ca on cp1 is not that on cp2, w1: "));
    }

    #[test]
    fn clocks_may_be_a_minute_apart() {
        assert_eq!(different_clocks(&[("cp1", 500), ("cp2", 560)]), None);
        let found = different_clocks(&[("cp1", 31), ("cp2", 0), ("w1", -30)]).unwrap();
        assert!(found.message.starts_with("the clock of cp1 is 1m1s ahead of that of w1"), "{found:?}");
        assert!(different_clocks(&[("cp1", i64::MAX), ("cp2", i64::MIN)]).is_some());
    }

    fn refusal(nodes: &[(&str, &SharedKeys)], expected: Option<(&Bundle, &str)>) -> Option<String> {
        check_one_cluster(nodes, expected).err().map(|error| error.message().into())
    }

    #[test]
    fn a_host_of_another_cluster_is_named() {
        let (ours, theirs) = (keys(&[(Ca::Kubernetes, "a"), (Ca::Etcd, "e")]), keys(&[(Ca::Kubernetes, "b")]));
        assert_eq!(refusal(&[("cp1", &ours), ("w1", &keys(&[(Ca::Kubernetes, "ba")]))], None), None);
        let mixed = [("cp1", &ours), ("w1", &theirs)];
        assert_eq!(refusal(&mixed, None).unwrap(), "another cluster has w1: the ca there is not that of cp1");
        assert!(refusal(&mixed, Some((&bundle("b"), "prod.conf"))).unwrap().contains("has cp1: the ca there"));
        assert!(refusal(&[("cp1", &ours), ("etcd1", &keys(&[(Ca::Etcd, "f")]))], None).unwrap().contains("has etcd1"));
    }
}
