//! The handle that every operation starts from.

use std::fmt;
use std::path::PathBuf;

use super::{Origin, Source};
use crate::Result;
use crate::nodes::NodeSource;
use crate::nodes::connection::NodeConnection;
use crate::state::file::StateFile;
use crate::support::clock::{Clock, SystemClock};
use crate::support::environment::Environment;
use crate::support::interrupt::Interrupt;
use crate::support::operator::{Operator, Unattended};
use crate::support::wait::Waiter;

/// One cluster, known by its state file. Each operation reads its sources afresh.
///
/// Its methods block. In an async program, call them from a thread that may block.
pub struct Cluster {
    pub(crate) state: StateFile,
    /// The user chose this state file, so its absence is a mistake and no reason to use defaults.
    pub(crate) state_was_named: bool,
    pub(crate) environment: Environment,
    pub(crate) operator: Box<dyn Operator>,
    pub(crate) clock: Box<dyn Clock>,
    pub(crate) interrupt: Interrupt,
    pub(crate) node_backend: Box<NodeBackend>,
}

/// A parameter, like the clock, so that a test can inject faults.
type NodeBackend = dyn Fn(&NodeConnection) -> Result<Box<dyn NodeSource>> + Send + Sync;

impl Cluster {
    /// The cluster whose state file is at `path`. Nothing is read yet, and certificates in a
    /// directory that you name need no such file.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self {
            state: StateFile::at(path),
            state_was_named: true,
            environment: Environment::default(),
            operator: Box::new(Unattended),
            clock: Box::new(SystemClock::default()),
            interrupt: Interrupt::default(),
            node_backend: Box::new(crate::backends::open_nodes),
        }
    }

    /// Sends progress, warnings and questions to `operator`.
    #[must_use]
    pub fn with_operator(self, operator: impl Operator + 'static) -> Self {
        Self { operator: Box::new(operator), ..self }
    }

    pub(crate) fn origin(&self, source: Source) -> Origin {
        Origin { cluster: self.state.cluster_name(), source }
    }

    pub(crate) fn waiter(&self) -> Waiter<'_> {
        Waiter { clock: &*self.clock, operator: &*self.operator, interrupt: &self.interrupt }
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Cluster").field(&self.state.path()).finish()
    }
}
