//! `certs ca`. Each test builds a cluster of its own, since no other could use it afterwards.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::common::Run;
use crate::lab::{CONTROL_PLANES, Cluster, note, until, workload};
use crate::manual;

const SYNC: &str = "--sync-kubeconfig .kube/config";

/// Asks the API every two seconds with the token and the CA that it read at its start, and logs each outcome.
const CALLER: &str = r#"cd /var/run/secrets/kubernetes.io/serviceaccount; token=$(cat token); cat ca.crt >/ca.crt; trap exit TERM
while sleep 2; do
  kubectl --kubeconfig /dev/null --server https://10.96.0.1 --certificate-authority /ca.crt --token "$token" get --raw /api >/dev/null &&
    echo served
done"#;

fn rotate(cluster: &Cluster, words: &str) -> Value {
    cluster.on("admin").json(&format!("daytwo certs ca rotate {words} --yes --timeout 4m"))
}

fn start_caller(cluster: &Cluster, name: &str) {
    let mut pod = workload::pod(name);
    pod["spec"]["containers"][0]["command"] = json!(["sh", "-c", CALLER]);
    pod["spec"]["nodeName"] = json!("w1");
    cluster.apply(&[pod]);
    assert_is_served(cluster, name);
}

/// From now on, and without ever having been refused.
#[track_caller]
fn assert_is_served(cluster: &Cluster, pod: &str) {
    let log = || cluster.try_kubectl(&format!("logs {pod}")).stdout;
    until(&format!("{pod} has a log"), || log().contains("served"));
    let before = cluster.kubectl(&format!("logs {pod}")).stdout.matches("served").count();
    until(&format!("{pod} is served again"), || log().matches("served").count() > before);
    let log = cluster.kubectl(&format!("logs {pod}")).stdout;
    assert!(!["x509", "Unauthorized", "logged in"].iter().any(|refusal| log.contains(refusal)), "{log}");
}

/// When `ca` ends, in seconds since 1970.
fn end_of_ca(cluster: &Cluster) -> u64 {
    let line = "date +%s -d \"$(openssl x509 -noout -enddate -in /etc/kubernetes/pki/ca.crt | cut -d= -f2)\"";
    cluster.on("cp1").ok(line).stdout.trim().parse().unwrap()
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs()
}

/// The keys of every CA that any node trusts, and of those that the cluster hands out.
fn trusted_keys(cluster: &Cluster) -> BTreeSet<String> {
    let on_node = "cd /etc/kubernetes; cat $(find pki -name '*ca*.crt')
        for file in *.conf; do sed -n 's/^ *certificate-authority-data: //p' $file | base64 -d; done";
    let mut text: String =
        cluster.names("nodes").iter().map(|name| cluster.on(name).probe(on_node).exits(0).stdout).collect();
    let info = "-n kube-public get configmap cluster-info -o jsonpath={.data.kubeconfig} | sed -n 's/.*authority-data: //p' | base64 -d";
    text += &cluster.kubectl(info).stdout;
    for map in cluster.items("configmaps -A").iter().filter_map(|map| map["data"].as_object()) {
        text.extend(map.values().filter_map(Value::as_str).filter(|value| value.starts_with("-----BEGIN CERT")));
    }
    let key = |block: &pem::Pem| {
        hex::encode(x509_parser::parse_x509_certificate(block.contents()).unwrap().1.public_key().raw)
    };
    pem::parse_many(text).unwrap().iter().map(key).collect()
}

fn commands(cluster: &Cluster) -> String {
    let of_node =
        |name: &String| cluster.on(name).probe("grep -h -e '- --' /etc/kubernetes/manifests/*").exits(0).stdout;
    cluster.names("nodes -l node-role.kubernetes.io/control-plane").iter().map(of_node).collect()
}

/// Gives the renewal's output.
fn extend_and_renew(cluster: &Cluster) -> Run {
    let admin = cluster.on("admin");
    admin.ok(&format!("{} --validity 11y --yes --timeout 4m {SYNC}", manual::extension()));
    admin.ok(&format!("{} --yes --timeout 4m {SYNC}", manual::cluster_renewal()))
}

fn assert_works_on_the_extended_cas(cluster: &Cluster) {
    cluster.await_health();
    cluster.on("admin").ok("daytwo certs check-expiration --nodes all --probe --fail-on critical --critical 0s");
    start_caller(cluster, "new");
    cluster.join_worker("w2");
    assert_eq!(
        cluster.on("w2").ok("cat /etc/kubernetes/pki/ca.crt").stdout,
        cluster.on("cp1").ok("cat /etc/kubernetes/pki/ca.crt").stdout
    );
}

/// `meanwhile` runs in each of the two stages.
fn rotate_all(cluster: &Cluster, meanwhile: impl Fn(&str)) {
    let (admin, cp1) = (cluster.on("admin"), cluster.on("cp1"));
    let (old_keys, old_commands) = (trusted_keys(cluster), commands(cluster));
    let annotations = json!({"kubernetes.io/service-account.name": "default"});
    let secret = [
        json!({"apiVersion": "v1", "kind": "Secret", "type": "kubernetes.io/service-account-token", "metadata": {"name": "stored", "annotations": annotations}}),
    ];
    cluster.apply(&secret);
    start_caller(cluster, "old");
    admin.ok("cp .kube/config old.conf && kubectl create token default --duration 5h >old.token");

    // The writer knows only the old CA and the old admin.conf.
    cluster.while_writing_steadily(|| {
        for (command, stage) in [("start all", "trusted"), ("switch", "switched")] {
            assert_eq!(rotate(cluster, command)["stage"], stage);
            assert_is_served(cluster, "old");
            cp1.ok("kubeadm certs check-expiration");
            cp1.ok(manual::cron_line());
            cp1.run("daytwo ha enable --dry-run").exits(4).says("no control-plane node can join");
            cp1.run("daytwo status").says("has been under way");
            meanwhile(stage);
        }
    });
    let refusal = admin.run("daytwo certs ca rotate finish --yes").exits(4);
    refusal.says("replace them: old").says("create them again: stored").says("config depends on the old CA");
    assert_is_served(cluster, "old");
    cluster.kubectl("delete pod/old secret/stored --ignore-not-found");
    cluster.apply(&secret);
    start_caller(cluster, "new");
    rotate(cluster, &format!("switch {SYNC}"));
    cluster.while_writing_steadily(|| assert_eq!(rotate(cluster, &format!("finish {SYNC}"))["stage"], "none"));

    assert_is_served(cluster, "new");
    let new_ca = "--certificate-authority /mnt/new-ca.crt";
    cp1.ok("cp /etc/kubernetes/pki/ca.crt /mnt/new-ca.crt");
    admin.ok(&format!("kubectl --kubeconfig old.conf config set-cluster kubernetes --embed-certs {new_ca}"));
    admin.run("kubectl --kubeconfig old.conf get --raw /api").exits(1).says("You must be logged in");
    let with_token = |token: &str| {
        admin.run(&format!(
            "kubectl --kubeconfig /dev/null -s https://lb:6443 {new_ca} --token \"$({token})\" get --raw /api"
        ))
    };
    with_token("cat old.token").exits(1).says("You must be logged in");
    with_token("kubectl get secret stored -o jsonpath={.data.token} | base64 -d").exits(0);
    let new_keys = trusted_keys(cluster);
    assert!(new_keys.len() == 3 && new_keys.is_disjoint(&old_keys));
    assert_eq!(commands(cluster), old_commands);
    cp1.ok("cp /etc/kubernetes/admin.conf .kube/config && daytwo ha enable --dry-run -n 3 --provision-with true");
    admin.ok("daytwo certs check-expiration --nodes all --probe");
    cp1.ok("kubeadm certs check-expiration && kubeadm certs renew all");
    cluster.assert_usable();
}

/// The controller manager that leads signs a kubelet's request.
fn assert_kubelet_renews_itself(cluster: &Cluster, node: &str) {
    let request = format!(
        "openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout /dev/null -subj /O=system:nodes/CN=system:node:{node} | base64 -w0"
    );
    let spec = json!({"request": cluster.on(node).ok(&request).stdout, "signerName": "kubernetes.io/kube-apiserver-client-kubelet", "usages": ["digital signature", "client auth"]});
    let object = json!({"apiVersion": "certificates.k8s.io/v1", "kind": "CertificateSigningRequest", "metadata": {"name": "renewal"}, "spec": spec});
    cluster.on(node).ok(&format!(
        "echo '{object}' | kubectl --kubeconfig /etc/kubernetes/kubelet.conf create --validate=false -f -"
    ));
    until("the request is signed", || cluster.get("csr renewal")["status"]["certificate"].is_string());
    cluster.kubectl("delete csr renewal --ignore-not-found");
}

#[test]
fn a_small_cluster_s_ca_is_extended_and_then_rotated() {
    let cluster = Cluster::up(1, 1);
    let (admin, end) = (cluster.on("admin"), end_of_ca(&cluster));
    admin
        .ok(&format!("daytwo certs ca extend ca --nodes all --restart --validity 11y --yes {SYNC}"))
        .says("cluster-info has");
    assert!(end_of_ca(&cluster) > end);
    let old_keys = trusted_keys(&cluster);
    rotate(&cluster, "start ca");
    rotate(&cluster, &format!("switch {SYNC}"));
    cluster.on("cp1").run("daytwo ha enable --dry-run").exits(4).says("no control-plane node can join");
    start_caller(&cluster, "new");
    rotate(&cluster, &format!("finish {SYNC}"));
    assert_is_served(&cluster, "new");
    assert_eq!(trusted_keys(&cluster).symmetric_difference(&old_keys).count(), 2);
    admin.ok("daytwo certs check-expiration --nodes all --probe");
}

#[test]
#[ignore = "long"]
fn all_four_keys_are_rotated_while_clients_are_served_and_workers_join() {
    let cluster = Cluster::up(3, 1);
    let running = || {
        CONTROL_PLANES
            .into_iter()
            .filter(|name| cluster.on(name).probe("curl -sf -m 10 http://127.0.0.1:2381/health").code == Some(0))
            .count()
    };
    // One sample may see two members down in turn, so a low one is taken again.
    let healthy = || Some(running()).filter(|members| *members >= 2).unwrap_or_else(running);
    let members = cluster.while_sampling(healthy, || {
        rotate_all(&cluster, |stage| {
            cluster.join_worker(if stage == "trusted" { "w2" } else { "w3" });
            assert_kubelet_renews_itself(&cluster, "w1");
        });
    });
    assert!(members.iter().all(|healthy| *healthy >= 2), "{members:?}");
}

#[test]
#[ignore = "long"]
fn an_abort_from_either_stage_leads_back_and_with_a_node_off_nothing_changes() {
    let cluster = Cluster::up(1, 1);
    let (admin, old_keys, old_commands) = (cluster.on("admin"), trusted_keys(&cluster), commands(&cluster));
    admin.ok("cp .kube/config old.conf");
    start_caller(&cluster, "old");
    let refused_with_w1_off = |steps: &[&str]| {
        let files =
            || cluster.on("cp1").ok("find /etc/kubernetes -type f ! -name '*lock' | sort | xargs sha256sum").stdout;
        cluster.power_off("w1");
        let before = files();
        steps.iter().for_each(|step| {
            drop(admin.run(&format!("daytwo certs ca rotate {step} --yes")).exits(4).says("w1 cannot"))
        });
        assert_eq!(files(), before);
        cluster.power_on("w1");
        until("its pod runs again", || cluster.try_kubectl("exec old -- cat /ca.crt").code == Some(0));
    };
    let assert_is_back = || {
        assert_eq!(rotate(&cluster, &format!("abort {SYNC}"))["stage"], "none");
        assert_eq!((trusted_keys(&cluster), commands(&cluster)), (old_keys.clone(), old_commands.clone()));
        admin.ok("kubectl --kubeconfig old.conf get nodes && daytwo certs check-expiration --nodes all --probe");
        cluster.assert_usable();
    };
    refused_with_w1_off(&["start all"]);
    rotate(&cluster, "start all");
    assert_is_back();
    rotate(&cluster, "start all");
    refused_with_w1_off(&["switch", "abort"]);
    rotate(&cluster, &format!("switch {SYNC}"));
    assert_is_served(&cluster, "old");
    refused_with_w1_off(&["finish --force", "abort"]);
    assert_is_back();
    start_caller(&cluster, "new");
}

#[test]
#[ignore = "long"]
fn an_extension_carries_a_cluster_past_the_end_of_its_cas() {
    let cluster = Cluster::with_cas_for("7m", 3, 1);
    let end = end_of_ca(&cluster);
    let ready = cluster.while_sampling(|| cluster.ready_nodes(), || drop(extend_and_renew(&cluster)));
    // A control-plane node's kubelet uses its own API server, and may miss its heartbeats while that restarts.
    assert!(ready.iter().all(|nodes| nodes.len() >= 3 && nodes.contains(&"w1".into())), "{ready:?}");
    note(&format!(
        "{} of {} samples had a node that was not ready",
        ready.iter().filter(|nodes| nodes.len() < 4).count(),
        ready.len()
    ));
    let past_the_end = Duration::from_secs(end.saturating_sub(now()) + 60);
    let ready = cluster.while_sampling(|| cluster.ready_nodes().len(), || std::thread::sleep(past_the_end));
    assert!(ready.iter().all(|nodes| *nodes == 4), "{ready:?}");
    assert_works_on_the_extended_cas(&cluster);
}

#[test]
#[ignore = "long"]
fn the_same_two_commands_bring_back_a_cluster_whose_cas_have_expired() {
    let cluster = Cluster::with_cas_for("150s", 3, 1);
    cluster.on("admin").ok("daytwo certs ca rotate status");
    std::thread::sleep(Duration::from_secs((end_of_ca(&cluster) + 20).saturating_sub(now())));
    cluster.try_kubectl("get nodes").exits(1).says("expired");
    extend_and_renew(&cluster).says("cp3: renew 11 certificates; restart kubelet, etcd, kube-apiserver,");
    assert_works_on_the_extended_cas(&cluster);
}
