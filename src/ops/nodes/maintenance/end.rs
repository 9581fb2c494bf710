//! Putting a host back into service, which undoes what the start did and nothing else.

use super::upkeep::Upkeep;
use crate::maintenance::{why_not_back, why_not_resumed};
use crate::nodes::{Availability, Node, Spec};
use crate::storage::osd::names;
use crate::support::text::shell_word;
use crate::{Error, Result};

/// What an end waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::ops::nodes) enum Awaited {
    Everything,
    AllButCeph,
    Nothing,
}

impl Upkeep<'_> {
    pub(super) fn end(&mut self, node: &Node, force: bool) -> Result<()> {
        let awaited = match self.ignores_storage {
            _ if force => Awaited::Nothing,
            true => Awaited::AllButCeph,
            false => Awaited::Everything,
        };
        if node.maintenance.is_none() {
            return self.release_storage(&node.hostname, awaited);
        }
        if !force && !self.dry_run {
            self.await_return(node)?;
        }
        self.end_after_return(node, awaited)
    }

    /// The cordon goes before the wait for Ceph: Rook's pods are pinned to the node, and need it open.
    pub(in crate::ops::nodes) fn end_after_return(&mut self, node: &Node, awaited: Awaited) -> Result<()> {
        let (name, Some(record)) = (node.name(), &node.maintenance) else { return Ok(()) };
        let waits = awaited != Awaited::Nothing && !self.dry_run;
        if record.has_storage && self.storage.is_none() && !self.ignores_storage {
            return Err(Error::refused(format!(
                "the maintenance of {name} is recorded in Ceph too, which is not connected here"
            ))
            .with_hint("run `daytwo connect ceph` first, or add --ignore-storage to leave that record and noout"));
        }
        let before = record.availability_before;
        // What somebody has set by hand since then stays.
        let restore = |now| if now == Availability::Drain { before } else { now };
        if restore(node.availability) != node.availability {
            self.write(node, &format!("setting {name} to {before}"), |spec| {
                spec.availability = restore(spec.availability)
            })?;
            self.did(["set", "Set"], format_args!("{name} back to {before}"));
        }
        if waits
            && self.has_live_nodes()
            && !record.paused.is_empty()
            && restore(node.availability) == Availability::Active
        {
            self.wait(format!("the paused services of {name}"), &how_to_go_on(node), |upkeep| {
                let fleet = upkeep.observe()?;
                Ok(why_not_resumed(&record.paused, &upkeep.change.nodes.source().workload(&fleet)?, node))
            })?;
        }
        if record.has_storage {
            if waits && awaited == Awaited::Everything {
                self.await_ceph(node)?;
            }
            self.release_storage(&node.hostname, awaited)?;
        }
        self.write(node, &format!("ending the maintenance of {name}"), |spec| spec.maintenance = None)?;
        self.did(["end", "Ended"], format_args!("the maintenance of {name}"));
        Ok(())
    }

    /// Until the node is ready, and so are its member and its API server.
    pub(in crate::ops::nodes) fn await_return(&mut self, node: &Node) -> Result<()> {
        let look = |upkeep: &mut Self| {
            let fleet = upkeep.observe()?;
            let node = fleet.still_has(&node.id)?;
            if let Some(reason) = why_not_back(&fleet, None, node) {
                return Ok(Some(reason));
            }
            let api =
                if fleet.may_serve_the_api(node) { upkeep.change.nodes.source().control_plane(&fleet)? } else { None };
            Ok(why_not_back(&fleet, api.as_ref(), node))
        };
        self.await_if(self.has_live_nodes(), format!("{} to come back", node.name()), &how_to_go_on(node), look)
    }

    /// Its mons may have no quorum before the host's own has started.
    fn await_ceph(&mut self, node: &Node) -> Result<()> {
        let look = |upkeep: &mut Self| {
            upkeep.storage.iter().try_for_each(|it| it.record_of(&node.hostname).map(drop)).map(|()| None)
        };
        let hint = format!(
            "bring its mons back and run the same command again, or run `daytwo node maintenance end {} --ignore-storage`",
            shell_word(node.name())
        );
        self.wait("Ceph to answer".into(), &hint, look)
    }

    pub(super) fn has_storage_record(&self, host: &str) -> bool {
        self.storage.as_ref().is_some_and(|storage| storage.record_of(host).is_ok_and(|record| record.is_some()))
    }

    /// Waits for its OSDs and daemons, unsets our `noout`, and removes the storage's record.
    pub(super) fn release_storage(&mut self, host: &str, awaited: Awaited) -> Result<()> {
        let waits = awaited == Awaited::Everything;
        match self.release_storage_strictly(host, waits) {
            Err(error) if self.ignores_storage && !waits => {
                let again = format!("`daytwo node maintenance end {}`", shell_word(host));
                self.change.warn(format!("Ceph may keep its record of {host}, and noout: {error}; run {again} later"));
                Ok(())
            }
            result => result,
        }
    }

    fn release_storage_strictly(&mut self, host: &str, waits: bool) -> Result<()> {
        let Some(storage) = &self.storage else { return Ok(()) };
        let (is_live, Some(record)) = (storage.is_live(), storage.record_of(host)?) else { return Ok(()) };
        if waits && !self.dry_run {
            let hint = format!(
                "start them and run the command again; to go on without them, run `daytwo node maintenance end {} --force`",
                shell_word(host)
            );
            let look = |upkeep: &mut Self| upkeep.storage.as_ref().map_or(Ok(None), |storage| storage.missing(&record));
            self.await_if(is_live, format!("Ceph on {host} to come back"), &hint, look)?;
        }
        if let Some(storage) = self.storage.as_ref().filter(|_| !self.dry_run) {
            if !record.noout.is_empty() {
                self.op().step("unsetting noout", || storage.set_noout(&record.noout, false))?;
            }
            self.op().step("removing Ceph's record", || storage.set_record(host, None))?;
        }
        match record.noout.is_empty() {
            true => self.did(["remove", "Removed"], format_args!("Ceph's record of {host}")),
            false => self.did(["unset noout on", "Unset noout on"], names(&record.noout)),
        }
        Ok(())
    }

    /// Nothing changes by itself in a state file, so there one look decides.
    fn await_if(
        &mut self,
        is_live: bool,
        what: String,
        hint: &str,
        mut look: impl FnMut(&mut Self) -> Result<Option<String>>,
    ) -> Result<()> {
        if is_live {
            return self.wait(what, hint, look);
        }
        let refuse =
            |reason| Err(Error::refused(format!("the state file does not show {what}: {reason}")).with_hint(hint));
        look(self)?.map_or(Ok(()), refuse)
    }

    fn write(&mut self, node: &Node, what: &str, edit: impl Fn(&mut Spec)) -> Result<()> {
        if self.dry_run {
            return Ok(());
        }
        let edit = |spec: &mut _| {
            edit(spec);
            Ok(())
        };
        self.edit(&node.id, what, edit).map(drop)
    }
}

fn how_to_go_on(node: &Node) -> String {
    let word = shell_word(node.name());
    format!(
        "it stays in maintenance: bring it back, and run the same command again; to go on without it, run \
         `daytwo node maintenance end {word} --force`, and if it is gone for good `daytwo node retire {word}`"
    )
}
