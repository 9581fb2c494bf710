//! Tests of the domain, on a tree held in memory.

mod checking;
mod editing;
mod extending;
mod parsing;
mod reissuing;
mod rotating;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::check::{ExpiryPolicy, Findings};
use super::config::KubeadmConfig;
use super::disk::{Depth, Disk, Fault, File};
use super::init::InitPlan;
use super::key::{Encoding, KeyAlgorithm, PrivateKey};
use super::layout::{Folders, Selection};
use super::renewal::Request;
use super::tree::Tree;
use crate::Error;
use crate::support::files::Access;
use crate::support::timestamp::Timestamp;

fn now() -> Timestamp {
    Timestamp::from_unix(1_800_000_000)
}

fn key() -> PrivateKey {
    PrivateKey::generate(KeyAlgorithm::EcdsaP256, Encoding::Traditional).unwrap()
}

fn folders() -> Folders {
    Folders { certificates: "/k/pki".into(), kubeconfigs: "/k".into() }
}

fn request(names: &str) -> Request {
    Request::of(Selection::parse(&[names.into()]).unwrap())
}

#[derive(Clone)]
struct Memory(BTreeMap<PathBuf, Result<File, Fault>>);

impl Memory {
    fn with_pki() -> Self {
        let plan = InitPlan::new(folders(), KubeadmConfig::default(), "cp1", None).unwrap();
        let files = plan.build((0..plan.keys_needed()).map(|_| key()).collect(), now()).unwrap();
        Self(files.into_iter().map(|(path, file)| (path, Ok(file))).collect())
    }

    fn bytes(&self, path: &str) -> Vec<u8> {
        self.read(Path::new(path)).unwrap().bytes
    }

    fn put(&mut self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.0.insert(path.into(), Ok(File { bytes: bytes.into(), access: Access::PRIVATE }));
    }

    fn forbid(&mut self, path: &str) {
        self.0.insert(path.into(), Err(Fault::Forbidden(Error::failed(format!("cannot read {path}")))));
    }

    fn tree(&self) -> Tree {
        Tree::observe(self, &folders(), false, Depth::Full).unwrap()
    }

    fn check(&self, now: Timestamp) -> Findings {
        let policy = ExpiryPolicy { now, warn: ExpiryPolicy::WARN, critical: ExpiryPolicy::CRITICAL };
        Findings::of(&self.tree(), self, &KubeadmConfig::default(), policy)
    }

    fn renew(&mut self, request: &Request, at: Timestamp) {
        for job in request.plan(&self.tree(), self, at).unwrap().jobs {
            for file in job.run(self).unwrap().files {
                self.0.insert(file.path, Ok(file.new.unwrap()));
            }
        }
    }
}

impl Disk for Memory {
    fn read(&self, path: &Path) -> Result<File, Fault> {
        self.0.get(path).cloned().unwrap_or_else(|| Err(Fault::absent(format!("{} does not exist", path.display()))))
    }

    fn exists(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    fn files_in(&self, folder: &Path) -> Result<Vec<PathBuf>, crate::Error> {
        Ok(self.0.keys().filter(|path| path.parent() == Some(folder)).cloned().collect())
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        path.into()
    }
}
