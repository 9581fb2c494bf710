//! etcd's JSON gateway, over mutual TLS.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use super::group::{Answer, Member};
use crate::backends::kubernetes::client::http::{Call, Http, JSON, Reply};
use crate::backends::kubernetes::client::{outcome_unknown, read_file};
use crate::{Error, Result};

/// A member that takes longer to say how it is counts as unreachable.
const READ_DEADLINE: Duration = Duration::from_secs(3);
/// etcd itself gives up on a proposal after 7 s.
const WRITE_DEADLINE: Duration = Duration::from_secs(10);
/// In order of preference. A node whose etcd is external has only the second.
const CLIENTS: [&str; 2] = ["etcd/healthcheck-client", "apiserver-etcd-client"];

#[derive(Clone)]
pub(crate) struct Gateway(Http);

/// A 64-bit number, which the gateway writes as a decimal string. etcdctl shows IDs in hexadecimal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Id(pub(super) u64);

#[derive(Clone, Copy)]
pub(crate) enum Proposal {
    Promote(Id),
    Remove(Id),
    /// Only the leader takes this one.
    HandLeadershipTo(Id),
}

pub(crate) enum Verdict {
    Accepted,
    /// Nothing changed, and the same proposal may pass later.
    NotNow(String),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Refusal {
    code: u8,
    message: String,
}

impl Gateway {
    /// Call it on the runtime.
    pub(crate) fn new(cert_dir: &Path) -> Result<Self> {
        let file = |name: &str, extension| cert_dir.join(format!("{name}.{extension}"));
        let client = CLIENTS.into_iter().find(|name| file(name, "key").exists()).unwrap_or(CLIENTS[0]);
        let authority = file("etcd/ca", "crt");
        let blocks = pem::parse_many(read_file(&authority)?).unwrap_or_default();
        let roots: Vec<_> = blocks.into_iter().filter(|block| block.tag() == "CERTIFICATE").collect();
        if roots.is_empty() {
            return Err(Error::failed(format!("{} holds no certificate", authority.display())));
        }
        let mut config = kube::Config::new(http::Uri::default());
        config.root_cert = Some(roots.into_iter().map(pem::Pem::into_contents).collect());
        config.auth_info.client_certificate_data = Some(STANDARD.encode(read_file(&file(client, "crt"))?));
        config.auth_info.client_key_data = Some(STANDARD.encode(read_file(&file(client, "key"))?).into());
        Http::new(&config).map(Self).map_err(|error| error.about(file(client, "crt").display()))
    }

    pub(super) async fn status(&self, endpoint: &str) -> Result<Answer> {
        let answer = self.read(endpoint, "maintenance/status", json!({})).await?;
        Ok(Answer { endpoint: endpoint.into(), ..answer })
    }

    pub(super) async fn members(&self, endpoint: &str) -> Result<Vec<Member>> {
        #[derive(Deserialize)]
        struct Listing {
            members: Vec<Member>,
        }
        Ok(self.read::<Listing>(endpoint, "cluster/member/list", json!({})).await?.members)
    }

    /// Whether this etcd shows the data of another Kubernetes cluster than the one with this ID.
    pub(super) async fn serves_another(&self, endpoint: &str, cluster_id: &str) -> Result<bool> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Range {
            kvs: Vec<Range>,
            value: String,
        }
        let request = json!({"key": STANDARD.encode("/registry/namespaces/kube-system"), "serializable": true});
        let range: Range = self.read(endpoint, "kv/range", request).await?;
        let mut stored = range.kvs.iter().filter_map(|pair| STANDARD.decode(&pair.value).ok());
        Ok(stored.any(|value| !value.starts_with(b"k8s:enc:") && !String::from_utf8_lossy(&value).contains(cluster_id)))
    }

    pub(crate) async fn propose(&self, endpoint: &str, proposal: Proposal) -> Result<Verdict> {
        let (path, key, id) = match proposal {
            Proposal::Promote(id) => ("cluster/member/promote", "ID", id),
            Proposal::Remove(id) => ("cluster/member/remove", "ID", id),
            Proposal::HandLeadershipTo(id) => ("maintenance/transfer-leadership", "targetID", id),
        };
        let call = call(endpoint, path, &json!({key: id.0.to_string()}), WRITE_DEADLINE);
        match self.0.send(&call).await {
            Ok(reply) if reply.status.is_success() => Ok(Verdict::Accepted),
            Ok(reply) => Refusal::in_reply(&reply).verdict(),
            Err(silence) if silence.may_have_arrived() => {
                Err(outcome_unknown(&Error::failed(format!("etcd at {endpoint}: {silence}"))))
            }
            Err(silence) => Ok(Verdict::NotNow(format!("{endpoint}: {silence}"))),
        }
    }

    async fn read<T: DeserializeOwned>(&self, endpoint: &str, path: &str, request: Value) -> Result<T> {
        match self.0.fetch(&call(endpoint, path, &request, READ_DEADLINE)).await {
            Ok(reply) if reply.status.is_success() => reply.parse(),
            Ok(reply) => Err(Error::failed(Refusal::in_reply(&reply).message)),
            Err(silence) => Err(Error::failed(silence.to_string())),
        }
        .map_err(|error| error.about(endpoint))
    }
}

fn call(endpoint: &str, path: &str, request: &Value, deadline: Duration) -> Call {
    let url = format!("{}/v3/{path}", endpoint.trim_end_matches('/'));
    Call { method: http::Method::POST, url, accept: JSON, content_type: JSON, body: request.to_string(), deadline }
}

impl Refusal {
    fn in_reply(reply: &Reply) -> Self {
        reply.parse().unwrap_or_else(|_| Self { code: 0, message: reply.status.to_string() })
    }

    /// By gRPC's code and the message: the HTTP status differs between etcd's releases.
    fn verdict(self) -> Result<Verdict> {
        const NOT_FOUND: u8 = 5;
        const FAILED_PRECONDITION: u8 = 9;
        let undone = ["unhealthy cluster", "not enough started members", "no leader"];
        if [NOT_FOUND, FAILED_PRECONDITION].contains(&self.code) || undone.iter().any(|it| self.message.contains(it)) {
            return Ok(Verdict::NotNow(self.message));
        }
        Err(outcome_unknown(&Error::failed(format!("etcd says: {}", self.message))))
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:x}", self.0)
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        crate::support::document::parse_string(deserializer).map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    #[test]
    fn only_a_refusal_that_changed_nothing_may_be_tried_again() {
        let verdict = |code, message: &str| Refusal { code, message: message.into() }.verdict();
        assert!(matches!(verdict(14, "etcdserver: unhealthy cluster"), Ok(Verdict::NotNow(_))));
        assert!(matches!(verdict(9, "can only promote a learner member which is in sync"), Ok(Verdict::NotNow(_))));
        assert_eq!(verdict(14, "etcdserver: request timed out").err().unwrap().kind(), ErrorKind::Incomplete);
    }
}
