//! What the operator asked for.

use std::str::FromStr;
use std::time::Duration;

use regex::Regex;

use crate::storage::osd::{Osd, OsdId};
use crate::storage::version::CephVersion;
use crate::support::duration::DEFAULT_TIMEOUT;
use crate::{Error, Result};

/// Rook's default.
pub(crate) const HEALTHY_PGS: &str = r"^active(\+(clean|deep|scrubbing|snaptrim|snaptrim_wait))+$";

/// Each field is the flag of `osd upgrade` with the same name.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    /// `None` for a plain restart.
    pub(crate) version: Option<CephVersion>,
    pub(crate) roll: Option<String>,
    pub(crate) image: Option<String>,
    pub(crate) key_generation: Option<u32>,
    pub(crate) finalize: bool,
    pub(crate) only: Vec<OsdId>,
    pub(crate) hosts: Vec<String>,
    pub(crate) limit: Option<usize>,
    pub(crate) stop_after: Option<Duration>,
    pub(crate) max_parallel: usize,
    pub(crate) pause: Duration,
    pub(crate) keep_going: bool,
    pub(crate) require_healthy_pgs: bool,
    pub(crate) healthy: PgPattern,
    pub(crate) skip_checks: bool,
    pub(crate) force: Force,
    pub(crate) timeout: Duration,
}

impl Request {
    pub(crate) fn new(version: Option<CephVersion>) -> Self {
        Self {
            version,
            roll: None,
            image: None,
            key_generation: None,
            finalize: false,
            only: Vec::new(),
            hosts: Vec::new(),
            limit: None,
            stop_after: None,
            max_parallel: 20,
            pause: Duration::ZERO,
            keep_going: false,
            require_healthy_pgs: false,
            healthy: HEALTHY_PGS.parse().expect("the default pattern is a constant"),
            skip_checks: false,
            force: Force::Never,
            timeout: DEFAULT_TIMEOUT,
        }
    }

    /// The generation that the OSD's key is to be rotated to.
    pub(super) fn rotation(&self, osd: &Osd) -> Option<u32> {
        self.key_generation.filter(|wanted| *wanted > osd.key_generation)
    }

    /// Never true for a plain restart, which leaves no mark on an OSD.
    pub(super) fn is_met_by(&self, osd: &Osd) -> bool {
        self.version.is_some_and(|target| osd.runs(target)) && self.rotation(osd).is_none()
    }

    /// The flag that leaves `osd` for a later run.
    pub(super) fn excluding_flag(&self, osd: &Osd) -> Option<&'static str> {
        if !self.only.is_empty() && !self.only.contains(&osd.id) {
            return Some("--only");
        }
        (!self.hosts.is_empty() && !self.hosts.iter().any(|host| osd.is_on(host))).then_some("--host")
    }
}

/// Which OSDs are restarted even when that is refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Force {
    Never,
    Any,
    Only(Vec<OsdId>),
}

impl Force {
    pub(super) fn covers(&self, id: OsdId) -> bool {
        *self == Self::Any || self.named().contains(&id)
    }

    pub(super) fn named(&self) -> &[OsdId] {
        if let Self::Only(ids) = self { ids } else { &[] }
    }
}

/// The PG states that count as healthy.
#[derive(Clone, Debug)]
pub(crate) struct PgPattern(Regex);

impl PgPattern {
    pub(super) fn matches(&self, state: &str) -> bool {
        self.0.is_match(state)
    }
}

impl FromStr for PgPattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Regex::new(text).map(Self).map_err(|cause| {
            let cause = cause.to_string();
            let last_line = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Error::usage(format!("it is not a regular expression: {last_line}"))
        })
    }
}
