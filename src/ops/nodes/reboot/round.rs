//! One round: drain, `--before`, look again, reboot, wait for a new boot ID, and end the maintenance.

use std::time::Duration;

use super::host::HostLogins;
use crate::maintenance::reboot::Run;
use crate::nodes::selection::Host;
use crate::nodes::upkeep::Reboot;
use crate::nodes::{Node, NodeStatus};
use crate::ops::hosts::side_by_side;
use crate::ops::nodes::maintenance::{Awaited, Upkeep};
use crate::support::hook::Hook;
use crate::support::operator::Operator;
use crate::support::text::{list, shell_word};
use crate::support::wait::{Poll, WaitError};
use crate::{Error, Result};

/// By then a host that was told to reboot has gone down, and its cluster has noticed.
const TIME_TO_GO_DOWN: Duration = Duration::from_secs(90);

pub(crate) struct RebootHooks {
    pub(crate) before: Option<String>,
    pub(crate) reboot_with: Option<String>,
}

pub(super) struct Rebooter<'a> {
    pub(super) upkeep: Upkeep<'a>,
    pub(super) logins: HostLogins<'a>,
    pub(super) run: Run,
    pub(super) hooks: &'a RebootHooks,
}

/// One node's way through a round.
struct Turn {
    /// As it was when the round began.
    node: Node,
    /// Set once its reboot has been asked for.
    old_boot: Option<String>,
    result: Result<()>,
}

impl Rebooter<'_> {
    /// A node that fails is left where it is, and the others of its round are seen through.
    pub(super) fn take_round(&mut self, nodes: Vec<Node>) -> Vec<(Node, Result<()>)> {
        let mut turns: Vec<_> = nodes.into_iter().map(|node| Turn { node, old_boot: None, result: Ok(()) }).collect();
        self.each(&mut turns, Self::take_up);
        self.together(&mut turns, |rebooter, ids| rebooter.upkeep.vacate(ids));
        self.run_before(&mut turns);
        // A drain and an update take minutes, in which another host may have failed.
        self.together(&mut turns, |rebooter, ids| {
            let hint = "fix that, and run the same command again";
            rebooter.upkeep.wait("the reboot to be safe".into(), hint, |upkeep| upkeep.check_again(ids).map(|()| None))
        });
        self.each(&mut turns, Self::reboot);
        self.each(&mut turns, Self::await_new_boot);
        self.each(&mut turns, Self::put_back);
        turns.into_iter().map(|turn| (turn.node, turn.result)).collect()
    }

    fn each(&mut self, turns: &mut [Turn], step: fn(&mut Self, &mut Turn) -> Result<()>) {
        for turn in turns.iter_mut().filter(|turn| turn.result.is_ok()) {
            turn.result = step(self, turn);
        }
    }

    /// For the nodes whose reboot is still to be asked for.
    fn together(&mut self, turns: &mut [Turn], step: impl FnOnce(&mut Self, &[String]) -> Result<()>) {
        let ids: Vec<_> = waiting(turns).map(|turn| turn.node.id.clone()).collect();
        if !ids.is_empty()
            && let Err(error) = step(self, &ids)
        {
            waiting(turns).for_each(|turn| turn.result = Err(error.clone()));
        }
    }

    /// Finds whether an earlier try has got the reboot under way. One that another command asked for counts once it
    /// has happened: that is how a stuck host is reset by other means.
    fn take_up(&mut self, turn: &mut Turn) -> Result<()> {
        let (node, clock) = (&turn.node, &*self.logins.cluster.clock);
        if let Some(asked) = self.run.reboot_of(node).cloned() {
            let patience = asked.asked.after(TIME_TO_GO_DOWN).since(clock.now());
            let wait = self
                .upkeep
                .op()
                .waiter()
                .wait(format!("{} to go down, as an earlier try asked", node.name()), patience.min(TIME_TO_GO_DOWN));
            match wait.until(|| {
                Ok(Poll::tolerating(Ok((self.boot_of(node).ok().as_ref() != Some(&asked.boot_id)).then_some(()))))
            }) {
                Ok(()) => turn.old_boot = Some(asked.boot_id),
                Err(WaitError::TimedOut { .. }) => {}
                Err(stop) => return Err(stop.into()),
            }
        } else if let Some(other) = other_request(node)
            && self.boot_of(node).is_ok_and(|boot_id| boot_id != other.boot_id)
        {
            self.record(node, &other.boot_id)?;
            turn.old_boot = Some(other.boot_id.clone());
        }
        Ok(())
    }

    fn run_before(&mut self, turns: &mut [Turn]) {
        let (op, turns): (_, Vec<_>) = (self.upkeep.op(), waiting(turns).collect());
        let Some(script) = self.hooks.before.as_deref().filter(|_| !turns.is_empty()) else { return };
        let hook = Hook { flag: "--before", script, timeout: op.timeout };
        let what = format!("the --before command for {}", list(turns.iter().map(|turn| turn.node.name())));
        op.waiter().see_through(&what, || {
            side_by_side(turns, |turn| {
                turn.result = op.step(&format!("preparing {}", turn.node.name()), || {
                    op.say(&format!("Running the --before command for {}", turn.node.name()));
                    run_hook(hook, &turn.node, &*op.cluster.operator)
                });
            })
        });
    }

    fn reboot(&mut self, turn: &mut Turn) -> Result<()> {
        if turn.old_boot.is_some() {
            return Ok(());
        }
        let node = self.upkeep.observe()?.still_has(&turn.node.id)?.clone();
        let name = node.name();
        let boot_id = self.boot_to_end(&node)?;
        // An earlier request has taken effect after all.
        if let Some(asked) = self.run.reboot_of(&turn.node).filter(|asked| asked.boot_id != boot_id) {
            turn.old_boot = Some(asked.boot_id.clone());
            return Ok(());
        } else if let Some(other) = other_request(&turn.node).filter(|other| other.boot_id != boot_id) {
            self.record(&turn.node, &other.boot_id)?;
            turn.old_boot = Some(other.boot_id.clone());
            return Ok(());
        }
        self.record(&turn.node, &boot_id)?;
        if node.is_controller() {
            // Its connections may lead through this very host.
            self.upkeep.change.nodes.reconnect(self.logins.cluster)?;
        }
        let op = self.upkeep.op();
        // With the record written and the reboot not asked for, the next try would have to wait.
        op.uninterrupted(|| {
            op.step(&format!("rebooting {name}"), || {
                op.say(&format!("Rebooting {name}"));
                let Some(script) = &self.hooks.reboot_with else { return self.logins.reboot(&node, &boot_id) };
                let hook = Hook { flag: "--reboot-with", script, timeout: op.timeout };
                op.waiter().see_through("the --reboot-with command", || run_hook(hook, &node, &*op.cluster.operator))
            })
        })?;
        turn.old_boot = Some(boot_id);
        Ok(())
    }

    /// `--reboot-with` also resets a host that is stuck in a reboot, and so cannot be asked.
    fn boot_to_end(&self, node: &Node) -> Result<String> {
        let has_hook = self.hooks.reboot_with.is_some();
        if let Some(reported) = node.boot_id.clone().filter(|_| has_hook) {
            return Ok(reported);
        }
        let stuck = node.reboots_in_maintenance().max_by_key(|it| it.asked);
        match self.logins.facts(node, false) {
            Ok(facts) => facts.check_is(node).map(|()| facts.boot_id),
            Err(error) => stuck
                .filter(|_| has_hook && self.run.reboot_of(node).is_none())
                .map(|it| it.boot_id.clone())
                .ok_or(error),
        }
    }

    /// Fails if another run has asked for this reboot, or an operator has taken the node, since it was as `node` has it.
    fn record(&mut self, node: &Node, boot_id: &str) -> Result<()> {
        let (now, command) = (self.logins.cluster.clock.now(), &self.run.command);
        let recorded = self.upkeep.edit(&node.id, &format!("recording the reboot of {}", node.name()), |spec| {
            if spec.maintenance.as_ref().is_some_and(|it| it.reboot.is_none()) && !node.is_held_by_an_operator() {
                return Err(Error::incomplete("an operator has taken its maintenance over")
                    .with_hint("run the same command again when that has ended"));
            }
            let began = spec.maintenance.as_ref().map(|it| it.since).filter(|_| !node.lacks_a_reboot_of(&spec.reboots));
            let began = began
                .ok_or_else(|| Error::incomplete("another run is at work on it").with_hint("let that one finish"))?;
            // By this machine's clock the maintenance may lie ahead.
            let reboot = Reboot {
                run_started: self.run.started,
                asked: now.max(began),
                boot_id: boot_id.into(),
                is_run_over: false,
            };
            spec.reboots.insert(command.clone(), reboot);
            Ok(())
        });
        recorded.map(drop)
    }

    /// A node stays ready for most of a minute after its host has gone down, so only this shows the reboot.
    fn await_new_boot(&mut self, turn: &mut Turn) -> Result<()> {
        let (node, word) = (&turn.node, shell_word(turn.node.name()));
        let wait = self.upkeep.op().wait(format!("{} to reboot", node.name())).every(Duration::from_millis(500));
        let rebooted = wait.until(|| {
            Ok(match self.boot_of(node) {
                Ok(boot_id) if Some(&boot_id) != turn.old_boot.as_ref() => Poll::Ready(()),
                Ok(_) => Poll::Pending("it has no new boot ID yet".into()),
                Err(error) => Poll::Pending(error.to_string()),
            })
        });
        rebooted.map_err(|stop| {
            stop.with_timeout_hint(format!(
                "look at its console and bring it back, then run the same command again; if it is gone for good, first \
                 run `daytwo node maintenance end {word} --force` and `daytwo node retire {word}`"
            ))
        })
    }

    /// A maintenance that the operator began is theirs to end.
    fn put_back(&mut self, turn: &mut Turn) -> Result<()> {
        self.upkeep.await_return(&turn.node)?;
        let node = self.upkeep.observe()?.still_has(&turn.node.id)?.clone();
        match node.maintenance.as_ref().map(|it| it.reboot.is_some()) {
            // Even with --ignore-storage, or the next host would go while this one's daemons are down.
            Some(true) => self.upkeep.end_after_return(&node, Awaited::Everything),
            Some(false) => {
                self.upkeep.op().say(&format!("{} stays in maintenance, as it was before", node.name()));
                Ok(())
            }
            None => Ok(()),
        }
    }

    /// The ID of the boot that the host is in. It fails while the host is not seen to be up.
    fn boot_of(&mut self, node: &Node) -> Result<String> {
        if node.boot_id.is_none() {
            return self.logins.facts(node, false).and_then(|facts| facts.check_is(node).map(|()| facts.boot_id));
        }
        let fleet = self.upkeep.observe()?;
        let node = fleet.still_has(&node.id)?;
        node.boot_id
            .clone()
            .filter(|_| node.status == NodeStatus::Ready)
            .ok_or_else(|| Error::failed("it is not ready"))
    }
}

/// The last reboot that any command has asked for in a maintenance that a reboot began.
fn other_request(node: &Node) -> Option<&Reboot> {
    node.reboots_in_maintenance().max_by_key(|it| it.asked).filter(|_| node.is_held_by_a_reboot())
}

fn waiting(turns: &mut [Turn]) -> impl Iterator<Item = &mut Turn> {
    turns.iter_mut().filter(|turn| turn.result.is_ok() && turn.old_boot.is_none())
}

fn run_hook(hook: Hook<'_>, node: &Node, operator: &dyn Operator) -> Result<()> {
    let address = Host::of(node).address.or_else(|| node.addresses.first().cloned()).map(|it| it.to_string());
    hook.run_unannounced(
        &[("DAYTWO_NODE", node.name()), ("DAYTWO_NODE_ADDRESS", &address.unwrap_or_default())],
        operator,
    )
}
