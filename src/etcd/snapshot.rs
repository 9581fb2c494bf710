//! A snapshot: etcd's database file, with the SHA-256 of that after it.

use aws_lc_rs::digest::{Context, SHA256, SHA256_OUTPUT_LEN};
use serde::{Deserialize, Serialize};

use crate::support::url::host_of;

/// A database is a whole number of these.
const SECTOR: u64 = 512;

/// One that was read from end to end, and found whole.
#[derive(Clone, Debug)]
pub(crate) struct Snapshot {
    pub(crate) file: Checksum,
    pub(crate) contents: Contents,
}

/// Of a whole file, as `sha256sum` has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Checksum {
    pub(crate) bytes: u64,
    pub(crate) sha256: String,
}

/// What a database says of itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Contents {
    /// That of its last write which no compaction has dropped, as etcdutl gives it.
    pub(crate) revision: u64,
    pub(crate) compacted_to: u64,
    /// The last entry of the raft log that it has applied.
    pub(crate) applied_index: u64,
    /// Those that exist at that revision.
    pub(crate) keys: u64,
    /// The UID of `kube-system`. `None` also where namespaces are stored encrypted.
    pub(crate) kubernetes_id: Option<String>,
    /// The ConfigMap that holds the cluster's CA, as it is stored.
    pub(crate) root_ca: Option<String>,
    pub(crate) members: Vec<Peer>,
}

/// A member, as the others know it. In a database of etcd 3.5, one that was added later stays as it was added: with no
/// name and no client URL, and perhaps as a learner.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Peer {
    pub(crate) name: String,
    #[serde(rename = "peerURLs")]
    pub(crate) peer_urls: Vec<String>,
    #[serde(rename = "clientURLs")]
    pub(crate) client_urls: Vec<String>,
    #[serde(rename = "isLearner")]
    pub(crate) learner: bool,
}

impl Peer {
    pub(crate) fn address(&self) -> Option<String> {
        host_of(self.peer_urls.first()?)
    }

    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        (!self.name.is_empty() && self.name == other.name) || self.shares_an_address_with(other)
    }

    pub(crate) fn shares_an_address_with(&self, other: &Self) -> bool {
        self.peer_urls.iter().any(|url| other.peer_urls.contains(url))
    }

    /// Where none is stored, at etcd's usual port.
    pub(crate) fn likely_client_urls(self) -> Vec<String> {
        let beside = self.peer_urls.iter().filter_map(|url| Some(format!("{}:2379", url.strip_suffix(":2380")?)));
        if self.client_urls.is_empty() { beside.collect() } else { self.client_urls }
    }
}

/// Takes a file in pieces of any size, and hashes it once for both its own checksum and etcd's.
pub(crate) struct Hasher {
    before_tail: Context,
    tail: Vec<u8>,
    bytes: u64,
}

impl Hasher {
    pub(crate) fn new() -> Self {
        Self { before_tail: Context::new(&SHA256), tail: Vec::new(), bytes: 0 }
    }

    pub(crate) fn update(&mut self, piece: &[u8]) {
        self.bytes += piece.len() as u64;
        let leaving = (self.tail.len() + piece.len()).saturating_sub(SHA256_OUTPUT_LEN);
        let from_tail = leaving.min(self.tail.len());
        let (from_piece, rest) = piece.split_at(leaving - from_tail);
        self.before_tail.update(self.tail.drain(..from_tail).as_slice());
        self.before_tail.update(from_piece);
        self.tail.extend(rest);
    }

    pub(crate) fn checksum(&self) -> Checksum {
        let mut whole = self.before_tail.clone();
        whole.update(&self.tail);
        Checksum { bytes: self.bytes, sha256: hex::encode(whole.finish()) }
    }

    /// Why what came is no whole snapshot.
    pub(crate) fn damage(&self) -> Option<&'static str> {
        match self.bytes % SECTOR {
            _ if self.bytes == 0 => Some("it is empty"),
            0 => Some("it has no hash at its end, so it is cut short, or a copy of member/snap/db and no snapshot"),
            rest if rest != SHA256_OUTPUT_LEN as u64 => Some("it is cut short, or no snapshot: none has its size"),
            _ if self.before_tail.clone().finish().as_ref() != self.tail => Some("it does not match its own hash"),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use aws_lc_rs::digest::digest;

    use super::*;

    fn snapshot() -> Vec<u8> {
        let mut bytes: Vec<_> = (0..2048_u32).map(|number| (number % 251) as u8).collect();
        bytes.extend(digest(&SHA256, &bytes).as_ref());
        bytes
    }

    fn hashed(bytes: &[u8], piece: usize) -> Hasher {
        let mut hasher = Hasher::new();
        bytes.chunks(piece).for_each(|piece| hasher.update(piece));
        hasher
    }

    #[test]
    fn both_hashes_are_the_same_however_the_bytes_arrive() {
        let bytes = snapshot();
        let expected = Checksum { bytes: 2080, sha256: hex::encode(digest(&SHA256, &bytes)) };
        for hasher in (1..100).chain([2048, 2080]).map(|piece| hashed(&bytes, piece)) {
            assert_eq!((hasher.damage(), hasher.checksum()), (None, expected.clone()));
        }
    }

    #[test]
    fn a_cut_or_a_flipped_bit_at_any_offset_is_damage() {
        let bytes = snapshot();
        for offset in 0..bytes.len() {
            let mut flipped = bytes.clone();
            flipped[offset] ^= 1 << (offset % 8);
            assert!(hashed(&bytes[..offset], 700).damage().is_some(), "cut at {offset}");
            assert!(hashed(&flipped, 700).damage().is_some(), "flipped at {offset}");
        }
    }
}
