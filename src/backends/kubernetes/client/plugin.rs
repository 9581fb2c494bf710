//! A kubeconfig's credential plugin. The library would run it three times, with no deadline, and put
//! what it printed into errors.

use std::process::Command;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use kube::config::{AuthInfo, ExecConfig};
use serde::Deserialize;
use serde_json::json;

use crate::support::lines::last_line;
use crate::support::process::{self, Ending};
use crate::{Error, Result};

const DEADLINE: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
struct ExecCredential {
    status: Credential,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Credential {
    token: Option<String>,
    client_certificate_data: Option<String>,
    client_key_data: Option<String>,
}

/// Fills in what the user's plugin gives, if there is one.
pub(super) fn sign_in(user: &mut AuthInfo) -> Result<()> {
    let Some(plugin) = user.exec.clone().filter(|_| user.token.is_none()) else { return Ok(()) };
    let program = plugin.command.as_deref().unwrap_or_default();
    tracing::info!("running the kubeconfig's credential plugin {program}");
    let credential = run(program, &plugin).map_err(|cause| {
        Error::failed(format!("the kubeconfig's credential plugin {program} {cause}"))
            .with_hint("daytwo gives it no terminal; if it needs to prompt you, sign in with kubectl first")
    })?;
    user.token = credential.token.filter(|token| !token.is_empty()).map(Into::into);
    if let (Some(certificate), Some(key)) = (credential.client_certificate_data, credential.client_key_data) {
        user.client_certificate_data = Some(STANDARD.encode(certificate));
        user.client_key_data = Some(STANDARD.encode(key).into());
    }
    Ok(())
}

fn run(program: &str, plugin: &ExecConfig) -> Result<Credential, String> {
    let mut request =
        json!({"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": {"interactive": false}});
    if let Some(cluster) = &plugin.cluster {
        request["spec"]["cluster"] = json!(cluster);
    }
    let variables = plugin.env.iter().flatten().filter_map(|entry| Some((entry.get("name")?, entry.get("value")?)));
    let mut command = Command::new(program);
    command.args(plugin.args.iter().flatten()).envs(variables).env("KUBERNETES_EXEC_INFO", request.to_string());
    let finished = process::run(command, b"", DEADLINE).map_err(|cause| format!("cannot be run: {cause}"))?;
    if finished.ending != Ending::Exited(0) {
        let last = last_line(&finished.stderr).map(|line| format!(": {line}")).unwrap_or_default();
        return Err(format!("{}{last}", finished.ending));
    }
    let printed = serde_json::from_slice::<ExecCredential>(&finished.stdout).ok().map(|printed| printed.status);
    printed
        .filter(|credential| credential.token.is_some() || credential.client_key_data.is_some())
        .ok_or_else(|| "printed no credential".into())
}
