use std::time::Duration;

use super::{Memory, now, request};
use crate::ErrorKind;
use crate::certs::check::{CertificateEntry, ExpiryPolicy, ProblemCode};
use crate::certs::layout::{Ca, Leaf};
use crate::certs::renewal::SkipCode;
use crate::support::duration::DAY;
use crate::support::severity::Severity;
use crate::support::timestamp::Timestamp;

const SECOND: Duration = Duration::from_secs(1);

fn policy(now: Timestamp) -> ExpiryPolicy {
    ExpiryPolicy { now, warn: ExpiryPolicy::WARN, critical: ExpiryPolicy::CRITICAL }
}

fn verdict(entry: &CertificateEntry) -> (Severity, Vec<ProblemCode>) {
    (entry.status, entry.problems.iter().map(|problem| problem.code).collect())
}

#[test]
fn dates_are_judged_at_their_boundaries() {
    let (start, end) = (now(), now().after(DAY * 365));
    let at = |moment| policy(moment).dates(start, end).map(|problem| (problem.code, problem.status));
    assert_eq!(at(start.before(SECOND)), Some((ProblemCode::NotYetValid, Severity::Critical)));
    assert_eq!(at(start), None);
    assert_eq!(at(end.before(DAY * 30 + SECOND * 2)), None);
    assert_eq!(at(end.before(DAY * 30)), Some((ProblemCode::ExpiresSoon, Severity::Warning)));
    assert_eq!(at(end.before(DAY * 7 + SECOND * 2)), Some((ProblemCode::ExpiresSoon, Severity::Warning)));
    assert_eq!(at(end.before(DAY * 7)), Some((ProblemCode::ExpiresSoon, Severity::Critical)));
    assert_eq!(at(end.after(SECOND)), Some((ProblemCode::Expired, Severity::Critical)));
}

#[test]
fn a_key_that_may_not_be_read_is_no_failure_and_a_certificate_is_a_warning() {
    let mut disk = Memory::with_pki();
    ["/k/pki/apiserver.key", "/k/pki/ca.key", "/k/admin.conf"].into_iter().for_each(|path| disk.forbid(path));
    let found = disk.check(now());
    assert_eq!(verdict(&found.leaves[&Leaf::ApiServer]), (Severity::Ok, vec![ProblemCode::KeyNotChecked]));
    assert_eq!(verdict(&found.leaves[&Leaf::Admin]), (Severity::Warning, vec![ProblemCode::Unreadable]));
    assert!(!found.cas[&Ca::Kubernetes].externally_managed);
}

#[test]
fn a_leaf_is_no_better_than_its_ca() {
    let mut disk = Memory::with_pki();
    disk.put("/k/pki/etcd/ca.key", disk.bytes("/k/pki/ca.key"));
    let found = disk.check(now());
    assert_eq!(verdict(&found.cas[&Ca::Etcd]), (Severity::Critical, vec![ProblemCode::KeyMismatch]));
    assert_eq!(verdict(&found.leaves[&Leaf::EtcdPeer]), (Severity::Critical, vec![ProblemCode::CaProblem]));
    assert_eq!(found.leaves[&Leaf::ApiServer].status, Severity::Ok);
}

#[test]
fn a_ca_that_is_expired_or_not_yet_valid_signs_nothing() {
    let disk = Memory::with_pki();
    for (moment, cause) in [(now().after(DAY * 3651), "expired"), (now().before(DAY), "is not valid until")] {
        let error = request("apiserver").plan(&disk.tree(), &disk, moment).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Refused);
        assert!(error.message().contains(cause), "{error}");
        assert!(request("all").plan(&disk.tree(), &disk, moment).unwrap().jobs.is_empty());
    }
}

#[test]
fn a_certificate_never_outlives_its_ca_and_a_due_one_must_gain_time() {
    let (mut disk, late, ca_end) = (Memory::with_pki(), now().after(DAY * 3640), now().after(DAY * 3650));
    let mut due = request("apiserver");
    due.if_expires_within = Some(DAY * 30);
    let warnings = due.plan(&disk.tree(), &disk, late).unwrap().warnings;
    assert!(warnings[0].contains("valid only until"), "{warnings:?}");
    disk.renew(&due, late);
    let tree = disk.tree();
    assert_eq!(tree.credential(Leaf::ApiServer).ok().unwrap().certificate().not_after, ca_end);

    let again = due.plan(&tree, &disk, late.after(DAY)).unwrap();
    assert_eq!((again.jobs.len(), again.skipped[0].code, again.left.len()), (0, SkipCode::NoGain, 1));
}

#[test]
fn an_expired_leaf_renews_for_a_year_from_five_minutes_ago() {
    let (mut disk, later) = (Memory::with_pki(), now().after(DAY * 500));
    disk.renew(&request("apiserver"), later);
    let tree = disk.tree();
    let renewed = tree.credential(Leaf::ApiServer).ok().unwrap().certificate();
    assert_eq!((renewed.not_before, renewed.not_after), (later.before(SECOND * 300), later.after(DAY * 365)));
}

#[test]
fn all_leaves_an_expired_kubelet_alone_and_says_so() {
    let disk = Memory::with_pki();
    let tree = disk.tree();
    let plan = request("all").plan(&tree, &disk, now().after(DAY * 500)).unwrap();
    assert_eq!(plan.jobs.len(), 11);
    assert_eq!(plan.left.iter().map(|(leaf, _)| *leaf).collect::<Vec<_>>(), [Leaf::Kubelet]);
    assert_eq!(request("kubelet.conf").plan(&tree, &disk, now().after(DAY * 500)).unwrap().jobs.len(), 1);
}
