//! When Rook's operator refuses an upgrade, and what `--heal` deletes. Ceph is a script that replays captured output.

use serde_json::{Value, json};

use super::fake::{Answer, Fake, Request, World};
use crate::common::{Sandbox, in_tests};

const CEPH: &str = r#"cd "$(dirname "$0")"
case "$1 $2" in
  "config-key dump") echo {};;
  "config-key set" | "config-key rm" | "osd add-noout" | "osd rm-noout" | "osd ok-to-stop") ;;
  "status -f" | "versions -f") cat "$1";;
  *) cat "$1-$2";;
esac"#;
const UPGRADE: &str = "osd upgrade --restart --only 0 --yes --timeout 1s";

fn fixture(name: &str) -> String {
    std::fs::read_to_string(in_tests(&format!("fixtures/{name}.json"))).unwrap()
}

/// Rook in the namespace `rook-ceph`, with `operators` as the Deployments of that name anywhere.
fn with_rook(status: &str, operators: Value) -> (Fake, Sandbox) {
    let fake = Fake::start();
    let sandbox = fake.connected().with_env("DAYTWO_CERT_DIR", "pki");
    sandbox.write("fake/ceph", CEPH);
    sandbox.write("fake/status", fixture(&format!("ceph/status-{status}")));
    sandbox.write("fake/pg-ls", fixture("ceph/pg-ls-by-osd-first-two"));
    for name in ["versions", "osd-dump", "osd-tree", "osd-metadata"] {
        sandbox.write(&format!("fake/{name}"), fixture(&format!("ceph/{name}")));
    }
    fake.world().nodes[3]["metadata"]["labels"]["kubernetes.io/hostname"] = json!("host0");
    fake.inject(move |request, world| answer(request, world, &operators));
    sandbox.ok("connect ceph --command 'sh fake/ceph' --rook rook-ceph");
    (fake, sandbox)
}

fn answer(request: &Request, world: &World, operators: &Value) -> Option<Answer> {
    answer_with_osd(request, world, operators, |_| {})
}

fn answer_with_osd(request: &Request, world: &World, operators: &Value, edit: impl Fn(&mut Value)) -> Option<Answer> {
    let list = |items: Value| (200, json!({"metadata": {}, "items": items}));
    let mut osd: Value = serde_json::from_str(&fixture("kubernetes/rook-osd")).unwrap();
    osd["metadata"]["resourceVersion"] = json!("41");
    edit(&mut osd);
    Some(Some(match request.line.split('?').next()?.split_once(' ')? {
        ("GET", "/apis/apps/v1/deployments") => list(operators.clone()),
        ("GET", "/apis/apps/v1/namespaces/rook-ceph/deployments") => list(json!([osd])),
        (_, "/apis/apps/v1/namespaces/rook-ceph/deployments/rook-ceph-osd-0") => (200, osd),
        ("GET", "/api/v1/namespaces/rook-ceph/pods") => list(json!(world.pods)),
        ("DELETE", path) if path.ends_with("/guarded") => (403, json!({"message": "a policy forbids it"})),
        ("DELETE", _) => (200, json!({})),
        _ => return None,
    }))
}

fn operator_pod(namespace: &str, only_its_own: &str) -> Value {
    let variables = json!([{"name": "ROOK_CURRENT_NAMESPACE_ONLY", "value": only_its_own}]);
    json!({"metadata": {"namespace": namespace, "name": "operator-x"}, "spec": {"containers": [{"env": variables}]}})
}

fn operator(namespace: &str, only_its_own: &str, replicas: u8) -> Value {
    let spec = json!({"replicas": replicas, "template": operator_pod(namespace, only_its_own)});
    json!([{"metadata": {"namespace": namespace, "name": "rook-ceph-operator"}, "spec": spec}])
}

#[test]
fn an_operator_that_watches_the_namespace_refuses_the_upgrade() {
    for (namespace, only_its_own) in [("rook-ceph", "true"), ("rook-system", "false")] {
        let (fake, sandbox) = with_rook("healthy", operator(namespace, only_its_own, 1));
        for flags in ["", "--dry-run", "--skip-checks"] {
            sandbox.run(&format!("{UPGRADE} {flags}")).exits(4).says(&format!("kubectl -n {namespace} scale"));
        }
        assert!(fake.writes().is_empty());
    }
    with_rook("healthy", operator("rook-system", "true", 1)).1.ok(&format!("{UPGRADE} --dry-run"));
}

#[test]
fn an_operator_that_is_scaled_down_counts_until_its_pod_has_ended() {
    let (fake, sandbox) = with_rook("healthy", operator("rook-ceph", "false", 0));
    fake.world().pods.push(operator_pod("rook-ceph", "false"));
    sandbox.run(&format!("{UPGRADE} --dry-run")).exits(4).says("rook-ceph/operator-x");
    fake.world().pods[0]["status"] = json!({"phase": "Failed"});
    sandbox.ok(&format!("{UPGRADE} --dry-run"));
}

#[test]
fn an_osd_is_restarted_by_one_patch_at_the_version_that_was_read() {
    let (fake, sandbox) = with_rook("healthy", json!([]));
    sandbox.run(UPGRADE).exits(6).says("rook-ceph-osd-0 did not become ready");
    let [patch] = <[Request; 1]>::try_from(fake.writes()).unwrap();
    assert_eq!(patch.line, "PATCH /apis/apps/v1/namespaces/rook-ceph/deployments/rook-ceph-osd-0");
    assert_eq!(patch.body["metadata"]["resourceVersion"], "41");
}

#[test]
fn a_rotated_key_is_never_logged() {
    const KEY: &str = "AQAAAAAAAAAAABAAAAECAwQFBgcICQoLDA0ODw==";
    let (_fake, sandbox) = with_rook("healthy", json!([]));
    let auth = r#""auth rotate") exit 22;; "auth import") tee imported >&2;; "config-key dump")"#;
    sandbox.write("fake/ceph", CEPH.replace(r#""config-key dump")"#, auth));
    sandbox.write("fake/auth-get", json!([{"key": KEY, "caps": {}}]).to_string());
    let run = sandbox.run(&format!("-vv {UPGRADE} --key-generation 2")).exits(6);
    assert!(sandbox.read("fake/imported").contains("key = AQAAAAAAAAAAABAA"));
    run.says("running `ceph auth import -i -`").says("patching Deployment").never_says("AQAAAAAAAAAAABAA");
}

#[test]
fn the_lockbox_key_of_an_osd_on_lvm_is_left_alone() {
    for (mode, is_rotated) in [("raw", true), ("lvm", false)] {
        let (fake, sandbox) = with_rook("healthy", json!([]));
        fake.inject(move |request, world| {
            answer_with_osd(request, world, &json!([]), |osd| {
                osd["metadata"]["labels"]["encrypted"] = json!("true");
                osd["spec"]["template"]["spec"]["containers"][0]["env"] =
                    json!([{"name": "ROOK_CV_MODE", "value": mode}]);
            })
        });
        let auth = r#""auth rotate") echo "$3" >>rotated;; "config-key dump")"#;
        sandbox.write("fake/ceph", CEPH.replace(r#""config-key dump")"#, auth));
        sandbox.ok(&format!("{UPGRADE} --dry-run")).never_says("lockbox");
        for (flags, code) in [("--dry-run", 0), ("", 6)] {
            let run = sandbox.run(&format!("{UPGRADE} --key-generation 2 {flags}")).exits(code);
            assert_eq!(run.stderr.contains("the lockbox key of osd.0 is not rotated"), !is_rotated, "{run}");
        }
        let rotated = sandbox.read("fake/rotated");
        assert_eq!((rotated.starts_with("osd.0\n"), rotated.contains("lockbox")), (true, is_rotated));
    }
}

#[test]
fn no_key_is_rotated_while_the_mons_make_keys_that_an_osd_cannot_use() {
    let (fake, sandbox) = with_rook("healthy", json!([]));
    sandbox.write("fake/versions", fixture("ceph/versions").replace("16.2.15", "19.2.6"));
    sandbox.run(&format!("{UPGRADE} --key-generation 2 --skip-checks")).exits(4).says("aes256k").says("a second run");
    assert!(fake.writes().is_empty());
}

/// The node w1 is not ready, and has a terminating pod of each name.
pub fn with_stuck_pods(status: &str, names: &[&str]) -> (Fake, Sandbox) {
    let (fake, sandbox) = with_rook(status, json!([]));
    fake.world().nodes[3]["status"]["conditions"][0]["status"] = json!("Unknown");
    for name in names {
        let metadata = json!({
            "namespace": "rook-ceph", "name": name, "uid": format!("uid-{name}"),
            "labels": {"app": "rook-ceph-mon"}, "deletionTimestamp": "2027-01-01T00:00:00Z",
        });
        fake.world().pods.push(json!({"metadata": metadata, "spec": {"nodeName": "w1"}}));
    }
    (fake, sandbox)
}

#[test]
fn a_stuck_pod_is_force_deleted_only_when_that_is_asked_for() {
    let (fake, sandbox) = with_stuck_pods("degraded", &["mon-a"]);
    sandbox.run("status").exits(10);
    sandbox.run("status --heal --dry-run").exits(10).says("mon-a");
    assert!(fake.writes().is_empty());
    sandbox.run("status --heal").exits(10).says("mon-a");
    let [deletion] = <[Request; 1]>::try_from(fake.writes()).unwrap();
    assert_eq!(deletion.line, "DELETE /api/v1/namespaces/rook-ceph/pods/mon-a");
    assert_eq!(deletion.body, json!({"gracePeriodSeconds": 0, "preconditions": {"uid": "uid-mon-a"}}));
}

#[test]
fn nothing_is_healed_while_ceph_is_healthy_or_does_not_answer() {
    let (fake, sandbox) = with_stuck_pods("healthy", &["mon-a"]);
    sandbox.run("status --heal").exits(10).says("HEALTH_OK");
    sandbox.write("fake/ceph", "exit 1");
    sandbox.run("status --heal").exits(11);
    assert!(fake.writes().is_empty());
}

#[test]
fn a_terminating_pod_on_a_ready_node_is_left_to_its_kubelet() {
    let (fake, sandbox) = with_stuck_pods("degraded", &["mon-a"]);
    fake.world().pods[0]["spec"]["nodeName"] = json!("cp1");
    sandbox.run("status --heal").exits(10).never_says("mon-a");
    assert!(fake.writes().is_empty());
}

#[test]
fn a_pod_that_cannot_be_deleted_is_a_warning_and_the_rest_go() {
    let (_fake, sandbox) = with_stuck_pods("degraded", &["guarded", "mon-a"]);
    let run = sandbox.run("-o json status --heal").exits(10).says("warning: cannot delete pod rook-ceph/guarded");
    assert_eq!(run.json()["healed"]["pods"], json!(["mon-a"]));
}

#[test]
fn a_block_of_all_changes_keeps_stuck_pods_from_being_deleted() {
    let (fake, sandbox) = with_stuck_pods("degraded", &["mon-a"]);
    sandbox.ok("block set all -m audit");
    for line in ["status --heal", "status --heal --dry-run"] {
        sandbox.run(line).exits(10).says("changes are blocked: audit").says("HEALTH_WARN");
    }
    assert!(fake.writes().is_empty());
    sandbox.ok("block unset all");
    sandbox.ok("block set remove");
    sandbox.run("status --heal").exits(10).says("Deleted stuck pods: mon-a");
}

#[test]
fn a_block_that_is_set_after_one_pod_keeps_the_next() {
    let (fake, sandbox) = with_stuck_pods("degraded", &["mon-a", "mon-b"]);
    let mut block = sandbox.command("block set all -m audit");
    fake.inject(move |request, world| {
        if request.line.starts_with("DELETE") {
            assert!(block.output().unwrap().status.success());
        }
        answer(request, world, &json!([]))
    });
    let run = sandbox.run("-o json status --heal").exits(10).says("did not delete mon-b: changes are blocked: audit");
    assert_eq!((&run.json()["healed"]["pods"], fake.writes().len()), (&json!(["mon-a"]), 1));
    sandbox.ok("history").says("deleted stuck pods: mon-a; changes are blocked");
}

#[test]
fn the_mons_are_left_to_rooks_operator() {
    let (_fake, sandbox) = with_rook("healthy", json!([]));
    sandbox.run("osd upgrade --to 18.2.7 --image ceph:v18.2.7 --include mon --dry-run").exits(4).says("its operator");
}
