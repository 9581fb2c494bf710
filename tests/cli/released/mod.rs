//! What was released keeps working: flags, exit codes, JSON keys, metrics and the Rust API.
//!
//! Each file in `tests/fixtures/released` lists facts that must still hold. New flags and keys pass without a change
//! to it. At a release, `DAYTWO_PIN=1 cargo test --test cli released` adds them; it never drops a line.

mod api;
mod examples;
mod flags;
mod reports;
mod scenarios;

use std::collections::BTreeSet;
use std::fs;

use crate::common::in_tests;

/// Pairs of a subject, such as a command, and something that is true of it.
type Facts = BTreeSet<(String, String)>;

fn pinned(file: &str) -> Facts {
    let path = in_tests(&format!("fixtures/released/{file}.txt"));
    let text = fs::read_to_string(&path).unwrap_or_else(|cause| panic!("{}: {cause}", path.display()));
    let (mut facts, mut subject) = (Facts::new(), "");
    for line in text.lines() {
        match line.strip_prefix("  ") {
            Some(fact) => drop(facts.insert((subject.into(), fact.into()))),
            None => subject = line,
        }
    }
    facts
}

/// Fails unless each fact in `file` is in `found`. A fact that ends in `?` asks only for its start.
#[track_caller]
fn assert_still_true(file: &str, found: &Facts) {
    let mut facts = pinned(file);
    let holds = |wanted: &(String, String)| match wanted.1.strip_suffix(" ?") {
        Some(key) => found.iter().any(|(subject, fact)| {
            *subject == wanted.0 && fact.strip_prefix(key).is_some_and(|rest| rest.starts_with([' ', '.', '[']))
        }),
        None => found.contains(wanted),
    };
    let lost: Vec<_> =
        facts.iter().filter(|fact| !holds(fact)).map(|(subject, fact)| format!("{subject}: {fact}")).collect();
    assert!(lost.is_empty(), "released, but now gone or changed ({file}.txt):\n{}", lost.join("\n"));

    if std::env::var_os("DAYTWO_PIN").is_some() {
        facts.extend(found.iter().cloned());
        write(file, &facts);
    }
    assert!(!facts.is_empty(), "{file}.txt pins nothing");
}

fn write(file: &str, facts: &Facts) {
    let (mut text, mut last) = (String::new(), "");
    for (subject, fact) in facts {
        if subject != last {
            text += &format!("{subject}\n");
            last = subject;
        }
        text += &format!("  {fact}\n");
    }
    fs::write(in_tests(&format!("fixtures/released/{file}.txt")), text).unwrap();
}
