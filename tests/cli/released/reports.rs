//! Turns a command's run into facts: its exit code, and its JSON keys or its metrics.

use regex::Regex;
use serde_json::Value;

use super::{Facts, assert_still_true};
use crate::common::Sandbox;

/// The keys whose values programs compare. Of any other value, only the type is pinned.
const WORDS: &str = "action apiVersion area availability caName code command dryRun health kind membership outcome \
    part reachability restart restarted role severity source state status system type";

#[derive(Default)]
pub struct Reports(Facts);

impl Reports {
    /// Runs each line of `script` with `-o json`, or as it is if it asks for metrics. A `#` starts a label.
    pub fn run(&mut self, sandbox: &Sandbox, script: &str) {
        for line in script.lines().map(str::trim).filter(|line| !line.is_empty()) {
            assert!(!self.0.iter().any(|(subject, _)| subject == line), "`{line}` runs twice: give it a # label");
            let wants_metrics = line.contains("-o prometheus");
            let run = sandbox.run(&if wants_metrics { line.into() } else { format!("-o json {line}") });
            let mut facts = vec![format!("exit {}", run.code.unwrap_or_else(|| panic!("killed: {run}")))];
            if wants_metrics {
                facts.extend(metrics(&run.stdout));
            } else if let Ok(document) = serde_json::from_str(&run.stdout) {
                describe("", &document, &mut facts);
            }
            self.0.extend(facts.into_iter().map(|fact| (line.into(), fact)));
        }
    }

    #[track_caller]
    pub fn assert_as_released(&self, file: &str) {
        assert_still_true(file, &self.0);
    }
}

fn describe(path: &str, value: &Value, facts: &mut Vec<String>) {
    let key = path.trim_end_matches("[]").rsplit('.').next().unwrap();
    let kind = match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, value)| describe(&format!("{path}.{key}"), value, facts));
            "object"
        }
        Value::Array(items) => {
            items.iter().for_each(|item| describe(&format!("{path}[]"), item, facts));
            "array"
        }
        // Whether there is a hint is a matter of wording.
        _ if value.is_null() || key == "hint" => "?",
        _ if WORDS.split(' ').any(|word| word == key) => &value.to_string(),
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        _ => "string",
    };
    if !path.is_empty() {
        facts.push(format!("{path} {kind}"));
    }
}

/// Each metric's name with its labels' names, and its type.
fn metrics(text: &str) -> Vec<String> {
    let label_value = Regex::new(r#"="(?:[^"\\]|\\.)*""#).unwrap();
    let sample = |line: &str| label_value.replace_all(line, "").split(' ').next().unwrap().to_owned();
    let lines = text.lines().filter(|line| !line.starts_with("# HELP"));
    lines.map(|line| line.strip_prefix("# TYPE ").map_or_else(|| sample(line), Into::into)).collect()
}
