//! The commands that a run suggests, and pasting them into a shell as they were printed.

use std::path::Path;

use serde_json::Value;

use super::{DAYTWO, Run, Sandbox};

impl Run {
    /// Each daytwo command in backticks, once, in the order printed. Of a JSON run, only those in the document.
    pub fn suggestions(&self) -> Vec<String> {
        let texts = match serde_json::from_str(&self.stdout) {
            Ok(document @ Value::Object(_)) => strings(document),
            _ => self.stdout.lines().chain(self.stderr.lines()).map(String::from).collect(),
        };
        let mut found = Vec::new();
        for command in texts.iter().flat_map(|text| commands_in(text)) {
            if !found.iter().any(|known| known == command) {
                found.push(command.to_owned());
            }
        }
        found
    }

    /// The first suggested command that holds `words`.
    #[track_caller]
    pub fn suggestion(&self, words: &str) -> String {
        let found = self.suggestions().into_iter().find(|command| command.contains(words));
        found.unwrap_or_else(|| panic!("expected a suggestion with {words:?} from {self}"))
    }
}

impl Sandbox {
    /// Gives `command` to `sh`, with the built program on the PATH. Fill in a placeholder first, with `replace`.
    pub fn paste(&self, command: &str) -> Run {
        let folder = Path::new(DAYTWO).parent().unwrap();
        Run::of(self.program("/bin/sh").args(["-c", &format!("PATH=$0:$PATH\n{command}")]).arg(folder))
    }
}

/// What stands in backticks and runs daytwo.
pub fn commands_in(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2).filter(|quoted| quoted.starts_with("daytwo ") || quoted.contains(" daytwo "))
}

fn strings(value: Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.into_iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.into_values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
