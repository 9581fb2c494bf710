//! The endpoints of one swarm: which of them answers, and whether it is still that swarm.

use std::time::Duration;

use serde::de::DeserializeOwned;

use super::engine::{Cluster, Info, SwarmInfo};
use super::error::CallError;
use super::link::{Link, Write};
use super::model::present;
use crate::backends::runtime::Runtime;
use crate::nodes::connection::swarm::{Endpoint, Host, SwarmConnection};
use crate::{Error, ErrorKind, Result};

/// Without a leader the Engine itself keeps a caller waiting for 20 s.
pub(super) const READ: Duration = Duration::from_secs(8);
const WRITE: Duration = Duration::from_secs(10);

pub(super) struct Managers {
    connection: SwarmConnection,
    /// The place of the endpoint that is in use, or is to be tried first.
    current: usize,
    link: Option<Link>,
    /// The node at the other end of `link`, once it has been asked.
    node_id: Option<String>,
    runtime: Runtime,
}

impl Managers {
    pub(super) fn new(connection: SwarmConnection) -> Result<Self> {
        Ok(Self { connection, current: 0, link: None, node_id: None, runtime: Runtime::start()? })
    }

    pub(super) fn endpoint(&self) -> Option<&Endpoint> {
        self.connection.endpoints.get(self.current)
    }

    pub(super) fn reconnect_command(&self) -> String {
        self.connection.reconnect_command()
    }

    /// Asks each endpoint in turn, starting with the last that answered.
    pub(super) fn read<T: DeserializeOwned>(&mut self, deadline: Duration, target: &str) -> Result<T> {
        let mut errors = Vec::new();
        while let Some(endpoint) = self.endpoint().filter(|_| errors.len() < self.connection.endpoints.len()).cloned() {
            let was_open = self.link.is_some();
            let link = self.link.take().map_or_else(|| self.open(&endpoint), Ok);
            match link.and_then(|mut link| Ok((link.get(&self.runtime, deadline, target)?, link))) {
                Ok((answer, link)) => {
                    self.link = Some(link);
                    return Ok(answer);
                }
                // A connection may have lapsed while it was idle.
                Err(CallError::Broken(_)) if was_open => {}
                Err(failure) if failure.is_about_this_host() => {
                    errors.push(failure.into_read_error(&endpoint.host));
                    self.current = (self.current + 1) % self.connection.endpoints.len();
                }
                Err(failure) => return Err(failure.into_read_error(&endpoint.host)),
            }
        }
        Err(none_answered(errors))
    }

    /// Sends a write once, down the connection that has just answered a read.
    pub(super) fn write(&mut self, what: &str, write: Write) -> Result<()> {
        tracing::info!("Docker: {what}");
        self.try_write(write)?.map_err(|(failure, host)| failure.into_write_error(&host, what))
    }

    pub(super) fn try_write(&mut self, write: Write) -> Result<Result<(), (CallError, Host)>> {
        let host = self.endpoint().map(|endpoint| endpoint.host.clone());
        let (mut link, host) = self.link.take().zip(host).ok_or_else(|| Error::failed("no manager is connected"))?;
        let written = link.write(&self.runtime, WRITE, write);
        if matches!(written, Ok(()) | Err(CallError::Answered { .. })) {
            self.link = Some(link);
        }
        Ok(written.map_err(|failure| (failure, host)))
    }

    /// The ID of the node that answers, from the daemon itself.
    pub(super) fn node_id(&mut self) -> Result<Option<String>> {
        if self.node_id.is_none() || self.link.is_none() {
            self.node_id = self.read::<Info>(READ, "/info")?.swarm.and_then(|swarm| present(&swarm.node_id));
        }
        Ok(self.node_id.clone())
    }

    /// What the daemon at `endpoint` says of itself. A worker answers this too.
    pub(super) fn describe(&self, endpoint: &Endpoint) -> Option<SwarmInfo> {
        Link::open(&self.runtime, endpoint).and_then(|mut link| swarm_info(&self.runtime, &mut link)).ok()
    }

    fn open(&mut self, endpoint: &Endpoint) -> Result<Link, CallError> {
        self.node_id = None;
        let mut link = Link::open(&self.runtime, endpoint)?;
        let (found, expected) = (cluster(&self.runtime, &mut link)?.0, self.connection.cluster_id.clone());
        if found == expected {
            Ok(link)
        } else {
            Err(CallError::OtherCluster { expected, found, reconnect: self.reconnect_command() })
        }
    }
}

/// Finds which swarm the endpoints belong to. It also gives the failures of those that did not answer,
/// which stay in the list, since they may be up again later.
pub(crate) fn identify(mut endpoints: Vec<Endpoint>) -> Result<(SwarmConnection, Vec<Error>)> {
    let runtime = Runtime::start()?;
    let (mut first_seen, mut autolock, mut failures) = (None, false, Vec::new());
    for endpoint in &mut endpoints {
        let answer = Link::open(&runtime, endpoint)
            .and_then(|mut link| Ok((cluster(&runtime, &mut link)?, swarm_info(&runtime, &mut link)?)));
        match answer {
            Err(failure) => failures.push(failure.into_read_error(&endpoint.host)),
            Ok(((found, is_autolocked), info)) => {
                autolock = is_autolocked;
                let (expected, first) = first_seen.get_or_insert_with(|| (found.clone(), endpoint.host.clone()));
                if *expected != found {
                    return Err(Error::refused(format!("{first} and {} belong to different swarms", endpoint.host))
                        .with_hint("connect each under its own name, with --cluster"));
                }
                // A name or an address may come to mean another node without anyone touching this machine.
                endpoint.node_id = present(&info.node_id).filter(|_| matches!(endpoint.host, Host::Unix(_)));
            }
        }
    }
    match first_seen {
        Some((cluster_id, _)) => Ok((SwarmConnection { cluster_id, endpoints, autolock }, failures)),
        None => Err(none_answered(failures)),
    }
}

/// Its ID, and whether it has autolock on. The answer also holds the join tokens, which are never parsed.
fn cluster(runtime: &Runtime, link: &mut Link) -> Result<(String, bool), CallError> {
    let Cluster { id, spec } = link.get(runtime, READ, "/swarm")?;
    let id = present(&id).ok_or_else(|| CallError::InvalidReply("it has no cluster ID".into()))?;
    Ok((id, spec.and_then(|spec| spec.encryption_config?.auto_lock_managers) == Some(true)))
}

fn swarm_info(runtime: &Runtime, link: &mut Link) -> Result<SwarmInfo, CallError> {
    Ok(link.get::<Info>(runtime, READ, "/info")?.swarm.unwrap_or_default())
}

/// One error for all the endpoints. A daemon that gave a reason says more than one that was not reached.
fn none_answered(errors: Vec<Error>) -> Error {
    let Some(main) = errors.iter().min_by_key(|error| error.kind() == ErrorKind::Failed) else {
        return Error::failed("the connection has no host").with_hint("run `daytwo connect swarm --replace`");
    };
    let causes: Vec<_> = errors.iter().map(Error::message).collect();
    let error = Error::new(main.kind(), causes.join("; ")).about("cannot read the swarm").caused_by(main.clone());
    main.hint().into_iter().fold(error, Error::with_hint)
}
