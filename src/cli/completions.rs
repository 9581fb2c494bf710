//! `daytwo completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use super::output::Exit;
use super::session::Session;
use crate::Result;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo completions bash > /etc/bash_completion.d/daytwo")]
pub(super) struct CompletionsArgs {
    /// The shell
    shell: Shell,
}

impl CompletionsArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        session.output.print_raw(&script(self.shell))
    }
}

pub(super) fn script(shell: Shell) -> String {
    let (mut command, mut script) = (Cli::command(), Vec::new());
    clap_complete::generate(shell, &mut command, "daytwo", &mut script);
    let mut script = String::from_utf8_lossy(&script).into_owned();
    if shell == Shell::Fish {
        fish_positionals(&command, &[], &mut script);
    }
    script
}

/// clap's script for fish offers no values for positional arguments, such as certificate names.
fn fish_positionals(command: &clap::Command, path: &[&str], script: &mut String) {
    let values: Vec<_> = command.get_positionals().flat_map(clap::Arg::get_possible_values).collect();
    let words: Vec<_> = values.iter().filter(|value| !value.is_hide_set()).map(|value| value.get_name()).collect();
    if let Some((first, rest)) = path.split_first().filter(|_| !words.is_empty()) {
        let seen: String = rest.iter().map(|name| format!("; and __fish_seen_subcommand_from {name}")).collect();
        let condition = format!("__fish_daytwo_using_subcommand {first}{seen}");
        script.push_str(&format!("complete -c daytwo -n \"{condition}\" -f -a \"{}\"\n", words.join(" ")));
    }
    for subcommand in command.get_subcommands() {
        fish_positionals(subcommand, &[path, &[subcommand.get_name()]].concat(), script);
    }
}
