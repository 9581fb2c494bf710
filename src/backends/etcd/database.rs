//! What is in a file of etcd's: a snapshot, or a member's own database.

use std::collections::HashSet;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read};

use prost::Message;

use super::bolt::{Bolt, damaged};
use crate::etcd::snapshot::{Contents, Hasher, Peer};
use crate::etcd::stored::{KUBE_SYSTEM, ROOT_CA, uid_in};

/// A revision is two numbers of 8 bytes with a byte between them. One more after them marks a deletion.
const REVISION_LENGTH: usize = 17;

/// One write, without its value, which is then not copied.
#[derive(Message)]
struct Key {
    #[prost(bytes, tag = 1)]
    key: Vec<u8>,
}

#[derive(Message)]
struct Value {
    #[prost(bytes, tag = 5)]
    value: Vec<u8>,
}

/// Fails at once for a file of any other kind.
pub(super) fn check_is_database(file: &File) -> io::Result<()> {
    Bolt::open(file).map(drop)
}

pub(super) fn read_contents(file: &File) -> io::Result<Contents> {
    let (bolt, mut contents) = (Bolt::open(file)?, Contents::default());
    // Only their hashes, so that a million keys take some 20 MB.
    let (mut keys, hasher) = (HashSet::new(), RandomState::new());
    bolt.read_bucket("key", &mut |revision, write| {
        contents.revision = number_in(revision)?;
        let Key { key } = Key::decode(write).map_err(|_| damaged())?;
        let value = || Value::decode(write).map(|it| it.value).map_err(|_| damaged());
        // A restore leaves an empty entry at the revision that it raises to.
        match revision.len() > REVISION_LENGTH || key.is_empty() {
            true => keys.remove(&hasher.hash_one(&key)),
            false => keys.insert(hasher.hash_one(&key)),
        };
        if key == KUBE_SYSTEM.as_bytes() {
            contents.kubernetes_id = uid_in(&value()?);
        } else if key == ROOT_CA.as_bytes() {
            let text = String::from_utf8_lossy(&value()?).replace(r"\n", "\n");
            contents.root_ca = Some(text).filter(|text| text.contains("CERTIFICATE"));
        }
        Ok(())
    })?;
    bolt.read_bucket("meta", &mut |key, value| {
        match key {
            b"consistent_index" => contents.applied_index = number_in(value)?,
            b"finishedCompactRev" => contents.compacted_to = number_in(value)?,
            _ => {}
        }
        Ok(())
    })?;
    bolt.read_bucket("members", &mut |_, member| {
        // A promotion may never have been stored.
        contents.members.push(Peer { learner: false, ..serde_json::from_slice(member).map_err(|_| damaged())? });
        Ok(())
    })?;
    Ok(Contents { keys: keys.len() as u64, ..contents })
}

/// Reads a file to its end, and tells `advance` the size of each piece.
pub(super) fn hash(mut file: &File, mut advance: impl FnMut(u64)) -> io::Result<Hasher> {
    let (mut hasher, mut piece) = (Hasher::new(), vec![0; 256 << 10]);
    while let read @ 1.. = file.read(&mut piece)? {
        hasher.update(piece.split_at(read).0);
        advance(read as u64);
    }
    Ok(hasher)
}

fn number_in(bytes: &[u8]) -> io::Result<u64> {
    bytes.first_chunk().copied().map(u64::from_be_bytes).ok_or_else(damaged)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use proptest::prelude::*;

    use super::*;

    const SNAPSHOT: &[u8] = include_bytes!("../../../tests/fixtures/etcd/backup-v1/snapshot.db");

    fn contents_of(bytes: &[u8]) -> io::Result<Contents> {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(bytes).unwrap();
        read_contents(&file)
    }

    #[test]
    fn keys_that_were_overwritten_count_once_and_deleted_ones_not_at_all() {
        let contents = contents_of(SNAPSHOT).unwrap();
        assert_eq!((contents.revision, contents.keys, contents.kubernetes_id.as_deref()), (65, 50, Some("first")));
        let mut members: Vec<_> = contents.members.iter().map(|member| &member.name).collect();
        members.sort();
        assert_eq!(members, ["cp1", "cp2", "cp3"]);
    }

    proptest! {
        #![proptest_config(crate::support::seeded(2000))]

        /// Most of a page is values, so the changes go to where its offsets are.
        #[test]
        fn no_damage_makes_the_reader_panic_or_run_on(
            changes in prop::collection::vec((0..SNAPSHOT.len() / 4096, 0..96_usize, any::<u8>()), 1..6),
        ) {
            let mut bytes = SNAPSHOT.to_vec();
            changes.into_iter().for_each(|(page, offset, byte)| bytes[page * 4096 + offset] = byte);
            prop_assert!(contents_of(&bytes).ok().is_none_or(|contents| contents.keys <= 100));
        }
    }
}
