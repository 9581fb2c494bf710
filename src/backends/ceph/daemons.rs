//! The mons, mgrs and MDS daemons, each joined from its map and its metadata.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::program::{Program, both};
use crate::Result;
use crate::storage::daemons::{Daemon, DaemonName, DaemonType, Daemons, Duty, FileSystem, MdsSettings, Rank};
use crate::storage::version::CephVersion;

/// In an MDS map's `flags`. Only later releases spell it out as well.
const ALLOW_STANDBY_REPLAY: u64 = 1 << 5;
const STANDBY_REPLAY: &str = "up:standby-replay";

pub(super) fn read_all(program: &Program<'_>) -> Result<Daemons> {
    let of = |kind| read(program, kind);
    let (mons, (mgrs, mds)) = both(|| of(DaemonType::Mon), || both(|| of(DaemonType::Mgr), || of(DaemonType::Mds)));
    let (mons, mgrs, mds) = (mons?, mgrs?, mds?);
    Ok(Daemons { all: [mons.all, mgrs.all, mds.all].concat(), ..mds })
}

/// The file systems come with the MDS daemons.
pub(super) fn read(program: &Program<'_>, kind: DaemonType) -> Result<Daemons> {
    match kind {
        DaemonType::Mon => joined(program, kind, &["quorum_status"], |status: QuorumStatus| {
            program.expect_fsid(&status.monmap.fsid).map(|()| Roles { duties: status.duties(), ..Roles::default() })
        }),
        DaemonType::Mgr => joined(program, kind, &["mgr", "dump"], |map: MgrMap| {
            Ok(Roles { duties: map.duties(), ..Roles::default() })
        }),
        DaemonType::Mds => joined(program, kind, &["fs", "dump"], |map: FsMap| {
            Ok(Roles { duties: map.duties(), ranks: map.ranks(), file_systems: map.file_systems() })
        }),
    }
}

type Duties = BTreeMap<String, Duty>;

/// What a map says of its daemons, by their IDs.
#[derive(Default)]
struct Roles {
    duties: Duties,
    ranks: BTreeMap<String, Rank>,
    file_systems: Vec<FileSystem>,
}

fn joined<M: DeserializeOwned>(
    program: &Program<'_>,
    kind: DaemonType,
    words: &[&str],
    interpret: impl FnOnce(M) -> Result<Roles>,
) -> Result<Daemons> {
    // The metadata first, so that a new version is never put with the duty of the process before.
    let metadata: Vec<Metadata> = program.read(&[&kind.to_string(), "metadata"])?;
    let Roles { duties, ranks, file_systems } = interpret(program.read(words)?)?;
    let daemon = |(id, duty)| {
        let own = metadata.iter().find(|entry| entry.name == id);
        let version = own.and_then(|it| CephVersion::reported(it.ceph_version.as_ref()?));
        let (hostname, rank) = (own.and_then(|it| it.hostname.clone()), ranks.get(&id).cloned());
        Daemon { name: DaemonName { kind, id }, hostname, version, duty, rank }
    };
    Ok(Daemons { all: duties.into_iter().map(daemon).collect(), file_systems })
}

pub(super) fn set_file_system(program: &Program<'_>, name: &str, settings: MdsSettings) -> Result<()> {
    let MdsSettings { max_mds, allow_standby_replay } = settings;
    program.write(&["fs", "set", name, "allow_standby_replay", &allow_standby_replay.to_string()])?;
    // Ceph takes no 0, which is what `down` sets.
    if max_mds == 0 { Ok(()) } else { program.write(&["fs", "set", name, "max_mds", &max_mds.to_string()]) }
}

#[derive(Deserialize)]
struct Metadata {
    name: String,
    hostname: Option<String>,
    ceph_version: Option<String>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

#[derive(Deserialize)]
struct QuorumStatus {
    quorum_names: Vec<String>,
    quorum_leader_name: String,
    monmap: MonMap,
}

#[derive(Deserialize)]
struct MonMap {
    fsid: String,
    mons: Vec<Named>,
}

impl QuorumStatus {
    fn duties(&self) -> Duties {
        let duty = |name: &String| match self.quorum_names.contains(name) {
            true if *name == self.quorum_leader_name => Duty::Active,
            true => Duty::Standby,
            false => Duty::Down,
        };
        self.monmap.mons.iter().map(|mon| (mon.name.clone(), duty(&mon.name))).collect()
    }
}

#[derive(Deserialize)]
struct MgrMap {
    active_name: String,
    available: bool,
    standbys: Vec<Named>,
}

impl MgrMap {
    fn duties(self) -> Duties {
        let duty = if self.available { Duty::Active } else { Duty::Down };
        let active = Some((self.active_name, duty)).filter(|(name, _)| !name.is_empty());
        active.into_iter().chain(self.standbys.into_iter().map(|mgr| (mgr.name, Duty::Standby))).collect()
    }
}

#[derive(Deserialize)]
struct FsMap {
    standbys: Vec<Mds>,
    filesystems: Vec<FsEntry>,
}

#[derive(Deserialize)]
struct FsEntry {
    mdsmap: MdsMap,
}

#[derive(Deserialize)]
struct MdsMap {
    fs_name: String,
    flags: u64,
    max_mds: u32,
    r#in: Vec<IgnoredAny>,
    info: BTreeMap<String, Mds>,
    #[serde(default)]
    standby_count_wanted: usize,
}

#[derive(Deserialize)]
struct Mds {
    name: String,
    state: String,
    /// -1 for a plain standby.
    rank: i64,
    laggy_since: Option<IgnoredAny>,
}

impl FsMap {
    fn duties(&self) -> Duties {
        let serving = self.filesystems.iter().flat_map(|it| it.mdsmap.info.values());
        let duty = |mds: &Mds| match mds.state.as_str() {
            _ if mds.laggy_since.is_some() => Duty::Down,
            "up:standby" | STANDBY_REPLAY => Duty::Standby,
            _ => Duty::Active,
        };
        self.standbys.iter().chain(serving).map(|mds| (mds.name.clone(), duty(mds))).collect()
    }

    fn ranks(&self) -> BTreeMap<String, Rank> {
        let maps = self.filesystems.iter().map(|it| &it.mdsmap);
        let rank = |(map, mds): (&MdsMap, &Mds)| {
            Some((mds.name.clone(), Rank { file_system: map.fs_name.clone(), number: mds.rank.try_into().ok()? }))
        };
        maps.flat_map(|map| map.info.values().map(move |mds| (map, mds))).filter_map(rank).collect()
    }

    fn file_systems(&self) -> Vec<FileSystem> {
        let file_system = |FsEntry { mdsmap }: &FsEntry| {
            let with = |state| mdsmap.info.values().filter(|it| it.state == state && it.laggy_since.is_none()).count();
            let allow_standby_replay = mdsmap.flags & ALLOW_STANDBY_REPLAY != 0;
            FileSystem {
                name: mdsmap.fs_name.clone(),
                settings: MdsSettings { max_mds: mdsmap.max_mds, allow_standby_replay },
                ranks: mdsmap.r#in.len(),
                active_ranks: with("up:active"),
                replaying_standbys: with(STANDBY_REPLAY),
                standbys_wanted: mdsmap.standby_count_wanted,
            }
        };
        self.filesystems.iter().map(file_system).collect()
    }
}
