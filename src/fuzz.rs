//! What must hold of each parser for any input. `fuzz/run` drives these with libFuzzer, and `cargo test` with
//! seeded changes to the same samples.

use crate::nodes::filter::NodeFilter;
use crate::nodes::machine::{Constraints, Hardware};
use crate::nodes::{Node, Role, drain, guard};
use crate::state::{State, format};
use crate::storage::version::CephVersion;
use crate::support::duration;

/// A check, by the name of its folder of samples in `tests/fixtures/fuzz`.
pub type Target = (&'static str, fn(&[u8]));

/// Every check.
pub const TARGETS: [Target; 13] = [
    ("duration", |bytes| durations(&String::from_utf8_lossy(bytes))),
    ("constraints", |bytes| constraints(&String::from_utf8_lossy(bytes))),
    ("placement", |bytes| drop(crate::ha::Request::parse(3, &[String::from_utf8_lossy(bytes).into()], &[], false))),
    ("filter", |bytes| filter(&String::from_utf8_lossy(bytes))),
    ("kubeconfig", crate::certs::fuzz::edit_kubeconfig),
    ("certificate", crate::certs::fuzz::reissue),
    ("inventory", inventory),
    ("state", |bytes| format::decode(bytes).iter().for_each(use_state)),
    ("ceph-version", |bytes| ceph_version(&String::from_utf8_lossy(bytes))),
    ("ceph-output", crate::backends::ceph::fuzz::read_answers),
    ("swarm-output", crate::backends::swarm::fuzz::read_answers),
    ("kubernetes-output", crate::backends::kubernetes::fuzz::read_answers),
    ("node-output", crate::ops::certs::fuzz::read_answers),
];

fn durations(text: &str) {
    if let Ok(parsed) = duration::parse(text) {
        assert_eq!(duration::parse(&duration::exact(parsed)), Ok(parsed));
    }
}

fn constraints(text: &str) {
    if let Ok(parsed) = text.parse::<Constraints>() {
        assert_eq!(parsed.to_string().parse(), Ok(parsed));
    }
    if let Ok(parsed) = text.parse::<Hardware>() {
        assert_eq!(parsed.to_string().parse(), Ok(parsed));
    }
}

/// What a user may write, a daemon may report. What is reported can be stored, and is a target that it meets.
fn ceph_version(text: &str) {
    let reported = CephVersion::reported(text);
    assert!(text.parse().ok().is_none_or(|typed| reported == Some(typed)));
    if let Some(version) = reported {
        assert_eq!(version.to_string().parse(), Ok(version));
        assert!(version.meets(version) && version.meets(version.without_build()) && !version.is_older_than(version));
    }
}

fn filter(text: &str) {
    if let Ok(filter) = text.parse::<NodeFilter>() {
        let node = Node { hostname: "node1".into(), role: Role::Manager, ..Node::default() };
        assert_eq!(
            NodeFilter::all_match(&[filter.clone(), filter.clone()], &node),
            NodeFilter::all_match(&[filter], &node)
        );
    }
}

/// What imports once changes nothing the second time, and gives a state that can be used.
fn inventory(bytes: &[u8]) {
    let mut state = State::default();
    if crate::ops::import::merge_text(&mut state, bytes).is_ok() {
        assert_eq!(crate::ops::import::merge_text(&mut state, bytes).map(|tallies| tallies.summary()), Ok(None));
        use_state(&state);
    }
}

/// It can be stored and read back, and no guard or check stumbles over it.
fn use_state(state: &State) {
    let stored = format::encode(state).unwrap();
    assert_eq!(format::encode(&format::decode(&stored).unwrap()).unwrap(), stored);
    let (cluster, fleet) = (crate::Cluster::at(""), state.fleet.fleet());
    let workload =
        crate::nodes::Workload { tasks: state.fleet.tasks.clone(), placements: state.fleet.placements.clone() };
    let mut recorded = state.clone();
    recorded.connections = Default::default();
    let _ = (cluster.observe_storage(&recorded), crate::health::fleet::in_fleet(&fleet, false));
    for node in &fleet.nodes {
        let _ = (guard::demotion(&fleet, node), guard::promotion(&fleet, node), guard::removal(&fleet, node, true));
        let _ = (
            drain::Drain::forecast(&fleet, &workload, node),
            cluster.check_storage_can_lose(&recorded, &[node.name()]),
        );
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use proptest::prelude::*;
    use proptest::sample::Index;
    use proptest::test_runner::TestRunner;

    #[test]
    fn every_parser_holds_up_under_changes_to_its_samples() {
        for (name, check) in super::TARGETS {
            let folder = fs::read_dir(format!("{}/tests/fixtures/fuzz/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
            let mut samples: Vec<_> = folder.map(|entry| fs::read(entry.unwrap().path()).unwrap()).collect();
            samples.sort();
            samples.iter().for_each(|sample| check(sample));
            let edits = prop::collection::vec((any::<Index>(), any::<Index>(), 0..3usize, 0..3usize), 1..3);
            let mangled = |(sample, edits): (Index, Vec<(Index, Index, usize, usize)>)| {
                let mut bytes = sample.get(&samples).clone();
                for (to, from, cut, copied) in edits {
                    let (to, from) = (to.index(bytes.len() + 1), from.index(bytes.len() + 1));
                    let piece: Vec<_> = bytes.iter().skip(from).take(copied).copied().collect();
                    bytes.splice(to..bytes.len().min(to + cut), piece);
                }
                check(&bytes);
                Ok(())
            };
            TestRunner::new(crate::support::seeded(300)).run(&(any::<Index>(), edits), mangled).unwrap();
        }
    }
}
