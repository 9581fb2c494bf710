//! The wrappings that certificates come in: PEM, DER, PKCS#7 and PKCS#12.

use p12_keystore::Pkcs12Archive;
use p12_keystore::error::Error as Pkcs12Error;
use x509_parser::asn1_rs::{Any, FromBer, FromDer, Header};

use super::certificate::Certificate;
use super::{pem, pkcs7};
use crate::Error;
use crate::support::secrets::ENCODED_PEM;

const TRUSTED: &str = "TRUSTED CERTIFICATE";

/// Why certificates could not be read. It never quotes the input, which may hold keys.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Unreadable {
    Damaged(Error),
    /// They may well be sound, behind a password or in a format that we do not read.
    Opaque(Error),
}

impl Unreadable {
    pub(super) fn damaged(cause: impl Into<String>) -> Self {
        Self::Damaged(Error::failed(cause))
    }

    pub(super) fn opaque(cause: &str, next_step: &str) -> Self {
        Self::Opaque(Error::failed(cause).with_hint(next_step))
    }

    pub(crate) fn map(self, reword: impl FnOnce(Error) -> Error) -> Self {
        match self {
            Self::Damaged(error) => Self::Damaged(reword(error)),
            Self::Opaque(error) => Self::Opaque(reword(error)),
        }
    }

    pub(crate) fn into_error(self) -> Error {
        let (Self::Damaged(error) | Self::Opaque(error)) = self;
        error
    }
}

pub(super) type Found = Vec<Result<Certificate, Unreadable>>;

/// A binary format that holds many certificates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Container {
    Pkcs7,
    Pkcs12,
    JavaKeystore,
}

impl Container {
    /// Goes by the first bytes alone, so that one which is cut short is still known for what it is.
    pub(super) fn of(bytes: &[u8]) -> Option<Self> {
        /// The identifier 1.2.840.113549.1.7, under which 1 is `data` and 2 is `signedData`.
        const CONTENT_TYPE: &[u8] = b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07";
        const VERSION_3: &[u8] = b"\x02\x01\x03";
        if let [0xfe, 0xed, 0xfe, 0xed, ..] | [0xce, 0xce, 0xce, 0xce, ..] = bytes {
            return Some(Self::JavaKeystore);
        }
        let fields = after_sequence_header(bytes)?;
        match fields.strip_prefix(VERSION_3) {
            Some(rest) => after_sequence_header(rest)?.starts_with(CONTENT_TYPE).then_some(Self::Pkcs12),
            None => fields.strip_prefix(CONTENT_TYPE)?.starts_with(&[2]).then_some(Self::Pkcs7),
        }
    }

    fn open(self, bytes: &[u8]) -> Result<Vec<Vec<u8>>, Unreadable> {
        match self {
            Self::Pkcs7 => pkcs7::certificates(bytes).map_err(|_| Unreadable::damaged("it is damaged PKCS#7")),
            Self::Pkcs12 => match Pkcs12Archive::from_pkcs12(bytes, "") {
                Ok(archive) => Ok(archive.certs.iter().map(|bag| bag.cert.as_der().to_vec()).collect()),
                Err(cause) => Err(Unreadable::opaque(
                    match cause {
                        Pkcs12Error::MacError(_) => "it is PKCS#12 with a password",
                        _ => "it is PKCS#12 that is damaged, has a password, or is of a kind that daytwo does not read",
                    },
                    "take its certificates out with `openssl pkcs12 -nokeys -in FILE`",
                )),
            },
            Self::JavaKeystore => Err(Unreadable::opaque(
                "it is a Java keystore, which daytwo does not read",
                "take its certificates out with `keytool -list -rfc -keystore FILE`",
            )),
        }
    }
}

/// Every certificate in `bytes`, and what stands in the way of others. Empty when they are of another kind.
pub(super) fn read(bytes: &[u8]) -> Found {
    read_binary(bytes).unwrap_or_else(|| read_text(&pem::text(bytes)))
}

pub(super) fn read_binary(bytes: &[u8]) -> Option<Found> {
    match Container::of(bytes).map(|container| container.open(bytes)) {
        Some(Ok(all)) => Some(all.into_iter().map(certificate).collect()),
        Some(Err(cause)) => Some(vec![Err(cause)]),
        None => after_sequence_header(bytes).and_then(|_| concatenated(bytes)),
    }
}

/// PEM, or one piece of base64 with no BEGIN line.
pub(super) fn read_text(text: &str) -> Found {
    // `MI` is how a long SEQUENCE starts.
    if [ENCODED_PEM, "MI"].iter().any(|start| text.trim_start().starts_with(start))
        && let Some(bytes) = pem::decode_base64(text)
    {
        return read_binary(&bytes).unwrap_or_else(|| read_pem(&pem::text(&bytes)));
    }
    read_pem(text)
}

fn holds_certificates(block: &pem::Block<'_>) -> bool {
    const LABELS: [&str; 7] =
        [pem::CERTIFICATE, TRUSTED, "X509 CERTIFICATE", "PKCS7", "PKCS #7 SIGNED DATA", "CMS", "PKCS12"];
    LABELS.contains(&block.label)
}

fn read_pem(text: &str) -> Found {
    let read_block = |block: pem::Block<'_>| match block.decode() {
        Err(error) => vec![Err(Unreadable::Damaged(error))],
        // The label does not decide: Windows writes CERTIFICATE over PKCS#7.
        Ok(bytes) if Container::of(&bytes).is_some() => read_binary(&bytes).unwrap_or_default(),
        // OpenSSL's trust settings follow the certificate.
        Ok(bytes) if block.label == TRUSTED => {
            vec![certificate(split_element(&bytes).map(|(first, _)| first).unwrap_or_default().to_vec())]
        }
        Ok(bytes) if block.label.ends_with(pem::CERTIFICATE) => vec![certificate(bytes)],
        Ok(_) => vec![Err(Unreadable::damaged(format!("its {} block is damaged or encrypted", block.label)))],
    };
    pem::blocks(text).filter(holds_certificates).flat_map(read_block).collect()
}

/// DER certificates end to end. `None` unless the first is one.
fn concatenated(bytes: &[u8]) -> Option<Found> {
    let (first, mut rest) = split_element(bytes)?;
    let mut found = vec![Ok(certificate(first.to_vec()).ok()?)];
    while !rest.trim_ascii().is_empty() && found.last().is_some_and(Result::is_ok) {
        let (next, after) = split_element(rest).unwrap_or((rest, &[]));
        found.push(certificate(next.to_vec()));
        rest = after;
    }
    Some(found)
}

fn certificate(der: Vec<u8>) -> Result<Certificate, Unreadable> {
    Certificate::from_der(der).map_err(Unreadable::Damaged)
}

fn split_element(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (rest, _) = Any::from_der(bytes).ok()?;
    bytes.split_at_checked(bytes.len() - rest.len())
}

fn after_sequence_header(bytes: &[u8]) -> Option<&[u8]> {
    const SEQUENCE: u8 = 0x30;
    bytes.starts_with(&[SEQUENCE]).then(|| Header::from_ber(bytes).ok().map(|(rest, _)| rest))?
}
