//! Copies of the tree's credentials in other kubeconfigs.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rcgen::KeyPair;
use serde_json::json;

use super::pki::{Pki, authority};
use crate::common::{Run, Sandbox};

const CRON: &str = "--quiet certs renew all --if-expires-within 30d";
const CA_DATA: &str = "certificate-authority-data";

/// daytwo with `variables` in place of the sandbox's `KUBECONFIG`.
fn run_with(sandbox: &Sandbox, variables: &[(&str, &str)], line: &str) -> Run {
    Run::of(sandbox.command(line).env_remove("KUBECONFIG").envs(variables.iter().copied())).exits(0)
}

fn suggested_command(run: &Run) -> &str {
    run.stderr.split('`').find_map(|piece| piece.strip_prefix("daytwo ")).unwrap_or_else(|| panic!("none in {run}"))
}

#[test]
fn a_change_names_the_users_own_kubeconfig_and_a_command_that_updates_only_that() {
    let pki = Pki::new();
    pki.write(".kube/config", pki.read("k/admin.conf"));
    // The second and the third leave the copy with a certificate that lasts longer than the tree's.
    for line in ["renew all --validity 2y", "rollback", "renew admin.conf --validity 90d"] {
        let run = run_with(&pki, &[], &format!("--quiet certs {line}")).says(".kube/config still holds");
        assert_eq!(run_with(&pki, &[], CRON).stderr, "", "only the run that changed it warns");
        let tree = pki.files("k");
        run_with(&pki, &[], suggested_command(&run));
        assert!(pki.files("k") == tree && pki.read(".kube/config") == pki.read("k/admin.conf"), "{line}");
    }
    run_with(&pki, &[], "certs renew apiserver").never_says(".kube/config");
    run_with(&pki, &[], "certs renew admin.conf --sync-kubeconfig .kube/config").never_says("still holds");
}

#[test]
fn the_users_own_are_those_in_kubeconfig_and_that_of_the_caller_of_sudo() {
    let pki = Pki::new();
    for copy in [".kube/config", "my copy", "ann/.kube/config"] {
        pki.write(copy, pki.read("k/admin.conf"));
    }
    pki.write("other-cluster", Pki::new().read("k/admin.conf"));
    pki.write("damaged", "[");
    let variables = [
        ("KUBECONFIG", "absent:damaged::other-cluster:k/admin.conf:my copy:./my copy"),
        ("SUDO_USER", "ann"),
        ("SUDO_HOME", "ann"),
    ];
    let root = pki.root().canonicalize().unwrap();
    let stale = json!([root.join("my copy"), root.join("ann/.kube/config")]);
    let dry_run = run_with(&pki, &variables, "-o json certs renew all --dry-run").says("would keep the old");
    let run = run_with(&pki, &variables, "-o json certs renew all").says("with sudo");
    assert_eq!([&dry_run.json()["staleKubeconfigs"], &run.json()["staleKubeconfigs"]], [&stale; 2]);
    pki.ok(suggested_command(&run));
    assert!(pki.read("my copy") == pki.read("k/admin.conf"));
}

#[test]
fn a_copy_gains_a_ca_that_was_issued_again_and_another_clusters_entry_does_not() {
    let pki = Pki::new();
    pki.write("mine", pki.read("k/admin.conf"));
    pki.write("elsewhere", pki.read("k/admin.conf"));
    let foreign = Pki::new().read("k/pki/ca.crt");
    pki.rewrite("elsewhere", CA_DATA, &format!("{CA_DATA}: {}", STANDARD.encode(&foreign)));
    let (old, key) = (pki.read("k/pki/ca.crt"), KeyPair::from_pem(&pki.read("k/pki/ca.key")).unwrap());
    pki.write("k/pki/ca.crt", authority("kubernetes").self_signed(&key).unwrap().pem());
    pki.ok("certs renew all --sync-kubeconfig mine --sync-kubeconfig elsewhere");
    assert_eq!(pki.embedded("mine", CA_DATA), old + &pki.read("k/pki/ca.crt"));
    assert_eq!(pki.embedded("elsewhere", CA_DATA), foreign);
}

#[test]
fn a_copy_follows_the_tree_to_a_new_ca() {
    let pki = Pki::new();
    pki.write("mine", pki.read("k/admin.conf"));
    pki.copy_from(&Pki::new(), "pki/ca.crt pki/ca.key");
    pki.ok("certs renew all --allow-new-ca --sync-kubeconfig mine");
    assert_eq!(pki.embedded("mine", CA_DATA), pki.read("k/pki/ca.crt"));
    assert!(pki.read("mine") == pki.read("k/admin.conf"));
}
