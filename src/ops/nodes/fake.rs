//! A connected cluster for tests. It changes with the fake clock or after a named write, never with a read.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use crate::nodes::record::NodeRecord;
use crate::nodes::{
    Demand, EtcdControlPlane, Fleet, Manager, Node, NodeSource, NodeStatus, Reachability, Role, Spec, System, Task,
    Workload,
};
use crate::state::block::BlockKind;
use crate::storage::osd::Osd;
use crate::support::clock::{Clock, FakeClock};
use crate::support::interrupt::Interrupt;
use crate::support::operator::Transcript;
use crate::support::timestamp::Timestamp;
use crate::{Cluster, Error, Result};

pub(in crate::ops) struct FakeCluster {
    pub(in crate::ops) cluster: Cluster,
    pub(in crate::ops) said: Transcript,
    source: Source,
    _folder: tempfile::TempDir,
}

/// All that an event may change.
pub(in crate::ops) struct World {
    pub(in crate::ops) record: NodeRecord,
    /// What the controller of every service wants.
    pub(in crate::ops) demand: Result<Demand>,
    pub(in crate::ops) read_error: Option<Error>,
    pub(in crate::ops) write_error: Option<Error>,
    /// Each write that took effect, such as `drain n1`.
    pub(in crate::ops) writes: Vec<String>,
    events: Vec<(When, Event)>,
    state: crate::state::file::StateFile,
    interrupt: Arc<std::sync::atomic::AtomicBool>,
}

type Event = Box<dyn FnOnce(&mut World) + Send>;

pub(in crate::ops) enum When {
    Second(u64),
    /// Between the last read and this write.
    Before(&'static str),
    After(&'static str),
    /// Once a hook has made a file named after the state file, with this as a further extension.
    Provisioned(&'static str),
}

impl FakeCluster {
    /// Nodes `n0`, `n1` and so on, one for each letter, as `World::set` has them.
    pub(in crate::ops) fn of(system: System, letters: &str) -> Self {
        let (folder, said, clock) =
            (tempfile::tempdir().unwrap(), Transcript::default(), Arc::new(FakeClock::default()));
        let path = folder.path().join("test.json");
        let (cluster, interrupt) = (Cluster::at(&path).with_operator(said.clone()), Interrupt::default());
        let connection = r#"{"swarm": {"clusterId": "fake", "endpoints": []}}"#;
        std::fs::write(&path, format!(r#"{{"formatVersion": 1, "connections": {{"nodes": {connection}}}}}"#)).unwrap();
        let mut world = World {
            record: NodeRecord { system, ..NodeRecord::default() },
            demand: Ok(Demand::of(1)),
            read_error: None,
            write_error: None,
            writes: Vec::new(),
            events: Vec::new(),
            state: cluster.state.clone(),
            interrupt: interrupt.flag(),
        };
        letters.chars().enumerate().for_each(|(place, letter)| world.set(place, letter));
        let source = Source { world: Arc::new(Mutex::new(world)), clock };
        let connected = source.clone();
        let node_backend = Box::new(move |_: &_| Ok(Box::new(connected.clone()) as _));
        let cluster = Cluster { clock: Box::new(source.clone()), interrupt, node_backend, ..cluster };
        Self { cluster, said, source, _folder: folder }
    }

    pub(in crate::ops) fn on(self, when: When, event: impl FnOnce(&mut World) + Send + 'static) -> Self {
        self.world().events.push((when, Box::new(event)));
        self
    }

    pub(in crate::ops) fn world(&self) -> MutexGuard<'_, World> {
        self.source.world.lock().unwrap()
    }

    pub(in crate::ops) fn fleet(&self) -> Fleet {
        self.world().record.fleet()
    }

    pub(in crate::ops) fn writes(&self) -> Vec<String> {
        self.world().writes.clone()
    }

    pub(in crate::ops) fn second_passing(&self) -> Box<dyn Fn() + Send + Sync> {
        let clock = self.source.clone();
        Box::new(move || clock.sleep(Duration::from_secs(1)))
    }

    pub(in crate::ops) fn seconds(&self) -> u64 {
        self.source.elapsed().as_secs()
    }
}

impl World {
    /// Makes node `place` a `M`anager, `D`ead manager, `P`romoted with no vote yet, `L`earner, `w`orker or `x` down.
    pub(in crate::ops) fn set(&mut self, place: usize, letter: char) {
        let (name, role) = (format!("n{place}"), if letter.is_uppercase() { Role::Manager } else { Role::Worker });
        let reachability = if letter == 'D' { Reachability::Unreachable } else { Reachability::Reachable };
        let member = Manager { reachability, learner: letter == 'L', address: name.clone(), ..Manager::default() };
        let status = if "xD".contains(letter) { NodeStatus::Down } else { NodeStatus::Ready };
        let manager = "MDL".contains(letter).then_some(member);
        let node = Node { id: name, version: "1".into(), role, desired_role: role, status, manager, ..Node::default() };
        match self.record.nodes.get_mut(place) {
            Some(old) => *old = node,
            None => self.record.nodes.push(node),
        }
        self.record.elect();
    }

    pub(in crate::ops) fn set_status(&mut self, place: usize, status: NodeStatus) {
        let node = self.record.nodes[place].clone();
        self.record.set_status(&node, status).unwrap();
    }

    pub(in crate::ops) fn block(&mut self, kind: BlockKind) {
        let mut edit = self.state.edit().unwrap();
        edit.state.blocks.0.insert(kind, "halt".into());
        edit.commit().unwrap();
    }

    pub(in crate::ops) fn set_osds(&mut self, osds: Vec<Osd>) {
        let mut edit = self.state.edit().unwrap();
        edit.state.storage.osds = osds;
        edit.commit().unwrap();
    }

    pub(in crate::ops) fn press_ctrl_c(&mut self, is_pressed: bool) {
        self.interrupt.store(is_pressed, std::sync::atomic::Ordering::SeqCst);
    }

    fn fire(&mut self, is_due: impl Fn(&When) -> bool) {
        let due: Vec<_> = self.events.extract_if(.., |(when, _)| is_due(when)).collect();
        due.into_iter().for_each(|(_, event)| event(self));
    }

    fn node(&mut self, node: &Node) -> &mut Node {
        self.record.nodes.iter_mut().find(|it| it.id == node.id).unwrap()
    }
}

#[derive(Clone)]
struct Source {
    world: Arc<Mutex<World>>,
    clock: Arc<FakeClock>,
}

impl Source {
    /// The world, once all that is due has happened.
    fn now_world(&self) -> MutexGuard<'_, World> {
        let mut world = self.world.lock().unwrap();
        let state = world.state.path().to_owned();
        world.fire(|when| match when {
            When::Second(second) => self.clock.elapsed().as_secs() >= *second,
            When::Provisioned(name) => state.with_added_extension(name).exists(),
            When::Before(_) | When::After(_) => false,
        });
        world
    }

    fn write(&self, verb: &str, node: &Node, write: impl FnOnce(&mut World) -> Result<()>) -> Result<()> {
        let (mut world, name) = (self.now_world(), format!("{verb} {}", node.name()));
        world.fire(|when| matches!(when, When::Before(write) if *write == name));
        world.write_error.clone().map_or_else(|| write(&mut world), Err)?;
        world.fire(|when| matches!(when, When::After(write) if *write == name));
        world.writes.push(name);
        Ok(())
    }

    fn is_swarm(&self) -> bool {
        self.now_world().record.system == System::Swarm
    }
}

impl Clock for Source {
    fn now(&self) -> Timestamp {
        self.clock.now()
    }

    fn elapsed(&self) -> Duration {
        self.clock.elapsed()
    }

    fn sleep(&self, duration: Duration) {
        self.clock.sleep(duration);
        drop(self.now_world());
    }
}

impl NodeSource for Source {
    fn observe(&mut self) -> Result<Fleet> {
        let world = self.now_world();
        world.read_error.clone().map_or_else(|| Ok(world.record.fleet()), Err)
    }

    fn tasks_on(&mut self, node: &Node) -> Result<Vec<Task>> {
        self.now_world().record.tasks_on(node)
    }

    fn workload(&mut self, fleet: &Fleet) -> Result<Workload> {
        self.now_world().record.workload(fleet)
    }

    fn demand(&mut self, _service: &str) -> Result<Demand> {
        self.now_world().demand.clone()
    }

    fn update(&mut self, node: &Node, spec: &Spec) -> Result<Vec<String>> {
        let verb = match spec.role {
            Role::Manager if node.desired_role != Role::Manager => "promote".into(),
            Role::Worker if node.is_controller() => "demote".into(),
            _ if spec.availability != node.availability => spec.availability.to_string(),
            _ => "label".into(),
        };
        let only_marks = verb == "demote" && !self.is_swarm();
        self.write(&verb, node, |world| match only_marks {
            true => {
                world.record.change(node, |node| (node.desired_role, node.labels) = (spec.role, spec.labels.clone()))
            }
            false => world.record.set_spec(node, spec),
        })?;
        Ok(Vec::new())
    }

    fn remove(&mut self, node: &Node, now: Timestamp) -> Result<Vec<String>> {
        self.write("remove", node, |world| world.record.remove(node, now).map(drop)).map(|()| Vec::new())
    }

    fn reachability_lags(&self) -> bool {
        self.is_swarm()
    }

    fn etcd(&mut self) -> Option<&mut dyn EtcdControlPlane> {
        if self.is_swarm() { None } else { Some(self) }
    }
}

impl Source {
    fn edit(&self, verb: &str, node: &Node, edit: impl FnOnce(&mut Node)) -> Result<()> {
        self.write(verb, node, |world| {
            edit(world.node(node));
            Ok(())
        })
    }
}

impl EtcdControlPlane for Source {
    fn members(&mut self) -> Result<Vec<Node>> {
        Ok(self.observe()?.nodes.into_iter().filter(|node| node.manager.is_some()).collect())
    }

    fn move_leader(&mut self, to: &Node) -> Result<()> {
        self.write("lead", to, |world| {
            for node in &mut world.record.nodes {
                node.manager.iter_mut().for_each(|manager| manager.leader = node.id == to.id);
            }
            Ok(())
        })
    }

    fn promote_learner(&mut self, node: &Node) -> Result<()> {
        self.edit("promote learner", node, |node| node.manager.as_mut().unwrap().learner = false)
    }

    fn remove_member(&mut self, node: &Node) -> Result<String> {
        self.edit("remove member", node, |node| node.manager = None).map(|()| node.id.clone())
    }

    fn remove_role_labels(&mut self, node: &Node) -> Result<()> {
        self.edit("unlabel", node, |node| node.role = Role::Worker)
    }

    fn cancel_demotion(&mut self, node: &Node) -> Result<()> {
        self.edit("unmark", node, |node| node.desired_role = Role::Manager)
    }
}
