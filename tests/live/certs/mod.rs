//! `daytwo certs` beside the real kubeadm, etcd, API server and openssl.

mod access;
mod crashes;
mod lab;
mod peers;
#[path = "../../cli/certs/pki.rs"]
mod pki;
mod servers;
