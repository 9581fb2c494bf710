//! The report of a change to many nodes.

use serde::Serialize;

use crate::Error;
use crate::ops::certs::agent::calls::NodeResult;
use crate::ops::certs::ca::extend::ExtendedCa;
use crate::ops::certs::kubeconfigs::LocalKubeconfigs;
use crate::ops::certs::target::TreeFlags;
use crate::ops::hosts::NodeRow;
use crate::support::text::{list_some, shell_word};

/// The commands that take `--nodes`.
const COMMANDS: [&str; 5] = ["ca extend", "check-expiration", "renew", "restart", "rollback"];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ClusterChange {
    pub(crate) dry_run: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) extended: Option<Vec<ExtendedCa>>,
    /// The renewal that must follow an extension, where certificates have expired.
    #[serde(skip)]
    pub(crate) renewal: Option<String>,
    #[serde(serialize_with = "documents")]
    pub(crate) nodes: Vec<NodeRow<NodeResult>>,
    #[serde(flatten)]
    pub(crate) kubeconfigs: LocalKubeconfigs,
    #[serde(skip)]
    pub(crate) error: Option<Error>,
    #[serde(skip)]
    pub(crate) flags: TreeFlags,
}

fn documents<S: serde::Serializer>(rows: &[NodeRow<NodeResult>], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(rows.iter().map(|NodeRow { name, report, error }| NodeRow {
        name: name.clone(),
        report: report.as_ref().map(|result| &result.document),
        error: error.clone(),
    }))
}

/// Makes the commands that a node's `message` suggests work from here. `nodes` is a value of `--nodes`.
pub(crate) fn on_nodes(message: &str, nodes: &str) -> String {
    let complete = |piece: &str| match piece.strip_prefix("daytwo certs ") {
        Some(rest) if COMMANDS.iter().any(|command| rest.starts_with(command)) && !rest.contains(" --nodes ") => {
            format!("{piece} --nodes {}", shell_word(nodes))
        }
        _ => piece.into(),
    };
    message.split('`').map(complete).collect::<Vec<String>>().join("`")
}

pub(super) fn with_hint_for(node: &str, error: Error) -> Error {
    let hint = error.hint().map(|hint| on_nodes(hint, node));
    hint.into_iter().fold(error, Error::with_hint)
}

/// Names the nodes that have an error. Their rows say what it is.
pub(super) fn what_is_left<R>(rows: &[NodeRow<R>], verb: &str) -> Option<Error> {
    let left: Vec<_> = rows.iter().filter(|row| row.error.is_some()).map(|row| &row.name).collect();
    let message = format!("{} of {} nodes {verb}: {}", left.len(), rows.len(), list_some(&left));
    (!left.is_empty()).then(|| Error::incomplete(message).with_hint("once that is fixed, run the same command again"))
}
