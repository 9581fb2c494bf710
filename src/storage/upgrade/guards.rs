//! The reasons not to start at all.

use super::request::Request;
use crate::storage::source::Survey;
use crate::storage::version::CephVersion;
use crate::{Error, Result};

const MAX_MAJORS: u32 = 2;

/// `is_live` says that the mons' versions must be known. An imported inventory has none.
pub(super) fn check(request: &Request, survey: &Survey, is_live: bool) -> Result<()> {
    for id in request.only.iter().chain(request.force.named()) {
        survey.map.find(*id)?;
    }
    if let Some(host) = request.hosts.iter().find(|host| !survey.map.osds.iter().any(|osd| osd.is_on(host))) {
        return Err(Error::not_found(format!("no OSD is on host {host}")).with_hint("`daytwo osd ls` lists the hosts"));
    }
    if let Some(target) = request.version {
        check_target(target, survey, is_live)?;
        if request.finalize && target.release().name().is_none() {
            return Err(Error::refused(format!("this daytwo does not know the release name of {target}"))
                .with_hint("leave out --finalize, and run `ceph osd require-osd-release NAME` afterwards"));
        }
    }
    match &survey.errors {
        Some(errors) if !request.skip_checks => Err(Error::refused(format!("Ceph reports HEALTH_ERR ({errors})"))
            .with_hint("fix that first, or add --skip-checks to restart the OSDs with no safety check")),
        _ => Ok(()),
    }
}

/// No flag overrides these: an OSD that broke them could not start again.
pub(super) fn check_target(target: CephVersion, survey: &Survey, is_live: bool) -> Result<()> {
    let newest = survey.map.osds.iter().filter_map(|osd| Some((osd.version?, osd.id))).max();
    if let Some((version, id)) = newest.filter(|(version, _)| *version > target) {
        return Err(Error::refused(format!("osd.{id} is on {version}, so {target} would be a downgrade"))
            .with_hint(format!("choose {version} or later")));
    }
    if is_live && (survey.mons.is_empty() || survey.map.required_release.is_none()) {
        return Err(Error::refused("Ceph does not report the mons' versions or require_osd_release")
            .with_hint("check `ceph versions` and `ceph osd dump`"));
    }
    if let Some(mon) = survey.mons.iter().find(|mon| CephVersion::reported(mon).is_none_or(|mon| mon < target)) {
        return Err(Error::refused(format!(
            "a mon is on {mon}, and OSDs must not be upgraded to {target} before the mons"
        ))
        .with_hint("upgrade the mons first, then the mgrs, then run the same command again"));
    }
    match survey.map.required_release {
        Some(required) if target.release().majors_past(required) > MAX_MAJORS => Err(Error::refused(format!(
            "{target} is more than {MAX_MAJORS} major releases past require_osd_release, which is {required}"
        ))
        .with_hint("first upgrade to a release in between, with --finalize")),
        _ => Ok(()),
    }
}
