//! Why a call to a daemon failed, and what that means for a read and for a write.

use std::time::Duration;
use std::{fmt, io};

use crate::nodes::System;
use crate::nodes::connection::swarm::Host;
use crate::support::duration;
use crate::{Error, ErrorKind};

const LONGEST_MESSAGE: usize = 300;

#[derive(Debug)]
pub(super) enum CallError {
    /// The connection could not be made, or broke.
    Broken(anyhow::Error),
    /// Our own TLS files cannot be used, or the handshake failed.
    Tls(anyhow::Error),
    PermissionDenied,
    TimedOut(Duration),
    InvalidReply(String),
    Answered {
        status: u16,
        message: String,
    },
    OtherCluster {
        expected: String,
        found: String,
        reconnect: String,
    },
}

impl CallError {
    pub(super) fn answered(status: u16, message: &str) -> Self {
        let message = message.split_once(" desc = ").map_or(message, |(_, description)| description);
        Self::Answered { status, message: message.trim().chars().take(LONGEST_MESSAGE).collect() }
    }

    /// Whether another manager might do better.
    pub(super) fn is_about_this_host(&self) -> bool {
        !matches!(self, Self::OtherCluster { .. } | Self::Answered { status: 404, .. })
    }

    pub(super) fn is_denial(&self) -> bool {
        matches!(self, Self::Answered { status: 401 | 403 | 405, .. })
    }

    pub(super) fn into_read_error(self, host: &Host) -> Error {
        self.read_error(host).caused_by(self)
    }

    pub(super) fn into_write_error(self, host: &Host, what: &str) -> Error {
        self.write_error(host, what).caused_by(self)
    }

    fn read_error(&self, host: &Host) -> Error {
        let failed = Error::failed(format!("{host}: {self}"));
        let refused = |cause: &str| Error::refused(format!("{host}: {cause}"));
        match self {
            Self::PermissionDenied => failed.with_hint("run it as root, or as a member of the docker group"),
            Self::Tls(_) => {
                failed.with_hint("check the files of --tlscacert, --tlscert and --tlskey, and the host's name")
            }
            Self::Broken(_) | Self::InvalidReply(_) => failed
                .with_hint("check that Docker is running there; `connect swarm` takes several --host to try in turn"),
            // It has answered a ping, so the daemon is up and is waiting for a leader.
            Self::TimedOut(_) => refused(&format!("{self}, as happens while the swarm has no leader")).with_hint(
                format!("an election takes up to 20 s: try again, or {}", System::Swarm.how_to_regain_majority()),
            ),
            Self::OtherCluster { reconnect, .. } => {
                failed.with_kind(ErrorKind::Refused).with_hint(format!("if that is intended, run `{reconnect}`"))
            }
            _ if self.is_denial() => failed.with_hint("use credentials that are allowed to do this"),
            _ if self.says("does not have a leader") => {
                refused("the swarm has no leader: too few of its managers are reachable")
                    .with_hint(System::Swarm.how_to_regain_majority())
            }
            _ if self.says("Worker nodes can't") => refused("this node is a worker, not a manager")
                .with_hint("connect to a manager with `daytwo connect swarm --replace --host URL`"),
            _ if self.says("not a swarm manager") => refused("this node is not part of a swarm")
                .with_hint("connect to a manager with `daytwo connect swarm --replace --host URL`"),
            _ if self.says("HTTP request to an HTTPS server") => failed.with_hint("connect with --tlsverify"),
            Self::Answered { status: 404, .. } if self.says("node ") => failed.with_kind(ErrorKind::NotFound),
            Self::Answered { .. } => failed,
        }
    }

    /// Only a clear refusal proves that nothing changed: Swarm has been seen to apply a write that it
    /// answered with an error, once it had a leader again.
    fn write_error(&self, host: &Host, what: &str) -> Error {
        match self {
            _ if self.says("update out of sequence") => {
                Error::conflict(format!("cannot {what}: someone else changed it"))
            }
            _ if self.is_denial() || self.says("not a swarm manager") => {
                self.read_error(host).about(format_args!("cannot {what}"))
            }
            Self::Answered { status: 404, message } => Error::not_found(format!("cannot {what}: {message}")),
            Self::Answered { status: 400..500, message } => {
                Error::refused(format!("Swarm refused to {what}: {message}"))
            }
            _ => Error::incomplete(format!("the outcome of the request to {what} is unknown ({host}: {self})"))
                .with_hint("it may still take effect once the swarm has a leader; check with `daytwo node ls`"),
        }
    }

    pub(super) fn says(&self, text: &str) -> bool {
        matches!(self, Self::Answered { message, .. } if message.contains(text))
    }
}

impl fmt::Display for CallError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Broken(cause) | Self::Tls(cause) => write!(f, "{cause:#}"),
            Self::PermissionDenied => f.write_str("permission denied"),
            Self::TimedOut(waited) => write!(f, "no answer within {}", duration::exact(*waited)),
            Self::InvalidReply(cause) => write!(f, "the reply is not from a Docker daemon: {cause}"),
            Self::Answered { status, message } => write!(f, "{message} (HTTP {status})"),
            Self::OtherCluster { expected, found, .. } => {
                write!(f, "it belongs to a different cluster, {found}, not {expected}")
            }
        }
    }
}

impl std::error::Error for CallError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Broken(cause) | Self::Tls(cause) => Some(cause.as_ref()),
            _ => None,
        }
    }
}

impl From<hyper::Error> for CallError {
    fn from(error: hyper::Error) -> Self {
        Self::Broken(error.into())
    }
}

impl From<io::Error> for CallError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::PermissionDenied => Self::PermissionDenied,
            _ => Self::Broken(anyhow::Error::new(error).context("cannot connect")),
        }
    }
}
