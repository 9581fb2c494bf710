//! A subject or an issuer, kept as its DER so that no attribute is lost or reordered.

use std::fmt;

use x509_parser::prelude::FromDer;
use x509_parser::x509::X509Name;
use yasna::{BERReader, PCBit, tags};

use super::der;
use crate::support::timestamp::Timestamp;

const COMMON_NAME: &[u64] = &[2, 5, 4, 3];
const ORGANIZATION: &[u64] = &[2, 5, 4, 10];
const UNIT: &[u64] = &[2, 5, 4, 11];
const ROTATED: &str = "rotated ";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Name(Vec<u8>);

impl Name {
    pub(super) fn new(common_name: &str, group: Option<&str>) -> Self {
        let group = group.map(|group| attribute(ORGANIZATION, group));
        Self(der::sequence(group.into_iter().chain([attribute(COMMON_NAME, common_name)])))
    }

    /// The same with the OU `rotated TIME`, in place of the one that an earlier rotation gave it.
    pub(super) fn rotated_on(&self, time: Timestamp) -> Self {
        let is_such = |(kind, value): &(Vec<u64>, Vec<u8>)| kind == UNIT && value.starts_with(ROTATED.as_bytes());
        let mut parts = der::children(&self.0).unwrap_or_default();
        parts.retain(|part| !Self(der::sequence([part])).attributes().iter().any(is_such));
        Self(der::sequence([attribute(UNIT, &format!("{ROTATED}{time}"))].into_iter().chain(parts)))
    }

    pub(super) fn from_der(der: &[u8]) -> Self {
        Self(der.to_vec())
    }

    pub(super) fn der(&self) -> &[u8] {
        &self.0
    }

    /// Kubernetes takes the user from CN and the groups from O, and reads nothing else.
    pub(super) fn is_same_user(&self, other: &Self) -> bool {
        let user = |name: &Self| {
            let mut attributes = name.attributes();
            attributes.retain(|(kind, _)| [COMMON_NAME, ORGANIZATION].contains(&kind.as_slice()));
            attributes
        };
        user(self) == user(other)
    }

    pub(crate) fn common_name(&self) -> Option<String> {
        String::from_utf8(self.attributes().into_iter().find(|(kind, _)| kind == COMMON_NAME)?.1).ok()
    }

    pub(super) fn has_common_name(&self, text: &str) -> bool {
        self.attributes().iter().any(|(kind, value)| kind == COMMON_NAME && value == text.as_bytes())
    }

    /// Order and string types aside, which a CA is free to change.
    pub(crate) fn says_the_same(&self, other: &Self) -> bool {
        self.attributes() == other.attributes()
    }

    /// Our parser stops at a damaged attribute in silence, where Go's refuses the whole certificate.
    pub(super) fn is_well_formed(&self) -> bool {
        let is_text = |reader: BERReader<'_, '_>| {
            reader.read_sequence(|attribute| {
                attribute.next().read_oid()?;
                let value = attribute.next().read_tagged_der()?;
                Ok(value.pcbit() == PCBit::Primitive
                    && match value.tag() {
                        tags::TAG_UTF8STRING => str::from_utf8(value.value()).is_ok(),
                        tags::TAG_PRINTABLESTRING | tags::TAG_IA5STRING | tags::TAG_NUMERICSTRING => {
                            value.value().is_ascii()
                        }
                        other => [tags::TAG_TELETEXSTRING, tags::TAG_BMPSTRING].contains(&other),
                    })
            })
        };
        let parts = yasna::parse_ber(&self.0, |name| name.collect_sequence_of(|part| part.collect_set_of(is_text)));
        parts.is_ok_and(|parts| parts.into_iter().flatten().all(|is_text| is_text))
    }

    fn attributes(&self) -> Vec<(Vec<u64>, Vec<u8>)> {
        let Ok((_, name)) = X509Name::from_der(&self.0) else { return Vec::new() };
        let mut attributes: Vec<_> = name
            .iter_attributes()
            .map(|attribute| {
                (attribute.attr_type().iter().into_iter().flatten().collect(), attribute.as_slice().to_vec())
            })
            .collect();
        attributes.sort();
        attributes.dedup();
        attributes
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match X509Name::from_der(&self.0) {
            Ok((_, name)) => name.fmt(f),
            Err(_) => f.write_str("(a damaged name)"),
        }
    }
}

fn attribute(kind: &[u64], value: &str) -> Vec<u8> {
    der::set(&der::sequence([der::oid(kind), der::utf8(value)]))
}
