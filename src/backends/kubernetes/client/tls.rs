//! TLS with a client certificate of any X.509 version. The library refuses version 1, which is what
//! `openssl x509 -req` has long made for Kubernetes users, and which the API server accepts.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hyper_rustls::{FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use kube::client::ConfigExt;
use kube::config::AuthInfo;
use rustls::InconsistentKeys::KeyMismatch;
use rustls::crypto::aws_lc_rs::sign::any_supported_type;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};

use crate::{Error, Result};

pub(super) fn connector(config: &kube::Config, tcp: HttpConnector) -> Result<HttpsConnector<HttpConnector>> {
    let mut anonymous = config.clone();
    let user = std::mem::take(&mut anonymous.auth_info);
    let mut tls =
        anonymous.rustls_client_config().map_err(|cause| Error::failed(format!("the CA cannot be used: {cause}")))?;
    if let Some(identity) = identity(&user)? {
        tls.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(identity));
    }
    let mut builder = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http();
    if let Some(name) = config.tls_server_name.clone().filter(|name| !name.is_empty()) {
        let name = name.try_into().map_err(|_| Error::failed("its tls-server-name is not a host's name"))?;
        builder = builder.with_server_name_resolver(FixedServerNameResolver::new(name));
    }
    Ok(builder.enable_http1().wrap_connector(tcp))
}

fn identity(user: &AuthInfo) -> Result<Option<CertifiedKey>> {
    if user.client_certificate_data.is_none() && user.client_key_data.is_none() {
        return Ok(None);
    }
    let pem = |field| {
        let text = secret(user, field).unwrap_or_default();
        STANDARD.decode(text.split_whitespace().collect::<String>()).unwrap_or_default()
    };
    let unusable = |what: &str| {
        Error::failed(format!("the client {what}")).with_hint("`daytwo certs check-expiration` checks kubeadm's own")
    };
    let chain = CertificateDer::pem_slice_iter(&pem("/client-certificate-data")).collect::<Result<Vec<_>, _>>();
    let chain =
        chain.ok().filter(|chain| !chain.is_empty()).ok_or_else(|| unusable("certificate is missing or damaged"))?;
    let key =
        PrivateKeyDer::from_pem_slice(&pem("/client-key-data")).ok().and_then(|key| any_supported_type(&key).ok());
    let identity = CertifiedKey::new(chain, key.ok_or_else(|| unusable("key is missing, damaged or too weak"))?);
    if identity.keys_match() == Err(KeyMismatch.into()) {
        return Err(unusable("key does not match its certificate"));
    }
    Ok(Some(identity))
}

/// A field of a kubeconfig's user, by JSON pointer. The library shows its secrets only to a serializer.
pub(super) fn secret(user: &AuthInfo, pointer: &str) -> Option<String> {
    Some(serde_json::to_value(user).ok()?.pointer(pointer)?.as_str()?.to_owned()).filter(|text| !text.is_empty())
}
