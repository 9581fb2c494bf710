//! What a machine has.

use std::fmt;
use std::str::FromStr;

use super::terms::{Key, Terms, Value, canonical_architecture};
use crate::support::document;
use crate::{Error, Result};

const KEYS: [Key; 9] = [
    Key::Arch,
    Key::Cores,
    Key::CpuPower,
    Key::Mem,
    Key::RootDisk,
    Key::RootDiskSource,
    Key::Tags,
    Key::VirtType,
    Key::AvailabilityZone,
];

/// Stored as text, such as `arch=amd64 cores=8 mem=32768M`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Hardware(pub(super) Terms);

impl Hardware {
    /// What a cluster reports about a node, if anything.
    pub(crate) fn reported(architecture: Option<&str>, cores: Option<u64>, memory_bytes: Option<u64>) -> Option<Self> {
        // Anything else might not read back from a snapshot.
        let is_word = |name: &&str| !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
        let terms = [
            architecture.filter(is_word).map(|name| (Key::Arch, Value::Word(canonical_architecture(name).into()))),
            cores.map(|cores| (Key::Cores, Value::Count(cores))),
            memory_bytes.map(|bytes| (Key::Mem, Value::Mebibytes(bytes >> 20))),
        ];
        Some(Self(Terms(terms.into_iter().flatten().collect()))).filter(|hardware| !hardware.0.0.is_empty())
    }

    pub(crate) fn zone(&self) -> Option<&str> {
        self.0.word(Key::AvailabilityZone)
    }
}

impl FromStr for Hardware {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Terms::parse(text, &KEYS).map(Self).map_err(|error| error.about("bad hardware"))
    }
}

impl fmt::Display for Hardware {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

document::serialized_as_text!(Hardware);
