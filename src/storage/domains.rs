//! Failure domains: the CRUSH buckets whose OSDs hold no two copies of one PG.

use std::collections::{BTreeMap, BTreeSet};

use super::osd::{FailureDomain, Osd, OsdId, OsdMap, Pool};
use super::placement::Placement;

/// A root is a whole hierarchy, and no failure domain however few copies it holds.
const ROOT: &str = "root";

/// The OSDs of each host, in order of ID.
pub(super) type Hosts<'a> = BTreeMap<&'a str, Vec<&'a Osd>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Bucket<'a> {
    pub(crate) kind: &'a str,
    pub(crate) name: &'a str,
}

impl<'a> Bucket<'a> {
    pub(super) fn all_around(osd: &'a Osd) -> impl Iterator<Item = Self> {
        osd.location.iter().filter(|(kind, _)| *kind != ROOT).map(|(kind, name)| Self { kind, name })
    }
}

/// The failure domains that span hosts. The PGs show them, so no CRUSH rule has to be understood.
pub(super) struct WideDomains<'a> {
    /// The hosts of each, by their first OSD.
    hosts: BTreeMap<Bucket<'a>, BTreeMap<OsdId, &'a str>>,
}

impl<'a> WideDomains<'a> {
    pub(super) fn new(map: &'a OsdMap, hosts: &Hosts<'a>, placement: &Placement, unplaced: &[&Pool]) -> Self {
        let mut buckets = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (host, osds) in hosts {
            let Some(first) = osds.first().filter(|first| osds.iter().all(|osd| osd.location == first.location)) else {
                continue;
            };
            for bucket in Bucket::all_around(first) {
                buckets.entry(bucket).or_default().insert(first.id, *host);
            }
        }
        buckets.retain(|_, members| {
            let osds = || members.values().filter_map(|host| hosts.get(host)).flatten();
            let is_in_one_domain =
                |pool: &&Pool| osds().map(|osd| Domain::of(osd, pool)).collect::<BTreeSet<_>>().len() == 1;
            members.len() > 1 && !map.pools.is_empty() && unplaced.iter().all(is_in_one_domain)
        });
        for pg in placement.all() {
            if buckets.is_empty() {
                break;
            }
            let mut around: Vec<_> = pg.osds().filter_map(|id| map.osd(id)).flat_map(Bucket::all_around).collect();
            around.sort_unstable();
            for pair in around.windows(2).filter(|pair| pair[0] == pair[1]) {
                buckets.remove(&pair[0]);
            }
        }
        Self { hosts: buckets }
    }

    pub(super) fn widest_around(&self, osd: &'a Osd) -> Option<Bucket<'a>> {
        let sized = Bucket::all_around(osd).filter_map(|bucket| Some((self.hosts.get(&bucket)?.len(), bucket)));
        sized.max().map(|(_, bucket)| bucket)
    }

    /// Its other hosts, from the one that follows the host whose first OSD is `start`.
    pub(super) fn hosts_after(&self, bucket: Bucket<'a>, start: OsdId) -> impl Iterator<Item = &'a str> {
        let rotated =
            self.hosts.get(&bucket).into_iter().flat_map(move |hosts| hosts.range(start..).chain(hosts.range(..start)));
        rotated.filter(move |(first, _)| **first != start).map(|(_, host)| *host)
    }
}

/// The failure domain of an OSD in a pool whose PGs are not known, where only the pool's word tells.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Domain<'a> {
    Osd(OsdId),
    /// Also for a host whose larger bucket is not recorded.
    Host(&'a str),
    Bucket(&'a str),
}

impl<'a> Domain<'a> {
    fn of(osd: &'a Osd, pool: &Pool) -> Self {
        match pool.failure_domain {
            Some(FailureDomain::Osd) => Self::Osd(osd.id),
            kind => kind
                .and_then(|kind| osd.location.get(kind.name()))
                .map_or(Self::Host(&osd.host), |name| Self::Bucket(name)),
        }
    }
}

/// The failure domains of such a pool among some OSDs. The worst is assumed: any of them may share a PG.
#[derive(Default)]
pub(super) struct Spread<'a> {
    all: BTreeSet<Domain<'a>>,
    with_a_down_osd: BTreeSet<Domain<'a>>,
}

impl<'a> Spread<'a> {
    pub(super) fn add(&mut self, osd: &'a Osd, pool: &Pool) {
        self.all.insert(Domain::of(osd, pool));
        self.with_a_down_osd.extend((!osd.serves()).then(|| Domain::of(osd, pool)));
    }

    pub(super) fn domains(&self) -> usize {
        self.all.len()
    }

    /// The fewest that are left of `copies` now, or with `stopping` down too.
    pub(super) fn fewest_of(&self, copies: usize, pool: &Pool, stopping: &[&'a Osd]) -> usize {
        let stopping = stopping.iter().map(|osd| Domain::of(osd, pool));
        let more: BTreeSet<_> =
            stopping.filter(|it| self.all.contains(it) && !self.with_a_down_osd.contains(it)).collect();
        copies.min(self.domains()).saturating_sub(self.with_a_down_osd.len() + more.len())
    }
}
