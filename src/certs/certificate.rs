//! One X.509 certificate, read from PEM or DER.

use std::fmt::Write;

use aws_lc_rs::digest;
use x509_parser::certificate::{X509Certificate, X509CertificateParser};
use x509_parser::nom::Parser;

use super::pem;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Certificate {
    der: Vec<u8>,
    pub(crate) not_before: Timestamp,
    pub(crate) not_after: Timestamp,
}

impl Certificate {
    /// The first certificate of a PEM or DER file.
    pub(crate) fn read(file: &[u8]) -> Result<Self> {
        let text = pem::text(file);
        match pem::blocks(&text).find(pem::Block::is_certificate) {
            Some(block) => Self::from_der(block.decode()?),
            None => Self::from_der(file.to_vec()).map_err(|_| Error::failed("it holds no certificate")),
        }
    }

    pub(crate) fn from_der(der: Vec<u8>) -> Result<Self> {
        let validity = parse(&der)?.validity().clone();
        let [not_before, not_after] =
            [validity.not_before, validity.not_after].map(|time| Timestamp::from_unix(time.timestamp()));
        Ok(Self { der, not_before, not_after })
    }

    /// SHA-256 of the DER, in lower-case hex.
    pub(crate) fn fingerprint(&self) -> String {
        digest::digest(&digest::SHA256, &self.der).as_ref().iter().fold(String::new(), |mut hex, byte| {
            let _ = write!(hex, "{byte:02x}");
            hex
        })
    }
}

fn parse(der: &[u8]) -> Result<X509Certificate<'_>> {
    match X509CertificateParser::new().with_deep_parse_extensions(false).parse(der) {
        Ok(([], certificate)) => Ok(certificate),
        _ => Err(Error::failed("the certificate is damaged: it is not valid X.509")),
    }
}
