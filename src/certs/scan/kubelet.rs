//! The kubelet never deletes a certificate that it has replaced.

use std::path::{Path, PathBuf};

/// The link beside `path` that leads to the certificate in use, if `path` is one that the kubelet may have replaced.
pub(crate) fn current_link(path: &Path) -> Option<PathBuf> {
    let pair = match path.file_name()?.to_str()? {
        // The self-signed one, from before the kubelet asked the cluster for a serving certificate.
        "kubelet.crt" => "server",
        name => {
            let (pair, date) = name.strip_prefix("kubelet-")?.strip_suffix(".pem")?.split_once('-')?;
            let shape = date.chars().map(|c| if c.is_ascii_digit() { '0' } else { c });
            (["client", "server"].contains(&pair) && shape.eq("0000-00-00-00-00-00".chars())).then_some(pair)?
        }
    };
    Some(path.with_file_name(format!("kubelet-{pair}-current.pem")))
}
