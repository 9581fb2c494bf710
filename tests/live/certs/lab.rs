//! A tree and the servers that run on it, in a network namespace of their own.

use std::ops::Deref;

use super::pki::Pki;
use crate::common::{DAYTWO, Run, in_tests};

pub const CONFIG: &str = "--config /etc/kubernetes/kubeadm.yaml";

pub struct Lab(pub Pki);

impl Lab {
    /// A tree that the real kubeadm wrote.
    pub fn by_kubeadm(algorithm: &str) -> Self {
        let lab = Self(Pki::empty());
        lab.script("kube-lab", &format!("pki k {algorithm}")).exits(0);
        lab
    }

    pub fn script(&self, name: &str, line: &str) -> Run {
        Run::of(self.program(in_tests("live/labs").join(name)).args(shlex::split(line).unwrap()))
    }

    /// Runs a command that sees the tree as /etc/kubernetes and can reach the servers.
    pub fn inside(&self, line: &str) -> Run {
        self.script("kube-lab", &format!("exec k {line}"))
    }

    pub fn daytwo(&self, line: &str) -> Run {
        self.inside(&format!("{} {line}", shlex::try_quote(DAYTWO).unwrap()))
    }

    pub fn shell(&self, script: &str) -> Run {
        Run::of(self.program("bash").args(["-euo", "pipefail", "-c", script]))
    }
}

impl Deref for Lab {
    type Target = Pki;

    fn deref(&self) -> &Pki {
        &self.0
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        self.script("kube-lab", "down k");
    }
}
