//! A request to stop, raised by Ctrl-C and honoured where stopping is safe.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;

use crate::{Error, ErrorKind, Result};

#[derive(Clone, Default)]
pub(crate) struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// From now on a signal only raises the request. A second Ctrl-C ends the process at once.
    pub(crate) fn catch_signals(&self) -> Result<()> {
        let incomplete = ErrorKind::Incomplete.exit_code().into();
        flag::register_conditional_shutdown(SIGINT, incomplete, self.0.clone())
            .and_then(|_| {
                [SIGINT, SIGTERM, SIGHUP]
                    .into_iter()
                    .try_for_each(|signal| flag::register(signal, self.0.clone()).map(drop))
            })
            .map_err(|cause| Error::failed(format!("cannot catch signals: {cause}")))
    }

    pub(crate) fn is_raised(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }

    #[cfg(test)]
    pub(crate) fn raise(&self) {
        self.0.store(true, Ordering::SeqCst);
    }
}
