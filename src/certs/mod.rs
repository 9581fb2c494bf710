//! Certificates: the kubeadm layout, inspection and issuing.

mod annotation;
pub(crate) mod answer;
pub(crate) mod api;
pub(crate) mod authority;
pub(crate) mod ca;
pub(crate) mod certificate;
pub(crate) mod check;
pub(crate) mod compare;
pub(crate) mod config;
pub(crate) mod container;
pub(crate) mod credential;
mod der;
pub(crate) mod disk;
pub(crate) mod extensions;
#[cfg(any(fuzzing, test))]
pub(crate) mod fuzz;
pub(crate) mod import;
pub(crate) mod init;
pub(crate) mod issue;
pub(crate) mod key;
pub(crate) mod kubeconfig;
pub(crate) mod layout;
pub(crate) mod manifest;
pub(crate) mod manifest_folder;
pub(crate) mod name;
mod path;
pub(crate) mod pem;
pub(crate) mod pending;
mod pkcs7;
pub(crate) mod pod;
pub(crate) mod readers;
pub(crate) mod renewal;
pub(crate) mod restart_queue;
pub(crate) mod rollout;
pub(crate) mod run;
pub(crate) mod san;
pub(crate) mod scan;
mod signature;
pub(crate) mod signing;
pub(crate) mod sync;
#[cfg(test)]
mod tests;
pub(crate) mod tree;
mod yaml;
