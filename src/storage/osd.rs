//! OSDs and pools, as the OSD map shows them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::version::{CephVersion, Release};
use crate::support::text::list;
use crate::{Error, Result};

pub(crate) type OsdId = u32;
pub(crate) type PoolId = u32;
/// The names of CRUSH buckets by their type, such as `rack`.
pub(crate) type Location = BTreeMap<String, String>;

pub(crate) const HOST: &str = "host";

/// `osd.0, osd.1`, cut short when there are many.
pub(crate) fn names<'a>(ids: impl IntoIterator<Item = &'a OsdId>) -> String {
    const SHOWN: usize = 20;
    let mut ids = ids.into_iter();
    let shown = list(ids.by_ref().take(SHOWN).map(|id| format!("osd.{id}")));
    match ids.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Osd {
    pub(crate) id: OsdId,
    /// Its CRUSH host.
    pub(crate) host: String,
    /// The other CRUSH buckets that hold it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) location: Location,
    /// The name that it reports, where that is known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) hostname: Option<String>,
    pub(crate) up: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) out: bool,
    /// `None` for one that has never started.
    pub(crate) version: Option<CephVersion>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) device_class: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) held: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) noout: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) encrypted: bool,
    /// It is activated by `ceph-volume lvm`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) on_lvm: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) key_generation: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) on_pvc: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) host_left: bool,
    /// Ceph knows it, but Rook has no Deployment for it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) unmanaged: bool,
    #[serde(skip)]
    pub(crate) process: Process,
    /// Its host is. Only a map that a guard decides on says so.
    #[serde(skip)]
    pub(crate) in_maintenance: bool,
}

impl Osd {
    /// Whether a guard may count on it.
    pub(crate) fn serves(&self) -> bool {
        self.up && !self.in_maintenance
    }

    pub(crate) fn reported_hostname(&self) -> &str {
        self.hostname.as_deref().unwrap_or(&self.host)
    }

    pub(crate) fn runs(&self, target: CephVersion) -> bool {
        self.version.is_some_and(|version| version.meets(target))
    }

    /// `ceph-volume lvm activate` can put the old lockbox key back from the volume's tag, and then the OSD could
    /// never unlock its disk again.
    pub(crate) fn must_keep_lockbox_key(&self) -> bool {
        self.encrypted && self.on_lvm
    }

    /// The name of the bucket of that type that holds it.
    pub(crate) fn bucket(&self, kind: &str) -> Option<&str> {
        if kind == HOST { Some(&self.host) } else { self.location.get(kind).map(String::as_str) }
    }

    pub(crate) fn is_on(&self, host: &str) -> bool {
        same_host(&self.host, host) || same_host(self.reported_hostname(), host)
    }
}

/// Short or full on either side.
pub(super) fn same_host(known: &str, asked: &str) -> bool {
    let shortens = |full: &str, short: &str| short_forms(full).contains(&short.to_ascii_lowercase());
    known.eq_ignore_ascii_case(asked) || shortens(known, asked) || shortens(asked, known)
}

/// Two names of one host share one of these. Rook writes a full name into CRUSH with dashes for its dots.
pub(crate) fn short_forms(name: &str) -> [String; 2] {
    let name = name.to_ascii_lowercase();
    [name.split('.').next().unwrap_or_default().into(), name.replace('.', "-")]
}

/// Tells one run of an OSD from the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Process {
    /// The epoch at which it last joined. A process that was only marked down joins again.
    pub(crate) up_from: u32,
    /// From its address. It changes with the process.
    pub(crate) nonce: u64,
}

/// Replicated or erasure-coded: either way a PG serves only while it has `min_size` of its `size` parts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Pool {
    pub(crate) id: PoolId,
    pub(crate) name: String,
    pub(crate) size: usize,
    pub(crate) min_size: usize,
    /// Consulted only while the pool's PGs are not known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) failure_domain: Option<FailureDomain>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) stretch: Option<Stretch>,
}

/// What a PG of a stretched pool needs in order to peer, besides `min_size`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Stretch {
    /// The type of bucket that a site is.
    pub(crate) across: String,
    /// In how many sites it needs a copy.
    pub(crate) sites: usize,
    /// One that must be among them: the survivor, after the other site was lost.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) mandatory_site: Option<String>,
}

/// CRUSH's bucket types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FailureDomain {
    Osd,
    Host,
    Chassis,
    Rack,
    Row,
    Pdu,
    Pod,
    Room,
    Datacenter,
    Zone,
    Region,
}

impl FailureDomain {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Osd => "osd",
            Self::Host => HOST,
            Self::Chassis => "chassis",
            Self::Rack => "rack",
            Self::Row => "row",
            Self::Pdu => "pdu",
            Self::Pod => "pod",
            Self::Room => "room",
            Self::Datacenter => "datacenter",
            Self::Zone => "zone",
            Self::Region => "region",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct OsdMap {
    /// In order of ID.
    pub(crate) osds: Vec<Osd>,
    pub(crate) pools: Vec<Pool>,
    pub(crate) required_release: Option<Release>,
}

impl OsdMap {
    pub(crate) fn osd(&self, id: OsdId) -> Option<&Osd> {
        // IDs seldom have gaps, and planning looks one up for every copy of every PG.
        let direct = self.osds.get(id as usize).filter(|osd| osd.id == id);
        direct.or_else(|| self.osds.get(self.osds.binary_search_by_key(&id, |osd| osd.id).ok()?))
    }

    pub(crate) fn find(&self, id: OsdId) -> Result<&Osd> {
        self.osd(id).ok_or_else(|| {
            Error::not_found(format!("there is no osd.{id}")).with_hint("`daytwo osd ls` lists the OSDs")
        })
    }
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_matches_by_crush_name_or_reported_name_short_or_full() {
        let osd = Osd { host: "shelf1".into(), hostname: Some("w1.dc1.example".into()), ..Osd::default() };
        for name in ["shelf1", "shelf1.example", "w1", "W1.dc1.example"] {
            assert!(osd.is_on(name), "{name}");
        }
        for name in ["", "w", "w10", "w1.dc2.example"] {
            assert!(!osd.is_on(name), "{name}");
        }
        assert!(Osd { host: "w1-example".into(), ..Osd::default() }.is_on("w1.example"));
    }
}
