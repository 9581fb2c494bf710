//! The rounds of a rehearsal. Nothing in a record changes by itself, so it is read again only after a pause.

use std::time::Duration;

use super::outcome::Stop;
use super::plan::Upgrade;
use super::progress::RunningUpgrade;
use super::queue::Round;
use super::round::RoundNotStarted;
use crate::storage::layout::Layout;
use crate::storage::osd::OsdMap;

impl RunningUpgrade<'_> {
    /// Every round up to the next pause.
    pub(super) fn rehearse_rounds(&mut self) -> Result<(), Stop> {
        let (map, placement) = match self.observe() {
            Ok(Some(seen)) => seen,
            Ok(None) => return Ok(()),
            Err(RoundNotStarted::Blocked(blocked)) => return Err(Stop::Blocked(blocked)),
            Err(RoundNotStarted::Stop(stop)) => return Err(stop),
        };
        // No round is ever under way in a record: each is whole or not begun.
        self.journal.active_round = None;
        let rehearsed = self.rehearse_on(&Layout::for_planning(&map, &placement));
        let saved = self.upgrade.storage.save(&self.journal);
        saved.map_err(Stop::Error).and(rehearsed)
    }

    fn rehearse_on(&mut self, layout: &Layout<'_>) -> Result<(), Stop> {
        let Upgrade { request, .. } = *self.upgrade;
        loop {
            let max_osds = self.work.max_osds(request)?;
            self.check_may_start_round(Duration::ZERO)?;
            self.show_progress();
            let round = self.work.queue.choose(layout, request, max_osds).map_err(Stop::Blocked)?;
            self.rehearse(round, layout.map);
            if self.work.queue.members().is_empty() || self.must_stop || !request.pause.is_zero() {
                return Ok(());
            }
        }
    }

    fn rehearse(&mut self, round: Round, map: &OsdMap) {
        let osds = round.osds_in(map);
        self.rotate_keys(&osds);
        let mut failures = self.restart(round, map);
        self.end_round(osds.iter().map(|osd| (osd.id, failures.remove(&osd.id).map_or(Ok(()), Err))).collect());
    }
}
