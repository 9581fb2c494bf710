//! Checks an RSA private key without loading it for signing.
//!
//! The library's own check runs in constant time and is a large part of a whole `check-expiration`. Nobody
//! can time a key being read once from a local file, so plain arithmetic proves the same relations here.

use x509_parser::num_bigint::BigUint;

use super::der;
use super::key::PublicKey;

/// The public half of a PKCS#1 key of a supported size whose numbers agree with each other.
pub(super) fn public_half(pkcs1: &[u8]) -> Option<PublicKey> {
    let fields = der::children(pkcs1)?;
    let [_version, modulus, exponent, ..] = fields.as_slice() else { return None };
    let inner = der::sequence([modulus, exponent]);
    let algorithm = der::sequence([&der::oid(&[1, 2, 840, 113_549, 1, 1, 1]), der::NULL]);
    let public = PublicKey::from_der(&der::sequence([algorithm, der::bits(&inner, inner.len() * 8)]));
    public.algorithm().ok()?;

    let number = |field: &Vec<u8>| {
        let (bytes, positive) = yasna::parse_der(field, |reader| reader.read_bigint_bytes()).ok()?;
        (positive && field.len() <= modulus.len()).then(|| BigUint::from_bytes_be(&bytes))
    };
    let numbers: Vec<_> = fields.iter().map(number).collect::<Option<_>>()?;
    let [version, n, e, d, p, q, d_p, d_q, q_inverse] = numbers.as_slice() else { return None };
    let one = BigUint::from(1_u8);
    let fits = |prime: &BigUint, reduced: &BigUint| {
        *prime > one && d % (prime - &one) == *reduced && e * reduced % (prime - &one) == one
    };
    let agree = *version < one && p * q == *n && fits(p, d_p) && fits(q, d_q) && q * q_inverse % p == one;
    agree.then_some(public)
}
