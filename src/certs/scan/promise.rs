//! What a name promises of the contents, which decides whether finding no certificate is worth a row.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Promise {
    Nothing,
    /// Certificates, or another kind of PEM.
    Certificates,
    /// Certificates, or another kind of DER.
    Der,
    Kubeconfig,
    /// YAML or JSON.
    Manifest,
    /// A certificate that something needs, such as the file that a kubeconfig names.
    Needed,
    /// Anything that a scan reads: standard input, where anything else means that the command before it failed.
    Readable,
}

impl Promise {
    /// `name` is a file's, or a key in a Secret or ConfigMap.
    pub(crate) fn of(name: &Path) -> Self {
        let lower = |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().to_lowercase();
        let stem = lower(name.file_stem());
        match lower(name.extension()).as_str() {
            "pem" | "der" if stem.ends_with("key") => Self::Nothing,
            "crt" | "cer" | "cert" | "pem" | "ca-bundle" | "p7b" | "p7c" | "p12" | "pfx" | "jks" => Self::Certificates,
            "der" => Self::Der,
            "conf" | "kubeconfig" => Self::Kubeconfig,
            "" if stem == "config" || stem == "kubeconfig" => Self::Kubeconfig,
            "yaml" | "yml" | "json" => Self::Manifest,
            _ => Self::Nothing,
        }
    }

    pub(crate) fn is_of_certificates(self) -> bool {
        matches!(self, Self::Certificates | Self::Der | Self::Needed | Self::Readable)
    }
}
