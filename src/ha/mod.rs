//! Growing the control plane.

pub(crate) mod api;

pub(crate) use crate::nodes::machine::is_space_name;
