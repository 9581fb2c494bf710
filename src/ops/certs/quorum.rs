//! Keeps etcd's majority through the restart of this node's member.

use std::time::Duration;

use crate::backends::etcd::{Etcd, Proposal};
use crate::backends::kubernetes::{NodeApi, known_maintenance};
use crate::backends::pki::pod::StaticPod;
use crate::backends::pki::probe;
use crate::backends::runtime::Runtime;
use crate::certs::layout::Folders;
use crate::certs::manifest::{Address, ETCD_CLIENT_URLS};
use crate::certs::pod::{Component, Pod};
use crate::etcd::{Group, Id, Member, Restart};
use crate::nodes::connection::kubernetes::EtcdConnection;
use crate::ops::Operation;
use crate::support::text::shell_word;
use crate::support::wait::{Poll, WaitError};
use crate::{Error, Result};

/// Several of etcd's election timeouts.
const ELECTION_TIME: Duration = Duration::from_secs(10);
/// Longer than the deadlines of the calls within.
const DEADLINE: Duration = Duration::from_secs(30);

/// This node's etcd member.
pub(super) struct LocalMember {
    pod: Pod,
    connection: EtcdConnection,
    address: Address,
    /// No flag gives the address, so it may listen elsewhere.
    is_address_a_guess: bool,
    /// The manifest is a copy, so the member that answers is not the one that its change would restart.
    is_a_copy: bool,
    api: NodeApi,
}

/// The leader's handing over, which must come before its restart.
pub(super) struct HandOver {
    leader: Member,
    successor: Member,
}

impl LocalMember {
    /// `None` for any other pod.
    pub(super) fn of(pod: &StaticPod, folders: &Folders) -> Option<Self> {
        let address = pod.manifest.address().filter(|_| pod.manifest.component() == Some(Component::Etcd))?;
        let connection = EtcdConnection { cert_dir: folders.certificates.clone(), ..EtcdConnection::default() };
        let is_a_copy = !pod.manifest.flag("--cert-file").is_some_and(|file| folders.holds(file.as_ref()));
        let is_address_a_guess = pod.manifest.flag(ETCD_CLIENT_URLS).is_none();
        Some(Self {
            pod: pod.manifest.pod.clone(),
            connection,
            address,
            is_address_a_guess,
            is_a_copy,
            api: NodeApi::of(folders),
        })
    }

    /// Refuses a restart that would cost the majority, or of which that is not known, and changes nothing.
    pub(super) fn check_restart(&self, op: &Operation<'_>, force: bool) -> Result<Option<HandOver>> {
        let verdict = op.waiter().wait("etcd to elect a leader", ELECTION_TIME).until(|| {
            let (mut group, member) = match self.survey() {
                Ok(seen) => seen,
                Err(cause) => {
                    op.warn(&self.without_survey(&cause, force)?);
                    return Ok(Poll::Ready(None));
                }
            };
            if matches!(group.judge_restart(&member)?, Restart::Safe { .. }) && !self.is_a_copy {
                group.mark_in_maintenance(&known_maintenance(self.api.in_maintenance()));
            }
            Ok(match group.judge_restart(&member)? {
                Restart::Safe { successor } => Poll::Ready(successor.and_then(|id| HandOver::of(member, id, group))),
                Restart::Outage(warning) => {
                    op.warn(&warning);
                    Poll::Ready(None)
                }
                Restart::Leaderless => Poll::Pending("a majority answers, but none of them leads".into()),
            })
        });
        verdict.or_else(|stop| match stop {
            WaitError::TimedOut { .. } => {
                op.warn("etcd has no majority to lose: its members answer, but elect no leader");
                Ok(None)
            }
            stop => Err(stop.into()),
        })
    }

    /// The same, and then moves the leadership, so that the others need no election.
    pub(super) fn prepare_restart(&self, op: &Operation<'_>, force: bool) -> Result<()> {
        let Some(HandOver { leader, successor }) = self.check_restart(op, force)?.filter(|_| !self.is_a_copy) else {
            return Ok(());
        };
        op.step(&format!("moving etcd's leadership to {}", successor.name), || {
            op.say(&format!("Moving etcd's leadership to {}", successor.name));
            call(self.etcd().propose(&leader, Proposal::HandLeadershipTo(successor.id)))
                .map_err(|error| error.about("etcd was not restarted, since its leadership did not move"))
        })?;
        // That took a moment, in which another member may have failed.
        self.check_restart(op, force).map(drop)
    }

    pub(super) fn survey(&self) -> Result<(Group, Member)> {
        let endpoint = format!("https://{}", self.address);
        let group = call(self.etcd().survey([endpoint.clone()].into(), None))?;
        let member = group.members.iter().find(|member| member.endpoint.as_ref() == Some(&endpoint)).cloned();
        Ok((group, member.ok_or_else(|| Error::failed(format!("no member answers at {endpoint}")))?))
    }

    /// A new one each time: one that has made a survey may reach this member by another URL.
    fn etcd(&self) -> Etcd {
        Etcd::new(self.connection.clone())
    }

    /// The warning under which the restart may go on.
    fn without_survey(&self, cause: &Error, force: bool) -> Result<String> {
        if !self.is_address_a_guess && probe::is_closed(&self.address) {
            return Ok(format!(
                "etcd does not listen at {}, so its restart takes nothing from the majority",
                self.address
            ));
        }
        let unknown = format!("cannot tell whether the other etcd members are a healthy majority: {cause}");
        if force {
            return Ok(unknown);
        }
        Err(Error::refused(unknown).with_hint(format!(
            "if they are, or if the Kubernetes API may be down for a moment, run `daytwo certs restart {} --force`",
            shell_word(self.pod.name())
        )))
    }
}

fn call<T>(request: impl Future<Output = Result<T>>) -> Result<T> {
    Runtime::start()?.within("etcd", DEADLINE, request).unwrap_or_else(|| Err(Error::failed("etcd does not answer")))
}

impl HandOver {
    fn of(leader: Member, successor: Id, group: Group) -> Option<Self> {
        Some(Self { leader, successor: group.members.into_iter().find(|member| member.id == successor)? })
    }
}
