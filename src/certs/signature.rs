//! A certificate's signature: whether it verifies, and whether Kubernetes takes its algorithm.

use aws_lc_rs::signature::{self as algorithms, UnparsedPublicKey, VerificationAlgorithm};
use x509_parser::certificate::X509Certificate;
use x509_parser::error::X509Error;

const RSA_SHA256: &str = "1.2.840.113549.1.1.11";
const RSA_SHA384: &str = "1.2.840.113549.1.1.12";
const RSA_SHA512: &str = "1.2.840.113549.1.1.13";
const RSA_PSS: &str = "1.2.840.113549.1.1.10";
const ECDSA_SHA1: &str = "1.2.840.10045.4.1";
const ECDSA_SHA256: &str = "1.2.840.10045.4.3.2";
const ECDSA_SHA384: &str = "1.2.840.10045.4.3.3";
const ECDSA_SHA512: &str = "1.2.840.10045.4.3.4";
const ED25519: &str = "1.3.101.112";

/// Whether one certificate was signed by another. The greater of two is the better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Signature {
    Wrong,
    /// The names agree, but the algorithm is not one that we can verify.
    Unknown,
    Good,
}

/// `key_name` is that of the signer's key, such as `ECDSA-P256`.
pub(super) fn verify(signed: &X509Certificate<'_>, signer: &X509Certificate<'_>, key_name: &str) -> Signature {
    if let Some(algorithm) = beyond_the_parser(&signed.signature_algorithm.algorithm.to_id_string(), key_name) {
        let key = UnparsedPublicKey::new(algorithm, &signer.public_key().subject_public_key.data);
        let verified = key.verify(signed.tbs_certificate.as_ref(), &signed.signature_value.data);
        return if verified.is_ok() { Signature::Good } else { Signature::Wrong };
    }
    match signed.verify_signature(Some(signer.public_key())) {
        Ok(()) => Signature::Good,
        // An ECDSA signature under an RSA key lands here too, and that is plainly another CA.
        Err(X509Error::SignatureUnsupportedAlgorithm) if !is_of_another_family(signed, signer) => Signature::Unknown,
        Err(_) => Signature::Wrong,
    }
}

/// The name of its algorithm, if Go's verifier refuses that.
pub(super) fn refused_algorithm(signed: &X509Certificate<'_>) -> Option<String> {
    let name = match signed.signature_algorithm.algorithm.to_id_string().as_str() {
        RSA_SHA256 | RSA_SHA384 | RSA_SHA512 | RSA_PSS | ECDSA_SHA256 | ECDSA_SHA384 | ECDSA_SHA512 | ED25519 => {
            return None;
        }
        "1.2.840.113549.1.1.5" | "1.3.14.3.2.29" | ECDSA_SHA1 => "SHA-1",
        "1.2.840.113549.1.1.14" | "1.2.840.10045.4.3.1" => "SHA-224",
        "1.2.840.113549.1.1.4" => "MD5",
        other => return Some(format!("the algorithm {other}")),
    };
    Some(name.into())
}

/// The pairs of hash and key that the parser's own verifier lacks.
fn beyond_the_parser(signature: &str, key_name: &str) -> Option<&'static dyn VerificationAlgorithm> {
    Some(match (signature, key_name) {
        (ECDSA_SHA1, "ECDSA-P256") => &algorithms::ECDSA_P256_SHA1_ASN1,
        (ECDSA_SHA512, "ECDSA-P256") => &algorithms::ECDSA_P256_SHA512_ASN1,
        (ECDSA_SHA512, "ECDSA-P384") => &algorithms::ECDSA_P384_SHA512_ASN1,
        (ECDSA_SHA256, "ECDSA-P521") => &algorithms::ECDSA_P521_SHA256_ASN1,
        (ECDSA_SHA384, "ECDSA-P521") => &algorithms::ECDSA_P521_SHA384_ASN1,
        (ECDSA_SHA512, "ECDSA-P521") => &algorithms::ECDSA_P521_SHA512_ASN1,
        (RSA_SHA256, "RSA-1024") => &algorithms::RSA_PKCS1_1024_8192_SHA256_FOR_LEGACY_USE_ONLY,
        (RSA_SHA512, "RSA-1024") => &algorithms::RSA_PKCS1_1024_8192_SHA512_FOR_LEGACY_USE_ONLY,
        _ => return None,
    })
}

/// RSA's key and signature identifiers share their first four arcs, and so do ECDSA's.
fn is_of_another_family(signed: &X509Certificate<'_>, signer: &X509Certificate<'_>) -> bool {
    let (signature, key) = (&signed.signature_algorithm.algorithm, &signer.public_key().algorithm.algorithm);
    signature.as_bytes().iter().take(5).ne(key.as_bytes().iter().take(5))
}
