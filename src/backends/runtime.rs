//! The async runtime that the cluster clients need. It starts only when a cluster is contacted.

use std::time::Duration;

use crate::support::wait::slow_call;
use crate::{Error, Result};

pub(crate) struct Runtime(Option<tokio::runtime::Runtime>);

impl Runtime {
    pub(crate) fn start() -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime
            .map(Some)
            .map(Self)
            .map_err(|cause| Error::failed(format!("cannot start networking: {cause}")).caused_by(cause))
    }

    /// Runs `call` to its end, or gives `None` at the deadline. If it is slow, says that it waits for `what`.
    pub(crate) fn within<T>(&self, what: &str, deadline: Duration, call: impl Future<Output = T>) -> Option<T> {
        let runtime = self.0.as_ref()?;
        slow_call(what, || runtime.block_on(async { tokio::time::timeout(deadline, call).await.ok() }))
    }
}

impl Drop for Runtime {
    /// A plain drop would wait for a name lookup that hangs, long past its call's deadline.
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}
