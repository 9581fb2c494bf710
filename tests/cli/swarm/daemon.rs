//! A stand-in for dockerd that serves captured answers, for the faults that a real one will not produce on demand.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::common::Sandbox;

pub const NODE1: &str = "u7jl81no2ymxwq40czzourbzz";

#[derive(Clone)]
pub enum Reply {
    Json(u16, Value),
    HangUp,
    Silence,
}

impl Reply {
    pub fn error(status: u16, message: &str) -> Self {
        Self::Json(status, json!({"message": message}))
    }
}

pub struct Behaviour {
    pub api_version: &'static str,
    pub cluster_id: &'static str,
    pub node_id: &'static str,
    pub nodes: Value,
    pub services: Value,
    pub tasks: Value,
    /// The answer to each request whose target ends in this text.
    pub fault: Option<(&'static str, Reply)>,
    /// The answers to the next writes, last first. Once they are used up, writes succeed.
    pub writes: Vec<Reply>,
    /// Each request's method and target, with its body.
    pub requests: Vec<(String, Value)>,
}

pub struct Daemon {
    pub host: String,
    behaviour: Arc<Mutex<Behaviour>>,
}

impl Daemon {
    /// Listens on `NAME.sock` in the sandbox. Its cluster is called `name` too.
    pub fn start(sandbox: &Sandbox, name: &'static str) -> Self {
        let socket = sandbox.path(&format!("{name}.sock"));
        let listener = UnixListener::bind(&socket).unwrap();
        let fixture = |text| serde_json::from_str(text).unwrap();
        let behaviour = Behaviour {
            api_version: "1.41",
            cluster_id: name,
            node_id: NODE1,
            nodes: fixture(include_str!("../../fixtures/swarm/nodes.json")),
            services: fixture(include_str!("../../fixtures/swarm/services.json")),
            tasks: fixture(include_str!("../../fixtures/swarm/tasks.json")),
            fault: None,
            writes: vec![],
            requests: vec![],
        };
        let daemon = Self { host: format!("unix://{}", socket.display()), behaviour: Arc::new(Mutex::new(behaviour)) };
        let shared = daemon.behaviour.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                std::thread::spawn(move || serve(&stream, &shared));
            }
        });
        daemon
    }

    pub fn with<T>(&self, act: impl FnOnce(&mut Behaviour) -> T) -> T {
        act(&mut self.behaviour.lock().unwrap())
    }

    /// The writes since the last call.
    pub fn take_writes(&self) -> Vec<(String, Value)> {
        self.with(|daemon| daemon.requests.drain(..).filter(|(request, _)| !request.starts_with("GET")).collect())
    }
}

fn serve(mut stream: &UnixStream, behaviour: &Mutex<Behaviour>) -> Option<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let request = head.first()?.trim_end_matches(" HTTP/1.1");
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        reader.read_exact(&mut body).ok()?;
        let mut behaviour = behaviour.lock().unwrap();
        behaviour.requests.push((request.into(), serde_json::from_slice(&body).unwrap_or_default()));
        match behaviour.answer(request) {
            Reply::HangUp => return None,
            Reply::Silence => {}
            Reply::Json(status, body) => {
                let (body, version) = (body.to_string(), behaviour.api_version);
                let head = format!("HTTP/1.1 {status} -\r\nApi-Version: {version}\r\nContent-Length: {}", body.len());
                stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).ok()?;
            }
        }
    }
}

impl Behaviour {
    pub fn node(&mut self, hostname: &str) -> &mut Value {
        self.nodes.as_array_mut().unwrap().iter_mut().find(|node| node["Description"]["Hostname"] == hostname).unwrap()
    }

    fn answer(&mut self, request: &str) -> Reply {
        if let Some((_, reply)) = self.fault.as_ref().filter(|(target, _)| request.ends_with(target)) {
            return reply.clone();
        }
        let path: Vec<_> = request.split('?').next().unwrap().split('/').collect();
        let body = match path[..] {
            ["GET ", "_ping"] => json!("OK"),
            ["GET ", _, "swarm"] => json!({"ID": self.cluster_id, "JoinTokens": {"Manager": "SWMTKN-1-secret"}}),
            ["GET ", _, "info"] => json!({"Swarm": {"NodeID": self.node_id}}),
            ["GET ", _, "nodes"] => self.nodes.clone(),
            ["GET ", _, "nodes", id] => {
                self.nodes.as_array().unwrap().iter().find(|node| node["ID"] == id).unwrap().clone()
            }
            ["GET ", _, "services"] => self.services.clone(),
            ["GET ", _, "tasks"] => self.tasks.clone(),
            _ => return self.writes.pop().unwrap_or(Reply::Json(200, Value::Null)),
        };
        Reply::Json(200, body)
    }
}
