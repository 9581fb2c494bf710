//! A small cluster and its PGs, for tests to vary.

use super::daemons::{Daemon, DaemonName, DaemonType, Daemons, Duty, FileSystem, MdsSettings};
use super::osd::{Osd, OsdId, OsdMap, Pool};
use super::placement::Pg;

/// An OSD on each of `hosts` hosts, and a pool of three copies that needs two.
pub(crate) fn cluster(hosts: u32, down: &[OsdId]) -> OsdMap {
    let osd = |id| Osd { id, host: format!("w{id}"), up: !down.contains(&id), ..Osd::default() };
    let pool = Pool { id: 1, name: "rbd".into(), size: 3, min_size: 2, ..Pool::default() };
    OsdMap { osds: (0..hosts).map(osd).collect(), pools: vec![pool], required_release: None }
}

/// One of that pool.
pub(crate) fn pg(acting: &[OsdId], state: &str) -> Pg {
    Pg { pool: 1, acting: acting.to_vec(), state: Some(state.into()), ..Pg::default() }
}

pub(crate) const NEW: &str = "18.2.7";

/// One on each of the hosts `w0` and up: `a`ctive, `s`tandby or `d`own. A capital is on the new version.
pub(crate) fn daemons(kind: DaemonType, letters: &str) -> Daemons {
    let daemon = |(number, letter): (usize, char)| Daemon {
        name: DaemonName { kind, id: number.to_string() },
        hostname: Some(format!("w{number}")),
        version: if letter.is_uppercase() { NEW } else { "16.2.15" }.parse().ok(),
        rank: None,
        duty: match letter.to_ascii_lowercase() {
            'a' => Duty::Active,
            's' => Duty::Standby,
            _ => Duty::Down,
        },
    };
    Daemons { all: letters.chars().enumerate().map(daemon).collect(), file_systems: Vec::new() }
}

/// It has one rank, and has never had a standby.
pub(crate) fn file_system() -> FileSystem {
    let settings = MdsSettings { max_mds: 1, allow_standby_replay: false };
    FileSystem { name: "fs".into(), settings, ranks: 1, active_ranks: 1, replaying_standbys: 0, standbys_wanted: 0 }
}
