//! Text and YAML as people save them.

use std::borrow::Cow;
use std::fmt::Display;
use std::str::FromStr;

use serde::de::{Deserialize, DeserializeOwned, Deserializer, IntoDeserializer};
use serde_json::Value;

use crate::{Error, Result};

/// UTF-8, or the UTF-16 that PowerShell's `>` writes, without the byte order mark.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = bytes.as_chunks();
        let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>();
        text.ok().filter(|_| odd.is_empty()).map(Cow::Owned).ok_or_else(|| Error::failed("it is damaged UTF-16 text"))
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => str::from_utf8(rest).map(Cow::Borrowed).map_err(|cause| {
            let line = 1 + rest.iter().take(cause.valid_up_to()).filter(|byte| **byte == b'\n').count();
            Error::failed(format!("line {line} is not UTF-8 text")).with_hint("save the file as UTF-8")
        }),
    }
}

/// Reads one YAML (or JSON) document.
pub(crate) fn from_yaml<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_saphyr::from_str_with_options(text, yaml_options()).map_err(yaml_error)
}

/// Like `from_yaml`, for a document of any length.
pub(crate) fn from_large_yaml<T: DeserializeOwned>(text: &str) -> Result<T> {
    match <[T; 1]>::try_from(all_from_large_yaml(text)?) {
        Ok([document]) => Ok(document),
        Err(documents) if documents.is_empty() => Err(Error::failed("it is empty")),
        Err(documents) => Err(Error::failed(format!("it holds {} YAML documents, and not one", documents.len()))
            .with_hint("join them, or put each in a file of its own")),
    }
}

/// Every document that is not empty, of any length. Aliases still cannot make them much larger than their text.
pub(crate) fn all_from_large_yaml<T: DeserializeOwned>(text: &str) -> Result<Vec<T>> {
    let mut options = yaml_options();
    if let Some(budget) = &mut options.budget {
        for limit in [
            &mut budget.max_nodes,
            &mut budget.max_events,
            &mut budget.max_total_scalar_bytes,
            &mut budget.max_documents,
        ] {
            *limit = limit.saturating_add(text.len());
        }
    }
    serde_saphyr::from_multiple_with_options(text, options).map_err(yaml_error)
}

/// The keys that are one of `fields` in another letter case, each with its right spelling. Kubernetes passes over
/// them, and what then fails is far from the cause. What stands under any other key may be another program's.
pub(crate) fn miscased_keys<'a>(document: &'a Value, fields: &[&'static str]) -> Vec<(&'a str, &'static str)> {
    match document {
        Value::Array(items) => items.iter().flat_map(|item| miscased_keys(item, fields)).collect(),
        Value::Object(entries) => {
            let mut found = Vec::new();
            for (key, inner) in entries {
                if let Some(field) = fields.iter().find(|field| field.eq_ignore_ascii_case(key)) {
                    found.extend((field != key).then_some((key.as_str(), *field)));
                    found.extend(miscased_keys(inner, fields));
                }
            }
            found
        }
        _ => Vec::new(),
    }
}

/// The library's limits on nesting and aliases, without its quoting of nearby lines, which may hold a key.
pub(crate) fn yaml_options() -> serde_saphyr::Options {
    serde_saphyr::options! { with_snippet: false, strict_booleans: true }
}

fn yaml_error(cause: serde_saphyr::Error) -> Error {
    Error::failed(cause.render_with_formatter(&serde_saphyr::UserMessageFormatter))
}

/// One of an enum's lower-case words, typed in any case.
pub(crate) fn parse_word<T: DeserializeOwned>(text: &str) -> Result<T> {
    T::deserialize(text.to_lowercase().into_deserializer())
        .map_err(|cause: serde::de::value::Error| Error::usage(cause.to_string().replace("variant", "value")))
}

/// `deserialize_with` for an optional field that holds such a word.
pub(crate) fn any_case<'de, D, T>(deserializer: D) -> Result<Option<T>, D::Error>
where
    D: Deserializer<'de>,
    T: DeserializeOwned,
{
    let word = Option::<String>::deserialize(deserializer)?;
    word.map(|word| T::deserialize(word.to_lowercase().into_deserializer())).transpose()
}

/// Stores a type as the text that its `Display` writes and its `FromStr` reads.
macro_rules! serialized_as_text {
    ($name:ty) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::support::document::parse_string(deserializer)
            }
        }
    };
}
pub(crate) use serialized_as_text;

/// `Deserialize` for a type that is stored as the text its `FromStr` reads.
pub(crate) fn parse_string<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: FromStr<Err: Display>,
{
    String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn byte_order_marks_choose_the_encoding() {
        for bytes in [&b"a\xc3\xa9"[..], b"\xef\xbb\xbfa\xc3\xa9", b"\xff\xfea\0\xe9\0", b"\xfe\xff\0a\0\xe9"] {
            assert_eq!(decode(bytes).unwrap(), "aé");
        }
        assert_eq!(decode(b"a\n\xe9").unwrap_err().message(), "line 2 is not UTF-8 text");
    }

    #[test]
    fn a_syntax_error_does_not_quote_its_neighbours() {
        let error = from_yaml::<serde_json::Value>("key: SECRET\nbad: [\n").unwrap_err();
        assert!(!error.message().contains("SECRET"), "{error}");
    }
}
