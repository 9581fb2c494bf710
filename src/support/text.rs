//! Wording helpers, and the guard that keeps foreign text from acting on a terminal.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt::Display;
use std::path::Path;

/// Spells out control and direction-changing characters, line breaks included.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let acts = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return text.into();
    }
    let mut safe = String::new();
    for c in text.chars() {
        if acts(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe.into()
}

/// Shows each of these field-less enums as the word that its JSON uses.
macro_rules! display_as_serialized {
    ($($name:ty),+) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )+};
}
pub(crate) use display_as_serialized;

/// One shell word, for a command that a hint offers to be pasted.
pub(crate) fn shell_word(text: &str) -> String {
    let text = printable(text);
    let plain = |c: char| c.is_ascii_alphanumeric() || "_-./:=,@+".contains(c);
    if !text.is_empty() && text.chars().all(plain) {
        return text.into_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// ` --flag PATH`, for such a command.
pub(crate) fn path_flag(flag: &str, path: &Path) -> String {
    format!(" {flag} {}", shell_word(&path.to_string_lossy()))
}

/// `1 node`, `2 nodes`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `1.5 GiB`.
pub(crate) fn byte_size(number: u64) -> String {
    let step = (number.max(1).ilog2() / 10) as usize;
    let unit = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"].get(step).unwrap_or(&"?");
    format!("{:.*} {unit}", step.min(1), number as f64 / 1024f64.powi(step as i32))
}

/// `a, b, c`.
pub(crate) fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// `a, b, c and 497 more`, where there may be hundreds.
pub(crate) fn list_some<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 8;
    let mut items = items.into_iter();
    let shown = list(items.by_ref().take(SHOWN));
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// Orders runs of digits by value, so that `node2` comes before `node10`.
pub(crate) fn natural_order(left: &str, right: &str) -> Ordering {
    fn runs(text: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(|run| match run {
            [b'0'..=b'9', ..] => {
                let value = &run[run.iter().take_while(|digit| **digit == b'0').count()..];
                (b'0', value.len(), value)
            }
            _ => (run.first().copied().unwrap_or_default(), 0, run),
        })
    }
    runs(left).cmp(runs(right)).then_with(|| left.cmp(right))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_cannot_reach_a_terminal() {
        assert_eq!(printable("a\x1b[2Jb\n\u{9b}\u{202e}é"), r"a\u{1b}[2Jb\n\u{9b}\u{202e}é");
    }

    #[test]
    fn a_shell_reads_a_quoted_word_back() {
        for word in ["cp1", "", "a b", "it's", "$(id)", "a;b"] {
            assert_eq!(shlex::split(&shell_word(word)).unwrap(), [word]);
        }
        assert_eq!(shell_word("$(id)"), "'$(id)'");
    }

    #[test]
    fn numbers_sort_by_value() {
        let mut names = ["node10", "node2", "node", "a9b", "node02", "a10", "node-1"];
        names.sort_by(|a, b| natural_order(a, b));
        assert_eq!(names, ["a9b", "a10", "node", "node-1", "node02", "node2", "node10"]);
    }
}
