//! Has daytwo on a control-plane node make each call to etcd, so that etcd's keys stay there.

use std::cell::RefCell;
use std::net::IpAddr;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use http::StatusCode;
use serde::{Deserialize, Serialize};

use crate::backends::http::{Reply, TransportError};
use crate::backends::ssh::{Call, Link, Ssh, call};
use crate::nodes::connection::kubernetes::{EtcdFiles, ViaSsh};
use crate::nodes::selection::Host;
use crate::support::text::list;
use crate::support::wait::Waiter;
use crate::{Error, ErrorKind, Result};

/// One survey makes many calls, and each would wait for every node that is down.
const REST_AFTER_FAILURE: Duration = Duration::from_secs(15);

/// For the node's own work around a call.
const MARGIN: Duration = Duration::from_secs(60);

/// A call to etcd's client port.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct RelayedCall {
    pub(crate) files: NodeFiles,
    pub(super) url: String,
    pub(super) request: Request,
}

/// Which files a node asks etcd with.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct NodeFiles {
    /// Its PKI directory, if that is not its usual one.
    pub(crate) cert_dir: Option<PathBuf>,
    pub(crate) external_files: Option<EtcdFiles>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Request {
    Get,
    /// A POST that changes nothing, with its body.
    Read(String),
    /// It is never repeated.
    Write(String, Duration),
}

impl RelayedCall {
    pub(crate) fn deadline(&self) -> Duration {
        if let Request::Write(_, deadline) = self.request { deadline.saturating_add(MARGIN) } else { MARGIN }
    }
}

call!(RelayedCall, "etcd.relay" => RelayedReply);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum RelayedReply {
    Reply { status: u16, peer: Option<IpAddr>, body: String },
    NotSent(String),
    Broken(String),
}

#[derive(Clone)]
pub(super) struct Relay {
    state: Arc<Mutex<State>>,
    cert_dir: Option<PathBuf>,
    external_files: Rc<RefCell<Option<EtcdFiles>>>,
}

struct State {
    ssh: Ssh,
    /// In the order in which they are tried.
    hosts: Vec<Host>,
    link: Option<(String, Link)>,
    failure: Option<(Instant, String)>,
}

impl Relay {
    pub(super) fn new(via: &ViaSsh, external_files: Rc<RefCell<Option<EtcdFiles>>>) -> Self {
        let state = State { ssh: Ssh::new(via.settings.clone()), hosts: via.hosts.clone(), link: None, failure: None };
        Self { state: Arc::new(state.into()), cert_dir: via.cert_dir.clone(), external_files }
    }

    pub(super) fn files(&self) -> NodeFiles {
        NodeFiles { cert_dir: self.cert_dir.clone(), external_files: self.external_files.borrow().clone() }
    }

    /// Asks the node that answered last, and no other. The call must change nothing.
    pub(super) fn ask<C: Call>(&self, call: &C) -> Result<C::Answer> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let (name, link) =
            state.link.as_mut().ok_or_else(|| Error::failed("no control-plane node answers over ssh"))?;
        link.ask(call, Waiter::detached()).map_err(|error| error.about(name).with_kind(ErrorKind::Failed))
    }

    pub(super) fn use_hosts(&self, hosts: Vec<Host>) {
        self.state.lock().unwrap_or_else(PoisonError::into_inner).hosts = hosts;
    }

    /// The next call goes through another node, if any answers. False when none was in use.
    pub(super) fn move_on(&self) -> bool {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let Some((name, _)) = state.link.take() else { return false };
        state.hosts.sort_by_key(|host| host.name == name);
        state.hosts.len() > 1
    }

    /// On a thread of its own, so that calls to the API server go on meanwhile.
    pub(super) async fn send(&self, url: String, request: Request) -> Result<Reply, TransportError> {
        let (state, call) = (self.state.clone(), RelayedCall { files: self.files(), url, request });
        let sent =
            tokio::task::spawn_blocking(move || state.lock().unwrap_or_else(PoisonError::into_inner).send(&call));
        match sent.await.map_err(|cause| TransportError::Broken(cause.into()))? {
            RelayedReply::Reply { status, peer, body } => {
                let status = StatusCode::from_u16(status).map_err(|cause| TransportError::Broken(cause.into()))?;
                Ok(Reply::relayed(status, peer, body))
            }
            RelayedReply::NotSent(cause) => Err(TransportError::NotSent(cause.into())),
            RelayedReply::Broken(cause) => Err(TransportError::Broken(cause.into())),
        }
    }
}

impl State {
    fn send(&mut self, call: &RelayedCall) -> RelayedReply {
        if let Some((_, cause)) = self.failure.as_ref().filter(|(time, _)| time.elapsed() < REST_AFTER_FAILURE) {
            return RelayedReply::NotSent(cause.clone());
        }
        let (waiter, mut failures) = (Waiter::detached(), Vec::new());
        let open = self.link.take().map(|(name, link)| (name, Ok(link)));
        let fresh = self.hosts.iter().map(|host| (host.name.clone(), self.ssh.connect(host, waiter.interrupt)));
        for (name, link) in open.into_iter().chain(fresh) {
            match link.map(|mut link| (link.ask_within(call, call.deadline().saturating_add(MARGIN), waiter), link)) {
                Ok((Ok(reply), link)) => {
                    self.link = Some((name, link));
                    return reply;
                }
                Ok((Err(error), link)) if matches!(call.request, Request::Write(..)) && link.is_lost() => {
                    return RelayedReply::Broken(format!("{name}: {error}"));
                }
                Ok((Err(error), _)) | Err(error) => failures.push(format!("{name}: {error}")),
            }
        }
        let cause = match failures.is_empty() {
            true => "no control-plane node is known to ask from".into(),
            false => format!("it cannot be asked over ssh from {}", list(failures)),
        };
        RelayedReply::NotSent(self.failure.insert((Instant::now(), cause)).1.clone())
    }
}

impl From<Result<Reply, TransportError>> for RelayedReply {
    fn from(result: Result<Reply, TransportError>) -> Self {
        match result {
            Ok(reply) => Self::Reply { status: reply.status.as_u16(), peer: reply.peer, body: reply.text().into() },
            Err(cause) if cause.may_have_arrived() => Self::Broken(cause.to_string()),
            Err(cause) => Self::NotSent(cause.to_string()),
        }
    }
}
