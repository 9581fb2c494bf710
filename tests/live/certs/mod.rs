//! `daytwo certs` beside the real kubeadm, etcd, API server and openssl.

mod access;
mod crashes;
#[path = "../../cli/certs/damage.rs"]
mod damage;
mod extending;
mod formats;
mod lab;
mod peers;
#[path = "../../cli/certs/pki.rs"]
mod pki;
mod servers;
