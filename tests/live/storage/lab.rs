//! A real Ceph cluster on loopback.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::common::{Run, Sandbox, eventually, in_tests};

/// Taken down when dropped. It shares no folder and no port with another.
pub(crate) struct CephLab {
    dir: TempDir,
}

impl CephLab {
    /// Hosts host0 to host2, with OSDs 0 and 1, 2 and 3, 4 and 5.
    pub(crate) fn start() -> Self {
        Self::up("up")
    }

    /// The same pairs of OSDs are rack0 to rack2, and each OSD has a host of its own.
    pub(crate) fn in_racks() -> Self {
        Self::up("racks")
    }

    /// In stretch mode, with OSDs 0 and 1 in site0 and 2 and 3 in site1, each on a host of its own.
    pub(crate) fn stretched() -> Self {
        Self::up("stretch")
    }

    /// Hosts host0 to host2, each with one OSD, a mon and an MDS. There are two mgrs, and the file system `fs` has two
    /// ranks and standby-replay.
    pub(crate) fn whole() -> Self {
        Self::up("whole")
    }

    fn up(shape: &str) -> Self {
        // Its Unix sockets need a short path.
        let lab = Self { dir: tempfile::Builder::new().prefix("d2c-").tempdir_in("/var/tmp").unwrap() };
        lab.control(shape, &[]);
        lab
    }

    pub(crate) fn dir(&self) -> &Path {
        self.dir.path()
    }

    pub(crate) fn conf(&self) -> PathBuf {
        self.dir().join("ceph.conf")
    }

    /// The root that holds Ceph 18.2.
    pub(crate) fn newer_root() -> String {
        std::env::var("DAYTWO_NEWER_ROOT").expect("tests/live/run sets DAYTWO_NEWER_ROOT")
    }

    /// `ceph-lab VERB DIR ARGUMENTS`, such as `control("stop", &["osd.2"])`.
    pub(crate) fn control(&self, verb: &str, arguments: &[&str]) {
        Run::of(Command::new(in_tests("live/labs/ceph-lab")).arg(verb).arg(self.dir()).args(arguments)).exits(0);
    }

    /// The start of the same command, for a hook.
    pub(crate) fn script(&self, verb: &str) -> String {
        let quote = |path: &Path| shlex::try_quote(path.to_str().unwrap()).unwrap().into_owned();
        format!("{} {verb} {}", quote(&in_tests("live/labs/ceph-lab")), quote(self.dir()))
    }

    /// A sandbox whose default cluster is connected to this lab.
    pub(crate) fn connected(&self) -> Sandbox {
        let sandbox = Sandbox::new();
        sandbox.ok(&format!("connect ceph --conf {}", self.conf().display()));
        sandbox
    }

    pub(crate) fn try_ceph(&self, line: &str) -> Run {
        let mut command = Command::new("timeout");
        command.args(["60", "ceph", "-f", "json"]).args(shlex::split(line).unwrap());
        Run::of(command.env("CEPH_CONF", self.conf()).stdin(Stdio::null()))
    }

    /// What a `ceph` command that must succeed prints, or null.
    #[track_caller]
    pub(crate) fn ceph(&self, line: &str) -> Value {
        serde_json::from_str(&self.try_ceph(line).exits(0).stdout).unwrap_or_default()
    }

    pub(crate) fn epoch(&self) -> u64 {
        self.ceph("osd stat")["epoch"].as_u64().unwrap()
    }

    /// Each OSD's address, whose nonce changes with its process.
    pub(crate) fn processes(&self) -> Vec<Value> {
        osds(&self.ceph("osd dump")).iter().map(|osd| osd["public_addr"].clone()).collect()
    }

    pub(crate) fn osds_with_noout(&self) -> Vec<u64> {
        let has_flag = |osd: &&Value| osd["state"].as_array().unwrap().contains(&"noout".into());
        osds(&self.ceph("osd dump")).iter().filter(has_flag).map(|osd| osd["osd"].as_u64().unwrap()).collect()
    }

    /// The OSDs that were down in each OSD map since `epoch`. No moment is missed.
    pub(crate) fn down_in_each_map_since(&self, epoch: u64) -> Vec<Vec<u64>> {
        let down = |epoch| {
            let map = self.ceph(&format!("osd dump {epoch}"));
            osds(&map).iter().filter(|osd| osd["up"] == 0).map(|osd| osd["osd"].as_u64().unwrap()).collect()
        };
        (epoch..=self.epoch()).map(down).collect()
    }

    /// The most hosts of `start`'s lab that had an OSD down in any of those maps.
    pub(crate) fn most_hosts_down_since(&self, epoch: u64) -> usize {
        let hosts = |down: &Vec<u64>| down.iter().map(|id| id / 2).collect::<BTreeSet<_>>().len();
        self.down_in_each_map_since(epoch).iter().map(hosts).max().unwrap()
    }

    /// By the PG's ID.
    pub(crate) fn pg_states(&self) -> BTreeMap<String, String> {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let listing = self.ceph("pg ls");
        listing["pg_stats"].as_array().unwrap().iter().map(|pg| (text(&pg["pgid"]), text(&pg["state"]))).collect()
    }

    /// Waits until just the OSDs in `down` are down, and every PG is active and has reported on that.
    pub(crate) fn settle(&self, down: &[u64]) {
        eventually("the PGs settle", 240, || {
            let (listing, map) = (self.try_ceph("pg ls"), self.ceph("osd dump"));
            let listing: Value = serde_json::from_str(&listing.stdout).unwrap_or_default();
            let pgs = listing["pg_stats"].as_array().map_or(&[][..], Vec::as_slice);
            let expected: u64 =
                map["pools"].as_array().unwrap().iter().map(|pool| pool["pg_num"].as_u64().unwrap()).sum();
            let is_current = |pg: &Value| {
                let members =
                    pg["acting"].as_array().unwrap().iter().filter_map(|id| osds(&map).get(id.as_u64()? as usize));
                members
                    .into_iter()
                    .all(|osd| osd["up"] == 1 && osd["up_from"].as_u64() <= pg["reported_epoch"].as_u64())
            };
            let is_at_rest = |pg: &Value| match pg["state"].as_str().unwrap() {
                "active+undersized" | "active+undersized+degraded" => !down.is_empty(),
                state => state == "active+clean",
            };
            osds(&map).iter().all(|osd| (osd["up"] == 0) == down.contains(&osd["osd"].as_u64().unwrap()))
                && pgs.len() as u64 == expected
                && pgs.iter().all(|pg| is_current(pg) && is_at_rest(pg))
        });
    }
}

impl Drop for CephLab {
    fn drop(&mut self) {
        let _ = Command::new(in_tests("live/labs/ceph-lab")).arg("down").arg(self.dir()).status();
    }
}

fn osds(map: &Value) -> &[Value] {
    map["osds"].as_array().unwrap()
}

/// The IDs in a report's `skipped`, `failed` or `pending`.
pub(crate) fn ids(notes: &Value) -> Vec<u64> {
    notes.as_array().unwrap().iter().map(|note| note["id"].as_u64().unwrap()).collect()
}

/// A report's `rounds`, sorted: a passing refusal sends an OSD to the back of the queue.
pub(crate) fn rounds(report: &Value) -> Vec<Vec<u64>> {
    let mut rounds: Vec<Vec<u64>> = serde_json::from_value(report["rounds"].clone()).unwrap();
    rounds.iter_mut().for_each(|round| round.sort());
    rounds.sort();
    rounds
}

/// `osd upgrade FLAGS`, with `restart` as its restart command and a JSON report.
pub(crate) fn upgrade(sandbox: &Sandbox, flags: &str, restart: &str) -> Command {
    let mut command = sandbox.command(&format!("-o json osd upgrade --yes {flags}"));
    command.args(["--restart-with", restart]);
    command
}
