//! What `ceph -f json` prints, which is not always JSON.

use serde::de::DeserializeOwned;

/// How C++ prints a float that is not finite. Early Reef has them in a pool's read balance scores.
const NOT_FINITE: [&str; 4] = ["inf", "-inf", "nan", "-nan"];

/// A number that is not finite reads as null, and bytes that are not UTF-8 as U+FFFD.
pub(super) fn parse<T: DeserializeOwned>(output: &[u8]) -> serde_json::Result<T> {
    // A listing of PGs can be large, so only an answer that needs it is copied.
    serde_json::from_slice(output).or_else(|_| serde_json::from_str(&repair(&String::from_utf8_lossy(output))))
}

/// Strings stay as they are, whatever they hold.
pub(super) fn repair(text: &str) -> String {
    let (mut repaired, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' => string_length(rest),
            _ if is_in_word(first) => rest.find(|next| !is_in_word(next)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        repaired.push_str(if NOT_FINITE.contains(&token) { "null" } else { token });
        rest = after;
    }
    repaired
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '-'
}

/// Of the string that `text` starts with, quotes included. One that is never closed takes the rest.
fn string_length(text: &str) -> usize {
    let mut bytes = text.bytes().enumerate().skip(1);
    while let Some((place, byte)) = bytes.next() {
        match byte {
            b'"' => return place + 1,
            b'\\' => drop(bytes.next()),
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_number_that_is_not_finite_is_null_and_a_string_with_its_letters_stays() {
        let output = r#"{"a":inf,"b": [-inf, nan,-nan ,-1e-3],"k8s:inf,":"\":inf,\\","é":nan}"#;
        let expected = json!({"a": null, "b": [null, null, null, -0.001], "k8s:inf,": "\":inf,\\", "é": null});
        assert_eq!(parse::<Value>(output.as_bytes()).unwrap(), expected);
    }

    #[test]
    fn a_name_that_is_not_utf_8_is_read() {
        assert_eq!(parse::<[String; 1]>(b"[\"caf\xe9\"]").unwrap(), ["caf\u{fffd}"]);
    }

    #[test]
    fn other_damage_and_a_needed_number_that_is_not_finite_are_errors() {
        for output in ["[info]", "[1inf]", "[--inf]", "[\"inf]", "[inf", "\"\\"] {
            assert!(parse::<Value>(output.as_bytes()).is_err(), "{output}");
        }
        assert!(parse::<[u32; 1]>(b"[inf]").is_err());
    }
}
