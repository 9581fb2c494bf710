//! The objects that own pods, and how many pods each wants.

use serde::Deserialize;

use super::{Condition, Metadata};
use crate::nodes::Demand;

/// A Deployment, ReplicaSet, StatefulSet or ReplicationController.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(in crate::backends::kubernetes) struct Replicated {
    pub(in crate::backends::kubernetes) metadata: Metadata,
    spec: Replicas,
    status: Status,
}

/// The `scale` subresource, which leaves out a count of 0.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(in crate::backends::kubernetes) struct Scale {
    spec: Replicas,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Replicas {
    replicas: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(in crate::backends::kubernetes) struct Job {
    pub(in crate::backends::kubernetes) metadata: Metadata,
    spec: JobSpec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct JobSpec {
    parallelism: Option<usize>,
    completions: Option<usize>,
    suspend: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    conditions: Vec<Condition>,
    /// A Job's pods.
    active: usize,
    succeeded: usize,
}

/// An owner of any other kind. Only conventions say what is in its status.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(in crate::backends::kubernetes) struct Custom {
    pub(in crate::backends::kubernetes) metadata: Metadata,
    status: CustomStatus,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum CustomStatus {
    Conventional { conditions: Vec<Condition> },
    Other(serde::de::IgnoredAny),
}

impl Default for CustomStatus {
    fn default() -> Self {
        Self::Other(serde::de::IgnoredAny)
    }
}

impl Replicated {
    /// The extra pods of a rollout are not wanted for good, so they are not counted.
    pub(in crate::backends::kubernetes) fn wanted(&self) -> usize {
        if self.metadata.is_being_deleted() { 0 } else { self.spec.replicas.unwrap_or(1) }
    }

    pub(in crate::backends::kubernetes) fn demand(&self) -> Demand {
        let conditions = &self.status.conditions;
        let obstacle = find(conditions, &["ReplicaFailure"], "True").or(find(conditions, &["Progressing"], "False"));
        Demand::Replicas { wanted: self.wanted(), obstacle: obstacle.map(Condition::cause) }
    }
}

impl Scale {
    pub(in crate::backends::kubernetes) fn demand(&self) -> Demand {
        Demand::of(self.spec.replicas.unwrap_or(0))
    }
}

impl Job {
    pub(in crate::backends::kubernetes) fn demand(&self) -> Demand {
        let Self { metadata, spec, status } = self;
        let parallelism = spec.parallelism.unwrap_or(1);
        // An eviction counts against the backoff limit, so the drain itself may be what failed it.
        if let Some(failure) = find(&status.conditions, &["Failed", "FailureTarget"], "True") {
            let reason = format!("it has failed, and must be created again or deleted: {}", failure.cause());
            return Demand::NoMore { wanted: parallelism.max(1), reason };
        }
        if metadata.is_being_deleted()
            || find(&status.conditions, &["Complete", "SuccessCriteriaMet"], "True").is_some()
        {
            return Demand::of(0);
        }
        Demand::of(match spec.completions {
            _ if spec.suspend => 0,
            Some(completions) => parallelism.min(completions.saturating_sub(status.succeeded)),
            // A work queue starts no more pods once one has succeeded.
            None if status.succeeded > 0 => status.active,
            None => parallelism,
        })
    }
}

impl Custom {
    pub(in crate::backends::kubernetes) fn is_over(&self) -> bool {
        self.metadata.is_being_deleted()
            || matches!(&self.status, CustomStatus::Conventional { conditions }
                if find(conditions, &["Complete", "Completed", "Succeeded"], "True").is_some())
    }
}

impl Condition {
    fn cause(&self) -> String {
        if self.message.is_empty() { self.reason.clone() } else { self.message.clone() }
    }
}

fn find<'a>(conditions: &'a [Condition], kinds: &[&str], status: &str) -> Option<&'a Condition> {
    conditions.iter().find(|condition| kinds.contains(&condition.kind.as_str()) && condition.status == status)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn holds(kind: &str) -> Value {
        json!({"conditions": [{"type": kind, "status": "True", "message": "why"}]})
    }

    #[test]
    fn a_job_wants_only_the_pods_that_it_has_work_for() {
        let demand =
            |spec: &Value, status: &Value| Job::deserialize(json!({"spec": spec, "status": status})).unwrap().demand();
        for (spec, status, wanted) in [
            (json!({"parallelism": 3, "completions": 9}), json!({"succeeded": 2}), 3),
            (json!({"parallelism": 3, "completions": 9}), json!({"succeeded": 8}), 1),
            (json!({"parallelism": 3}), json!({}), 3),
            (json!({"parallelism": 3}), json!({"succeeded": 1, "active": 1}), 1),
            (json!({"suspend": true}), json!({}), 0),
            (json!({}), holds("Complete"), 0),
        ] {
            assert_eq!(demand(&spec, &status), Demand::of(wanted), "{spec} {status}");
        }
        let failed = Job::deserialize(json!({"status": holds("Failed")})).unwrap().demand();
        assert!(matches!(failed, Demand::NoMore { wanted: 1, reason } if reason.ends_with("why")));
        let swept = json!({"metadata": {"deletionTimestamp": "2027-01-01T00:00:00Z"}, "status": holds("Failed")});
        assert!(matches!(Job::deserialize(swept).unwrap().demand(), Demand::NoMore { .. }));
    }

    #[test]
    fn a_controller_that_cannot_make_a_pod_still_wants_it_and_says_why() {
        let object = Replicated::deserialize(json!({"spec": {"replicas": 2}, "status": holds("ReplicaFailure")}));
        assert_eq!(object.unwrap().demand(), Demand::Replicas { wanted: 2, obstacle: Some("why".into()) });
    }

    #[test]
    fn a_custom_status_may_have_any_shape() {
        let is_over = |status| Custom::deserialize(json!({"status": status})).unwrap().is_over();
        assert!(is_over(holds("Succeeded")));
        assert_eq!(
            [holds("Ready"), json!("fine"), json!({"conditions": {"a": 1}}), json!(null)].map(is_over),
            [false; 4]
        );
    }
}
