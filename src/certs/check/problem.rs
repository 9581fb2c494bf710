//! What can be wrong with a certificate.

use serde::{Deserialize, Serialize};

use crate::support::severity::Severity;

/// One finding about a certificate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CertificateProblem {
    /// Its kind.
    pub code: ProblemCode,
    /// The finding in words.
    pub message: String,
    /// `Ok` for a note, such as a key that was not checked.
    pub status: Severity,
}

/// The kinds of [`CertificateProblem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ProblemCode {
    /// It has expired.
    Expired,
    /// It expires within the warning or the critical time.
    ExpiresSoon,
    /// It is not valid yet.
    NotYetValid,
    /// It should exist and does not.
    Missing,
    /// Its file holds no usable certificate.
    Damaged,
    /// This user may not read it.
    Unreadable,
    /// Its key does not exist.
    KeyMissing,
    /// Its key file holds no usable key.
    KeyDamaged,
    /// The key beside it is another certificate's.
    KeyMismatch,
    /// Its key could not be looked at, which is no failure.
    KeyNotChecked,
    /// Its CA did not issue it.
    WrongIssuer,
    /// Its signature is of a kind that cannot be verified, which is no failure.
    IssuerNotChecked,
    /// Its CA, or an intermediate, has a problem.
    CaProblem,
    /// The component that uses it has not been restarted, and still uses the old one.
    RestartOwed,
    /// The server presents a different certificate from the one on disk.
    NotServed,
    /// The server could not be probed.
    ProbeFailed,
    /// Kubernetes cannot load one of its files, such as a certificate in DER or a key under a passphrase.
    Unloadable,
    /// Its peers refuse it, as they do a SHA-1 signature or a name that its CA may not sign.
    Rejected,
    /// It lacks a name by which its clients connect.
    SanMissing,
    /// The CA that its kubeconfig trusts does not verify the API server.
    CaData,
    /// Several files define the static pod that uses it, so its flags are not known.
    DuplicateManifest,
    /// A rotation of it has begun, and has not been finished or aborted.
    RotationUnderWay,
    /// A code that a newer daytwo wrote. Its message and status still hold.
    #[serde(other)]
    Unknown,
}
