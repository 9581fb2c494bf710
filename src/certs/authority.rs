//! A CA as it was observed, and whether it can sign.

use std::path::PathBuf;

use super::certificate::Chain;
use super::credential::Key;
use super::disk::{Depth, Disk, Fault};
use super::issue::Issuer;
use super::layout::{Ca, Pair};
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

pub(crate) struct Authority {
    /// The signer comes first. Any others are trusted too.
    pub(crate) bundle: Chain,
    pub(super) key: Key,
    pub(super) key_path: PathBuf,
}

impl Authority {
    pub(super) fn observe(disk: &dyn Disk, files: &Pair, depth: Depth) -> Result<Self, Fault> {
        let path = &files.certificate;
        let bundle = Chain::read(&disk.read(path)?.bytes).map_err(|cause| Fault::damaged(path, cause))?;
        if !bundle.first.is_ca() {
            return Err(Fault::damaged(path, "its first certificate is not a CA"));
        }
        let key = if depth == Depth::Public && disk.exists(&files.key) {
            Key::NotAskedFor
        } else {
            Key::check(disk.read(&files.key).map(|file| file.bytes), &files.key, &bundle.first)
        };
        Ok(Self { bundle, key, key_path: files.key.clone() })
    }

    pub(super) fn is_external(&self) -> bool {
        matches!(self.key, Key::Unavailable(Fault::Absent(_)))
    }

    pub(super) fn check_dates(&self, ca: Ca, now: Timestamp) -> Result<()> {
        let certificate = &self.bundle.first;
        if certificate.not_after < now {
            return Err(Error::refused(format!("its CA ({ca}) expired on {}", certificate.not_after))
                .with_hint("replace the CA first, then renew with --allow-new-ca"));
        }
        if now < certificate.not_before {
            return Err(Error::refused(format!("its CA ({ca}) is not valid until {}", certificate.not_before))
                .with_hint("check this machine's clock"));
        }
        Ok(())
    }

    pub(super) fn issuer(&self, ca: Ca, now: Timestamp) -> Result<Issuer<'_>> {
        self.check_dates(ca, now)?;
        let certificate = &self.bundle.first;
        if let Err(name) = certificate.public_key.algorithm() {
            return Err(Error::refused(format!("its CA ({ca}) has a key of type {name}, which is not supported"))
                .with_hint("sign it elsewhere, with `daytwo certs csr` and `daytwo certs import`"));
        }
        let refused = |cause: &str| {
            Error::refused(format!("its CA ({ca}) cannot sign: {cause}"))
                .with_hint("restore the CA's key, or use `daytwo certs csr` and `daytwo certs import`")
        };
        let mismatched = || refused(&format!("{} does not match the CA's certificate", self.key_path.display()));
        match &self.key {
            Key::Matching(key) => Issuer::new(certificate, key).ok_or_else(mismatched),
            Key::Mismatched(_) | Key::NotAskedFor => Err(mismatched()),
            Key::Unavailable(fault @ Fault::Forbidden(_)) => Err(fault.error()),
            Key::Unavailable(fault) => Err(refused(fault.message())),
            Key::Unverifiable(cause) => Err(refused(cause)),
        }
    }
}
