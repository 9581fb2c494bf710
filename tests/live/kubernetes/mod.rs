//! A real API server and real etcd members, with the real controllers and scheduler where they matter.

mod access;
mod api;
mod drain;
mod etcd;
mod kubelet;
mod lab;
mod nodes;
mod real_kubelet;
mod rook;
