//! The API server: calls, paged lists, and what its refusals mean.

mod credentials;
mod kubeconfig;
mod plugin;
mod readyz;

use std::cell::{Cell, RefCell};
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use http::{Method, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::credentials::{client_for, lasting_certificate};
pub(crate) use self::kubeconfig::find as find_kubeconfigs;
pub(super) use self::readyz::Readyz;
use super::objects::Object;
use crate::backends::http::{Call, Http, JSON, Reply, outcome_unknown};
use crate::backends::proxy::Proxy;
use crate::backends::runtime::Runtime;
use crate::certs::certificate::Certificate;
use crate::certs::manifest::Address;
use crate::nodes::connection::kubernetes::ApiConnection;
use crate::support::environment::Environment;
use crate::support::timestamp::Timestamp;
use crate::support::url::{escape, redacted};
use crate::{Error, ErrorKind, Result};

const DEADLINE: Duration = Duration::from_secs(15);
/// Only a list whose pages never end gets this far.
const LIST_DEADLINE: Duration = Duration::from_secs(600);
/// As in Kubernetes's own client.
const MOST_RETRIES: usize = 10;
const PAGE: usize = 1000;
const METADATA_ONLY: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
/// Lets the API server answer from memory, which it can do even while etcd has no majority.
const CACHED: &str = "resourceVersion=0";

pub(super) struct Api {
    http: RefCell<Http>,
    config: kube::Config,
    server: String,
    peer: Cell<Option<IpAddr>>,
    date: Cell<Option<Timestamp>>,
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

/// The cause of a refusal that says something of the user's role, and nothing of the cluster's health.
#[derive(Debug)]
struct Forbidden;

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
        let (_, config) = kubeconfig::load(&connection.kubeconfigs, Some(&connection.context))?;
        Self::start(connection.clone(), config)
    }

    /// Whichever cluster its current context leads to, or else the API server at `server`, with that context's user.
    pub(super) fn of_kubeconfig(kubeconfigs: Vec<PathBuf>, server: Option<&Address>) -> Result<Self> {
        let (context, mut config) = kubeconfig::load(&kubeconfigs, None)?;
        if let Some(server) = server {
            let url = format!("https://{server}").parse();
            config.cluster_url = url.map_err(|_| Error::failed(format!("{server} is not an address")))?;
            (config.tls_server_name, config.proxy_url) = (Some(readyz::SERVER_NAME.into()), None);
        }
        Self::start(ApiConnection { kubeconfigs, context, cluster_id: String::new(), proxy: None }, config)
    }

    pub(super) fn identify(
        kubeconfigs: Vec<PathBuf>,
        context: Option<&str>,
        environment: &Environment,
    ) -> Result<ApiConnection> {
        let (context, config) = kubeconfig::load(&kubeconfigs, context)?;
        let direct = ApiConnection { kubeconfigs, context, cluster_id: String::new(), proxy: None };
        let identify = |connection| {
            let api = Self::start(connection, config.clone())?;
            Ok(ApiConnection { cluster_id: api.run(api.answering_cluster())?, ..api.connection })
        };
        // The direct way comes first: many a host has a proxy for its packages, which hides who answers.
        identify(direct.clone()).or_else(|error: Error| {
            match Proxy::url_in(environment, &config.cluster_url).filter(|_| config.proxy_url.is_none()) {
                None => Err(error),
                proxy => identify(ApiConnection { proxy, ..direct }).map_err(|by_proxy| error.and(by_proxy)),
            }
        })
    }

    fn start(connection: ApiConnection, mut config: kube::Config) -> Result<Self> {
        config.proxy_url = config.proxy_url.or_else(|| connection.proxy.as_ref()?.parse().ok());
        let runtime = Runtime::start()?;
        let http = client_for(&config).map_err(|error| error.about(format!("context {}", connection.context)))?;
        let server = config.cluster_url.to_string().trim_end_matches('/').into();
        Ok(Self {
            http: http.into(),
            config,
            peer: None.into(),
            date: None.into(),
            is_unreachable: false.into(),
            server,
            connection,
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

    /// Where the last reply came from. A proxy hides that.
    pub(super) fn peer(&self) -> Option<IpAddr> {
        self.peer.get().filter(|_| self.config.proxy_url.is_none())
    }

    /// The server's clock at the last reply.
    pub(super) fn date(&self) -> Option<Timestamp> {
        self.date.get()
    }

    /// The certificate that signs us in, unless a plugin makes it anew.
    pub(super) fn client_certificate(&self) -> Option<Certificate> {
        lasting_certificate(&self.config.auth_info)
    }

    pub(super) fn trusted_cas(&self) -> Vec<Certificate> {
        self.config.root_cert.iter().flatten().filter_map(|der| Certificate::from_der(der.clone()).ok()).collect()
    }

    pub(super) fn connection(&self) -> &ApiConnection {
        &self.connection
    }

    pub(super) fn readyz(&self) -> Result<Readyz> {
        Readyz::new(self.config.clone())
    }

    /// Whether the last call got no reply, or was put off to the end, so that another would only wait as long.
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
        self.parse(&self.insist(Call { accept, ..self.call(Method::GET, path) }).await?)
    }

    /// Makes the change, and gives the object as it is afterwards.
    pub(super) fn write<T: DeserializeOwned>(&self, path: &str, change: Change) -> Result<T> {
        let reply = self.run(self.insist(self.call_for(path, change)))?;
        if reply.status.is_server_error() {
            return Err(outcome_unknown(&self.refusal(&reply)));
        }
        if !reply.status.is_success() {
            return Err(self.refusal(&reply));
        }
        reply.parse().map_err(|error| outcome_unknown(&error.about(&self.server)))
    }

    /// Like `write`, for a caller that reads the refusals itself, "try again" among them.
    pub(super) fn attempt(&self, path: &str, change: Change) -> Result<Reply> {
        self.run(self.exchange(&self.call_for(path, change)))
    }

    /// For a question that has to be posted, and changes nothing.
    pub(super) fn review<T: DeserializeOwned>(&self, path: &str, question: Value) -> Result<T> {
        self.parse(&self.run(self.insist(self.call_for(path, Change::Create(question))))?)
    }

    fn parse<T: DeserializeOwned>(&self, reply: &Reply) -> Result<T> {
        if !reply.status.is_success() {
            return Err(self.refusal(reply));
        }
        reply.parse().map_err(|error| error.about(&self.server))
    }

    fn call_for(&self, path: &str, change: Change) -> Call {
        let (method, content_type, body) = match change {
            Change::Create(body) => (Method::POST, JSON, body),
            Change::Merge(body) => (Method::PATCH, "application/merge-patch+json", body),
            Change::MergeByName(body) => (Method::PATCH, "application/strategic-merge-patch+json", body),
            Change::Delete(body) => (Method::DELETE, JSON, body),
        };
        let call = Call { content_type, body: body.to_string(), ..self.call(method, path) };
        tracing::info!("Kubernetes: {call}");
        call
    }

    fn call(&self, method: Method, path: &str) -> Call {
        Call::new(method, format!("{}{path}", self.server), DEADLINE)
    }

    /// Obeys the server's "try again", within the call's deadline.
    async fn insist(&self, mut call: Call) -> Result<Reply> {
        let end = Instant::now() + call.deadline;
        let mut reply = self.exchange(&call).await?;
        for _ in 0..MOST_RETRIES {
            let left = end.saturating_duration_since(Instant::now());
            let Some(pause) = pause_before_repeating(&call, &reply).filter(|pause| *pause < left) else { break };
            tracing::info!("Kubernetes: {call} is put off ({}), and will be repeated", reply.status);
            tokio::time::sleep(pause).await;
            // With less than a second, a sound server would seem to give no answer.
            call.deadline = Duration::from_secs((left - pause).as_secs() + 1);
            reply = self.exchange(&call).await?;
        }
        self.is_unreachable.set(pause_before_repeating(&call, &reply).is_some());
        Ok(reply)
    }

    /// A token or a certificate may expire during a long operation, so a rejected one is fetched again, once.
    async fn exchange(&self, call: &Call) -> Result<Reply> {
        let reply = self.send(call).await?;
        if reply.status != StatusCode::UNAUTHORIZED {
            return Ok(reply);
        }
        let (_, mut config) = kubeconfig::load(&self.connection.kubeconfigs, Some(&self.connection.context))?;
        // The file may name another cluster by now, whose credentials are not for this server.
        if config.cluster_url.to_string().trim_end_matches('/') != self.server {
            return Ok(reply);
        }
        config.proxy_url.clone_from(&self.config.proxy_url);
        self.http.replace(client_for(&config)?);
        self.send(call).await
    }

    async fn send(&self, call: &Call) -> Result<Reply> {
        let (http, reading) = (self.http.borrow().clone(), call.method == Method::GET);
        let result = if reading { http.fetch(call).await } else { http.send(call).await };
        self.is_unreachable.set(result.is_err());
        self.peer.set(result.as_ref().map_or(self.peer(), |reply| reply.peer));
        self.date.set(result.as_ref().ok().and_then(Reply::date).or(self.date()));
        result.map_err(|cause| {
            let may_have_changed = !reading && cause.may_have_arrived();
            let proxy = self.config.proxy_url.as_ref().map(|url| format!(" through {}", redacted(&url.to_string())));
            let error = cause
                .about(format_args!("cannot reach the API server at {}{}", self.server, proxy.unwrap_or_default()))
                .with_hint(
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
            StatusCode::FORBIDDEN => {
                error.with_hint("grant that permission, or connect with a kubeconfig that has it").caused_by(Forbidden)
            }
            StatusCode::NOT_FOUND => error.with_kind(ErrorKind::NotFound),
            StatusCode::CONFLICT => error.with_kind(ErrorKind::Conflict).with_hint("run the command again"),
            StatusCode::TOO_MANY_REQUESTS => {
                error.with_hint("it is overloaded or has just started; run the command again in a moment")
            }
            StatusCode::UNPROCESSABLE_ENTITY => error.with_kind(ErrorKind::Usage),
            _ => error,
        }
    }
}

/// A write is repeated only after the two answers that a server gives before it has looked at the request.
fn pause_before_repeating(call: &Call, reply: &Reply) -> Option<Duration> {
    let was_turned_away = [StatusCode::TOO_MANY_REQUESTS, StatusCode::SERVICE_UNAVAILABLE].contains(&reply.status);
    reply.retry_after().filter(|_| was_turned_away || (call.method == Method::GET && reply.status.is_server_error()))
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

impl std::fmt::Display for Forbidden {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        StatusCode::FORBIDDEN.fmt(f)
    }
}

impl std::error::Error for Forbidden {}

pub(crate) fn is_forbidden(error: &Error) -> bool {
    std::error::Error::source(error).is_some_and(|cause| cause.is::<Forbidden>())
}

pub(super) fn absent_if_not_found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
