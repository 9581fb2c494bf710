//! Keeps `man/` and `completions/` in step with the command line. `DAYTWO_UPDATE=1 cargo test` rewrites them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use clap::{Command, CommandFactory, Parser};
use clap_complete::Shell;

use super::{Cli, completions};

fn commands() -> Vec<Command> {
    fn with_descendants(command: &Command) -> Vec<Command> {
        [command.clone()].into_iter().chain(command.get_subcommands().flat_map(with_descendants)).collect()
    }
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    with_descendants(&root)
}

/// clap_mangen would run the examples together, as one paragraph under "EXTRA".
fn man_page(command: &Command) -> (String, String) {
    let source = format!("daytwo {}", env!("CARGO_PKG_VERSION"));
    let man = clap_mangen::Man::new(command.clone().after_help(None).after_long_help(None)).source(source);
    let mut bytes = Vec::new();
    man.render(&mut bytes).unwrap();
    let mut page = String::from_utf8(bytes).unwrap();
    for section in command.get_after_help().unwrap().to_string().split("\n\n") {
        let (title, body) = section.split_once(":\n").expect("each section after the help has a title");
        page += &format!(".SH \"{}\"\n.nf\n", title.to_uppercase());
        for line in body.lines() {
            let line = line.strip_prefix("  ").unwrap_or(line);
            page += &format!("\\&{}\n", line.replace('\\', r"\e").replace('-', r"\-").replace('\'', r"\(aq"));
        }
        page += ".fi\n";
    }
    (man.get_filename(), page)
}

fn assert_current(folder: &str, wanted: BTreeMap<String, String>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    if std::env::var_os("DAYTWO_UPDATE").is_some() {
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).unwrap();
        wanted.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    }
    let read =
        |entry: fs::DirEntry| (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap());
    let present: BTreeMap<_, _> = fs::read_dir(&folder).unwrap().map(|entry| read(entry.unwrap())).collect();
    let stale: Vec<_> =
        wanted.keys().chain(present.keys()).filter(|name| wanted.get(*name) != present.get(*name)).collect();
    assert!(stale.is_empty(), "run `DAYTWO_UPDATE=1 cargo test --lib generated` to refresh {stale:?}");
}

#[test]
fn the_man_pages_are_current() {
    assert_current("man", commands().iter().map(man_page).collect());
}

#[test]
fn the_completions_are_current() {
    let scripts = [("daytwo.bash", Shell::Bash), ("_daytwo", Shell::Zsh), ("daytwo.fish", Shell::Fish)];
    assert_current("completions", scripts.map(|(name, shell)| (name.into(), completions::script(shell))).into());
}

#[test]
fn every_command_has_an_example_that_parses() {
    for command in commands() {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default().replace("\\\n", "");
        let (_, examples) = help.split_once("Examples:\n").unwrap_or_else(|| panic!("{command} has no example"));
        let lines = examples.lines().take_while(|line| !line.is_empty());
        let calls: Vec<_> = lines.filter_map(|line| line.find("daytwo ").map(|start| &line[start..])).collect();
        assert!(!calls.is_empty(), "{command} has no example");
        for call in calls {
            let words = shlex::split(call).unwrap().into_iter().take_while(|word| ![">", "|"].contains(&word.as_str()));
            assert!(Cli::try_parse_from(words).is_ok(), "{call}");
        }
    }
}
