//! Who must accept whom. A process may crash or reread a file at any time, so each is judged both on the files that it
//! loaded and on those that are there now.

use std::collections::{BTreeSet, HashSet};
use std::sync::{LazyLock, Mutex};

use super::cluster::{Cluster, KUBELET};
use crate::certs::certificate::Chain;
use crate::certs::key::PrivateKey;
use crate::certs::pem;
use crate::certs::tests::{Memory, now};

const ETCD: &str = "etcd";
const API: &str = "kube-apiserver";
const MANAGER: &str = "kube-controller-manager";
const SCHEDULER: &str = "kube-scheduler";

type Files = BTreeSet<Vec<u8>>;

/// Most states share most of their pairs.
static ACCEPTED: LazyLock<Mutex<HashSet<[Vec<u8>; 2]>>> = LazyLock::new(Mutex::default);

pub(super) fn accepts(bundle: &[u8], presented: &[u8]) -> bool {
    let pair = [bundle.into(), presented.into()];
    let verify = || {
        let (roots, chain) = (Chain::read(bundle).unwrap(), Chain::read(presented).unwrap());
        chain.best_path_to(&roots, &[], now()).is_some_and(|path| path.rejection(&[]).is_none())
    };
    let is_known = ACCEPTED.lock().unwrap().contains(&pair);
    is_known || (verify() && (ACCEPTED.lock().unwrap().insert(pair), true).1)
}

pub(super) fn embedded(files: &Memory, kubeconfig: &str, field: &str) -> Vec<u8> {
    let text = String::from_utf8(files.bytes(&format!("/k/{kubeconfig}"))).unwrap();
    pem::decode_base64(text.lines().find_map(|line| line.trim().strip_prefix(field)?.strip_prefix("-data: ")).unwrap())
        .unwrap()
}

impl Cluster {
    /// The first client that some server would refuse, or the reverse.
    pub(super) fn refusal(&self) -> Option<String> {
        let of = |process, file: &str| self.views(process, |files| files.bytes(&format!("/k/pki/{file}")));
        // Leaves are reread for each connection.
        let leaf = |file: &str| self.current(API, |files| files.bytes(&format!("/k/pki/{file}.crt")));
        let kubeconfigs = |field| -> Files {
            let loaded =
                [(MANAGER, "controller-manager.conf"), (SCHEDULER, "scheduler.conf"), (KUBELET, "kubelet.conf")];
            let loaded = loaded
                .into_iter()
                .flat_map(|(process, name)| self.views(process, |files| embedded(files, name, field)));
            loaded.chain(self.current(API, |files| embedded(files, "admin.conf", field))).collect()
        };
        let signing_files = self.signing_files();
        let etcd_clients = [leaf("apiserver-etcd-client"), leaf("etcd/peer"), leaf("etcd/healthcheck-client")];
        let handshakes = [
            ("etcd, its clients", of(ETCD, "etcd/ca.crt"), etcd_clients.into_iter().flatten().collect()),
            ("the API server, etcd", of(API, "etcd/ca.crt"), leaf("etcd/server")),
            ("the API server, its clients", of(API, "ca.crt"), kubeconfigs("client-certificate")),
            ("the API server, a kubelet that renews", of(API, "ca.crt"), signing_files.clone()),
            ("the API server, the front proxy", of(API, "front-proxy-ca.crt"), leaf("front-proxy-client")),
            ("its clients, the API server", kubeconfigs("certificate-authority"), leaf("apiserver")),
            ("a new node, the API server", [self.published.clone()].into(), leaf("apiserver")),
            ("a new pod, the API server", of(MANAGER, "ca.crt"), leaf("apiserver")),
            ("a kubelet, the API server", of(KUBELET, "ca.crt"), leaf("apiserver-kubelet-client")),
        ];
        let fails = |(_, bundles, presented): &&(_, Files, Files)| {
            !bundles.iter().all(|bundle| presented.iter().all(|chain| accepts(bundle, chain)))
        };
        if let Some((who, ..)) = handshakes.iter().find(fails) {
            return Some(format!("the first refuses the second: {who}"));
        }

        let public = |key: &[u8]| PrivateKey::read(key).unwrap().public;
        let keys: Vec<_> =
            self.current(MANAGER, |files| files.bytes("/k/pki/ca.key")).iter().map(|key| public(key)).collect();
        let can_sign = |file: &Vec<u8>| {
            Chain::read(file).is_ok_and(|it| it.rest.is_empty() && keys.contains(&it.first.public_key))
        };
        if !signing_files.iter().all(can_sign) {
            return Some("a controller manager cannot load its signer".into());
        }
        let in_pods = self.nodes.iter().flat_map(|node| node.token_signers.clone());
        let signers: Files = in_pods.chain(of(API, "sa.key")).chain(of(MANAGER, "sa.key")).collect();
        let is_listed =
            |key: &Vec<u8>| of(API, "sa.pub").iter().all(|file| pem::text(file).contains(&public(key).pem()));
        (!signers.iter().all(is_listed)).then(|| "an API server refuses a token".into())
    }

    /// A controller manager keeps the flag that it started with, and rereads the file.
    fn signing_files(&self) -> Files {
        let named = |files: &Memory| {
            let manifest = String::from_utf8(files.bytes(&format!("/k/manifests/{MANAGER}.yaml"))).unwrap();
            manifest.split_once("--cluster-signing-cert-file=").unwrap().1.split_once(',').unwrap().0.to_owned()
        };
        let running = self.nodes.iter().filter_map(|node| Some((node, node.loaded.get(MANAGER)?)));
        running.flat_map(|(node, loaded)| [loaded, &node.disk].map(|files| node.disk.bytes(&named(files)))).collect()
    }

    fn views(&self, process: &str, read: impl Fn(&Memory) -> Vec<u8>) -> Files {
        let loaded = self.nodes.iter().filter_map(|node| node.loaded.get(process)).map(|files| read(files));
        loaded.chain(self.current(process, &read)).collect()
    }

    fn current(&self, process: &str, read: impl Fn(&Memory) -> Vec<u8>) -> Files {
        self.nodes.iter().filter(|node| node.loaded.contains_key(process)).map(|node| read(&node.disk)).collect()
    }
}
