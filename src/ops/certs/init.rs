//! `certs init`, and the sample PKI of `demo`.

use std::net::IpAddr;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::site::{PkiLocation, Site};
use crate::Result;
use crate::backends::pki::{fresh, parallel};
use crate::certs::init::Blueprint;
use crate::certs::key::{Encoding, KeyAlgorithm, PrivateKey};
use crate::certs::layout::Leaf;
use crate::certs::san::San;
use crate::ops::Cluster;
use crate::state::history::Outcome;
use crate::support::duration::DAY;

pub(crate) struct InitOptions {
    pub(crate) location: PkiLocation,
    pub(crate) node_name: Option<String>,
    pub(crate) advertise_address: Option<IpAddr>,
    pub(crate) sans: Vec<San>,
    pub(crate) server: Option<String>,
    pub(crate) key_algorithm: Option<KeyAlgorithm>,
    pub(crate) dry_run: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct InitReport {
    pub(crate) dry_run: bool,
    #[serde(serialize_with = "super::lossy")]
    pub(crate) cert_dir: PathBuf,
    #[serde(serialize_with = "super::lossy")]
    pub(crate) kubeconfig_dir: PathBuf,
    pub(crate) server: String,
    pub(crate) key_algorithm: &'static str,
    pub(crate) files: Vec<String>,
}

impl Cluster {
    /// Makes a new PKI with its kubeconfigs and service-account keys. It overwrites nothing.
    pub(crate) fn init_certificates(&self, options: &InitOptions) -> Result<InitReport> {
        let site = self.site(&options.location)?;
        let mut config = site.config.clone();
        config.api_server_sans.extend(options.sans.iter().cloned());
        config.advertise_address = options.advertise_address.or(config.advertise_address);
        let algorithm = options.key_algorithm.or(config.algorithm).unwrap_or(KeyAlgorithm::Rsa2048);
        let node = options.node_name.clone().or_else(|| config.node_name.clone());
        let node = node.unwrap_or_else(|| rustix::system::uname().nodename().to_string_lossy().into_owned());
        let blueprint = Blueprint::new(site.folders.clone(), config, &node, options.server.as_deref())?;
        fresh::check_free(&site.folders.certificates, &blueprint.paths())?;
        if !options.dry_run {
            self.write_pki(&site, &blueprint, algorithm)?;
            self.record("certs init", format!("made a PKI in {}", site.folders.certificates.display()), Outcome::Done);
        }
        Ok(InitReport {
            dry_run: options.dry_run,
            cert_dir: site.folders.certificates,
            kubeconfig_dir: site.folders.kubeconfigs,
            key_algorithm: algorithm.name(),
            files: blueprint.paths().iter().map(|path| path.display().to_string()).collect(),
            server: blueprint.server,
        })
    }

    /// A real PKI, quick to make, whose API server certificate has 12 days left.
    pub(crate) fn write_sample_pki(&self, cert_dir: &Path) -> Result<()> {
        let site = self.site(&PkiLocation { cert_dir: Some(cert_dir.into()), ..PkiLocation::default() })?;
        // A reserved name, so that the sample's kubeconfigs lead to no real cluster.
        let server = Some("https://demo.invalid:6443");
        let mut blueprint = Blueprint::new(site.folders.clone(), site.config.clone(), "cp1", server)?;
        blueprint.validities.insert(Leaf::ApiServer, DAY * 12 + DAY / 2);
        self.write_pki(&site, &blueprint, KeyAlgorithm::EcdsaP256)
    }

    fn write_pki(&self, site: &Site, blueprint: &Blueprint, algorithm: KeyAlgorithm) -> Result<()> {
        let wanted = vec![algorithm; blueprint.keys_needed()];
        let keys = parallel::map(&wanted, |algorithm| PrivateKey::generate(*algorithm, Encoding::Traditional));
        let files = blueprint.build(keys.into_iter().collect::<Result<_>>()?, self.clock.now())?;
        fresh::write(&site.folders.certificates, 0o755, &files)
    }
}
