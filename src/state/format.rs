//! The bytes of a state file. A later format adds its migration to `decode`.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::State;
use crate::support::document;
use crate::{Error, Result};

const CURRENT: u64 = 1;

/// The `formatVersion` key. It reads only the current version.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Version;

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(CURRENT)
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u64::deserialize(deserializer)? {
            CURRENT => Ok(Self),
            other => Err(serde::de::Error::custom(format!("there is no format version {other}"))),
        }
    }
}

pub(crate) fn encode(state: &State) -> Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec(state)
        .map_err(|cause| Error::failed(format!("cannot encode the state file: {cause}")).caused_by(cause))?;
    bytes.push(b'\n');
    Ok(bytes)
}

pub(crate) fn decode(bytes: &[u8]) -> Result<State> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Header {
        format_version: Option<u64>,
    }

    let text = document::decode(bytes)?;
    if text.trim().is_empty() {
        return Err(Error::failed("it is empty"));
    }
    // Only a file that fails is read twice, to tell a newer or a foreign one from a damaged one.
    serde_json::from_str(&text).map(State::with_settings_shared).map_err(|cause| match serde_json::from_str(&text) {
        Ok(Header { format_version: Some(version) }) if version > CURRENT => {
            Error::failed(format!("it has format version {version}, and this daytwo reads up to {CURRENT}"))
                .with_hint("install a newer daytwo")
        }
        Ok(Header { format_version: None }) => Error::failed("it has no formatVersion, so it is not a state file")
            .with_hint("to load an inventory, run `daytwo --cluster NAME import FILE`"),
        Ok(_) => Error::failed(format!("it is damaged: {cause}")).caused_by(cause),
        // It may be any file at all, so the parser's error, which may quote it, is dropped.
        Err(cause) => Error::failed(format!("it is damaged at line {}, column {}", cause.line(), cause.column())),
    })
}
