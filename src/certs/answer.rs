//! The files that a CA sends back for a request.

use std::path::Path;

use super::certificate::{Certificate, Chain, Signature};
use super::container::{self, Unreadable};
use super::{pem, scan};
use crate::{Error, Result};

/// What a file is that lies among requests and their answers.
pub(crate) enum FolderFile {
    Answer(Chain),
    /// A request or a key.
    OtherPem,
    Unknown,
}

impl FolderFile {
    /// An answer that cannot be read is an error.
    pub(crate) fn read(path: &Path, bytes: &[u8]) -> Result<Self> {
        match read(bytes) {
            Ok(chain) => Ok(Self::Answer(chain)),
            Err(error) if !scan::examine(path, bytes).unreadable.is_empty() => Err(error),
            Err(_) if container::read(bytes).is_empty() && pem::blocks(&pem::text(bytes)).next().is_some() => {
                Ok(Self::OtherPem)
            }
            Err(_) => Ok(Self::Unknown),
        }
    }
}

/// The certificates of an answer in any wrapping, as a server should present them.
pub(crate) fn read(bytes: &[u8]) -> Result<Chain> {
    let all = container::read(bytes).into_iter().collect::<Result<Vec<_>, _>>().map_err(Unreadable::into_error)?;
    // Plain PEM is in the form that its author chose. A container is a set, with the root in it.
    let is_plain = Chain::read(bytes).is_ok_and(|plain| plain.iter().eq(&all));
    let mut all = if is_plain { all } else { in_order(all) }.into_iter();
    let first = all.next().ok_or_else(|| {
        Error::failed(if bytes.is_empty() { "it is empty" } else { "it holds no certificate" })
            .with_hint("ask the CA for the certificate as PEM, DER or PKCS#7")
    })?;
    Ok(Chain { first, rest: all.collect() })
}

/// The leaf, then each one's issuer, then any others. Roots are left out, since a peer has its own.
fn in_order(mut all: Vec<Certificate>) -> Vec<Certificate> {
    /// No chain is longer, and it bounds the signatures that one file can make us verify.
    const MOST: usize = 64;
    let Some(leaf) = all.iter().position(|one| !one.is_ca()).filter(|_| all.len() <= MOST) else { return all };
    let mut ordered = vec![all.remove(leaf)];
    all.retain(|one| one.signature_by(one) == Signature::Wrong);
    while let Some(issuer) = ordered.last().and_then(|last| all.iter().position(|one| one.subject == last.issuer)) {
        ordered.push(all.remove(issuer));
    }
    ordered.extend(all);
    ordered
}
