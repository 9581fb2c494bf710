//! `certs ca`.

mod copies;
pub(super) mod extend;
pub(super) mod rotate;

pub(super) use self::copies::follow_extension;
