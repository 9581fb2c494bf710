//! YAML as Kubernetes reads it. It may hold keys and tokens, so errors give the place and quote nothing.

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_saphyr::DuplicateKeyPolicy;

use crate::support::document::{miscased_keys, yaml_options};
use crate::{Error, Result};

/// Whatever follows the first document is not looked at.
pub(super) fn read<T: DeserializeOwned>(text: &str, what: &str) -> Result<T> {
    serde_saphyr::from_str_with_options(first_document(text), options()).map_err(|cause| discreet(&cause, what))
}

pub(super) fn read_all<T: DeserializeOwned>(text: &str, what: &str) -> Result<Vec<T>> {
    serde_saphyr::from_multiple_with_options(text, options()).map_err(|cause| discreet(&cause, what))
}

pub(super) fn check_letter_case(document: &Value, fields: &[&'static str]) -> Result<()> {
    match miscased_keys(document, fields).first() {
        Some((key, field)) => Err(Error::failed(format!("letter case matters: {key} must be written {field}"))),
        None => Ok(()),
    }
}

fn options() -> serde_saphyr::Options {
    let mut options = yaml_options();
    options.duplicate_keys = DuplicateKeyPolicy::LastWins;
    options.strict_booleans = false;
    options
}

fn first_document(text: &str) -> &str {
    let (mut length, mut has_begun) = (0, false);
    for line in text.split_inclusive(['\n', '\r']) {
        let is_marker = line.starts_with("---") && line.split_whitespace().next() == Some("---");
        if is_marker && has_begun {
            break;
        }
        has_begun |= !(line.trim().is_empty() || line.trim_start().starts_with('#') || line.starts_with('%'));
        length += line.len();
    }
    text.get(..length).unwrap_or(text)
}

/// Keeps the library's own words, which come before a colon or a quote introduces ours.
fn discreet(cause: &serde_saphyr::Error, what: &str) -> Error {
    let message = cause.to_string();
    let opening = message.split(|c: char| !c.is_ascii_alphanumeric() && !" -".contains(c)).next().unwrap_or_default();
    let opening = opening.split(" at line").next().unwrap_or_default().trim_end();
    let opening = if opening == "invalid u16" { "a port must be a number up to 65535" } else { opening };
    let place = cause.location().map(|place| format!(" at line {}, column {}", place.line(), place.column()));
    Error::failed(format!("it is not {what}: {opening}{}", place.unwrap_or_default()))
}
