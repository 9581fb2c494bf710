//! The etcd behind a cluster: where it is, and who its members are.

mod gateway;
mod group;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use futures_util::future::join_all;
use serde::Deserialize;

use self::gateway::Gateway;
pub(super) use self::gateway::{Id, Proposal, Verdict};
use self::group::Answer;
pub(super) use self::group::{Group, Member};
use super::client::{Api, Query};
use super::objects::Object;
use super::objects::pod::pods_in;
use crate::nodes::Labels;
use crate::nodes::connection::kubernetes::EtcdConnection;
use crate::support::document;
use crate::{Error, Result};

const CLIENT_URLS: &str = "kubeadm.kubernetes.io/etcd.advertise-client-urls";

pub(super) struct Etcd {
    connection: EtcdConnection,
    gateway: OnceCell<Result<Gateway>>,
    /// The members' own addresses at the last survey. They outlast a first endpoint that is removed.
    last_seen: RefCell<BTreeSet<String>>,
}

pub(super) enum Whereabouts {
    At(BTreeSet<String>),
    /// kubeadm was told of an etcd that somebody else runs.
    External,
    /// Nothing in the cluster says.
    Hidden,
}

/// Checks one of `--etcd-endpoints`, and fills in the scheme and port that kubeadm's etcd has.
pub(crate) fn parse_endpoint(text: &str) -> Result<String> {
    let url = if text.contains("://") { text.trim().into() } else { format!("https://{}", text.trim()) };
    let parse = || {
        let uri: http::Uri = url.parse().ok().filter(|_| !url.contains(['@', '#', '?']))?;
        let scheme = uri.scheme_str().filter(|scheme| ["http", "https"].contains(scheme) && uri.path() == "/")?;
        let host = uri.host().filter(|host| !host.is_empty())?;
        let port = if uri.authority()?.as_str() == host { 2379 } else { uri.port_u16()? };
        Some(format!("{scheme}://{host}:{port}"))
    };
    parse().ok_or_else(|| Error::usage("an etcd endpoint is a URL like https://10.0.0.1:2379"))
}

impl Etcd {
    pub(super) fn new(connection: EtcdConnection) -> Self {
        Self { connection, gateway: OnceCell::new(), last_seen: RefCell::default() }
    }

    /// Opens connections to where the members were at `connect`, for the first survey to use. The answers are
    /// dropped: they may be old by the time that the API server has said where etcd is.
    pub(super) async fn warm_up(&self) {
        let EtcdConnection { endpoints, member_urls, .. } = &self.connection;
        if member_urls.is_empty() || self.gateway.get().is_some() {
            return;
        }
        let likely = if endpoints.is_empty() { member_urls.clone() } else { endpoints.iter().cloned().collect() };
        if let Ok(gateway) = self.gateway() {
            ask(gateway, &likely).await;
        }
    }

    pub(super) async fn locate(&self, api: &Api) -> Result<Whereabouts> {
        let mut endpoints: BTreeSet<_> = self.connection.endpoints.iter().cloned().collect();
        if endpoints.is_empty() {
            let query = Query::all(pods_in("kube-system")).labelled("component=etcd").cached().metadata_only();
            let pods: Vec<Object> = api.list(&query).await?;
            let urls = pods.iter().filter_map(|pod| pod.metadata.annotation(CLIENT_URLS));
            endpoints.extend(urls.flat_map(|urls| urls.split(',')).filter_map(|url| parse_endpoint(url).ok()));
            // kubeadm writes that annotation only on an etcd of its own.
            if !endpoints.is_empty() {
                return Ok(Whereabouts::At(endpoints));
            }
        }
        Ok(match is_external(api).await? {
            true => Whereabouts::External,
            false if endpoints.is_empty() => Whereabouts::Hidden,
            false => Whereabouts::At(endpoints),
        })
    }

    /// Asks every member how it is. It needs no API server, and one endpoint that answers finds the rest.
    pub(super) async fn survey(&self, mut endpoints: BTreeSet<String>, kubernetes_id: &str) -> Result<Group> {
        let gateway = self.gateway()?;
        endpoints.extend(self.last_seen.borrow().iter().cloned());
        let (mut answers, failures) = ask(gateway, &endpoints).await;
        let source = self.best_source(&answers, &failures)?;
        if self.connection.cluster_id.is_none() && gateway.serves_another(&source.endpoint, kubernetes_id).await? {
            return Err(Error::refused(format!("the etcd at {} holds another cluster's data", source.endpoint)));
        }
        let (cluster_id, members) = (source.header.cluster_id, gateway.members(&source.endpoint).await?);
        let urls = |member: &Member| member.client_urls.clone();
        let unheard = members.iter().filter(|member| answers.iter().all(|answer| answer.header.member_id != member.id));
        let untried = unheard.flat_map(urls).filter(|url| !endpoints.contains(url)).collect();
        answers.extend(ask(gateway, &untried).await.0);
        self.last_seen.replace(members.iter().flat_map(urls).collect());
        Ok(Group::new(cluster_id, members, &answers))
    }

    pub(super) async fn propose(&self, to: &Member, proposal: Proposal) -> Result<Verdict> {
        match &to.endpoint {
            Some(endpoint) => self.gateway()?.propose(endpoint, proposal).await,
            None => Ok(Verdict::NotNow(format!("{} does not answer", to.name))),
        }
    }

    /// The voter whose member list is the newest. A learner gives none.
    fn best_source<'a>(&self, answers: &'a [Answer], failures: &[Error]) -> Result<&'a Answer> {
        let expected = self.connection.cluster_id.as_ref();
        let is_ours = |answer: &&Answer| expected.is_none_or(|id| *id == answer.header.cluster_id.to_string());
        let best = answers.iter().filter(is_ours).filter(|it| !it.is_learner).max_by_key(|it| it.freshness());
        best.ok_or_else(|| match (answers.iter().find(|answer| !is_ours(answer)), failures.first()) {
            (Some(stranger), _) => Error::refused(format!(
                "{} now belongs to a different etcd than at `connect`; after a restore, connect again with --replace",
                stranger.endpoint
            )),
            (None, Some(failure)) => Error::failed(format!("no etcd member answers ({failure})")),
            (None, None) => Error::failed("no voting etcd member answers"),
        })
    }

    fn gateway(&self) -> Result<&Gateway> {
        self.gateway.get_or_init(|| Gateway::new(&self.connection.cert_dir)).as_ref().map_err(Clone::clone)
    }
}

async fn ask(gateway: &Gateway, endpoints: &BTreeSet<String>) -> (Vec<Answer>, Vec<Error>) {
    let results = join_all(endpoints.iter().map(|endpoint| gateway.status(endpoint))).await;
    let failures = results.iter().filter_map(|result| result.as_ref().err().cloned()).collect();
    (results.into_iter().flatten().collect(), failures)
}

async fn is_external(api: &Api) -> Result<bool> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct ConfigMap {
        data: Labels,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct ClusterConfiguration {
        etcd: EtcdSettings,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct EtcdSettings {
        external: Option<serde::de::IgnoredAny>,
    }
    let map: Option<ConfigMap> = api.get_cached("/api/v1/namespaces/kube-system/configmaps/kubeadm-config").await?;
    let Some(text) = map.and_then(|mut map| map.data.remove("ClusterConfiguration")) else { return Ok(false) };
    let configuration: ClusterConfiguration =
        document::from_yaml(&text).map_err(|error| error.about("the ConfigMap kubeadm-config"))?;
    Ok(configuration.etcd.external.is_some())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_endpoint_gets_the_usual_scheme_and_port() {
        assert_eq!(parse_endpoint("10.0.0.1").unwrap(), "https://10.0.0.1:2379");
        assert_eq!(parse_endpoint("https://[fd00::1]:12379/").unwrap(), "https://[fd00::1]:12379");
        for text in ["", "unix:///etcd", "https://root:secret@cp1", "https://cp1/v3", "cp1:99999", "a b"] {
            assert!(parse_endpoint(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::support::seeded(512))]

        #[test]
        fn any_text_is_refused_or_reads_back(text in "(https?://)?[a-z0-9.:/\\[\\]]{0,14}|\\PC{0,12}") {
            if let Ok(endpoint) = parse_endpoint(&text) {
                prop_assert_eq!(parse_endpoint(&endpoint), Ok(endpoint));
            }
        }
    }
}
