//! Finding the kubeconfig, signing in, and staying with the same cluster.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;

use super::fake::Fake;
use crate::common::contract::hostnames;
use crate::common::{Run, Sandbox, as_people_save};

const SECRET: &str = "s3cr3t-t0ken";

#[test]
fn the_files_and_the_context_are_settled_at_connect() {
    let fake = Fake::start();
    let sandbox = Sandbox::new().with_env("KUBECONFIG", "absent:first:conf/second");
    sandbox.write("first", "current-context: prod\n");
    sandbox.write("conf/second", fake.kubeconfig(&json!({"tokenFile": "token"})));
    sandbox.write("conf/token", format!("{SECRET}\n"));
    sandbox.run("connect kubernetes --context test").exits(3).says("no context test").says("prod");
    sandbox.ok("connect kubernetes --dry-run");
    assert!(!sandbox.state_path().exists());
    sandbox.ok("connect kubernetes").says("4 nodes");

    sandbox.write("first", "current-context: other\n");
    let sandbox = sandbox.with_env("KUBECONFIG", "elsewhere");
    assert_eq!(hostnames(&sandbox, ""), ["cp1", "cp2", "cp3", "w1"]);
    assert_eq!(fake.world().requests.last().unwrap().authorization, format!("Bearer {SECRET}"));
    assert!(!std::fs::read_to_string(sandbox.state_path()).unwrap().contains(SECRET));
}

#[test]
fn without_a_kubeconfig_of_the_user_s_kubeadm_s_own_is_taken() {
    let fake = Fake::start();
    let sandbox = Sandbox::new().without_env("KUBECONFIG");
    sandbox.run("connect kubernetes").exits(1).says(".kube/config").says("admin.conf").says("--kubeconfig");
    for (path, token) in [("admin.conf", "kubeadm"), (".kube/config", "own")] {
        sandbox.write(path, fake.kubeconfig(&json!({"token": token})));
        sandbox.ok("connect kubernetes --replace");
        assert_eq!(fake.world().requests.last().unwrap().authorization, format!("Bearer {token}"));
    }
}

#[test]
fn a_bad_kubeconfig_is_refused_without_quoting_it() {
    let (fake, sandbox) = (Fake::start(), Sandbox::new());
    let plugin = |script: String| fake.kubeconfig(&json!({"exec": {"command": "sh", "args": ["-c", script]}}));
    let plain = fake.kubeconfig(&json!({}));
    for (text, complaint) in [
        (format!("users:\n- name: a\n  user:\n    token: {SECRET}\n  bad: ["), "is not a kubeconfig"),
        (format!("users: {SECRET}"), "is not a kubeconfig (line 1)"),
        (String::new(), "no current context"),
        (fake.kubeconfig(&json!({"token": format!("{SECRET}\nx")})), "token holds characters"),
        (fake.kubeconfig(&json!({"client-key-data": STANDARD.encode(SECRET)})), "certificate is missing"),
        (fake.kubeconfig(&json!({"client-key": "/dev/zero"})), "not a regular file"),
        (plain.replace("http://", &format!("http://admin:{SECRET}@")), "holds credentials"),
        (plain.replace(r#""server""#, &format!(r#""proxy-url":"ftp://{SECRET}","server""#)), "socks5://"),
        (plugin(format!("echo {SECRET}; echo sign in first >&2; exit 3")), "exited with status 3: sign in first"),
        (plugin("echo expired: eyJhbGci.eyJzdWIi.c2ln >/dev/stderr; exit 1".into()), "status 1: expired: [hidden]"),
        (plugin(format!("echo {SECRET}")), "printed no credential"),
    ] {
        sandbox.write("config", text);
        sandbox.run("connect kubernetes --kubeconfig config").exits(1).says(complaint).never_says(SECRET);
        sandbox.run("-vv connect kubernetes --kubeconfig config").exits(1).never_says(SECRET);
    }
    sandbox.run("connect kubernetes --kubeconfig /dev/zero").exits(1).says("not a regular file");
    sandbox.run(&format!("connect kubernetes --etcd-endpoints https://a:{SECRET}@b")).exits(2).never_says(SECRET);
    assert!(!sandbox.state_path().exists() && fake.world().requests.is_empty());
}

#[test]
fn a_plugin_runs_once_and_again_when_its_token_is_rejected() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    let script = r#"printf x >>runs; echo "{\"status\": {\"token\": \"$PREFIX$(cat runs)\"}}""#;
    let plugin = json!({"command": "sh", "args": ["-c", script], "env": [{"name": "PREFIX", "value": "t-"}]});
    sandbox.write("config", fake.kubeconfig(&json!({"exec": plugin})));
    sandbox.ok("node ls");
    assert_eq!(sandbox.read("runs"), "x");

    fake.inject(|request, _| (request.authorization == "Bearer t-xx").then(|| Some((401, json!({})))));
    sandbox.ok("node ls");
    assert_eq!(sandbox.read("runs"), "xxx");
    assert!(fake.world().requests.iter().all(|request| request.member == 0 || request.authorization.is_empty()));

    fake.inject(|_, _| Some(Some((401, json!({})))));
    sandbox.run("node ls").exits(1).says("rejects the credentials of context prod");
}

#[test]
fn verbose_runs_show_each_request_and_no_token_or_key() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    let (certificate, key) =
        (sandbox.read("pki/etcd/healthcheck-client.crt"), sandbox.read("pki/etcd/healthcheck-client.key"));
    let credential = json!({"status": {"token": SECRET, "clientCertificateData": certificate, "clientKeyData": key}});
    sandbox.write("credential", credential.to_string());
    let plugin = json!({"command": "sh", "args": ["-c", "cat credential; cat credential >&2", SECRET]});
    sandbox.write("config", fake.kubeconfig(&json!({"exec": plugin})));

    let brief = sandbox.ok("-v node demote cp3").says("PATCH http://").says("/v3/cluster/member/remove");
    let full = sandbox.ok("-vv node ls").says("/api/v1/nodes: 200 OK in ").says("/v3/maintenance/status: 200 OK in ");
    assert!(fake.world().requests.iter().any(|request| request.authorization.contains(SECRET)));
    sandbox.write(
        "config",
        fake.kubeconfig(&json!({"client-certificate": "pki/ca.crt", "client-key-data": STANDARD.encode(&key)})),
    );
    let mismatched = sandbox.run("-vv node ls").exits(1).says("does not match");
    sandbox.write("config", format!("users: {SECRET}"));
    let damaged = sandbox.run("-vv node ls").exits(1);
    for run in [brief.never_says("GET http"), full, mismatched, damaged] {
        run.never_says(SECRET).never_says(key.lines().nth(1).unwrap()).never_says(&STANDARD.encode(&key)[..60]);
    }
}

#[test]
fn a_server_that_now_belongs_to_another_cluster_is_refused() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    fake.world().etcd_id = "8";
    sandbox.run("node demote cp3").exits(4).says("different etcd");
    fake.world().cluster_id = "second";
    sandbox.run("node update w1 --availability pause").exits(4).says("different cluster");
    assert!(fake.writes().is_empty());
}

#[test]
fn an_etcd_that_holds_another_cluster_s_data_is_not_taken_for_ours() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    let stored = json!({"kvs": [{"value": STANDARD.encode("k8s\0 kube-system second")}]});
    fake.inject(move |request, _| request.line.ends_with("/kv/range").then(|| Some((200, stored.clone()))));
    sandbox.ok("connect kubernetes --kubeconfig config --cert-dir pki --replace").says("another cluster's data");
    sandbox.run("node demote cp3").exits(4);
}

#[test]
fn a_hosted_control_plane_is_not_grown() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    fake.world().nodes.drain(..3);
    fake.world().members.clear();
    sandbox.run("ha enable --yes --provision-with 'touch ran'").exits(4).says("hosted");
    assert!(!sandbox.path("ran").exists());
    sandbox.ok("node update w1 --availability pause");
}

#[test]
fn a_whole_tree_that_is_named_at_connect_is_the_one_that_status_checks() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    let setting = || sandbox.run("config get cert-dir").stdout;
    assert!(setting().trim_end().ends_with("/pki"));
    let status = Run::of(sandbox.command("-o json status").env_remove("DAYTWO_CERT_DIR")).json();
    assert_eq!(status["certificates"]["status"], "ok");

    let connect = "connect kubernetes --kubeconfig config --replace --cert-dir";
    sandbox.write("other/ca.crt", "");
    sandbox.ok(&format!("{connect} other")).says("daytwo config set cert-dir");
    assert!(setting().trim_end().ends_with("/pki"));

    sandbox.ok("config unset cert-dir");
    sandbox.ok(&format!("{connect} pki --dry-run")).says("Would set cert-dir");
    std::fs::remove_file(sandbox.path("pki/ca.crt")).unwrap();
    sandbox.ok(&format!("{connect} pki")).says("3 of 3");
    assert!(!setting().contains("/pki"));
}

#[test]
fn the_node_behind_the_server_s_name_is_not_demoted_even_without_its_label() {
    let fake = Fake::start();
    let sandbox = fake.connected();
    sandbox.write("config", fake.kubeconfig(&json!({})).replace("127.0.0.1", "localhost"));
    fake.world().nodes[1]["status"]["addresses"] = json!([{"type": "InternalIP", "address": "127.0.0.1"}]);
    sandbox.run("node demote cp2 --dry-run").exits(4).says("talks to its API server");
    sandbox.run("node demote cp2").exits(4).says("talks to its API server");
    fake.world().nodes[1]["metadata"]["labels"] = json!({});
    sandbox.run("node retire cp2 --yes").exits(4).says("talks to its API server");
    assert!(fake.writes().is_empty());
    sandbox.ok("node demote cp3");
}

fn kubeconfig_in_yaml(fake: &Fake) -> String {
    let config: serde_json::Value = serde_json::from_str(&fake.kubeconfig(&json!({"token": SECRET}))).unwrap();
    serde_saphyr::to_string(&config).unwrap()
}

#[test]
fn a_kubeconfig_reads_the_same_however_it_was_saved() {
    let fake = Fake::start();
    for saved in as_people_save(&kubeconfig_in_yaml(&fake)) {
        let sandbox = Sandbox::new();
        sandbox.write("config", saved);
        sandbox.ok("connect kubernetes --kubeconfig config").says("4 nodes");
        assert_eq!(fake.world().requests.drain(..).next_back().unwrap().authorization, format!("Bearer {SECRET}"));
    }
}

#[test]
fn a_key_in_the_wrong_letter_case_is_named() {
    let (fake, sandbox) = (Fake::start(), Sandbox::new());
    for right in ["token", "server", "name", "users", "current-context"] {
        let wrong = right.to_uppercase();
        sandbox.write("config", kubeconfig_in_yaml(&fake).replace(&format!("{right}:"), &format!("{wrong}:")));
        let run = sandbox.run("connect kubernetes --kubeconfig config --dry-run").never_says(SECRET);
        run.says(&format!("the key {wrong} is ignored, as it is by kubectl; write {right}"));
    }
}

#[test]
fn a_slip_in_a_kubeconfig_is_named() {
    let (fake, sandbox) = (Fake::start(), Sandbox::new());
    for (right, slip, cause) in [
        ("cluster: fake", "cluster: Fake", "its cluster Fake is not under `clusters`, which has [fake]"),
        ("user: admin", "user: Admin", "names the user Admin, who is not under `users`"),
        ("name: fake", "title: fake", "the key name is missing"),
        ("    token:", "\ttoken:", "tab"),
        ("token: ", "token: *", "is not a kubeconfig"),
        ("token: ", "token: \"", "is not a kubeconfig"),
    ] {
        sandbox.write("config", kubeconfig_in_yaml(&fake).replace(right, slip));
        sandbox.run("connect kubernetes --kubeconfig config --dry-run").says(cause).never_says(SECRET);
    }
}
