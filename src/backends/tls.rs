//! TLS for every client: which servers it trusts, and which certificate it presents.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustls::InconsistentKeys::KeyMismatch;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::crypto::aws_lc_rs::sign::any_supported_type;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use rustls_platform_verifier::BuilderVerifierExt;

use crate::support::files::{self, MIB};
use crate::{Error, Result};

const MAX_FILE: u64 = 4 * MIB;

/// Which server certificates a client accepts.
pub(crate) enum Trust {
    Roots(RootCertStore),
    /// Those that the operating system's CAs have signed.
    System,
    /// The traffic is encrypted, but the server is not identified.
    Any(Arc<CapturingVerifier>),
}

/// A client certificate and its key.
pub(crate) struct Identity(CertifiedKey);

pub(crate) fn client_config(trust: Trust, identity: Option<Identity>) -> Result<ClientConfig> {
    let failed = |cause: rustls::Error| Error::failed(format!("cannot set up TLS: {cause}")).caused_by(cause);
    let builder = ClientConfig::builder_with_provider(default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().map_err(failed)?;
    let builder = match trust {
        Trust::Roots(roots) => builder.with_root_certificates(roots),
        Trust::System => builder.with_platform_verifier().map_err(failed)?,
        Trust::Any(verifier) => builder.dangerous().with_custom_certificate_verifier(verifier),
    };
    Ok(match identity {
        Some(Identity(key)) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(key))),
        None => builder.with_no_client_auth(),
    })
}

impl Trust {
    pub(crate) fn any() -> Self {
        Self::Any(Arc::default())
    }

    pub(crate) fn ca_file(path: &Path) -> Result<Self> {
        Self::cas(certificates(&read(path)?)).map_err(|error| error.about(path.display()))
    }

    /// As in Go's clients, a certificate that cannot be used is skipped.
    pub(crate) fn cas(certificates: impl IntoIterator<Item = CertificateDer<'static>>) -> Result<Self> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates);
        if roots.is_empty() {
            Err(Error::failed("the CA certificate is missing or damaged"))
        } else {
            Ok(Self::Roots(roots))
        }
    }
}

impl Identity {
    pub(crate) fn from_files(certificate: &Path, key: &Path) -> Result<Self> {
        Self::from_pem(&read(certificate)?, &read(key)?)
            .map_err(|error| error.about(format_args!("cannot use {} with {}", certificate.display(), key.display())))
    }

    /// Takes a certificate of any X.509 version. rustls's own builder refuses version 1, which is what
    /// `openssl x509 -req` has long made for Kubernetes users, and which the servers accept.
    pub(crate) fn from_pem(certificate: &[u8], key: &[u8]) -> Result<Self> {
        let chain = certificates(certificate);
        if chain.is_empty() {
            return Err(Error::failed("the client certificate is missing or damaged"));
        }
        // The parser's error is dropped, since it may quote a line of the key.
        let key = PrivateKeyDer::from_pem_slice(key).ok().and_then(|key| any_supported_type(&key).ok());
        let key = key.ok_or_else(|| Error::failed("the client key is missing, damaged, encrypted or too weak"))?;
        let identity = CertifiedKey::new(chain, key);
        if identity.keys_match() == Err(KeyMismatch.into()) {
            return Err(Error::failed("the client key does not match its certificate"));
        }
        Ok(Self(identity))
    }
}

/// Empty if the PEM is damaged.
fn certificates(pem: &[u8]) -> Vec<CertificateDer<'static>> {
    CertificateDer::pem_slice_iter(pem).collect::<Result<_, _>>().unwrap_or_default()
}

fn read(path: &Path) -> Result<Vec<u8>> {
    files::read(path, MAX_FILE).map_err(|cause| Error::io("read", path, cause))
}

/// Accepts any server certificate, and keeps the first.
///
/// Handshake signatures are not checked either. One made with an unverified key proves nothing, and checking
/// it would turn away the old or weak certificates that a probe is there to find.
#[derive(Debug, Default)]
pub(crate) struct CapturingVerifier(OnceLock<Vec<u8>>);

impl CapturingVerifier {
    pub(crate) fn certificate(&self) -> Option<&[u8]> {
        self.0.get().map(Vec::as_slice)
    }
}

impl ServerCertVerifier for CapturingVerifier {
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

#[cfg(test)]
mod tests {
    use rcgen::{CertifiedKey, generate_simple_self_signed};

    use super::*;

    #[test]
    fn a_client_key_must_be_its_certificate_s_and_is_never_quoted() {
        let [own, other] = ["own", "other"].map(|name| generate_simple_self_signed([name.into()]).unwrap());
        let CertifiedKey { cert, signing_key } = own;
        let complaint = |key: &str| Identity::from_pem(cert.pem().as_bytes(), key.as_bytes()).err();
        assert_eq!(complaint(&signing_key.serialize_pem()), None);
        assert!(complaint(&other.signing_key.serialize_pem()).unwrap().message().contains("does not match"));
        let damaged = complaint("-----BEGIN s3cret\n").unwrap();
        assert!(damaged.message().contains("damaged") && !format!("{damaged:?}").contains("s3cret"));
    }
}
