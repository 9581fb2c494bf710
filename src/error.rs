//! The one error type: a kind that decides the exit code, the cause, and the next step.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use serde::ser::{Serialize, SerializeStruct, Serializer};

/// The result of any daytwo operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation did not succeed, and what to do next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    hint: Option<String>,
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
        Self { kind, message: message.into(), hint: None }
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

    /// A failed file operation: `Error::io("read", path, &cause)`.
    pub(crate) fn io(verb: &str, path: &Path, cause: &io::Error) -> Self {
        let error = Self::failed(format!("cannot {verb} {}: {cause}", path.display()));
        match cause.kind() {
            io::ErrorKind::PermissionDenied => error.with_hint("run it as root or as the file's owner"),
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                error.with_hint("free some space on that file system, then run the command again")
            }
            io::ErrorKind::NotFound => error.with_hint("check the path"),
            _ => error,
        }
    }

    pub(crate) fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub(crate) fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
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

impl std::error::Error for Error {}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Error", 4)?;
        fields.serialize_field("code", &self.kind.exit_code())?;
        fields.serialize_field("kind", &self.kind)?;
        fields.serialize_field("message", &self.message)?;
        fields.serialize_field("hint", &self.hint)?;
        fields.end()
    }
}

/// The class of an [`Error`]. Each has its own exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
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
    /// Part of the work is left, or its outcome is unknown.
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
