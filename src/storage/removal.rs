//! The guard that keeps a node while the storage needs it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::layout::Layout;
use super::osd::{Osd, OsdId, names, short_forms};
use super::placement::Pg;
use crate::support::text::{count, list};
use crate::{Error, Result};

/// A node that is to go, and has OSDs.
pub(crate) struct Host<'a> {
    pub(crate) name: &'a str,
    pub(crate) osds: Vec<&'a Osd>,
}

/// Those of `hostnames` that have any of `osds`. No name has to look at every OSD.
pub(crate) fn hosts<'a>(osds: &'a [Osd], hostnames: &[&'a str]) -> Vec<Host<'a>> {
    let forms = |name: &str| short_forms(name).into_iter().chain([name.to_ascii_lowercase()]);
    let mut by_form = HashMap::<_, Vec<_>>::new();
    for osd in osds {
        for form in forms(&osd.host).chain(forms(osd.reported_hostname())) {
            by_form.entry(form).or_default().push(osd);
        }
    }
    let host = |name: &&'a str| {
        let alike = forms(name).filter_map(|form| by_form.get(&form)).flatten();
        let own: BTreeMap<_, _> = alike.filter(|osd| osd.is_on(name)).map(|osd| (osd.id, *osd)).collect();
        (!own.is_empty()).then(|| Host { name, osds: own.into_values().collect() })
    };
    hostnames.iter().filter_map(host).collect()
}

pub(crate) fn check(layout: &Layout<'_>, hosts: &[Host<'_>]) -> Result<()> {
    let is_degraded = |pg: &&Pg| layout.pool_of(pg).is_some_and(|pool| pg.acting.len() < pool.size);
    let stalest_degraded =
        layout.placement.all().iter().filter(is_degraded).min_by_key(|pg| pg.epoch.unwrap_or(u32::MAX));
    hosts.iter().try_for_each(|host| host.check(layout, stalest_degraded))
}

/// For a record with no placement, which cannot show that an OSD is empty.
pub(crate) fn check_unplaced(hosts: &[Host<'_>]) -> Result<()> {
    let Some(host) = hosts.first() else { return Ok(()) };
    Err(Error::refused(format!("node {} has {}, which may hold data", host.name, names(&host.those(|_| true))))
        .with_hint("once their data is elsewhere, add --ignore-storage"))
}

impl Host<'_> {
    fn check(&self, layout: &Layout<'_>, stalest_degraded: Option<&Pg>) -> Result<()> {
        let refuse = |ids: Vec<OsdId>, why: &str| {
            if ids.is_empty() {
                return Ok(());
            }
            let out = list(&ids).replace(',', "");
            Err(Error::refused(format!("node {} has {}, {why}", self.name, names(&ids))).with_hint(format!(
                "run `ceph osd out {out}` and wait until the PGs are active+clean, or add --ignore-storage"
            )))
        };
        if layout.placement.unknown() > 0 || !layout.unplaced().is_empty() {
            return refuse(self.those(|_| true), "and it is not known which PGs they hold");
        }
        let mapped = self.osds.iter().flat_map(|osd| layout.placement.on(osd.id));
        let mapped: BTreeSet<_> = mapped.map(|pg| (pg.pool, pg.number)).collect();
        let holders = self.those(|osd| layout.placement.on(osd.id).next().is_some());
        refuse(holders, &format!("with {} mapped there", count(mapped.len(), "PG")))?;
        let Some(degraded) = stalest_degraded else { return Ok(()) };
        // A down OSD drops out of the statistics, but its PGs wait for it until it is marked out.
        refuse(self.those(|osd| !osd.up && !osd.out), "down but still in while PGs are degraded")?;
        // Nor is it back in them until seconds after it is up again.
        let returning = self.those(|osd| !osd.out && !degraded.reported_since(osd.process.up_from));
        refuse(returning, "which started after the degraded PGs last reported")
    }

    fn those(&self, test: impl Fn(&Osd) -> bool) -> Vec<OsdId> {
        self.osds.iter().filter(|osd| test(osd)).map(|osd| osd.id).collect()
    }
}

pub(crate) fn unanswered(cause: &Error) -> Error {
    Error::refused(format!("cannot tell whether the node's OSDs hold data: {cause}"))
        .caused_by(cause.clone())
        .with_hint("try again when `daytwo status` can reach Ceph, or add --ignore-storage")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::storage::osd::Process;
    use crate::storage::placement::Placement;
    use crate::storage::samples::{cluster, pg};

    #[test]
    fn no_osd_is_known_to_be_empty_while_a_pg_or_a_pool_has_not_reported() {
        let map = cluster(3, &[]);
        for placement in [Placement::new(vec![pg(&[], "unknown")]), Placement::default()] {
            let refusal = check(&Layout::new(&map, &placement), &hosts(&map.osds, &["w2"])).unwrap_err();
            assert_eq!(refusal.message(), "node w2 has osd.2, and it is not known which PGs they hold");
        }
    }

    #[test]
    fn statistics_from_while_an_osd_was_down_do_not_show_it_empty() {
        let mut map = cluster(3, &[]);
        map.osds.iter_mut().for_each(|osd| osd.process = Process { up_from: 9, nonce: 1 });
        for (epoch, may_go) in [(8, false), (9, true)] {
            let placement =
                Placement::new(vec![Pg { pool: 1, acting: vec![0, 1], epoch: Some(epoch), ..Pg::default() }]);
            assert_eq!(
                check(&Layout::new(&map, &placement), &hosts(&map.osds, &["W2.example"])).is_ok(),
                may_go,
                "epoch {epoch}"
            );
        }
    }
}
