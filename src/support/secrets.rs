//! Hiding keys and tokens, in what a cluster's own tools print and where a file's name should be. Other secrets
//! cannot be known by their shape.

use std::borrow::Cow;
use std::cell::Cell;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// What stands before a secret, and stays, is the group `label`.
const SHAPES: [&str; 8] = [
    // kubeadm's bootstrap token.
    r"\b[a-z0-9]{6}\.[a-z0-9]{16}\b",
    // Its certificate key, and the numbers of a private key as `openssl asn1parse` prints them.
    r#"(?<label>^\s*|(?i:key)[\s=:'"]+|HEX DUMP\]:|INTEGER\s+:)[0-9a-fA-F]{64,}\b"#,
    // Full rows of such a number as `openssl pkey -text` prints it. No fingerprint or serial number ends in a colon.
    r"(?i:\b(([0-9a-f]{2}:){15,}(\s+|$))+([0-9a-f]{2}(:[0-9a-f]{2})*\b)?)",
    // Swarm's join token and unlock key.
    r"SWM(TKN|KEY)-[\w+/-]+",
    // A Ceph key.
    r"\bAQ[A-Za-z0-9+/]{36}==",
    // A service account's token.
    r"\beyJ[\w-]+\.[\w-]+\.[\w-]+",
    // PEM in base64, as in a kubeconfig.
    r"\bLS0tLS1CRUdJT[A-Za-z0-9+/=]+",
    // A line of nothing but base64, 32 bytes or more: part of a key that was wrapped, or cut from its PEM borders.
    r"^\s*[A-Za-z0-9+/]{43,}=*\s*$",
];

/// The base64 of a PEM body, also with a prefix on each line, as from `pssh` or `docker logs`.
const PEM_BODY: &str = r"[A-Za-z0-9+/]{20,}=*|[A-Za-z0-9+/]+=+\s*$|^\s*[A-Za-z0-9+/]+\s*$";
/// A row of a number in hex that goes on in the next line, and a last row, which may be a single byte.
const FULL_HEX_ROW: &str = r"(?i)([0-9a-f]{2}:){15}\s*$";
const LAST_HEX_ROW: &str = r"(?i)(?<label>^|\s)[0-9a-f]{2}(:[0-9a-f]{2})*\s*$";
pub(crate) const BEGIN: &str = "-----BEGIN ";
/// `-----BEGIN` in base64.
pub(crate) const ENCODED_PEM: &str = "LS0tLS1CRUdJT";
const PEM_OPENINGS: [&str; 2] = [BEGIN, ENCODED_PEM];
const HIDDEN: &str = "[hidden]";

static SECRET: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(&SHAPES.join("|")).ok());
static KEY_MATERIAL: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(PEM_BODY).ok());
static NUMBER_GOES_ON: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(FULL_HEX_ROW).ok());
static END_OF_NUMBER: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(LAST_HEX_ROW).ok());

/// Follows a program's output line by line, because a private key spans several.
#[derive(Default)]
pub(crate) struct Redactor {
    is_in_key: Cell<bool>,
    is_in_number: Cell<bool>,
    was_hidden: Cell<bool>,
}

impl Redactor {
    /// The line without secrets or colour codes. Of several wholly hidden lines in a row, only the first is given.
    pub(crate) fn redact(&self, line: &str) -> Option<String> {
        let line = self.hide_secrets(&anstream::adapter::strip_str(line).to_string());
        let is_hidden = line.trim() == HIDDEN;
        let follows_hidden = self.was_hidden.replace(is_hidden);
        (!(is_hidden && follows_hidden)).then_some(line)
    }

    fn hide_secrets(&self, line: &str) -> String {
        if let Some((before_last_border, _)) = line.rsplit_once("PRIVATE KEY-----") {
            self.is_in_key.set(before_last_border.rfind("-----BEGIN") > before_last_border.rfind("-----END"));
            return HIDDEN.into();
        }
        let goes_on = NUMBER_GOES_ON.as_ref().is_some_and(|row| row.is_match(line));
        let line = hide(&SECRET, line);
        let line = if self.is_in_number.replace(goes_on) { hide(&END_OF_NUMBER, &line) } else { line };
        // Only base64 goes, so that a first border with no last one does not swallow the errors after it.
        if self.is_in_key.get() { hide(&KEY_MATERIAL, &line) } else { line }
    }
}

pub(crate) fn opens_pem(text: &str) -> bool {
    PEM_OPENINGS.iter().any(|opening| text.starts_with(opening))
}

/// Whether a key, a certificate or a token stands in the place of a file's name.
pub(crate) fn is_contents(text: &str) -> bool {
    /// How RSA, ECDSA and Ed25519 keys in DER and a JSON web token begin, in base64.
    const OPENINGS: [&str; 5] = ["MII", "MIG", "MH", "MC4", "eyJ"];
    /// The shortest such key, in base64.
    const SHORTEST: usize = 64;
    let is_encoded = |rest: &str| {
        let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
        let head = rest.get(..SHORTEST).unwrap_or_default();
        let is_token = head.starts_with("eyJ") && !head.contains('/');
        OPENINGS.iter().any(|opening| head.starts_with(opening)) && (is_token || rest.bytes().all(is_base64))
    };
    // A folder may have been put before it.
    let mut starts = text.match_indices('/').filter_map(|(slash, _)| text.get(slash + 1..)).chain([text]);
    PEM_OPENINGS.iter().any(|opening| text.contains(opening)) || starts.any(is_encoded)
}

/// The name of a file that could not be opened, as a message may repeat it.
pub(crate) fn shown_path(path: &Path) -> Cow<'_, str> {
    let text = path.to_string_lossy();
    if is_contents(&text) { "[hidden: a file's contents in place of its name]".into() } else { text }
}

fn hide(shapes: &Option<Regex>, line: &str) -> String {
    let replacement = format!("${{label}}{HIDDEN}");
    shapes.as_ref().map_or(HIDDEN.into(), |shapes| shapes.replace_all(line, replacement).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> String {
        let redactor = Redactor::default();
        text.lines().filter_map(|line| redactor.redact(line)).collect::<Vec<_>>().join("\n")
    }

    fn key() -> String {
        format!("-----BEGIN EC PRIVATE KEY-----\n{0}\n{0}\nMHc=\n-----END EC PRIVATE KEY-----", "MHcC".repeat(16))
    }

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
            assert_eq!(shown(&format!("{before}{secret}{after}")), format!("{before}[hidden]{after}"));
        }
        assert_eq!(shown(&format!("sha256:{hex}")), format!("sha256:{hex}"));
    }

    #[test]
    fn a_key_or_a_token_in_place_of_a_name_is_hidden_and_a_long_name_is_not() {
        let der = format!("MHcCAQEE{}", "a/b+".repeat(20));
        for contents in [key(), der.clone(), format!("/root/.kube/{der}"), format!("eyJh.{}", "c2-_".repeat(20))] {
            assert!(shown_path(contents.as_ref()).starts_with("[hidden"), "{contents}");
        }
        let name = format!("/MIGRATION/{}/tls.key", "clusters/".repeat(9));
        assert_eq!(shown_path(name.as_ref()), name);
    }

    #[test]
    fn a_colour_code_does_not_shield_a_token() {
        assert_eq!(shown("token \x1b[1mabcdef.0123456789abcdef\x1b[0m"), "token [hidden]");
    }

    #[test]
    fn a_private_key_is_one_hidden_line_however_it_is_printed() {
        use base64::Engine;
        let encoded = base64::prelude::BASE64_STANDARD.encode(key().repeat(2));
        let wrapped: Vec<_> = encoded.as_bytes().chunks(76).map(String::from_utf8_lossy).collect();
        let indented = key().replace('\n', "\n    ");
        for printed in [key(), key().repeat(2), key().replace('\n', r"\n"), indented, wrapped.join("\n")] {
            assert_eq!(shown(&format!("a\n{printed}\nb")), "a\n[hidden]\nb", "{printed}");
        }
        assert!(!shown(&key().replace('\n', "\ncp2: ")).contains("MHc"));
    }

    #[test]
    fn errors_after_a_key_that_never_ends_are_shown() {
        let output = "+ grep -e '-----BEGIN EC PRIVATE KEY-----' f\nls: cannot access '/gone'\ndisk full";
        assert_eq!(shown(output), "[hidden]\nls: cannot access '/gone'\ndisk full");
    }

    #[test]
    fn a_private_key_in_hex_is_hidden_to_its_last_byte() {
        let row = "5e:".repeat(15);
        let printed = format!("priv:\n    {row}\n    {row}\n    c4:07\nprime1:\n    {row}\n    c4\nNIST CURVE: P-256");
        assert_eq!(shown(&printed), "priv:\n    [hidden]\nprime1:\n    [hidden]\nNIST CURVE: P-256");
        for reshaped in [printed.replace('\n', "\ncp2: "), printed.replace('\n', " "), printed.to_uppercase()] {
            let shown = shown(&reshaped).to_lowercase();
            assert!(!shown.contains("5e") && !shown.contains("c4"), "{shown}");
        }
        assert_eq!(shown(&format!("STRING [HEX DUMP]:{}", "5E".repeat(48))), "STRING [HEX DUMP]:[hidden]");
    }

    #[test]
    fn a_fingerprint_and_a_serial_number_stay() {
        let printed = format!("sha256 Fingerprint={}5E\nSerial Number:\n    {}5e", "5E:".repeat(31), "5e:".repeat(19));
        assert_eq!(shown(&printed), printed);
    }
}
