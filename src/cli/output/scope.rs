//! A suggested command must act on the cluster that was named, not on the default one, when it is pasted.

use std::sync::{PoisonError, RwLock};

use serde::Serialize;

use crate::support::verbatim::OrderedJson;

/// The commands that work on no one cluster.
const UNSCOPED: [&str; 3] = ["clusters", "completions", "demo"];

/// The keys under which a document holds the operator's own data, which stays as it is.
const DATA: [&str; 2] = ["labels", "engineLabels"];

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

    /// Messages put a command after a colon, or in backticks, where a variable or a pipe may come before it.
    fn insert(&self, message: &str) -> String {
        let (mut scoped, mut in_backticks) = (String::new(), false);
        for piece in message.split_inclusive("daytwo ") {
            let follows_name = scoped.ends_with("`daytwo ")
                || scoped.ends_with(": daytwo ")
                || (in_backticks && scoped.ends_with(" daytwo "));
            in_backticks ^= piece.matches('`').count() % 2 == 1;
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

/// `document` with the cluster in each of its suggestions. `None` if it needs no change.
pub(super) fn apply_to_document(document: &impl Serialize) -> Option<OrderedJson> {
    let scope = SCOPE.read().unwrap_or_else(PoisonError::into_inner);
    let scope = scope.as_ref()?;
    let json = serde_json::to_string(document).ok().filter(|json| json.contains("daytwo "))?;
    let mut document = serde_json::from_str(&json).ok()?;
    insert_throughout(scope, &mut document);
    Some(document)
}

fn insert_throughout(scope: &Scope, document: &mut OrderedJson) {
    match document {
        OrderedJson::Text(text) => *text = scope.insert(text),
        OrderedJson::List(items) => items.iter_mut().for_each(|item| insert_throughout(scope, item)),
        OrderedJson::Map(fields) => {
            let messages = fields.iter_mut().filter(|(key, _)| !DATA.contains(&key.as_str()));
            messages.for_each(|(_, value)| insert_throughout(scope, value));
        }
        OrderedJson::Other(_) => {}
    }
}
