//! The layouts that an inventory may not describe, because a rehearsal on them would be wrong.

use std::collections::{BTreeMap, BTreeSet};

use super::domains::Bucket;
use super::osd::{Osd, Pool};

/// Types of bucket that never hold more than one of those in `WIDE`. Clusters nest the others as they like.
const NARROW: [&str; 3] = ["chassis", "rack", "row"];
const WIDE: [&str; 4] = ["room", "datacenter", "zone", "region"];

/// In CRUSH a name stands for one bucket, so two racks `r1` would be taken for one failure domain.
/// Only the buckets around `located` are judged: a real cluster may link others in any way.
pub(super) fn check_nesting<'a>(osds: &'a [Osd], located: impl Iterator<Item = &'a Osd>) -> Result<(), String> {
    // For each bucket and other type: the buckets of that type with which it shares an OSD.
    let mut overlaps = BTreeMap::<_, BTreeSet<_>>::new();
    for (bucket, other) in osds.iter().flat_map(pairs_around) {
        overlaps.entry((bucket, other.kind)).or_default().insert(other.name);
    }
    let several = |bucket, kind| overlaps.get(&(bucket, kind)).filter(|names| names.len() > 1);
    for (one, other) in located.flat_map(pairs_around) {
        let (inner, outer) =
            if WIDE.contains(&one.kind) && !WIDE.contains(&other.kind) { (other, one) } else { (one, other) };
        let Some(names) = several(inner, outer.kind) else { continue };
        let must_be_inside = NARROW.contains(&inner.kind) && WIDE.contains(&outer.kind);
        if must_be_inside || several(outer, inner.kind).is_some() {
            let places: Vec<_> = names.iter().take(2).map(|name| format!("{} {name}", outer.kind)).collect();
            let Bucket { kind, name } = inner;
            return Err(format!("{kind} {name} is in {}; give each {kind} a name of its own", places.join(" and in ")));
        }
    }
    Ok(())
}

fn pairs_around(osd: &Osd) -> impl Iterator<Item = (Bucket<'_>, Bucket<'_>)> {
    let pairs = Bucket::all_around(osd).flat_map(move |one| Bucket::all_around(osd).map(move |other| (one, other)));
    pairs.filter(|(one, other)| one != other)
}

pub(super) fn check_sites(pool: &Pool, has_pgs: bool, osds: &[Osd]) -> Result<(), String> {
    // The OSDs may follow in another inventory.
    let Some(stretch) = pool.stretch.as_ref().filter(|_| !osds.is_empty()) else { return Ok(()) };
    let (Pool { name, size, .. }, kind) = (pool, &stretch.across);
    let sites: BTreeSet<_> = osds.iter().filter_map(|osd| osd.bucket(kind)).collect();
    if sites.is_empty() {
        return Err(format!(
            "pool {name} is stretched across {kind}, but no OSD's location has a {kind}; correct stretch.across or add the locations"
        ));
    }
    if let Some(site) = stretch.mandatory_site.as_deref().filter(|site| !sites.contains(site)) {
        return Err(format!(
            "pool {name} needs a copy in {kind} {site}, but no OSD is there; correct stretch.mandatorySite"
        ));
    }
    if !has_pgs && size % sites.len() != 0 {
        return Err(format!(
            "pool {name} has size {size}, which {} sites cannot share equally; list its pgs",
            sites.len()
        ));
    }
    Ok(())
}
