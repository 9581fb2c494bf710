//! The upgrade against a simulated Ceph.
