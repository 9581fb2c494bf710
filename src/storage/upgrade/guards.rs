//! The reasons not to start at all.

use super::request::Request;
use crate::storage::osd::{Osd, names};
use crate::storage::source::Survey;
use crate::storage::version::CephVersion;
use crate::support::text::list;
use crate::{Error, Result};

const MAX_MAJORS: u32 = 2;
/// Raised by mons that know aes256k, until the OSDs are upgraded and then their keys rotated.
const OLD_KEY_CHECKS: [&str; 2] = ["AUTH_INSECURE_SERVICE_KEY_TYPE", "AUTH_INSECURE_SERVICE_TICKETS"];
/// An error once daemons have lagged behind on more than one version for a week.
const OLD_VERSION_CHECK: &str = "DAEMON_OLD_VERSION";

/// `is_live` says that the mons' versions must be known. An imported inventory has none.
pub(super) fn check(request: &Request, survey: &Survey, is_live: bool) -> Result<()> {
    for id in request.only.iter().chain(request.force.named()) {
        survey.map.find(*id)?;
    }
    if let Some(host) = request.hosts.iter().find(|host| !survey.map.osds.iter().any(|osd| osd.is_on(host))) {
        return Err(Error::not_found(format!("no OSD is on host {host}")).with_hint("`daytwo osd ls` lists the hosts"));
    }
    check_versions(request, survey, is_live)?;
    if let Some(target) = request.version {
        check_build_is_named(target, survey)?;
        if request.finalize && target.release().name().is_none() {
            return Err(Error::refused(format!("this daytwo does not know the release name of {target}"))
                .with_hint("leave out --finalize, and run `ceph osd require-osd-release NAME` afterwards"));
        }
    }
    let Some(errors) = health_errors(request, survey) else { return Ok(()) };
    Err(Error::refused(errors)
        .with_hint("fix that first, or add --skip-checks to restart the OSDs with no safety check"))
}

/// HEALTH_ERR, unless all its errors are ones that need this very run.
pub(super) fn health_errors(request: &Request, survey: &Survey) -> Option<String> {
    let needs_this_run = |name: &str| match name {
        OLD_VERSION_CHECK => request.version.is_some(),
        _ => OLD_KEY_CHECKS.contains(&name) && (request.version.is_some() || request.key_generation.is_some()),
    };
    let errors = survey.errors.0.iter().filter(|(name, _)| !request.skip_checks && !needs_this_run(name));
    let errors: Vec<_> = errors.map(|(name, message)| format!("{name}: {message}")).collect();
    (!errors.is_empty()).then(|| format!("Ceph reports HEALTH_ERR ({})", list(errors)))
}

/// No flag overrides these: an OSD that broke them could not start again, or not talk to the others.
pub(super) fn check_versions(request: &Request, survey: &Survey, is_live: bool) -> Result<()> {
    request.version.map_or(Ok(()), |target| check_target(target, survey, is_live))?;
    if survey.map.osds.iter().any(|osd| request.rotation(osd).is_some()) {
        check_key_type(request, survey, is_live)?;
    }
    Ok(())
}

fn check_target(target: CephVersion, survey: &Survey, is_live: bool) -> Result<()> {
    let versions = survey.map.osds.iter().filter_map(|osd| Some((osd.version?, osd.id)));
    let newer = versions.filter(|(version, _)| !version.meets(target) && target.is_older_than(*version));
    if let Some((version, id)) = newer.max() {
        return Err(Error::refused(format!("osd.{id} is on {version}, so {target} would be a downgrade"))
            .with_hint(format!("choose {version} or later")));
    }
    if is_live && (survey.mons.is_empty() || survey.map.required_release.is_none()) {
        return Err(Error::refused("Ceph does not report the mons' versions or require_osd_release")
            .with_hint("check `ceph versions` and `ceph osd dump`"));
    }
    if let Some(mon) =
        survey.mons.iter().find(|mon| CephVersion::reported(mon).is_none_or(|mon| mon.is_older_than(target)))
    {
        return Err(Error::refused(format!(
            "a mon is on {mon}, and OSDs must not be upgraded to {target} before the mons"
        ))
        .with_hint("upgrade the mons first, then the mgrs, then run the same command again"));
    }
    check_build_exists(target, survey)?;
    match survey.map.required_release {
        Some(required) if target.release().majors_past(required) > MAX_MAJORS => Err(Error::refused(format!(
            "{target} is more than {MAX_MAJORS} major releases past require_osd_release, which is {required}"
        ))
        .with_hint("first upgrade to a release in between, with --finalize")),
        _ => Ok(()),
    }
}

/// A target that no OSD can meet would cost a restart at every attempt.
fn check_build_exists(target: CephVersion, survey: &Survey) -> Result<()> {
    if target.build().is_none() {
        return Ok(());
    }
    // A package's revision looks like a build, but no daemon reports it.
    if let Some(mon) = survey.mon_versions().find(|mon| mon.build().is_none()) {
        return Err(Error::refused(format!(
            "a mon reports {mon} with no build, so no OSD would come back on {target}"
        ))
        .with_hint(format!("give the version as `ceph versions` would show it: `--to {}`", target.without_build())));
    }
    let is_met = survey.mon_versions().any(|mon| mon.meets(target));
    let is_as_old = |mon: &CephVersion| !mon.is_older_than(target) && !target.is_older_than(*mon);
    let Some(mon) = survey.mon_versions().find(is_as_old).filter(|_| !is_met) else { return Ok(()) };
    Err(Error::refused(format!("{target} has the numbers of the mons' {mon}, but no mon runs it")).with_hint(format!(
        "use `--to {mon}`, or leave out what follows the numbers if the OSDs' build is for another system"
    )))
}

/// Without its build, a vendor's update would pass for done before it began.
fn check_build_is_named(target: CephVersion, survey: &Survey) -> Result<()> {
    let Some(mon) = survey.meant_by(target) else { return Ok(()) };
    let mut versions = survey.map.osds.iter().filter_map(|osd| Some((osd.id, osd.version?)));
    let Some((id, version)) = versions.find(|(_, version)| version.meets(target) && version.is_older_than(mon)) else {
        return Ok(());
    };
    Err(Error::refused(format!(
        "osd.{id} is on {version} and the mons on {mon}, and {target} does not say which is meant"
    ))
    .with_hint(format!("name the build, as in `--to {mon}`")))
}

/// A new key is of the mons' preferred type, and an OSD that has one cannot talk to those that do not know it.
fn check_key_type(request: &Request, survey: &Survey, is_live: bool) -> Result<()> {
    if (is_live && survey.mons.is_empty()) || survey.mon_versions().count() < survey.mons.len() {
        return Err(Error::refused("the mons' versions are not known, and so neither is the type of a new key")
            .with_hint("check `ceph versions`, or leave out --key-generation"));
    }
    // An inventory has no mons, but they would be on the target at least.
    let mons: Vec<_> = survey.mon_versions().chain(request.version).collect();
    // A vendor may add the type to an older version. Then only the mons' complaint shows it.
    let complain = OLD_KEY_CHECKS.iter().any(|check| survey.checks.contains(*check));
    let is_too_old = |osd: &&Osd| {
        let is_behind = |mon| osd.version.is_none_or(|version| version.is_older_than(mon));
        (osd.up || osd.version.is_some())
            && !osd.version.is_some_and(CephVersion::knows_aes256k)
            && mons.iter().any(|mon| mon.knows_aes256k() || (complain && is_behind(*mon)))
    };
    let too_old: Vec<_> = survey.map.osds.iter().filter(is_too_old).map(|osd| osd.id).collect();
    if too_old.is_empty() {
        return Ok(());
    }
    Err(Error::refused(format!(
        "the mons may make keys of the type aes256k, which the version of {} does not know",
        names(&too_old)
    ))
    .with_hint("first upgrade every OSD without --key-generation, then rotate the keys in a second run"))
}
