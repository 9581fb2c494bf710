//! Tells what certificates a file of unknown kind holds.

use std::path::{Path, PathBuf};

use super::certificate::Certificate;
use super::kubeconfig::{Kubeconfig, Source};
use super::{der, pem};
use crate::Error;

#[derive(Default)]
pub(crate) struct Contents {
    pub(crate) certificates: Vec<Certificate>,
    /// The first thing wrong with a file that is meant to hold certificates.
    pub(crate) error: Option<Error>,
    /// Certificate files that a kubeconfig names, as written.
    pub(crate) references: Vec<PathBuf>,
}

/// Whether a failure to read it is worth a row.
pub(crate) fn is_named_like_certificates(path: &Path) -> bool {
    let is_key = path.file_stem().is_some_and(|stem| stem.to_string_lossy().to_lowercase().ends_with("key"));
    has_extension(path, &["crt", "cer", "cert", "kubeconfig"]) || (has_extension(path, &["pem", "der"]) && !is_key)
}

pub(crate) fn examine(path: &Path, bytes: &[u8]) -> Contents {
    let mut contents = Contents::default();
    contents.add(bytes);
    if !contents.certificates.is_empty() {
        return contents;
    }
    let text = pem::text(bytes);
    if ["client-certificate", "certificate-authority"].iter().any(|field| text.contains(field)) {
        return kubeconfig(path, bytes, &text);
    }
    let holds_something_else = pem::blocks(&text).any(|block| !block.is_certificate() && block.decode().is_ok())
        || (has_extension(path, &["der"]) && der::children(bytes).is_some());
    let is_meant_to = is_named_like_certificates(path) && !has_extension(path, &["kubeconfig"]);
    match contents.error {
        // Source code and manuals quote the BEGIN line too.
        Some(_) if !is_meant_to && !text.trim_start().starts_with("-----BEGIN") => contents.error = None,
        None if is_meant_to && !holds_something_else => {
            contents.error =
                Some(Error::failed(if bytes.is_empty() { "it is empty" } else { "it holds no certificate" }));
        }
        _ => {}
    }
    contents
}

fn kubeconfig(path: &Path, bytes: &[u8], text: &str) -> Contents {
    let mut contents = Contents::default();
    match Kubeconfig::parse(bytes) {
        Ok(kubeconfig) => {
            for source in kubeconfig.certificates() {
                match source {
                    Source::File(reference) => contents.references.push(reference.clone()),
                    Source::Embedded(data) => match data.decode() {
                        Ok(bytes) if contents.add(&bytes) => {}
                        Ok(_) => contents.error = Some(Error::failed("its certificate data holds no certificate")),
                        Err(error) => contents.error = Some(error),
                    },
                }
            }
        }
        Err(error) => contents.error = Some(error),
    }
    // Templates and manuals have the same fields.
    let is_meant_to = has_extension(path, &["conf", "kubeconfig"])
        || path.file_name().is_some_and(|name| name == "config" || name == "kubeconfig")
        || (text.starts_with("apiVersion: v1") && text.contains("\nclusters:") && !text.contains("{{"));
    contents.error.take_if(|_| !is_meant_to && contents.certificates.is_empty());
    contents
}

impl Contents {
    /// False when `bytes` hold no certificate, sound or damaged.
    fn add(&mut self, bytes: &[u8]) -> bool {
        let found = Certificate::each_in(bytes);
        let any = !found.is_empty();
        for certificate in found {
            match certificate {
                Ok(certificate) => self.certificates.push(certificate),
                Err(error) => drop(self.error.get_or_insert(error)),
            }
        }
        any
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}
