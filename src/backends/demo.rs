//! The directory that `daytwo demo` writes its sample into.

use std::path::Path;
use std::{fs, io};

use crate::support::files::{self, Access};
use crate::{Error, Result};

/// Marks a directory as one that the demo created, and may overwrite.
const MARKER: &str = ".daytwo-demo";

/// Creates `directory`, or takes an empty one or an earlier demo's. Any other is refused.
pub(crate) fn claim(directory: &Path) -> Result<()> {
    let failed = |cause: io::Error| Error::io("create", directory, cause);
    if directory.join(MARKER).is_file() {
        return Ok(());
    }
    files::create_private_directory(directory).map_err(failed)?;
    if fs::read_dir(directory).map_err(failed)?.next().is_some() {
        return Err(Error::refused(format!("{} holds files that the demo did not create", directory.display()))
            .with_hint("name a new or empty directory: `daytwo demo DIR`"));
    }
    files::create(&directory.join(MARKER), b"", Access::PUBLIC).map_err(failed)
}

/// Removes the PKI tree and the state file of an earlier demo, if there was one.
pub(crate) fn remove_sample(tree: &Path, state_file: &Path) -> io::Result<()> {
    match fs::remove_dir_all(tree) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause),
        _ => files::remove_if_present(state_file),
    }
}
