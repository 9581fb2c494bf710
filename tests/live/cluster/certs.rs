//! Renewals and restarts, under real kubelets.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::lab::{CONTROL_PLANES, Cluster, Machine, until, workload};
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
    // Cron's one mail is about root's copy of admin.conf, and only from the run that renews that.
    let (of_copy, others): (Vec<_>, Vec<_>) =
        run.stderr.lines().partition(|line| line.contains("/root/.kube/config still"));
    assert!(run.stdout.is_empty() && others.is_empty() && of_copy.len() == usize::from(node.name == "cp1"), "{run}");
    for command in of_copy.iter().filter_map(|line| line.split('`').nth(1)) {
        node.ok(&format!("{command} && cmp .kube/config /etc/kubernetes/admin.conf"));
    }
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
#[ignore = "long"]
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

#[test]
fn etcd_is_restarted_after_its_leadership_has_moved_and_never_at_the_cost_of_its_majority() {
    let cluster = Cluster::shared();
    let etcdctl = "cd /etc/kubernetes/pki/etcd && etcdctl --cacert ca.crt --cert peer.crt --key peer.key";
    let status = |node: Machine| node.ok(&format!("{etcdctl} endpoint status -w json")).json()[0]["Status"].take();
    let leads = |node: &Machine| {
        let status = status(*node);
        status["leader"] == status["header"]["member_id"]
    };
    let nodes = CONTROL_PLANES.map(|name| cluster.on(name));
    let leader = nodes.into_iter().find(leads).unwrap();
    let (before, term) = (leader.pid_of("etcd"), status(leader)["raftTerm"].as_u64().unwrap());
    leader.ok("daytwo certs restart etcd").says("Moving etcd's leadership to cp").never_says("warning");
    assert!(leader.pid_of("etcd") != before && !leads(&leader));
    assert_eq!(status(leader)["raftTerm"], term + 1, "the handing over is the only election");

    cluster.power_off("cp3");
    until("the other two have a leader", || nodes[0].probe(&format!("{etcdctl} get any")).code == Some(0));
    let manifest = || nodes[0].ok("cat /etc/kubernetes/manifests/etcd.yaml").stdout;
    let before = manifest();
    for flag in ["", "--dry-run", "--force"] {
        nodes[0]
            .run(&format!("daytwo certs restart etcd {flag}"))
            .exits(4)
            .says("2 of 3 members are healthy (not cp3)");
    }
    assert!(manifest() == before);
    cluster.power_on("cp3");
    cluster.keep();
}

#[test]
fn a_renewal_restarts_a_pod_that_mounts_admin_conf_and_an_api_server_whose_own_certificate_is_due() {
    let cluster = Cluster::shared();
    let (node, admin_conf) = (cluster.on("cp3"), "/etc/kubernetes/admin.conf");
    let mut pod = workload::pod("vip");
    pod["metadata"]["namespace"] = json!("kube-system");
    pod["spec"]["volumes"] = json!([{"name": "conf", "hostPath": {"path": admin_conf}}]);
    pod["spec"]["containers"][0]["volumeMounts"] = json!([{"name": "conf", "mountPath": "/mounted.conf"}]);
    node.install_script("/etc/kubernetes/manifests/vip.json", &pod.to_string());
    let has_current_file =
        || node.probe(&format!("cmp {admin_conf} $(ls /proc/*/root/mounted.conf | head -1)")).code == Some(0);
    until("the pod runs", has_current_file);

    // A node that `ha enable` joined has no copy yet.
    node.ok(&format!("mkdir -p .kube && cp {admin_conf} .kube/config"));
    let renew = "daytwo certs renew admin.conf --sync-kubeconfig .kube/config";
    // For less than the next renewal, which may come within the same second and must gain something.
    assert_eq!(node.json(&format!("{renew} --validity 360d"))["restart"], json!(["vip"]));
    assert!(!has_current_file());
    assert_eq!(pending_restarts(node), ["admin.conf"]);

    let loopback_end = || {
        let report = node.json("daytwo certs check-expiration --probe --fail-on critical");
        let mut others = report["otherCertificates"].as_array().unwrap().iter();
        others.find(|entry| entry["name"] == "apiserver-loopback-client").unwrap()["expirationDate"].to_string()
    };
    let before = (node.pid_of("kube-apiserver"), loopback_end());
    // It lasts three years, and nothing can shorten that.
    let report = node.json(&format!("{renew} --if-expires-within 1100d --restart"));
    assert_eq!(report["restarted"], json!(["kube-apiserver", "vip"]));
    assert!(has_current_file() && node.pid_of("kube-apiserver") != before.0 && loopback_end() > before.1);
    node.ok("daytwo certs check-expiration --probe && rm /etc/kubernetes/manifests/vip.json");
    cluster.keep();
}

#[test]
#[ignore = "long"]
fn the_cron_line_alone_carries_a_cluster_through_two_lifetimes() {
    const LIFETIME: Duration = Duration::from_secs(8 * 60);
    let cluster = Cluster::with_certificates_for("8m", CONTROL_PLANES.len(), 1);
    let started = Instant::now();
    // As it stands, the line gives a year. In minutes, it has to renew again and again.
    let in_minutes = manual::cron_line().replace("30d", "4m --validity 8m");
    let lines = [("cp1", manual::cron_line()), ("cp2", &in_minutes), ("cp3", &in_minutes), ("w1", manual::cron_line())];
    let (mut renewals, mut refusals) = (Vec::new(), BTreeSet::new());
    // A pod's log goes with the pod, so the logs are read before each run.
    let refusals_on = |name: &'static str| {
        let node = cluster.on(name);
        let found = node.probe("grep -rE 'Unauthorized|certificate has expired' /var/log/pods /var/log/kubelet.log");
        found.stdout.lines().map(|line| format!("{name}: {line}")).collect::<Vec<_>>()
    };
    // A joining kubelet shows its token to an API server that is still starting, before daytwo has ever run.
    let of_the_join: BTreeSet<_> = lines.iter().flat_map(|(name, _)| refusals_on(name)).collect();
    cluster.on("admin").ok("cp .kube/config first.conf");
    while started.elapsed() < 2 * LIFETIME {
        for (name, line) in lines {
            refusals.extend(refusals_on(name));
            let report = cluster.on(name).probe(&format!("{line} -o json")).exits(0).json();
            renewals.extend((report["renewed"] != json!([])).then_some(name));
        }
        std::thread::sleep(Duration::from_secs(15));
    }

    cluster.on("admin").ok("scp cp1:/etc/kubernetes/admin.conf .kube/config");
    cluster.await_health();
    cluster.assert_usable();
    for (name, _) in lines {
        cluster.on(name).ok("daytwo certs check-expiration --probe --warn 30s --critical 0s");
        refusals.extend(refusals_on(name));
    }
    assert_eq!(&refusals - &of_the_join, BTreeSet::new());
    let count = |node| renewals.iter().filter(|name| **name == node).count();
    assert!(count("cp1") == 1 && count("cp2") >= 3 && count("cp3") >= 3 && count("w1") == 0, "{renewals:?}");
    // What the cluster began with has really ended.
    cluster.on("admin").run("kubectl --kubeconfig first.conf get --raw /api").exits(1).says("logged in");
}
