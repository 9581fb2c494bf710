//! How a Swarm cluster is reached. Docker's contexts and variables were resolved into this at `connect`.

use std::fmt;
use std::net::Ipv6Addr;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::support::document;
use crate::support::text::{path_flag, shell_word};
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct SwarmConnection {
    /// The cluster that answered at `connect`. No other is accepted.
    pub(crate) cluster_id: String,
    /// Tried in turn.
    pub(crate) endpoints: Vec<Endpoint>,
    /// As it was at `connect`. A swarm without a leader does not tell.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) autolock: bool,
}

impl SwarmConnection {
    /// The command that makes this connection anew. Without its flags it would take whatever `docker` now uses.
    pub(crate) fn reconnect_command(&self) -> String {
        let tls = self.endpoints.iter().find_map(|endpoint| endpoint.tls.as_ref());
        connect_command(self.endpoints.iter().map(|endpoint| endpoint.host.clone()), tls)
    }
}

/// The command that replaces the connection by one to `hosts`.
pub(crate) fn connect_command(hosts: impl Iterator<Item = Host>, tls: Option<&Tls>) -> String {
    let mut flags: String = hosts.map(|host| format!(" --host {}", shell_word(&host.to_string()))).collect();
    if let Some(Tls { ca, client }) = tls {
        flags.push_str(if ca.is_some() { " --tlsverify" } else { " --tls" });
        flags.extend(ca.iter().map(|ca| path_flag("--tlscacert", ca)));
        if let Some(ClientCertificate { certificate, key }) = client {
            flags.extend([path_flag("--tlscert", certificate), path_flag("--tlskey", key)]);
        }
    }
    format!("daytwo connect swarm --replace{flags}")
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Endpoint {
    pub(crate) host: Host,
    /// Only for TCP.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) tls: Option<Tls>,
    /// The node behind a local socket. Asking the daemon takes longer than the rest of a listing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) node_id: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Tls {
    /// The CA that the daemon's certificate must come from. `None` accepts any certificate.
    pub(crate) ca: Option<PathBuf>,
    pub(crate) client: Option<ClientCertificate>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct ClientCertificate {
    pub(crate) certificate: PathBuf,
    pub(crate) key: PathBuf,
}

/// A daemon's address, as in `DOCKER_HOST`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Host {
    Unix(PathBuf),
    Tcp(Server),
    Ssh { user: Option<String>, server: Server, socket: Option<String> },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Server {
    /// A DNS name, an ssh alias, or an IP address without brackets.
    pub(crate) name: String,
    pub(crate) port: Option<u16>,
}

impl FromStr for Host {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (scheme, rest) = text.trim().split_once("://").unwrap_or(("tcp", text.trim()));
        if scheme != "unix" && rest.rsplit_once('@').is_some_and(|(user, _)| user.contains(':')) {
            return Err(
                Error::usage("a Docker host's URL must not hold a password").with_hint("use an ssh key or an agent")
            );
        }
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let path = Some(path).filter(|path| path.len() > 1);
        let host = match (scheme, authority.rsplit_once('@')) {
            _ if rest.is_empty() || rest.contains(char::is_control) => None,
            ("unix", _) => Some(Self::Unix(rest.into())),
            ("tcp", None) if path.is_none() => Server::parse(authority).map(Self::Tcp),
            ("ssh", login) if login.is_none_or(|(user, _)| is_plain(user, "@\\$")) => {
                let (user, socket) = (login.map(|(user, _)| user.into()), path.map(String::from));
                Server::parse(login.map_or(authority, |(_, server)| server)).map(|server| Self::Ssh {
                    user,
                    server,
                    socket,
                })
            }
            _ => None,
        };
        host.ok_or_else(|| {
            Error::usage(format!("{text:?} is not a Docker host"))
                .with_hint("give unix:///PATH, tcp://HOST[:PORT] or ssh://[USER@]HOST[:PORT][/SOCKET]")
        })
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unix(path) => write!(f, "unix://{}", path.display()),
            Self::Tcp(server) => write!(f, "tcp://{server}"),
            Self::Ssh { user, server, socket } => {
                let login = user.as_ref().map(|user| format!("{user}@")).unwrap_or_default();
                write!(f, "ssh://{login}{server}{}", socket.as_deref().unwrap_or_default())
            }
        }
    }
}

document::serialized_as_text!(Host);

impl Server {
    fn parse(authority: &str) -> Option<Self> {
        let (name, port) = match authority.strip_prefix('[') {
            Some(bracketed) => bracketed.split_once(']').filter(|(ip, _)| ip.parse::<Ipv6Addr>().is_ok())?,
            None => Some(authority.split_at(authority.find(':').unwrap_or(authority.len())))
                .filter(|(name, _)| is_plain(name, ""))?,
        };
        let port = if port.is_empty() { None } else { Some(port.strip_prefix(':')?.parse().ok()?) };
        Some(Self { name: name.into(), port })
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.name.contains(':') { write!(f, "[{}]", self.name) } else { f.write_str(&self.name) }?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

/// A word that ssh cannot take for an option.
fn is_plain(word: &str, also: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c) || also.contains(c);
    !word.is_empty() && !word.starts_with('-') && word.chars().all(allowed)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::support::seeded;

    #[test]
    fn hosts_are_written_as_docker_writes_them() {
        for url in
            ["unix:///a b/d.sock", "tcp://cp1", "tcp://[fd00::1]:2376", "ssh://cp1", "ssh://a@corp@cp1:22/run/d.sock"]
        {
            assert_eq!(url.parse::<Host>().unwrap().to_string(), url);
        }
        assert_eq!("cp1:2375/".parse::<Host>().unwrap().to_string(), "tcp://cp1:2375");
    }

    #[test]
    fn anything_else_is_refused_and_a_password_is_not_repeated() {
        for url in
            ["", "unix://", "/run/docker.sock", "fd://", "tcp://cp1:70000", "tcp://a@cp1", "ssh://-v", "ssh://-v@cp1"]
        {
            assert!(url.parse::<Host>().is_err(), "{url}");
        }
        assert!(!"ssh://root:hunter2@cp1".parse::<Host>().unwrap_err().message().contains("hunter2"));
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn a_host_that_parses_reads_back(text in r"(unix://|tcp://|ssh://)?(\[::1\]|[a1.@:/ é-]){0,8}|\PC{0,12}") {
            if let Ok(host) = text.parse::<Host>() {
                prop_assert_eq!(host.to_string().parse(), Ok(host));
            }
        }
    }
}
