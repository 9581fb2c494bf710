//! Tests on a cluster that the real `kubeadm init` and `kubeadm join` made. `tests/live/run` runs these.
//!
//! A cluster takes minutes to build, so a test that leaves it whole hands it on with [`lab::Cluster::keep`]. Tests run
//! in the order of their names: the first grows the cluster that the others share, and the last takes it apart. No test
//! relies on that order for more than speed.

#[path = "../../common/mod.rs"]
mod common;

mod adding;
mod broken;
mod certs;
mod drain;
mod lab;
mod manual;
mod nodes;
mod rebooting;
mod restoring;
mod retiring;
mod signers;
