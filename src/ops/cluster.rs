//! The handle that every operation starts from.

use std::fmt;
use std::path::PathBuf;

use super::{Origin, Source};
use crate::nodes::NodeSource;
use crate::nodes::connection::NodeConnection;
use crate::state::State;
use crate::state::file::StateFile;
use crate::state::history::{Entry, Outcome};
use crate::support::clock::{Clock, SystemClock};
use crate::support::environment::Environment;
use crate::support::interrupt::Interrupt;
use crate::support::operator::{Operator, Unattended};
use crate::support::wait::Waiter;
use crate::{Error, Result};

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
    pub(crate) connect_nodes: Box<ConnectNodes>,
}

/// A parameter, like the clock, so that a test can inject faults.
type ConnectNodes = dyn Fn(&NodeConnection) -> Result<Box<dyn NodeSource>> + Send + Sync;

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
            connect_nodes: Box::new(super::nodes::open),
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

    /// Shows the plan and asks, unless the caller has agreed beforehand.
    pub(crate) fn confirm(&self, plan: &[String], agreed: bool) -> Result<()> {
        if agreed {
            plan.iter().for_each(|line| self.operator.step(line));
            return Ok(());
        }
        let cluster = self.state.cluster_name();
        match self.operator.confirm(plan, &format!("Do this on cluster {cluster}?")) {
            Some(true) => Ok(()),
            Some(false) => Err(Error::refused("cancelled; nothing was changed")),
            None => Err(Error::usage(format!("this changes cluster {cluster}, and there is no terminal to ask on"))
                .with_hint("see the plan with --dry-run, then add --yes")),
        }
    }

    /// Adds a history entry to a state that is being changed, so that one write holds both.
    pub(crate) fn note(&self, state: &mut State, command: &str, summary: impl Into<String>, outcome: Outcome) {
        state.history.push(Entry {
            time: self.clock.now(),
            user: self.environment.user(),
            command: command.into(),
            summary: summary.into(),
            outcome,
        });
    }

    /// Records a change made outside the state file, if there is such a file. The change has
    /// happened either way, so a failure here only warns.
    pub(crate) fn record(&self, command: &str, summary: impl Into<String>, outcome: Outcome) {
        if !self.state.path().exists() {
            return;
        }
        let recorded = self.state.edit().and_then(|mut edit| {
            self.note(&mut edit.state, command, summary, outcome);
            edit.commit()
        });
        if let Err(error) = recorded {
            self.operator.warn(&format!("this was not added to the history: {error}"));
        }
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Cluster").field(&self.state.path()).finish()
    }
}
