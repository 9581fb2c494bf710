//! The guards of a restore and a recovery, on hosts that are described in a few letters.

use super::record::HostedMember;
use super::*;
use crate::etcd::snapshot::{Checksum, Contents, Peer, Snapshot};
use crate::support::timestamp::Timestamp;
use crate::{Error, ErrorKind, Result};

const CA: &str = "-----BEGIN CERTIFICATE-----\nours\n-----END CERTIFICATE-----\n";

fn peer(name: &str) -> Peer {
    Peer { name: name.into(), peer_urls: vec![format!("https://{name}:2380")], ..Peer::default() }
}

/// One letter for each of `cp1` and up: `u` is up at revision 500, `e` has lost its data, `x` is off, and `r`
/// refuses the login.
fn census(states: &str) -> Census {
    let names = || (1..=states.len()).map(|number| format!("cp{number}"));
    let reach = |name: &str, state| {
        let data = Data {
            revision: 500,
            applied_index: 600,
            bytes: 1_000_000,
            kubernetes_id: Some("prod".into()),
            members: names().map(|name| peer(&name)).collect(),
        };
        match state {
            'x' => Reach::Silent(Error::failed("no route to host")),
            'r' => Reach::Unusable(Error::failed("permission denied")),
            _ => Reach::Surveyed(Box::new(EtcdHost {
                node: name.into(),
                member: peer(name),
                free_bytes: 1 << 30,
                data: (state == 'u').then_some(data),
                has_majority: states.matches('u').count() * 2 > states.len(),
                ca: Some(CA.into()),
                ..EtcdHost::default()
            })),
        }
    };
    let hosts = names().zip(states.chars()).map(|(name, state)| (name.clone(), reach(&name, state)));
    Census { hosts: hosts.collect(), ..Census::default() }
}

impl Census {
    fn host(&mut self, name: &str) -> &mut EtcdHost {
        let Some(Reach::Surveyed(host)) = self.hosts.get_mut(name) else { panic!("{name} was not surveyed") };
        host
    }

    fn data(&mut self, name: &str) -> &mut Data {
        self.host(name).data.as_mut().unwrap()
    }

    fn named(self, names: &str) -> Self {
        Self { named: Some(names.split(',').map(Into::into).collect()), ..self }
    }

    /// As a run leaves its nodes that is cut short with each at its stage.
    fn cut_short(mut self, restore: &Restore, stages: [Stage; 3]) -> Self {
        for (HostedMember { host, .. }, stage) in restore.members.iter().zip(stages) {
            let host = self.host(host);
            host.progress = Some(Progress { format_version: 1, restore: restore.clone(), stage, time: restore.began });
            host.is_stopped = stage < Stage::Done;
            (host.has_new_data, host.has_majority) = (stage < Stage::Swapped, false);
        }
        self
    }
}

/// At revision 100.
fn backup(kubernetes_id: Option<&str>, ca: Option<&str>) -> Goal {
    let contents = Contents {
        revision: 100,
        kubernetes_id: kubernetes_id.map(Into::into),
        root_ca: ca.map(Into::into),
        ..Contents::default()
    };
    let snapshot = Snapshot { file: Checksum { bytes: 1_000_000, sha256: format!("{contents:?}") }, contents };
    Goal::Restore { backup: GivenBackup { snapshot, record: None }.into(), allow_other_cluster: false }
}

fn own_backup() -> Goal {
    backup(Some("prod"), Some(CA))
}

fn recover(from: Option<&str>, lost: &str) -> Goal {
    Goal::Recover { from: from.map(Into::into), lost: lost.split_whitespace().map(Into::into).collect() }
}

fn plan(census: &Census, goal: &Goal) -> Result<Plan> {
    Plan::new(census, goal, None, Timestamp::from_unix(1_800_000_000))
}

fn hosts(plan: &Plan) -> Vec<&str> {
    plan.restore.members.iter().map(|member| member.host.as_str()).collect()
}

#[track_caller]
fn assert_refused(census: &Census, goal: &Goal, words: &str) {
    let error = plan(census, goal).unwrap_err();
    let said = format!("{error} {}", error.hint().unwrap_or_default());
    assert!(error.kind() == ErrorKind::Refused && said.contains(words), "{:?}: {said}", error.kind());
}

#[test]
fn a_restore_starts_above_every_revision_that_a_watcher_may_have_seen() {
    let mut three = census("uuu");
    three.data("cp2").revision = 700;
    let first = plan(&three, &own_backup()).unwrap();
    assert_eq!((hosts(&first), first.restore.raised_revision()), (vec!["cp1", "cp2", "cp3"], 1_000_000_700));
    assert!(first.loss.ends_with("is lost: 600 revisions."), "{}", first.loss);

    three.data("cp1").revision = first.restore.raised_revision() + 5;
    let second = plan(&three, &own_backup()).unwrap();
    assert_eq!(second.restore.raised_revision(), 2_000_000_705);
    assert_ne!(second.restore.token, first.restore.token);
    assert!(plan(&census("eee"), &own_backup()).unwrap().restore.raised_revision() > 1 << 40);
    let mut started_empty = census("uee");
    started_empty.data("cp1").kubernetes_id = None;
    assert!(plan(&started_empty, &own_backup()).unwrap().restore.raised_revision() > 1 << 40);
}

#[test]
fn a_backup_must_be_shown_to_be_of_this_cluster() {
    assert_refused(&census("uuu"), &backup(Some("test"), Some(CA)), "of another cluster");
    assert_refused(&census("uuu"), &backup(None, None), "nothing shows");
    assert_refused(&census("eee"), &backup(Some("prod"), Some("another CA")), "nothing shows");
    assert!(plan(&census("uuu"), &backup(None, Some(CA))).is_ok());
    assert!(Plan::new(&census("eee"), &own_backup(), Some("test"), Timestamp::from_unix(0)).is_err());

    let Goal::Restore { backup: other, .. } = backup(Some("test"), Some("another CA")) else { panic!() };
    let allowed = plan(&census("uuu"), &Goal::Restore { backup: other, allow_other_cluster: true }).unwrap();
    assert!(allowed.warnings[0].contains("change of the CA") && allowed.warnings[1].contains("another cluster"));
}

#[test]
fn a_member_is_left_out_only_on_purpose_and_only_if_it_is_off() {
    assert_refused(&census("uux"), &own_backup(), "--nodes cp1,cp2");
    assert_refused(&census("uuu").named("cp1,cp2"), &own_backup(), "cp3 has an etcd member, and it answers");
    assert_refused(&census("uur").named("cp1,cp2"), &own_backup(), "permission denied");
    let mut cut_off = census("uux").named("cp1,cp2");
    assert_eq!(plan(&cut_off, &own_backup()).unwrap().restore.dropped_hosts(), ["cp3"]);
    cut_off.host("cp2").listening.insert("https://cp3:2380".into());
    assert_refused(&cut_off, &own_backup(), "answers at https://cp3:2380");
}

#[test]
fn a_node_needs_room_for_the_copy_and_for_the_new_data() {
    let mut three = census("uuu");
    three.host("cp3").free_bytes = 129_000_000;
    assert_refused(&three, &own_backup(), "cp3 needs");
}

#[test]
fn a_recovery_needs_a_majority_that_is_lost_for_good() {
    assert_refused(&census("uux"), &recover(None, "cp3"), "has its majority");
    assert_refused(&census("uxx"), &recover(None, "cp2"), "--lost cp2 --lost cp3");
    assert_refused(
        &census("uxr"),
        &recover(None, "cp2 cp3"),
        "cp3 does not count as lost: its host may be up (permission denied)",
    );
    assert_eq!(plan(&census("uxx"), &recover(None, "cp2 cp3 cp9")).unwrap_err().kind(), ErrorKind::NotFound);
    let mut stopped = census("uux");
    ["cp1", "cp2"].into_iter().for_each(|name| stopped.host(name).has_majority = false);
    assert_refused(&stopped, &recover(None, "cp3"), "which is a majority");
    assert_refused(&census("eee"), &recover(None, ""), "etcd restore");

    let alone = plan(&census("uxx"), &recover(None, "cp2 cp3")).unwrap();
    assert_eq!(hosts(&alone), ["cp1"]);
    assert_eq!(alone.restore.dropped_hosts(), ["cp2", "cp3"]);
    assert_eq!(hosts(&plan(&census("uex"), &recover(None, "cp3")).unwrap()), ["cp1", "cp2"]);
}

#[test]
fn a_recovery_takes_the_newest_data_unless_it_is_told_otherwise() {
    let mut two = census("uuxxx");
    two.data("cp1").revision = 503;
    let from = |name| plan(&two, &recover(name, "cp3 cp4 cp5")).map(|it| (it.restore.source, it.warnings)).unwrap();
    assert_eq!(from(None), (Source::Survivor("cp1".into()), vec![]));
    assert_eq!(from(Some("cp2")), (Source::Survivor("cp2".into()), vec!["cp2 is 3 revisions behind cp1".into()]));
    two.data("cp2").kubernetes_id = Some("test".into());
    assert_refused(&two, &recover(None, "cp3 cp4 cp5"), "not of the same cluster");
}

#[test]
fn once_any_data_is_replaced_the_same_command_finishes_that_very_restore() {
    use Stage::{Done, Entered, Swapped, Swapping};
    let begun = plan(&census("uuu"), &own_backup()).unwrap().restore;
    let again = |stages, goal: &Goal| {
        let census = census("uuu").cut_short(&begun, stages);
        Plan::new(&census, goal, None, Timestamp::from_unix(1_900_000_000)).unwrap()
    };
    for stages in [[Swapping, Entered, Entered], [Entered, Swapped, Swapping], [Swapped; 3], [Done, Swapped, Done]] {
        let same = again(stages, &own_backup());
        assert!(same.outset == Outset::HalfWay && same.restore == begun, "{stages:?}");
        let other = again(stages, &backup(Some("prod"), None));
        assert!(
            other.outset == Outset::Afresh && other.warnings[0].contains("replaces an unfinished restore"),
            "{stages:?}"
        );
    }
    for stages in [[Entered; 3], [Done; 3]] {
        assert_ne!(again(stages, &own_backup()).restore.token, begun.token);
    }
}

#[test]
fn a_restore_whose_nodes_have_changed_since_is_begun_anew() {
    let begun = plan(&census("uuu"), &own_backup()).unwrap().restore;
    let changes: [fn(&mut EtcdHost); 2] = [|host| host.has_new_data = false, |host| host.progress = None];
    for change in changes {
        let mut census = census("uuu").cut_short(&begun, [Stage::Swapped, Stage::Swapped, Stage::Entered]);
        change(census.host("cp3"));
        assert_eq!(plan(&census, &own_backup()).unwrap().outset, Outset::Afresh);
    }
}

#[test]
fn a_restore_whose_control_plane_runs_is_only_ended_and_only_within_the_hour() {
    let begun = plan(&census("uuu"), &own_backup()).unwrap().restore;
    let mut running = census("uuu").cut_short(&begun, [Stage::Swapped; 3]);
    ["cp1", "cp2", "cp3"].into_iter().for_each(|name| running.host(name).is_stopped = false);
    let after = |seconds| Plan::new(&running, &own_backup(), None, Timestamp::from_unix(begun.began.unix() + seconds));
    let [soon, later] = [3599, 3600].map(|seconds| after(seconds).unwrap());
    assert_eq!((soon.outset, later.outset), (Outset::Ending, Outset::Afresh));
    assert!(soon.warnings[0].contains("replaces none") && later.warnings.is_empty());
    assert_refused(&running, &recover(None, ""), "which is a majority");
}

#[test]
fn a_recovery_is_not_finished_beside_lost_members_that_have_come_back() {
    let (goal, begun) = (recover(None, "cp2 cp3"), plan(&census("uxx"), &recover(None, "cp2 cp3")).unwrap().restore);
    let with_cp2 = |state: &str| {
        let mut census = census(&format!("u{state}x")).cut_short(&begun, [Stage::Swapped; 3]);
        *census.data("cp1") = Data { revision: begun.raised_revision(), members: vec![peer("cp1")], ..Data::default() };
        census
    };
    assert_eq!(plan(&with_cp2("x"), &goal).unwrap().outset, Outset::HalfWay);
    assert_refused(&with_cp2("u"), &goal, "goes on without cp2, but it answers");
    let mut serving = with_cp2("u");
    serving.host("cp1").is_stopped = false;
    assert_refused(&serving, &goal, "goes on without cp2, but it answers");
    assert_refused(&with_cp2("x"), &recover(None, "cp2"), "no answer comes from cp3");
    let mut wiped = with_cp2("x");
    wiped.hosts.insert("cp2".into(), Reach::Unusable(Error::not_found("etcd has no static pod")));
    assert_eq!(plan(&wiped, &goal).unwrap().outset, Outset::HalfWay);
    wiped.hosts.remove("cp3");
    assert_eq!(wiped.untried(), ["cp3"]);
}

#[test]
fn members_that_are_stored_without_names_are_known_by_their_nodes_or_else_their_addresses() {
    let mut census = census("uxx");
    for (member, address) in census.data("cp1").members[1..].iter_mut().zip(["10.0.0.2", "10.0.0.3"]) {
        *member = Peer { name: String::new(), ..peer(address) };
    }
    census.names_by_address.insert("10.0.0.2".into(), "cp2".into());
    assert_eq!(census.untried(), ["10.0.0.3"]);
    census.hosts.insert("10.0.0.3".into(), Reach::Silent(Error::failed("no route to host")));
    for lost in ["cp2 10.0.0.3", "10.0.0.2 10.0.0.3"] {
        assert_eq!(plan(&census, &recover(None, lost)).unwrap().restore.dropped_hosts(), ["10.0.0.3", "cp2"]);
    }
}

#[test]
fn a_restore_that_replaces_an_unfinished_one_keeps_what_that_left_out() {
    let recovery = plan(&census("uxx"), &recover(None, "cp2 cp3")).unwrap().restore;
    let alone = |restore: &Restore, states, stage| {
        let mut census = census(states).cut_short(restore, [stage; 3]).named("cp1");
        let host = census.host("cp1");
        host.data.iter_mut().for_each(|data| (data.revision, data.members) = (1 << 30, vec![peer("cp1")]));
        host.has_new_data = false;
        census
    };
    let second = plan(&alone(&recovery, "uxx", Stage::Swapped), &own_backup()).unwrap().restore;
    let third = plan(&alone(&second, "uxx", Stage::Entered), &own_backup()).unwrap().restore;
    assert_eq!((third.dropped_hosts(), third.replaces_unfinished), (recovery.dropped_hosts(), true));
    assert_refused(&alone(&second, "uux", Stage::Entered), &own_backup(), "cp2 has an etcd member");
}

#[test]
fn of_the_backup_s_members_only_those_that_count_our_host_as_theirs_matter() {
    let remaining = |own: &str| {
        let mut census = Census { strangers: ["cp2", "cp3"].map(String::from).into(), ..census("uux") };
        census.host("cp1").member = Peer { name: "cp1".into(), ..peer(own) };
        census.forget_unrelated_strangers();
        census.hosts.into_keys().collect::<Vec<_>>()
    };
    assert_eq!(remaining("cp1"), ["cp1", "cp2"]);
    assert_eq!(remaining("a-copy-for-a-drill"), ["cp1"]);
}

#[test]
fn a_first_member_that_started_empty_is_no_majority_and_no_source() {
    let mut two = census("uux");
    *two.data("cp1") =
        Data { revision: 9, members: vec![peer("cp1")], kubernetes_id: Some("new".into()), ..Data::default() };
    two.host("cp2").has_majority = false;
    let recovery = plan(&two, &recover(None, "cp3")).unwrap();
    assert_eq!((hosts(&recovery), &recovery.restore.source), (vec!["cp1", "cp2"], &Source::Survivor("cp2".into())));
}

#[test]
fn where_no_host_has_data_the_backup_s_members_are_looked_for_but_not_taken_unasked() {
    let mut alone = Census { former_members: ["cp1", "cp2", "cp3"].map(peer).into(), ..census("e") };
    assert_eq!(alone.untried(), ["cp2", "cp3"]);
    alone.hosts.extend(census("euu").hosts);
    alone.strangers = ["cp2", "cp3"].map(String::from).into();
    assert_refused(&alone, &own_backup(), "cp2 has an etcd member");
    assert_refused(&alone.named("cp1"), &own_backup(), "cp2 has an etcd member");
}

#[test]
fn a_plan_that_has_changed_during_the_prompt_is_not_carried_out() {
    let agreed = plan(&census("uxx"), &recover(None, "cp2 cp3")).unwrap();
    assert!(plan(&census("uxx"), &recover(None, "cp2 cp3")).unwrap().if_it_is_still(&agreed).is_ok());
    let other = plan(&census("uex"), &recover(None, "cp3")).unwrap();
    assert_eq!(other.if_it_is_still(&agreed).unwrap_err().kind(), ErrorKind::Conflict);
}

#[test]
fn a_record_of_the_first_format_is_read() {
    let progress: Progress =
        serde_json::from_str(include_str!("../../../tests/fixtures/etcd/restore-v1.json")).unwrap();
    assert_eq!((progress.restore.hosts(), progress.stage), (vec!["cp1".into()], Stage::Done));
    assert_eq!(progress.restore.dropped_hosts(), ["cp2", "cp3"]);
}
