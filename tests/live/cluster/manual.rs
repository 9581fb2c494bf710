//! Commands and recipes, taken from the pages that give them to users.

const README: &str = include_str!("../../../README.md");
const CERTIFICATES: &str = include_str!("../../../docs/certificates.md");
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

/// It names the machines cp2 and cp3, and the script `./add-control-plane`.
pub fn ha_enable_line() -> &'static str {
    readme_command("ha enable")
}

/// The script that the README's `ha enable` line links to.
pub fn add_control_plane_script() -> &'static str {
    recipe("Adding control-plane nodes")
}

/// The first block of shell in a section of the page on Kubernetes.
pub fn recipe(heading: &str) -> &'static str {
    first_script(KUBERNETES.split_once(&format!("# {heading}\n")).expect("the section is there").1)
}

fn first_script(text: &str) -> &str {
    text.split("```").find_map(|block| block.strip_prefix("sh\n")).unwrap()
}

fn readme_command(holding: &str) -> &'static str {
    let line = README.lines().find(|line| line.starts_with("daytwo ") && line.contains(holding));
    line.expect("the README has the command").split(" #").next().unwrap().trim_end()
}
