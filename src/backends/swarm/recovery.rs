//! A swarm without a leader: what each daemon still says of itself, and the call that makes one a new cluster.

use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use http::Method;
use serde::Deserialize;
use serde_json::json;

use super::engine::Info;
use super::link::{Link, Write};
use super::model::present;
use crate::Result;
use crate::backends::runtime::Runtime;
use crate::nodes::connection::swarm::{Endpoint, Host};
use crate::support::files::{self, MIB};

/// Without a leader the Engine gives up on the swarm's part of its answer after 5 s, and on a write after 20 s.
const INFO_DEADLINE: Duration = Duration::from_secs(30);

/// A manager that answers.
pub(crate) struct Survivor {
    pub(crate) endpoint: Endpoint,
    pub(crate) id: String,
    pub(crate) hostname: String,
    pub(crate) has_leader: bool,
    /// The raft group as it last knew it, itself included.
    pub(crate) managers: Vec<(String, SocketAddr)>,
    /// `None` unless its files are on this machine.
    pub(crate) is_autolocked: Option<bool>,
    addresses: StoredAddresses,
}

/// What the daemon was given when it joined. The API does not show it, and a forced new cluster forgets it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct StoredAddresses {
    listen_addr: String,
    data_path_addr: String,
}

impl Survivor {
    /// `None` for a daemon that answers, and is no running manager.
    pub(crate) fn ask(endpoint: &Endpoint) -> Result<Option<Self>> {
        let runtime = Runtime::start()?;
        let info = Link::open(&runtime, endpoint).and_then(|mut link| link.get(&runtime, INFO_DEADLINE, "/info"));
        let Info { swarm, name, docker_root_dir } = info.map_err(|cause| cause.into_read_error(&endpoint.host))?;
        let Some(swarm) = swarm.filter(|swarm| swarm.control_available == Some(true)) else { return Ok(None) };
        let id = swarm.node_id.unwrap_or_default();
        let root = docker_root_dir.filter(|_| matches!(endpoint.host, Host::Unix(_)));
        let read = |file: &str| files::read(&Path::new(root.as_ref()?).join("swarm").join(file), MIB).ok();
        // A socket may be forwarded from another host, whose files these then are not.
        let is_own = read("state.json").is_some_and(|state| String::from_utf8_lossy(&state).contains(&id));
        let read = |file| read(file).filter(|_| is_own);
        let managers = swarm.remote_managers.into_iter().flatten();
        Ok(Some(Self {
            endpoint: endpoint.clone(),
            hostname: name.unwrap_or_default(),
            has_leader: present(&swarm.error).is_none(),
            managers: managers.filter_map(|it| Some((it.node_id?, it.addr?.parse().ok()?))).collect(),
            is_autolocked: read("certificates/swarm-node.key")
                .map(|key| String::from_utf8_lossy(&key).contains("ENCRYPTED")),
            addresses: read("docker-state.json").and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_default(),
            id,
        }))
    }

    /// The empty `Spec` keeps every setting. The daemon stops its node before it looks at the rest.
    pub(crate) fn force_new_cluster(&self, advertised: SocketAddr, deadline: Duration) -> Result<()> {
        let StoredAddresses { listen_addr, data_path_addr } = &self.addresses;
        let everywhere = format!("0.0.0.0:{}", advertised.port());
        let body = json!({
            "ForceNewCluster": true,
            "ListenAddr": if listen_addr.is_empty() { &everywhere } else { listen_addr },
            "AdvertiseAddr": advertised.to_string(),
            "DataPathAddr": data_path_addr,
        });
        let (runtime, host) = (Runtime::start()?, &self.endpoint.host);
        let mut link = Link::open(&runtime, &self.endpoint).map_err(|cause| cause.into_read_error(host))?;
        tracing::info!("Docker: force a new cluster on {host}");
        let write = Write { method: Method::POST, target: "/swarm/init".into(), body: body.to_string() };
        link.write(&runtime, deadline, write).map_err(|cause| {
            let is_locked = cause.says("needs to be unlocked");
            let error = cause.into_write_error(host, "force a new cluster");
            match is_locked {
                true => error.with_hint("Docker cannot do that with autolock on; restart dockerd there, and unlock it"),
                false => {
                    error.with_hint("see `docker info` there; if it is in no swarm, restart dockerd and try again")
                }
            }
        })
    }
}
