//! Who leads a component, as its Lease in `kube-system` tells.

use std::time::Duration;

use serde::Deserialize;

use super::client::Api;
use crate::nodes::control_plane::Lease;
use crate::support::timestamp::Timestamp;

#[derive(Default, Deserialize)]
#[serde(default)]
struct LeaseObject {
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    holder_identity: Option<String>,
    renew_time: Option<Timestamp>,
    lease_duration_seconds: Option<u64>,
}

pub(super) async fn read(api: &Api, name: &str) -> Lease {
    let path = format!("/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/{name}");
    // By the server's clock: a workstation's may be off by more than a lease lasts.
    match (api.get_cached::<LeaseObject>(&path).await, api.date()) {
        (Ok(Some(object)), Some(now)) => object.spec.at(now),
        (Ok(Some(_)), None) => Lease::Unreadable("the API server does not tell the time".into()),
        (Ok(None), _) => Lease::Absent,
        (Err(error), _) => Lease::Unreadable(error.message().into()),
    }
}

impl Spec {
    fn at(self, now: Timestamp) -> Lease {
        let lasts = Duration::from_secs(self.lease_duration_seconds.unwrap_or_default());
        let is_fresh = self.renew_time.is_some_and(|renewed| now <= renewed.after(lasts));
        match self.holder_identity.filter(|holder| is_fresh && !holder.is_empty()) {
            // Kubernetes's components write `HOST_UUID`, and kube-vip the node's name alone.
            Some(holder) => Lease::HeldOn(holder.split('_').next().unwrap_or_default().into()),
            None => Lease::Lapsed { renewed: self.renew_time },
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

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
        assert_eq!(at("", "2027-01-01T00:00:01Z"), lapsed);
    }
}
