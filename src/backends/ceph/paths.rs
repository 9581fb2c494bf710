//! The paths of a connection. Later commands run in other folders and under cron, so none may be relative.

use std::path::{Path, PathBuf};

use crate::storage::CephConnection;
use crate::{Error, Result};

pub(crate) fn make_absolute(mut connection: CephConnection) -> Result<CephConnection> {
    let is_wrapped = !connection.command.is_empty();
    let absolute = |path: PathBuf| {
        // A wrapper may look at a file system of its own.
        if is_wrapped && !path.exists() {
            return Ok(path);
        }
        std::path::absolute(&path).map_err(|cause| Error::io("find", &path, cause))
    };
    for word in connection.command.iter_mut().filter(|word| word.contains('/') && Path::new(word).is_file()) {
        *word = absolute(word.as_str().into())?.to_string_lossy().into_owned();
    }
    connection.conf = connection.conf.map(absolute).transpose()?;
    connection.keyring = connection.keyring.map(absolute).transpose()?;
    Ok(connection)
}
