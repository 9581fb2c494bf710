//! The guard that keeps a node while the storage needs it.

use super::layout::Layout;
use super::osd::{Osd, OsdId, names};
use crate::support::text::{count, list};
use crate::{Error, Result};

pub(crate) fn check(layout: &Layout<'_>, hostname: &str) -> Result<()> {
    let osds: Vec<&Osd> = layout.map.osds.iter().filter(|osd| osd.is_on(hostname)).collect();
    let those =
        |test: &dyn Fn(&Osd) -> bool| -> Vec<OsdId> { osds.iter().filter(|osd| test(osd)).map(|osd| osd.id).collect() };
    let refuse = |ids: &[OsdId], why: &str| {
        let out = list(ids).replace(',', "");
        Err(Error::refused(format!("node {hostname} has {}, {why}", names(ids))).with_hint(format!(
            "run `ceph osd out {out}` and wait until the PGs are active+clean, or add --ignore-storage"
        )))
    };
    let all = those(&|_| true);
    let pgs = layout.placement.all();
    if all.is_empty() {
        return Ok(());
    }
    if layout.placement.unknown() > 0 || !layout.unplaced().is_empty() {
        return refuse(&all, "and it is not known which PGs they hold");
    }
    let mapped = pgs.iter().filter(|pg| pg.osds().any(|id| all.contains(&id))).count();
    if mapped > 0 {
        let holders = those(&|osd| layout.placement.on(osd.id).next().is_some());
        return refuse(&holders, &format!("with {} mapped there", count(mapped, "PG")));
    }
    // A down OSD drops out of the statistics, but its PGs wait for it until it is marked out.
    let short: Vec<_> =
        pgs.iter().filter(|pg| layout.pool_of(pg).is_some_and(|pool| pg.acting.len() < pool.size)).collect();
    let awaited = those(&|osd| !osd.up && !osd.out);
    if !awaited.is_empty() && !short.is_empty() {
        return refuse(&awaited, "down but still in while PGs are degraded");
    }
    // Nor is it back in them until seconds after it is up again.
    let returning = those(&|osd| !osd.out && short.iter().any(|pg| !pg.reported_since(osd.process.up_from)));
    if !returning.is_empty() {
        return refuse(&returning, "which started after the degraded PGs last reported");
    }
    Ok(())
}

/// For a record with no placement, which cannot show that an OSD is empty.
pub(crate) fn check_unplaced(osds: &[Osd], hostname: &str) -> Result<()> {
    let ids: Vec<_> = osds.iter().filter(|osd| osd.is_on(hostname)).map(|osd| osd.id).collect();
    if ids.is_empty() {
        return Ok(());
    }
    Err(Error::refused(format!("node {hostname} has {}, which may hold data", names(&ids)))
        .with_hint("once their data is elsewhere, add --ignore-storage"))
}

pub(crate) fn unanswered(cause: &Error) -> Error {
    Error::refused(format!("cannot tell whether the node's OSDs hold data: {cause}"))
        .caused_by(cause.clone())
        .with_hint("try again when `daytwo status` can reach Ceph, or add --ignore-storage")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::storage::osd::{OsdMap, Pool, Process};
    use crate::storage::placement::{Pg, Placement};

    #[test]
    fn statistics_from_while_an_osd_was_down_do_not_show_it_empty() {
        let process = Process { up_from: 9, nonce: 1 };
        let osd = |id| Osd { id, host: format!("w{id}"), up: true, process, ..Osd::default() };
        let pool = Pool { id: 1, name: "rbd".into(), size: 3, min_size: 2, ..Pool::default() };
        let map = OsdMap { osds: (0..3).map(osd).collect(), pools: vec![pool], required_release: None };
        for (epoch, may_go) in [(8, false), (9, true)] {
            let placement =
                Placement::new(vec![Pg { pool: 1, acting: vec![0, 1], epoch: Some(epoch), ..Pg::default() }]);
            assert_eq!(check(&Layout::new(&map, &placement), "w2").is_ok(), may_go, "epoch {epoch}");
        }
    }
}
