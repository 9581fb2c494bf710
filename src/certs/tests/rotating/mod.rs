//! A rotation, cut short after each of its writes and restarts.

mod cluster;
mod handshakes;

use rayon::prelude::*;

use self::cluster::{Cluster, KUBELET};
use self::handshakes::{accepts, embedded};
use super::{Memory, now};
use crate::ErrorKind;
use crate::certs::ca::Signer;
use crate::certs::ca::rotation::blockers::{ApiClient, StoredToken};
use crate::certs::ca::rotation::{Command, Holder, Phase, Rotation, Stage, Step};
use crate::certs::certificate::Chain;
use crate::certs::layout::Ca;
use crate::support::duration::DAY;
use crate::support::severity::Severity;

const TRUSTED_FILES: [&str; 4] = ["ca.crt", "etcd/ca.crt", "front-proxy-ca.crt", "sa.pub"];

/// Every state on the way is sound, and so is every state on the way from there, when the command is run again.
fn run_with_every_kill(
    from: &Cluster,
    command: Command,
    judge_end: impl Fn(&Cluster) + Sync,
) -> (Cluster, Vec<Cluster>) {
    let run = from.run(command).unwrap();
    assert!(run.states.len() > 5);
    run.states.par_iter().enumerate().for_each(|(place, killed)| {
        assert_eq!(killed.refusal(), None, "{command:?}, after {place} changes");
        judge_end(&run_soundly(killed, command));
    });
    (run.cluster, run.states)
}

fn run_soundly(from: &Cluster, command: Command) -> Cluster {
    let run = from.run(command).unwrap();
    run.states.iter().for_each(|state| assert_eq!(state.refusal(), None, "{command:?}"));
    assert!(run.cluster.nodes.iter().all(|node| node.owed.is_empty()));
    run.cluster
}

fn assert_stage(cluster: &Cluster, stage: Stage) {
    let rotation = &cluster.rotation().unwrap();
    assert!(rotation.phase.is_at_rest());
    for node in &cluster.nodes {
        let holder = Holder { tree: &node.disk.tree(), disk: &*node.disk, rotation, tokens: None };
        assert_eq!((holder.check(), holder.stage()), (Ok(()), Ok(stage)), "{}", node.name);
    }
}

/// No process trusts anything but what the first node's files hold, and no trace is left in the tree.
fn assert_ended(cluster: &Cluster, original: &Cluster) -> [Vec<u8>; 4] {
    assert_eq!(cluster.rotation(), None);
    let trusted = |files: &Memory| TRUSTED_FILES.map(|name| files.bytes(&format!("/k/pki/{name}")));
    let (before, after) = (&original.nodes[0].disk, &cluster.nodes[0].disk);
    assert!(before.0.keys().eq(after.0.keys()));
    assert!(before.0.iter().all(|(path, file)| !path.starts_with("/k/manifests") || after.0[path] == *file));
    assert!(trusted(after).iter().all(|file| String::from_utf8_lossy(file).matches("BEGIN").count() == 1));
    assert_eq!(cluster.published, trusted(after)[0]);
    for node in &cluster.nodes {
        assert_eq!(embedded(&node.loaded[KUBELET], "kubelet.conf", "certificate-authority"), cluster.published);
        assert!(node.loaded.get("kube-apiserver").is_none_or(|files| trusted(files) == trusted(after)));
    }
    assert!(Chain::read(&after.bytes("/k/pki/apiserver.crt")).unwrap().rest.is_empty());
    trusted(after)
}

fn assert_old_client_works(cluster: &Cluster, original: &Cluster) {
    let old = |field| embedded(&original.nodes[0].disk, "admin.conf", field);
    for node in cluster.nodes.iter().filter(|node| node.is_control_plane()) {
        assert!(accepts(&old("certificate-authority"), &node.disk.bytes("/k/pki/apiserver.crt")));
        assert!(accepts(&node.disk.bytes("/k/pki/ca.crt"), &old("client-certificate")));
        assert!(accepts(
            &original.nodes[0].disk.bytes("/k/pki/etcd/ca.crt"),
            &node.disk.bytes("/k/pki/etcd/server.crt")
        ));
    }
}

#[test]
fn every_client_is_accepted_wherever_a_rotation_is_cut_short_and_the_same_command_finishes() {
    let original = Cluster::new(&[]);
    let (mut trusted, _) = run_with_every_kill(&original, Command::Start, |end| assert_stage(end, Stage::Trusted));
    trusted.join("w2");
    let (mut switched, states) =
        run_with_every_kill(&trusted, Command::Switch, |end| assert_stage(end, Stage::Switched));
    states.iter().for_each(|state| assert_old_client_works(state, &original));
    switched.join("w3");
    let old = assert_ended(&original, &original);
    run_with_every_kill(&switched, Command::Finish, |end| {
        assert!(assert_ended(end, &original).iter().zip(&old).all(|(new, old)| new != old));
    });
}

#[test]
fn an_abort_leads_back_from_wherever_a_step_was_cut_short_and_may_be_cut_short_itself() {
    let original = Cluster::new(&[]);
    let is_back = |end: &Cluster| assert_eq!(assert_ended(end, &original), assert_ended(&original, &original));
    let started = original.run(Command::Start).unwrap();
    let switched = started.cluster.run(Command::Switch).unwrap();
    started.states.par_iter().chain(&switched.states).for_each(|killed| is_back(&run_soundly(killed, Command::Abort)));
    let (_, states) = run_with_every_kill(&switched.cluster, Command::Abort, is_back);
    states.iter().for_each(|state| assert_old_client_works(state, &original));
}

#[test]
fn each_key_can_be_rotated_alone_and_twice() {
    Signer::ALL.into_par_iter().enumerate().for_each(|(place, signer)| {
        let mut before = Cluster::new(&[signer]);
        for _ in 0..2 {
            let trusted = run_soundly(&before, Command::Start);
            assert_stage(&trusted, Stage::Trusted);
            let switched = run_soundly(&trusted, Command::Switch);
            assert_stage(&switched, Stage::Switched);
            let after = run_soundly(&switched, Command::Finish);
            let (old, new) = (assert_ended(&before, &before), assert_ended(&after, &before));
            assert_eq!([0, 1, 2, 3].map(|file| old[file] != new[file]), [0, 1, 2, 3].map(|file| file == place));
            before = after;
        }
        let subject = before.nodes[0].disk.tree().loadable_ca(Ca::Kubernetes).unwrap().subject.to_string();
        assert_eq!(subject.matches("rotated").count(), usize::from(place == 0), "{subject}");
    });
}

#[test]
fn the_model_sees_a_node_that_was_left_out() {
    let mut rest = Cluster::new(&[]);
    let apart = rest.nodes.pop();
    let mut finished =
        [Command::Start, Command::Switch, Command::Finish].into_iter().fold(rest, |at, next| run_soundly(&at, next));
    finished.nodes.extend(apart);
    assert!(finished.refusal().is_some());
}

#[test]
fn a_renewal_and_a_check_work_in_both_stages() {
    let trusted = run_soundly(&Cluster::new(&[]), Command::Start);
    for mut cluster in [run_soundly(&trusted, Command::Switch), trusted] {
        let (original, disk) = (cluster.clone(), std::sync::Arc::make_mut(&mut cluster.nodes[0].disk));
        disk.renew(&super::request("all"), now());
        let findings = disk.check(now());
        let entries: Vec<_> = findings.leaves.values().chain(findings.cas.values()).chain(&findings.others).collect();
        assert!(entries.iter().all(|entry| entry.status == Severity::Ok), "{entries:#?}");
        assert_eq!(cluster.refusal(), None);
        let rest = |cluster: &Cluster| Chain::read(&cluster.nodes[0].disk.bytes("/k/pki/apiserver.crt")).unwrap().rest;
        assert_eq!(rest(&cluster), rest(&original));
    }
}

#[test]
fn commands_come_in_their_order_and_finish_has_no_way_back() {
    use Phase::{Aborting, Finishing, Starting, Switched, Switching, SwitchingBack, Trusted};
    let allowed = |command: Command| {
        let phases = [Starting, Trusted, Switching, Switched, Finishing, SwitchingBack, Aborting].into_iter();
        phases
            .filter(|phase| command.steps(*phase).inspect_err(|it| assert_eq!(it.kind(), ErrorKind::Refused)).is_ok())
            .collect::<Vec<_>>()
    };
    assert_eq!(allowed(Command::Start), [Starting, Trusted]);
    assert_eq!(allowed(Command::Switch), [Trusted, Switching, Switched]);
    assert_eq!(allowed(Command::Finish), [Switched, Finishing]);
    assert_eq!(allowed(Command::Abort), [Starting, Trusted, Switching, Switched, SwitchingBack, Aborting]);
}

#[test]
fn keys_of_another_rotation_are_refused() {
    let [(rotation, own), (_, other)] =
        [(); 2].map(|()| run_soundly(&Cluster::new(&[]), Command::Start).nodes[0].record.clone().unwrap());
    assert!(own.check(&rotation).is_ok() && other.check(&rotation).is_err());
}

#[test]
fn pods_block_from_before_the_trust_or_for_tokens_from_before_the_switch() {
    let mut rotation = run_soundly(&Cluster::new(&[]), Command::Start).rotation().unwrap();
    rotation.enter(Phase::Switched, now().after(DAY * 2));
    let pod = |name: &str, created| ApiClient { namespace: "a".into(), name: name.into(), created };
    let pods = [
        pod("undated", None),
        pod("old", Some(now().before(DAY))),
        pod("between", Some(now().after(DAY))),
        pod("new", Some(now().after(DAY * 2))),
    ];
    assert!(rotation.old_pods(&pods)[0].message.ends_with(": undated, old, between"));
    let secret =
        |name: &str, token: &str| StoredToken { namespace: "a".into(), name: name.into(), token: token.into() };
    assert!(
        rotation.old_tokens(&[secret("unfilled", ""), secret("nameless", "e30.e30.x")])[0]
            .message
            .ends_with(": nameless")
    );
    rotation.service_account = None;
    assert!(rotation.old_pods(&pods)[0].message.ends_with(": undated, old"));
    rotation.cas.remove(&Ca::Kubernetes);
    assert_eq!(rotation.old_pods(&pods), []);
}

#[test]
fn no_abort_leads_to_a_ca_that_has_expired_and_every_end_counts_the_nodes() {
    let mut rotation = run_soundly(&Cluster::new(&[]), Command::Start).rotation().unwrap();
    let hint = |rotation: &Rotation| {
        rotation.check_can_go_back(now().after(DAY * 4000)).unwrap_err().hint().unwrap().to_owned()
    };
    assert!(rotation.check_can_go_back(now()).is_ok() && hint(&rotation).contains("ca extend"));
    rotation.enter(Phase::Switched, now());
    assert!(hint(&rotation).contains("rotate finish"));
    for steps in [Command::Finish.steps(Phase::Finishing), Command::Abort.steps(Phase::Trusted)] {
        assert!(steps.unwrap().ends_with(&[Step::CountNodes, Step::End]));
    }
}
