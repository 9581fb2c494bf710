//! Each command's flags and arguments, read from its `-h`.

use std::collections::BTreeSet;

use regex::Regex;

use super::{Facts, assert_still_true, pinned, scenarios};
use crate::common::Sandbox;

#[test]
fn every_flag_and_argument_is_still_there() {
    let mut found = Facts::new();
    for (command, help) in commands() {
        found.extend(facts_in(&help).into_iter().map(|fact| (command.clone(), fact)));
    }
    // A global flag is pinned once, and every command must have it.
    let global: Vec<_> = found.iter().filter(|(command, _)| command == "daytwo").map(|it| it.1.clone()).collect();
    let commands: BTreeSet<_> = found.iter().map(|(command, _)| command.clone()).collect();
    for fact in global {
        if commands.iter().all(|command| found.contains(&(command.clone(), fact.clone()))) {
            found.retain(|(_, other)| *other != fact);
            found.insert(("every command".into(), fact));
        }
    }
    assert_still_true("flags", &found);
}

#[test]
fn the_formats_that_the_help_leaves_out_still_work() {
    let sandbox = Sandbox::with_inventory();
    for format in ["table", "simple"] {
        assert_eq!(sandbox.ok(&format!("node ls --format {format}")).stdout, sandbox.ok("node ls").stdout);
    }
}

#[test]
fn every_command_has_its_report_pinned() {
    let pins: Facts = scenarios::FILES.into_iter().flat_map(pinned).collect();
    for (command, _) in commands().into_iter().filter(|(_, help)| entries(help, "Commands:").is_empty()) {
        let is_pinned = pins.iter().any(|(line, _)| format!("daytwo {line} ").starts_with(&format!("{command} ")));
        assert!(is_pinned, "add `{command}` to tests/cli/released/scenarios.rs, and run it with DAYTWO_PIN=1");
    }
}

/// Every command, such as `daytwo node ls`, with its help.
fn commands() -> Vec<(String, String)> {
    let sandbox = Sandbox::new();
    let (mut found, mut queue) = (Vec::new(), vec![String::new()]);
    while let Some(words) = queue.pop() {
        let help = sandbox.ok(&format!("{words} -h")).stdout;
        let names = entries(&help, "Commands:").into_iter().map(|(name, _)| name);
        queue.extend(names.filter(|name| name != "help").map(|name| format!("{words} {name}")));
        found.push((format!("daytwo{words}"), help));
    }
    found
}

/// The entries under each heading that ends in `heading`: the first column, and the rest on one line.
fn entries(help: &str, heading: &str) -> Vec<(String, String)> {
    let start = Regex::new(r"^(?:  |      (?:--))\S").unwrap();
    let (mut found, mut is_wanted) = (Vec::<(String, String)>::new(), false);
    for line in help.lines().filter(|line| !line.is_empty()) {
        if !line.starts_with(' ') {
            is_wanted = line.ends_with(heading) && !["Examples:", "Exit codes:"].contains(&line);
        } else if is_wanted && start.is_match(line) {
            let (name, rest) = line.trim().split_once("  ").unwrap_or((line.trim(), ""));
            found.push((name.into(), rest.trim().into()));
        } else if let Some((_, rest)) = found.last_mut().filter(|_| is_wanted) {
            *rest += &format!(" {}", line.trim());
        }
    }
    found
}

fn facts_in(help: &str) -> Vec<String> {
    let note = Regex::new(r"\[(default|env|alias|aliases|possible values): ([^\]]*)\]").unwrap();
    let placeholder = Regex::new(r"<[^>]*>").unwrap();
    let (mut facts, mut position) = (Vec::new(), 0);
    for (spelling, description) in entries(help, ":") {
        let name = if let Some(start) = spelling.find("--") {
            let (short, long) = spelling.split_at(start);
            let (name, value) = long.split_at(long.find([' ', '[', '.']).unwrap_or(long.len()));
            facts.extend(short.strip_suffix(", ").map(|short| format!("{name} short {short}")));
            facts.push(format!("{name}{}", placeholder.replace_all(value, "VALUE")));
            name.to_owned()
        } else if spelling.starts_with(['<', '[']) {
            position += 1;
            let name = format!("argument {position}");
            facts.push(name.clone());
            facts.extend(spelling.starts_with('[').then(|| format!("{name} optional")));
            facts.extend(spelling.ends_with("...").then(|| format!("{name} repeats")));
            name
        } else {
            facts.push(format!("command {spelling}"));
            format!("command {spelling}")
        };
        for (_, [kind, text]) in note.captures_iter(&description).map(|found| found.extract()) {
            match kind {
                // A default with spaces in it is a description, whose wording is free.
                "default" => facts.extend((!text.contains(' ')).then(|| format!("{name} default {text}"))),
                "env" => facts.push(format!("{name} variable {}", text.split('=').next().unwrap())),
                "possible values" => facts.extend(text.split(", ").map(|value| format!("{name} accepts {value}"))),
                _ => facts.extend(text.split(", ").map(|alias| format!("{name} alias {alias}"))),
            }
        }
    }
    facts
}
