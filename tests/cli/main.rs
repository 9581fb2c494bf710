//! Tests of the whole program that need no root and no cluster.

#[path = "../common/mod.rs"]
mod common;

mod certs;
mod circles;
mod etcd;
mod ha;
mod hooks;
mod kubernetes;
mod layers;
mod nodes;
mod progress;
mod released;
mod state;
mod status;
mod storage;
mod suggestions;
mod surroundings;
mod swarm;
mod wording;
