//! A control-plane node's own member, and what it can say of it when etcd is well, down or gone.

use std::collections::BTreeSet;
use std::error::Error as _;

use crate::backends::etcd::UnseenMajority;
use crate::backends::etcd::data_dir::DataDir;
use crate::backends::pki::disk::LocalDisk;
use crate::backends::pki::stoppable::StoppablePod;
use crate::backends::pki::{probe, restore};
use crate::certs::certificate::Certificate;
use crate::certs::compare::SharedKeys;
use crate::certs::layout::{Folders, Leaf, LeafLocation};
use crate::certs::manifest::Address;
use crate::certs::pod::Component;
use crate::etcd::restore::{Data, EtcdHost, Stage};
use crate::etcd::snapshot::Peer;
use crate::etcd::{Group, Member};
use crate::ops::Cluster;
use crate::ops::certs::Peers;
use crate::ops::etcd::session::{EtcdSession, data_dir_of};
use crate::ops::hosts::side_by_side;
use crate::support::files::{self, MIB};
use crate::support::text::list;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// With either, what is restored would not be what runs.
const UNSUPPORTED_FLAGS: [&str; 2] = ["--force-new-cluster", "--wal-dir"];
/// A restore ends only once etcd and the API server have started, and answer.
const NEEDED_TO_START: [Leaf; 5] =
    [Leaf::EtcdServer, Leaf::EtcdPeer, Leaf::EtcdHealthcheckClient, Leaf::ApiServerEtcdClient, Leaf::ApiServer];

pub(super) struct OwnMember {
    pub(super) folders: Folders,
    pub(super) etcd: StoppablePod,
    pub(super) peer: Peer,
    pub(super) dir: DataDir,
}

impl OwnMember {
    pub(super) fn find(folders: Folders) -> Result<Self> {
        let etcd = StoppablePod::find(&folders, Component::Etcd)?.ok_or_else(|| {
            Error::not_found(format!("etcd has no static pod in {}", folders.manifest_folder().display())).with_hint(
                "an external etcd is restored with the tool that installed it; it takes a backup's snapshot.db",
            )
        })?;
        let (manifest, path) = (&etcd.pod.manifest, etcd.pod.path.display());
        let words = manifest.command();
        let has = |flag: &&str| words.iter().any(|word| word.starts_with(flag) && !word.ends_with("=false"));
        if let Some(flag) = UNSUPPORTED_FLAGS.into_iter().find(has) {
            return Err(
                Error::refused(format!("{path} has {flag}")).with_hint("daytwo restores only without that flag")
            );
        }
        let peer_urls: Vec<_> = manifest.urls("--initial-advertise-peer-urls").map(Into::into).collect();
        let (Some(name), Some(dir), false) = (manifest.flag("--name"), data_dir_of(manifest), peer_urls.is_empty())
        else {
            return Err(Error::refused(format!("{path} lacks --name, --data-dir or --initial-advertise-peer-urls")));
        };
        let peer = Peer { name: name.into(), peer_urls, ..Peer::default() };
        Ok(Self { folders, etcd, peer, dir })
    }

    pub(super) fn session(&self) -> Result<EtcdSession> {
        EtcdSession::of_member(&self.folders, &self.etcd.pod.manifest)
    }

    /// The pods that hold a view of the data, which a restore makes stale.
    pub(super) fn clients(&self) -> Result<Vec<StoppablePod>> {
        let clients = [Component::ApiServer, Component::ControllerManager, Component::Scheduler];
        clients.into_iter().filter_map(|component| StoppablePod::find(&self.folders, component).transpose()).collect()
    }

    /// One that cannot be read may be kept elsewhere.
    pub(super) fn check_certificates(&self, now: Timestamp) -> Result<()> {
        let has_expired = |leaf: &Leaf| {
            let LeafLocation::Pair(pair) = leaf.location(&self.folders) else { return false };
            let file = files::read(&pair.certificate, MIB / 8).ok();
            file.and_then(|bytes| Certificate::read(&bytes).ok()).is_some_and(|it| it.not_after < now)
        };
        match list(NEEDED_TO_START.into_iter().filter(has_expired).map(Leaf::name)) {
            none if none.is_empty() => Ok(()),
            names => Err(Error::refused(format!("its control plane could not start again, with {names} expired"))
                .with_hint("run `daytwo certs renew all` on that node, then the same command again")),
        }
    }

    pub(super) fn survey(&self, cluster: &Cluster) -> Result<EtcdHost> {
        let (session, peers) = (self.session()?, Peers::of(cluster, &self.folders));
        let group = session.survey();
        let data = group.as_ref().ok().and_then(|group| self.as_served(&session, group)).or_else(|| self.as_stored());
        let has_majority = match &group {
            Ok(group) => group.has_majority(),
            Err(error) => error.source().is_some_and(|cause| cause.is::<UnseenMajority>()),
        };
        let ready_nodes = (has_majority && peers.own_api_server_is_ready()).then(|| peers.api.heartbeats(&[]).ok());
        let progress = restore::read_progress(&self.folders)?;
        let dropped = progress
            .iter()
            .filter(|it| it.stage != Stage::Done)
            .flat_map(|it| &it.restore.dropped)
            .map(|member| member.as_peer());
        let others: Vec<_> = data.iter().flat_map(|data| data.members.clone()).chain(dropped).collect();
        let ca = files::read(&self.folders.certificates.join("ca.crt"), MIB / 8).ok();
        Ok(EtcdHost {
            node: peers.node,
            member: self.peer.clone(),
            data_dir: self.dir.0.clone(),
            free_bytes: self.dir.free_bytes(),
            listening: listening(&others),
            data,
            has_majority,
            ca: ca.map(|bytes| String::from_utf8_lossy(&bytes).into()),
            keys: SharedKeys::read(&LocalDisk, &self.folders),
            is_stopped: self.etcd.is_stopped() || self.clients().iter().flatten().any(StoppablePod::is_stopped),
            ready_nodes: ready_nodes
                .flatten()
                .map(|all| all.into_iter().filter(|it| it.1.is_ready).map(|it| it.0).collect()),
            has_new_data: progress.as_ref().is_some_and(|progress| self.dir.has_new_data(&progress.restore)),
            progress,
        })
    }

    fn as_served(&self, session: &EtcdSession, group: &Group) -> Option<Data> {
        let database = group.members.iter().find(|member| member.name == self.peer.name)?.database.as_ref()?;
        Some(Data {
            revision: database.revision,
            applied_index: database.raft_index,
            bytes: database.size,
            kubernetes_id: session.kubernetes_id(group),
            members: group.members.iter().map(Member::as_peer).collect(),
        })
    }

    /// An etcd that started without its data leaves a database with no members.
    fn as_stored(&self) -> Option<Data> {
        let (contents, bytes) = self.dir.read().inspect_err(|error| tracing::info!("{error}")).ok()?;
        (!contents.members.is_empty()).then(|| Data {
            revision: contents.revision.max(contents.compacted_to),
            applied_index: contents.applied_index,
            bytes,
            kubernetes_id: contents.kubernetes_id,
            members: contents.members,
        })
    }
}

/// A member that has started without a majority answers no client, but listens for its peers.
fn listening(members: &[Peer]) -> BTreeSet<String> {
    let urls = members.iter().flat_map(|member| member.peer_urls.clone()).collect();
    side_by_side(urls, |url| probe::is_open(&Address::of_url(&url)?).then_some(url)).into_iter().flatten().collect()
}
