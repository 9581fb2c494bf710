//! The one error type: a kind that decides the exit code, the cause, and the next step.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::support::secrets::shown_path;

/// The result of any daytwo operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation did not succeed, and what to do next.
///
/// The message is whole by itself. [`source`](std::error::Error::source) leads to the errors behind it, which take
/// no part in comparisons or in JSON.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    hint: Option<String>,
    source: Option<Arc<anyhow::Error>>,
}

impl Error {
    /// The class of failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The thing that went wrong, and its cause.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The next step, where one is known.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: None, source: None }
    }

    pub(crate) fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub(crate) fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotFound, message)
    }

    pub(crate) fn refused(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused, message)
    }

    pub(crate) fn conflict(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Conflict, message)
    }

    pub(crate) fn incomplete(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Incomplete, message)
    }

    /// A failed file operation: `Error::io("read", path, cause)`.
    pub(crate) fn io(verb: &str, path: &Path, cause: io::Error) -> Self {
        let error = Self::failed(format!("cannot {verb} {}: {cause}", shown_path(path)));
        match cause.kind() {
            io::ErrorKind::PermissionDenied => error.with_hint("run it as root or as the file's owner"),
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                error.with_hint("free some space on that file system, then run the command again")
            }
            io::ErrorKind::NotFound => error.with_hint("check the path"),
            _ => error,
        }
        .caused_by(cause)
    }

    /// Keeps `cause` for `-v` and for callers. Never a parser's error that may quote a key or a token.
    pub(crate) fn caused_by(self, cause: impl Into<anyhow::Error>) -> Self {
        Self { source: Some(Arc::new(cause.into())), ..self }
    }

    pub(crate) fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub(crate) fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// Puts `; more` after the message.
    pub(crate) fn and(self, more: impl Display) -> Self {
        Self { message: format!("{}; {more}", self.message), ..self }
    }

    /// Adds the `steps` that a run did not get to, if there are any.
    pub(crate) fn with_remaining(self, steps: &str) -> Self {
        if steps.is_empty() { self } else { self.and(format_args!("still to do: {steps}")) }
    }

    /// Puts `subject: ` before the message.
    pub(crate) fn about(self, subject: impl Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.source.as_deref().map(AsRef::as_ref)
    }
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, &self.message, &self.hint) == (other.kind, &other.message, &other.hint)
    }
}

impl Eq for Error {}

/// An error as JSON has it.
#[derive(Serialize, Deserialize)]
struct Document {
    code: u8,
    kind: ErrorKind,
    message: String,
    hint: Option<String>,
}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { kind, message, hint, .. } = self.clone();
        Document { code: kind.exit_code(), kind, message, hint }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Error {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Document { kind, message, hint, .. } = Document::deserialize(deserializer)?;
        Ok(Self { kind, message, hint, source: None })
    }
}

/// The class of an [`Error`]. Each has its own exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// Unreadable input, no permission or no connection.
    Failed,
    /// A bad argument.
    Usage,
    /// The thing named does not exist.
    NotFound,
    /// A guard refused, and nothing changed.
    Refused,
    /// A stale version, or another run holds the lock.
    Conflict,
    /// Part of the work is left, or its outcome is unknown. A kind from a newer daytwo is read as this.
    #[serde(other)]
    Incomplete,
}

impl ErrorKind {
    /// The program's exit code for this class.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Failed => 1,
            Self::Usage => 2,
            Self::NotFound => 3,
            Self::Refused => 4,
            Self::Conflict => 5,
            Self::Incomplete => 6,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::error::Error as _;

    use super::*;

    fn unreadable() -> Error {
        Error::io("read", Path::new("ca.key"), io::ErrorKind::PermissionDenied.into())
    }

    #[test]
    fn the_cause_outlasts_rewording() {
        let error = unreadable().about("ca").with_kind(ErrorKind::Incomplete);
        let cause = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
        assert_eq!(cause.map(io::Error::kind), Some(io::ErrorKind::PermissionDenied));
    }

    #[test]
    fn an_error_reads_back_from_its_json() {
        let json = serde_json::to_string(&unreadable()).unwrap();
        assert_eq!(serde_json::from_str::<Error>(&json).unwrap(), unreadable());
    }

    #[test]
    fn an_error_from_a_newer_release_is_read_as_an_unknown_outcome() {
        let json = r#"{"code": 7, "kind": "new", "message": "m", "node": "cp1"}"#;
        assert_eq!(serde_json::from_str::<Error>(json).unwrap(), Error::incomplete("m"));
    }
}
