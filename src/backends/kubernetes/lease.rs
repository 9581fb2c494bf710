//! Who leads a component, as its Lease in `kube-system` tells.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{Api, is_forbidden};
use super::objects::Metadata;
use crate::Error;
use crate::nodes::control_plane::Lease;
use crate::support::timestamp::Timestamp;

pub(super) const LEASES: &str = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases";
/// Beyond this, new certificates and tokens are refused as not yet valid, so it does not go unnoticed.
const MOST_SKEW: Duration = Duration::from_secs(300);
const LONGEST_WATCH: Duration = Duration::from_secs(10);

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct LeaseObject {
    pub(super) metadata: Metadata,
    pub(super) spec: Spec,
}

impl LeaseObject {
    /// Makes a write fail if the Lease has changed since it was read.
    pub(super) fn version(&self) -> Value {
        json!({"resourceVersion": self.metadata.resource_version})
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Spec {
    holder_identity: Option<String>,
    pub(super) renew_time: Option<Timestamp>,
    lease_duration_seconds: Option<u64>,
}

pub(super) async fn read(api: &Api, name: &str) -> Lease {
    let path = format!("{LEASES}/{name}");
    let judged = async {
        let Some(LeaseObject { spec, .. }) = api.get_cached(&path).await? else { return Ok(Lease::Absent) };
        // By the server's clock: a workstation's may be off by more than a lease lasts.
        let now = api.date().ok_or_else(|| Error::failed("the API server does not tell the time"))?;
        let lease = spec.at(now);
        if matches!(lease, Lease::HeldOn(_)) || spec.has_ended_by(now.before(MOST_SKEW)) {
            return Ok(lease);
        }
        // The holder writes its own time, which may be off. If it lives, it renews several times in a lease's life.
        tokio::time::sleep((spec.duration() / 4).min(LONGEST_WATCH)).await;
        let later = api.get_cached::<LeaseObject>(&path).await?.unwrap_or_default().spec;
        Ok(later.renew_time.filter(|time| Some(*time) != spec.renew_time).map_or(lease, |time| later.at(time)))
    };
    judged.await.unwrap_or_else(|error: Error| {
        let unseen = if is_forbidden(&error) { Lease::Forbidden } else { Lease::Unreadable };
        unseen(error.message().into())
    })
}

impl Spec {
    pub(super) fn held_by(holder: &str, now: Timestamp, duration: Duration) -> Value {
        // The API server takes a Lease's time only with its microseconds.
        let time = now.to_string().replace('Z', ".000000Z");
        json!({"holderIdentity": holder, "renewTime": time, "leaseDurationSeconds": duration.as_secs()})
    }

    pub(super) fn holder_at(&self, now: Timestamp) -> Option<String> {
        self.holder_identity.clone().filter(|_| !self.has_ended_by(now))
    }

    fn duration(&self) -> Duration {
        Duration::from_secs(self.lease_duration_seconds.unwrap_or_default())
    }

    fn has_ended_by(&self, time: Timestamp) -> bool {
        self.holder_identity.as_ref().is_none_or(String::is_empty)
            || self.renew_time.is_none_or(|renewed| renewed.after(self.duration()) < time)
    }

    fn at(&self, now: Timestamp) -> Lease {
        // A time in the future would vouch for a dead holder until it comes.
        let is_ahead = self.renew_time.is_some_and(|renewed| now.after(self.duration()) < renewed);
        match self.holder_identity.as_ref().filter(|_| !is_ahead && !self.has_ended_by(now)) {
            // Kubernetes's components write `HOST_UUID`, and kube-vip the node's name alone.
            Some(holder) => Lease::HeldOn(holder.split('_').next().unwrap_or_default().into()),
            None => Lease::Lapsed { renewed: self.renew_time },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lease_is_held_until_its_time_is_up_or_it_is_given_back() {
        let renewed = "2027-01-01T00:00:00.123456Z";
        let at = |holder: &str, now: &str| {
            let spec =
                json!({"holderIdentity": holder, "renewTime": renewed, "leaseDurationSeconds": 15, "strategy": 1});
            Spec::deserialize(spec).unwrap().at(now.parse().unwrap())
        };
        let lapsed = Lease::Lapsed { renewed: renewed.parse().ok() };
        assert_eq!(at("cp1_5e0c", "2027-01-01T00:00:15Z"), Lease::HeldOn("cp1".into()));
        assert_eq!(at("cp1_5e0c", "2027-01-01T00:00:16Z"), lapsed);
        assert_eq!(at("cp1_5e0c", "2026-12-31T23:59:50Z"), Lease::HeldOn("cp1".into()));
        assert_eq!(at("cp1_5e0c", "2026-12-31T23:59:40Z"), lapsed);
        assert_eq!(at("", "2027-01-01T00:00:01Z"), lapsed);
    }
}
