//! The import rule of `docs/architecture.md`.

use std::path::Path;

const DOMAINS: [&str; 6] = ["certs", "nodes", "etcd", "ha", "storage", "health"];

/// The lines outside tests, in the files of `folder`, that hold one of `words`.
fn uses(folder: &str, words: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(folder)) {
        let path = entry.unwrap().into_path();
        if path.is_dir() || path.iter().rev().take(2).any(|part| part == "tests" || part == "tests.rs") {
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code = code.filter(|line| !line.trim_start().starts_with("//"));
        found.extend(
            code.filter(|line| words.iter().any(|word| line.contains(word))).map(|line| format!("{path:?}: {line}")),
        );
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
