//! Which restarts still go ahead once one is refused. A run and its dry run both take their turns from here.

use std::collections::VecDeque;

use super::pod::{Component, Pod};
use crate::Error;

pub(crate) struct RestartQueue {
    left: VecDeque<Pod>,
    are_named: bool,
    refusal: Option<Error>,
}

impl RestartQueue {
    /// Those that the operator asked for. A refusal ends the run.
    pub(crate) fn named(pods: Vec<Pod>) -> Self {
        Self { left: pods.into(), are_named: true, refusal: None }
    }

    /// Those that are owed. A refusal has broken nothing, and must not leave the others to expire.
    pub(crate) fn pending(pods: Vec<Pod>) -> Self {
        Self { are_named: false, ..Self::named(pods) }
    }

    pub(crate) fn take_next(&mut self) -> Option<Pod> {
        self.left.pop_front()
    }

    /// The one that was taken last is refused. Only etcd's turn comes before the API server's.
    pub(crate) fn refuse(&mut self, mut refusal: Error) {
        let api_server = Pod::from(Component::ApiServer);
        if self.are_named {
            self.left.clear();
        } else if self.left.contains(&api_server) {
            // Both are owed one after a new etcd CA. A new API server could not connect to an etcd with the old one.
            self.left.retain(|pod| *pod != api_server);
            refusal = refusal.and(format_args!("the restart of {api_server} stays pending until etcd's is done"));
        }
        self.refusal = Some(self.refusal.take().into_iter().fold(refusal, Error::and));
    }

    pub(crate) fn into_refusal(self) -> Option<Error> {
        self.refusal
    }
}
