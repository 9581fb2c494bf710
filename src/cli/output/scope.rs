//! A suggested command must act on the cluster that was named, not on the default one, when it is pasted.

use std::sync::{PoisonError, RwLock};

/// The flag that chose the cluster, such as `--cluster prod`.
static FLAG: RwLock<Option<String>> = RwLock::new(None);

pub(in crate::cli) fn set(flag: Option<String>) {
    *FLAG.write().unwrap_or_else(PoisonError::into_inner) = flag;
}

pub(super) fn apply(message: &str) -> String {
    match &*FLAG.read().unwrap_or_else(PoisonError::into_inner) {
        Some(flag) => insert(flag, message),
        None => message.into(),
    }
}

/// Messages put a command in backticks, or after a colon.
fn insert(flag: &str, message: &str) -> String {
    let mut scoped = String::new();
    for piece in message.split_inclusive("daytwo ") {
        let follows_name = scoped.ends_with("`daytwo ") || scoped.ends_with(": daytwo ");
        let word = piece.split([' ', '`']).next().unwrap_or_default();
        let on_a_cluster = [
            "certs",
            "node",
            "ha",
            "osd",
            "status",
            "connect",
            "disconnect",
            "init",
            "import",
            "snapshot",
            "config",
            "block",
        ];
        if follows_name && on_a_cluster.contains(&word) {
            scoped.extend([flag, " "]);
        }
        scoped.push_str(piece);
    }
    scoped
}
