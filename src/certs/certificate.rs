//! One X.509 certificate, read from PEM or DER.

use aws_lc_rs::digest;
use x509_parser::certificate::{X509Certificate, X509CertificateParser};
use x509_parser::error::X509Error;
use x509_parser::nom::Parser;

use super::extensions::{Extensions, SUBJECT_KEY_ID};
use super::key::PublicKey;
use super::name::Name;
use super::{der, pem};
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

/// Whether one certificate was signed by another. The greater of two is the better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Signature {
    Wrong,
    /// The names agree, but the algorithm is not one that we can verify.
    Unknown,
    Good,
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
        pem::blocks(&text).filter(pem::Block::is_certificate).map(|block| Self::from_der(block.decode()?)).collect()
    }

    pub(crate) fn from_der(der: Vec<u8>) -> Result<Self> {
        let parsed = parse(&der)?;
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
            let fields = der::children(der::children(&self.der)?.first()?)?;
            match fields.iter().find(|field| field.starts_with(&[EXTENSIONS_TAG])) {
                Some(field) => Extensions::from_der(&der::contents(field)?),
                None => Some(Extensions::default()),
            }
        };
        read().ok_or_else(damaged)
    }

    pub(crate) fn is_ca(&self) -> bool {
        self.extensions().is_ok_and(|extensions| extensions.is_ca())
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
        let (Ok(own), Ok(signer)) = (parse(&self.der), parse(&signer.der)) else { return Signature::Wrong };
        match own.verify_signature(Some(signer.public_key())) {
            Ok(()) => Signature::Good,
            // An ECDSA signature under an RSA key lands here too, and that is plainly another CA.
            Err(X509Error::SignatureUnsupportedAlgorithm) if !is_of_another_family(&own, &signer) => Signature::Unknown,
            Err(_) => Signature::Wrong,
        }
    }
}

/// A certificate and those that follow it in its file: a leaf with its intermediates, or a CA bundle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Chain {
    pub(crate) first: Certificate,
    pub(crate) rest: Vec<Certificate>,
}

impl Chain {
    /// Bounds the signatures that one file can make us verify.
    const MOST_INTERMEDIATES: usize = 16;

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

    /// The way from the first certificate to one of `roots`, through the CAs that follow it.
    pub(crate) fn path_to<'a>(&'a self, roots: &'a Self) -> Option<TrustPath<'a>> {
        let mut unused: Vec<_> = self.rest.iter().take(Self::MOST_INTERMEDIATES).filter(|ca| ca.is_ca()).collect();
        let mut path = TrustPath { signers: Vec::new(), weakest: Signature::Good };
        let mut current = &self.first;
        loop {
            let signed = |signer: &'a Certificate| {
                Some((signer, current.signature_by(signer))).filter(|(_, signature)| *signature != Signature::Wrong)
            };
            let root = roots.iter().find_map(signed);
            let (signer, signature) = root.or_else(|| unused.iter().copied().find_map(signed))?;
            path.signers.push(signer);
            path.weakest = path.weakest.min(signature);
            if root.is_some() {
                return Some(path);
            }
            unused.retain(|other| *other != signer);
            current = signer;
        }
    }
}

pub(crate) struct TrustPath<'a> {
    /// Intermediates first, the trusted CA last.
    pub(crate) signers: Vec<&'a Certificate>,
    pub(crate) weakest: Signature,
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

fn damaged() -> Error {
    Error::failed("the certificate is damaged: it is not valid X.509")
}

/// RSA's key and signature identifiers share their first four arcs, and so do ECDSA's.
fn is_of_another_family(signed: &X509Certificate<'_>, signer: &X509Certificate<'_>) -> bool {
    let (signature, key) = (&signed.signature_algorithm.algorithm, &signer.public_key().algorithm.algorithm);
    signature.as_bytes().iter().take(5).ne(key.as_bytes().iter().take(5))
}
