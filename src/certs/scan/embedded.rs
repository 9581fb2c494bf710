//! Certificates inside text of any other kind, such as an `.env` file, TOML or a template.

use std::borrow::Cow;

use crate::certs::certificate::Certificate;
use crate::certs::container::{self, Found};
use crate::certs::pem;

/// A certificate's BEGIN line in base64, at each of the three places where it can fall in a group of bytes.
const ENCODED: [&str; 3] =
    ["1CRUdJTiBDRVJUSUZJQ0FURS0t", "tQkVHSU4gQ0VSVElGSUNBVEUtLS0t", "LUJFR0lOIENFUlRJRklDQVRFLS0t"];
const ESCAPED: &str = "CERTIFICATE-----\\";
const COMMENTS: [&str; 3] = ["#", "//", ";"];

/// PEM that is on one line: in base64, or with `\n` for its line breaks.
pub(super) struct Embedded<'a> {
    pub(super) certificates: Vec<Certificate>,
    /// The text without the lines that were read whole.
    pub(super) rest: Cow<'a, str>,
}

impl<'a> Embedded<'a> {
    pub(super) fn of(text: &'a str) -> Self {
        let mut certificates = Vec::new();
        if !(text.contains(ESCAPED) || shows_encoded_certificate(text)) {
            return Self { certificates, rest: text.into() };
        }
        let mut rest = String::new();
        for line in text.split_inclusive('\n') {
            let found = read_line(line);
            if found.is_empty() || found.iter().any(Result::is_err) {
                rest += line;
            }
            if !COMMENTS.iter().any(|mark| line.trim_start().starts_with(mark)) {
                certificates.extend(found.into_iter().flatten());
            }
        }
        Self { certificates, rest: rest.into() }
    }
}

pub(super) fn shows_encoded_certificate(text: &str) -> bool {
    ENCODED.iter().any(|sign| text.contains(sign))
}

fn read_line(line: &str) -> Found {
    let mut found = Vec::new();
    if line.contains(ESCAPED) {
        found = container::read_text(&line.replace("\\r", "").replace("\\n", "\n").replace('\\', ""));
    }
    let words = line.split(|c: char| !c.is_ascii_alphanumeric() && !"+/".contains(c));
    for word in words.filter(|word| shows_encoded_certificate(word)) {
        let padded = word.to_owned() + &"=".repeat(word.len().next_multiple_of(4) - word.len());
        found.extend(pem::decode_base64(&padded).iter().flat_map(|bytes| container::read(bytes)));
    }
    found
}
