//! The values in Kubernetes objects that may hold certificates, and where each stands.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::outline::{CERTIFICATE_FIELDS, Outline};
use super::promise::Promise;
use crate::certs::container::Unreadable;
use crate::certs::pem;
use crate::support::secrets::BEGIN;

/// Where in a file of YAML or JSON something was found. Both are `None` in any other file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Place {
    /// `KIND/NAMESPACE/NAME`, or `KIND/NAME`.
    pub(crate) object: Option<String>,
    /// Such as `data.tls.crt` or `webhooks[0].clientConfig.caBundle`.
    pub(crate) key: Option<String>,
}

/// Each part follows a space, since a path comes first.
impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.object.iter().chain(&self.key).try_for_each(|part| write!(f, " {part}"))
    }
}

pub(super) struct Value<'a> {
    pub(super) place: Place,
    pub(super) promise: Promise,
    pub(super) contents: Result<Cow<'a, [u8]>, Unreadable>,
}

pub(super) fn each_value<'a>(document: &'a Outline, visit: &mut dyn FnMut(Value<'a>)) {
    let kind = document.text("kind");
    Cursor { kind: kind.unwrap_or_default(), object: kind.map(|kind| name(kind, document)), key: String::new() }
        .descend(document, "", "", visit);
}

struct Cursor<'a> {
    kind: &'a str,
    object: Option<String>,
    key: String,
}

impl<'a> Cursor<'a> {
    /// `node` is the value of `field`, which is in the value of `parent`.
    fn descend(&mut self, node: &'a Outline, parent: &str, field: &str, visit: &mut dyn FnMut(Value<'a>)) {
        let length = self.key.len();
        match node {
            Outline::Dropped => {}
            Outline::Text(text) => self.value(text, parent, field).into_iter().for_each(visit),
            Outline::List(items) => {
                // The API server leaves the kind out of a SecretList's items.
                let implied = self.kind.strip_suffix("List").filter(|_| field == "items");
                for (index, item) in items {
                    match item.text("kind").or(implied).filter(|_| item.get("metadata").is_some() || field == "items") {
                        Some(kind) => {
                            Self { kind, object: Some(name(kind, item)), key: String::new() }
                                .descend(item, "", "", visit);
                        }
                        None => {
                            let _ = write!(self.key, "[{index}]");
                            self.descend(item, "", "", visit);
                            self.key.truncate(length);
                        }
                    }
                }
            }
            Outline::Map(fields) => {
                for (key, value) in fields {
                    let _ = write!(self.key, "{}{}", if length == 0 { "" } else { "." }, clipped(key));
                    self.descend(value, field, key, visit);
                    self.key.truncate(length);
                }
            }
        }
    }

    fn value(&self, text: &'a str, parent: &str, field: &str) -> Option<Value<'a>> {
        let plain = || Ok(Cow::Borrowed(text.as_bytes()));
        let decoded = || match pem::decode_base64(text) {
            Some(bytes) => Ok(Cow::Owned(bytes)),
            // Some custom resources take a caBundle as plain PEM.
            None if text.contains(BEGIN) => plain(),
            None => Err(Unreadable::opaque("it is not base64", "if it is encrypted, scan it once it is decrypted")),
        };
        // Other names that end in .crt or .pem may hold a key or a request alone.
        let named = || if field == "tls.crt" { Promise::Needed } else { Promise::of(Path::new(field)) };
        let (promise, contents) = match (self.kind, parent) {
            ("Secret", "data") | ("ConfigMap", "binaryData") => (named(), decoded()),
            ("Secret", "stringData") | ("ConfigMap", "data") => (named(), plain()),
            ("SealedSecret", "encryptedData") => {
                (named(), Err(Unreadable::opaque("it is encrypted", "scan the Secret that the cluster makes of it")))
            }
            _ if CERTIFICATE_FIELDS.contains(&field) => (Promise::Needed, decoded()),
            _ => (Promise::Nothing, plain()),
        };
        let is_worth_a_look = match &contents {
            // Controllers fill in a value that is left blank, and cert-manager leaves ca.crt so.
            Ok(bytes) => !bytes.trim_ascii().is_empty(),
            Err(_) => promise.is_of_certificates(),
        };
        let is_placeholder = ["{{", "${", "$("].iter().any(|start| text.starts_with(start));
        let promise = if is_placeholder { Promise::Nothing } else { promise };
        (is_worth_a_look && !(is_placeholder && contents.is_err())).then(|| {
            let key = (!self.key.is_empty()).then(|| clipped(&self.key).to_owned());
            Value { place: Place { object: self.object.clone(), key }, promise, contents }
        })
    }
}

fn name(kind: &str, object: &Outline) -> String {
    let metadata = |field| object.get("metadata")?.text(field);
    let parts = [Some(kind), metadata("namespace"), metadata("name")].into_iter().flatten();
    parts.filter(|part| !part.is_empty()).map(clipped).collect::<Vec<_>>().join("/")
}

/// Every row repeats its place, so a name of any length would let a small file make a huge report.
fn clipped(name: &str) -> &str {
    /// Above Kubernetes' own limit of 253 for a name or a key.
    const LONGEST: usize = 300;
    name.get(..name.floor_char_boundary(LONGEST)).unwrap_or_default()
}
