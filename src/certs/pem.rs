//! PEM blocks and their places, so that one can be replaced and the rest of its file kept.

use std::borrow::Cow;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD, STANDARD};

use crate::support::document;
use crate::{Error, Result};

pub(crate) const CERTIFICATE: &str = "CERTIFICATE";
const BEGIN: &str = "-----BEGIN ";
const DASHES: &str = "-----";
/// Go's decoder does not mind the spare bits before the padding.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));

pub(crate) struct Block<'a> {
    pub(crate) label: &'a str,
    /// From the first dash to the last.
    pub(crate) place: Range<usize>,
    /// `None` when the END line is missing.
    body: Option<&'a str>,
    /// The text before the first dash, and after the last.
    before: &'a str,
    after: &'a str,
}

impl Block<'_> {
    pub(crate) fn is_certificate(&self) -> bool {
        self.label == CERTIFICATE
    }

    pub(crate) fn is_private_key(&self) -> bool {
        self.label.ends_with("PRIVATE KEY")
    }

    pub(crate) fn is_encrypted(&self) -> bool {
        self.label.starts_with("ENCRYPTED") || self.body.is_some_and(|body| body.contains("Proc-Type:"))
    }

    pub(super) fn is_commented_out(&self) -> bool {
        self.before.trim_end_matches([' ', '\t']).ends_with('#')
    }

    fn end_with_its_line(&self) -> usize {
        self.place.end + ["\r\n", "\n"].into_iter().find(|end| self.after.starts_with(end)).map_or(0, str::len)
    }

    /// Go sees a block only if its BEGIN and END lines each start at the margin, and hold nothing else.
    fn is_seen_by_go(&self) -> bool {
        let ends_line = |text: &str| {
            let rest = text.trim_start_matches([' ', '\t']);
            rest.is_empty() || rest.starts_with('\n') || rest.starts_with("\r\n")
        };
        let is_plain = |body: &str| body.is_ascii() && ends_line(body) && body.ends_with('\n');
        (self.before.is_empty() || self.before.ends_with('\n'))
            && self.body.is_some_and(is_plain)
            && ends_line(self.after)
    }

    pub(crate) fn decode(&self) -> Result<Vec<u8>> {
        let body = self.body.ok_or_else(|| Error::failed("a PEM block is truncated: it has no END line"))?;
        decode_base64(body).ok_or_else(|| Error::failed("a PEM block is not valid base64"))
    }
}

/// A file's bytes as text. What stands between blocks may be in any encoding.
pub(crate) fn text(bytes: &[u8]) -> Cow<'_, str> {
    document::decode(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes))
}

pub(crate) fn blocks(text: &str) -> impl Iterator<Item = Block<'_>> {
    let mut starts = text.match_indices(BEGIN).map(|(start, _)| start).peekable();
    std::iter::from_fn(move || {
        let start = starts.next()?;
        let limit = starts.peek().copied().unwrap_or(text.len());
        let inside = text.get(start + BEGIN.len()..limit)?;
        let (label, rest) = inside.split_once(DASHES).unwrap_or((inside, ""));
        let closed = rest
            .find('-')
            .and_then(|_| rest.split_once("-----END "))
            .and_then(|(body, after)| Some((body, limit - after.strip_prefix(label)?.strip_prefix(DASHES)?.len())));
        let (body, end) = (closed.map(|(body, _)| body), closed.map_or(limit, |(_, end)| end));
        Some(Block { label, place: start..end, body, before: text.get(..start)?, after: text.get(end..)? })
    })
}

/// Why Kubernetes cannot load the `wanted` blocks of a file from which we have read them. It takes plain PEM only.
pub(super) fn unloadable(file: &[u8], wanted: fn(&Block<'_>) -> bool) -> Option<&'static str> {
    let raw = String::from_utf8_lossy(file);
    let found: Vec<_> = blocks(&raw).filter(|block| wanted(block) && !block.is_commented_out()).collect();
    match found.iter().find(|block| !block.is_seen_by_go()) {
        Some(block) if block.before.ends_with('\u{feff}') => Some("a byte order mark stands before its BEGIN line"),
        Some(_) => Some("its BEGIN and END lines must each stand alone, not indented, and end in LF or CRLF"),
        None if found.iter().any(Block::is_encrypted) => Some("the key is encrypted with a passphrase"),
        None if !found.is_empty() => None,
        None if blocks(&text(file)).next().is_some() => Some("it is UTF-16 text; save it as ASCII"),
        None => Some("it is DER, not PEM"),
    }
}

pub(crate) fn encode(label: &str, der: &[u8]) -> String {
    let config = pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF);
    pem::encode_config(&pem::Pem::new(label, der), config)
}

/// Puts `new` in the place of the `wanted` blocks. The file's other blocks stay, such as a key beside a
/// certificate. A file with no others is replaced whole, since any text in it described what is gone.
pub(crate) fn replace(file: &[u8], wanted: fn(&Block<'_>) -> bool, new: &str) -> Vec<u8> {
    let old = text(file);
    let (replaced, kept): (Vec<_>, Vec<_>) = blocks(&old).partition(wanted);
    // A curve's parameters belong to the old key, and the new one names its own.
    if kept.iter().all(|block| block.label == "EC PARAMETERS") {
        return new.into();
    }
    if replaced.is_empty() {
        return append(old.as_bytes(), new);
    }
    let mut result = old.to_string();
    for (position, block) in replaced.into_iter().enumerate().rev() {
        result.replace_range(block.place.start..block.end_with_its_line(), if position == 0 { new } else { "" });
    }
    result.into()
}

/// Each block for which `edit` gives a text is replaced by that text. Every other character stays.
pub(super) fn edit_blocks(file: &[u8], mut edit: impl FnMut(&Block<'_>) -> Option<String>) -> Vec<u8> {
    let (old, mut result, mut copied) = (text(file), String::new(), 0);
    for block in blocks(&old).filter(|block| !block.is_commented_out()) {
        let Some(new) = edit(&block) else { continue };
        result.extend([old.get(copied..block.place.start).unwrap_or_default(), &new]);
        copied = block.end_with_its_line();
    }
    if copied == 0 { file.into() } else { (result + old.get(copied..).unwrap_or_default()).into() }
}

pub(crate) fn append(file: &[u8], new: &str) -> Vec<u8> {
    let separator: &[u8] = if file.is_empty() || file.ends_with(b"\n") { b"" } else { b"\n" };
    [file, separator, new.as_bytes()].concat()
}

/// White space anywhere is skipped.
pub(crate) fn decode_base64(text: &str) -> Option<Vec<u8>> {
    BASE64.decode(text.split_whitespace().collect::<String>()).ok()
}

pub(super) fn encode_base64(bytes: &[u8]) -> String {
    STANDARD.encode(bytes)
}
