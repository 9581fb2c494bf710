//! What the cluster's users see while daytwo works.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::{Cluster, note};

const WRITES: &str = "configmaps --field-selector metadata.name!=kube-root-ca.crt";

/// Whether each write was acknowledged, in order.
#[derive(Debug)]
pub struct Writes(Vec<bool>);

impl Writes {
    pub fn most_failures_in_a_row(&self) -> usize {
        self.0.split(|acknowledged| *acknowledged).map(<[bool]>::len).max().unwrap_or(0)
    }
}

impl Cluster {
    /// Keeps writing through the load balancer during `work`, and checks that no acknowledged write is lost.
    #[track_caller]
    pub fn while_writing(&self, work: impl FnOnce()) -> Writes {
        let run = time::OffsetDateTime::now_utc().unix_timestamp();
        let mut names = (0..).map(|number| format!("write-{run}-{number}"));
        let write = || {
            let name = names.next().unwrap();
            let answer = self.try_kubectl(&format!("create configmap {name}"));
            if answer.code != Some(0) {
                note(&format!("a write failed: {}", answer.stderr.trim_end()));
            }
            (name, answer.code == Some(0))
        };
        let writes = self.while_sampling(write, work);

        let acknowledged: Vec<_> = writes.iter().filter(|(_, ok)| *ok).map(|(name, _)| name).collect();
        note(&format!("{} of {} writes were acknowledged", acknowledged.len(), writes.len()));
        assert!(!acknowledged.is_empty(), "no write was acknowledged");
        let stored = self.names(WRITES);
        let lost: Vec<_> = acknowledged.into_iter().filter(|name| !stored.contains(name)).collect();
        assert!(lost.is_empty(), "acknowledged and lost: {lost:?}");
        Writes(writes.into_iter().map(|(_, ok)| ok).collect())
    }

    /// Calls `sample` before `work`, and then about once a second until it ends.
    pub fn while_sampling<T: Send>(&self, mut sample: impl FnMut() -> T + Send, work: impl FnOnce()) -> Vec<T> {
        let mut samples = vec![sample()];
        std::thread::scope(|scope| {
            // Dropped when `work` returns or panics.
            let (_working, ended) = mpsc::channel::<()>();
            let samples = &mut samples;
            scope.spawn(move || {
                while ended.recv_timeout(Duration::from_millis(750)) == Err(RecvTimeoutError::Timeout) {
                    samples.push(sample());
                }
            });
            work();
        });
        samples
    }
}
