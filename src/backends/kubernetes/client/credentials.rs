//! An HTTP client that presents a kubeconfig's credentials, and trusts its CA.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use kube::config::AuthInfo;

use crate::backends::http::Http;
use crate::backends::proxy::Proxy;
use crate::backends::tls::{self, Identity, Trust};
use crate::certs::certificate::Certificate;
use crate::certs::pem::decode_base64;
use crate::support::url::escape;
use crate::{Error, Result};

pub(super) fn client_for(config: &kube::Config) -> Result<Http> {
    let trust = match &config.root_cert {
        _ if config.accept_invalid_certs => Trust::any(),
        Some(cas) => Trust::cas(cas.iter().cloned().map(Into::into))?,
        None => Trust::System,
    };
    let server_name = config.tls_server_name.clone().filter(|name| !name.is_empty()).map(TryInto::try_into);
    let server_name = server_name.transpose().map_err(|_| Error::failed("tls-server-name is not a hostname"))?;
    let mut headers = impersonation(&config.auth_info)?;
    headers.extend(authorization(&config.auth_info)?.map(|value| (AUTHORIZATION, value)));
    let tls = tls::client_config(trust, identity(&config.auth_info)?)?;
    let proxy = config.proxy_url.as_ref().map(|url| Proxy::parse(&url.to_string())).transpose()?;
    Ok(Http::through(proxy, tls, server_name).with_headers(headers))
}

/// `None` for one that a plugin gave, which is short-lived on purpose.
pub(super) fn lasting_certificate(user: &AuthInfo) -> Option<Certificate> {
    let data = user.client_certificate_data.as_ref().filter(|_| user.exec.is_none())?;
    Certificate::read(&decode_base64(data)?).ok()
}

fn identity(user: &AuthInfo) -> Result<Option<Identity>> {
    if user.client_certificate_data.is_none() && user.client_key_data.is_none() {
        return Ok(None);
    }
    let pem = |field| secret(user, field).and_then(|text| decode_base64(&text)).unwrap_or_default();
    Identity::from_pem(&pem("/client-certificate-data"), &pem("/client-key-data"))
        .map(Some)
        .map_err(|error| error.with_hint("`daytwo certs check-expiration` checks the kubeconfigs that kubeadm made"))
}

fn authorization(user: &AuthInfo) -> Result<Option<HeaderValue>> {
    let field = |pointer| secret(user, pointer);
    let bearer = field("/token").or(field("/auth-provider/config/id-token")).map(|it| format!("Bearer {}", it.trim()));
    let basic =
        || Some(format!("Basic {}", STANDARD.encode(format!("{}:{}", field("/username")?, field("/password")?))));
    let Some(text) = bearer.or_else(basic) else { return Ok(None) };
    let value = text.parse().map_err(|_| Error::failed("the token holds characters that are not allowed"))?;
    Ok(Some(value))
}

/// The headers for the user's `as`, `as-uid`, `as-groups` and `as-user-extra`.
fn impersonation(user: &AuthInfo) -> Result<HeaderMap> {
    let mut fields: Vec<(String, &String)> = Vec::new();
    fields.extend(user.impersonate.iter().map(|name| ("user".into(), name)));
    fields.extend(user.impersonate_uid.iter().map(|uid| ("uid".into(), uid)));
    fields.extend(user.impersonate_groups.iter().flatten().map(|group| ("group".into(), group)));
    for (key, values) in user.impersonate_user_extra.iter().flatten() {
        fields.extend(values.iter().map(|value| (format!("extra-{}", escape(key)), value)));
    }
    let header = |(field, value): (String, &String)| {
        let header = HeaderName::try_from(format!("impersonate-{field}")).ok().zip(HeaderValue::from_str(value).ok());
        header.ok_or_else(|| Error::failed(format!("the {field} to impersonate holds characters that are not allowed")))
    };
    fields.into_iter().map(header).collect()
}

/// A field of a kubeconfig's user, by JSON pointer. The library shows its secrets only to a serializer.
fn secret(user: &AuthInfo, pointer: &str) -> Option<String> {
    Some(serde_json::to_value(user).ok()?.pointer(pointer)?.as_str()?.to_owned()).filter(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_field_of_an_impersonation_becomes_a_header() {
        let user = json!({"as": "ann", "as-uid": "7", "as-groups": ["a", "b"], "as-user-extra": {"x.io/scope": ["c"]}});
        let headers = impersonation(&serde_json::from_value(user).unwrap()).unwrap();
        let lines: Vec<_> =
            headers.iter().map(|(name, value)| format!("{name}: {}", value.to_str().unwrap())).collect();
        let expected = ["user: ann", "uid: 7", "group: a", "group: b", "extra-x.io%2fscope: c"];
        assert_eq!(lines, expected.map(|line| format!("impersonate-{line}")));
    }
}
