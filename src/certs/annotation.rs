//! The edit to a manifest that makes the kubelet restart its pod, and leaves every other byte as it was.

use serde_json::Value;

use super::yaml;
use crate::support::timestamp::Timestamp;
use crate::{Error, Result};

const ANNOTATION: &str = "daytwo/restartedAt";
/// Each try parses the file again.
const MOST_EDITS_TRIED: usize = 32;

/// The same text with a new value in one annotation.
///
/// Each likely place is tried, and the edit that reads back as exactly that change is the answer.
pub(super) fn stamp(text: &str, pod: &Value, now: Timestamp) -> Result<String> {
    let mut wanted = pod.clone();
    let annotations = wanted.get_mut("metadata").and_then(Value::as_object_mut).map(|metadata| {
        let slot = metadata.entry("annotations").or_insert(Value::Null);
        if slot.is_null() {
            *slot = Value::Object(serde_json::Map::new());
        }
        slot
    });
    let annotations = annotations.and_then(Value::as_object_mut).ok_or_else(not_editable)?;
    let old = annotations.get(ANNOTATION).and_then(Value::as_str).map(str::to_owned);
    // The kubelet acts on a difference, so two restarts within a second still need two values.
    let stamp = if old == Some(now.to_string()) { format!("{now} again") } else { now.to_string() };
    annotations.insert(ANNOTATION.into(), stamp.clone().into());
    let edits = match old.filter(|old| !old.is_empty()) {
        Some(old) => text.match_indices(&old).map(|(at, _)| (at..at + old.len(), stamp.clone())).collect(),
        None => insertions(text, &stamp),
    };
    let mut edited = edits.into_iter().take(MOST_EDITS_TRIED).map(|(place, new)| {
        let mut text = text.to_owned();
        text.replace_range(place, &new);
        text
    });
    edited.find(|text| yaml::read::<Value>(text, "").is_ok_and(|pod| pod == wanted)).ok_or_else(not_editable)
}

fn insertions(text: &str, stamp: &str) -> Vec<(std::ops::Range<usize>, String)> {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let (in_block, in_flow) = (format!("{ANNOTATION}: \"{stamp}\""), format!("\"{ANNOTATION}\": \"{stamp}\""));
    let mut edits = Vec::new();
    for key in ["annotations", "metadata"] {
        for (start, _) in text.match_indices(key) {
            let rest = text.get(start + key.len()..).unwrap_or_default();
            let Some(rest) = rest.trim_start_matches(['"', '\'', ' ']).strip_prefix(':') else { continue };
            let at = |tail: &str| text.len() - tail.len()..text.len() - tail.len();
            if let Some(inside) = rest.trim_start().strip_prefix('{') {
                let comma = if inside.trim_start().starts_with('}') { "" } else { ", " };
                let entry = if key == "metadata" { format!("\"annotations\": {{{in_flow}}}") } else { in_flow.clone() };
                edits.push((at(inside), entry + comma));
            } else if let Some((_, below)) = rest.split_once('\n') {
                let next = below.lines().find(|line| !line.trim().is_empty() && !line.trim().starts_with('#'));
                let indent = " ".repeat(next.map_or(0, |line| line.len() - line.trim_start().len()));
                if key == "metadata" {
                    edits.push((at(below), format!("{indent}annotations:{newline}{indent}  {in_block}{newline}")));
                } else {
                    edits.extend(
                        ["", "  ", "    "].map(|more| (at(below), format!("{indent}{more}{in_block}{newline}"))),
                    );
                }
            }
        }
    }
    edits
}

fn not_editable() -> Error {
    Error::failed("the annotation that restarts the pod cannot be added to it")
        .with_hint("give it a plain metadata.annotations mapping")
}
