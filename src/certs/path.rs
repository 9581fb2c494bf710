//! The way from a certificate to a trusted CA, judged as Go's verifier judges it. Every peer in Kubernetes uses that.
//! webpki would not do: it refuses some that Go takes, such as version 1, and does not say which certificate failed.

use super::certificate::{Certificate, Chain};
use super::extensions::{Extensions, Purpose};
use super::signature::Signature;
use crate::support::timestamp::Timestamp;

/// These bound the signatures that one file can make us verify. The second is Go's own limit.
const MOST_INTERMEDIATES: usize = 16;
const MOST_SIGNATURES: usize = 100;

#[derive(Clone)]
pub(crate) struct TrustPath<'a> {
    leaf: &'a Certificate,
    /// Intermediates first, the trusted CA last.
    pub(crate) signers: Vec<&'a Certificate>,
    pub(crate) weakest: Signature,
}

impl Chain {
    /// Whether one of `roots` issued the first certificate, directly or through the CAs that follow it.
    pub(crate) fn path_to<'a>(&'a self, roots: &'a Self) -> Option<TrustPath<'a>> {
        self.paths_to(roots).into_iter().max_by_key(|path| path.weakest)
    }

    /// A peer is content with any one path, so this is the one that works best and longest.
    pub(super) fn best_path_to<'a>(
        &'a self,
        roots: &'a Self,
        purposes: &[Purpose],
        now: Timestamp,
    ) -> Option<TrustPath<'a>> {
        // A certificate that is itself trusted needs no signer.
        if roots.iter().any(|root| *root == self.first) {
            return Some(TrustPath { leaf: &self.first, signers: Vec::new(), weakest: Signature::Good });
        }
        let mut paths = self.paths_to(roots);
        if paths.len() > 1 {
            paths.sort_by_cached_key(|path| {
                let works = path.rejection(purposes).is_none() && path.signers.iter().all(|ca| ca.is_valid_at(now));
                (works, path.weakest, path.signers.iter().map(|ca| ca.not_after).min())
            });
        }
        paths.pop()
    }

    /// The CAs above the first certificate, as far as this file has them.
    pub(super) fn ancestors(&self) -> Vec<&Certificate> {
        let (mut found, mut current) = (Vec::new(), &self.first);
        while current.issuer != current.subject {
            let unused = self.rest.iter().take(MOST_INTERMEDIATES).filter(|ca| !found.contains(ca));
            let signers = unused.filter(|ca| current.signature_by(ca) != Signature::Wrong);
            let Some(signer) = signers.max_by_key(|ca| ca.not_after) else { break };
            found.push(signer);
            current = signer;
        }
        found
    }

    fn paths_to<'a>(&'a self, roots: &'a Self) -> Vec<TrustPath<'a>> {
        let intermediates: Vec<_> = self.rest.iter().take(MOST_INTERMEDIATES).filter(|ca| ca.is_ca()).collect();
        let mut open = vec![TrustPath { leaf: &self.first, signers: Vec::new(), weakest: Signature::Good }];
        let (mut found, mut signatures) = (Vec::new(), 0..MOST_SIGNATURES);
        while let Some(path) = open.pop() {
            let last = path.signers.last().copied().unwrap_or(path.leaf);
            let candidates = roots.iter().map(|ca| (ca, true)).chain(intermediates.iter().map(|ca| (*ca, false)));
            let named = candidates.filter(|(ca, _)| ca.subject == last.issuer && !path.signers.contains(ca));
            for ((signer, is_root), _) in named.zip(&mut signatures) {
                let signature = last.signature_by(signer);
                if signature != Signature::Wrong {
                    let signers = [path.signers.as_slice(), &[signer]].concat();
                    let longer = TrustPath { signers, weakest: path.weakest.min(signature), ..path };
                    if is_root { &mut found } else { &mut open }.push(longer);
                }
            }
        }
        found
    }
}

impl TrustPath<'_> {
    /// Why a peer refuses this path whatever the date, if it does.
    pub(super) fn rejection(&self, purposes: &[Purpose]) -> Option<String> {
        let mut below: Vec<Extensions> = Vec::new();
        for certificate in [self.leaf].iter().chain(&self.signers) {
            let (is_leaf, is_root) = (below.is_empty(), below.len() == self.signers.len());
            let Ok(extensions) = certificate.extensions() else { return Some("its extensions are damaged".into()) };
            let flaw = certificate
                .flaw()
                .or_else(|| extensions.flaw())
                // Nobody verifies the signature on a CA that they trust.
                .or_else(|| certificate.refused_signature().filter(|_| !is_root).map(signed_with))
                .or_else(|| purposes.iter().find(|purpose| !extensions.allows(**purpose)).map(not_for))
                .or_else(|| if is_leaf { None } else { extensions.forbids_issuing(&below) });
            if let Some(flaw) = flaw {
                let who = if is_leaf { "it".into() } else { format!("its issuer, {},", certificate.subject) };
                return Some(format!("{who} {flaw}"));
            }
            below.push(extensions);
        }
        None
    }
}

fn signed_with(algorithm: String) -> String {
    format!("is signed with {algorithm}, which Kubernetes refuses")
}

fn not_for(purpose: &Purpose) -> String {
    format!("lacks the extended key usage {}", purpose.name())
}
