//! `import`: all or nothing, and safe to repeat.

mod document;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use self::document::Contents;
use super::nodes::read_certificate;
use super::operation::BlockedBy;
use super::{Cluster, Origin, Source};
use crate::nodes::inventory::CertificateEntry;
use crate::state::State;
use crate::state::history::Outcome;
use crate::support::files::{self, MIB};
use crate::support::text::{count, list};
use crate::{Error, Result};

const MAX_FILE: u64 = 256 * MIB;
/// A pipe's size is known only once it is in memory.
const MAX_PIPE: u64 = 64 * MIB;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Imported {
    #[serde(flatten)]
    pub(crate) origin: Origin,
    pub(crate) dry_run: bool,
    #[serde(flatten)]
    pub(crate) tallies: Tallies,
}

#[derive(Default, Serialize)]
pub(crate) struct Tallies {
    nodes: Tally,
    tasks: Tally,
    osds: Tally,
    pools: Tally,
    warnings: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
struct Tally {
    added: usize,
    updated: usize,
}

impl Cluster {
    pub(crate) fn import(&self, paths: &[PathBuf], dry_run: bool) -> Result<Imported> {
        let op = self.begin("import", BlockedBy::Changes, Duration::ZERO);
        let inputs = paths.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
        let tallies = if dry_run {
            let mut state = self.state.read_if_present()?.unwrap_or_default();
            op.check_blocks(&state)?;
            merge(&mut state, inputs)?
        } else {
            let mut edit = self.state.edit_or_create()?;
            op.check_blocks(&edit.state)?;
            let tallies = merge(&mut edit.state, inputs)?;
            if edit.is_new || tallies.summary().is_some() {
                let summary: Vec<_> = tallies.summary().into_iter().chain(tallies.warnings.clone()).collect();
                op.commit(edit, summary.join("; "), Outcome::Done)?;
            }
            tallies
        };
        tallies.warnings.iter().for_each(|warning| op.warn(warning));
        Ok(Imported { origin: self.origin(Source::State), dry_run, tallies })
    }
}

impl Tallies {
    /// `None` when nothing changed.
    pub(crate) fn summary(&self) -> Option<String> {
        let parts = [("node", self.nodes), ("task", self.tasks), ("OSD", self.osds), ("pool", self.pools)];
        let side = |verb: &str, number: fn(Tally) -> usize| {
            let counted = parts.iter().filter(|(_, tally)| number(*tally) > 0);
            let counted = list(counted.map(|(noun, tally)| count(number(*tally), noun)));
            (!counted.is_empty()).then(|| format!("{counted} {verb}"))
        };
        let sides = [side("added", |tally| tally.added), side("updated", |tally| tally.updated)];
        sides.into_iter().flatten().reduce(|added, updated| format!("{added}; {updated}"))
    }
}

/// The contents of one file, and what messages call it.
fn read(path: &Path) -> Result<(Contents, String)> {
    let (name, bytes) = match path == "-" {
        true => ("standard input".into(), files::read_stream(io::stdin().lock(), MAX_PIPE)),
        false => (path.display().to_string(), files::read_file_or_pipe(path, MAX_FILE, MAX_PIPE)),
    };
    let bytes = bytes.map_err(|cause| Error::io("read", Path::new(&name), cause))?;
    let contents = document::parse(&bytes).and_then(|contents| with_certificates(contents, path));
    Ok((contents.map_err(|error| error.about(format_args!("cannot import {name}")))?, name))
}

fn with_certificates(mut contents: Contents, path: &Path) -> Result<Contents> {
    for (index, entry) in contents.nodes.iter_mut().enumerate() {
        if let Some(CertificateEntry::File(file)) = &entry.certificate {
            let certificate = read_certificate(&files::parent(path).join(file));
            let certificate = certificate.map_err(|error| error.about(format_args!("nodes[{index}].certificate")))?;
            entry.certificate = Some(CertificateEntry::Known(certificate));
        }
    }
    Ok(contents)
}

/// Nodes go first, so that the order of the files does not matter to the tasks that name them.
fn merge(state: &mut State, mut inputs: Vec<(Contents, String)>) -> Result<Tallies> {
    let mut tallies = Tallies::default();
    let (nodes_before, storage_before) = (state.fleet.nodes.clone(), state.storage.clone());
    for (contents, name) in &mut inputs {
        let in_file = |error: Error| error.about(format_args!("cannot import {name}"));
        check_unconnected(state, contents).map_err(in_file)?;
        if let Some(system) = contents.system.filter(|_| state.fleet.is_empty()) {
            state.fleet.system = system;
        }
        state.fleet.merge_nodes(std::mem::take(&mut contents.nodes)).map_err(in_file)?;
        state.storage.merge(&contents.osds, &contents.pools).map_err(in_file)?;
    }
    (tallies.nodes.added, tallies.nodes.updated) = state.fleet.finish_merge(&nodes_before)?;
    tallies.warnings = state.fleet.merge_warnings(&nodes_before);
    for (contents, name) in inputs {
        let merged = state.fleet.merge_tasks(contents.tasks);
        let (added, updated) = merged.map_err(|error| error.about(format_args!("cannot import {name}")))?;
        tallies.tasks = Tally { added: tallies.tasks.added + added, updated: tallies.tasks.updated + updated };
    }
    let (old, new) = (&storage_before, &state.storage);
    let now_of = |id| new.osds.binary_search_by_key(&id, |osd| osd.id).ok().and_then(|place| new.osds.get(place));
    tallies.osds.added = new.osds.len().saturating_sub(old.osds.len());
    tallies.osds.updated = old.osds.iter().filter(|osd| now_of(osd.id) != Some(osd)).count();
    let same_pgs = |id| old.pgs.iter().filter(|pg| pg.pool == id).eq(new.pgs.iter().filter(|pg| pg.pool == id));
    tallies.pools.added = new.pools.len().saturating_sub(old.pools.len());
    tallies.pools.updated = old.pools.iter().filter(|pool| !new.pools.contains(pool) || !same_pgs(pool.id)).count();
    Ok(tallies)
}

fn check_unconnected(state: &State, contents: &Contents) -> Result<()> {
    let part = if state.connections.nodes.is_some() && !(contents.nodes.is_empty() && contents.tasks.is_empty()) {
        "nodes"
    } else if state.connections.storage.is_some() && !(contents.osds.is_empty() && contents.pools.is_empty()) {
        "storage"
    } else {
        return Ok(());
    };
    Err(Error::refused(format!("this state file reads its {part} from a connected cluster"))
        .with_hint(format!("import into another state file with --cluster NAME, or run `daytwo disconnect {part}`")))
}

#[cfg(any(fuzzing, test))]
pub(crate) fn merge_text(state: &mut State, bytes: &[u8]) -> Result<Tallies> {
    merge(state, vec![(document::parse(bytes)?, String::new())])
}
