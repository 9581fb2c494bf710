//! Plain HTTP servers that play the API server and three etcd members, and fail where a test says so. Each member
//! also plays its own node's API server, for `/readyz`.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

use crate::common::Sandbox;

/// A status and a body. `None` closes the connection without an answer.
pub type Answer = Option<(u16, Value)>;
type Fault = Box<dyn FnMut(&Request, &mut World) -> Option<Answer> + Send>;

#[derive(Clone, Debug)]
pub struct Request {
    /// Such as `GET /api/v1/nodes?limit=1000`.
    pub line: String,
    pub authorization: String,
    pub body: Value,
    /// The etcd member that was asked, or 0 for the API server.
    pub member: usize,
}

pub struct World {
    pub cluster_id: &'static str,
    pub etcd_id: &'static str,
    pub nodes: Vec<Value>,
    pub pods: Vec<Value>,
    pub members: Vec<usize>,
    pub leader: usize,
    /// By name, with its holder and when that last renewed it. The time is always noon.
    pub leases: BTreeMap<&'static str, (&'static str, &'static str)>,
    pub requests: Vec<Request>,
    pub urls: Vec<String>,
}

pub struct Fake {
    world: Arc<Mutex<World>>,
    fault: Arc<Mutex<Fault>>,
}

impl Fake {
    /// The control-plane nodes cp1 to cp3, and the worker w1.
    pub fn start() -> Self {
        let listeners = [(); 4].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let node = |name: &str| {
            let role =
                if name == "w1" { "node-role.kubernetes.io/worker" } else { "node-role.kubernetes.io/control-plane" };
            json!({
                "metadata": {"name": name, "uid": format!("uid-{name}"), "resourceVersion": "1", "labels": {role: ""}},
                "status": {"conditions": [{"type": "Ready", "status": "True"}]},
            })
        };
        let world = World {
            cluster_id: "first",
            etcd_id: "7",
            nodes: ["cp1", "cp2", "cp3", "w1"].map(node).into(),
            pods: Vec::new(),
            members: vec![1, 2, 3],
            leader: 1,
            leases: [("kube-scheduler", ("cp1_a", "11:59:58")), ("kube-controller-manager", ("cp2_b", "11:59:58"))]
                .into(),
            requests: Vec::new(),
            urls: listeners.iter().map(|listener| format!("http://{}", listener.local_addr().unwrap())).collect(),
        };
        let fake = Self { world: Arc::new(world.into()), fault: Arc::new(Mutex::new(Box::new(|_, _| None))) };
        for (member, listener) in listeners.into_iter().enumerate() {
            fake.listen(listener, member);
        }
        fake
    }

    /// Plays the API server there too.
    pub fn also_serve(&self, listener: TcpListener) {
        self.listen(listener, 0);
    }

    fn listen(&self, listener: TcpListener, member: usize) {
        let server = Self { world: self.world.clone(), fault: self.fault.clone() };
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                server.serve(&stream, member);
            }
        });
    }

    /// A sandbox whose default cluster is this one.
    pub fn connected(&self) -> Sandbox {
        let sandbox = Sandbox::new();
        sandbox.ok("certs init --cert-dir pki --node-name cp1 --key-algorithm ECDSA-P256");
        sandbox.write("config", self.kubeconfig(&json!({})));
        sandbox.ok("connect kubernetes --kubeconfig config --cert-dir pki").says("3 of 3 etcd members");
        self.world().requests.clear();
        sandbox
    }

    pub fn kubeconfig(&self, user: &Value) -> String {
        let config = json!({
            "clusters": [{"name": "fake", "cluster": {"server": self.world().urls[0]}}],
            "users": [{"name": "admin", "user": user}],
            "contexts": [{"name": "prod", "context": {"cluster": "fake", "user": "admin"}}],
            "current-context": "prod",
        });
        config.to_string()
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }

    /// `fault` sees each request first, and answers those for which it gives `Some`.
    pub fn inject(&self, fault: impl FnMut(&Request, &mut World) -> Option<Answer> + Send + 'static) {
        *self.fault.lock().unwrap() = Box::new(fault);
    }

    /// The requests that ask for a change.
    pub fn writes(&self) -> Vec<Request> {
        let is_write = |line: &str| {
            !line.starts_with("GET") && !["/status", "/list", "/range"].iter().any(|it| line.ends_with(it))
        };
        self.world().requests.iter().filter(|request| is_write(&request.line)).cloned().collect()
    }

    fn serve(&self, mut stream: &TcpStream, member: usize) -> Option<()> {
        let mut reader = BufReader::new(stream);
        let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
        let mut body = vec![0; header("content-length: ").parse().unwrap_or(0)];
        reader.read_exact(&mut body).ok()?;
        let request = Request {
            line: head.first()?.trim_end_matches(" HTTP/1.1").into(),
            authorization: header("authorization: ").into(),
            body: serde_json::from_slice(&body).unwrap_or_default(),
            member,
        };
        let mut world = self.world();
        world.requests.push(request.clone());
        let injected = self.fault.lock().unwrap()(&request, &mut world);
        let (status, body) = injected.unwrap_or_else(|| Some(world.answer(&request)))?;
        let retry = body["details"]["retryAfterSeconds"].as_u64().map(|seconds| format!("retry-after: {seconds}\r\n"));
        let (retry, body) = (retry.unwrap_or_default(), body.as_str().map_or(body.to_string(), Into::into));
        let head =
            format!("HTTP/1.1 {status} -\r\nconnection: close\r\ndate: Fri, 01 Jan 2027 12:00:00 GMT\r\n{retry}");
        write!(stream, "{head}content-length: {}\r\n\r\n{body}", body.len()).ok()
    }
}

impl World {
    fn answer(&mut self, request: &Request) -> (u16, Value) {
        let id = |key: &str| request.body[key].as_str().unwrap().parse::<usize>().unwrap();
        let list = |items: Value| json!({"metadata": {}, "items": items});
        let (method, path) = request.line.split('?').next().unwrap().split_once(' ').unwrap();
        let body = match path {
            "/api/v1/namespaces/kube-system" => json!({"metadata": {"uid": self.cluster_id}}),
            "/api/v1/nodes" => list(json!(self.nodes)),
            "/api/v1/pods" => list(json!(self.pods)),
            "/api/v1/namespaces/kube-system/pods" if request.line.contains("kube-apiserver") => {
                list(json!(self.components()))
            }
            "/readyz" => json!("ok"),
            _ if path.contains("/leases/") => {
                let Some((holder, time)) = self.leases.get(path.rsplit('/').next().unwrap()) else {
                    return (404, json!({}));
                };
                let renewed = format!("2027-01-01T{time}.000000Z");
                json!({"spec": {"holderIdentity": holder, "renewTime": renewed, "leaseDurationSeconds": 15}})
            }
            "/api/v1/namespaces/kube-system/pods" => {
                let key = "kubeadm.kubernetes.io/etcd.advertise-client-urls";
                list(self.members.iter().map(|n| json!({"metadata": {"annotations": {key: self.urls[*n]}}})).collect())
            }
            "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews" => json!({"status": {"allowed": true}}),
            // daytwo asks for the majority's word only when too few members answer.
            "/v3/kv/range" if request.body["serializable"] != true => return (503, json!({})),
            "/v3/kv/range" => json!({}),
            "/v3/maintenance/status" => json!({
                "header": {"cluster_id": self.etcd_id, "member_id": request.member.to_string()},
                "leader": self.leader.to_string(),
            }),
            "/v3/cluster/member/list" => {
                json!({"members": self.members.iter().map(|n| self.member(*n)).collect::<Value>()})
            }
            "/v3/maintenance/transfer-leadership" => json!(std::mem::replace(&mut self.leader, id("targetID"))),
            "/v3/cluster/member/remove" => {
                self.members.retain(|member| *member != id("ID"));
                json!({})
            }
            _ => {
                let is_it =
                    |node: &&mut Value| path.strip_prefix("/api/v1/nodes/") == node["metadata"]["name"].as_str();
                let Some(node) = self.nodes.iter_mut().find(is_it) else { return (404, json!({})) };
                if method == "PATCH" {
                    merge(node, &request.body);
                }
                node.clone()
            }
        };
        (200, body)
    }

    /// The static pods of cp1 to cp3, but for etcd's.
    pub fn components(&self) -> Vec<Value> {
        let pod = |n: usize, component: &str| {
            let (key, address) =
                ("kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint", &self.urls[n][7..]);
            let annotations = if component == "kube-apiserver" { json!({key: address}) } else { json!({}) };
            json!({
                "metadata": {"labels": {"component": component}, "annotations": annotations},
                "spec": {"nodeName": format!("cp{n}")},
                "status": {"conditions": [{"type": "Ready", "status": "True"}]},
            })
        };
        (1..=3)
            .flat_map(|n| ["kube-apiserver", "kube-controller-manager", "kube-scheduler"].map(|it| pod(n, it)))
            .collect()
    }

    fn member(&self, n: usize) -> Value {
        let peer = format!("https://10.0.0.{n}:2380");
        json!({"ID": n.to_string(), "name": format!("cp{n}"), "peerURLs": [peer], "clientURLs": [self.urls[n]]})
    }
}

fn merge(target: &mut Value, patch: &Value) {
    let Some(changes) = patch.as_object() else { return target.clone_from(patch) };
    if !target.is_object() {
        *target = json!({});
    }
    for (key, change) in changes {
        match change {
            Value::Null => drop(target.as_object_mut().unwrap().remove(key)),
            _ => merge(&mut target[key], change),
        }
    }
}
