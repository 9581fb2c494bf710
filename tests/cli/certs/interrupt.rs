//! Ctrl-C, as a real signal: the run says what is done and what is left, and the same command then finishes.

use std::fs;
use std::net::TcpListener;
use std::process::Child;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::pki::{LEAVES, Pki};
use super::static_pod::StaticPod;
use crate::common::{Run, eventually};

const HOOK: &str = "--post-hook 'echo \"$DAYTWO_RESTART\" >>told'";

/// A run under `-v`, whose log says where it is.
struct Running<'a> {
    pki: &'a Pki,
    line: String,
    child: Child,
}

impl<'a> Running<'a> {
    fn start(pki: &'a Pki, line: &str) -> Self {
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| fs::File::create(pki.path(name)).unwrap());
        let child = pki.command(&format!("-v -o json {line}")).stdout(stdout).stderr(stderr).spawn().unwrap();
        Self { pki, line: line.into(), child }
    }

    fn wait_until_it_says(&self, text: &str) {
        eventually(&format!("{} says {text:?}", self.line), 60, || self.pki.read("stderr").contains(text));
    }

    fn interrupt_at(self, text: &str) -> Self {
        self.wait_until_it_says(text);
        kill_process(Pid::from_child(&self.child), Signal::INT).unwrap();
        self
    }

    fn end(mut self) -> Run {
        let code = self.child.wait().unwrap().code();
        Run { command: self.line.clone(), code, stdout: self.pki.read("stdout"), stderr: self.pki.read("stderr") }
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

fn manifest(pki: &Pki, component: &str) -> String {
    pki.read(&format!("k/manifests/{component}.yaml"))
}

fn two_pods(pki: &Pki) -> [StaticPod; 2] {
    ["kube-controller-manager", "kube-scheduler"].map(|name| StaticPod::start(pki, name))
}

#[test]
fn the_cron_line_stops_in_a_wait_and_then_finishes_with_nothing_due() {
    let pki = Pki::new();
    let [first, second] = two_pods(&pki);
    first.state().kubelet_runs = false;
    let line = format!("certs renew all --if-expires-within 400d --validity 2y --restart {HOOK}");
    let run = Running::start(&pki, &line).interrupt_at("waiting for kube-controller-manager").end().exits(6);
    let report = run.json();
    assert_eq!((&report["renewed"], &report["restarted"]), (&json!(LEAVES), &json!([])));
    assert_eq!(
        report["error"]["message"],
        "interrupted while waiting for kube-controller-manager to restart: no new process has started; \
         not yet restarted: kube-scheduler; the --post-hook command was not run"
    );
    assert!(!manifest(&pki, "kube-scheduler").contains("restartedAt") && !pki.path("told").exists());

    let requested = manifest(&pki, "kube-controller-manager");
    let again = Running::start(&pki, &line);
    again.wait_until_it_says("waiting for kube-controller-manager");
    first.state().kubelet_runs = true;
    let report = again.end().exits(0).json();
    assert_eq!(report["renewed"], json!([]));
    assert_eq!(report["restarted"], json!(["kube-controller-manager", "kube-scheduler"]));
    assert_eq!(manifest(&pki, "kube-controller-manager"), requested, "a restart under way is not requested twice");
    assert_eq!((first.state().restarts, second.state().restarts), (1, 1));
    assert_eq!(pki.read("told"), "kube-controller-manager kube-scheduler\n");
    pki.ok("certs check-expiration");
}

#[test]
fn named_restarts_go_on_from_where_they_stopped_once() {
    let pki = Pki::new();
    let [first, second] = two_pods(&pki);
    second.state().kubelet_runs = false;
    let line = "certs restart kube-scheduler kube-controller-manager";
    for _ in 0..2 {
        let run = Running::start(&pki, line).interrupt_at("waiting for kube-scheduler").end().exits(6);
        assert_eq!(run.says("run the same command again").json()["restarted"], json!(["kube-controller-manager"]));
    }
    second.state().kubelet_runs = true;
    assert_eq!(pki.json(line)["restarted"], json!(["kube-controller-manager", "kube-scheduler"]));
    assert_eq!((first.state().restarts, second.state().restarts), (1, 1));

    pki.ok(line);
    assert_eq!((first.state().restarts, second.state().restarts), (2, 2));
}

#[test]
fn a_restart_from_before_a_renewal_does_not_count_after_it_whoever_renews() {
    let by_daytwo = |pki: &Pki| drop(pki.ok("certs renew controller-manager.conf"));
    let by_another_tool = |pki: &Pki| {
        let later = std::time::SystemTime::now() + std::time::Duration::from_secs(1);
        fs::File::open(pki.path("k/controller-manager.conf")).unwrap().set_modified(later).unwrap();
    };
    for renew in [by_daytwo, by_another_tool] {
        let pki = Pki::new();
        let [first, second] = two_pods(&pki);
        second.state().kubelet_runs = false;
        let line = "certs restart kube-controller-manager kube-scheduler";
        Running::start(&pki, line).interrupt_at("waiting for kube-scheduler").end().exits(6);
        renew(&pki);
        second.state().kubelet_runs = true;
        pki.ok(line);
        assert_eq!(first.state().restarts, 2);
    }
}

#[test]
fn an_interrupted_rollback_is_finished_and_goes_no_further_back() {
    let pki = Pki::new();
    let pod = StaticPod::start(&pki, "kube-scheduler");
    pki.ok("certs renew scheduler.conf");
    let wanted = pki.pair("scheduler.conf");
    pki.ok("certs renew scheduler.conf");
    pod.state().kubelet_runs = false;
    Running::start(&pki, "certs rollback --restart").interrupt_at("waiting for kube-scheduler").end().exits(6);
    pod.state().kubelet_runs = true;
    assert_eq!(pki.json("certs rollback --restart")["restarted"], json!(["kube-scheduler"]));
    assert!(pki.pair("scheduler.conf") == wanted);
}

#[test]
fn an_install_that_has_begun_is_completed() {
    let pki = Pki::new();
    let pod = StaticPod::start(&pki, "kube-scheduler");
    let before = LEAVES.map(|name| pki.pair(name));
    // The install asks the pod which process it is, and so waits while the pod is held.
    let held = pod.state();
    pki.write("copy.conf", pki.read("k/admin.conf"));
    let running = Running::start(&pki, &format!("certs renew all --restart --sync-kubeconfig copy.conf {HOOK}"))
        .interrupt_at("installing 11");
    drop(held);
    let run = running.end().exits(6).says("interrupted before restarting kube-scheduler").says("was not run");
    assert_eq!(run.json()["renewed"], json!(LEAVES));
    assert!(LEAVES.iter().zip(before).all(|(name, old)| pki.pair(name) != old));
    pki.assert_pairs_match("after Ctrl-C");
    assert!(pki.read("copy.conf") == pki.read("k/admin.conf"));
    assert!(!pki.path("k/pki/.daytwo-swap").exists() && !pki.path("k/pki/apiserver.crt").is_symlink());
    assert!(!manifest(&pki, "kube-scheduler").contains("restartedAt") && !pki.path("told").exists());
}

#[test]
fn a_hook_that_has_begun_is_waited_for_and_not_run_again() {
    let pki = Pki::new();
    let hook = "--post-hook 'echo began; until test -e go || ! test -e k; do sleep 0.05; done; echo done >>told'";
    let running = Running::start(&pki, &format!("certs renew apiserver {hook}")).interrupt_at("--post-hook: began");
    running.wait_until_it_says("still waiting for the --post-hook command");
    pki.write("go", "");
    running.end().exits(0);
    pki.ok(&format!("certs renew all --if-expires-within 1d {hook}"));
    assert_eq!(pki.read("told"), "done\n");
}

#[test]
fn an_interrupted_probe_gives_no_result() {
    let pki = Pki::new();
    let [api_server, etcd] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let (first, second) = (api_server.local_addr().unwrap(), etcd.local_addr().unwrap());
    let line = format!("certs check-expiration --probe --apiserver-address {first} --etcd-address {second}");
    let running = Running::start(&pki, &format!("{line} --fail-on never"));
    let connection = api_server.accept().unwrap();
    let running = running.interrupt_at("");
    drop(connection);
    let document = running.end().exits(6).says("the check has no result").json();
    assert_eq!(document.as_object().unwrap().keys().collect::<Vec<_>>(), ["error"]);
    etcd.set_nonblocking(true).unwrap();
    assert!(etcd.accept().is_err(), "the next probe did not start");
}
