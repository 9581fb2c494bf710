//! Maintenance and reboots on a fake cluster, for what goes wrong at one exact moment.

use std::time::Duration;

use super::*;
use crate::ErrorKind;
use crate::nodes::upkeep::{Maintenance, Reboot};
use crate::nodes::{Availability, NodeStatus, System};
use crate::ops::nodes::fake::{FakeCluster, When, World};
use crate::storage::osd::Osd;
use crate::support::timestamp::Timestamp;

const OPTIONS: MaintenanceOptions =
    MaintenanceOptions { dry_run: false, timeout: Duration::from_secs(600), ignore_storage: false };

fn fake(letters: &str) -> FakeCluster {
    let fake = FakeCluster::of(System::Kubernetes, letters);
    fake.world().record.nodes.iter_mut().for_each(|node| node.boot_id = Some("old".into()));
    fake
}

fn boots(place: usize) -> impl FnOnce(&mut World) {
    move |world| {
        world.set_status(place, NodeStatus::Ready);
        world.record.nodes[place].boot_id = Some("new".into());
    }
}

fn reboot(fake: &FakeCluster, names: &[&str]) -> RebootReport {
    reboot_with_options(fake, names, OPTIONS)
}

/// Each hook notes its node, and makes a file that an event can wait for.
fn reboot_with_options(fake: &FakeCluster, names: &[&str], maintenance: MaintenanceOptions) -> RebootReport {
    let state = fake.cluster.state.path().display();
    let hooks = RebootHooks {
        before: Some(format!("touch {state}.before-$DAYTWO_NODE")),
        reboot_with: Some(format!("printf '%s ' $DAYTWO_NODE >>{state}.asked; touch {state}.$DAYTWO_NODE")),
    };
    let selection =
        Selection { names: names.iter().map(|it| it.to_string()).collect(), filters: Vec::new(), if_required: false };
    fake.cluster.reboot_nodes(&RebootOptions { selection, hooks, max_parallel: 1, maintenance, yes: true }).unwrap()
}

fn asked(fake: &FakeCluster) -> String {
    std::fs::read_to_string(fake.cluster.state.path().with_added_extension("asked")).unwrap_or_default().trim().into()
}

fn names(notes: &[NodeNote]) -> Vec<&str> {
    notes.iter().map(|note| &*note.name).collect()
}

fn is_as_before(fake: &FakeCluster) -> bool {
    let is_open = |node: &Node| node.availability == Availability::Active && node.maintenance.is_none();
    fake.fleet().nodes.iter().all(|node| is_open(node) && node.reboots.is_empty())
}

#[test]
fn of_two_starts_that_race_the_one_that_sees_the_other_withdraws() {
    let other_starts = |world: &mut World| world.record.nodes[2].maintenance = Some(Maintenance::decode(""));
    let fake = fake("MMM").on(When::Before("label n1"), other_starts);
    let error = fake.cluster.start_maintenance("n1", None, OPTIONS).err().unwrap();
    assert_eq!((error.kind(), fake.writes()), (ErrorKind::Refused, vec!["label n1".to_owned(); 2]));
    assert_eq!(fake.fleet().nodes[1].maintenance, None);
}

#[test]
fn the_leader_hands_over_before_it_is_drained() {
    let fake = fake("MMM");
    assert_eq!(fake.cluster.start_maintenance("n0", None, OPTIONS).unwrap().error, None);
    assert_eq!(fake.writes(), ["label n0", "lead n1", "drain n0"]);
}

#[test]
fn a_node_that_stays_down_stops_the_run_and_is_not_asked_again() {
    let fake = fake("Mww").on(When::Provisioned("n1"), boots(1));
    let fake = fake.on(When::Provisioned("n2"), |world| world.set_status(2, NodeStatus::Down));
    for skipped in [&[][..], &["n1"]] {
        let report = reboot(&fake, &[]);
        assert_eq!(
            (names(&report.skipped), names(&report.failed), names(&report.pending)),
            (skipped.into(), vec!["n2"], vec!["n0"])
        );
        assert!(report.error.unwrap().hint().unwrap().contains("`daytwo node maintenance end n2 --force`"));
    }
    boots(2)(&mut fake.world());
    let fake = fake.on(When::Provisioned("n0"), boots(0));
    assert_eq!((reboot(&fake, &[]).rebooted, asked(&fake)), (vec!["n2".into(), "n0".into()], "n1 n2 n0".into()));
    assert!(is_as_before(&fake));
}

#[test]
fn a_host_that_ignored_the_request_is_asked_again_and_one_that_another_command_reset_is_not() {
    let fake = fake("Mww");
    assert!(reboot(&fake, &["n1", "n2"]).error.is_some() && reboot(&fake, &["n1", "n2"]).error.is_some());
    assert_eq!(asked(&fake), "n1 n1");

    let now = fake.seconds();
    let fake = fake.on(When::Second(now + 10), boots(1)).on(When::Provisioned("n2"), boots(2));
    assert_eq!(reboot(&fake, &["n1"]).rebooted, ["n1"]);
    assert_eq!((reboot(&fake, &["n2", "n1"]).rebooted, asked(&fake)), (vec!["n2".into()], "n1 n1 n1 n2".into()));
    assert!(is_as_before(&fake));
}

#[test]
fn a_request_that_takes_effect_during_the_next_try_is_not_repeated() {
    let fake = fake("Mw");
    assert!(reboot(&fake, &["n1"]).error.is_some());
    std::fs::remove_file(fake.cluster.state.path().with_added_extension("before-n1")).unwrap();
    let fake = fake.on(When::Provisioned("before-n1"), boots(1));
    assert_eq!((reboot(&fake, &["n1"]).rebooted, asked(&fake)), (vec!["n1".into()], "n1".into()));
}

#[test]
fn the_next_host_waits_for_the_osds_of_the_last_even_where_ceph_s_refusals_are_ignored() {
    let osds = |up| vec![Osd { host: "n1".into(), up, ..Osd::default() }];
    let fake = fake("Mww").on(When::Provisioned("n1"), move |world| {
        boots(1)(world);
        world.set_osds(osds(false));
    });
    fake.world().record.nodes[1].hostname = "n1".into();
    fake.world().set_osds(osds(true));
    let report = reboot_with_options(&fake, &["n1", "n2"], MaintenanceOptions { ignore_storage: true, ..OPTIONS });
    assert!(report.failed[0].reason.contains("not up: osd.0"), "{}", report.failed[0].reason);
    assert_eq!((asked(&fake), names(&report.pending)), ("n1".into(), vec!["n2"]));
}

#[test]
fn a_member_that_fails_during_the_update_holds_the_reboot_back() {
    let fake = fake("MMM").on(When::Provisioned("before-n1"), |world| world.set_status(2, NodeStatus::Down));
    let report = reboot(&fake, &["n1"]);
    assert!(
        report.failed[0].reason.contains("n2 is unreachable") && asked(&fake).is_empty(),
        "{}",
        report.failed[0].reason
    );
}

#[test]
fn ctrl_c_at_any_write_is_finished_by_the_same_command_with_one_reboot_each() {
    for write in ["label n1", "drain n1", "active n1", "label n2", "drain n2", "active n2"] {
        let fake = fake("Mww").on(When::Provisioned("n1"), boots(1)).on(When::Provisioned("n2"), boots(2));
        let fake = fake.on(When::After(write), |world| world.press_ctrl_c(true));
        let first = reboot(&fake, &["n1", "n2"]);
        assert!(first.error.is_some() && first.failed.is_empty(), "{write}");
        fake.world().press_ctrl_c(false);
        assert_eq!((reboot(&fake, &["n1", "n2"]).error, asked(&fake)), (None, "n1 n2".into()), "{write}");
        assert!(is_as_before(&fake), "{write}");
    }
}

#[test]
fn an_operator_s_maintenance_outlasts_a_reboot() {
    let fake = fake("Mw").on(When::Provisioned("n1"), boots(1));
    drop(fake.cluster.start_maintenance("n1", Some("disk"), OPTIONS).unwrap());
    assert_eq!(reboot(&fake, &["n1"]).rebooted, ["n1"]);
    assert_eq!(fake.fleet().nodes[1].maintenance.as_ref().unwrap().message, "disk");
}

fn asks_for_a_reboot(place: usize) -> impl FnOnce(&mut World) {
    move |world| {
        let time = Timestamp::from_unix(1);
        let reboot = Reboot { run_started: time, asked: time, boot_id: "old".into(), is_run_over: false };
        world.record.nodes[place].reboots.insert("another".into(), reboot);
    }
}

fn operator_takes(place: usize) -> impl FnOnce(&mut World) {
    move |world| world.record.nodes[place].maintenance = Some(Maintenance::decode(""))
}

#[test]
fn a_node_that_another_run_or_an_operator_takes_during_the_update_is_not_rebooted() {
    let overtaken = fake("Mww").on(When::Provisioned("before-n1"), asks_for_a_reboot(1));
    let taken_over = fake("Mww").on(When::Provisioned("before-n1"), operator_takes(1));
    for (fake, reason) in [(overtaken, "another run is at work"), (taken_over, "an operator has taken")] {
        let report = reboot(&fake, &["n1", "n2"]);
        assert!(report.failed[0].reason.contains(reason), "{}", report.failed[0].reason);
        assert_eq!((asked(&fake), names(&report.pending)), (String::new(), vec!["n2"]));
    }
}

#[test]
fn a_run_gives_way_once_another_has_begun_with_one_of_its_nodes() {
    let fake = fake("Mwww").on(When::Provisioned("n1"), boots(1)).on(When::Provisioned("n1"), asks_for_a_reboot(3));
    let report = reboot(&fake, &["n1", "n2", "n3"]);
    assert_eq!((asked(&fake), names(&report.pending)), ("n1".into(), vec!["n2", "n3"]));
    assert!(report.error.unwrap().message().contains("another `node reboot` has begun with n3"));
}

#[test]
fn a_node_that_an_operator_takes_before_its_turn_is_skipped() {
    let fake = fake("Mwww").on(When::Provisioned("n1"), boots(1)).on(When::Provisioned("n1"), operator_takes(3));
    let fake = fake.on(When::Provisioned("n2"), boots(2));
    let report = reboot(&fake, &["n1", "n2", "n3"]);
    assert_eq!((asked(&fake), names(&report.skipped)), ("n1 n2".into(), vec!["n3"]));
    assert_eq!(report.error.unwrap().kind(), ErrorKind::Incomplete);
}

#[test]
fn a_node_that_fails_before_its_turn_is_waited_for_and_not_reset() {
    let fake = fake("Mww").on(When::Provisioned("n1"), boots(1));
    let fake = fake.on(When::Provisioned("n1"), |world| world.set_status(2, NodeStatus::Down));
    assert!(reboot(&fake, &["n1", "n2"]).error.unwrap().message().contains("n2 is not ready"));
    assert_eq!(asked(&fake), "n1");
}

#[test]
fn a_node_that_another_command_has_stopped_at_is_taken_only_by_name() {
    let fake = fake("Mww").on(When::Provisioned("n2"), boots(2)).on(When::Provisioned("n0"), boots(0));
    assert!(reboot(&fake, &["n1"]).error.is_some());
    let report = reboot(&fake, &[]);
    assert_eq!((asked(&fake), names(&report.skipped)), ("n1 n2 n0".into(), vec!["n1"]));
    assert!(fake.fleet().nodes[1].is_held_by_a_reboot());
}

#[test]
fn a_reboot_that_another_command_asked_for_counts_if_it_comes_during_the_update() {
    let fake = fake("Mww");
    assert!(reboot(&fake, &["n1", "n2"]).error.is_some());
    std::fs::remove_file(fake.cluster.state.path().with_added_extension("before-n1")).unwrap();
    let fake = fake.on(When::Provisioned("before-n1"), boots(1));
    assert_eq!((reboot(&fake, &["n1"]).rebooted, asked(&fake)), (vec!["n1".into()], "n1".into()));
}
