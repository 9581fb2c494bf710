//! What a real round and a rehearsed one both do: rotate the keys, restart the OSDs, and count the results.

use std::collections::BTreeMap;

use super::plan::Upgrade;
use super::progress::RunningUpgrade;
use super::queue::{Round, Safety};
use crate::storage::osd::{Osd, OsdId, OsdMap};
use crate::storage::runner::Restart;
use crate::{Error, Result};

impl RunningUpgrade<'_> {
    pub(super) fn rotate_keys(&mut self, osds: &[&Osd]) {
        let Upgrade { request, storage, .. } = *self.upgrade;
        for osd in osds {
            let Some(generation) = request.rotation(osd) else { continue };
            self.work.outcome.has_side_effects = true;
            self.rotations.entry(osd.id).or_insert_with(|| {
                tracing::info!("rotating the key of osd.{} to generation {generation}", osd.id);
                storage.rotate_key(osd).map(|()| generation)
            });
        }
    }

    /// Gives the OSDs that the runner could not restart.
    pub(super) fn restart(&mut self, round: Round, map: &OsdMap) -> BTreeMap<OsdId, Error> {
        let Upgrade { request, runner, .. } = *self.upgrade;
        let number = self.work.outcome.rounds.len() + 1;
        let line = format!("Round {number} on {}: restarting {}", round.place(), round.describe());
        match round.safety {
            Safety::Forced(_) => self.warn(&line),
            Safety::Safe | Safety::Unchecked => self.say(&line),
        }
        let restarts = round.osds_in(map).into_iter().map(|osd| Restart {
            osd,
            version: request.version,
            image: request.image.as_deref(),
            key_generation: self.rotations.get(&osd.id).and_then(|rotation| rotation.clone().ok()),
        });
        let restarts: Vec<_> = restarts.collect();
        round.osds.iter().for_each(|id| self.work.queue.remove(*id));
        self.work.outcome.add_round(round);
        runner.restart(&restarts, request.timeout)
    }

    pub(super) fn end_round(&mut self, results: BTreeMap<OsdId, Result<()>>) {
        for (id, result) in results {
            match result {
                Ok(()) => self.mark_restarted(id),
                Err(cause) => self.mark_failed(id, cause),
            }
        }
        let (number, done) = (self.work.outcome.rounds.len(), self.work.outcome.upgraded.len());
        self.say(&format!("Round {number} ended: {done} of {} OSDs done", self.total));
    }

    fn mark_restarted(&mut self, id: OsdId) {
        self.work.outcome.upgraded.push(id);
        let Some(Err(cause)) = self.rotations.get(&id) else {
            return self.mark_done(self.work.outcome.roll.clone().as_deref(), id);
        };
        let cause = cause.clone().about("it restarted, but its key was not rotated");
        self.warn(&format!("osd.{id}: {cause}"));
        self.work.outcome.add_failure(id, cause);
    }
}
