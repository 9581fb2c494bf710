//! A suggested command must act on the cluster that was named, not on the default one, when it is pasted.

use std::sync::{PoisonError, RwLock};

/// The commands that work on no one cluster.
const UNSCOPED: [&str; 3] = ["clusters", "completions", "demo"];

/// `None` on the default cluster.
static SCOPE: RwLock<Option<Scope>> = RwLock::new(None);

pub(in crate::cli) struct Scope {
    /// The flag that chose the cluster, such as `--cluster prod`.
    flag: String,
    commands: Vec<String>,
}

impl Scope {
    pub(in crate::cli) fn new(flag: String, program: &clap::Command) -> Self {
        let names = program.get_subcommands().map(clap::Command::get_name);
        Self { flag, commands: names.filter(|name| !UNSCOPED.contains(name)).map(Into::into).collect() }
    }

    /// Messages put a command in backticks, or after a colon.
    fn insert(&self, message: &str) -> String {
        let mut scoped = String::new();
        for piece in message.split_inclusive("daytwo ") {
            let follows_name = scoped.ends_with("`daytwo ") || scoped.ends_with(": daytwo ");
            let word = piece.split([' ', '`']).next().unwrap_or_default();
            if follows_name && self.commands.iter().any(|command| command == word) {
                scoped.extend([&self.flag, " "]);
            }
            scoped.push_str(piece);
        }
        scoped
    }
}

pub(in crate::cli) fn set(scope: Option<Scope>) {
    *SCOPE.write().unwrap_or_else(PoisonError::into_inner) = scope;
}

pub(super) fn apply(message: &str) -> String {
    match &*SCOPE.read().unwrap_or_else(PoisonError::into_inner) {
        Some(scope) => scope.insert(message),
        None => message.into(),
    }
}
