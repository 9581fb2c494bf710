//! The upgrade against a simulated Ceph, whose statistics lag as the real ones do.

mod gates;
mod guards;
mod planning;
mod recovering;
mod resuming;
mod simulator;
mod verifying;
mod waiting;

use super::{OsdNote, Outcome, Request};
use crate::ErrorKind;
use crate::storage::osd::OsdId;

fn to_reef() -> Request {
    Request::new(Some("18.2.7".parse().unwrap()))
}

fn rounds(outcome: &Outcome) -> Vec<Vec<OsdId>> {
    outcome.rounds.iter().map(|round| round.osds.clone()).collect()
}

fn ids(notes: &[OsdNote]) -> Vec<OsdId> {
    notes.iter().map(|note| note.id).collect()
}

#[track_caller]
fn assert_ends(outcome: &Outcome, kind: ErrorKind, text: &str) {
    let error = outcome.error.as_ref().unwrap_or_else(|| panic!("no error in {outcome:?}"));
    assert!(error.kind() == kind && error.message().contains(text), "{error:?}");
}
