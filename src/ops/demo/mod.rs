//! The sample cluster that `daytwo demo` works on.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Cluster;
use crate::backends::demo;
use crate::state::settings::Key;
use crate::support::files::{self, Access};
use crate::{Error, Result};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Sample {
    pub(crate) state: PathBuf,
    pub(crate) cert_dir: PathBuf,
}

impl Sample {
    /// Writes a real PKI, and a state file with nodes and OSDs. It replaces an earlier sample, and nothing else.
    pub(crate) fn make(directory: &Path) -> Result<Self> {
        let (tree, inventory) = (directory.join("kubernetes"), directory.join("inventory.yaml"));
        let sample = Self { state: directory.join("demo.json"), cert_dir: tree.join("pki") };
        let cert_dir = sample.cert_dir.to_str().ok_or_else(|| Error::usage("the directory's name is not UTF-8"))?;
        demo::claim(directory)?;
        demo::remove_sample(&tree, &sample.state)
            .and_then(|()| files::replace(&inventory, include_bytes!("inventory.yaml"), Access::PUBLIC))
            .map_err(|cause| Error::io("prepare", directory, cause))?;
        let cluster = Cluster::at(&sample.state);
        cluster.write_sample_pki(&sample.cert_dir)?;
        cluster.import(&[inventory], false)?;
        cluster.configure(&Key::CertDir, Some(cert_dir), false)?;
        Ok(sample)
    }
}
