//! `--nodes`, over the lab's real sshd.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::lab::{CONTROL_PLANES, Cluster, Machine, until};
use crate::manual;

const NODES: [&str; 4] = ["cp1", "cp2", "cp3", "w1"];
const CHECK: &str = "daytwo certs check-expiration --nodes all";

/// Of every leaf that kubeadm manages, as openssl reads them.
fn serials(node: Machine) -> BTreeSet<String> {
    let script = "cd /etc/kubernetes
        for file in $(find pki -name '*.crt' ! -name '*ca.crt'); do openssl x509 -noout -serial -in $file; done
        for file in $(ls *.conf | grep -v kubelet); do
            sed -n 's/^ *client-certificate-data: //p' $file | base64 -d | openssl x509 -noout -serial
        done";
    node.probe(script).exits(0).stdout.lines().map(Into::into).collect()
}

fn kubelet_serial(node: Machine) -> String {
    node.probe("openssl x509 -noout -serial -in /var/lib/kubelet/pki/kubelet-client-current.pem").exits(0).stdout
}

fn all_serials(cluster: &Cluster) -> [BTreeSet<String>; 3] {
    CONTROL_PLANES.map(|name| serials(cluster.on(name)))
}

#[track_caller]
fn assert_renewed_and_served(cluster: &Cluster, before: &[BTreeSet<String>; 3]) {
    for (name, (old, new)) in CONTROL_PLANES.into_iter().zip(before.iter().zip(all_serials(cluster))) {
        assert!(new.len() >= 10 && new.is_disjoint(old), "{name} has {new:?}, and had {old:?}");
        for (component, file) in [("kube-controller-manager", "controller-manager"), ("kube-scheduler", "scheduler")] {
            let (node, path) = (cluster.on(name), format!("/etc/kubernetes/{file}.conf"));
            node.ok(&format!("cmp {path} /proc/{}/root{path}", node.pid_of(component)));
        }
    }
    cluster.on("admin").ok(&format!("{CHECK} --probe --quiet"));
}

fn row<'a>(document: &'a Value, node: &str) -> &'a Value {
    document["nodes"].as_array().unwrap().iter().find(|row| row["name"] == node).unwrap()
}

#[test]
fn one_command_from_a_workstation_renews_the_cluster_while_it_serves() {
    let cluster = Cluster::shared();
    let admin = cluster.on("admin");
    // A build that no node has.
    admin.ok("mkdir -p new && cp /usr/local/bin/daytwo new/ && date >>new/daytwo");
    let (before, kubelets) = (all_serials(&cluster), NODES.map(|name| kubelet_serial(cluster.on(name))));
    cluster.while_writing_steadily(|| {
        admin.ok(&format!("new/{} --yes", manual::cluster_renewal())).says("Sending daytwo to w1");
        let run = admin.ok("new/daytwo certs renew kubelet.conf --nodes workers --restart --yes");
        run.never_says("Sending").says("signed on cp1").says("restarted kubelet");
        admin.ok("new/daytwo certs renew kubelet.conf --nodes control-plane --restart --yes");
    });
    assert_renewed_and_served(&cluster, &before);
    for (name, old) in NODES.into_iter().zip(kubelets) {
        assert_ne!(kubelet_serial(cluster.on(name)), old, "{name}");
        let modes = cluster.on(name).ok("stat -c '%U %a' /var/lib/daytwo-copies /var/lib/daytwo-copies/*").stdout;
        assert!(modes.lines().all(|line| line == "root 700"), "{modes}");
    }
    cluster.on("w1").ok("test ! -e /etc/kubernetes/pki/ca.key");
    admin.run("kubectl -n kube-system get lease daytwo-restart").exits(1).says("NotFound");
    cluster.assert_usable();
    cluster.keep();
}

#[test]
#[ignore = "long"]
fn through_sudo_from_a_control_plane_node_one_that_is_off_costs_only_itself() {
    let cluster = Cluster::shared();
    for name in NODES {
        cluster.on(name).ok("useradd -m -d /var/lib/ops -p '*' ops && cp -rL .ssh .kube /var/lib/ops/ &&
            chown -R ops /var/lib/ops && echo 'ops ALL=NOPASSWD: ALL' >/etc/sudoers.d/ops");
    }
    let cp1 = cluster.on("cp1");
    cp1.ok("install -o ops -m 600 /etc/kubernetes/admin.conf /var/lib/ops/.kube/config");
    let as_ops = |line: &str| cp1.run(&format!("cd / && runuser -u ops -- {line}"));
    let (before, renew) = (all_serials(&cluster), format!("{} --yes -o json", manual::cluster_renewal()));
    as_ops(CHECK).exits(0);

    cluster.power_off("cp3");
    until("the other two serve", || cluster.try_kubectl("get --raw /readyz").code == Some(0));
    as_ops(CHECK).exits(11).says("cp3: ssh: connect to host cp3");
    let servers = || ["cp1", "cp2"].map(|name| ["etcd", "kube-apiserver"].map(|it| cluster.on(name).pid_of(it)));
    let running = servers();
    let report = as_ops(&renew).exits(6).json();
    for name in ["cp1", "cp2"] {
        assert_eq!(row(&report, name)["report"]["restarted"], json!(["kube-controller-manager", "kube-scheduler"]));
    }
    assert!(row(&report, "cp3")["report"].is_null() && row(&report, "cp3")["error"].is_object(), "{report}");
    as_ops("daytwo certs restart etcd --nodes cp1,cp2 --yes").exits(4).says("would cost etcd its majority");
    assert_eq!(servers(), running);

    let cp2 = cluster.on("cp2");
    cp2.ok("mv /etc/kubernetes/manifests/kube-apiserver.yaml .");
    until("cp2's API server is not ready", || {
        cluster.try_kubectl("-s https://cp2:6443 get --raw /readyz").code != Some(0)
    });
    let run = as_ops("daytwo certs restart kube-apiserver --nodes cp1 --yes");
    run.exits(4).says("would stop the last API server that is ready");
    assert_eq!(cp1.pid_of("kube-apiserver"), running[0][1]);
    cp2.ok("mv kube-apiserver.yaml /etc/kubernetes/manifests/");

    cluster.power_on("cp3");
    cluster.await_health();
    let report = as_ops(&renew).exits(0).json();
    let renewed = CONTROL_PLANES.map(|name| row(&report, name)["report"]["renewed"] != json!([]));
    assert_eq!(renewed, [false, false, true]);
    assert_renewed_and_served(&cluster, &before);
    cluster.keep();
}

#[test]
fn after_kills_and_a_cut_cable_the_same_command_finishes() {
    let cluster = Cluster::shared();
    let (admin, line) = (cluster.on("admin"), format!("{} --yes", manual::cluster_renewal()));
    let backups = || admin.json("daytwo certs rollback --list --nodes control-plane")["nodes"].take();
    let newest = |list: &Value| [0, 1, 2].map(|node| list[node]["report"]["backups"][0]["id"].as_u64().unwrap_or(0));
    let (before, earlier) = (all_serials(&cluster), newest(&backups()));
    for _ in 0..4 {
        let moment = u64::from(SystemTime::now().duration_since(UNIX_EPOCH).unwrap().subsec_micros()) % 7000;
        let job = admin.start(&format!("{line} # killed after {moment} ms"));
        std::thread::sleep(Duration::from_millis(moment + 500));
        assert!(!matches!(job.kill().code, Some(1..=6)), "it failed before it was killed");
    }

    // No packet tells the nodes, so they have to notice the silence.
    let job = admin.start(&line).runs_until_it_says("cp2: Waiting for ");
    admin.ok("ip link set eth0 down");
    job.finish().exits(6).says("the run stopped at cp2");
    until("daytwo has ended on cp2", || cluster.on("cp2").probe("pgrep -f 'daytwo.* agen[t]'").code == Some(1));
    admin.ok("ip link set eth0 up && ip route replace default via 10.78.0.10");

    let job = admin.start(&line).runs_until_it_says("cp3: Renewing");
    cluster.on("cp1").run(&line).exits(5).says("another daytwo run");
    job.finish().exits(0).says("Going on with the run of");
    assert_renewed_and_served(&cluster, &before);
    assert_eq!(newest(&backups()), earlier.map(|id| id + 1), "one rollback undoes all the tries");
    cluster.keep();
}

#[test]
fn two_runs_on_different_nodes_never_restart_both_at_once() {
    let cluster = Cluster::shared();
    let runs = [("admin", "cp2"), ("w1", "cp3")];
    let jobs = runs.map(|(from, node)| {
        cluster.on(from).start(&format!("daytwo certs restart kube-scheduler --nodes {node} --yes"))
    });
    let codes = jobs.map(|job| job.finish().code);
    assert!(codes.contains(&Some(0)) && codes.iter().all(|code| matches!(code, Some(0 | 5))), "{codes:?}");
    // From the change of its manifest to the start of its new process.
    let restart = |node: Machine| {
        let script = format!(
            "stat -c %Y /etc/kubernetes/manifests/kube-scheduler.yaml; echo $(($(date +%s) - $(ps -o etimes= -p {})))",
            node.pid_of("kube-scheduler")
        );
        Vec::from_iter(node.ok(&script).stdout.lines().map(|time| time.parse::<u64>().unwrap()))
    };
    if codes == [Some(0); 2] {
        let mut restarts = runs.map(|(_, node)| restart(cluster.on(node)));
        restarts.sort();
        assert!(restarts[0][1] <= restarts[1][0] + 1, "{restarts:?}");
    }
    cluster.keep();
}

/// Stops the kubelets, which would renew their own, and waits until openssl finds every leaf expired.
fn let_everything_expire(cluster: &Cluster, meanwhile: impl FnOnce()) {
    let admin = cluster.on("admin");
    NODES.iter().for_each(|name| drop(cluster.on(name).ok("systemctl stop kubelet")));
    admin.ok("daytwo certs renew kubelet.conf --nodes all --validity 20s --yes");
    admin.ok("daytwo certs renew all --nodes control-plane --validity 40s --yes --sync-kubeconfig .kube/config");
    let expiry = SystemTime::now() + Duration::from_secs(41);
    meanwhile();
    std::thread::sleep(expiry.duration_since(SystemTime::now()).unwrap_or_default());
}

fn the_one_command_brings_it_back(cluster: Cluster) {
    let admin = cluster.on("admin");
    assert_ne!(cluster.try_kubectl("get nodes").code, Some(0));
    let check = admin.run(&format!("{CHECK} -o json")).exits(11).says("using the nodes last seen").json();
    for name in NODES {
        let lists =
            ["certificates", "otherCertificates"].map(|list| row(&check, name)["report"][list].as_array().unwrap());
        let mut leaves =
            lists.into_iter().flatten().filter(|it| it["missing"] == false && it["name"] != "kubelet-serving");
        assert!(leaves.all(|leaf| leaf["problems"][0]["code"] == "expired"), "{name}: {check}");
    }
    let before = all_serials(&cluster);
    admin.ok(&format!("{} --yes", manual::cluster_recovery())).says("No API server among these nodes works");
    // At once, and with the workstation's own kubeconfig.
    assert_eq!(cluster.ready_nodes(), NODES);
    cluster.assert_usable();
    assert_renewed_and_served(&cluster, &before);
    CONTROL_PLANES.iter().for_each(|name| drop(cluster.on(name).ok("cp /etc/kubernetes/admin.conf .kube/config")));
    cluster.keep();
}

#[test]
fn a_cluster_that_expired_while_it_was_switched_off_comes_back() {
    let cluster = Cluster::shared();
    let_everything_expire(&cluster, || NODES.iter().for_each(|name| cluster.power_off(name)));
    NODES.iter().for_each(|name| cluster.power_on(name));
    the_one_command_brings_it_back(cluster);
}

#[test]
#[ignore = "long"]
fn a_cluster_that_expired_while_it_ran_comes_back() {
    let cluster = Cluster::shared();
    let_everything_expire(&cluster, || {});
    NODES.iter().for_each(|name| drop(cluster.on(name).ok("systemctl start kubelet")));
    until("no node is heard from any more", || {
        NODES.iter().all(|name| cluster.on(name).probe("systemctl is-active kubelet").code != Some(0))
    });
    the_one_command_brings_it_back(cluster);
}

#[test]
#[ignore = "long"]
fn etcd_and_the_api_servers_restart_everywhere_while_a_client_is_served() {
    let cluster = Cluster::shared();
    let line = "daytwo certs restart etcd kube-apiserver --nodes all --yes";
    cluster.while_writing_steadily(|| {
        let report = cluster.on("admin").json(line);
        assert!(
            CONTROL_PLANES
                .iter()
                .all(|it| row(&report, it)["report"]["restarted"] == json!(["etcd", "kube-apiserver"]))
        );
    });
    cluster.keep();
}

#[test]
fn hostile_nodes_and_names_are_refused() {
    let cluster = Cluster::shared();
    let (admin, w1) = (cluster.on("admin"), cluster.on("w1"));
    let current = "/var/lib/kubelet/pki/kubelet-client-current.pem";
    w1.ok(&format!(
        "cp {current} own.pem && openssl req -x509 -newkey rsa:2048 -nodes -keyout forged.key -out forged.crt \
           -subj /O=system:masters/CN=system:node:w1 2>/dev/null && cat forged.crt forged.key | tee forged.pem >{current}"
    ));
    let run = admin.run("daytwo certs renew kubelet.conf --nodes workers --yes");
    w1.ok(&format!("cmp forged.pem {current} && cat own.pem >{current}"));
    run.exits(4).says("O=system:masters").says("is signed only as system:node:w1 in system:nodes");

    w1.ok("echo yes >.bashrc");
    let report = admin.run(&format!("{CHECK} -o json")).exits(11).json();
    w1.ok("rm .bashrc");
    assert!(row(&report, "w1")["error"]["message"].as_str().unwrap().contains("far more output"), "{report}");
    assert_eq!(row(&report, "cp1")["report"]["status"], "ok");

    admin.run("daytwo certs check-expiration '--nodes=-oProxyCommand=touch ran'").exits(2).says("is not a node name");
    assert!(!admin.has_file("ran"));

    admin.ok("grep -v '^w1,' /mnt/known_hosts | tee fewer_hosts >unchanged && daytwo --cluster strict init");
    admin.ok("daytwo --cluster strict config set ssh-command 'ssh -o UserKnownHostsFile=/root/fewer_hosts'");
    let run = admin.run("daytwo --cluster strict certs check-expiration --nodes all").exits(11);
    run.says("w1: Host key verification failed").says("daytwo accepts no host key for you");
    admin.ok("cmp fewer_hosts unchanged");
    cluster.keep();
}

#[test]
fn via_ssh_a_workstation_sees_the_quorum_with_none_of_etcd_s_keys() {
    let cluster = Cluster::shared();
    let admin = cluster.on("admin");
    admin.ok("daytwo --cluster remote connect kubernetes --via-ssh").says("3 of 3 etcd members reachable");
    let status = admin.json("daytwo --cluster remote status --nodes all --fail-on never");
    assert_eq!((&status["quorum"]["reachable"], &status["nodeCertificates"]["status"]), (&json!(3), &json!("ok")));
    admin.ok("daytwo --cluster remote node demote cp3 --dry-run").says("etcd member");

    cluster.power_off("cp1");
    until("cp1's member is seen to be down", || {
        admin.probe("daytwo --cluster remote status -o json").json()["quorum"]["reachable"] == 2
    });
    admin.run("daytwo --cluster remote node demote cp3").exits(4).says("majority");
    cluster.power_on("cp1");
    cluster.keep();
}
