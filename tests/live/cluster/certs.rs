//! Renewals and restarts, under real kubelets.

use serde_json::{Value, json};

use crate::lab::{CONTROL_PLANES, Cluster, Machine};
use crate::manual;

const COMPONENTS: [&str; 4] = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"];
/// The components that read their kubeconfig only at start.
const CLIENTS: [(&str, &str); 2] =
    [("kube-controller-manager", "controller-manager.conf"), ("kube-scheduler", "scheduler.conf")];

#[test]
fn the_cron_line_renews_each_control_plane_node_also_after_a_kill_or_a_ctrl_c() {
    let cluster = Cluster::shared();
    let [cp1, cp2, cp3] = CONTROL_PLANES.map(|name| cluster.on(name));
    let writes = cluster.while_writing(|| {
        the_cron_line_renews(cp1, || {});
        the_cron_line_renews(cp2, || kill_before_the_first_restart(cp2));
        the_cron_line_renews(cp3, || interrupt_the_first_restart(cp3));
    });
    assert!(writes.most_failures_in_a_row() <= 1, "{writes:?}");
    cluster.on("w1").ok("daytwo certs check-expiration");
    cluster.assert_usable();
    cluster.keep();
}

fn the_cron_line_renews(node: Machine, earlier_run: impl FnOnce()) {
    node.ok("sed 's/^certificateValidityPeriod:.*/certificateValidityPeriod: 480h/' /mnt/kubeadm.yaml >short.yaml");
    node.ok("kubeadm certs renew all --config short.yaml");
    node.run("daytwo certs check-expiration").exits(10);
    let before = COMPONENTS.map(|component| node.pid_of(component));
    earlier_run();

    let run = node.ok(manual::cron_line());
    assert!(run.stdout.is_empty() && run.stderr.is_empty(), "cron would send mail: {run}");
    node.ok("daytwo certs check-expiration --probe");
    let theirs = node.ok("kubeadm certs check-expiration --config /mnt/kubeadm.yaml -o json").json();
    for certificate in theirs["certificates"].as_array().unwrap().iter().filter(|it| it["missing"] == false) {
        assert!(certificate["residualTime"].as_u64().unwrap() > 364 * 86_400, "{certificate}");
    }
    // The kubeconfig is mounted as a single file, so a process that was not restarted would still see the old one.
    for (component, kubeconfig) in CLIENTS {
        let path = format!("/etc/kubernetes/{kubeconfig}");
        node.ok(&format!("cmp {path} /proc/{}/root{path}", node.pid_of(component)));
    }
    let after = COMPONENTS.map(|component| node.pid_of(component));
    assert_eq!([0, 1, 2, 3].map(|place| before[place] != after[place]), [false, false, true, true]);

    // The next night finds nothing to do.
    let again = node.json(manual::cron_line());
    assert_eq!([&again["renewed"], &again["restarted"]], [&json!([]); 2]);
}

fn kill_before_the_first_restart(node: Machine) {
    let manifest = "/etc/kubernetes/manifests/.kube-controller-manager.yaml.daytwo-tmp";
    let kill = format!("strace -f -o /dev/null -P {manifest} -e inject=openat:signal=KILL");
    node.run(&format!("{kill} {}; exit $?", manual::cron_line())).exits(128 + 9);
    assert_eq!(pending_restarts(node), CLIENTS.map(|(_, kubeconfig)| kubeconfig));
}

fn interrupt_the_first_restart(node: Machine) {
    let manifest = || node.probe("cat /etc/kubernetes/manifests/kube-controller-manager.yaml").exits(0).stdout;
    let before = manifest();
    let job = node.start(&format!("{} -o json", manual::cron_line()));
    let report = job.runs_until("it asks for the restart", || manifest() != before).interrupt_json();
    assert!(report["renewed"].as_array().unwrap().len() >= 10, "{report}");
    assert!(!report["restarted"].as_array().unwrap().contains(&json!("kube-scheduler")), "{report}");
    assert!(pending_restarts(node).contains(&json!("scheduler.conf")));
}

/// The certificates that wait for a restart.
fn pending_restarts(node: Machine) -> Vec<Value> {
    let report = node.run("daytwo certs check-expiration -o json").exits(10).json();
    let entries = report["certificates"].as_array().unwrap().iter();
    entries.filter(|entry| entry["problems"][0]["code"] == "restart-owed").map(|entry| entry["name"].clone()).collect()
}

#[test]
fn certs_restart_replaces_each_of_the_four_components_through_a_ctrl_c() {
    let cluster = Cluster::shared();
    let node = cluster.on("cp2");
    let before = COMPONENTS.map(|component| node.pid_of(component));
    let line = format!("daytwo certs restart {} -o json", COMPONENTS.join(" "));
    cluster.while_writing(|| {
        let report = node.start(&line).waits().interrupt_json();
        assert_eq!(report["restart"], json!(COMPONENTS));
        assert!(report["restarted"].as_array().unwrap().len() < 3, "{report}");
        assert_eq!(node.pid_of("kube-scheduler"), before[3]);

        assert_eq!(node.ok(&line).json()["restarted"], json!(COMPONENTS));
    });
    for (component, old) in COMPONENTS.into_iter().zip(before) {
        assert_ne!(node.pid_of(component), old, "{component}");
    }
    node.ok("daytwo certs check-expiration --probe");
    assert_eq!(cluster.etcd_members(), CONTROL_PLANES);
    cluster.assert_usable();
    cluster.keep();
}
