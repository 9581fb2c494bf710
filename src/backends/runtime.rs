//! The async runtime that the cluster clients need. It starts only when a cluster is contacted.

use std::time::Duration;

use crate::{Error, Result};

pub(crate) struct Runtime(Option<tokio::runtime::Runtime>);

impl Runtime {
    pub(crate) fn start() -> Result<Self> {
        // This fails only when a provider is installed already, which serves as well.
        let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime.map(Some).map(Self).map_err(|cause| Error::failed(format!("cannot start networking: {cause}")))
    }

    /// Runs `call` to its end, or gives `None` at the deadline.
    pub(crate) fn within<T>(&self, deadline: Duration, call: impl Future<Output = T>) -> Option<T> {
        self.0.as_ref()?.block_on(async { tokio::time::timeout(deadline, call).await.ok() })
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
