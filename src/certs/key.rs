//! Keys: their algorithms, their encodings, and signing.

use std::fmt;
use std::str::FromStr;

use aws_lc_rs::encoding::{AsDer, EcPrivateKeyRfc5915Der};
use aws_lc_rs::signature::{self, EcdsaKeyPair};
use rcgen::{KeyPair, PublicKeyData, RsaKeySize, SigningKey};
use serde::{Deserialize, Serialize};
use x509_parser::asn1_rs::Tag;
use x509_parser::prelude::FromDer;
use x509_parser::x509::SubjectPublicKeyInfo;

use super::{der, pem};
use crate::support::document::serialized_as_text;
use crate::support::text::list;
use crate::{Error, Result};

/// The kinds of key that can be made and renewed. They parse from, and print as, kubeadm's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeyAlgorithm {
    /// `RSA-2048`, kubeadm's default.
    Rsa2048,
    /// `RSA-3072`.
    Rsa3072,
    /// `RSA-4096`.
    Rsa4096,
    /// `ECDSA-P256`.
    EcdsaP256,
    /// `ECDSA-P384`.
    EcdsaP384,
    /// `ECDSA-P521`.
    EcdsaP521,
}

impl KeyAlgorithm {
    pub(crate) const ALL: [Self; 6] =
        [Self::Rsa2048, Self::Rsa3072, Self::Rsa4096, Self::EcdsaP256, Self::EcdsaP384, Self::EcdsaP521];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Rsa2048 => "RSA-2048",
            Self::Rsa3072 => "RSA-3072",
            Self::Rsa4096 => "RSA-4096",
            Self::EcdsaP256 => "ECDSA-P256",
            Self::EcdsaP384 => "ECDSA-P384",
            Self::EcdsaP521 => "ECDSA-P521",
        }
    }

    pub(super) fn is_rsa(self) -> bool {
        matches!(self, Self::Rsa2048 | Self::Rsa3072 | Self::Rsa4096)
    }
}

impl fmt::Display for KeyAlgorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for KeyAlgorithm {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::ALL
            .into_iter()
            .find(|algorithm| algorithm.name().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| Error::usage(format!("{text:?} is not one of the key algorithms {}", list(Self::ALL))))
    }
}

serialized_as_text!(KeyAlgorithm);

/// A SubjectPublicKeyInfo.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PublicKey(#[serde(with = "hex")] Vec<u8>);

impl PublicKey {
    pub(super) fn from_der(der: &[u8]) -> Self {
        Self(der.to_vec())
    }

    pub(super) fn der(&self) -> &[u8] {
        &self.0
    }

    pub(super) fn pem(&self) -> String {
        pem::encode("PUBLIC KEY", &self.0)
    }

    /// The algorithm, or else the name of the one that is not supported.
    pub(crate) fn algorithm(&self) -> Result<KeyAlgorithm, String> {
        let name = self.name();
        name.parse().map_err(|_| name)
    }

    pub(super) fn name(&self) -> String {
        self.algorithm_name().unwrap_or_else(|| "unknown".into())
    }

    /// Go's TLS works with it.
    pub(super) fn is_usable(&self) -> bool {
        let name = self.name();
        let rsa_bits = name.strip_prefix("RSA-").and_then(|bits| bits.parse::<u32>().ok());
        rsa_bits.is_some_and(|bits| bits >= 1024) || name == "Ed25519" || self.algorithm().is_ok()
    }

    /// RFC 5280's key identifier.
    pub(super) fn identifier(&self) -> Vec<u8> {
        let info = SubjectPublicKeyInfo::from_der(&self.0);
        let bits = info.as_ref().map(|(_, info)| &*info.subject_public_key.data).unwrap_or_default();
        aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA1_FOR_LEGACY_USE_ONLY, bits).as_ref().to_vec()
    }

    fn algorithm_name(&self) -> Option<String> {
        let (_, info) = SubjectPublicKeyInfo::from_der(&self.0).ok()?;
        let curve =
            info.algorithm.parameters.as_ref().filter(|any| any.tag() == Tag::Oid).and_then(|any| any.as_oid().ok());
        let id = curve.as_ref().unwrap_or(&info.algorithm.algorithm).to_id_string();
        let name = match id.as_str() {
            "1.2.840.113549.1.1.1" => {
                let modulus = der::contents(der::children(&info.subject_public_key.data)?.first()?)?;
                let first = modulus.iter().position(|byte| *byte != 0)?;
                let bits = (modulus.len() - first) * 8 - modulus.get(first)?.leading_zeros() as usize;
                return Some(format!("RSA-{bits}"));
            }
            "1.2.840.10045.3.1.7" => "ECDSA-P256",
            "1.3.132.0.34" => "ECDSA-P384",
            "1.3.132.0.35" => "ECDSA-P521",
            "1.3.132.0.33" => "ECDSA-P224",
            "1.3.132.0.10" => "ECDSA-secp256k1",
            "1.3.101.112" => "Ed25519",
            "1.3.101.113" => "Ed448",
            "1.2.840.113549.1.1.10" => "RSA-PSS",
            "1.2.840.10040.4.1" => "DSA",
            other => other,
        };
        Some(name.into())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// PKCS#1 for RSA and SEC1 for ECDSA, as kubeadm writes.
    #[default]
    Traditional,
    Pkcs8,
}

/// It has no `Debug`, so that it cannot reach a message by accident.
pub(crate) struct PrivateKey {
    pair: KeyPair,
    pub(crate) public: PublicKey,
    pub(crate) encoding: Encoding,
    pem: String,
}

/// Why a file gave no key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KeyFault {
    NoKey,
    Encrypted,
    Unusable,
}

impl fmt::Display for KeyFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoKey => "it holds no private key",
            Self::Encrypted => "the key is encrypted with a passphrase",
            Self::Unusable => "the key is damaged, or of a kind that is not supported",
        })
    }
}

impl PrivateKey {
    const PKCS8_LABEL: &str = "PRIVATE KEY";

    pub(crate) fn generate(algorithm: KeyAlgorithm, encoding: Encoding) -> Result<Self> {
        let rsa = |size| KeyPair::generate_rsa_for(&rcgen::PKCS_RSA_SHA256, size);
        let pair = match algorithm {
            KeyAlgorithm::Rsa2048 => rsa(RsaKeySize::_2048),
            KeyAlgorithm::Rsa3072 => rsa(RsaKeySize::_3072),
            KeyAlgorithm::Rsa4096 => rsa(RsaKeySize::_4096),
            KeyAlgorithm::EcdsaP256 => KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256),
            KeyAlgorithm::EcdsaP384 => KeyPair::generate_for(&rcgen::PKCS_ECDSA_P384_SHA384),
            KeyAlgorithm::EcdsaP521 => KeyPair::generate_for(&rcgen::PKCS_ECDSA_P521_SHA512),
        };
        let failed = || Error::failed(format!("cannot generate an {algorithm} key"));
        let pair = pair.map_err(|cause| failed().caused_by(cause))?;
        let pem = match encoding {
            Encoding::Pkcs8 => pem::encode(Self::PKCS8_LABEL, pair.serialized_der()),
            Encoding::Traditional => traditional_pem(algorithm, pair.serialized_der()).ok_or_else(failed)?,
        };
        Ok(Self { public: PublicKey(pair.subject_public_key_info()), pair, encoding, pem })
    }

    /// The first private key of a PEM file.
    pub(crate) fn read(file: &[u8]) -> Result<Self, KeyFault> {
        let text = pem::text(file);
        let block = pem::blocks(&text).find(|block| block.is_private_key() && !block.is_commented_out());
        let block = block.ok_or(KeyFault::NoKey)?;
        if block.is_encrypted() {
            return Err(KeyFault::Encrypted);
        }
        let der = block.decode().map_err(|_| KeyFault::Unusable)?;
        let encoding = if block.label == Self::PKCS8_LABEL { Encoding::Pkcs8 } else { Encoding::Traditional };
        let pair = KeyPair::try_from(der.as_slice()).map_err(|_| KeyFault::Unusable)?;
        Ok(Self {
            public: PublicKey(pair.subject_public_key_info()),
            pair,
            encoding,
            pem: pem::encode(block.label, &der),
        })
    }

    pub(crate) fn pem(&self) -> &str {
        &self.pem
    }

    /// As `openssl ec -param_enc explicit` writes it.
    pub(super) fn spells_out_its_curve(&self) -> bool {
        let prime_field = der::oid(&[1, 2, 840, 10045, 1, 1]);
        let der = pem::blocks(&self.pem).next().and_then(|block| block.decode().ok()).unwrap_or_default();
        der.windows(prime_field.len()).any(|bytes| bytes == prime_field)
    }

    /// The AlgorithmIdentifier of this key's signatures.
    pub(super) fn signature_algorithm(&self) -> Result<Vec<u8>> {
        let ecdsa = |hash| Ok(der::sequence([der::oid(&[1, 2, 840, 10045, 4, 3, hash])]));
        match self.pair.algorithm() {
            own if own == &rcgen::PKCS_ECDSA_P256_SHA256 => ecdsa(2),
            own if own == &rcgen::PKCS_ECDSA_P384_SHA384 => ecdsa(3),
            own if own == &rcgen::PKCS_ECDSA_P521_SHA512 => ecdsa(4),
            own if own == &rcgen::PKCS_ED25519 => Ok(der::sequence([der::oid(&[1, 3, 101, 112])])),
            own if own == &rcgen::PKCS_RSA_SHA256 => {
                Ok(der::sequence([&der::oid(&[1, 2, 840, 113_549, 1, 1, 11]), der::NULL]))
            }
            _ => Err(Error::refused(format!("{} keys are not supported", self.public.name()))),
        }
    }

    /// Wraps `body` with its signature, as both a certificate and a request are.
    pub(super) fn sign(&self, body: &[u8]) -> Result<Vec<u8>> {
        let signature = self.pair.sign(body).map_err(|cause| Error::failed("signing failed").caused_by(cause))?;
        Ok(der::sequence([body, &self.signature_algorithm()?, &der::bits(&signature, signature.len() * 8)]))
    }
}

fn traditional_pem(algorithm: KeyAlgorithm, pkcs8: &[u8]) -> Option<String> {
    let curve = match algorithm {
        KeyAlgorithm::EcdsaP256 => &signature::ECDSA_P256_SHA256_ASN1_SIGNING,
        KeyAlgorithm::EcdsaP384 => &signature::ECDSA_P384_SHA384_ASN1_SIGNING,
        KeyAlgorithm::EcdsaP521 => &signature::ECDSA_P521_SHA512_ASN1_SIGNING,
        // PKCS#1 is what PKCS#8 wraps. The same unwrapping would leave an ECDSA key without its curve.
        _ => return Some(pem::encode("RSA PRIVATE KEY", &der::contents(der::children(pkcs8)?.get(2)?)?)),
    };
    let sec1: EcPrivateKeyRfc5915Der<'_> = EcdsaKeyPair::from_pkcs8(curve, pkcs8).ok()?.private_key().as_der().ok()?;
    Some(pem::encode("EC PRIVATE KEY", sec1.as_ref()))
}
