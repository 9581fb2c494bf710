//! The sites of stretched pools, where CRUSH links an OSD under more than one.
//!
//! Which of them Ceph counts depends on the pool's rule. Taken as one site, they can never pass for two.

use std::collections::BTreeSet;

use super::tree::Tree;
use crate::storage::osd::{Osd, OsdMap, Pool};

/// Gives the sites that share an OSD one name, in the OSDs' locations and in the pools.
pub(super) fn join_linked(map: &mut OsdMap, tree: &Tree) {
    let kinds: BTreeSet<_> = map.pools.iter().filter_map(|pool| Some(pool.stretch.as_ref()?.across.clone())).collect();
    for kind in kinds {
        let sites_of = |osd: &Osd| tree.around(osd.id).filter(|(it, _)| *it == kind).map(|(_, name)| name).collect();
        let sites_of_osds: BTreeSet<BTreeSet<_>> = map.osds.iter().map(sites_of).collect();
        for linked in linked_groups(&sites_of_osds) {
            let name = Vec::from_iter(linked.iter().copied()).join("+");
            let sites = map.osds.iter_mut().filter_map(|osd| osd.location.get_mut(&kind));
            sites.filter(|site| linked.contains(site.as_str())).for_each(|site| site.clone_from(&name));

            // A copy in the joined site is surely in the mandatory one only if that holds all its OSDs.
            let holds_all = |site: &str| {
                linked.contains(site) && sites_of_osds.iter().all(|it| it.contains(site) || it.is_disjoint(&linked))
            };
            let mandatory = map.pools.iter_mut().filter_map(|pool| mandatory_site(pool, &kind));
            mandatory.filter(|site| holds_all(site)).for_each(|site| site.clone_from(&name));
        }
    }
}

/// The sites that are connected by shared OSDs, directly or through other sites.
fn linked_groups<'t>(sites_of_osds: &BTreeSet<BTreeSet<&'t str>>) -> Vec<BTreeSet<&'t str>> {
    let mut groups: Vec<BTreeSet<_>> = Vec::new();
    for sites in sites_of_osds.iter().filter(|sites| sites.len() > 1) {
        let touched = groups.extract_if(.., |group| !group.is_disjoint(sites));
        let joined = touched.flatten().chain(sites.iter().copied()).collect();
        groups.push(joined);
    }
    groups
}

fn mandatory_site<'p>(pool: &'p mut Pool, kind: &str) -> Option<&'p mut String> {
    pool.stretch.as_mut().filter(|stretch| stretch.across == kind)?.mandatory_site.as_mut()
}
