//! `certs csr`.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::renew::{key_choice, what_is_left};
use super::target::{PkiLocation, TreeFlags};
use crate::backends::pki::disk::LocalDisk;
use crate::backends::pki::{fresh, map_in_parallel};
use crate::certs::credential::Credential;
use crate::certs::disk::{Depth, Disk, File};
use crate::certs::issue::Identity;
use crate::certs::key::KeyAlgorithm;
use crate::certs::layout::{Ca, Leaf, Selection};
use crate::certs::renewal::{SkipCode, SkippedCertificate, new_key};
use crate::ops::BlockedBy;
use crate::ops::Cluster;
use crate::support::files::Access;
use crate::support::text::list;
use crate::{Error, ErrorKind, Result};

pub(crate) struct CsrOptions {
    pub(crate) location: PkiLocation,
    pub(crate) names: Vec<String>,
    pub(crate) out_dir: PathBuf,
    pub(crate) key_algorithm: Option<KeyAlgorithm>,
    pub(crate) reuse_key: bool,
    pub(crate) dry_run: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CsrReport {
    pub(crate) dry_run: bool,
    #[serde(serialize_with = "super::lossy")]
    pub(crate) out_dir: PathBuf,
    pub(crate) requests: Vec<SigningRequest>,
    pub(crate) skipped: Vec<SkippedCertificate>,
    #[serde(skip_serializing)]
    pub(crate) error: Option<Error>,
    #[serde(skip)]
    pub(crate) flags: TreeFlags,
    /// One of them refers to a file outside the tree, which an import changes only for a leaf that it names.
    #[serde(skip)]
    pub(crate) import_needs_names: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SigningRequest {
    pub(crate) name: Leaf,
    pub(crate) ca_name: Ca,
    #[serde(serialize_with = "super::lossy")]
    pub(crate) csr: PathBuf,
    #[serde(serialize_with = "super::lossy")]
    key: PathBuf,
}

impl Cluster {
    /// Writes a key and a signing request for each leaf, and leaves the tree alone.
    pub(crate) fn request_certificates(&self, options: &CsrOptions) -> Result<CsrReport> {
        let op = self.begin("certs csr", BlockedBy::Nothing, Duration::ZERO);
        let selection = Selection::parse(&options.names)?;
        let target = self.pki_target(&options.location)?;
        let choice = key_choice(options.reuse_key, options.key_algorithm, target.config.algorithm)?;
        let tree = target.observe(Depth::Full)?;
        let (mut requests, mut jobs, mut skipped, mut left) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for leaf in tree.selected(&selection) {
            let credential = tree.credential(leaf).map_err(|fault| fault.error());
            match credential.and_then(|credential| Ok((credential, choice.for_credential(credential)?))) {
                Ok(job) => {
                    let [csr, key] =
                        ["csr", "key"].map(|extension| options.out_dir.join(format!("{leaf}.{extension}")));
                    requests.push(SigningRequest { name: leaf, ca_name: leaf.ca(), csr, key });
                    jobs.push(job);
                }
                Err(error) if selection.names(leaf) => return Err(error.about(format_args!("cannot request {leaf}"))),
                Err(error) => {
                    let code = match error.kind() {
                        ErrorKind::NotFound => SkipCode::Missing,
                        ErrorKind::Refused => SkipCode::Refused,
                        _ => SkipCode::Unreadable,
                    };
                    skipped.push(SkippedCertificate::new(leaf, code, error.message()));
                    left.extend((code != SkipCode::Missing).then_some((leaf, error)));
                }
            }
        }
        let paths: Vec<_> = requests.iter().flat_map(|request| [request.key.clone(), request.csr.clone()]).collect();
        if !options.dry_run {
            fresh::clean_up(&options.out_dir)?;
        }
        fresh::check_free(&options.out_dir, &paths)?;
        let (dry_run, out_dir, error) = (options.dry_run, options.out_dir.clone(), what_is_left(&left, "requested"));
        let real_folders = tree.folders.resolved(&LocalDisk);
        let mut references = jobs.iter().flat_map(|(credential, _)| credential.references());
        let import_needs_names = references.any(|path| !real_folders.holds(&LocalDisk.resolve(path)));
        let report = CsrReport { dry_run, out_dir, requests, skipped, error, flags: target.flags, import_needs_names };
        if dry_run || jobs.is_empty() {
            return Ok(report);
        }

        let made = map_in_parallel(&jobs, |(credential, algorithm)| key_and_request(credential, *algorithm));
        let files = made.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten();
        let files: Vec<_> = paths.into_iter().zip(files).collect();
        op.step("writing the keys and signing requests", || fresh::write(&options.out_dir, 0o700, &files))?;
        let names = list(report.requests.iter().map(|request| request.name));
        let summary = format!("wrote signing requests for {names} in {}", options.out_dir.display());
        op.finish(summary, report.error.clone().map_or(Ok(()), Err)).map(|_| report)
    }
}

fn key_and_request(credential: &Credential, algorithm: Option<KeyAlgorithm>) -> Result<[File; 2]> {
    let new = new_key(credential, algorithm)?;
    let key =
        new.as_ref().or(credential.key.matching()).ok_or_else(|| Error::failed("there is no key to sign with"))?;
    let request = Identity::of(credential.certificate())?.request(key)?;
    Ok([key.pem(), &request].map(|text| File { bytes: text.into(), access: Access::PRIVATE }))
}
