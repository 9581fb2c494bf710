//! YAML that may hold keys and tokens, so its errors give the place and quote nothing.

use serde::de::DeserializeOwned;

use crate::support::document::yaml_options;
use crate::{Error, Result};

pub(super) fn read<T: DeserializeOwned>(text: &str, what: &str) -> Result<T> {
    serde_saphyr::from_str_with_options(text, yaml_options()).map_err(|cause| discreet(&cause, what))
}

pub(super) fn read_all<T: DeserializeOwned>(text: &str, what: &str) -> Result<Vec<T>> {
    serde_saphyr::from_multiple_with_options(text, yaml_options()).map_err(|cause| discreet(&cause, what))
}

/// Keeps the library's own words, which come before a colon or a quote introduces ours.
fn discreet(cause: &serde_saphyr::Error, what: &str) -> Error {
    let message = cause.to_string();
    let opening = message.split(|c: char| !c.is_ascii_alphabetic() && !" -".contains(c)).next().unwrap_or_default();
    let opening = opening.trim_end().trim_end_matches(" at line");
    let place = cause.location().map(|place| format!(" at line {}, column {}", place.line(), place.column()));
    Error::failed(format!("it is not {what}: {opening}{}", place.unwrap_or_default()))
}
