//! What keeps a run from starting, and whether it has anything to do.

use super::super::guards::check;
use super::simulator::Sim;
use super::*;
use crate::storage::osd::{Osd, OsdMap};
use crate::storage::source::Survey;
use crate::storage::version::Release;

/// A cluster with these mons and one OSD, which is up.
fn survey(mons: &[&str], osd: Option<&str>) -> Survey {
    let osd = Osd { up: true, version: osd.map(|version| version.parse().unwrap()), ..Osd::default() };
    let map = OsdMap { osds: vec![osd], pools: Vec::new(), required_release: Release::named("pacific") };
    Survey { map, mons: mons.iter().map(ToString::to_string).collect(), ..Survey::default() }
}

fn refusal(request: &Request, survey: &Survey) -> String {
    check(request, survey, true).unwrap_err().message().into()
}

fn rotating() -> Request {
    Request { key_generation: Some(2), ..Request::new(None) }
}

#[test]
fn no_key_is_rotated_unless_the_version_of_every_mon_is_known() {
    assert!(check(&rotating(), &survey(&["18.2.7"], Some("18.2.7")), true).is_ok());
    for mons in [&[][..], &["18.2.7", "Development"]] {
        assert!(refusal(&rotating(), &survey(mons, Some("18.2.7"))).starts_with("the mons' versions are not known"));
    }
}

#[test]
fn an_osd_that_may_not_know_the_key_type_counts_unless_it_has_never_started() {
    let cluster = |up, version| {
        let mut survey = survey(&["21.2.0"], version);
        survey.map.osds[0].up = up;
        survey
    };
    for survey in [cluster(true, None), cluster(false, Some("18.2.7"))] {
        assert!(refusal(&rotating(), &survey).contains("aes256k"));
    }
    assert!(check(&rotating(), &cluster(false, None), true).is_ok());
}

#[test]
fn a_target_without_its_build_is_refused_while_an_osd_has_an_older_one_than_the_mons() {
    let request = Request::new(Some("16.2.10".parse().unwrap()));
    let with_osd_on = |version| survey(&["16.2.10-266.el8cp"], Some(version));
    assert!(refusal(&request, &with_osd_on("16.2.10-248.el8cp")).ends_with("does not say which is meant"));
    assert!(check(&request, &with_osd_on("16.2.10-266.el8cp"), true).is_ok());
}

#[test]
fn a_run_with_nothing_to_restart_starts_only_to_raise_the_release() {
    let sim = Sim::new();
    sim.run(&to_reef());
    let starts = |finalize| {
        let before = sim.calls.borrow().len();
        sim.run(&Request { finalize, ..to_reef() });
        sim.calls.borrow()[before..].last().is_some_and(|call| call != "lease")
    };
    assert_eq!([false, true, true].map(starts), [false, true, false]);
}
