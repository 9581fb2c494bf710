//! Certificates: the kubeadm layout, inspection and issuing.

pub(crate) mod api;
