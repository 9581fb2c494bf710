//! DER as whole elements, so that what is copied from an old certificate stays byte for byte.

use yasna::Tag;
use yasna::models::ObjectIdentifier;

use crate::support::timestamp::Timestamp;

/// The elements of a SEQUENCE, each with its tag and length.
pub(super) fn children(sequence: &[u8]) -> Option<Vec<Vec<u8>>> {
    yasna::parse_ber(sequence, |reader| reader.collect_sequence_of(|child| child.read_der())).ok()
}

/// What is inside one element, whatever its tag.
pub(super) fn contents(element: &[u8]) -> Option<Vec<u8>> {
    yasna::parse_ber(element, |reader| reader.read_tagged_der()).ok().map(|tagged| tagged.value().to_vec())
}

pub(super) fn sequence<E: AsRef<[u8]>>(elements: impl IntoIterator<Item = E>) -> Vec<u8> {
    yasna::construct_der(|writer| {
        writer.write_sequence(|writer| elements.into_iter().for_each(|child| writer.next().write_der(child.as_ref())));
    })
}

pub(super) fn set(element: &[u8]) -> Vec<u8> {
    yasna::construct_der(|writer| writer.write_set_of(|writer| writer.next().write_der(element)))
}

/// `[number]` around a whole element.
pub(super) fn explicit(number: u64, element: &[u8]) -> Vec<u8> {
    yasna::construct_der(|writer| writer.write_tagged(Tag::context(number), |writer| writer.write_der(element)))
}

/// `[number]` around bare bytes.
pub(super) fn implicit(number: u64, bytes: &[u8]) -> Vec<u8> {
    yasna::construct_der(|writer| writer.write_tagged_implicit(Tag::context(number), |inner| inner.write_bytes(bytes)))
}

pub(super) fn oid(arcs: &[u64]) -> Vec<u8> {
    yasna::construct_der(|writer| writer.write_oid(&ObjectIdentifier::from_slice(arcs)))
}

pub(super) fn octets(bytes: &[u8]) -> Vec<u8> {
    yasna::construct_der(|writer| writer.write_bytes(bytes))
}

pub(super) fn bits(bytes: &[u8], length: usize) -> Vec<u8> {
    yasna::construct_der(|writer| writer.write_bitvec_bytes(bytes, length))
}

pub(super) fn integer(value: u64) -> Vec<u8> {
    yasna::construct_der(|writer| writer.write_u64(value))
}

pub(super) fn read_integer(element: &[u8]) -> Option<u64> {
    yasna::parse_ber(element, |reader| reader.read_u64()).ok()
}

pub(super) fn utf8(text: &str) -> Vec<u8> {
    yasna::construct_der(|writer| writer.write_utf8_string(text))
}

pub(super) const TRUE: &[u8] = &[0x01, 0x01, 0xff];
pub(super) const NULL: &[u8] = &[0x05, 0x00];

/// X.509 demands UTCTime for the years 1950 to 2049, and GeneralizedTime for the rest.
pub(super) fn time(moment: Timestamp) -> Vec<u8> {
    use yasna::models::{GeneralizedTime, UTCTime};
    let moment = moment.date_time();
    yasna::construct_der(|writer| match UTCTime::from_datetime_opt(moment) {
        Some(short) => writer.write_utctime(&short),
        // A `Timestamp` never leaves the years that this can write.
        None => writer.write_generalized_time(&GeneralizedTime::from_datetime(moment)),
    })
}
