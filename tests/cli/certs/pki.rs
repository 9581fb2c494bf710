//! A tree in a sandbox, and ways to read and forge its certificates that do not go through daytwo.

// The live tests use their own part of this.
#![allow(dead_code)]

use std::collections::BTreeMap;
use std::fs;
use std::ops::Deref;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rcgen::{
    BasicConstraints, CertificateParams, DistinguishedName, DnType, IsCa, Issuer, KeyPair, PublicKeyData, SanType,
};
use serde_json::Value;
use time::{Duration, OffsetDateTime};
use x509_parser::prelude::{FromDer, X509Certificate};

use crate::common::Sandbox;

pub const LEAVES: [&str; 11] = [
    "admin.conf",
    "apiserver",
    "apiserver-etcd-client",
    "apiserver-kubelet-client",
    "controller-manager.conf",
    "etcd-healthcheck-client",
    "etcd-peer",
    "etcd-server",
    "front-proxy-client",
    "scheduler.conf",
    "super-admin.conf",
];

/// A sandbox whose folder `k` stands for /etc/kubernetes.
pub struct Pki(Sandbox);

impl Deref for Pki {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Pki {
    pub fn empty() -> Self {
        let sandbox = Sandbox::new();
        let cert_dir = sandbox.path("k/pki");
        Self(sandbox.with_env("DAYTWO_CERT_DIR", cert_dir))
    }

    pub fn new() -> Self {
        let pki = Self::empty();
        pki.ok("certs init --node-name cp1 --key-algorithm ECDSA-P256");
        pki
    }

    /// Only `--cert-dir` finds it.
    pub fn without_default(self) -> Self {
        let nowhere = self.path("nowhere/pki");
        Self(self.0.with_env("DAYTWO_CERT_DIR", nowhere))
    }

    pub fn remove(&self, files: &str) {
        files.split(' ').for_each(|file| fs::remove_file(self.path("k").join(file)).unwrap());
    }

    pub fn copy_from(&self, other: &Self, files: &str) {
        files.split(' ').map(|file| format!("k/{file}")).for_each(|file| drop(self.write(&file, other.read(&file))));
    }

    pub fn mode(&self, path: &str) -> u32 {
        self.path(path).metadata().unwrap().permissions().mode() & 0o7777
    }

    /// Every file under `folder` with its bytes, except those in `.daytwo`.
    pub fn files(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let root = self.path(folder);
        let entries = walkdir::WalkDir::new(&root).into_iter().filter_entry(|entry| entry.file_name() != ".daytwo");
        let paths = entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
        paths.map(|path| (path.strip_prefix(&root).unwrap().into(), fs::read(&path).unwrap())).collect()
    }

    /// The decoded value of `field` in a kubeconfig that has one user.
    pub fn embedded(&self, kubeconfig: &str, field: &str) -> String {
        let text = self.read(kubeconfig);
        let value = text.lines().find_map(|line| line.trim().strip_prefix(&format!("{field}: "))).unwrap();
        String::from_utf8(STANDARD.decode(value).unwrap()).unwrap()
    }

    /// Replaces the line of `field` in a kubeconfig.
    pub fn rewrite(&self, kubeconfig: &str, field: &str, line: &str) {
        let text = self.read(kubeconfig);
        let old = text.lines().map(str::trim).find(|old| old.starts_with(field)).unwrap();
        self.write(kubeconfig, text.replace(old, line));
    }

    /// A leaf's certificate and key, as PEM.
    pub fn pair(&self, name: &str) -> (String, String) {
        if name.ends_with(".conf") {
            let field = |field| self.embedded(&format!("k/{name}"), field);
            return (field("client-certificate-data"), field("client-key-data"));
        }
        let stem = name.strip_prefix("etcd-").map_or(name.into(), |stem| format!("etcd/{stem}"));
        (self.read(&format!("k/pki/{stem}.crt")), self.read(&format!("k/pki/{stem}.key")))
    }

    #[track_caller]
    pub fn assert_pairs_match(&self, context: &str) {
        for name in LEAVES {
            let (certificate, key) = self.pair(name);
            let public = inspect(&certificate, |parsed| parsed.public_key().raw.to_vec());
            assert_eq!(public, KeyPair::from_pem(&key).unwrap().subject_public_key_info(), "{name}, {context}");
        }
    }

    /// The cluster CA, for signing what a test needs.
    pub fn ca(&self) -> Issuer<'static, KeyPair> {
        Issuer::new(authority("kubernetes"), KeyPair::from_pem(&self.read("k/pki/ca.key")).unwrap())
    }

    /// Puts a certificate of the cluster CA, and its PKCS#8 key, in the API server's place.
    pub fn forge_apiserver(&self, params: &CertificateParams, key: &KeyPair) {
        self.write("k/pki/apiserver.crt", params.signed_by(key, &self.ca()).unwrap().pem());
        self.write("k/pki/apiserver.key", key.serialize_pem());
    }

    pub fn apiserver_ends_in(&self, days: i64) {
        self.forge_apiserver(&server("kube-apiserver", days), &KeyPair::generate().unwrap());
    }
}

/// With the address by which the tree's kubeconfigs connect.
pub fn server(common_name: &str, days: i64) -> CertificateParams {
    let mut params = params(common_name, days);
    params.subject_alt_names = vec![SanType::IpAddress([127, 0, 0, 1].into())];
    params
}

/// Valid from 400 days ago until `days` from now.
pub fn params(common_name: &str, days: i64) -> CertificateParams {
    let mut params = CertificateParams::default();
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CommonName, common_name);
    params.not_before = OffsetDateTime::now_utc() - Duration::days(400);
    params.not_after = OffsetDateTime::now_utc() + Duration::days(days);
    params
}

pub fn authority(common_name: &str) -> CertificateParams {
    let mut params = params(common_name, 3000);
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params
}

pub fn inspect<T>(certificate: &str, look: impl FnOnce(&X509Certificate<'_>) -> T) -> T {
    look(&X509Certificate::from_der(pem::parse(certificate).unwrap().contents()).unwrap().1)
}

pub fn days_left(certificate: &str) -> i64 {
    let left = inspect(certificate, |parsed| parsed.validity().not_after.to_datetime()) - OffsetDateTime::now_utc();
    (left + Duration::hours(1)).whole_days()
}

pub fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item.get("name").unwrap_or(item).as_str().unwrap()).collect()
}

/// A check's entry, from whichever list holds it.
pub fn entry<'a>(report: &'a Value, name: &str) -> &'a Value {
    let lists =
        ["certificates", "certificateAuthorities", "otherCertificates"].map(|list| report[list].as_array().unwrap());
    lists.into_iter().flatten().find(|entry| entry["name"] == name).unwrap_or_else(|| panic!("no {name} in {report}"))
}

pub fn codes<'a>(report: &'a Value, name: &str) -> Vec<&'a str> {
    entry(report, name)["problems"]
        .as_array()
        .unwrap()
        .iter()
        .map(|problem| problem["code"].as_str().unwrap())
        .collect()
}

pub fn copy_folder(from: &Path, to: &Path) {
    for entry in walkdir::WalkDir::new(from) {
        let entry = entry.unwrap();
        let target = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() { fs::create_dir_all(target) } else { fs::copy(entry.path(), target).map(drop) }
            .unwrap();
    }
}
