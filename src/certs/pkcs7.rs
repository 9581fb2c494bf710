//! The certificates in a PKCS#7 `SignedData` (RFC 5652, section 5.1), byte for byte.
//!
//! The `cms` crate would decode each one and encode it again, which breaks the signature of any that is not strict DER.

use yasna::{ASN1Result, BERReader, Tag};

/// Signatures and revocation lists are not looked at.
pub(super) fn certificates(content_info: &[u8]) -> ASN1Result<Vec<Vec<u8>>> {
    yasna::parse_ber(content_info, |reader| {
        reader.read_sequence(|fields| {
            let _content_type = fields.next().read_oid()?;
            fields.next().read_tagged(Tag::context(0), signed_data)
        })
    })
}

fn signed_data(reader: BERReader<'_, '_>) -> ASN1Result<Vec<Vec<u8>>> {
    reader.read_sequence(|fields| {
        let _version = fields.next().read_u8()?;
        let _digest_algorithms = fields.next().read_der()?;
        let _content = fields.next().read_der()?;
        let certificates = fields.read_optional(|field| {
            field.read_tagged_implicit(Tag::context(0), |set| set.collect_set_of(|one| one.read_der()))
        })?;
        while fields.read_optional(|crls_or_signers| crls_or_signers.read_der())?.is_some() {}
        Ok(certificates.unwrap_or_default())
    })
}
