//! `daytwo certs` beside the real kubeadm, etcd, API server, kubelet and openssl.

mod crashes;
pub(crate) mod lab;
mod peers;
#[path = "../../cli/certs/pki.rs"]
mod pki;
mod servers;
