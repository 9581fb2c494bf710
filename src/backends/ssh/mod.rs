//! daytwo on another host: it is started there over the system's `ssh`, and answers calls for as long as that lasts.

mod launch;
mod link;
mod output;
pub(crate) mod serve;
mod wire;

pub(crate) use self::launch::{Ssh, allow_many_links, is_silence, is_unknown_name};
pub(crate) use self::link::Link;
#[cfg(any(fuzzing, test))]
pub(crate) use self::wire::Frame;
pub(crate) use self::wire::{Blob, Call, call};
