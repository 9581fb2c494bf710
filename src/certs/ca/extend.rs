//! A CA's certificate made again with a later end, and the files in which it takes the old one's place.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::Signer;
use super::rotation::signing_file;
use super::trust::{Swap, TrustStore};
use crate::certs::certificate::Certificate;
use crate::certs::disk::{Disk, FileChange};
use crate::certs::layout::Ca;
use crate::certs::tree::{Change, Tree};
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// The CAs' new certificates.
pub(crate) type Extended = BTreeMap<Ca, Certificate>;

/// None for `all`.
pub(crate) fn parse_names(names: &[String]) -> Result<Vec<Ca>> {
    let as_ca = |signer| match signer {
        Signer::Ca(ca) => Ok(ca),
        Signer::ServiceAccount => Err(Error::usage("sa is a key with no certificate, so it has no end to extend")),
    };
    Signer::parse_names(names)?.into_iter().map(as_ca).collect()
}

/// The new certificate of each of the `named` CAs, or why this tree cannot make it. `all` leaves out an external etcd's.
pub(crate) fn issue(tree: &Tree, named: &[Ca], end: Timestamp) -> BTreeMap<Ca, Result<Certificate>> {
    let own: Vec<_> = tree.authorities.keys().copied().filter(|ca| tree.manages(*ca)).collect();
    let one = |ca: Ca| {
        let issuer = tree.root(ca)?;
        let present = issuer.certificate.not_after;
        match end.cmp(&present) {
            Ordering::Greater => issuer.reissue_itself(end),
            // A second try may come within the same second.
            Ordering::Equal => Ok(issuer.certificate.clone()),
            Ordering::Less => Err(no_later(present, end)),
        }
    };
    let cas = if named.is_empty() { &own } else { named };
    cas.iter().map(|&ca| (ca, one(ca).map_err(|error| error.about(format_args!("cannot extend {ca}"))))).collect()
}

fn no_later(present: Timestamp, end: Timestamp) -> Error {
    Error::refused(format!("it is valid until {present} already, and the new one would end on {end}"))
        .with_hint("give a longer --validity, which counts from now")
}

/// One change for each of the CAs that this tree does not trust in its new form everywhere.
pub(crate) fn plan(tree: &Tree, disk: &dyn Disk, extended: &Extended) -> Result<Vec<Change>> {
    let held = extended.iter().filter(|(ca, _)| tree.holds_ca(**ca));
    let held: Vec<_> = held.map(|(ca, new)| (*ca, new, Swap::to(new))).collect();
    for (ca, new, _) in &held {
        check(tree, *ca, new).map_err(|error| error.about(format_args!("cannot extend {ca}")))?;
    }
    let swaps: Vec<_> = held.iter().map(|(.., swap)| swap.clone()).collect();
    let mut files: BTreeMap<Ca, Vec<FileChange>> = BTreeMap::new();
    for store in TrustStore::all_of(tree, disk, Some(signing_file::path(&tree.folders)))? {
        let is_in_it = |swap: &Swap| store.swapped(std::slice::from_ref(swap)).is_ok_and(|file| file.alters());
        let change = store.swapped(&swaps)?;
        // A bundle of several goes with one of them, since no file may be in two changes.
        let owner = held.iter().find(|(ca, ..)| ca.files(&tree.folders).certificate == store.path);
        if let Some((ca, ..)) = owner.or_else(|| held.iter().find(|(.., swap)| is_in_it(swap))) {
            files.entry(*ca).or_default().push(change);
        }
    }
    files.retain(|_, files| files.iter().any(FileChange::alters));
    Ok(files.into_iter().map(|(ca, files)| Change { of: ca.into(), files }).collect())
}

/// `new` may come from another node, and only the holder of this CA's key can have made one that passes.
fn check(tree: &Tree, ca: Ca, new: &Certificate) -> Result<()> {
    tree.loadable_ca(ca)?;
    // In a rotation, a worker's bundle does not start with the signer.
    let mut bundle = tree.authority(ca).into_iter().flat_map(|authority| authority.bundle.iter());
    let old = bundle.find(|old| new.is_another_form_of(old)).ok_or_else(|| {
        Error::refused("this node has another CA by that name than the node that extended it")
            .with_hint("see `daytwo certs check-expiration --nodes all`")
    })?;
    if new.not_after < old.not_after { Err(no_later(old.not_after, new.not_after)) } else { Ok(()) }
}
