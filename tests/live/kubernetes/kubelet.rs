//! Stands in for every node's kubelet: it sends heartbeats, makes bound pods ready and finishes terminating ones.
//! It lets Rook's pods be the OSDs of a Ceph lab, where no image of Rook's or Ceph's can be pulled.

use std::collections::BTreeSet;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use time::macros::format_description;

use super::api::{Api, name_of};
use super::lab::KubeLab;

const LEASES: &str = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases";

/// What a pod's containers do.
pub trait Containers: Send + 'static {
    /// Whether the pod becomes ready. One that does not is tried again.
    fn start(&mut self, pod: &Value) -> bool;

    fn stop(&mut self, _pod: &Value) {}
}

/// It works until it is dropped.
pub struct Kubelet {
    running: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

struct Worker<C> {
    api: Api,
    containers: C,
    started: BTreeSet<String>,
    last_heartbeat: Option<Instant>,
}

impl Kubelet {
    /// Also starts the real controllers and scheduler.
    pub fn start(lab: &KubeLab, containers: impl Containers) -> Self {
        Self::start_with(lab, "", containers)
    }

    /// `controllers` are further ones, with commas between them.
    pub fn start_with(lab: &KubeLab, controllers: &str, containers: impl Containers) -> Self {
        lab.script("controllers", controllers);
        let mut worker = Worker { api: lab.api(), containers, started: BTreeSet::new(), last_heartbeat: None };
        let (alive, dropped) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            while dropped.recv_timeout(Duration::from_millis(250)) == Err(RecvTimeoutError::Timeout) {
                // Whatever fails is done again on the next pass.
                let _ = worker.pass();
            }
        });
        Self { running: Some((alive, thread)) }
    }
}

impl Drop for Kubelet {
    fn drop(&mut self) {
        let (alive, thread) = self.running.take().unwrap();
        drop(alive);
        assert!(thread.join().is_ok() || std::thread::panicking(), "the stand-in kubelet failed");
    }
}

impl<C: Containers> Worker<C> {
    fn pass(&mut self) -> Result<(), Box<kube::Error>> {
        let pods = self.api.call("GET", "/api/v1/pods?fieldSelector=spec.nodeName!%3D", &Value::Null)?;
        self.heartbeat()?;
        for pod in pods["items"].as_array().unwrap() {
            let (metadata, uid) = (&pod["metadata"], pod["metadata"]["uid"].to_string());
            let path = format!("/api/v1/namespaces/{}/pods/{}", metadata["namespace"].as_str().unwrap(), name_of(pod));
            let ready = json!({"type": "Ready", "status": "True"});
            let is_ready = |condition: &Value| condition["type"] == "Ready" && condition["status"] == "True";
            if !metadata["deletionTimestamp"].is_null() {
                if self.started.remove(&uid) {
                    self.containers.stop(pod);
                }
                let options = json!({"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}});
                self.api.call("DELETE", &path, &options)?;
            } else if pod["status"]["phase"] != "Succeeded"
                && !pod["status"]["conditions"].as_array().is_some_and(|all| all.iter().any(is_ready))
                && (self.started.contains(&uid) || self.containers.start(pod))
            {
                self.started.insert(uid);
                let status = json!({"status": {"phase": "Running", "conditions": [ready]}});
                self.api.call("PATCH", &format!("{path}/status"), &status)?;
            }
            self.heartbeat()?;
        }
        Ok(())
    }

    fn heartbeat(&mut self) -> Result<(), Box<kube::Error>> {
        if self.last_heartbeat.is_some_and(|last| last.elapsed() < Duration::from_secs(5)) {
            return Ok(());
        }
        let format = format_description!("[year]-[month]-[day]T[hour]:[minute]:[second].[subsecond digits:6]Z");
        let now = time::OffsetDateTime::now_utc().format(format).unwrap();
        for node in self.api.call("GET", "/api/v1/nodes", &Value::Null)?["items"].as_array().unwrap() {
            let lease = json!({"metadata": {"name": name_of(node)}, "spec": {"renewTime": now}});
            let renewed = self.api.call("PATCH", &format!("{LEASES}/{}", name_of(node)), &lease);
            renewed.or_else(|_| self.api.call("POST", LEASES, &lease))?;
        }
        self.last_heartbeat = Some(Instant::now());
        Ok(())
    }
}
