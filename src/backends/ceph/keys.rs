//! Replacing a cephx key. Keys travel on standard input and output, never as arguments.

use std::collections::BTreeMap;
use std::fmt::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;

use super::program::Program;
use crate::{Error, Result};

const EINVAL: i32 = 22;
/// A secret starts with its type and its time of creation, which nothing checks; the length of the key follows.
const AES: [u8; 2] = [1, 0];
const HEADER_LENGTH: usize = 12;
const SECRET_LENGTH: usize = HEADER_LENGTH + 16;

#[derive(Deserialize)]
struct Entity {
    key: String,
    caps: BTreeMap<String, String>,
}

pub(super) fn rotate(program: &Program<'_>, name: &str) -> Result<()> {
    let reply = program.change(&["auth", "rotate", name], b"")?;
    if !reply.exited(EINVAL) {
        return reply.applied();
    }
    // This release has no `auth rotate`.
    let entities: Vec<Entity> = program.read(&["auth", "get", name])?;
    let entity = entities.first().ok_or_else(|| Error::failed(format!("Ceph has no key for {name}")))?;
    let mut keyring = format!("[{name}]\n\tkey = {}\n", new_secret_like(&entity.key)?);
    for (service, caps) in &entity.caps {
        // Writing to a string cannot fail.
        let _ = writeln!(keyring, "\tcaps {service} = \"{}\"", caps.replace('\\', r"\\").replace('"', "\\\""));
    }
    program.change(&["auth", "import", "-i", "-"], keyring.as_bytes())?.applied()
}

fn new_secret_like(old: &str) -> Result<String> {
    let secret = STANDARD.decode(old).ok().filter(|secret| secret.starts_with(&AES) && secret.len() == SECRET_LENGTH);
    let mut secret =
        secret.ok_or_else(|| Error::failed("its key is of a type that only `ceph auth rotate` can make"))?;
    aws_lc_rs::rand::fill(&mut secret[HEADER_LENGTH..])
        .map_err(|_| Error::failed("there is no source of randomness"))?;
    Ok(STANDARD.encode(secret))
}
