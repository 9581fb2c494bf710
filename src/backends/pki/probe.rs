//! Asks a local server what certificate it presents, and whether it is well.
//!
//! Nothing secret is sent and the server is not trusted: its certificate is the very thing being looked at.

use std::io::{self, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, ClientConnection, DigitallySignedStruct, SignatureScheme, StreamOwned};

use crate::certs::certificate::Certificate;
use crate::certs::manifest::{Address, HealthCheck};
use crate::{Error, Result};

/// For one whole exchange.
const PATIENCE: Duration = Duration::from_secs(2);

pub(crate) fn served_certificate(address: &Address) -> Result<Certificate> {
    let witness = Arc::new(Witness::default());
    let shaken = secure(address, witness.clone()).and_then(|mut tls| tls.conn.complete_io(&mut tls.sock));
    // etcd ends the handshake when we have no certificate to show, but it has shown its own by then.
    match witness.0.get() {
        Some(der) => Certificate::from_der(der.clone()),
        None => Err(Error::failed(shaken.err().map_or("it showed no certificate".into(), |cause| cause.to_string()))),
    }
}

pub(super) fn check_health(check: &HealthCheck) -> Result<()> {
    let request = format!("GET {} HTTP/1.0\r\nHost: {}\r\n\r\n", check.path, check.address);
    let status = if check.tls {
        secure(&check.address, Arc::default()).and_then(|stream| status_of(stream, &request))
    } else {
        Socket::connect(&check.address).and_then(|stream| status_of(stream, &request))
    };
    match status.as_deref() {
        // An API server that bars anonymous requests can say no more than that it is serving.
        Ok("200" | "401") => Ok(()),
        Ok(status) => Err(Error::failed(format!("{}{} answers {status}", check.address, check.path))),
        Err(cause) => Err(Error::failed(format!("{}: {cause}", check.address))),
    }
}

fn status_of(mut stream: impl Read + Write, request: &str) -> io::Result<String> {
    stream.write_all(request.as_bytes())?;
    let mut opening = [0; "HTTP/1.0 200".len()];
    stream.read_exact(&mut opening)?;
    Ok(String::from_utf8_lossy(&opening).split(' ').nth(1).unwrap_or("no HTTP").into())
}

fn secure(address: &Address, witness: Arc<Witness>) -> io::Result<StreamOwned<ClientConnection, Socket>> {
    let socket = Socket::connect(address)?;
    let config = ClientConfig::builder_with_provider(default_provider().into())
        .with_safe_default_protocol_versions()
        .map_err(io::Error::other)?
        .dangerous()
        .with_custom_certificate_verifier(witness)
        .with_no_client_auth();
    // An address sends no server name, so the answer is the server's default certificate.
    let name = ServerName::from(socket.stream.peer_addr()?.ip());
    Ok(StreamOwned::new(ClientConnection::new(config.into(), name).map_err(io::Error::other)?, socket))
}

/// A connection with one deadline for all of its reads.
struct Socket {
    stream: TcpStream,
    deadline: Instant,
}

impl Socket {
    fn connect(address: &Address) -> io::Result<Self> {
        let deadline = Instant::now() + PATIENCE;
        let mut stream = Err(io::Error::other("the name has no address"));
        for candidate in (address.host.as_str(), address.port).to_socket_addrs()? {
            stream = stream.or_else(|_| TcpStream::connect_timeout(&candidate, PATIENCE));
        }
        Ok(Self { stream: stream?, deadline })
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let silent = || io::Error::new(io::ErrorKind::TimedOut, "it did not answer in time");
        let left = self.deadline.checked_duration_since(Instant::now()).ok_or_else(silent)?;
        self.stream.set_read_timeout(Some(left))?;
        self.stream
            .read(buffer)
            .map_err(|cause| if cause.kind() == io::ErrorKind::WouldBlock { silent() } else { cause })
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

/// Notes the server's certificate, and accepts it.
#[derive(Debug, Default)]
struct Witness(OnceLock<Vec<u8>>);

impl ServerCertVerifier for Witness {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        _intermediates: &[CertificateDer<'_>],
        _name: &ServerName<'_>,
        _ocsp: &[u8],
        _now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        self.0.get_or_init(|| leaf.to_vec());
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _message: &[u8],
        _leaf: &CertificateDer<'_>,
        _signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        _message: &[u8],
        _leaf: &CertificateDer<'_>,
        _signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        default_provider().signature_verification_algorithms.supported_schemes()
    }
}
