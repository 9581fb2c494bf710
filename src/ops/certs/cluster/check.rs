//! `certs check-expiration --nodes` and `certs rollback --list --nodes`, which only read.

use serde::Serialize;

use super::report::{what_is_left, with_hint_for};
use crate::certs::check::advice::Advice;
use crate::certs::compare::{self, Difference};
use crate::nodes::selection::{Host, NodeSelection};
use crate::ops::Cluster;
use crate::ops::certs::agent::calls::{Check, ListBackups};
use crate::ops::certs::check::{CertificateCheckOptions, CertificateReport};
use crate::ops::certs::rollback::BackupList;
use crate::ops::certs::target::{PkiLocation, TreeFlags};
use crate::ops::hosts::NodeRow;
use crate::support::severity::Severity;
use crate::support::verbatim::Verbatim;
use crate::{Error, Result};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct ClusterCheck {
    pub(crate) status: Severity,
    pub(crate) nodes: Vec<NodeRow<Verbatim<CertificateReport>>>,
    pub(crate) problems: Vec<Difference>,
    /// Each piece once, with the nodes that it is for.
    #[serde(skip)]
    pub(crate) advice: Vec<(Advice, Vec<String>)>,
    #[serde(skip)]
    pub(crate) selection: NodeSelection,
    #[serde(skip)]
    pub(crate) flags: TreeFlags,
}

#[derive(Serialize)]
pub(crate) struct ClusterBackups {
    pub(crate) nodes: Vec<NodeRow<Verbatim<BackupList>>>,
    #[serde(skip)]
    pub(crate) error: Option<Error>,
}

impl Cluster {
    /// A node that does not answer is critical, and costs only its own row.
    pub(crate) fn check_nodes(
        &self,
        selection: &NodeSelection,
        options: &CertificateCheckOptions,
    ) -> Result<ClusterCheck> {
        let call = Check(options.clone());
        let answers = self.hosts(selection)?.on_each(|remote| {
            let checked = remote.ask(&call)?;
            Ok((checked.time.seconds_since(self.clock.now()), checked))
        });
        let answered = || answers.iter().filter_map(|(host, answer)| Some((host.name.as_str(), answer.as_ref().ok()?)));
        let keys: Vec<_> = answered().map(|(name, (_, checked))| (name, &checked.keys)).collect();
        let clocks: Vec<_> = answered().map(|(name, (offset, _))| (name, *offset)).collect();
        let mut problems = compare::different_keys(&keys);
        problems.extend(compare::different_clocks(&clocks));

        let mut advice: Vec<(Advice, Vec<String>)> = Vec::new();
        for (name, piece) in
            answered().flat_map(|(name, (_, checked))| checked.advice.iter().take(8).map(move |it| (name, it)))
        {
            match advice.iter_mut().find(|(known, _)| known == piece) {
                Some((_, nodes)) => nodes.push(name.into()),
                None => advice.push((piece.clone(), vec![name.into()])),
            }
        }
        let nodes: Vec<_> =
            answers.into_iter().map(|(host, answer)| row(host, answer.map(|(_, it)| it.report))).collect();
        let status = Severity::worst(nodes.iter().map(NodeRow::status).chain(problems.iter().map(|it| it.status)));
        Ok(ClusterCheck {
            status,
            nodes,
            problems,
            advice,
            selection: selection.clone(),
            flags: TreeFlags::of(&options.location),
        })
    }

    pub(crate) fn backups_on_nodes(&self, selection: &NodeSelection, location: PkiLocation) -> Result<ClusterBackups> {
        let call = ListBackups(location);
        let answers = self.hosts(selection)?.on_each(|remote| remote.ask(&call));
        let nodes: Vec<_> = answers.into_iter().map(|(host, answer)| row(host, answer)).collect();
        Ok(ClusterBackups { error: what_is_left(&nodes, "gave no list"), nodes })
    }
}

impl ClusterCheck {
    pub(crate) fn reports(&self) -> impl Iterator<Item = (&str, &CertificateReport)> {
        self.nodes.iter().filter_map(|row| Some((row.name.as_str(), &row.report.as_ref()?.value)))
    }

    /// The value of `--nodes` that means just these.
    pub(crate) fn selection_of(&self, nodes: &[impl AsRef<str>]) -> String {
        match nodes.len() == self.nodes.len() {
            true => self.selection.to_string(),
            false => nodes.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(","),
        }
    }
}

impl NodeRow<Verbatim<CertificateReport>> {
    pub(crate) fn status(&self) -> Severity {
        self.report.as_ref().map_or(Severity::Critical, |report| report.value.status)
    }
}

fn row<R>(Host { name, .. }: Host, answer: Result<R>) -> NodeRow<R> {
    match answer {
        Ok(report) => NodeRow { name, report: Some(report), error: None },
        Err(error) => NodeRow { error: Some(with_hint_for(&name, error)), name, report: None },
    }
}
