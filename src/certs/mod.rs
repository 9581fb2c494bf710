//! Certificates: the kubeadm layout, inspection and issuing.

pub(crate) mod api;
pub(crate) mod certificate;
mod der;
pub(crate) mod pem;
