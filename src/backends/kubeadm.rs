//! kubeadm on this machine. A token or a key reaches it on standard input, and never in a command line.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::support::process;
use crate::{Error, Result};

const DEADLINE: Duration = Duration::from_secs(60);
const FROM_STDIN: &str = "--config=/dev/stdin";
/// The release that brought `v1beta4`. The fields that a join needs are the same before.
const FIRST_WITH_V1BETA4: u32 = 31;

/// All that a machine needs to join the control plane. It has no `Debug`, since it is secret.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Invitation {
    endpoint: String,
    token: String,
    ca_hashes: Vec<String>,
    certificate_key: String,
}

impl Invitation {
    /// Makes a token that lasts for `lifetime`, and uploads the CAs, encrypted, for two hours.
    pub(crate) fn make(admin_conf: &Path, cluster_configuration: &str, lifetime: Duration) -> Result<Self> {
        let as_admin = format!("--kubeconfig={}", admin_conf.display());
        let upload = ["init", "phase", "upload-certs", "--upload-certs", FROM_STDIN, &as_admin];
        let uploaded = kubeadm(&upload, cluster_configuration, DEADLINE)?;
        let ttl = format!("--ttl={}s", lifetime.as_secs());
        let create = ["token", "create", "--print-join-command", "--description=daytwo ha enable", &ttl, &as_admin];
        Self::read(&kubeadm(&create, "", DEADLINE)?, &uploaded)
            .ok_or_else(|| Error::failed("kubeadm printed no join command, or no certificate key"))
    }

    fn read(join_command: &str, uploaded: &str) -> Option<Self> {
        let words: Vec<_> = join_command.split_whitespace().collect();
        let after = |word: &'static str| words.windows(2).filter(move |it| it[0] == word).map(|it| it[1].to_owned());
        let key = uploaded.split_whitespace().last().filter(|key| hex::decode(key).is_ok())?;
        Some(Self {
            endpoint: after("join").next()?,
            token: after("--token").next()?,
            ca_hashes: after("--discovery-token-ca-cert-hash").collect(),
            certificate_key: key.into(),
        })
    }

    /// The part of the token that is no secret.
    pub(crate) fn token_id(&self) -> &str {
        self.token.split('.').next().unwrap_or_default()
    }

    pub(crate) fn join(&self, deadline: Duration) -> Result<()> {
        let version = if minor_version()? < FIRST_WITH_V1BETA4 { "v1beta3" } else { "v1beta4" };
        let token = json!({"apiServerEndpoint": self.endpoint, "token": self.token, "caCertHashes": self.ca_hashes});
        let configuration = json!({
            "apiVersion": format!("kubeadm.k8s.io/{version}"),
            "kind": "JoinConfiguration",
            "discovery": {"bootstrapToken": token},
            "controlPlane": {"certificateKey": self.certificate_key},
        });
        kubeadm(&["join", FROM_STDIN], &configuration.to_string(), deadline).map(drop)
    }
}

pub(crate) fn delete_token(admin_conf: &Path, id: &str) -> Result<()> {
    kubeadm(&["token", "delete", id, &format!("--kubeconfig={}", admin_conf.display())], "", DEADLINE).map(drop)
}

pub(crate) fn reset(cert_dir: &Path, deadline: Duration) -> Result<()> {
    kubeadm(&["reset", "--force", &format!("--cert-dir={}", cert_dir.display())], "", deadline).map(drop)
}

/// The 34 of v1.34.3.
pub(crate) fn minor_version() -> Result<u32> {
    let version = kubeadm(&["version", "--output=short"], "", DEADLINE)?;
    let minor = version.split('.').nth(1).and_then(|minor| minor.parse().ok());
    minor.ok_or_else(|| Error::failed("`kubeadm version` prints no version"))
}

fn kubeadm(arguments: &[&str], input: &str, deadline: Duration) -> Result<String> {
    let mut command = Command::new("kubeadm");
    command.args(arguments);
    tracing::info!("running kubeadm {}", arguments.join(" "));
    process::output(command, input.as_bytes(), deadline).map_err(|cause| {
        let verbs: Vec<_> = arguments.iter().copied().take_while(|word| !word.starts_with('-')).collect();
        Error::failed(format!("`kubeadm {}` {cause}", verbs.join(" ")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_invitation_has_the_hash_of_each_ca_and_only_a_key_for_a_key() {
        let command = "kubeadm join lb:6443 --token abcdef.0123456789abcdef \
                       --discovery-token-ca-cert-hash sha256:aa --discovery-token-ca-cert-hash sha256:bb \n";
        let invitation = Invitation::read(command, "[upload-certs] Using certificate key:\n00ff\n").unwrap();
        assert_eq!((&*invitation.endpoint, invitation.token_id()), ("lb:6443", "abcdef"));
        assert_eq!(invitation.ca_hashes, ["sha256:aa", "sha256:bb"]);
        assert!(Invitation::read(command, "[upload-certs] Skipping phase").is_none());
    }
}
