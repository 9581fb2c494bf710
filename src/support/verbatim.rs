//! JSON that is passed on as it came, since its writer may know keys that we do not.

use indexmap::IndexMap;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

/// A document whose keys keep their order, which `serde_json::Value` would sort.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum OrderedJson {
    Text(String),
    List(Vec<OrderedJson>),
    Map(IndexMap<String, OrderedJson>),
    Other(serde_json::Value),
}

impl OrderedJson {
    pub(crate) fn of(value: &impl Serialize) -> serde_json::Result<Self> {
        serde_json::from_str(&serde_json::to_string(value)?)
    }
}

/// A value, and the document that it was read from, if it was.
#[derive(Clone, Debug)]
pub(crate) struct Verbatim<T> {
    pub(crate) value: T,
    document: Option<OrderedJson>,
}

impl<T> From<T> for Verbatim<T> {
    fn from(value: T) -> Self {
        Self { value, document: None }
    }
}

impl<T: Serialize> Serialize for Verbatim<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.document {
            Some(document) => document.serialize(serializer),
            None => self.value.serialize(serializer),
        }
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Verbatim<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = Box::<RawValue>::deserialize(deserializer)?;
        let read = || Ok(Self { value: serde_json::from_str(raw.get())?, document: serde_json::from_str(raw.get())? });
        read().map_err(|cause: serde_json::Error| D::Error::custom(cause))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unknown_keys_and_their_order_survive() {
        #[derive(Serialize, Deserialize)]
        struct Known {
            b: u8,
        }
        let json = r#"{"z":[1,null],"b":2,"a":{"y":true,"x":"t"}}"#;
        let read: Verbatim<Known> = serde_json::from_str(json).unwrap();
        assert_eq!((read.value.b, serde_json::to_string(&read).unwrap().as_str()), (2, json));
    }
}
