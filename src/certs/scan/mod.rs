//! Tells what certificates a file of unknown kind holds.

mod embedded;
pub(crate) mod kubelet;
mod objects;
mod outline;
mod promise;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use self::embedded::{Embedded, shows_encoded_certificate};
pub(crate) use self::objects::Place;
use self::outline::{CERTIFICATE_FIELDS, Outline};
pub(crate) use self::promise::Promise;
use super::certificate::Certificate;
use super::container::{self, Container, Found, Unreadable};
use super::disk::MAX_FILE_SIZE;
use super::kubeconfig::{Kubeconfig, Source};
use super::{der, pem};
use crate::Error;
use crate::support::files::MIB;
use crate::support::secrets::BEGIN;

/// The limit on standard input and on a file of Kubernetes objects, either of which may be a whole cluster's Secrets.
pub(crate) const MAX_OBJECTS_SIZE: u64 = 256 * MIB;
/// How deep documents may stand in each other's values. A kubeconfig in a Secret is 2.
const MOST_DOCUMENTS_DEEP: usize = 3;

#[derive(Default)]
pub(crate) struct Contents {
    pub(crate) certificates: Vec<(Place, Certificate)>,
    /// The first thing wrong at each place that is meant to hold certificates.
    pub(crate) unreadable: Vec<(Place, Unreadable)>,
    /// Certificate files that a kubeconfig names, as written.
    pub(crate) references: Vec<PathBuf>,
}

/// What a file above `MAX_FILE_SIZE` is, going by its first bytes.
pub(crate) enum LargeFile {
    Objects,
    Certificates,
    Other,
}

impl LargeFile {
    pub(crate) fn of(promise: Promise, head: &[u8]) -> Self {
        // The cut may have split a character, and Windows PowerShell writes UTF-16.
        let text = String::from_utf8_lossy(head).replace('\0', "");
        if text.contains("apiVersion") && (promise == Promise::Manifest || has_field(&text, "apiVersion")) {
            Self::Objects
        } else if promise.is_of_certificates()
            || Container::of(head).is_some()
            || container::read_text(&text).iter().any(Result::is_ok)
            || shows_encoded_certificate(&text)
        {
            Self::Certificates
        } else {
            Self::Other
        }
    }
}

pub(crate) fn examine(path: &Path, bytes: &[u8]) -> Contents {
    Contents::of(Promise::of(path), bytes)
}

impl Contents {
    pub(crate) fn of(promise: Promise, bytes: &[u8]) -> Self {
        Self::at_depth(1, promise, bytes)
    }

    fn at_depth(depth: usize, promise: Promise, bytes: &[u8]) -> Self {
        if let Some(found) = container::read_binary(bytes) {
            let is_unmet = found.is_empty() && promise.is_of_certificates();
            return Self::from(found).with(is_unmet.then(|| no_certificate(bytes)));
        }
        let text = pem::text(bytes);
        let (mut unparsed, mut is_document) = (None, false);
        if !text.trim_start().starts_with(BEGIN) {
            // The files that a kubeconfig in a Secret names are a pod's, so there it is a document like any other.
            if depth == 1 && is_like_kubeconfig(&text) {
                match Kubeconfig::parse(bytes) {
                    Ok(kubeconfig) if kubeconfig.certificates().next().is_some() => {
                        let contents = Self::of_kubeconfig(&kubeconfig, is_meant_as_kubeconfig(promise, &text));
                        return contents.with_embedded(Embedded::of(&text).certificates);
                    }
                    Ok(_) => {}
                    Err(error) => {
                        unparsed = is_meant_as_kubeconfig(promise, &text).then_some(Unreadable::Damaged(error))
                    }
                }
            }
            if depth <= MOST_DOCUMENTS_DEEP && is_like_document(&text) {
                match Self::of_documents(depth, &text) {
                    Ok(Some(contents)) if !contents.is_empty() || promise == Promise::Readable => return contents,
                    Ok(contents) => is_document = contents.is_some(),
                    Err(error) => unparsed = unparsed.or_else(|| unparsed_document(depth, promise, &text, error)),
                }
            }
        }
        // Each value of a document has been looked at, or left out for a reason.
        let contents = if is_document {
            Self::from(container::read_text(&text))
        } else {
            let Embedded { certificates, rest } = Embedded::of(&text);
            Self::from(container::read_text(&rest)).with_embedded(certificates)
        };
        Self::of_plain_text(contents, promise, bytes, &text, unparsed)
    }

    fn of_plain_text(
        mut contents: Self,
        promise: Promise,
        bytes: &[u8],
        text: &str,
        unparsed: Option<Unreadable>,
    ) -> Self {
        // Source code and manuals quote the BEGIN line too.
        let is_quoted =
            contents.certificates.is_empty() && !promise.is_of_certificates() && !text.trim_start().starts_with(BEGIN);
        if is_quoted || unparsed.is_some() {
            contents.unreadable.clear();
        }
        let holds_other_pem = || pem::blocks(text).any(|block| block.is_encrypted() || block.decode().is_ok());
        let is_unmet = contents.is_empty()
            && match promise {
                Promise::Needed | Promise::Readable => true,
                Promise::Certificates => !holds_other_pem(),
                Promise::Der => !holds_other_pem() && der::children(bytes).is_none(),
                Promise::Nothing | Promise::Kubeconfig | Promise::Manifest => false,
            };
        contents.with(unparsed.or_else(|| is_unmet.then(|| no_certificate(bytes))))
    }

    fn of_kubeconfig(kubeconfig: &Kubeconfig, is_meant_as_one: bool) -> Self {
        let (mut found, mut references) = (Vec::new(), Vec::new());
        for source in kubeconfig.certificates() {
            match source {
                Source::File(reference) => references.push(reference.clone()),
                Source::Embedded(data) => match data.decode().map(|bytes| container::read(&bytes)) {
                    Ok(own) if own.is_empty() => {
                        found.push(Err(Unreadable::damaged("its certificate data holds no certificate")));
                    }
                    Ok(own) => found.extend(own),
                    Err(error) => found.push(Err(Unreadable::Damaged(error))),
                },
            }
        }
        let mut contents = Self { references, ..Self::from(found) };
        if !is_meant_as_one && contents.certificates.is_empty() {
            contents.unreadable.clear();
        }
        contents.references.retain(|path| !path.to_string_lossy().contains("{{"));
        contents
    }

    /// `None` for prose, which YAML takes for one long string.
    fn of_documents(depth: usize, text: &str) -> Result<Option<Self>, Error> {
        // Every value may be a document, so only the outermost gets room for aliases beyond its own size.
        let allowance = if depth == 1 { text.len().saturating_mul(64).min(MAX_FILE_SIZE as usize) } else { text.len() };
        let documents = Outline::parse(text, allowance)?;
        if documents.iter().all(|document| matches!(document, Outline::Text(_))) {
            return Ok(None);
        }
        let mut all = Self::default();
        for document in &documents {
            objects::each_value(document, &mut |objects::Value { place, promise, contents }| {
                let own = match contents {
                    Ok(bytes) => Self::at_depth(depth + 1, promise, &bytes),
                    Err(cause) => Self::default().with(Some(cause)),
                };
                // A place inside a value is part of that value, which may be secret.
                all.certificates.extend(own.certificates.into_iter().map(|(_, found)| (place.clone(), found)));
                all.unreadable.extend(own.unreadable.into_iter().next().map(|(_, cause)| (place, cause)));
            });
        }
        Ok(Some(all))
    }

    fn with_embedded(mut self, mut embedded: Vec<Certificate>) -> Self {
        if embedded.is_empty() {
            return self;
        }
        let listed: HashSet<_> = self.certificates.iter().map(|(_, certificate)| certificate.fingerprint()).collect();
        embedded.retain(|certificate| !listed.contains(&certificate.fingerprint()));
        self.certificates.extend(embedded.into_iter().map(|certificate| (Place::default(), certificate)));
        self
    }

    fn with(mut self, cause: Option<Unreadable>) -> Self {
        self.unreadable.extend(cause.map(|cause| (Place::default(), cause)));
        self
    }

    fn is_empty(&self) -> bool {
        self.certificates.is_empty() && self.unreadable.is_empty()
    }
}

impl From<Found> for Contents {
    fn from(found: Found) -> Self {
        let first_cause = found.iter().find_map(|one| one.as_ref().err().cloned());
        let certificates = found.into_iter().flatten().map(|certificate| (Place::default(), certificate)).collect();
        Self { certificates, ..Self::default() }.with(first_cause)
    }
}

fn no_certificate(bytes: &[u8]) -> Unreadable {
    Unreadable::damaged(if bytes.is_empty() { "it is empty" } else { "it holds no certificate" })
}

fn is_like_kubeconfig(text: &str) -> bool {
    text.len() as u64 <= MAX_FILE_SIZE
        && ["client-certificate", "certificate-authority"].iter().any(|field| text.contains(field))
}

/// Templates and manuals have the same fields.
fn is_meant_as_kubeconfig(promise: Promise, text: &str) -> bool {
    matches!(promise, Promise::Kubeconfig | Promise::Readable)
        || (text.starts_with("apiVersion: v1") && text.contains("\nclusters:") && !text.contains("{{"))
}

/// Spares the parser the files that could give nothing.
fn is_like_document(text: &str) -> bool {
    ["apiVersion", "Secret", "ConfigMap"].iter().chain(&CERTIFICATE_FIELDS).any(|sign| text.contains(sign))
        || shows_encoded_certificate(text)
        || (text.trim_start().starts_with(['{', '[']) && text.contains(BEGIN))
}

/// Whether a line opens with `name` as a key of YAML or JSON.
fn has_field(text: &str, name: &str) -> bool {
    text.starts_with(&format!("{name}:"))
        || text.contains(&format!("\n{name}:"))
        || text.contains(&format!("\"{name}\":"))
}

/// What to say of text that did not parse, if it may hide a certificate.
fn unparsed_document(depth: usize, promise: Promise, text: &str, error: Error) -> Option<Unreadable> {
    let shows_certificate = shows_encoded_certificate(text);
    let is_template = text.contains("{{") || text.contains("{%");
    let shows_holder = || {
        let kinds = ["kind: Secret", "kind: ConfigMap", "\"Secret\"", "\"ConfigMap\"", "caBundle:", "\"caBundle\""];
        kinds.iter().any(|sign| text.contains(sign))
    };
    let is_read_anyway = || !shows_encoded_certificate(&Embedded::of(text).rest);
    match promise {
        // `openssl s_client` and `keytool` print PEM among lines of their own.
        Promise::Readable if shows_certificate || has_field(text, "apiVersion") || !text.contains(BEGIN) => {
            Some(Unreadable::Damaged(error))
        }
        Promise::Manifest if depth == 1 && !is_template && (shows_certificate || shows_holder()) => {
            Some(Unreadable::Damaged(error))
        }
        Promise::Manifest | Promise::Kubeconfig if shows_certificate => {
            Some(Unreadable::Opaque(error.with_hint("if it is a template, scan what it renders to")))
        }
        _ if shows_certificate && (depth > 1 || text.trim_start().starts_with(['{', '['])) && !is_read_anyway() => {
            Some(Unreadable::opaque(
                "it has a certificate in base64, in text that is not YAML or JSON",
                "scan that by itself",
            ))
        }
        _ => None,
    }
}
