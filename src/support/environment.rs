//! Environment variables, read once and passed down.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use super::nss;

/// The variables that the program started with. Empty for a caller of the library.
#[derive(Clone, Default)]
pub(crate) struct Environment(BTreeMap<OsString, OsString>);

impl Environment {
    /// An empty variable counts as unset.
    pub(crate) fn path(&self, name: &str) -> Option<PathBuf> {
        self.0.get(OsStr::new(name)).filter(|value| !value.is_empty()).map(PathBuf::from)
    }

    pub(crate) fn text(&self, name: &str) -> Option<String> {
        self.path(name).map(|value| value.to_string_lossy().into_owned())
    }

    pub(crate) fn home(&self) -> Option<PathBuf> {
        self.path("HOME").or_else(nss::own_home)
    }

    /// The person behind `sudo`, where there is one.
    pub(crate) fn user(&self) -> String {
        ["SUDO_USER", "USER", "LOGNAME"].into_iter().find_map(|name| self.text(name)).unwrap_or_else(|| {
            let user = rustix::process::getuid();
            if user.is_root() { "root".into() } else { format!("uid {}", user.as_raw()) }
        })
    }

    pub(crate) fn is_under_sudo(&self) -> bool {
        self.path("SUDO_USER").is_some()
    }

    /// Only sudo 1.9.16 and later say where it is.
    pub(crate) fn home_of_sudo_user(&self) -> Option<PathBuf> {
        let name = self.text("SUDO_USER")?;
        self.path("SUDO_HOME").or_else(|| nss::home_of(&name))
    }
}

impl FromIterator<(OsString, OsString)> for Environment {
    fn from_iter<I: IntoIterator<Item = (OsString, OsString)>>(variables: I) -> Self {
        Self(variables.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_home_of_the_user_behind_an_older_sudo_is_looked_up() {
        let home = |user: &str| Environment::from_iter([("SUDO_USER".into(), user.into())]).home_of_sudo_user();
        assert_eq!((home("root"), home("no such user"), home("")), (Some("/root".into()), None, None));
    }
}
