//! TLS as Docker's client does it: only the given CA is trusted, or on request any certificate.

use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};

use crate::nodes::connection::swarm::{ClientCertificate, Tls};
use crate::support::files::{self, MIB};
use crate::{Error, Result};

pub(super) fn client_config(tls: &Tls) -> Result<Arc<ClientConfig>> {
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let algorithms = provider.signature_verification_algorithms;
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|cause| Error::failed(format!("cannot set up TLS: {cause}")))?;
    let builder = match &tls.ca {
        Some(ca) => {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(certificates(ca)?);
            builder.with_root_certificates(roots)
        }
        None => builder.dangerous().with_custom_certificate_verifier(Arc::new(AnyCertificate(algorithms))),
    };
    let Some(ClientCertificate { certificate, key }) = &tls.client else {
        return Ok(Arc::new(builder.with_no_client_auth()));
    };
    // The parser's own error may quote a line of the key.
    let secret = PrivateKeyDer::from_pem_slice(&read(key)?)
        .map_err(|_| Error::failed(format!("{} holds no unencrypted PEM private key", key.display())))?;
    builder
        .with_client_auth_cert(certificates(certificate)?, secret)
        .map(Arc::new)
        .map_err(|cause| Error::failed(format!("cannot use {} with {}: {cause}", certificate.display(), key.display())))
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let certificates: Option<Vec<_>> = CertificateDer::pem_slice_iter(&read(path)?).map(Result::ok).collect();
    certificates
        .filter(|all| !all.is_empty())
        .ok_or_else(|| Error::failed(format!("{} holds no PEM certificate", path.display())))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    files::read(path, MIB).map_err(|cause| Error::io("read", path, cause))
}

/// Docker's `--tls` without `--tlsverify`: the traffic is encrypted, but the daemon is not identified.
#[derive(Debug)]
struct AnyCertificate(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
