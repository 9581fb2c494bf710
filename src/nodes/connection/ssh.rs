//! How hosts are logged in to.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::support::document::serialized_as_text;
use crate::support::text::{display_as_serialized, shell_word};
use crate::{Error, Result};

/// The settings `ssh-command`, `ssh-user` and `ssh-by`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SshSettings {
    pub(crate) command: Option<SshCommand>,
    pub(crate) user: Option<SshUser>,
    pub(crate) by: Option<SshBy>,
}

impl SshSettings {
    pub(crate) fn is_unset(&self) -> bool {
        *self == Self::default()
    }
}

/// A program and its first arguments. It is split as a shell would, and no shell runs it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SshCommand {
    pub(crate) program: String,
    pub(crate) arguments: Vec<String>,
}

impl Default for SshCommand {
    fn default() -> Self {
        Self { program: "ssh".into(), arguments: Vec::new() }
    }
}

impl FromStr for SshCommand {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match shlex::split(text).filter(|_| !text.trim().contains(char::is_control)).as_deref() {
            Some([program, arguments @ ..]) => Ok(Self { program: program.clone(), arguments: arguments.into() }),
            _ => Err(Error::usage(format!("{text:?} is not a command like 'ssh -J bastion': check its quotes"))),
        }
    }
}

impl std::fmt::Display for SshCommand {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let words: Vec<_> = [&self.program].into_iter().chain(&self.arguments).map(|word| shell_word(word)).collect();
        f.write_str(&words.join(" "))
    }
}

serialized_as_text!(SshCommand);

/// A login name that cannot be taken for an option, nor for shell in a `ProxyCommand`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SshUser(String);

impl FromStr for SshUser {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim();
        let is_allowed = |c: char| c.is_alphanumeric() || "-_.@".contains(c);
        if name.is_empty() || name.starts_with('-') || !name.chars().all(is_allowed) {
            return Err(Error::usage(format!(
                "{text:?} is not a user name: use letters, digits, '-', '_', '.' and '@'"
            )));
        }
        Ok(Self(name.into()))
    }
}

impl std::fmt::Display for SshUser {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

serialized_as_text!(SshUser);

/// What ssh is given to find a node by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SshBy {
    Name,
    Address,
}

display_as_serialized!(SshBy);

impl FromStr for SshBy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim() {
            "name" => Ok(Self::Name),
            "address" => Ok(Self::Address),
            _ => Err(Error::usage(format!("ssh-by is `name` or `address`, not {text:?}"))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_reads_back_as_it_is_shown() {
        let command: SshCommand = r#" ssh -o "ProxyCommand=nc %h %p" "#.parse().unwrap();
        assert_eq!(command.arguments, ["-o", "ProxyCommand=nc %h %p"]);
        assert_eq!(command.to_string().parse(), Ok(command));
        assert!(["", "ssh 'open", "ssh\n-v"].iter().all(|text| text.parse::<SshCommand>().is_err()));
    }

    #[test]
    fn a_user_is_never_an_option_or_shell() {
        assert!(["-oProxyCommand=id", "a b", "$(id)", ""].iter().all(|text| text.parse::<SshUser>().is_err()));
    }
}
