//! Help wraps to the terminal, but its examples must not: half of a pasted command is another command.

use clap::Command;

/// clap wraps `after_help` and leaves a template's own text alone, so the examples move there.
pub(super) fn with_whole_examples(command: Command) -> Command {
    let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let template = format!("{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{{all-args}}\n\n{examples}");
    command.help_template(template).mut_subcommands(with_whole_examples)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    fn check(command: &mut Command) {
        let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let help = command.clone().term_width(30).render_long_help().to_string();
        assert!(help.contains("Usage:") && help.trim_end().ends_with(examples.trim_end()), "{help}");
        command.get_subcommands_mut().for_each(check);
    }

    #[test]
    fn no_example_is_wrapped_on_a_narrow_terminal() {
        check(&mut with_whole_examples(crate::cli::Cli::command()));
    }
}
