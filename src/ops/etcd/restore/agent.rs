//! A node's part in a restore.

use std::time::Duration;

use rustix::process::Signal;

use super::calls::{
    Build, DeleteNode, Enter, Heartbeats, Measure, NewEtcd, ReadPiece, RestartKubelet, Settle, Step, Stepped, Survey,
    TryTools, WithoutALeader, WritePiece,
};
use super::node::OwnMember;
use crate::backends::etcd::RestoreProgram;
use crate::backends::etcd::data_dir::{checksum_of, read_piece};
use crate::backends::kubelet;
use crate::backends::kubernetes::NodeApi;
use crate::backends::pki::restore::{read_progress, save_progress};
use crate::backends::pki::run;
use crate::backends::pki::stoppable::StoppablePod;
use crate::backends::ssh::serve::{Caller, Request};
use crate::certs::pod::Component;
use crate::etcd::AlarmKind;
use crate::etcd::restore::{EtcdHost, Progress, Restore, Source, Stage};
use crate::etcd::snapshot::Checksum;
use crate::ops::Cluster;
use crate::support::text::list;
use crate::support::wait::{Poll, Wait};
use crate::{Error, ErrorKind, Result};

/// For the pods that the kubelet has not ended after so many seconds. It looks at the manifests at least every 20.
const SIGNALS: [(i64, Signal); 2] = [(25, Signal::TERM), (55, Signal::KILL)];
const SEE_KUBELET: &str = "see `journalctl -u kubelet` and `crictl ps -a` there, then run the same command again";

pub(in crate::ops) struct RestoreAgent<'a> {
    cluster: &'a Cluster,
    caller: &'a Caller,
    part: Option<NodePart<'a>>,
}

struct NodePart<'a> {
    cluster: &'a Cluster,
    member: OwnMember,
    timeout: Duration,
}

impl<'a> RestoreAgent<'a> {
    pub(in crate::ops) fn new(cluster: &'a Cluster, caller: &'a Caller) -> Self {
        Self { cluster, caller, part: None }
    }

    /// False for a request that is not about a restore.
    pub(in crate::ops) fn serve(&mut self, request: &Request) -> bool {
        request.serve(|survey| self.survey(survey))
            || request.serve(|RestartKubelet| kubelet::restart())
            || self.part.as_mut().is_some_and(|part| part.serve(request))
    }

    fn survey(&mut self, Survey { cert_dir, timeout, dry_run }: Survey) -> Result<EtcdHost> {
        let folders = self.cluster.own_folders(cert_dir)?;
        // A mistyped directory must be left without a trace.
        OwnMember::find(folders.clone())?;
        if !dry_run && self.part.is_none() {
            self.caller.hold(run::lock(&folders)?);
        }
        // The run that held the lock may have moved the manifest meanwhile.
        let part = NodePart { cluster: self.cluster, member: OwnMember::find(folders)?, timeout };
        self.part.insert(part).member.survey(self.cluster)
    }
}

impl<'a> NodePart<'a> {
    fn serve(&mut self, request: &Request) -> bool {
        let (dir, api) = (&self.member.dir, || NodeApi::of(&self.member.folders));
        request.serve(|TryTools| self.try_tools())
            || request.serve(|Enter(restore)| dir.begin(&restore).and_then(|()| self.reach(restore, Stage::Entered)))
            || request.serve(|Measure| checksum_of(&dir.database()))
            || request.serve(|ReadPiece(offset)| read_piece(&dir.database(), offset))
            || request.serve(|WritePiece(offset, piece)| dir.receive(&self.progress()?.restore, offset, &piece))
            || request.serve(|Build(checksum)| self.build(&checksum))
            || request.serve(|Settle| self.settle())
            || request.serve(|Heartbeats| api().heartbeats(&[]))
            || request.serve(|WithoutALeader| api().without_a_leader())
            || request.serve(|DeleteNode(name)| api().delete_node(&name))
            || request.serve(|step| self.take(step))
    }

    fn try_tools(&self) -> Result<String> {
        self.member.clients()?;
        self.member.check_certificates(self.cluster.clock.now())?;
        kubelet::check_runs().map_err(|error| {
            error.about("only its kubelet can stop and start its pods").with_kind(ErrorKind::Refused)
        })?;
        self.program().map(|program| program.to_string())
    }

    fn build(&self, sent: &Checksum) -> Result<()> {
        let (OwnMember { peer, dir, .. }, restore) = (&self.member, self.progress()?.restore);
        if restore.source != Source::Survivor(peer.name.clone()) && checksum_of(&dir.received(&restore))? != *sent {
            return Err(Error::failed("the snapshot arrived damaged"));
        }
        self.program()?.build(&restore, peer, dir, self.timeout)?;
        dir.accept_new_data(&restore)
    }

    fn take(&mut self, step: Step) -> Result<Stepped> {
        let Progress { restore, stage, .. } = self.progress()?;
        match (step, stage) {
            (Step::Stop, Stage::Entered | Stage::Swapping) => self.stop()?,
            (Step::Swap, Stage::Entered | Stage::Swapping) => self.swap(&restore, stage)?,
            (Step::Stop | Step::Swap, _) => {}
            (Step::GiveUp, Stage::Entered) => self.give_up()?,
            (Step::GiveUp, _) => return Err(Error::failed("its data has been replaced")),
            (_, Stage::Entered | Stage::Swapping) => return Err(Error::failed("its data has not been replaced yet")),
            (Step::StartEtcd, _) => self.start_etcd()?,
            (Step::StartApi, _) => self.start_clients(&restore, stage)?,
            (Step::End, _) => self.member.dir.clean_up().and_then(|()| self.reach(restore.clone(), Stage::Done))?,
        }
        Ok(Stepped { set_aside: self.member.dir.set_aside(&restore) })
    }

    fn stop(&mut self) -> Result<()> {
        let mut clients = self.member.clients()?;
        clients.iter_mut().chain([&mut self.member.etcd]).try_for_each(StoppablePod::stop)?;
        let (began, mut signals) = (self.cluster.clock.now(), SIGNALS.into_iter().peekable());
        let stopped = self.wait("its pods to stop").until(|| {
            let waited = self.cluster.clock.now().seconds_since(began);
            if let Some((_, signal)) = signals.next_if(|(after, _)| waited >= *after) {
                clients.iter().chain([&self.member.etcd]).for_each(|pod| pod.end_process(signal));
            }
            let running = clients.iter().filter(|it| it.still_runs()).map(|it| it.pod.manifest.pod.name());
            let running = list(running.chain(self.etcd_runs().then_some(Component::Etcd.name())));
            Ok(if running.is_empty() { Poll::Ready(()) } else { Poll::Pending(format!("still running: {running}")) })
        });
        stopped.map_err(|stop| stop.with_timeout_hint(SEE_KUBELET))
    }

    fn give_up(&mut self) -> Result<()> {
        self.member.clients()?.iter_mut().chain([&mut self.member.etcd]).try_for_each(StoppablePod::start)?;
        self.member.dir.clean_up()
    }

    fn swap(&self, restore: &Restore, stage: Stage) -> Result<()> {
        if self.etcd_runs() || (stage == Stage::Entered && !self.member.dir.has_new_data(restore)) {
            return Err(Error::failed("its etcd runs again, or its new data is gone"));
        }
        self.reach(restore.clone(), Stage::Swapping)?;
        self.member.dir.swap(restore)?;
        self.reach(restore.clone(), Stage::Swapped)
    }

    fn start_etcd(&mut self) -> Result<()> {
        self.member.etcd.start()?;
        let session = self.member.session()?;
        let started = self.wait("etcd to start").until(|| {
            Ok(match session.survey() {
                Ok(group) if group.has_majority() && group.members.iter().all(|it| it.is_reachable()) => {
                    Poll::Ready(())
                }
                Ok(group) => Poll::Pending(group.describe_members()),
                Err(error) => Poll::Pending(error.to_string()),
            })
        });
        started.map_err(|stop| stop.with_timeout_hint(SEE_KUBELET))
    }

    fn settle(&self) -> Result<NewEtcd> {
        let session = self.member.session()?;
        let group = session.survey()?;
        for alarm in group.alarms.iter().filter(|alarm| group.member(alarm.member).is_none()) {
            self.cluster.operator.warn(&format!("clearing the alarm {}, which came with the data", alarm.kind));
            session.call(session.etcd.clear_alarm(&group, alarm))?;
        }
        if group.alarms.iter().any(|alarm| alarm.kind == AlarmKind::NoSpace) && group.check_has_space().is_err() {
            let advice = "run `daytwo etcd defrag` now, in another shell, or the nodes cannot report";
            self.cluster.operator.warn(&format!("the restored data is still at etcd's quota; {advice}"));
        }
        Ok(NewEtcd { cluster_id: group.cluster_id.to_string(), member_urls: group.client_urls() })
    }

    fn start_clients(&self, restore: &Restore, stage: Stage) -> Result<()> {
        let mut clients = self.member.clients()?;
        if clients.iter().any(StoppablePod::is_stopped) {
            // The time for which the restore can be ended counts from here.
            self.reach(restore.clone(), stage)?;
        }
        clients.iter_mut().try_for_each(StoppablePod::start)?;
        clients.iter().try_for_each(|StoppablePod { pod, .. }| {
            let wait = self.wait(format!("{} to start", pod.manifest.pod));
            let started = wait.until(|| Ok(Poll::tolerating(pod.check_health(self.cluster.clock.now()).map(Some))));
            started.map_err(|stop| stop.with_timeout_hint(SEE_KUBELET))
        })
    }

    fn etcd_runs(&self) -> bool {
        self.member.etcd.still_runs() || self.member.dir.is_in_use()
    }

    fn program(&self) -> Result<RestoreProgram> {
        RestoreProgram::find(self.member.etcd.pod.manifest.image())
    }

    fn progress(&self) -> Result<Progress> {
        read_progress(&self.member.folders)?.ok_or_else(|| Error::failed("its record of the restore is gone"))
    }

    fn reach(&self, restore: Restore, stage: Stage) -> Result<()> {
        let (format_version, time) = (Progress::FORMAT_VERSION, self.cluster.clock.now());
        save_progress(&self.member.folders, &Progress { format_version, restore, stage, time })
    }

    fn wait(&self, what: impl Into<String>) -> Wait<'a> {
        self.cluster.waiter().wait(what, self.timeout).every(Duration::from_millis(500))
    }
}
