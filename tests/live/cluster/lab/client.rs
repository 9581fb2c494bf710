//! What the cluster's users see while daytwo works.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::{Cluster, note};

const WRITES: &str = "configmaps --field-selector metadata.name!=kube-root-ca.crt";

/// Writes every 200 ms until the file `stop` appears, tries a failed write once more, and prints each outcome.
const STEADY_WRITER: &str = r#"#!/bin/sh
part() { sed -n "s/^ *$1-data: //p" .kube/config | base64 -d >"/tmp/$1"; }
part certificate-authority && part client-certificate && part client-key
write() {
  curl -s -m 15 -o /dev/null -w '%{http_code}' --cacert /tmp/certificate-authority --cert /tmp/client-certificate \
    --key /tmp/client-key -H 'Content-Type: application/json' -d "{\"metadata\":{\"name\":\"$1\"}}" \
    https://lb:6443/api/v1/namespaces/steady/configmaps
}
while [ ! -e stop ]; do
  n=$((n + 1))
  { code=$(write "write-$n"); [ "$code" = 201 ] || code=$(write "write-$n"); echo "write-$n $code"; } &
  sleep 0.2
done
wait
rm stop
"#;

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

    /// A client that writes through the load balancer during `work` must see no failure, and lose no write.
    #[track_caller]
    pub fn while_writing_steadily(&self, work: impl FnOnce()) {
        let admin = self.on("admin");
        self.apply(&[serde_json::json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "steady"}})]);
        admin.install_script("writer", STEADY_WRITER);
        let writer = admin.start("sh -c './writer >writes'");
        work();
        admin.ok("touch stop");
        writer.finish().exits(0);
        let (log, stored) = (admin.probe("cat writes").stdout, self.names("configmaps -n steady"));
        let writes: Vec<_> = log.lines().filter_map(|line| line.split_once(' ')).collect();
        note(&format!("{} writes were made", writes.len()));
        // A conflict is the second try of a write whose first answer was lost.
        let is_good =
            |(name, code): &&(&str, &str)| ["201", "409"].contains(code) && stored.iter().any(|it| it == name);
        let bad: Vec<_> = writes.iter().filter(|write| !is_good(write)).collect();
        assert!(writes.len() > 20 && bad.is_empty(), "of {} writes, these failed or were lost: {bad:?}", writes.len());
        self.kubectl("delete --raw /api/v1/namespaces/steady/configmaps");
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
