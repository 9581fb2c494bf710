//! The files that `certs import` is given.

use std::path::Path;

use super::target::read_input;
use crate::backends::pki::walk;
use crate::certs::answer::{self, FolderFile};
use crate::certs::import::{RequestFolder, SignedCertificate};
use crate::certs::key::PrivateKey;
use crate::certs::layout::Leaf;
use crate::certs::scan::Promise;
use crate::{Error, Result};

pub(super) fn read_signed(leaf: Leaf, certificate: &Path, key: Option<&Path>) -> Result<SignedCertificate> {
    let bytes = read_input(certificate)?;
    let chain = answer::read(&bytes).map_err(|error| error.about(certificate.display()))?;
    let key = match key {
        Some(path) => Some(read_key(path)?),
        None => PrivateKey::read(&bytes).ok(),
    };
    Ok(SignedCertificate::new(leaf, chain, key))
}

/// Also gives a warning for each entry of no known kind, since a CA's answer may be inside it.
pub(super) fn read_request_folder(folder: &Path) -> Result<(RequestFolder, Vec<String>)> {
    let (mut contents, mut warnings) = (RequestFolder::default(), Vec::new());
    for path in walk::entries_of(folder)? {
        if let Some(leaf) = Leaf::ALL.into_iter().find(|leaf| path.ends_with(format!("{leaf}.key"))) {
            contents.keys.push((leaf, read_key(&path)?));
            continue;
        }
        let bytes = match read_input(&path) {
            Err(error) if !Promise::of(&path).is_of_certificates() => {
                warnings.push(format!("{error}, so it was passed over"));
                continue;
            }
            bytes => bytes?,
        };
        match FolderFile::read(&path, &bytes).map_err(|error| error.about(path.display()))? {
            FolderFile::Answer(chain) => contents.chains.push((path, chain)),
            FolderFile::OtherPem => {}
            FolderFile::Unknown => {
                warnings.push(format!("{} is not PEM, DER or PKCS#7, so it was passed over", path.display()));
            }
        }
    }
    Ok((contents, warnings))
}

fn read_key(path: &Path) -> Result<PrivateKey> {
    PrivateKey::read(&read_input(path)?).map_err(|fault| Error::failed(format!("{}: {fault}", path.display())))
}
