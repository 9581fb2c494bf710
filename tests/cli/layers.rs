//! The import rule of `docs/architecture.md`.

use std::path::Path;

const DOMAINS: [&str; 7] = ["certs", "nodes", "etcd", "ha", "storage", "maintenance", "health"];

/// The files under `src/FOLDER`, by their paths in `src`, without their tests and comments.
pub fn sources(folder: &str) -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(root.join(folder)) {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
        if !name.ends_with(".rs") || name.split('/').any(|part| ["tests", "tests.rs", "fake.rs"].contains(&part)) {
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        found.push((name, code.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")));
    }
    found
}

/// The lines in the sources of `folder` that hold one of `words`.
fn uses(folder: &str, words: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    for (name, code) in sources(folder) {
        let lines = code.lines().filter(|line| words.iter().any(|word| line.contains(word)));
        found.extend(lines.map(|line| format!("{name}: {line}")));
    }
    found
}

#[test]
fn imports_point_one_way() {
    let above = ["crate::cli", "crate::ops", "crate::backends", "crate::state"];
    let mut wrong = [uses("ops", &above[..1]), uses("backends", &above[..2]), uses("state", &above[..3])].concat();
    wrong.extend(DOMAINS.into_iter().chain(["support"]).flat_map(|folder| uses(folder, &above)));
    wrong.extend(DOMAINS.into_iter().flat_map(|domain| uses("support", &[&format!("crate::{domain}")])));
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn a_domain_reads_no_file_variable_or_clock() {
    let outside = ["std::fs", "std::env", "std::process", "Instant::now", "SystemTime", "now_utc", "SystemClock"];
    assert_eq!(DOMAINS.into_iter().flat_map(|domain| uses(domain, &outside)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn an_operation_leaves_files_to_the_layers_below() {
    assert_eq!(uses("ops", &["std::fs", "{fs,", " fs,", " fs}", "fs::read", "fs::write"]), [""; 0]);
}

#[test]
fn etcd_is_reached_without_the_kubernetes_api() {
    let api = ["backends::kubernetes", "kube::"];
    assert_eq!(uses("backends/etcd", &api), [""; 0]);
}
