//! Why an OSD may not stop.

use std::collections::BTreeSet;
use std::fmt;

use super::osd::{OsdId, Pool, names};
use crate::support::text::count;

/// What a PG lacks to be active. The lesser of two is the one to name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lack {
    Copies {
        left: usize,
        min_size: usize,
    },
    /// `kind` is the type of bucket that a site is.
    Sites {
        left: usize,
        needed: usize,
        kind: String,
    },
    MandatorySite(String),
    /// It has all that it needs, and still is not active.
    Unexplained,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Refusal {
    pool: String,
    /// 0 when the pool's PGs are not known.
    pub(super) pgs: usize,
    /// The worst among them.
    pub(super) lack: Lack,
    pub(super) down: Option<String>,
    pub(super) not_ready: BTreeSet<OsdId>,
    /// The pool has no copy to spare even when all is well, so waiting cannot help.
    pub(crate) permanent: bool,
}

impl Refusal {
    pub(super) fn new(pool: &Pool, lack: Lack, permanent: bool) -> Self {
        Self { pool: pool.name.clone(), pgs: 0, lack, down: None, not_ready: BTreeSet::new(), permanent }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pool = &self.pool;
        let pgs = if self.pgs == 0 { "PGs".into() } else { count(self.pgs, "PG") };
        match &self.lack {
            Lack::Unexplained => return write!(f, "pool {pool} already has {pgs} inactive"),
            Lack::Copies { left, min_size } => {
                write!(f, "pool {pool} would have {pgs} below min_size {min_size} (copies left: {left})")?;
            }
            Lack::Sites { left, needed, kind } => {
                let sites = count(*left, kind);
                write!(f, "stretched pool {pool} would have {pgs} with copies in {sites}, and needs them in {needed}")?;
            }
            Lack::MandatorySite(site) => {
                write!(f, "stretched pool {pool} would have {pgs} with no copy in {site}, where it needs one")?;
            }
        }
        if self.permanent {
            return f.write_str(", and even when healthy it has no copy to spare");
        }
        if let Some(down) = &self.down {
            write!(f, "; down: {down}")?;
        }
        if !self.not_ready.is_empty() {
            write!(f, "; recovering: {}", names(&self.not_ready))?;
        }
        Ok(())
    }
}
