//! A request to stop, raised by Ctrl-C and honoured where stopping is safe.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Once};

/// By default nothing raises it: the library leaves signals to its caller.
#[derive(Clone)]
pub(crate) struct Interrupt {
    raised: Arc<AtomicBool>,
    is_acknowledged: Arc<AtomicBool>,
    connect: fn(&Self),
    connected: Arc<Once>,
}

impl Interrupt {
    /// `connect` makes something set the `flag`. It is called at the first `listen`.
    pub(crate) fn raised_by(connect: fn(&Self)) -> Self {
        Self { raised: Arc::default(), is_acknowledged: Arc::default(), connect, connected: Arc::new(Once::new()) }
    }

    /// Until this is called Ctrl-C ends the process, which is right while it only reads or prompts.
    pub(crate) fn listen(&self) {
        self.connected.call_once(|| (self.connect)(self));
    }

    pub(crate) fn is_raised(&self) -> bool {
        self.raised.load(Ordering::SeqCst)
    }

    /// True once after Ctrl-C, so that one line answers it however many waits follow.
    pub(crate) fn acknowledge(&self) -> bool {
        self.is_raised() && !self.is_acknowledged.swap(true, Ordering::SeqCst)
    }

    pub(crate) fn flag(&self) -> Arc<AtomicBool> {
        self.raised.clone()
    }

    pub(crate) fn raise(&self) {
        self.raised.store(true, Ordering::SeqCst);
    }
}

impl Default for Interrupt {
    fn default() -> Self {
        Self::raised_by(|_| ())
    }
}
