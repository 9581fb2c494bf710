//! The sample cluster that `daytwo demo` works on.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Serialize;

use super::Cluster;
use crate::state::settings::Key;
use crate::support::files::{self, Access};
use crate::{Error, Result};

/// Marks a directory as one that the demo made, and may make again.
const MARK: &str = ".daytwo-demo";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Sample {
    pub(crate) state: PathBuf,
    pub(crate) cert_dir: PathBuf,
}

impl Sample {
    /// Writes a real PKI, and a record of nodes and OSDs. It replaces an earlier sample, and nothing else.
    pub(crate) fn make(directory: &Path) -> Result<Self> {
        let (tree, inventory) = (directory.join("kubernetes"), directory.join("inventory.yaml"));
        let sample = Self { state: directory.join("demo.json"), cert_dir: tree.join("pki") };
        let cert_dir = sample.cert_dir.to_str().ok_or_else(|| Error::usage("the directory's name is not UTF-8"))?;
        claim(directory)?;
        let reset = || {
            match fs::remove_dir_all(&tree) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
                _ => files::remove_if_present(&sample.state)?,
            }
            files::replace(&inventory, include_bytes!("inventory.yaml"), Access::PUBLIC)
        };
        reset().map_err(|cause| Error::io("prepare", directory, cause))?;
        let cluster = Cluster::at(&sample.state);
        cluster.write_sample_pki(&sample.cert_dir)?;
        cluster.import(&[inventory], false)?;
        cluster.configure(&Key::CertDir, Some(cert_dir), false)?;
        Ok(sample)
    }
}

fn claim(directory: &Path) -> Result<()> {
    let failed = |cause: io::Error| Error::io("create", directory, cause);
    if directory.join(MARK).is_file() {
        return Ok(());
    }
    files::create_private_directory(directory).map_err(failed)?;
    if fs::read_dir(directory).map_err(failed)?.next().is_some() {
        return Err(Error::refused(format!("{} holds files that the demo did not make", directory.display()))
            .with_hint("name a new or empty directory: `daytwo demo DIR`"));
    }
    files::create(&directory.join(MARK), b"", Access::PUBLIC).map_err(failed)
}
