//! What still depends on the keys that are about to be dropped.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use aws_lc_rs::digest;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};

use super::{Holder, Rotation, Side};
use crate::certs::ca::trust::{KUBECONFIG_ENDINGS, has_ending};
use crate::certs::certificate::Certificate;
use crate::certs::check::kubelet_files;
use crate::certs::disk::Disk;
use crate::certs::kubeconfig::{Kubeconfig, Source};
use crate::certs::layout::Ca;
use crate::certs::sync::certificate_in;
use crate::support::files::parent;
use crate::support::text::{list_some, path_flag};
use crate::support::timestamp::Timestamp;

/// The components' flags that name a certificate to present.
const LEAF_FLAGS: [&str; 6] = [
    "--tls-cert-file",
    "--etcd-certfile",
    "--kubelet-client-certificate",
    "--proxy-client-cert-file",
    "--cert-file",
    "--peer-cert-file",
];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Blocker {
    pub(crate) code: BlockerCode,
    pub(crate) message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum BlockerCode {
    OldPods,
    OldTokens,
    OldKubeconfig,
    OldCertificate,
    NotChecked,
}

/// A pod that has not ended, and mounts a token or the cluster's CA.
pub(crate) struct ApiClient {
    pub(crate) namespace: String,
    pub(crate) name: String,
    pub(crate) created: Option<Timestamp>,
}

/// A Secret that holds a service account's token. It has no `Debug`.
pub(crate) struct StoredToken {
    pub(crate) namespace: String,
    pub(crate) name: String,
    pub(crate) token: Vec<u8>,
}

impl Rotation {
    /// Pods from before this time may hold the old CA or an old token, since many programs read those only once.
    pub(crate) fn pods_must_be_newer_than(&self) -> Option<Timestamp> {
        let for_tokens = self.switched.filter(|_| self.service_account.is_some());
        for_tokens.or(self.trusted.filter(|_| self.cas.contains_key(&Ca::Kubernetes)))
    }

    pub(crate) fn old_pods(&self, pods: &[ApiClient]) -> Vec<Blocker> {
        let Some(time) = self.pods_must_be_newer_than() else { return Vec::new() };
        let old = pods.iter().filter(|pod| pod.created < Some(time)).map(|pod| (&pod.namespace, &pod.name));
        by_namespace(BlockerCode::OldPods, old, |namespace, names| {
            format!("pods in {namespace} are from before {time}, and may hold the old keys; replace them: {names}")
        })
    }

    pub(crate) fn old_tokens(&self, secrets: &[StoredToken]) -> Vec<Blocker> {
        let Some(keys) = &self.service_account else { return Vec::new() };
        let new = URL_SAFE_NO_PAD.encode(digest::digest(&digest::SHA256, keys.new.der()));
        let is_old = |secret: &&StoredToken| !secret.token.is_empty() && key_id(&secret.token).as_ref() != Some(&new);
        let old = secrets.iter().filter(is_old).map(|secret| (&secret.namespace, &secret.name));
        by_namespace(BlockerCode::OldTokens, old, |namespace, names| {
            format!("token Secrets in {namespace} were signed by the old key; create them again: {names}")
        })
    }

    /// If it would stop working once `dropped` is trusted no more. With `is_synced`, what it embeds is about to change.
    pub(crate) fn dependent_kubeconfig(
        &self,
        (path, kubeconfig): (&Path, &Kubeconfig),
        disk: &dyn Disk,
        dropped: Side,
        is_synced: bool,
    ) -> Option<Blocker> {
        let read = |source| match source {
            Source::Embedded(data) => data.decode().ok().filter(|_| !is_synced),
            Source::File(name) => disk.read(&parent(path).join(name)).ok().map(|file| file.bytes),
        };
        let roots = &self.cas.get(&Ca::Kubernetes)?.roots;
        let knows_only_that = |bundle: Vec<u8>| {
            let keys: Vec<_> = Certificate::each_in(&bundle).into_iter().flatten().map(|it| it.public_key).collect();
            keys.contains(&roots.get(dropped).public_key) && !keys.contains(&roots.get(dropped.other()).public_key)
        };
        let is_signed = |file: Vec<u8>| Certificate::read(&file).is_ok_and(|own| self.has_signed(dropped, &own));
        let mut users = kubeconfig.users().filter_map(|(_, user)| read(user.certificate()?));
        let depends = users.any(is_signed) || kubeconfig.authorities().filter_map(read).any(knows_only_that);
        let mend = match is_synced {
            true => "replace the files that it refers to".into(),
            false => format!("add{}, or replace it", path_flag("--sync-kubeconfig", path)),
        };
        let message = format!("{} depends on the {} CA; {mend}", path.display(), dropped.name());
        depends.then_some(Blocker { code: BlockerCode::OldKubeconfig, message })
    }
}

impl Holder<'_> {
    /// The certificates on this node that the `dropped` side signed, and that a rotation does not issue again.
    pub(crate) fn strays(&self, dropped: Side) -> Vec<Blocker> {
        let (tree, disk) = (self.tree, self.disk);
        let folders = [&tree.folders.kubeconfigs, &tree.folders.certificates, &tree.folders.certificates.join("etcd")];
        let is_loadable = |path: &PathBuf| has_ending(path, &["crt", "pem"]) || has_ending(path, &KUBECONFIG_ENDINGS);
        let beside =
            folders.into_iter().flat_map(|folder| disk.files_in(folder).unwrap_or_default()).filter(is_loadable);
        let flagged = tree
            .manifests
            .pods()
            .flat_map(|pod| LEAF_FLAGS.into_iter().filter_map(|flag| Some(pod.on_host(pod.flag(flag)?))));
        let mut seen: BTreeSet<_> = self.leaves().map(|(_, credential)| disk.resolve(credential.paths()[0])).collect();
        let stray = |path: PathBuf| {
            let certificate = certificate_in(&disk.read(&path).ok()?.bytes).filter(|it| !it.is_self_issued())?;
            let message =
                format!("the {} CA signed {}; have it issued again, or remove it", dropped.name(), path.display());
            self.rotation
                .has_signed(dropped, &certificate)
                .then_some(Blocker { code: BlockerCode::OldCertificate, message })
        };
        let all = beside.chain(flagged).chain(kubelet_files(tree, disk).serving);
        all.filter(|path| seen.insert(disk.resolve(path))).filter_map(stray).collect()
    }
}

fn by_namespace<'a>(
    code: BlockerCode,
    objects: impl Iterator<Item = (&'a String, &'a String)>,
    message: impl Fn(&str, String) -> String,
) -> Vec<Blocker> {
    let mut names: BTreeMap<_, Vec<_>> = BTreeMap::new();
    objects.for_each(|(namespace, name)| names.entry(namespace).or_default().push(name));
    names
        .into_iter()
        .map(|(namespace, names)| Blocker { code, message: message(namespace, list_some(names)) })
        .collect()
}

/// Kubernetes names a token's signer in its header, by the digest of the public key.
fn key_id(token: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    struct Header {
        kid: String,
    }

    let header = URL_SAFE_NO_PAD.decode(token.split(|byte| *byte == b'.').next()?).ok()?;
    serde_json::from_slice::<Header>(&header).ok().map(|header| header.kid)
}
