//! Fitting a message to the terminal, without breaking a command that is there to be pasted.

use std::os::fd::AsFd;

use textwrap::core::Word;
use textwrap::{Options, WordSeparator, WordSplitter};

/// `None` off a terminal, where a message stays on one line for logs and `grep`.
pub(super) fn width_of(stream: impl AsFd) -> Option<usize> {
    rustix::termios::tcgetwinsize(stream).ok().map(|size| usize::from(size.ws_col)).filter(|columns| *columns > 0)
}

/// Lines after the first are indented further than it.
pub(super) fn fill(message: &str, width: Option<usize>) -> String {
    let Some(width) = width else { return message.into() };
    let indent = " ".repeat(message.len() - message.trim_start().len() + 2);
    let options = Options::new(width).subsequent_indent(&indent).break_words(false);
    textwrap::fill(
        message,
        options.word_separator(WordSeparator::Custom(words)).word_splitter(WordSplitter::NoHyphenation),
    )
}

/// What stands in backticks counts as one word.
fn words(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let mut in_command = false;
    let ends_word = move |c| {
        in_command ^= c == '`';
        c == ' ' && !in_command
    };
    Box::new(line.split_inclusive(ends_word).map(Word::from))
}

#[cfg(test)]
mod tests {
    use super::*;

    const HINT: &str = "hint: drop the control-plane node with `daytwo node retire cp3`, then try again";

    #[test]
    fn a_message_breaks_between_words_and_never_inside_a_command() {
        let expected = "hint: drop the\n  control-plane node\n  with\n  `daytwo node retire cp3`,\n  then try again";
        assert_eq!(fill(HINT, Some(20)), expected);
    }

    #[test]
    fn off_a_terminal_a_message_is_one_line() {
        assert_eq!(fill(HINT, width_of(tempfile::tempfile().unwrap())), HINT);
    }
}
