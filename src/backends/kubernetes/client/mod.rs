//! The API server: calls, paged lists, and what its refusals mean.

mod credentials;
mod kubeconfig;
mod plugin;

use std::cell::{Cell, RefCell};
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use http::{Method, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::credentials::client_for;
pub(crate) use self::kubeconfig::find as find_kubeconfigs;
use super::objects::Object;
use crate::backends::http::{Call, Http, JSON, Reply, outcome_unknown};
use crate::backends::runtime::Runtime;
use crate::nodes::connection::kubernetes::ApiConnection;
use crate::support::url::escape;
use crate::{Error, ErrorKind, Result};

const DEADLINE: Duration = Duration::from_secs(15);
/// Only a list whose pages never end gets this far.
const LIST_DEADLINE: Duration = Duration::from_secs(600);
const PAGE: usize = 1000;
const METADATA_ONLY: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
/// Lets the API server answer from memory, which it can do even while etcd has no majority.
const CACHED: &str = "resourceVersion=0";

pub(super) struct Api {
    http: RefCell<Http>,
    server: String,
    peer: Cell<Option<IpAddr>>,
    is_unreachable: Cell<bool>,
    connection: ApiConnection,
    runtime: Runtime,
}

/// A collection, and which of its objects are wanted.
pub(super) struct Query {
    path: String,
    parameters: String,
    accept: &'static str,
}

pub(super) enum Change {
    Create(Value),
    /// A JSON merge patch: lists are replaced whole.
    Merge(Value),
    /// A strategic merge patch: containers are matched by name.
    MergeByName(Value),
    Delete(Value),
}

/// The body of a refusal.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Status {
    pub(super) reason: String,
    pub(super) message: String,
    pub(super) details: Details,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Details {
    pub(super) causes: Vec<Status>,
}

#[derive(Deserialize)]
struct Page<T> {
    metadata: PageMetadata,
    items: Option<Vec<T>>,
}

#[derive(Deserialize)]
struct PageMetadata {
    #[serde(default, rename = "continue")]
    next: String,
}

impl Api {
    pub(super) fn open(connection: &ApiConnection) -> Result<Self> {
        Self::start(connection.kubeconfigs.clone(), Some(&connection.context), connection.cluster_id.clone())
    }

    pub(super) fn identify(kubeconfigs: Vec<PathBuf>, context: Option<&str>) -> Result<ApiConnection> {
        let api = Self::start(kubeconfigs, context, String::new())?;
        Ok(ApiConnection { cluster_id: api.run(api.answering_cluster())?, ..api.connection })
    }

    fn start(kubeconfigs: Vec<PathBuf>, context: Option<&str>, cluster_id: String) -> Result<Self> {
        let (context, config) = kubeconfig::load(&kubeconfigs, context)?;
        let runtime = Runtime::start()?;
        let http = client_for(&config).map_err(|error| error.about(format!("context {context}")))?;
        let server = config.cluster_url.to_string().trim_end_matches('/').into();
        Ok(Self {
            http: http.into(),
            peer: None.into(),
            is_unreachable: false.into(),
            server,
            connection: ApiConnection { kubeconfigs, context, cluster_id },
            runtime,
        })
    }

    /// Drives calls to the API server or to etcd, each of which has its own deadline.
    pub(super) fn run<T>(&self, calls: impl Future<Output = Result<T>>) -> Result<T> {
        let result = self.runtime.within(
            &format!("an answer from the API server at {} or its etcd", self.server),
            LIST_DEADLINE,
            calls,
        );
        result.unwrap_or_else(|| Err(Error::failed("the API server's list has no last page")))
    }

    pub(super) fn server(&self) -> &str {
        &self.server
    }

    /// Where the last reply came from.
    pub(super) fn peer(&self) -> Option<IpAddr> {
        self.peer.get()
    }

    /// Whether the last call got no reply, so that another would only wait as long.
    pub(super) fn is_unreachable(&self) -> bool {
        self.is_unreachable.get()
    }

    pub(super) fn cluster_id(&self) -> &str {
        &self.connection.cluster_id
    }

    /// `reconnect` says how to accept another cluster, which depends on what this connection was made for.
    pub(super) async fn check_identity(&self, reconnect: &str) -> Result<()> {
        if self.answering_cluster().await? == self.cluster_id() {
            return Ok(());
        }
        Err(Error::refused(format!(
            "{} now belongs to a different cluster than when daytwo was connected",
            self.server
        ))
        .with_hint(format!("check the kubeconfig; if that is intended, {reconnect}")))
    }

    async fn answering_cluster(&self) -> Result<String> {
        let namespace: Option<Object> = self.get_cached("/api/v1/namespaces/kube-system").await?;
        namespace.map(|namespace| namespace.metadata.uid).filter(|uid| !uid.is_empty()).ok_or_else(|| {
            Error::failed(format!("{} has no kube-system namespace, so it is not a Kubernetes API server", self.server))
                .with_hint("check the server in the kubeconfig")
        })
    }

    /// `None` when there is no such object.
    pub(super) async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        absent_if_not_found(self.read(path, JSON).await)
    }

    pub(super) async fn get_cached<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        self.get(&format!("{path}?{CACHED}")).await
    }

    pub(super) async fn list<T: DeserializeOwned>(&self, query: &Query) -> Result<Vec<T>> {
        let first = format!("{}?{}", query.path, query.parameters);
        let (mut items, mut token) = (Vec::new(), String::new());
        loop {
            let next = if token.is_empty() { String::new() } else { format!("&continue={}", escape(&token)) };
            let page: Page<T> = self.read(&format!("{first}limit={PAGE}{next}"), query.accept).await?;
            items.extend(page.items.into_iter().flatten());
            if page.metadata.next.is_empty() {
                return Ok(items);
            }
            if page.metadata.next == token {
                return Err(Error::failed(format!("{} keeps returning the same page of {}", self.server, query.path)));
            }
            token = page.metadata.next;
        }
    }

    async fn read<T: DeserializeOwned>(&self, path: &str, accept: &'static str) -> Result<T> {
        let reply = self.exchange(&Call { accept, ..self.call(Method::GET, path) }).await?;
        if !reply.status.is_success() {
            return Err(self.refusal(&reply));
        }
        reply.parse().map_err(|error| error.about(&self.server))
    }

    /// Makes the change, and gives the object as it is afterwards.
    pub(super) fn write<T: DeserializeOwned>(&self, path: &str, change: Change) -> Result<T> {
        let reply = self.attempt(path, change)?;
        if reply.status.is_server_error() {
            return Err(outcome_unknown(&self.refusal(&reply)));
        }
        if !reply.status.is_success() {
            return Err(self.refusal(&reply));
        }
        reply.parse().map_err(|error| outcome_unknown(&error.about(&self.server)))
    }

    /// Like `write`, for a caller that reads the refusals itself.
    pub(super) fn attempt(&self, path: &str, change: Change) -> Result<Reply> {
        let (method, content_type, body) = match change {
            Change::Create(body) => (Method::POST, JSON, body),
            Change::Merge(body) => (Method::PATCH, "application/merge-patch+json", body),
            Change::MergeByName(body) => (Method::PATCH, "application/strategic-merge-patch+json", body),
            Change::Delete(body) => (Method::DELETE, JSON, body),
        };
        let call = Call { content_type, body: body.to_string(), ..self.call(method, path) };
        tracing::info!("Kubernetes: {call}");
        self.run(self.exchange(&call))
    }

    fn call(&self, method: Method, path: &str) -> Call {
        Call::new(method, format!("{}{path}", self.server), DEADLINE)
    }

    /// A token or a certificate may expire during a long operation, so a rejected one is fetched again, once.
    async fn exchange(&self, call: &Call) -> Result<Reply> {
        let reply = self.send(call).await?;
        if reply.status != StatusCode::UNAUTHORIZED {
            return Ok(reply);
        }
        let (_, config) = kubeconfig::load(&self.connection.kubeconfigs, Some(&self.connection.context))?;
        // The file may name another cluster by now, whose credentials are not for this server.
        if config.cluster_url.to_string().trim_end_matches('/') != self.server {
            return Ok(reply);
        }
        self.http.replace(client_for(&config)?);
        self.send(call).await
    }

    async fn send(&self, call: &Call) -> Result<Reply> {
        let (http, reading) = (self.http.borrow().clone(), call.method == Method::GET);
        let result = if reading { http.fetch(call).await } else { http.send(call).await };
        self.is_unreachable.set(result.is_err());
        self.peer.set(result.as_ref().map_or(self.peer(), |reply| reply.peer));
        result.map_err(|cause| {
            let may_have_changed = !reading && cause.may_have_arrived();
            let error = cause.about(format_args!("cannot reach the API server at {}", self.server)).with_hint(
                "check that it is running; on its host, `daytwo certs check-expiration` finds expired certificates",
            );
            if may_have_changed { outcome_unknown(&error) } else { error }
        })
    }

    pub(super) fn refusal(&self, reply: &Reply) -> Error {
        let said = reply.parse::<Status>().unwrap_or_default().message;
        let said = if said.is_empty() { reply.status.to_string() } else { said };
        let error = Error::failed(format!("the API server says: {said}"));
        match reply.status {
            StatusCode::UNAUTHORIZED => {
                Error::failed(format!("{} rejects the credentials of context {}", self.server, self.connection.context))
                    .with_hint("they may have expired: see `daytwo certs check-expiration`, or sign in again")
            }
            StatusCode::FORBIDDEN => error.with_hint("grant that permission, or connect with a kubeconfig that has it"),
            StatusCode::NOT_FOUND => error.with_kind(ErrorKind::NotFound),
            StatusCode::CONFLICT => error.with_kind(ErrorKind::Conflict).with_hint("run the command again"),
            StatusCode::UNPROCESSABLE_ENTITY => error.with_kind(ErrorKind::Usage),
            _ => error,
        }
    }
}

impl Query {
    pub(super) fn all(path: impl Into<String>) -> Self {
        Self { path: path.into(), parameters: String::new(), accept: JSON }
    }

    pub(super) fn labelled(self, selector: &str) -> Self {
        self.with(&format!("labelSelector={}", escape(selector)))
    }

    pub(super) fn whose(self, field: &str, value: &str) -> Self {
        self.with(&format!("fieldSelector={field}%3D{}", escape(value)))
    }

    pub(super) fn cached(self) -> Self {
        self.with(CACHED)
    }

    pub(super) fn metadata_only(self) -> Self {
        Self { accept: METADATA_ONLY, ..self }
    }

    fn with(self, parameter: &str) -> Self {
        Self { parameters: format!("{}{parameter}&", self.parameters), ..self }
    }
}

pub(super) fn absent_if_not_found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
