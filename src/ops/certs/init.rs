//! `certs init`, and the sample PKI of `demo`.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::target::PkiLocation;
use crate::Result;
use crate::backends::pki::{fresh, map_in_parallel};
use crate::certs::disk::File;
use crate::certs::init::InitPlan;
use crate::certs::key::{Encoding, KeyAlgorithm, PrivateKey};
use crate::certs::layout::Leaf;
use crate::certs::san::San;
use crate::ops::BlockedBy;
use crate::ops::Cluster;
use crate::support::duration::DAY;

const FOLDER_MODE: u32 = 0o755;

pub(crate) struct InitOptions {
    pub(crate) location: PkiLocation,
    pub(crate) node_name: Option<String>,
    pub(crate) advertise_address: Option<IpAddr>,
    pub(crate) sans: Vec<San>,
    pub(crate) server: Option<String>,
    pub(crate) key_algorithm: Option<KeyAlgorithm>,
    pub(crate) dry_run: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct InitReport {
    pub(crate) dry_run: bool,
    #[serde(serialize_with = "super::lossy")]
    pub(crate) cert_dir: PathBuf,
    #[serde(serialize_with = "super::lossy")]
    pub(crate) kubeconfig_dir: PathBuf,
    pub(crate) server: String,
    pub(crate) key_algorithm: KeyAlgorithm,
    pub(crate) files: Vec<String>,
}

impl Cluster {
    /// Makes a new PKI with its kubeconfigs and service-account keys. It overwrites nothing.
    pub(crate) fn init_certificates(&self, options: &InitOptions) -> Result<InitReport> {
        let op = self.begin("certs init", BlockedBy::Nothing, Duration::ZERO);
        let target = self.pki_target(&options.location)?;
        let mut config = target.config.clone();
        config.api_server_sans.extend(options.sans.iter().cloned());
        config.advertise_address = options.advertise_address.or(config.advertise_address);
        let algorithm = options.key_algorithm.or(config.algorithm).unwrap_or(KeyAlgorithm::Rsa2048);
        let node = options.node_name.clone().or_else(|| config.node_name.clone());
        let node = node.unwrap_or_else(|| rustix::system::uname().nodename().to_string_lossy().into_owned());
        let plan = InitPlan::new(target.folders.clone(), config, &node, options.server.as_deref())?;
        if !options.dry_run {
            fresh::clean_up(&target.folders.certificates)?;
        }
        fresh::check_free(&target.folders.certificates, &plan.paths())?;
        let report = InitReport {
            dry_run: options.dry_run,
            cert_dir: target.folders.certificates.clone(),
            kubeconfig_dir: target.folders.kubeconfigs.clone(),
            key_algorithm: algorithm,
            files: plan.paths().iter().map(|path| path.display().to_string()).collect(),
            server: plan.server.clone(),
        };
        if options.dry_run {
            return Ok(report);
        }

        let (folder, files) = (&report.cert_dir, self.make_pki(&plan, algorithm)?);
        op.step("writing the new PKI", || fresh::write(folder, FOLDER_MODE, &files))?;
        op.finish(format!("made a PKI in {}", folder.display()), Ok(())).map(|_| report)
    }

    /// A real PKI, quick to make, whose API server certificate has 12 days left.
    pub(crate) fn write_sample_pki(&self, cert_dir: &Path) -> Result<()> {
        let target = self.pki_target(&PkiLocation { cert_dir: Some(cert_dir.into()), ..PkiLocation::default() })?;
        // A reserved name, so that the sample's kubeconfigs lead to no real cluster.
        let server = Some("https://demo.invalid:6443");
        let mut plan = InitPlan::new(target.folders.clone(), target.config.clone(), "cp1", server)?;
        plan.validities.insert(Leaf::ApiServer, DAY * 12 + DAY / 2);
        fresh::write(&target.folders.certificates, FOLDER_MODE, &self.make_pki(&plan, KeyAlgorithm::EcdsaP256)?)
    }

    fn make_pki(&self, plan: &InitPlan, algorithm: KeyAlgorithm) -> Result<Vec<(PathBuf, File)>> {
        let wanted = vec![algorithm; plan.keys_needed()];
        let keys = map_in_parallel(&wanted, |algorithm| PrivateKey::generate(*algorithm, Encoding::Traditional));
        plan.build(keys.into_iter().collect::<Result<_>>()?, self.clock.now())
    }
}
