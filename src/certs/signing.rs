//! Signing for a key that is on another machine, and stays there.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use x509_parser::certification_request::X509CertificationRequest;
use x509_parser::prelude::FromDer;

use super::certificate::{Certificate, Chain, Signature};
use super::credential::Credential;
use super::extensions::{Extensions, Purpose};
use super::issue::{Identity, Lifetime};
use super::key::PublicKey;
use super::layout::{Ca, Leaf};
use super::name::Name;
use super::pem;
use super::tree::Tree;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

const NODE_PREFIX: &str = "system:node:";
const NODE_GROUP: &str = "system:nodes";

/// Whom a certificate is for. The caller says so, and never the request.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) enum Holder {
    Kubelet {
        node: String,
    },
    /// A kubeconfig elsewhere that has this earlier certificate of one of the tree's leaves.
    CopyOf(Certificate),
}

impl Holder {
    /// Only the key is taken from `request`, a PKCS#10 request in PEM. A copy lasts as long as its original.
    pub(crate) fn sign(&self, request: &str, tree: &Tree, now: Timestamp, validity: Duration) -> Result<Chain> {
        let (asked_as, key) = read_request(request)?;
        let (identity, lifetime, rest) = match self {
            Self::Kubelet { node } => {
                check_kubelet(node, &asked_as)?;
                let extensions = Extensions::for_leaf(&[Purpose::Client], &[]);
                (Identity { subject: kubelet_subject(node), extensions }, Lifetime::from(now, validity), Vec::new())
            }
            Self::CopyOf(copy) => {
                let original = original_of(copy, tree)?;
                let mut identity = Identity::of(original.certificate())?;
                identity.extensions.follow_key(&key);
                let lifetime =
                    Lifetime { end: original.certificate().not_after, ..Lifetime::from(now, Duration::ZERO) };
                (identity, lifetime, original.chain.rest.clone())
            }
        };
        let issuer = tree.authority(Ca::Kubernetes).map_err(|fault| fault.error())?.issuer(Ca::Kubernetes, now)?;
        Ok(Chain { first: issuer.issue(identity, &key, lifetime.within(issuer.certificate))?, rest })
    }
}

/// A worker gets a certificate only as itself.
pub(crate) fn check_kubelet(node: &str, asked_as: &Name) -> Result<()> {
    if asked_as.is_same_user(&kubelet_subject(node)) {
        return Ok(());
    }
    let error = Error::refused(format!(
        "its kubelet asks for a certificate as {asked_as}, and is signed only as {NODE_PREFIX}{node} in {NODE_GROUP}"
    ));
    Err(error.with_hint(match node_name(asked_as) {
        Some(_) => "if that is this node, give --nodes the name that the cluster has for it; if not, do not trust it",
        None => "find out who changed its kubelet.conf; until then, leave that node out of --nodes",
    }))
}

/// The node that a kubelet with this subject is.
pub(crate) fn node_name(subject: &Name) -> Option<String> {
    let node = subject.common_name()?.strip_prefix(NODE_PREFIX)?.to_owned();
    subject.is_same_user(&kubelet_subject(&node)).then_some(node)
}

fn kubelet_subject(node: &str) -> Name {
    Name::new(&format!("{NODE_PREFIX}{node}"), Some(NODE_GROUP))
}

fn original_of<'a>(copy: &Certificate, tree: &'a Tree) -> Result<&'a Credential> {
    let bundle = &tree.authority(Ca::Kubernetes).map_err(|fault| fault.error())?.bundle;
    let is_ours = bundle.iter().any(|ca| copy.signature_by(ca) == Signature::Good);
    let kubeconfigs = Leaf::ALL.into_iter().filter(|leaf| is_ours && leaf.is_kubeconfig());
    let mut originals = kubeconfigs.filter_map(|leaf| tree.credential(leaf).ok());
    let original = originals.find(|original| original.certificate().subject.says_the_same(&copy.subject));
    original.ok_or_else(|| Error::not_found(format!("{} is no copy of a certificate from this PKI", copy.subject)))
}

/// The subject and the key, once the signature shows that the sender has that key.
pub(crate) fn read_request(text: &str) -> Result<(Name, PublicKey)> {
    let unusable = |why: &str| Error::refused(format!("its signing request {why}"));
    let der = pem::blocks(text).next().and_then(|block| block.decode().ok()).unwrap_or_default();
    let (_, request) = X509CertificationRequest::from_der(&der).map_err(|_| unusable("is damaged"))?;
    let info = &request.certification_request_info;
    let key = PublicKey::from_der(info.subject_pki.raw);
    key.algorithm().map_err(|name| unusable(&format!("has a key of type {name}, which is not supported")))?;
    request.verify_signature().map_err(|_| unusable("is not signed by its own key"))?;
    Ok((Name::from_der(info.subject.as_raw()), key))
}
