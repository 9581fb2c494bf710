//! What a node is asked about its certificates, and what it answers.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::backends::kubernetes::Heartbeat;
use crate::backends::ssh::call;
use crate::certs::ca::extend::Extended;
use crate::certs::certificate::{Certificate, Chain};
use crate::certs::check::advice::Advice;
use crate::certs::compare::SharedKeys;
use crate::certs::layout::{Ca, CertName, Selection};
use crate::certs::rollout::{NodeHealth, NodeSurvey};
use crate::certs::run::RunMark;
use crate::certs::signing::Holder;
use crate::ops::certs::ca::extend::ExtendOptions;
use crate::ops::certs::check::{CertificateCheckOptions, CertificateReport};
use crate::ops::certs::follow_up::RenewFollowUp;
use crate::ops::certs::renew::RenewOptions;
use crate::ops::certs::report::RenewReport;
use crate::ops::certs::restart::RestartOptions;
use crate::ops::certs::rollback::{BackupList, RollbackOptions};
use crate::ops::certs::target::PkiLocation;
use crate::support::timestamp::Timestamp;
use crate::support::verbatim::{OrderedJson, Verbatim};

#[derive(Serialize, Deserialize)]
pub(crate) struct Check(pub(crate) CertificateCheckOptions);
call!(Check, "certs.check" => Checked);

#[derive(Serialize, Deserialize)]
pub(crate) struct Checked {
    pub(crate) report: Verbatim<CertificateReport>,
    pub(crate) advice: Vec<Advice>,
    pub(crate) keys: SharedKeys,
    pub(crate) time: Timestamp,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ListBackups(pub(crate) PkiLocation);
call!(ListBackups, "certs.backups" => Verbatim<BackupList>);

/// Tells two names for one host from two hosts.
#[derive(Serialize, Deserialize)]
pub(crate) struct Identify(pub(crate) PkiLocation);
call!(Identify, "certs.identify" => Option<String>);

/// A change. As a call it begins that change on the node, and takes the run's lock unless it is a dry run. The calls
/// below come after it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Job {
    Renew(RenewOptions),
    Rollback(RollbackOptions),
    Restart(RestartOptions),
    Extend(ExtendOptions),
    /// It plans nothing. Its own calls say what to write, and the steps make the restarts.
    Rotate(RotationPart),
}
call!(Job, "certs.begin" => NodeSurvey);

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct RotationPart {
    pub(crate) location: PkiLocation,
    pub(crate) timeout: Duration,
    pub(crate) dry_run: bool,
}

/// What a job does to a certificate, as in "renew", "Renewing" and "renewed".
pub(crate) struct Verbs {
    pub(crate) plain: &'static str,
    pub(crate) going: &'static str,
    pub(crate) done: &'static str,
}

/// Writes nothing.
#[derive(Serialize, Deserialize)]
pub(crate) struct IssueExtensions;
call!(IssueExtensions, "certs.extensions" => BTreeMap<Ca, Result<Certificate, Error>>);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Plan {
    pub(crate) run: String,
    /// An earlier try has done this node's part, except for what it left pending.
    pub(crate) only_pending: bool,
    /// Those of an extension.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) extended: Extended,
    /// Whatever the command line says, they wait for a renewal.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) defers_restarts: bool,
}
call!(Plan, "certs.plan" => NodePlan);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct NodePlan {
    /// Those of the command's names that this node has.
    pub(crate) matched: Vec<String>,
    pub(crate) leaves: Vec<CertName>,
    /// Its kubelet's certificate must be signed on another node.
    pub(crate) needs_signature: bool,
    pub(crate) restarts: Vec<String>,
    pub(crate) runs_hook: bool,
    #[serde(default)]
    pub(crate) updates_cluster_info: bool,
    /// The soonest expiry of those leaves, once they are replaced.
    pub(crate) valid_until: Option<Timestamp>,
    /// A dry run's whole result, and any other's before its first step.
    pub(crate) result: NodeResult,
}

/// In the order in which they are taken. Each does nothing where nothing is left to do.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Step {
    ReplaceFiles,
    /// In place of that: the answer to `RequestKubelet`.
    InstallKubelet(Chain),
    RestartKubelet,
    /// Restarts an etcd or an API server that has not come back by itself on its new certificates.
    Revive,
    RestartPods,
    RunHook,
    UpdateClusterInfo,
}
call!(Step, "certs.step" => Stepped);

#[derive(Serialize, Deserialize)]
pub(crate) struct Stepped {
    pub(crate) result: NodeResult,
    pub(crate) failure: Option<Error>,
}

/// All that the change has done on a node so far.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct NodeResult {
    /// What the command prints with `-o json` on a single node.
    pub(crate) document: OrderedJson,
    /// The same for any of the commands, with its error.
    pub(crate) report: RenewReport,
    pub(crate) error: Option<Error>,
    /// The components that need a restart and have no static pod.
    pub(crate) without_pod: Vec<String>,
    pub(crate) from_backup: Option<u32>,
    pub(crate) kubelet_started: Option<Timestamp>,
}

/// Makes a key, which stays in the node's memory until its certificate comes. The answer is a request in PEM.
#[derive(Serialize, Deserialize)]
pub(crate) struct RequestKubelet;
call!(RequestKubelet, "certs.request" => String);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sign {
    pub(crate) holder: Holder,
    pub(crate) request: String,
}
call!(Sign, "certs.sign" => Chain);

#[derive(Serialize, Deserialize)]
pub(crate) struct Health;
call!(Health, "certs.health" => NodeHealth);

#[derive(Serialize, Deserialize)]
pub(crate) struct Heartbeats(pub(crate) Vec<String>);
call!(Heartbeats, "certs.heartbeats" => BTreeMap<String, Heartbeat>);

call!(RunMark, "certs.mark" => ());

impl Job {
    pub(crate) fn command(&self) -> &'static str {
        match self {
            Self::Renew(_) => "certs renew",
            Self::Rollback(_) => "certs rollback",
            Self::Restart(_) => "certs restart",
            Self::Extend(_) => "certs ca extend",
            Self::Rotate(_) => "certs ca rotate",
        }
    }

    pub(crate) fn verbs(&self) -> Verbs {
        match self {
            Self::Rollback(_) => Verbs { plain: "restore", going: "Restoring", done: "restored" },
            Self::Extend(_) => Verbs { plain: "extend", going: "Extending", done: "extended" },
            _ => Verbs { plain: "renew", going: "Renewing", done: "renewed" },
        }
    }

    pub(crate) fn location(&self) -> &PkiLocation {
        match self {
            Self::Renew(RenewOptions { location, .. })
            | Self::Rollback(RollbackOptions { location, .. })
            | Self::Extend(ExtendOptions { location, .. })
            | Self::Rotate(RotationPart { location, .. })
            | Self::Restart(RestartOptions { location, .. }) => location,
        }
    }

    pub(crate) fn is_dry_run(&self) -> bool {
        match self {
            Self::Renew(RenewOptions { dry_run, .. })
            | Self::Rollback(RollbackOptions { dry_run, .. })
            | Self::Extend(ExtendOptions { dry_run, .. })
            | Self::Rotate(RotationPart { dry_run, .. })
            | Self::Restart(RestartOptions { dry_run, .. }) => *dry_run,
        }
    }

    pub(crate) fn follow_up(&self) -> RenewFollowUp {
        match self {
            Self::Renew(RenewOptions { follow_up, .. })
            | Self::Rollback(RollbackOptions { follow_up, .. })
            | Self::Extend(ExtendOptions { follow_up, .. }) => follow_up.clone(),
            Self::Restart(RestartOptions { timeout, .. }) | Self::Rotate(RotationPart { timeout, .. }) => {
                RenewFollowUp { restart: true, timeout: *timeout, ..Default::default() }
            }
        }
    }

    /// The certificates or the pods on the command line. None for `all`.
    pub(crate) fn names(&self) -> &[String] {
        match self {
            Self::Renew(options) if options.names != [Selection::ALL] => &options.names,
            Self::Restart(options) => &options.names,
            _ => &[],
        }
    }

    /// The same change with another follow-up, as a dry run or not.
    pub(crate) fn with(&self, follow_up: RenewFollowUp, dry_run: bool) -> Self {
        match self.clone() {
            Self::Renew(options) => Self::Renew(RenewOptions { follow_up, dry_run, ..options }),
            Self::Rollback(options) => Self::Rollback(RollbackOptions { follow_up, dry_run, ..options }),
            Self::Extend(options) => Self::Extend(ExtendOptions { follow_up, dry_run, ..options }),
            Self::Rotate(part) => Self::Rotate(RotationPart { timeout: follow_up.timeout, dry_run, ..part }),
            Self::Restart(options) => Self::Restart(RestartOptions { timeout: follow_up.timeout, dry_run, ..options }),
        }
    }
}

impl Step {
    pub(crate) fn describe(&self) -> &'static str {
        match self {
            Self::ReplaceFiles | Self::InstallKubelet(_) => "replacing the files",
            Self::RestartKubelet => "any pending restart of the kubelet",
            Self::Revive => "seeing that etcd and the API server run",
            Self::RestartPods => "the restarts of static pods",
            Self::UpdateClusterInfo => "updating the ConfigMap cluster-info",
            Self::RunHook => "the --post-hook command",
        }
    }
}

impl NodePlan {
    pub(crate) fn has_work(&self) -> bool {
        !self.leaves.is_empty() || !self.restarts.is_empty() || self.runs_hook || self.updates_cluster_info
    }
}
