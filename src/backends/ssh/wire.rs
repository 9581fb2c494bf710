//! What the two ends say: one line of JSON for each message.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Error, Result};

/// Tells a node's lines from whatever its shell prints at login.
pub(super) const MARK: &str = "daytwo-frame ";
/// An empty line this often shows the node that its caller is still there.
pub(super) const HEARTBEAT: Duration = Duration::from_secs(2);
/// sshd may take hours to notice a cut cable, and the node must not hold its locks that long.
pub(super) const LONGEST_SILENCE: Duration = Duration::from_secs(30);

/// Something that a node can be asked. A node refuses a call with a field that it does not know.
pub(crate) trait Call: Serialize + DeserializeOwned {
    const NAME: &'static str;
    type Answer: Serialize + DeserializeOwned;
}

/// `call!(Survey, "certs.survey" => NodeSurvey)`.
macro_rules! call {
    ($call:ty, $name:literal => $answer:ty) => {
        impl $crate::backends::ssh::Call for $call {
            const NAME: &'static str = $name;
            type Answer = $answer;
        }
    };
}
pub(crate) use call;

/// A piece of a file, in base64.
pub(crate) struct Blob(pub(crate) Vec<u8>);

impl Blob {
    /// What fits a call or an answer with room to spare.
    pub(crate) const SIZE: usize = 512 << 10;
}

impl Serialize for Blob {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Blob {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        STANDARD.decode(String::deserialize(deserializer)?).map(Self).map_err(de::Error::custom)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Envelope<T> {
    pub(super) call: String,
    pub(super) with: T,
}

/// A line from a node.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Frame<T> {
    /// It has no copy of this build.
    Send,
    Ready,
    Step(String),
    Warning(String),
    Answer(T),
    Error(Error),
}

impl<T: DeserializeOwned> Frame<T> {
    /// `None` for a line that is no frame.
    pub(crate) fn parse(line: &[u8]) -> Option<Result<Self>> {
        let frame = serde_json::from_slice(line.strip_prefix(MARK.as_bytes())?);
        // The parser's error would quote what the node sent, at any length.
        Some(frame.map_err(|cause| Error::failed(format!("its answer cannot be read at byte {}", cause.column()))))
    }
}

pub(super) fn encode(message: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(message);
    json.map(|json| json + "\n").map_err(|cause| Error::usage(format!("this cannot be sent over ssh: {cause}")))
}
