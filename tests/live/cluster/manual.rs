//! Commands and recipes, taken from the pages that give them to users.

const README: &str = include_str!("../../../README.md");
const CERTIFICATES: &str = include_str!("../../../docs/certificates.md");
const ETCD: &str = include_str!("../../../docs/etcd.md");
const KUBERNETES: &str = include_str!("../../../docs/kubernetes.md");

/// It has cp1 sign.
pub fn worker_renewal() -> &'static str {
    first_script(CERTIFICATES.split_once("A worker has no CA key.").expect("the paragraph is there").1)
}

pub fn cluster_renewal() -> &'static str {
    readme_command("renew all --nodes")
}

/// It names cp1 to cp3 and w1.
pub fn cluster_recovery() -> &'static str {
    first_script(CERTIFICATES.split_once("# When everything has already expired\n").expect("the section is there").1)
        .trim_end()
}

pub fn extension() -> &'static str {
    readme_command("ca extend")
}

pub fn cron_line() -> &'static str {
    readme_command("--if-expires-within")
}

/// It names the machines cp2 and cp3.
pub fn ha_enable_line() -> &'static str {
    readme_command("ha enable")
}

pub fn add_control_plane_script() -> &'static str {
    first_script(KUBERNETES.split_once("# With your own script\n").expect("the section is there").1)
}

/// The first in the drill that is no dry run.
pub fn etcd_command(holding: &str) -> &'static str {
    command_in(ETCD.split_once("# A drill\n").expect("the section is there").1, holding)
}

pub fn undoing_a_restore() -> &'static str {
    first_script(ETCD.split_once("# Undoing a restore\n").expect("the section is there").1).trim_end()
}

fn first_script(text: &str) -> &str {
    text.split("```").find_map(|block| block.strip_prefix("sh\n")).unwrap()
}

fn readme_command(holding: &str) -> &'static str {
    command_in(README, holding)
}

fn command_in(page: &'static str, holding: &str) -> &'static str {
    let is_it = |line: &&str| line.starts_with("daytwo ") && line.contains(holding) && !line.contains("--dry-run");
    page.lines().find(is_it).expect("the page has the command").split(" #").next().unwrap().trim_end()
}
