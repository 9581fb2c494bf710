//! What etcd's stored values say of the Kubernetes cluster that they belong to.

use prost::Message;

/// Its UID lasts as long as the cluster, where etcd's own ID changes at a restore.
pub(crate) const KUBE_SYSTEM: &str = "/registry/namespaces/kube-system";
pub(crate) const ROOT_CA: &str = "/registry/configmaps/kube-system/kube-root-ca.crt";

/// The API server's envelope around an object in protobuf.
#[derive(Message)]
struct Envelope {
    #[prost(message, tag = 2)]
    object: Option<Object>,
}

#[derive(Message, serde::Deserialize)]
struct Object {
    #[prost(message, tag = 1)]
    metadata: Option<Metadata>,
}

#[derive(Message, serde::Deserialize)]
struct Metadata {
    #[prost(string, tag = 5)]
    uid: String,
}

/// `None` for a value that is encrypted, or no object.
pub(crate) fn uid_in(value: &[u8]) -> Option<String> {
    let object: Object = match value.strip_prefix(b"k8s\0") {
        Some(envelope) => Envelope::decode(envelope).ok()?.object?,
        None => serde_json::from_slice(value).ok()?,
    };
    Some(object.metadata?.uid).filter(|uid| !uid.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uid_is_found_in_both_of_the_api_server_s_formats_unless_it_is_encrypted() {
        assert_eq!(uid_in(b"k8s\0\x0a\x00\x12\x07\x0a\x05\x2a\x03abc").unwrap(), "abc");
        assert_eq!(uid_in(br#"{"kind": "Namespace", "metadata": {"uid": "abc"}}"#).unwrap(), "abc");
        assert_eq!(uid_in(b"k8s:enc:aescbc:v1:key1:abc"), None);
    }
}
