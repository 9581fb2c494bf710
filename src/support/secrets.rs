//! Hiding the keys and tokens that a cluster's own tools print. Other secrets cannot be known by their shape.

use std::cell::Cell;
use std::sync::LazyLock;

use regex::Regex;

/// What stands before a secret, and stays, is the group `label`.
const SHAPES: [&str; 6] = [
    // kubeadm's bootstrap token, and its certificate key.
    r"\b[a-z0-9]{6}\.[a-z0-9]{16}\b",
    r#"(?<label>^\s*|(?i:key)[\s=:'"]+)[0-9a-f]{64}\b"#,
    // Swarm's join token and unlock key.
    r"SWM(TKN|KEY)-[\w+/-]+",
    // A Ceph key.
    r"\bAQ[A-Za-z0-9+/]{36}==",
    // A service account's token.
    r"\beyJ[\w-]+\.[\w-]+\.[\w-]+",
    // PEM in base64, as in a kubeconfig.
    r"\bLS0tLS1CRUdJT[A-Za-z0-9+/=]+",
];

static SECRET: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(&SHAPES.join("|")).ok());

pub(crate) fn hide(line: &str) -> String {
    SECRET.as_ref().map(|secret| secret.replace_all(line, "${label}[hidden]")).unwrap_or_default().into_owned()
}

/// Follows a stream line by line, to tell which lines belong to a private key in PEM.
#[derive(Default)]
pub(crate) struct KeyBlocks {
    is_inside: Cell<bool>,
}

impl KeyBlocks {
    pub(crate) fn holds(&self, line: &str) -> bool {
        let is_border = line.contains("PRIVATE KEY-----");
        if is_border {
            self.is_inside.set(!line.contains("-----END"));
        }
        is_border || self.is_inside.get()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_tools_print_is_hidden_and_what_stands_around_it_stays() {
        let hex = "5e".repeat(32);
        let secrets = [
            ("join --token ", "abcdef.0123456789abcdef", " cp1"),
            ("--certificate-key '", &hex, "'"),
            ("  ", &hex, ""),
            ("join --token ", "SWMTKN-1-49nj1c-8vxv8r", " cp1:2377"),
            ("key = ", &format!("AQ{}==", "B".repeat(36)), ""),
            ("token: ", "eyJhbGci.eyJzdWIi.c2ln", ""),
            ("client-key-data: ", "LS0tLS1CRUdJTiBSU0Eg", ""),
        ];
        for (before, secret, after) in secrets {
            assert_eq!(hide(&format!("{before}{secret}{after}")), format!("{before}[hidden]{after}"));
        }
        assert_eq!(hide(&format!("sha256:{hex}")), format!("sha256:{hex}"));
    }

    #[test]
    fn a_private_key_ends_at_its_last_line() {
        let text = "a\n-----BEGIN EC PRIVATE KEY-----\nMHc\n-----END EC PRIVATE KEY-----\nb";
        let keys = KeyBlocks::default();
        assert_eq!(text.lines().filter(|line| !keys.holds(line)).collect::<Vec<_>>(), ["a", "b"]);
    }
}
