//! What must hold of editing a kubeconfig and of renewing a certificate, for any input.

use super::certificate::Certificate;
use super::issue::{Identity, Issuer, Lifetime};
use super::key::{Encoding, KeyAlgorithm, PrivateKey};
use super::kubeconfig::{Kubeconfig, Source};
use crate::support::duration::DAY;
use crate::support::timestamp::Timestamp;

/// An edit is refused, or gives a kubeconfig that holds the new value.
pub(crate) fn edit_kubeconfig(bytes: &[u8]) {
    let Ok(kubeconfig) = Kubeconfig::parse(bytes) else { return };
    let Ok(Some(Source::Embedded(old))) = kubeconfig.current_user().map(|user| user.certificate()) else { return };
    let Ok(edited) = kubeconfig.with(&[(old, b"renewed".into())]) else { return };
    let edited = Kubeconfig::parse(&edited).unwrap();
    let Some(Source::Embedded(new)) = edited.current_user().unwrap().certificate() else { panic!("the value is gone") };
    assert_eq!(new.decode().unwrap(), b"renewed");
}

/// A renewal is refused, or keeps the subject and the names.
pub(crate) fn reissue(bytes: &[u8]) {
    let Ok(old) = Certificate::read(bytes) else { return };
    let Ok(identity) = Identity::of(&old) else { return };
    let key = PrivateKey::generate(KeyAlgorithm::EcdsaP256, Encoding::Traditional).unwrap();
    let lifetime = Lifetime::from(Timestamp::from_unix(1_800_000_000), DAY);
    let _ = (old.is_ca(), old.public_key.algorithm(), identity.clone().request(&key));
    let Ok(ca) = identity.clone().self_sign(&key, lifetime) else { return };
    let Ok(new) = Issuer::new(&ca, &key).unwrap().issue(identity.clone(), &key.public, lifetime) else { return };
    assert_eq!(new.subject, old.subject);
    assert_eq!(new.extensions().unwrap().sans(), identity.extensions.sans());
}
