//! This domain's part of the public API.

pub use super::check::{CertificateEntry, CertificateProblem, ProblemCode};
pub use super::key::KeyAlgorithm;
pub use super::renewal::{SkipCode, SkippedCertificate};
