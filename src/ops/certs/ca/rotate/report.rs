//! Where a rotation stands, and what the operator must do before its next command.

use serde::Serialize;

use super::plan::Rotator;
use super::{Action, RotateOptions};
use crate::Error;
use crate::certs::ca::Signer;
use crate::certs::ca::rotation::blockers::Blocker;
use crate::certs::ca::rotation::{Command, Phase, Rotation, Stage};
use crate::certs::layout::Ca;
use crate::ops::certs::cluster::Rollout;
use crate::support::text::{list, list_some, natural_order};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RotationReport {
    pub(crate) dry_run: bool,
    /// The last that every node has reached.
    pub(crate) stage: Stage,
    pub(crate) authorities: Vec<Signer>,
    pub(crate) nodes: Vec<NodeStage>,
    pub(crate) blockers: Vec<Blocker>,
    /// The command that leads on.
    pub(crate) next: Option<String>,
    #[serde(skip)]
    pub(crate) summary: String,
    /// What a dry run would do.
    #[serde(skip)]
    pub(crate) plan: Vec<String>,
    /// What is up to the operator.
    #[serde(skip)]
    pub(crate) duties: Vec<&'static str>,
    #[serde(skip)]
    pub(crate) error: Option<Error>,
}

#[derive(Serialize)]
pub(crate) struct NodeStage {
    pub(crate) name: String,
    /// `None` for one that did not say.
    pub(crate) stage: Option<Stage>,
    pub(crate) error: Option<Error>,
}

impl RotationReport {
    pub(super) fn of_no_rotation(rollout: &Rollout<'_>, options: &RotateOptions) -> Self {
        let nodes = rows(rollout, rollout.nodes.iter().map(|_| Ok(Stage::None)));
        Self {
            dry_run: options.dry_run,
            stage: Stage::None,
            authorities: Vec::new(),
            error: unread(&nodes),
            summary: match nodes.iter().all(|node| node.error.is_none()) {
                true => "No rotation is under way.".into(),
                false => "No node that answers knows of a rotation.".into(),
            },
            nodes,
            blockers: Vec::new(),
            next: None,
            plan: Vec::new(),
            duties: Vec::new(),
        }
    }
}

impl Rotator<'_> {
    pub(super) fn into_status(self) -> RotationReport {
        let report = self.into_report(None);
        RotationReport { error: unread(&report.nodes), ..report }
    }

    pub(super) fn into_report(self, error: Option<Error>) -> RotationReport {
        let Self { rollout, options, rotation, .. } = &self;
        let (phase, names) = (rotation.phase, list(rotation.signers()));
        let plan = if options.dry_run { self.plan_lines() } else { Vec::new() };
        let idle = RotationReport {
            authorities: rotation.signers(),
            plan,
            ..RotationReport::of_no_rotation(rollout, options)
        };
        if self.has_ended {
            let (how, kept) = if phase == Phase::Finishing { ("finished", "new") } else { ("aborted", "old") };
            let summary = format!("The rotation of {names} is {how}: every node trusts the {kept} keys alone.");
            return RotationReport { summary, duties: duties_after_the_end(rotation), ..idle };
        }
        if options.dry_run && rollout.nodes.iter().all(|node| node.survey.rotation.is_none()) {
            return idle;
        }
        let nodes = rows(rollout, self.inspected.iter().map(|it| it.as_ref().map(|it| it.stage).map_err(Error::clone)));
        let least = nodes.iter().filter_map(|node| node.stage).min().unwrap_or(Stage::None);
        let next = match phase.next() {
            Command::Start => {
                format!("start {}", rotation.signers().iter().map(|it| it.name()).collect::<Vec<_>>().join(" "))
            }
            command => command.name().into(),
        };
        let is_about_to_abort = matches!(options.action, Action::Abort) && options.dry_run;
        RotationReport {
            // Restarts may be owed where the files are in place, and a stage holds until its end has reached every node.
            stage: match phase {
                Phase::Starting => Stage::None,
                Phase::Switched => least,
                Phase::Finishing => Stage::Switched,
                Phase::Trusted | Phase::Switching => least.min(Stage::Trusted),
                Phase::SwitchingBack | Phase::Aborting => Stage::Trusted,
            },
            summary: format!("The rotation of {names}, started on {}: {}.", rotation.started, phase.describe()),
            next: Some(options.command_line(&next)),
            duties: if is_about_to_abort { Vec::new() } else { duties(rotation) },
            blockers: self.blockers.clone(),
            nodes,
            error,
            ..idle
        }
    }
}

fn rows(rollout: &Rollout<'_>, stages: impl Iterator<Item = Result<Stage, Error>>) -> Vec<NodeStage> {
    let reached = rollout.nodes.iter().map(|node| node.name().to_owned()).zip(stages);
    let all = reached.chain(rollout.left_out.iter().map(|(name, error)| (name.clone(), Err(error.clone()))));
    let mut rows: Vec<_> =
        all.map(|(name, stage)| NodeStage { name, stage: stage.clone().ok(), error: stage.err() }).collect();
    rows.sort_by(|a, b| natural_order(&a.name, &b.name));
    rows
}

fn unread(nodes: &[NodeStage]) -> Option<Error> {
    let names = list_some(nodes.iter().filter(|node| node.error.is_some()).map(|node| &node.name));
    (!names.is_empty()).then(|| Error::incomplete(format!("the stage of {names} is not known")))
}

fn duties(rotation: &Rotation) -> Vec<&'static str> {
    let has = |ca| rotation.cas.contains_key(&ca);
    let (ca, etcd, tokens) = (has(Ca::Kubernetes), has(Ca::Etcd), rotation.service_account.is_some());
    let all = match rotation.phase {
        Phase::Trusted => vec![
            (true, "Until the end, join no control-plane node and run no `kubeadm upgrade`. Workers may join."),
            (ca, "Give the new ca.crt to whatever verifies the API server or the kubelets from outside."),
            (etcd, "Give the new etcd/ca.crt to etcd's other clients, such as backups and monitoring."),
            (tokens, "Let whatever verifies service-account tokens from outside learn the new key in sa.pub."),
        ],
        Phase::Switched => vec![
            (true, "Until the end, join no control-plane node and run no `kubeadm upgrade`. Workers may join."),
            (ca || tokens, "Replace the pods that call the API, as with `kubectl rollout restart`."),
            (ca, "Give every user a new kubeconfig. daytwo sees only the one that it uses itself."),
            (etcd, "Issue new certificates to etcd's other clients."),
            (tokens, "Replace the service-account tokens that are kept outside the cluster."),
        ],
        _ => Vec::new(),
    };
    all.into_iter().filter(|(applies, _)| *applies).map(|(_, duty)| duty).collect()
}

fn duties_after_the_end(rotation: &Rotation) -> Vec<&'static str> {
    let (ca, tokens) = (rotation.cas.contains_key(&Ca::Kubernetes), rotation.service_account.is_some());
    let all = match rotation.phase {
        Phase::Finishing => vec![(
            ca,
            "The hash in `kubeadm join` commands has changed: see `kubeadm token create --print-join-command`.",
        )],
        _ => vec![
            (ca, "Kubeconfigs that were issued after `switch` no longer work."),
            (
                tokens,
                "Tokens from after `switch` no longer work: replace the pods that read theirs only once, and such Secrets.",
            ),
        ],
    };
    all.into_iter().filter(|(applies, _)| *applies).map(|(_, duty)| duty).collect()
}
