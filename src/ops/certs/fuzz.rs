//! What must hold of reading a node's answers, whatever it sends.

use serde::de::DeserializeOwned;

use super::agent::calls::{Checked, NodePlan, Stepped};
use crate::backends::ssh::Frame;
use crate::certs::ca::rotation::{Keys, Rotation};
use crate::certs::rollout::{self, NodeSurvey};
use crate::certs::run::RunMark;
use crate::certs::{compare, signing};

/// An answer is refused, or can be judged and printed.
pub(crate) fn read_answers(line: &[u8]) {
    if let Some(Checked { report, keys, .. }) = answer(line) {
        assert_eq!(compare::different_keys(&[("a", &keys), ("b", &keys)]), []);
        let _ = (report.value.soonest(), serde_json::to_string(&report).unwrap());
    }
    if let Some(survey) = answer::<NodeSurvey>(line) {
        let _ = rollout::is_outage([&survey]);
        if let Some(RunMark { run, .. }) = &survey.mark {
            let _ = (survey.has_files_of(run), survey.rank(run, survey.restarting.as_deref(), false));
        }
        let (health, down) = (&survey.health, survey.health.down().map(|(pod, _)| pod.clone()).collect());
        assert_eq!(health.lack(&down, health.etcd_voters).is_some(), !health.outdated.is_empty());
    }
    let results = [answer::<NodePlan>(line).map(|plan| plan.result), answer::<Stepped>(line).map(|step| step.result)];
    results.iter().flatten().for_each(|result| drop(serde_json::to_string(&result.document).unwrap()));
    if let Some((rotation, keys)) = answer::<(Rotation, Keys)>(line) {
        let _ = (keys.check(&rotation), rotation.describe(), Rotation::among([("a", &rotation), ("b", &rotation)]));
    }
    let _ = answer::<String>(line).map(|request| signing::read_request(&request));
}

fn answer<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
    if let Frame::Answer(answer) = Frame::parse(line)?.ok()? { Some(answer) } else { None }
}
