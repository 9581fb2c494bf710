//! YAML and JSON, cut down while they are parsed to the parts that may lead to a certificate.

use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::embedded::shows_encoded_certificate;
use crate::support::document::yaml_options;
use crate::support::secrets::{BEGIN, ENCODED_PEM};
use crate::{Error, Result};

/// Fields that hold certificates in base64, wherever they stand.
pub(super) const CERTIFICATE_FIELDS: [&str; 3] = ["caBundle", "certificate-authority-data", "client-certificate-data"];
const NAME_FIELDS: [&str; 3] = ["kind", "name", "namespace"];
/// Maps from a file's name to its contents.
const FILE_MAPS: [&str; 4] = ["data", "stringData", "binaryData", "encryptedData"];
/// Holds an earlier version of the object.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

pub(super) enum Outline {
    Dropped,
    Text(String),
    /// Each with its index.
    List(Vec<(usize, Outline)>),
    Map(Vec<(String, Outline)>),
}

impl Outline {
    /// Every document in `text`. Aliases may add `allowance` nodes, and as many bytes. An error gives only the place.
    pub(super) fn parse(text: &str, allowance: usize) -> Result<Vec<Self>> {
        // The JSON parser is many times faster, and a whole cluster's objects come as JSON.
        if text.trim_start().starts_with(['{', '[']) {
            match serde_json::Deserializer::from_str(text).into_iter().collect::<Result<Documents, _>>() {
                Ok(documents) => return Ok(documents.0),
                Err(cause) if cause.is_eof() => return Err(Error::failed("it is JSON that is cut short")),
                Err(_) => {}
            }
        }
        let mut options = yaml_options();
        // kubectl takes all of these.
        options.duplicate_keys = serde_saphyr::options::DuplicateKeyPolicy::LastWins;
        options.non_finite_float_policy = serde_saphyr::options::NonFiniteFloatPolicy::AsString;
        options.ignore_binary_tag_for_string = true;
        if let Some(budget) = &mut options.budget {
            let most = text.len().saturating_add(allowance);
            (budget.max_documents, budget.max_nodes, budget.max_total_scalar_bytes) = (most, most, most);
            budget.max_events = most.saturating_mul(4);
        }
        let documents = serde_saphyr::from_str_multiple_with_options::<Self, Documents>(text, options);
        documents.map(|documents| documents.0).map_err(|cause| {
            let place = cause.location().map(|place| format!(" at line {}, column {}", place.line(), place.column()));
            Error::failed(format!("it cannot be read as YAML or JSON{}", place.unwrap_or_default()))
        })
    }

    pub(super) fn get(&self, wanted: &str) -> Option<&Self> {
        let Self::Map(fields) = self else { return None };
        fields.iter().find(|(key, _)| key == wanted).map(|(_, value)| value)
    }

    pub(super) fn text(&self, field: &str) -> Option<&str> {
        if let Self::Text(text) = self.get(field)? { Some(text) } else { None }
    }
}

impl<'de> Deserialize<'de> for Outline {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Keep::Certificates.deserialize(deserializer)
    }
}

/// Those that are not dropped.
#[derive(Default)]
struct Documents(Vec<Outline>);

impl Extend<Outline> for Documents {
    fn extend<I: IntoIterator<Item = Outline>>(&mut self, documents: I) {
        self.0.extend(documents.into_iter().filter(|document| !matches!(document, Outline::Dropped)));
    }
}

impl FromIterator<Outline> for Documents {
    fn from_iter<I: IntoIterator<Item = Outline>>(documents: I) -> Self {
        let mut kept = Self::default();
        kept.extend(documents);
        kept
    }
}

/// Which scalars of a value are kept.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Keep {
    /// Those that show PEM, plain or in base64.
    Certificates,
    Scalar,
    /// A map's own values.
    Values,
}

impl Keep {
    fn scalar(self, value: impl ToString) -> Outline {
        if self == Self::Scalar { Outline::Text(value.to_string()) } else { Outline::Dropped }
    }
}

impl<'de> DeserializeSeed<'de> for Keep {
    type Value = Outline;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Outline, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Keep {
    type Value = Outline;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_str<E>(self, text: &str) -> Result<Outline, E> {
        let shows_pem = || text.starts_with(ENCODED_PEM) || text.contains(BEGIN) || shows_encoded_certificate(text);
        Ok(if self == Self::Scalar || shows_pem() { Outline::Text(text.into()) } else { Outline::Dropped })
    }

    fn visit_bool<E>(self, value: bool) -> Result<Outline, E> {
        Ok(self.scalar(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Outline, E> {
        Ok(self.scalar(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Outline, E> {
        Ok(self.scalar(value))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Outline, E> {
        Ok(self.scalar(value))
    }

    fn visit_unit<E>(self) -> Result<Outline, E> {
        Ok(Outline::Dropped)
    }

    fn visit_none<E>(self) -> Result<Outline, E> {
        Ok(Outline::Dropped)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Outline, A::Error> {
        let mut kept = Vec::new();
        for index in 0.. {
            match items.next_element()? {
                None => break,
                Some(Outline::Dropped) => {}
                Some(item) => kept.push((index, item)),
            }
        }
        kept.shrink_to_fit();
        Ok(if kept.is_empty() { Outline::Dropped } else { Outline::List(kept) })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Outline, A::Error> {
        let mut kept = Vec::new();
        while let Some(key) = fields.next_key_seed(Self::Scalar)? {
            let key = if let Outline::Text(key) = key { key } else { String::new() };
            let keep = match key.as_str() {
                key if self == Self::Values || NAME_FIELDS.contains(&key) || CERTIFICATE_FIELDS.contains(&key) => {
                    Self::Scalar
                }
                key if FILE_MAPS.contains(&key) => Self::Values,
                _ => Self::Certificates,
            };
            let value = fields.next_value_seed(keep)?;
            if !matches!(value, Outline::Dropped) && key != LAST_APPLIED {
                kept.push((key, value));
            }
        }
        kept.shrink_to_fit();
        Ok(if kept.is_empty() { Outline::Dropped } else { Outline::Map(kept) })
    }
}
