//! A cluster in memory that takes a rotation's steps, and keeps each state in which a kill could leave it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::Result;
use crate::certs::ca::rotation::{Command, Holder, Keys, NewKeys, Pass, Rotation, Side, Step, Supplies, Task};
use crate::certs::ca::trust::swap_in_bundle;
use crate::certs::ca::{CA_VALIDITY, Signer};
use crate::certs::certificate::Chain;
use crate::certs::issue::Identity;
use crate::certs::key::PrivateKey;
use crate::certs::kubeconfig::Kubeconfig;
use crate::certs::name::Name;
use crate::certs::pod::Component;
use crate::certs::renewal::DEFAULT_VALIDITY;
use crate::certs::signing;
use crate::certs::tests::{Memory, key, now};

pub(super) const KUBELET: &str = "kubelet";

#[derive(Clone)]
pub(super) struct Node {
    pub(super) name: &'static str,
    pub(super) disk: Arc<Memory>,
    /// For each process, the files as they were when it started.
    pub(super) loaded: BTreeMap<String, Arc<Memory>>,
    pub(super) owed: BTreeSet<String>,
    /// The keys, in PEM, that may have signed the tokens in its pods' files.
    pub(super) token_signers: BTreeSet<Vec<u8>>,
    pub(super) record: Option<(Rotation, Keys)>,
    tokens: Option<Side>,
}

#[derive(Clone)]
pub(super) struct Cluster {
    /// The control plane first.
    pub(super) nodes: Vec<Node>,
    /// What `cluster-info` holds.
    pub(super) published: Vec<u8>,
    signers: Vec<Signer>,
}

/// One run of a command.
pub(super) struct Run {
    pub(super) cluster: Cluster,
    /// After each write and each restart.
    pub(super) states: Vec<Cluster>,
}

impl Node {
    fn new(name: &'static str, disk: Memory, processes: &[&str]) -> Self {
        let disk = Arc::new(disk);
        let loaded = processes.iter().map(|process| (process.to_string(), disk.clone())).collect();
        let (owed, token_signers, record, tokens) = Default::default();
        Self { name, disk, loaded, owed, token_signers, record, tokens }
    }

    pub(super) fn is_control_plane(&self) -> bool {
        self.loaded.len() > 1
    }
}

impl Cluster {
    pub(super) fn new(signers: &[Signer]) -> Self {
        let mut disk = Memory::with_pki();
        let flags = [
            (Component::Etcd, "--trusted-ca-file=/k/pki/etcd/ca.crt"),
            (
                Component::ApiServer,
                "--client-ca-file=/k/pki/ca.crt, --service-account-key-file=/k/pki/sa.pub, \
                 --service-account-signing-key-file=/k/pki/sa.key",
            ),
            (Component::ControllerManager, "--cluster-signing-cert-file=/k/pki/ca.crt, --root-ca-file=/k/pki/ca.crt"),
            (Component::Scheduler, "--kubeconfig=/k/scheduler.conf"),
        ];
        for (name, flags) in flags {
            let manifest =
                format!("metadata: {{name: {name}}}\nspec: {{containers: [{{command: [{name}, {flags}]}}]}}\n");
            disk.put(&format!("/k/manifests/{name}.yaml"), manifest);
        }
        let processes: Vec<_> = Component::ALL.map(Component::name).into_iter().chain([KUBELET]).collect();
        let nodes = ["cp1", "cp2"].map(|name| Node::new(name, disk.clone(), &processes)).into();
        let mut cluster = Self { nodes, published: disk.bytes("/k/pki/ca.crt"), signers: signers.into() };
        cluster.join("w1");
        cluster
    }

    /// As `kubeadm join` does: it trusts what `cluster-info` holds, and has no record of a rotation.
    pub(super) fn join(&mut self, name: &'static str) {
        let (key, mut disk) = (key(), Memory(BTreeMap::new()));
        let (chain, trusted) = (self.sign_kubelet(name, &key), Chain::read(&self.published).unwrap());
        disk.put("/k/kubelet.conf", Kubeconfig::compose("k", "https://lb:6443", name, &trusted, &chain, &key));
        disk.put("/k/pki/ca.crt", self.published.clone());
        self.nodes.push(Node::new(name, disk, &[KUBELET]));
        self.hand_out_tokens();
    }

    pub(super) fn rotation(&self) -> Option<Rotation> {
        let believed = self.nodes.iter().filter(|node| node.is_control_plane());
        let records = believed.filter_map(|node| Some((node, &node.record.as_ref()?.0)));
        let records =
            records.inspect(|(node, rotation)| assert!(!rotation.is_left_over_in(&node.disk.tree(), &*node.disk)));
        Rotation::among(records.map(|(node, rotation)| (node.name, rotation))).unwrap()
    }

    pub(super) fn run(&self, command: Command) -> Result<Run> {
        let mut run = Run { cluster: self.clone(), states: Vec::new() };
        let (mut rotation, keys) = match (self.rotation(), command) {
            (Some(rotation), _) => (rotation, self.nodes.iter().find_map(|node| node.record.clone()).unwrap().1),
            (None, Command::Start) => {
                let (new, disk) = (
                    NewKeys { signers: self.signers.clone(), algorithm: None, validity: CA_VALIDITY },
                    &self.nodes[0].disk,
                );
                new.make(&disk.tree(), &**disk, now())?
            }
            (None, _) => return Ok(run),
        };
        keys.check(&rotation)?;
        for step in command.steps(rotation.phase)? {
            match step {
                Step::Enter(phase) => {
                    rotation.enter(phase, now());
                    (0..self.nodes.len()).for_each(|place| {
                        run.change(place, |node| node.record = Some((rotation.clone(), keys.clone())))
                    });
                }
                Step::Announce(trusted) | Step::Publish(trusted) => {
                    let published = &mut run.cluster.published;
                    *published = swap_in_bundle(published, &rotation.swaps(trusted)).unwrap_or(published.clone());
                }
                Step::Pass(pass) => (0..self.nodes.len()).try_for_each(|place| run.take_turn(place, pass))?,
                Step::End => (0..self.nodes.len())
                    .rev()
                    .for_each(|place| run.change(place, |node| (node.record, node.tokens) = (None, None))),
                Step::Sync(..) | Step::CountNodes => {}
            }
        }
        Ok(run)
    }

    fn sign_kubelet(&self, node: &str, key: &PrivateKey) -> Chain {
        let subject = Name::new(&format!("system:node:{node}"), Some("system:nodes"));
        let request = Identity { subject, extensions: Default::default() }.request(key).unwrap();
        signing::Holder::Kubelet { node: node.into() }
            .sign(&request, &self.nodes[0].disk.tree(), now(), DEFAULT_VALIDITY)
            .unwrap()
    }

    /// Any API server may refresh any pod's token at any time.
    fn hand_out_tokens(&mut self) {
        let servers = self.nodes.iter().filter_map(|node| node.loaded.get(Component::ApiServer.name()));
        let signers: Vec<_> = servers.map(|files| files.bytes("/k/pki/sa.key")).collect();
        self.nodes.iter_mut().for_each(|node| node.token_signers.extend(signers.clone()));
    }
}

impl Run {
    fn take_turn(&mut self, place: usize, pass: Pass) -> Result<()> {
        for task in self.holding(place, |holder, _| holder.tasks(pass))? {
            if task == Task::Restart {
                self.cluster.nodes[place].owed.clone().into_iter().for_each(|process| self.restart(place, &process));
                continue;
            }
            let (name, key) = (self.cluster.nodes[place].name, key());
            let signed = matches!(task, Task::InstallKubelet(_)).then(|| self.cluster.sign_kubelet(name, &key));
            let (writes, owed) = self.holding(place, |holder, keys| {
                let supplies = Supplies {
                    keys,
                    now: now(),
                    validity: DEFAULT_VALIDITY,
                    kubelet: signed.as_ref().map(|chain| (chain, &key)),
                };
                let kubelet = holder.is_read_by_kubelet(&task).then(|| KUBELET.to_owned());
                let owed: Vec<_> = holder.readers(&task).iter().map(ToString::to_string).chain(kubelet).collect();
                Ok((holder.writes(&task, &supplies)?, owed))
            })?;
            self.change(place, |node| node.owed.extend(owed));
            if let Task::RefreshTokens(side) = task {
                self.change(place, |node| node.tokens = Some(side));
            }
            for write in writes {
                self.change(place, |node| {
                    let files = &mut Arc::make_mut(&mut node.disk).0;
                    for file in write {
                        match file.new {
                            Some(new) => files.insert(file.path, Ok(new)),
                            None => files.remove(&file.path),
                        };
                    }
                });
            }
        }
        Ok(())
    }

    fn holding<T>(&self, place: usize, look: impl FnOnce(&Holder<'_>, &Keys) -> Result<T>) -> Result<T> {
        let Node { disk, record, tokens, .. } = &self.cluster.nodes[place];
        let (rotation, keys) = record.as_ref().unwrap();
        look(&Holder { tree: &disk.tree(), disk: &**disk, rotation, tokens: *tokens }, keys)
    }

    fn restart(&mut self, place: usize, process: &str) {
        self.change(place, |node| {
            assert!(node.loaded.insert(process.into(), node.disk.clone()).is_some(), "{} runs no {process}", node.name);
            node.owed.remove(process);
            node.token_signers.retain(|_| process != KUBELET);
        });
    }

    fn change(&mut self, place: usize, change: impl FnOnce(&mut Node)) {
        change(&mut self.cluster.nodes[place]);
        self.cluster.hand_out_tokens();
        self.states.push(self.cluster.clone());
    }
}
