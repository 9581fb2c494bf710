//! One X.509 certificate, read from PEM or DER.

use aws_lc_rs::digest;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use x509_parser::certificate::{X509Certificate, X509CertificateParser};
use x509_parser::nom::Parser;
use x509_parser::x509::X509Version;

use super::extensions::{Extensions, SUBJECT_KEY_ID};
use super::key::PublicKey;
use super::name::Name;
pub(crate) use super::signature::Signature;
use super::{der, pem, signature};
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Certificate {
    der: Vec<u8>,
    pub(crate) subject: Name,
    pub(crate) issuer: Name,
    pub(crate) public_key: PublicKey,
    pub(crate) not_before: Timestamp,
    pub(crate) not_after: Timestamp,
}

impl Certificate {
    /// The first certificate of a PEM or DER file.
    pub(crate) fn read(file: &[u8]) -> Result<Self> {
        Self::each_in(file).into_iter().next().unwrap_or_else(|| Err(Error::failed("it holds no certificate")))
    }

    /// Every certificate of a PEM or DER file, the damaged ones included.
    pub(crate) fn each_in(file: &[u8]) -> Vec<Result<Self>> {
        const SEQUENCE: u8 = 0x30;
        if file.starts_with(&[SEQUENCE])
            && let Ok(certificate) = Self::from_der(file.to_vec())
        {
            return vec![Ok(certificate)];
        }
        let text = pem::text(file);
        let blocks = pem::blocks(&text).filter(|block| block.is_certificate() && !block.is_commented_out());
        blocks.map(|block| Self::from_der(block.decode()?)).collect()
    }

    pub(crate) fn from_der(der: Vec<u8>) -> Result<Self> {
        let parsed = parse(&der)?;
        if !is_well_framed(&der) {
            return Err(damaged());
        }
        Ok(Self {
            subject: Name::from_der(parsed.subject().as_raw()),
            issuer: Name::from_der(parsed.issuer().as_raw()),
            public_key: PublicKey::from_der(parsed.public_key().raw),
            not_before: Timestamp::from_unix(parsed.validity().not_before.timestamp()),
            not_after: Timestamp::from_unix(parsed.validity().not_after.timestamp()),
            der,
        })
    }

    pub(crate) fn pem(&self) -> String {
        pem::encode(pem::CERTIFICATE, &self.der)
    }

    /// SHA-256 of the DER, in lower-case hex.
    pub(crate) fn fingerprint(&self) -> String {
        sha256_hex(&self.der)
    }

    pub(crate) fn extensions(&self) -> Result<Extensions> {
        const EXTENSIONS_TAG: u8 = 0xa3;
        let read = || {
            let fields = self.signed_fields()?;
            match fields.iter().find(|field| field.starts_with(&[EXTENSIONS_TAG])) {
                Some(field) => Extensions::from_der(&der::contents(field)?),
                None => Some(Extensions::default()),
            }
        };
        read().ok_or_else(damaged)
    }

    /// The elements of its TBSCertificate.
    pub(super) fn signed_fields(&self) -> Option<Vec<Vec<u8>>> {
        der::children(der::children(&self.der)?.first()?)
    }

    pub(crate) fn is_ca(&self) -> bool {
        self.extensions().is_ok_and(|extensions| extensions.is_ca())
    }

    /// It has no extensions in which to say that it is a CA, and Go takes it for one.
    pub(super) fn is_a_version_1_root(&self) -> bool {
        self.issuer == self.subject && parse(&self.der).is_ok_and(|parsed| parsed.version() == X509Version::V1)
    }

    pub(crate) fn is_valid_at(&self, now: Timestamp) -> bool {
        (self.not_before..=self.not_after).contains(&now)
    }

    /// The one that it states, else the one that its key gives.
    pub(super) fn key_identifier(&self) -> Vec<u8> {
        let stated = self.extensions().ok().and_then(|own| der::contents(own.value(SUBJECT_KEY_ID)?));
        stated.unwrap_or_else(|| self.public_key.identifier())
    }

    pub(super) fn serial(&self) -> &[u8] {
        parse(&self.der).map(|parsed| parsed.tbs_certificate.raw_serial()).unwrap_or_default()
    }

    pub(crate) fn signature_by(&self, signer: &Self) -> Signature {
        if self.issuer != signer.subject {
            return Signature::Wrong;
        }
        let (Ok(own), Ok(parsed_signer)) = (parse(&self.der), parse(&signer.der)) else { return Signature::Wrong };
        signature::verify(&own, &parsed_signer, &signer.public_key.name())
    }

    /// It names itself as its signer. A CA that was cross-signed by its namesake names another key.
    pub(super) fn is_self_issued(&self) -> bool {
        let signer_key = self.extensions().ok().and_then(|extensions| extensions.authority_key_id());
        self.issuer == self.subject && signer_key.is_none_or(|id| id == self.key_identifier())
    }

    /// It is the same root, but perhaps for its dates. Only the holder of that root's key can make such a one.
    pub(super) fn is_another_form_of(&self, root: &Self) -> bool {
        (&self.public_key, &self.subject) == (&root.public_key, &root.subject)
            && self.signature_by(root) == Signature::Good
    }

    /// No verifier looks at a root's own signature, but one that is wrong shows damage that may well stop it.
    pub(super) fn is_an_altered_root(&self) -> bool {
        self.is_self_issued() && self.signature_by(self) == Signature::Wrong
    }

    /// The name of its signature's algorithm, if Kubernetes refuses that.
    pub(super) fn refused_signature(&self) -> Option<String> {
        signature::refused_algorithm(&parse(&self.der).ok()?)
    }

    /// What keeps Go from using it at all. It completes "it ...".
    pub(super) fn flaw(&self) -> Option<String> {
        if self.serial().first().is_some_and(|byte| byte & 0x80 != 0) {
            return Some("has a negative serial number, which Kubernetes refuses".into());
        }
        if !(self.subject.is_well_formed() && self.issuer.is_well_formed()) {
            return Some("has a subject or an issuer that Kubernetes cannot read".into());
        }
        let key = &self.public_key;
        (!key.is_usable()).then(|| format!("has a key of type {}, which Kubernetes cannot use", key.name()))
    }
}

impl Serialize for Certificate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.pem())
    }
}

impl<'de> Deserialize<'de> for Certificate {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read(String::deserialize(deserializer)?.as_bytes()).map_err(serde::de::Error::custom)
    }
}

/// A certificate and those that follow it in its file: a leaf with its intermediates, or a CA bundle.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Chain {
    pub(crate) first: Certificate,
    pub(crate) rest: Vec<Certificate>,
}

impl Chain {
    pub(crate) fn read(file: &[u8]) -> Result<Self> {
        let mut all = Certificate::each_in(file).into_iter();
        let cause = if file.is_empty() { "it is empty" } else { "it holds no certificate" };
        let first = all.next().ok_or_else(|| Error::failed(cause))??;
        Ok(Self { first, rest: all.collect::<Result<_>>()? })
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Certificate> {
        std::iter::once(&self.first).chain(&self.rest)
    }

    pub(crate) fn pem(&self) -> String {
        self.iter().map(Certificate::pem).collect()
    }
}

pub(crate) fn sha256_hex(bytes: &[u8]) -> String {
    hex::encode(digest::digest(&digest::SHA256, bytes))
}

fn parse(der: &[u8]) -> Result<X509Certificate<'_>> {
    match X509CertificateParser::new().with_deep_parse_extensions(false).parse(der) {
        Ok(([], certificate)) => Ok(certificate),
        _ => Err(damaged()),
    }
}

/// The parser passes over damage to tags and to the unsigned parts, and Go does not: each field must be of its type,
/// the algorithm the one in the signed part byte for byte, and the signature a string of whole bytes.
fn is_well_framed(der: &[u8]) -> bool {
    const VERSION: u8 = 0xa0;
    const INTEGER: u8 = 0x02;
    const BIT_STRING: u8 = 0x03;
    const SEQUENCE: u8 = 0x30;
    let parts = der::children(der).unwrap_or_default();
    let [signed, algorithm, signature] = parts.as_slice() else { return false };
    let mut fields = der::children(signed).unwrap_or_default();
    fields.retain(|field| !field.starts_with(&[VERSION]));
    let Some([serial, signed_algorithm, issuer, validity, subject, key]) = fields.first_chunk() else { return false };
    serial.starts_with(&[INTEGER])
        && [algorithm, issuer, validity, subject, key].iter().all(|field| field.starts_with(&[SEQUENCE]))
        && signed_algorithm == algorithm
        && signature.starts_with(&[BIT_STRING])
        && der::contents(signature).is_some_and(|bits| bits.starts_with(&[0]))
}

fn damaged() -> Error {
    Error::failed("the certificate is damaged: it is not valid X.509")
}
