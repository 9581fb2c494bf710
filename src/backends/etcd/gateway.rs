//! etcd's JSON gateway, over mutual TLS.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::Method;
use rustls::ClientConfig;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::relay::{Relay, Request};
use crate::backends::http::{Call, Http, Reply, TransportError, outcome_unknown};
use crate::backends::tls::{self, Identity, Trust};
use crate::etcd::stored::KUBE_SYSTEM;
use crate::etcd::{Id, Member, MemberStatus};
use crate::nodes::connection::kubernetes::EtcdFiles;
use crate::support::url::redacted;
use crate::{Error, Result};

/// A member that takes longer to report its status counts as unreachable.
const READ_DEADLINE: Duration = Duration::from_secs(3);
/// etcd itself gives up on a proposal after 7 s.
pub(super) const WRITE_DEADLINE: Duration = Duration::from_secs(10);

pub(super) enum Gateway {
    Direct(Http),
    Relayed(Relay),
}

#[derive(Clone, Copy)]
pub(crate) enum Proposal {
    Promote(Id),
    Remove(Id),
    /// Only the leader takes this one.
    HandLeadershipTo(Id),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Refusal {
    code: u8,
    message: String,
}

impl Gateway {
    pub(super) fn new(files: &EtcdFiles) -> Result<Self> {
        Ok(Self::Direct(Http::new(tls_config(files)?, None)))
    }

    pub(super) async fn status(&self, endpoint: &str) -> Result<MemberStatus> {
        let reply = self.fetch(endpoint, "maintenance/status", json!({})).await?;
        let answer = reply.parse().map_err(|error| error.about(endpoint))?;
        Ok(MemberStatus { endpoint: endpoint.into(), ip: reply.peer, ..answer })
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
        let stored = self.value_of(endpoint, KUBE_SYSTEM).await?;
        Ok(stored.is_some_and(|it| !it.starts_with(b"k8s:enc:") && !String::from_utf8_lossy(&it).contains(cluster_id)))
    }

    /// As that member has it, which needs no majority.
    pub(super) async fn value_of(&self, endpoint: &str, key: &str) -> Result<Option<Vec<u8>>> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Range {
            kvs: Vec<Range>,
            value: String,
        }
        let request = json!({"key": STANDARD.encode(key), "serializable": true});
        let range: Range = self.read(endpoint, "kv/range", request).await?;
        Ok(range.kvs.iter().find_map(|pair| STANDARD.decode(&pair.value).ok()))
    }

    /// In Prometheus's text format.
    pub(super) async fn metrics(&self, endpoint: &str) -> Option<String> {
        let reply = self.send(format!("{}/metrics", endpoint.trim_end_matches('/')), Request::Get).await;
        reply.ok().map(|reply| reply.text().into())
    }

    /// A linearizable read returns only once a majority has confirmed the leader.
    pub(super) async fn confirms_majority(&self, endpoint: &str) -> bool {
        self.fetch(endpoint, "kv/range", json!({"key": STANDARD.encode("health"), "count_only": true})).await.is_ok()
    }

    pub(super) async fn propose(&self, endpoint: &str, proposal: Proposal) -> Result<()> {
        let (path, key, id) = match proposal {
            Proposal::Promote(id) => ("cluster/member/promote", "ID", id),
            Proposal::Remove(id) => ("cluster/member/remove", "ID", id),
            Proposal::HandLeadershipTo(id) => ("maintenance/transfer-leadership", "targetID", id),
        };
        self.write(endpoint, path, json!({key: id.0.to_string()}), WRITE_DEADLINE).await
    }

    /// `Conflict` means that nothing changed, and that the same call may pass later.
    pub(super) async fn write(&self, endpoint: &str, path: &str, body: Value, deadline: Duration) -> Result<()> {
        let url = url_of(endpoint, path);
        tracing::info!("etcd: POST {} with {body}", redacted(&url));
        match self.send(url, Request::Write(body.to_string(), deadline)).await {
            Ok(reply) if reply.status.is_success() => Ok(()),
            Ok(reply) => Err(Refusal::in_reply(&reply).into_error()),
            Err(cause) if cause.may_have_arrived() => {
                Err(outcome_unknown(&cause.about(format_args!("etcd at {endpoint}"))))
            }
            Err(cause) => Err(Error::conflict(format!("{endpoint}: {cause}"))),
        }
    }

    pub(super) async fn send(&self, url: String, request: Request) -> Result<Reply, TransportError> {
        let post = |url, body, deadline| Call { body, ..Call::new(Method::POST, url, deadline) };
        match (self, request) {
            (Self::Relayed(relay), request) => relay.send(url, request).await,
            (Self::Direct(http), Request::Get) => http.fetch(&Call::new(Method::GET, url, READ_DEADLINE)).await,
            (Self::Direct(http), Request::Read(body)) => http.fetch(&post(url, body, READ_DEADLINE)).await,
            (Self::Direct(http), Request::Write(body, deadline)) => http.send(&post(url, body, deadline)).await,
        }
    }

    async fn read<T: DeserializeOwned>(&self, endpoint: &str, path: &str, request: Value) -> Result<T> {
        self.fetch(endpoint, path, request).await?.parse().map_err(|error| error.about(endpoint))
    }

    async fn fetch(&self, endpoint: &str, path: &str, request: Value) -> Result<Reply> {
        match self.send(url_of(endpoint, path), Request::Read(request.to_string())).await {
            Ok(reply) if reply.status.is_success() => Ok(reply),
            Ok(reply) => Err(Error::failed(Refusal::in_reply(&reply).message)),
            Err(cause) => Err(Error::failed(cause.to_string()).caused_by(cause)),
        }
        .map_err(|error| error.about(endpoint))
    }
}

pub(super) fn tls_config(files: &EtcdFiles) -> Result<ClientConfig> {
    tls::client_config(Trust::ca_file(&files.ca)?, Some(Identity::from_files(&files.certificate, &files.key)?))
}

fn url_of(endpoint: &str, path: &str) -> String {
    format!("{}/v3/{path}", endpoint.trim_end_matches('/'))
}

impl Refusal {
    fn in_reply(reply: &Reply) -> Self {
        reply.parse().unwrap_or_else(|_| Self { code: 0, message: reply.status.to_string() })
    }

    /// By gRPC's code and the message: the HTTP status differs between etcd's releases.
    fn into_error(self) -> Error {
        const NOT_FOUND: u8 = 5;
        const FAILED_PRECONDITION: u8 = 9;
        let undone = ["unhealthy cluster", "not enough started members", "no leader"];
        if [NOT_FOUND, FAILED_PRECONDITION].contains(&self.code) || undone.iter().any(|it| self.message.contains(it)) {
            return Error::conflict(self.message);
        }
        outcome_unknown(&Error::failed(format!("etcd says: {}", self.message)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    #[test]
    fn only_a_refusal_that_changed_nothing_may_be_tried_again() {
        let kind = |code, message: &str| Refusal { code, message: message.into() }.into_error().kind();
        assert_eq!(kind(14, "etcdserver: unhealthy cluster"), ErrorKind::Conflict);
        assert_eq!(kind(9, "can only promote a learner member which is in sync"), ErrorKind::Conflict);
        assert_eq!(kind(14, "etcdserver: request timed out"), ErrorKind::Incomplete);
    }
}
