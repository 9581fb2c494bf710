//! A CA as it was observed, and whether it can sign.

use std::path::PathBuf;

use super::certificate::Chain;
use super::credential::{Key, unloadable_certificates};
use super::disk::{Depth, Disk, Fault};
use super::issue::Issuer;
use super::layout::{Ca, Pair};
use super::san::San;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

pub(crate) struct Authority {
    /// The signer comes first. Any others are trusted too.
    pub(crate) bundle: Chain,
    pub(super) key: Key,
    pub(super) key_path: PathBuf,
    /// Why Kubernetes cannot load its certificate, and its key.
    pub(super) unloadable: Option<String>,
    pub(super) unloadable_key: Option<String>,
}

impl Authority {
    pub(super) fn observe(disk: &dyn Disk, files: &Pair, depth: Depth) -> Result<Self, Fault> {
        let path = &files.certificate;
        let bytes = disk.read(path)?.bytes;
        let bundle = Chain::read(&bytes).map_err(|cause| Fault::damaged(path, cause))?;
        if !(bundle.first.is_ca() || bundle.first.is_a_version_1_root()) {
            return Err(Fault::damaged(path, "its first certificate is not a CA"));
        }
        let (key, unloadable_key) = if depth == Depth::Public && disk.exists(&files.key) {
            (Key::NotAskedFor, None)
        } else {
            Key::check(disk.read(&files.key).map(|file| file.bytes), &files.key, &bundle.first)
        };
        let unloadable = unloadable_certificates(path, &bytes);
        Ok(Self { bundle, key, key_path: files.key.clone(), unloadable, unloadable_key })
    }

    /// This run has not seen its key, and one that is root may.
    pub(super) fn is_key_unseen(&self) -> bool {
        matches!(self.key, Key::NotAskedFor | Key::Unavailable(Fault::Forbidden(_)))
    }

    pub(super) fn is_external(&self) -> bool {
        matches!(self.key, Key::Unavailable(Fault::Absent(_)))
    }

    pub(super) fn check_dates(&self, ca: Ca, now: Timestamp) -> Result<()> {
        let certificate = &self.bundle.first;
        if certificate.not_after < now {
            return Err(Error::refused(format!("its CA ({ca}) expired on {}", certificate.not_after))
                .with_hint(format!("first run `daytwo certs ca extend {ca}`")));
        }
        if now < certificate.not_before {
            return Err(Error::refused(format!("its CA ({ca}) is not valid until {}", certificate.not_before))
                .with_hint("check this machine's clock"));
        }
        Ok(())
    }

    /// One name outside the constraints would make clients refuse the certificate under all its names.
    pub(super) fn check_may_sign(&self, ca: Ca, names: &[San]) -> Result<()> {
        for certificate in [&self.bundle.first].into_iter().chain(self.bundle.ancestors()) {
            if let Some(name) = certificate.extensions()?.forbidden_name(names) {
                let subject = &certificate.subject;
                return Err(Error::refused(format!(
                    "its CA ({ca}) may not sign {name}, by the name constraints of {subject}"
                ))
                .with_hint("choose a name that the constraints allow"));
            }
        }
        Ok(())
    }

    pub(crate) fn issuer(&self, ca: Ca, now: Timestamp) -> Result<Issuer<'_>> {
        self.check_dates(ca, now)?;
        self.with_key(ca)
    }

    pub(super) fn with_key(&self, ca: Ca) -> Result<Issuer<'_>> {
        let certificate = &self.bundle.first;
        let refused = |cause: &str| {
            Error::refused(format!("its CA ({ca}) cannot sign: {cause}")).with_hint(
                "restore the CA's key, or have it signed elsewhere: `daytwo certs csr all --out-dir requests`",
            )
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
