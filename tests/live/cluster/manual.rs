//! Commands and recipes, taken from the pages that give them to users.

const README: &str = include_str!("../../../README.md");
const KUBERNETES: &str = include_str!("../../../docs/kubernetes.md");

pub fn cron_line() -> &'static str {
    readme_command("--if-expires-within")
}

/// It names the machines cp2 and cp3, and the script `./add-control-plane`.
pub fn ha_enable_line() -> &'static str {
    readme_command("ha enable")
}

/// The script that the README's `ha enable` line links to.
pub fn add_control_plane_script() -> &'static str {
    let (_, section) = KUBERNETES.split_once("\n## Adding control-plane nodes\n").expect("the section is there");
    section.split("```").filter_map(|block| block.strip_prefix("sh\n")).find(|it| it.starts_with("#!")).unwrap()
}

fn readme_command(holding: &str) -> &'static str {
    let line = README.lines().find(|line| line.starts_with("daytwo ") && line.contains(holding));
    line.expect("the README has the command").split(" #").next().unwrap().trim_end()
}
