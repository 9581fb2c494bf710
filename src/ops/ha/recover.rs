//! `ha recover`. On etcd it is a restore; on a Swarm, a forced new cluster.

use std::net::SocketAddr;

use crate::backends::pki::probe;
use crate::backends::ssh::{self, Ssh};
use crate::backends::swarm::Survivor;
use crate::certs::manifest;
use crate::etcd::restore::Goal;
use crate::nodes::connection::NodeConnection;
use crate::nodes::connection::swarm::SwarmConnection;
use crate::nodes::recovery::{self, Heard};
use crate::nodes::selection::Host;
use crate::nodes::{Address, NodeSource, Quorum, System};
use crate::ops::etcd::{RestoreOptions, RestoreReport};
use crate::ops::hosts::side_by_side;
use crate::ops::{BlockedBy, Cluster, Operation, Source};
use crate::state::State;
use crate::state::seen::SeenHosts;
use crate::support::text::{list, natural_order};
use crate::support::wait::Poll;
use crate::{Error, ErrorKind, Result};

impl Cluster {
    pub(crate) fn recover(
        &self,
        from: Option<String>,
        lost: Vec<String>,
        options: &RestoreOptions,
    ) -> Result<RestoreReport> {
        let op = self.begin("ha recover", BlockedBy::Removals, options.timeout);
        let state = self.live_state()?;
        op.check_blocks(&state)?;
        match &state.connections.nodes {
            Some(NodeConnection::Swarm(_)) if options.nodes.is_some() || options.cert_dir.is_some() => {
                Err(Error::usage("--nodes and --cert-dir are for etcd; on a Swarm, --from names the survivor"))
            }
            Some(NodeConnection::Swarm(connection)) => {
                SwarmRecovery { cluster: self, state: &state, connection, from, lost }.run(op, options)
            }
            _ => self.recover_etcd(op, &Goal::Recover { from, lost }, options),
        }
    }
}

struct SwarmRecovery<'a> {
    cluster: &'a Cluster,
    state: &'a State,
    connection: &'a SwarmConnection,
    from: Option<String>,
    lost: Vec<String>,
}

/// The manager that goes on alone, and the rest.
struct Plan {
    survivor: Survivor,
    address: SocketAddr,
    /// With their node IDs.
    dropped: Vec<(String, Heard)>,
}

impl SwarmRecovery<'_> {
    fn run(&self, op: Operation<'_>, options: &RestoreOptions) -> Result<RestoreReport> {
        let mut plan = self.plan()?;
        if plan.survivor.is_autolocked.is_none() {
            op.warn(
                "the survivor's files are not on this machine: a --data-path-addr of its own is lost, and if autolock was \
                 turned on since `connect`, this fails and leaves it to be restarted and unlocked",
            );
        }
        let mut report = plan.report(self.cluster, options.dry_run);
        if options.dry_run {
            return Ok(report);
        }
        op.confirm(&report.plan, options.yes)?;
        if !options.yes {
            // A manager may have come back during the prompt.
            plan = self.plan()?;
            if report.plan != plan.report(self.cluster, false).plan {
                return Err(recovery::changed_during_prompt());
            }
        }

        let name = &plan.survivor.hostname;
        let forced = op.step(&format!("forcing a new cluster on {name}"), || {
            op.say(&format!("Forcing a new cluster on {name}"));
            plan.survivor.force_new_cluster(plan.address, op.timeout)
        });
        // The same command would now be refused, so Ctrl-C has to wait.
        let result = forced.and_then(|()| op.uninterrupted(|| self.remove_dropped(&op, &plan)));
        if result.is_ok() {
            report.add_what_comes_next("docker swarm leave --force", "");
        }
        let summary = result.as_ref().map(|()| format!("recovered on {name}, without {}", list(&report.dropped)));
        Ok(RestoreReport { error: op.finish(summary.unwrap_or_default(), result)?, ..report })
    }

    fn plan(&self) -> Result<Plan> {
        let system = System::Swarm;
        let answers = side_by_side(self.connection.endpoints.iter().collect(), Survivor::ask);
        let failure = answers.iter().find_map(|answer| answer.as_ref().err().cloned());
        let mut survivors: Vec<_> = answers.into_iter().flatten().flatten().collect();
        if survivors.iter().any(|survivor| survivor.has_leader) {
            return Err(recovery::has_majority(system));
        }
        let Some(first) = survivors.first() else {
            let cause = failure.map_or("none of its hosts runs an unlocked manager".into(), |error| error.to_string());
            return Err(Error::failed(format!("the connection leads to no survivor: {cause}"))
                .with_hint("on one that is left, run `docker swarm init --force-new-cluster`, and connect to that"));
        };
        let seen =
            SeenHosts::read(&self.cluster.state, &self.connection.cluster_id).map(|it| it.hosts).unwrap_or_default();
        let (ssh, interrupt) = (Ssh::new(self.state.settings.ssh.clone()), &self.cluster.interrupt);
        let members = side_by_side(first.managers.clone(), |(id, address)| {
            let answering = survivors.iter().find(|survivor| survivor.id == id);
            let known = seen.iter().find(|host| host.address == Some(Address::Ip(address.ip()))).cloned();
            let by_address = Host::named(&address.ip().to_string());
            let host = known.unwrap_or_else(|| by_address.clone());
            let port = manifest::Address { host: address.ip().to_string(), port: address.port() };
            let log_in = || match ssh.connect(&host, interrupt) {
                Err(error) if ssh::is_unknown_name(&error) => ssh.connect(&by_address, interrupt),
                login => login,
            };
            let sign_of_life = match answering {
                Some(survivor) => Some(format!("it answers at {}", survivor.endpoint.host)),
                None if probe::is_open(&port) => Some(format!("it answers at {address}")),
                None => match log_in() {
                    Ok(_) => Some(recovery::ANSWERS_OVER_SSH.into()),
                    Err(error) => (!ssh::is_silence(&error)).then(|| recovery::may_be_up(&error)),
                },
            };
            let name = answering.map_or(host.name, |survivor| survivor.hostname.clone());
            Heard { name, aliases: vec![id, port.host], sign_of_life }
        });
        recovery::check_lost(system, &members, &self.lost)?;
        recovery::check_too_few_are_left(system, Quorum::of(members.iter().map(|it| it.sign_of_life.is_some())))?;

        let chosen = recovery::choose_survivor(&members, self.from.as_deref())?;
        let managers: Vec<_> = first.managers.iter().cloned().zip(&members).collect();
        let place = survivors.iter().position(|survivor| chosen.is_called(&survivor.id));
        let own = managers.iter().find(|((id, _), _)| chosen.is_called(id)).map(|((_, address), _)| *address);
        let (survivor, address) = place.map(|place| survivors.swap_remove(place)).zip(own).ok_or_else(|| {
            Error::refused(format!("none of the connection's hosts leads to {}", chosen.name)).with_hint(format!(
                "add --from with one that they lead to: {}",
                list(survivors.iter().map(|it| &it.hostname))
            ))
        })?;
        if survivor.is_autolocked.unwrap_or(self.connection.autolock) {
            return Err(Error::refused(format!(
                "the swarm has autolock on, so Docker would stop the manager {} and fail to force a new cluster",
                survivor.hostname
            ))
            .with_hint("bring a lost manager back; see \"A lost majority\" in docs/swarm.md"));
        }
        let dropped =
            managers.into_iter().filter(|((id, _), _)| *id != survivor.id).map(|((id, _), it)| (id, it.clone()));
        let mut dropped: Vec<_> = dropped.collect();
        dropped.sort_by(|(_, a), (_, b)| natural_order(&a.name, &b.name));
        Ok(Plan { dropped, survivor, address })
    }

    /// They stay listed as managers, and would count for `ha enable`.
    fn remove_dropped(&self, op: &Operation<'_>, plan: &Plan) -> Result<()> {
        let alone = SwarmConnection { endpoints: vec![plan.survivor.endpoint.clone()], ..self.connection.clone() };
        let mut swarm = (self.cluster.node_backend)(&NodeConnection::Swarm(alone))?;
        for (id, Heard { name, .. }) in &plan.dropped {
            let removed = op.step(&format!("removing {name}"), || {
                let wait = op.wait(format!("the swarm to remove {name}")).uninterruptible();
                Ok(wait.until(|| Ok(Poll::tolerating(remove(op, &mut *swarm, id))))?)
            });
            removed.map_err(|error: Error| {
                let hint = "the swarm has a leader again; take each lost node out with `daytwo node retire NODE`";
                error.with_kind(ErrorKind::Incomplete).with_hint(hint)
            })?;
        }
        Ok(())
    }
}

/// `Some` once it is gone. It cannot be demoted first, and need not be, since it is no longer in the raft group.
fn remove(op: &Operation<'_>, swarm: &mut dyn NodeSource, id: &str) -> Result<Option<()>> {
    match swarm.observe()?.with_id(id) {
        None => Ok(Some(())),
        Some(node) => swarm.remove(node, op.cluster.clock.now()).map(|_| None),
    }
}

impl Plan {
    fn report(&self, cluster: &Cluster, dry_run: bool) -> RestoreReport {
        let (origin, name) = (cluster.origin(Source::Swarm), &self.survivor.hostname);
        let dropped: Vec<_> = self.dropped.iter().map(|(_, member)| member.name.clone()).collect();
        let plan = vec![
            format!("Plan for {origin}:"),
            format!("  force a new cluster on {name}, with the swarm's services and settings"),
            format!("  remove {}", list(&dropped)),
            format!("The data is that of {name}. Any write that had not reached it is lost."),
        ];
        let alive = self.dropped.iter().filter(|(_, member)| member.sign_of_life.is_some());
        let notes = alive
            .map(|(_, it)| format!("{} still runs with the old members; have it leave, then join again.", it.name));
        RestoreReport {
            plan,
            notes: notes.collect(),
            ..RestoreReport::new(origin, dry_run, vec![name.clone()], dropped)
        }
    }
}
