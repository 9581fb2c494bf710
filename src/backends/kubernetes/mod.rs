//! Kubernetes, with etcd and Rook.
