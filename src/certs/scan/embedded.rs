//! Certificates inside text of any other kind, such as an `.env` file, TOML or a template.

use crate::certs::certificate::Certificate;
use crate::certs::{container, pem};

/// Most of `-BEGIN CERTIFICATE-` in base64, at each of the three places where it can fall in a group of bytes.
const ENCODED: [&str; 3] = ["LUJFR0lOIENFUlRJRklDQVRF", "1CRUdJTiBDRVJUSUZJQ0FURS", "tQkVHSU4gQ0VSVElGSUNBVEU"];
const ESCAPED: &str = "CERTIFICATE-----\\";

pub(super) fn shows_encoded_certificate(text: &str) -> bool {
    ENCODED.iter().any(|sign| text.contains(sign))
}

/// PEM that is on one line: in base64, or with `\n` for its line breaks. What is damaged is passed over, since manuals
/// and source code are full of shortened ones.
pub(super) fn certificates(text: &str) -> Vec<Certificate> {
    let mut found = Vec::new();
    for line in text.lines().filter(|line| !line.trim_start().starts_with('#')) {
        if line.contains(ESCAPED) {
            let unescaped = line.replace("\\r", "").replace("\\n", "\n").replace('\\', "");
            found.extend(container::read_text(&unescaped));
        }
        let words = line.split(|c: char| !c.is_ascii_alphanumeric() && !"+/".contains(c));
        for word in words.filter(|word| shows_encoded_certificate(word)) {
            let padded = word.to_owned() + &"=".repeat(word.len().next_multiple_of(4) - word.len());
            found.extend(pem::decode_base64(&padded).iter().flat_map(|bytes| container::read(bytes)));
        }
    }
    found.into_iter().flatten().collect()
}
