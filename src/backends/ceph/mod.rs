//! Ceph, through its `ceph` program.
