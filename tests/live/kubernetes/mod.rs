//! A real API server and real etcd members with no machines behind them, for faults that are slow or impossible to
//! bring about on the whole cluster of `../cluster`.

mod access;
mod api;
mod backups;
mod drain;
mod etcd;
mod kubelet;
mod lab;
mod nodes;
mod proxy;
mod rook;
