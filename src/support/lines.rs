//! Another program's output as lines that are fit to show: short, and without secrets.

use super::secrets::Redactor;

/// How many bytes of one line are held. A longer one loses its start.
const MAX_HELD: usize = 64 << 10;
/// How many characters are shown from each end of a long line.
const SHOWN_ENDS: usize = 500;

/// Follows one stream. As on a terminal, a progress bar that redraws its line leaves only its last state.
#[derive(Default)]
pub(crate) struct Lines {
    held: Vec<u8>,
    has_lost_start: bool,
    /// A carriage return has come, and more text would replace what is held.
    has_returned: bool,
    redactor: Redactor,
}

impl Lines {
    /// The lines that `bytes` complete. Blank ones are left out.
    pub(crate) fn push(&mut self, bytes: &[u8]) -> Vec<String> {
        let mut lines = Vec::new();
        for &byte in bytes {
            match byte {
                b'\n' => lines.extend(self.finish()),
                b'\r' => self.has_returned = true,
                _ => self.hold(byte),
            }
        }
        lines
    }

    /// Ends the current line, which at the end of a stream may have no line break.
    pub(crate) fn finish(&mut self) -> Option<String> {
        let (held, has_lost_start) = (std::mem::take(&mut self.held), std::mem::take(&mut self.has_lost_start));
        let text = String::from_utf8_lossy(&held);
        if text.trim().is_empty() {
            return None;
        }
        let line = self.redactor.redact(&text)?.replace('\t', " ");
        Some(shorten(&line, has_lost_start))
    }

    fn hold(&mut self, byte: u8) {
        if std::mem::take(&mut self.has_returned) {
            self.held.clear();
            self.has_lost_start = false;
        }
        if self.held.len() >= MAX_HELD {
            self.held.drain(..MAX_HELD / 2);
            self.has_lost_start = true;
        }
        self.held.push(byte);
    }
}

/// The last line of a program's output, which is where it says why it failed.
pub(crate) fn last_line(output: &[u8]) -> Option<String> {
    let mut lines = Lines::default();
    let last_whole = lines.push(output).pop();
    lines.finish().or(last_whole).map(|line| line.trim().into())
}

/// It comes after the hiding, since a secret that was cut in two would no longer be known by its shape.
fn shorten(line: &str, has_lost_start: bool) -> String {
    let offsets = || line.char_indices().map(|(offset, _)| offset);
    let head_end = offsets().nth(SHOWN_ENDS).unwrap_or(line.len());
    let tail_start = offsets().nth_back(SHOWN_ENDS - 1).unwrap_or(0);
    let (head, tail) = (line.split_at(head_end).0, line.split_at(tail_start).1);
    if has_lost_start {
        // The first word may be the rest of a secret.
        format!("...{}", tail.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "+/=_-".contains(c)))
    } else if head_end < tail_start {
        format!("{head}...{tail}")
    } else {
        line.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_the_same_however_the_bytes_arrive() {
        let output = "one\r\n\n10%\r55%\rdéjà\tvu\r\r\ntoken abcdef.0123456789abcdef\nlast\r".as_bytes();
        for size in 1..=output.len() {
            let mut lines = Lines::default();
            let mut shown: Vec<_> = output.chunks(size).flat_map(|chunk| lines.push(chunk)).collect();
            shown.extend(lines.finish());
            assert_eq!(shown, ["one", "déjà vu", "token [hidden]", "last"]);
        }
    }

    #[test]
    fn a_long_line_keeps_both_ends() {
        let line = last_line(format!("bad reply {} at last\n", "é".repeat(9000)).as_bytes()).unwrap();
        assert_eq!(line, format!("bad reply {}...{} at last", "é".repeat(490), "é".repeat(492)));
    }

    #[test]
    fn an_endless_line_is_not_held_and_shows_no_part_of_a_key() {
        let mut lines = Lines::default();
        assert!(lines.push(format!("key: \"LS0tLS1CRUdJT{}\" is bad", "TUhj".repeat(MAX_HELD)).as_bytes()).is_empty());
        assert!(lines.held.len() <= MAX_HELD);
        assert_eq!(lines.finish().unwrap(), "...\" is bad");
    }
}
