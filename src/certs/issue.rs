//! Writes certificates and signing requests.
//!
//! The DER is put together here because certificate builders keep a name as a map, and so drop all but one
//! of a user's Kubernetes groups.

use std::time::Duration;

use super::certificate::Certificate;
use super::extensions::{AUTHORITY_KEY_ID, Extensions};
use super::key::{PrivateKey, PublicKey};
use super::name::Name;
use super::{der, pem};
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

/// How long before now a new certificate starts, for peers whose clocks are behind.
pub(crate) const BACKDATING: Duration = Duration::from_secs(5 * 60);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lifetime {
    pub(crate) start: Timestamp,
    pub(crate) end: Timestamp,
}

impl Lifetime {
    pub(crate) fn from(now: Timestamp, validity: Duration) -> Self {
        Self { start: now.before(BACKDATING), end: now.after(validity) }
    }

    /// Cut short where it would outlive `ca`.
    pub(crate) fn within(self, ca: &Certificate) -> Self {
        Self { end: self.end.min(ca.not_after), ..self }
    }
}

/// What a certificate says of its holder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Identity {
    pub(super) subject: Name,
    pub(super) extensions: Extensions,
}

impl Identity {
    pub(crate) fn of(certificate: &Certificate) -> Result<Self> {
        // The parser forgives a name that could not be written into a new certificate.
        if der::children(certificate.subject.der()).is_none() {
            return Err(Error::failed("the certificate's subject is damaged"));
        }
        Ok(Self { subject: certificate.subject.clone(), extensions: certificate.extensions()? })
    }

    /// A PKCS#10 request, in PEM, for this identity on `key`.
    pub(crate) fn request(self, key: &PrivateKey) -> Result<String> {
        const EXTENSION_REQUEST: &[u64] = &[1, 2, 840, 113_549, 1, 9, 14];
        let extensions = self.extensions.requested().der();
        let attribute = extensions.map(|list| der::sequence([der::oid(EXTENSION_REQUEST), der::set(&list)]));
        let attributes = der::explicit(0, &attribute.unwrap_or_default());
        let body = der::sequence([&der::integer(0), self.subject.der(), key.public.der(), &attributes]);
        Ok(pem::encode("CERTIFICATE REQUEST", &key.sign(&body)?))
    }

    /// It will carry its issuer's key identifier.
    pub(super) fn naming_its_issuer(mut self) -> Self {
        self.extensions.set(AUTHORITY_KEY_ID, false, der::sequence::<&[u8]>([]));
        self
    }

    pub(super) fn self_sign(self, key: &PrivateKey, lifetime: Lifetime) -> Result<Certificate> {
        self.sign(&key.public, lifetime, &self.subject, key)
    }

    fn sign(&self, key: &PublicKey, lifetime: Lifetime, issuer: &Name, signer: &PrivateKey) -> Result<Certificate> {
        const VERSION_3: u64 = 2;
        let body = der::sequence([
            &der::explicit(0, &der::integer(VERSION_3)),
            &der::integer(random_serial()?),
            &signer.signature_algorithm()?,
            issuer.der(),
            &der::sequence([der::time(lifetime.start), der::time(lifetime.end)]),
            self.subject.der(),
            key.der(),
            &self.extensions.der().map(|list| der::explicit(3, &list)).unwrap_or_default(),
        ]);
        Certificate::from_der(signer.sign(&body)?)
    }
}

/// A CA whose key is known to match its certificate.
#[derive(Clone, Copy)]
pub(crate) struct Issuer<'a> {
    pub(crate) certificate: &'a Certificate,
    pub(super) key: &'a PrivateKey,
}

impl<'a> Issuer<'a> {
    pub(super) fn new(certificate: &'a Certificate, key: &'a PrivateKey) -> Option<Self> {
        (certificate.public_key == key.public).then_some(Self { certificate, key })
    }

    pub(super) fn issue(&self, mut identity: Identity, key: &PublicKey, lifetime: Lifetime) -> Result<Certificate> {
        identity.extensions.follow_ca(&self.certificate.key_identifier(), self.certificate.serial());
        identity.sign(key, lifetime, &self.certificate.subject, self.key)
    }

    /// Its own certificate with another end. The serial stays too, since a leaf may name its CA by that.
    pub(super) fn reissue_itself(&self, end: Timestamp) -> Result<Certificate> {
        const VERSION_TAG: u8 = 0xa0;
        let mut fields = self.certificate.signed_fields().unwrap_or_default();
        let serial = usize::from(fields.first().is_some_and(|field| field.starts_with(&[VERSION_TAG])));
        if let Some([_serial, algorithm, _issuer, validity, ..]) = fields.get_mut(serial..) {
            *algorithm = self.key.signature_algorithm()?;
            *validity = der::sequence([der::time(self.certificate.not_before), der::time(end)]);
        }
        Certificate::from_der(self.key.sign(&der::sequence(fields))?)
    }
}

/// Positive, and within the 63 bits that kubeadm uses.
fn random_serial() -> Result<u64> {
    let mut bytes = [0; 8];
    aws_lc_rs::rand::fill(&mut bytes)
        .map_err(|cause| Error::failed("the system gave no random numbers").caused_by(cause))?;
    Ok((u64::from_be_bytes(bytes) >> 1).max(1))
}
