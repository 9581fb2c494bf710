use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use x509_parser::certification_request::X509CertificationRequest;
use x509_parser::prelude::FromDer;

use super::{Memory, key, now, request};
use crate::certs::certificate::{Certificate, Signature};
use crate::certs::extensions::{AUTHORITY_KEY_ID, Extensions, SUBJECT_KEY_ID};
use crate::certs::issue::{Identity, Lifetime};
use crate::certs::key::{Encoding, KeyAlgorithm, PrivateKey};
use crate::certs::layout::Ca;
use crate::certs::name::Name;
use crate::certs::{der, pem};
use crate::support::duration::DAY;
use crate::support::seeded;

const LEAF: &str = "/k/pki/apiserver.crt";

/// Repeated attributes, several in one RDN, unsorted, and of every string type.
fn subjects() -> impl Strategy<Value = Name> {
    let attribute = (3..13_u64, prop::sample::select(vec![0x0c_u8, 0x13, 0x14, 0x16, 0x1e]), "[ -~]{0,40}");
    let attribute = attribute.prop_map(|(kind, tag, text)| {
        der::sequence([der::oid(&[2, 5, 4, kind]), [&[tag, text.len() as u8], text.as_bytes()].concat()])
    });
    let rdn = vec(attribute, 1..4).prop_map(|attributes| [&[0x31], &der::sequence(attributes)[1..]].concat());
    vec(rdn, 0..6).prop_map(|rdns| Name::from_der(&der::sequence(rdns)))
}

fn extensions() -> impl Strategy<Value = Extensions> {
    let id = prop_oneof![
        (0..u64::MAX).prop_map(|arc| vec![1, 3, 6, 1, 4, 1, 99_999, arc]),
        prop::sample::select(vec![15, 17, 19, 31, 37]).prop_map(|arc| vec![2, 5, 29, arc]),
    ];
    btree_map(id, (any::<bool>(), vec(any::<u8>(), 0..300)), 0..8).prop_map(|all| {
        let mut extensions = Extensions::default();
        all.into_iter().for_each(|(id, (critical, value))| extensions.set(&id, critical, value));
        extensions
    })
}

fn with_leaf(disk: &Memory, identity: Identity) -> Memory {
    let (tree, key, mut disk) = (disk.tree(), key(), disk.clone());
    let issuer = tree.authority(Ca::Kubernetes).ok().unwrap().issuer(Ca::Kubernetes, now()).unwrap();
    disk.put(LEAF, issuer.issue(identity, &key.public, Lifetime::from(now(), DAY)).unwrap().pem());
    disk.put("/k/pki/apiserver.key", key.pem());
    disk
}

#[test]
fn any_subject_and_extensions_survive_renewal_byte_for_byte() {
    let pki = Memory::with_pki();
    let ca = Certificate::read(&pki.bytes("/k/pki/ca.crt")).unwrap();
    proptest!(seeded(64), |(subject in subjects(), extensions in extensions())| {
        let identity = Identity { subject, extensions };
        let mut disk = with_leaf(&pki, identity.clone());
        let old = Certificate::read(&disk.bytes(LEAF)).unwrap();
        disk.renew(&request("apiserver"), now());
        let new = Certificate::read(&disk.bytes(LEAF)).unwrap();
        prop_assert_eq!(Identity::of(&new).unwrap(), identity);
        prop_assert_eq!(new.signature_by(&ca), Signature::Good);
        prop_assert_ne!(&new.public_key, &old.public_key);
        prop_assert_ne!(new.serial(), old.serial());
    });
}

#[test]
fn a_request_is_signed_and_carries_any_subject() {
    proptest!(seeded(32), |(subject in subjects())| {
        let text = Identity { subject: subject.clone(), extensions: Extensions::default() }.request(&key()).unwrap();
        let bytes = pem::blocks(&text).next().unwrap().decode().unwrap();
        let (_, parsed) = X509CertificationRequest::from_der(&bytes).unwrap();
        prop_assert_eq!(parsed.certification_request_info.subject.as_raw(), subject.der());
        prop_assert!(parsed.verify_signature().is_ok());
    });
}

#[test]
fn key_identifiers_follow_the_new_key_and_the_new_ca() {
    let mut extensions = Extensions::for_leaf(&[], &[]);
    extensions.set(SUBJECT_KEY_ID, false, der::octets(b"old"));
    let mut disk = with_leaf(&Memory::with_pki(), Identity { subject: Name::new("a", None), extensions });
    let other = Memory::with_pki();
    ["/k/pki/ca.crt", "/k/pki/ca.key"].into_iter().for_each(|path| disk.put(path, other.bytes(path)));
    let mut renewal = request("apiserver");
    renewal.allow_new_ca = true;
    disk.renew(&renewal, now());

    let [new, ca] = [LEAF, "/k/pki/ca.crt"].map(|path| Certificate::read(&disk.bytes(path)).unwrap());
    let extensions = new.extensions().unwrap();
    assert_eq!(extensions.value(SUBJECT_KEY_ID).unwrap(), der::octets(&new.public_key.identifier()));
    assert_eq!(
        extensions.value(AUTHORITY_KEY_ID).unwrap(),
        der::sequence([der::implicit(0, &ca.public_key.identifier())])
    );
}

#[test]
fn dates_past_2049_are_written_and_read_back() {
    let lifetime = Lifetime::from(now(), DAY * 365 * 100);
    let identity = Identity { subject: Name::new("a", None), extensions: Extensions::default() };
    let certificate = identity.self_sign(&key(), lifetime).unwrap();
    assert_eq!((certificate.not_before, certificate.not_after), (lifetime.start, lifetime.end));
}

#[test]
fn every_algorithm_round_trips_in_both_encodings() {
    for algorithm in KeyAlgorithm::ALL {
        for encoding in [Encoding::Traditional, Encoding::Pkcs8] {
            let made = PrivateKey::generate(algorithm, encoding).unwrap();
            let read = PrivateKey::read(made.pem().as_bytes()).unwrap();
            assert_eq!((read.public.algorithm(), read.encoding, &read.public), (Ok(algorithm), encoding, &made.public));
        }
    }
}

#[test]
fn a_corrupted_certificate_never_panics_a_renewal() {
    let pki = Memory::with_pki();
    let sound = pem::blocks(&pem::text(&pki.bytes(LEAF))).next().unwrap().decode().unwrap();
    proptest!(seeded(128), |(flips in vec((0..sound.len(), any::<u8>()), 1..4))| {
        let (mut bytes, mut disk, mut renewal) = (sound.clone(), pki.clone(), request("apiserver"));
        flips.into_iter().for_each(|(place, byte)| bytes[place] = byte);
        disk.put(LEAF, bytes);
        (renewal.allow_new_ca, renewal.add_sans) = (true, vec!["new.example".parse().unwrap()]);
        for job in renewal.plan(&disk.tree(), &disk, now()).map(|plan| plan.jobs).unwrap_or_default() {
            prop_assert!(job.run(&disk).is_ok());
        }
    });
}
