//! Keys of a kubeconfig in the wrong letter case. kubectl passes over them, and what then fails is far from the cause.

use serde_json::Value;

/// The keys that decide where a client connects, and as whom.
const KEYS: [&str; 26] = [
    "args",
    "as",
    "auth-provider",
    "certificate-authority",
    "certificate-authority-data",
    "client-certificate",
    "client-certificate-data",
    "client-key",
    "client-key-data",
    "cluster",
    "clusters",
    "command",
    "context",
    "contexts",
    "current-context",
    "exec",
    "insecure-skip-tls-verify",
    "name",
    "password",
    "server",
    "tls-server-name",
    "token",
    "tokenFile",
    "user",
    "username",
    "users",
];

/// What is under these keys belongs to other programs.
const FOREIGN: [&str; 3] = ["as-user-extra", "config", "extensions"];

/// Each such key, with its right spelling.
pub(super) fn miscased_keys(document: &Value) -> Vec<(&str, &'static str)> {
    match document {
        Value::Array(items) => items.iter().flat_map(miscased_keys).collect(),
        Value::Object(fields) => {
            let ours = fields.iter().filter(|(key, _)| !FOREIGN.contains(&key.as_str()));
            ours.flat_map(|(key, value)| {
                let right = KEYS.into_iter().find(|known| known != key && known.eq_ignore_ascii_case(key));
                right.map(|right| (key.as_str(), right)).into_iter().chain(miscased_keys(value))
            })
            .collect()
        }
        _ => Vec::new(),
    }
}
