//! Judges each certificate of a tree as its users will: can Kubernetes load it, and will its peer accept it?

pub(crate) mod advice;
mod duplicates;
mod entry;
mod etcd;
mod findings;
mod inspection;
mod kubeconfigs;
mod kubelet;
mod peers;
mod policy;
mod problem;
pub(super) mod service_account;
mod signer;
mod substitutes;

pub use self::entry::CertificateEntry;
pub(crate) use self::findings::Findings;
pub(super) use self::kubelet::kubelet_files;
pub(crate) use self::policy::ExpiryPolicy;
pub use self::problem::{CertificateProblem, ProblemCode};
