//! A stand-in for the kubelet and one static pod, for the failures that a real one will not produce on demand.

use std::fs;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use rcgen::KeyPair;
use rustls::pki_types::PrivateKeyDer;
use rustls::server::Acceptor;
use rustls::{ServerConfig, StreamOwned};

use super::pki::{Pki, params};

pub const LOOPBACK: &str = "apiserver-loopback-client";

pub struct StaticPod {
    pub address: SocketAddr,
    state: Arc<Mutex<State>>,
    server: Option<JoinHandle<()>>,
}

pub struct State {
    /// Whether a change to the manifest restarts it.
    pub kubelet_runs: bool,
    pub healthy: bool,
    pub restarts: u32,
    /// A certificate and key that it takes up after one more answer.
    pub serves_next: Option<(String, String)>,
    identity: (String, String),
    /// What an API server serves under the name [`LOOPBACK`].
    loopback: Option<(String, String)>,
    stopping: bool,
}

impl StaticPod {
    pub fn start(pki: &Pki, component: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let mut seen = format!(
            "kind: Pod\nmetadata:\n  name: {component}\nspec:\n  containers:\n  - command:\n    - {component}\n    \
             - --secure-port={}\n    - --listen-client-urls=https://{address}\n",
            address.port()
        );
        let manifest = pki.write(&format!("k/manifests/{component}.yaml"), &seen);
        let state = State {
            kubelet_runs: true,
            healthy: true,
            restarts: 0,
            serves_next: None,
            identity: self_signed("localhost", 365),
            loopback: None,
            stopping: false,
        };
        let state = Arc::new(Mutex::new(state));
        let shared = state.clone();
        let server = std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let mut state = shared.lock().unwrap();
                if state.stopping {
                    return;
                }
                let current = fs::read_to_string(&manifest).unwrap();
                if state.kubelet_runs && current != seen {
                    seen = current;
                    state.restart();
                }
                state.answer(socket);
                if let Some(next) = state.serves_next.take() {
                    state.serve(next);
                }
            }
        });
        Self { address, state, server: Some(server) }
    }

    pub fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

impl Drop for StaticPod {
    fn drop(&mut self) {
        self.state.lock().into_iter().for_each(|mut state| state.stopping = true);
        let _ = (TcpStream::connect(self.address), self.server.take().map(JoinHandle::join));
    }
}

impl State {
    pub fn restart(&mut self) {
        self.restarts += 1;
        self.identity = self_signed("localhost", 365);
        if self.loopback.is_some() {
            self.make_loopback(365);
        }
    }

    pub fn make_loopback(&mut self, days: i64) {
        self.loopback = Some(self_signed(LOOPBACK, days));
    }

    pub fn serve(&mut self, certificate_and_key: (String, String)) {
        self.identity = certificate_and_key;
    }

    fn answer(&self, mut socket: TcpStream) {
        let mut acceptor = Acceptor::default();
        let hello = loop {
            match acceptor.accept() {
                Ok(Some(hello)) => break hello,
                Ok(None) if acceptor.read_tls(&mut socket).is_ok_and(|read| read > 0) => {}
                _ => return,
            }
        };
        let loopback = self.loopback.as_ref().filter(|_| hello.client_hello().server_name() == Some(LOOPBACK));
        let (certificate, key) = loopback.unwrap_or(&self.identity);
        let [certificate, key] = [certificate, key].map(|text| pem::parse(text).unwrap().into_contents());
        let config = ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![certificate.into()], PrivateKeyDer::try_from(key).unwrap())
            .unwrap();
        let mut stream = StreamOwned::new(hello.into_connection(config.into()).unwrap(), socket);
        if stream.read(&mut [0; 512]).is_ok() {
            let _ =
                stream.write_all(if self.healthy { b"HTTP/1.0 200 OK\r\n\r\n" } else { b"HTTP/1.0 500 No\r\n\r\n" });
        }
    }
}

fn self_signed(name: &str, days: i64) -> (String, String) {
    let (mut params, key) = (params(name, days), KeyPair::generate().unwrap());
    params.subject_alt_names = vec![rcgen::SanType::DnsName(name.try_into().unwrap())];
    (params.self_signed(&key).unwrap().pem(), key.serialize_pem())
}
