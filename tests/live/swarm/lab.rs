//! A swarm from `labs/swarm-lab`, and a sandbox that is connected to its first node.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::common::{Run, Sandbox, eventually, in_tests};

pub struct Swarm {
    pub sandbox: Sandbox,
}

impl Swarm {
    /// `node1` is the leader, and the first `managers` nodes are the managers.
    pub fn up(nodes: usize, managers: usize) -> Self {
        Self::up_in(Sandbox::new(), nodes, managers)
    }

    pub fn up_in(sandbox: Sandbox, nodes: usize, managers: usize) -> Self {
        // `tests/live/run` sets this for its pass on the newer Engine.
        let root = std::env::var("DAYTWO_DOCKER_ROOT").unwrap_or_default();
        let swarm = Self { sandbox: sandbox.with_env("DOCKER_ROOT", &root) };
        swarm.lab(&format!("up {nodes} {managers}"));
        let version = swarm.docker(1, "version --format '{{.Server.Version}}'").exits(0).stdout;
        assert!(version.starts_with(if root.is_empty() { "20.10." } else { "26." }), "{version}");
        swarm.await_managers(1, managers);
        swarm.connect(&[1]);
        swarm
    }

    pub fn home(&self, node: usize) -> PathBuf {
        self.sandbox.path(&format!("lab/node{node}"))
    }

    pub fn host(&self, node: usize) -> String {
        format!("unix://{}/docker.sock", self.home(node).display())
    }

    pub fn connect(&self, nodes: &[usize]) {
        let hosts: Vec<_> = nodes.iter().map(|node| format!("--host {}", self.host(*node))).collect();
        self.sandbox.ok(&format!("connect swarm --replace {}", hosts.join(" ")));
    }

    /// Runs the lab's script. `line` leaves out the lab's folder.
    #[track_caller]
    pub fn lab(&self, line: &str) -> Run {
        Run::of(&mut self.lab_command(line)).exits(0)
    }

    pub fn lab_command(&self, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let mut command = self.sandbox.program(in_tests("live/labs/swarm-lab"));
        command.arg(&words[0]).arg(self.sandbox.path("lab")).args(&words[1..]);
        command
    }

    pub fn docker(&self, node: usize, line: &str) -> Run {
        Run::of(self.sandbox.program("docker").args(["-H", &self.host(node)]).args(shlex::split(line).unwrap()))
    }

    /// The hostnames of the reachable managers, as Docker's own client sees them from `node`.
    pub fn managers(&self, node: usize) -> Vec<String> {
        let listing = self.docker(node, "node ls --format '{{.Hostname}} {{.ManagerStatus}}'").stdout;
        let rows = listing.lines().filter_map(|line| line.split_once(' '));
        rows.filter(|(_, status)| ["Leader", "Reachable"].contains(status)).map(|(name, _)| name.into()).collect()
    }

    #[track_caller]
    pub fn await_managers(&self, node: usize, count: usize) {
        eventually(&format!("{count} managers are reachable"), 120, || self.managers(node).len() == count);
    }

    pub fn leader(&self) -> usize {
        let listing = self.docker(1, "node ls --format '{{.ManagerStatus}} {{.Hostname}}'").exits(0).stdout;
        listing.lines().find_map(|line| line.strip_prefix("Leader node")).unwrap().parse().unwrap()
    }

    /// Creates a service, and waits until it runs.
    pub fn service(&self, name: &str, flags: &str) {
        let create = format!("service create -d --no-resolve-image --stop-signal KILL --name {name} {flags} lab/sleep");
        self.docker(1, &create).exits(0);
        eventually(&format!("{name} runs"), 120, || {
            let states =
                self.docker(1, &format!("service ps {name} -f desired-state=running --format '{{{{.CurrentState}}}}'"));
            !states.stdout.is_empty() && states.stdout.lines().all(|state| state.starts_with("Running"))
        });
    }

    /// The hostname of each running task of a service.
    pub fn running(&self, service: &str) -> Vec<String> {
        let tasks =
            self.docker(1, &format!("service ps {service} --format '{{{{.Node}}}} {{{{.CurrentState}}}}'")).exits(0);
        let rows = tasks.stdout.lines().filter_map(|line| line.split_once(' '));
        rows.filter(|(_, state)| state.starts_with("Running")).map(|(node, _)| node.into()).collect()
    }

    pub fn id(&self, hostname: &str) -> Value {
        self.docker(1, &format!("node inspect -f '{{{{.ID}}}}' {hostname}")).exits(0).stdout.trim().into()
    }
}

impl Drop for Swarm {
    fn drop(&mut self) {
        let down = Run::of(&mut self.lab_command("down"));
        assert!(down.code == Some(0) || std::thread::panicking(), "{down}");
    }
}
