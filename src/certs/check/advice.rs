//! What to do about a check's findings. A renewal is advised only after its plan has been seen to pass.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::entry::CertificateEntry;
use super::findings::Findings;
use super::problem::ProblemCode;
use crate::certs::disk::Disk;
use crate::certs::layout::{Ca, Leaf, Selection};
use crate::certs::renewal::{Plan, Request};
use crate::certs::san::San;
use crate::certs::tree::Tree;
use crate::support::severity::Severity;
use crate::support::text::list;
use crate::support::timestamp::Timestamp;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Advice {
    Renew(Selection),
    /// From an external CA.
    Request(Selection),
    AddSans(Vec<San>),
    /// Until then, no renewal under it can help.
    #[serde(alias = "replaceCa")]
    ExtendCa(Ca),
}

impl Findings {
    /// Under `--nodes`, `all` covers a kubelet that has expired, and a control-plane node signs for a worker.
    pub(crate) fn advice(&self, tree: &Tree, disk: &dyn Disk, now: Timestamp, is_one_of_many: bool) -> Vec<Advice> {
        let advisor = Advisor { tree, disk, now };
        let needy = self.leaves.iter().filter(|(leaf, entry)| self.is_mended_by_renewal(tree, **leaf, entry));
        let has_signer = is_one_of_many && tree.needs_a_signer();
        let needy = needy.map(|(leaf, _)| *leaf);
        let (external, own): (Vec<_>, Vec<_>) = needy.partition(|it| tree.is_external(it.ca()) && !has_signer);
        let passes = |request: &Request| has_signer || advisor.passes(request);
        let own = own.into_iter().filter(|leaf| passes(&Request::of(Selection::Named(vec![*leaf]))));
        let is_in_all =
            is_one_of_many && self.leaves.get(&Leaf::Kubelet).is_some_and(|it| it.has(ProblemCode::Expired));
        let (kubelet, own): (Vec<_>, Vec<_>) = own.partition(|leaf| *leaf == Leaf::Kubelet && !is_in_all);

        let ending = self.cas.iter().filter(|(_, entry)| is_due(entry));
        let mut advice: Vec<_> = ending.map(|(ca, _)| Advice::ExtendCa(*ca)).collect();
        if !own.is_empty() {
            let all_pass = passes(&Request { with_expired_kubelet: is_one_of_many, ..Request::of(Selection::All) });
            advice.push(Advice::Renew(if all_pass { Selection::All } else { Selection::Named(own) }));
        }
        advice.extend((!kubelet.is_empty()).then_some(Advice::Renew(Selection::Named(kubelet))));
        advice.extend((!external.is_empty()).then_some(Advice::Request(Selection::Named(external))));
        let add_sans = self.missing_sans.clone();
        let adding = Request { add_sans, ..Request::of(Selection::Named(vec![Leaf::ApiServer])) };
        if !adding.add_sans.is_empty() && advisor.passes(&adding) {
            advice.push(Advice::AddSans(adding.add_sans));
        }
        advice
    }

    /// What is critical in the entries that a renewal's `plan` does not deal with, each finding once.
    ///
    /// An unattended run shows no table, so its silence would pass for good health.
    pub(crate) fn left_unsaid(&self, selection: &Selection, plan: &Plan<'_>) -> Vec<String> {
        // The kubelet renews its own, on a schedule of its own.
        let is_critical = |code, status, of_kubelet| {
            status == Severity::Critical && !(of_kubelet && code == ProblemCode::ExpiresSoon)
        };
        let is_all = *selection == Selection::All;
        let leaves = self.leaves.iter().filter(|(leaf, entry)| {
            let is_named_missing = entry.missing && selection.covers(**leaf);
            (is_all || selection.names(**leaf)) && !plan.deals_with(**leaf) && !is_named_missing
        });
        let others = self.others.iter().map(|entry| (entry, false));
        let others = others.chain(self.kubelet_serving.iter().map(|entry| (entry, true))).filter(|_| is_all);
        let mut found: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (entry, of_kubelet) in leaves.map(|(leaf, entry)| (entry, *leaf == Leaf::Kubelet)).chain(others) {
            for problem in entry.problems.iter().filter(|problem| is_critical(problem.code, problem.status, of_kubelet))
            {
                found.entry(&problem.message).or_default().push(&entry.name);
            }
        }
        found.into_iter().map(|(message, names)| format!("{}: {message}", list(names))).collect()
    }

    fn is_mended_by_renewal(&self, tree: &Tree, leaf: Leaf, entry: &CertificateEntry) -> bool {
        let Ok(credential) = tree.credential(leaf) else { return false };
        let ca = self.cas.get(&leaf.ca());
        let gains_time =
            ca.is_none_or(|ca| !ca.has(ProblemCode::Expired) && ca.expiration_date > entry.expiration_date);
        let of_keys = [ProblemCode::KeyMissing, ProblemCode::KeyDamaged, ProblemCode::KeyMismatch];
        let is_broken = of_keys.into_iter().any(|code| entry.has(code))
            || credential.unloadable.is_some()
            || credential.certificate().refused_signature().is_some()
            || (entry.has(ProblemCode::CaData) && credential.embeds_ca_data());
        is_broken || (is_due(entry) && gains_time)
    }
}

fn is_due(entry: &CertificateEntry) -> bool {
    entry.has(ProblemCode::Expired) || entry.has(ProblemCode::ExpiresSoon)
}

struct Advisor<'a> {
    tree: &'a Tree,
    disk: &'a dyn Disk,
    now: Timestamp,
}

impl Advisor<'_> {
    fn passes(&self, request: &Request) -> bool {
        let (tree, now) = (self.tree, self.now);
        // Root will see the keys that this run has not, so the CA's dates are all that there is to go by.
        let may_pass_as_root = |leaf: Leaf| {
            tree.authority(leaf.ca()).is_ok_and(|ca| ca.is_key_unseen() && ca.check_dates(leaf.ca(), now).is_ok())
        };
        request.plan(tree, self.disk, now).is_ok_and(|plan| plan.left.is_empty())
            || tree.selected(&request.selection).into_iter().all(may_pass_as_root)
    }
}
