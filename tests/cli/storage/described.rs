//! A `ceph` program that answers for a cluster which a test describes.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::connected::{CONNECT, fixture, with_fake_ceph};
use crate::common::Sandbox;

const BUCKET_TYPES: [(&str, u8); 4] = [("host", 1), ("rack", 3), ("datacenter", 8), ("root", 11)];

/// One pool, of size 3 and min_size 2 unless `pool` says otherwise.
pub struct Described {
    pub mon: &'static str,
    /// Each OSD's buckets, as in `rack=r1 host=h1`, and its version.
    pub osds: Vec<(String, &'static str)>,
    pub down: Vec<usize>,
    pub pgs: Vec<Vec<usize>>,
    pub pool: Value,
    /// The checks that are HEALTH_ERR.
    pub errors: Vec<&'static str>,
}

impl Described {
    /// Three hosts with one OSD each.
    pub fn small(mon: &'static str, osds: &'static str) -> Self {
        let osds = (0..3).map(|id| (format!("host=h{id}"), osds)).collect();
        Self { mon, osds, down: Vec::new(), pgs: vec![vec![0, 1, 2]], pool: json!({}), errors: Vec::new() }
    }

    pub fn connected(&self) -> Sandbox {
        let sandbox = with_fake_ceph();
        self.write_answers(&sandbox);
        sandbox.ok(CONNECT);
        sandbox
    }

    /// Runs a dry run on the cluster and on its snapshot, which must agree, and gives the report.
    #[track_caller]
    pub fn plan(&self, flags: &str, code: i32) -> Value {
        let sandbox = self.connected();
        sandbox.ok("snapshot copy.json");
        let line = format!("-o json osd upgrade --dry-run {flags}");
        let real = sandbox.run(&line).exits(code).json();
        let copy = sandbox.run(&format!("--state copy.json {line}")).exits(code).json();
        for key in ["/rounds", "/skipped", "/pending", "/error/message"] {
            assert_eq!(real.pointer(key), copy.pointer(key));
        }
        real
    }

    fn write_answers(&self, sandbox: &Sandbox) {
        let metadata = self.osds.iter().enumerate().map(|(id, (_, it))| json!({"id": id, "ceph_version_short": it}));
        for (name, answer) in [
            ("osd-dump", self.dump()),
            ("osd-tree", self.tree()),
            ("osd-metadata", metadata.collect()),
            ("pg-ls", self.pg_listing()),
            ("status", self.status()),
            ("versions", json!({"mon": {format!("ceph version {} (0) name (stable)", self.mon): 3}})),
        ] {
            sandbox.write(&format!("fake/{name}"), answer.to_string());
        }
    }

    fn dump(&self) -> Value {
        let mut dump: Value = serde_json::from_str(&fixture("osd-dump")).unwrap();
        let mut pool = dump["pools"][1].take();
        pool.as_object_mut().unwrap().extend(self.pool.as_object().unwrap().clone());
        let osd = |id| json!({"osd": id, "up": u8::from(!self.down.contains(&id)), "in": 1, "up_from": 1});
        (dump["pools"], dump["osds"]) = (json!([pool]), (0..self.osds.len()).map(osd).collect());
        dump["require_osd_release"] = json!(if self.mon.starts_with("16") { "pacific" } else { "reef" });
        dump
    }

    /// Buckets are numbered from -1 as they first appear, so the root is -1.
    fn tree(&self) -> Value {
        let mut buckets = BTreeMap::new();
        for (id, (place, _)) in self.osds.iter().enumerate() {
            let path: Vec<_> = ["root=default"].into_iter().chain(place.split(' ')).collect();
            for bucket in &path {
                let unused = -1 - buckets.len() as i64;
                buckets.entry(*bucket).or_insert((unused, Vec::new()));
            }
            for (depth, bucket) in path.iter().enumerate() {
                let child = path.get(depth + 1).map_or(id as i64, |child| buckets[child].0);
                buckets.get_mut(bucket).unwrap().1.push(child);
            }
        }
        let nodes = buckets.into_iter().map(|(bucket, (id, children))| {
            let (kind, name) = bucket.split_once('=').unwrap();
            let type_id = BTreeMap::from(BUCKET_TYPES)[kind];
            json!({"id": id, "name": name, "type": kind, "type_id": type_id, "children": children})
        });
        json!({"nodes": nodes.collect::<Value>()})
    }

    fn pg_listing(&self) -> Value {
        let stats = self.pgs.iter().enumerate().map(|(number, osds)| {
            let up: Vec<_> = osds.iter().filter(|id| !self.down.contains(id)).collect();
            let state = if up.len() == osds.len() { "active+clean" } else { "active+undersized" };
            json!({"pgid": format!("2.{number:x}"), "state": state, "reported_epoch": 9, "up": up, "acting": up})
        });
        json!({"pg_ready": true, "pg_stats": stats.collect::<Value>()})
    }

    fn status(&self) -> Value {
        let mut status: Value = serde_json::from_str(&fixture("status-healthy")).unwrap();
        for check in &self.errors {
            status["health"]["status"] = json!("HEALTH_ERR");
            status["health"]["checks"][check] = json!({"severity": "HEALTH_ERR", "summary": {"message": "it is bad"}});
        }
        status
    }
}

#[track_caller]
pub fn assert_message(report: &Value, words: &str) {
    assert!(report["error"]["message"].as_str().unwrap().contains(words), "{report}");
}
