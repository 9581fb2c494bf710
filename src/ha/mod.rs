//! Growing the control plane.

pub(crate) mod api;

/// Runs of lower-case letters and digits, joined by single hyphens.
pub(crate) fn is_space_name(name: &str) -> bool {
    name.split('-').all(|run| !run.is_empty() && run.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit()))
}
