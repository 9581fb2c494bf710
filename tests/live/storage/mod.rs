//! OSD upgrades on a real Ceph cluster. A lab takes a while to start, so each file's scenarios share one.

mod faults;
pub(crate) mod lab;
mod ok_to_stop;
mod stretch;
mod systemd;
mod upgrade;
mod whole;
