use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::*;

use super::Memory;
use crate::certs::certificate::{Certificate, Signature};
use crate::certs::config::KubeadmConfig;
use crate::certs::key::{Encoding, KeyAlgorithm, KeyFault, PrivateKey};
use crate::certs::kubeconfig::Kubeconfig;
use crate::certs::manifest::{Address, Manifest};
use crate::certs::pod::Component;
use crate::certs::san::San;
use crate::certs::{pem, scan};
use crate::support::duration::DAY;
use crate::support::seeded;

const CONFIG: &str = "kind: KubeletConfiguration\n---\nkind: InitConfiguration\nnodeRegistration: {name: cp7}\n---\n\
    kind: ClusterConfiguration\ncertificatesDir: '/srv/pki'\nencryptionAlgorithm: ECDSA-P384\n\
    certificateValidityPeriod: 240h0m0s\netcd:\n  external:\n    endpoints: [a]\n---\n";

#[test]
fn a_certificate_reads_the_same_however_it_was_saved() {
    let disk = Memory::with_pki();
    let [clean, key] =
        ["crt", "key"].map(|kind| String::from_utf8(disk.bytes(&format!("/k/pki/apiserver.{kind}"))).unwrap());
    let variants: [Vec<u8>; 9] = [
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        clean.replace('\n', " \n\n  ").into(),
        format!("\u{feff}{clean}").into(),
        format!("{key}{clean}").into(),
        clean.trim_end().into(),
        [b"subject=Z\xfcrich\n", clean.as_bytes()].concat(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        pem::blocks(&clean).next().unwrap().decode().unwrap(),
    ];
    for variant in variants {
        assert_eq!(Certificate::read(&variant).unwrap().pem(), clean);
    }
}

#[test]
fn a_key_is_found_after_its_curve_and_an_encrypted_one_is_named() {
    let key = super::key();
    let with_curve = pem::encode("EC PARAMETERS", b"curve") + key.pem();
    assert_eq!(PrivateKey::read(with_curve.as_bytes()).ok().unwrap().public, key.public);
    assert_eq!(
        PrivateKey::read(pem::encode("ENCRYPTED PRIVATE KEY", b"x").as_bytes()).err(),
        Some(KeyFault::Encrypted)
    );
}

#[test]
fn damage_anywhere_in_an_rsa_key_is_noticed() {
    let key = PrivateKey::generate(KeyAlgorithm::Rsa2048, Encoding::Traditional).unwrap();
    let sound = pem::blocks(key.pem()).next().unwrap().decode().unwrap();
    let read = |der: &[u8]| PrivateKey::read(pem::encode("RSA PRIVATE KEY", der).as_bytes()).map(|key| key.public);
    assert_eq!(read(&sound), Ok(key.public));
    for place in 0..sound.len() {
        let mut damaged = sound.clone();
        damaged[place] ^= 1;
        assert_eq!(read(&damaged), Err(KeyFault::Unusable), "byte {place}");
    }
}

#[test]
fn no_bit_of_a_certificate_changes_unnoticed() {
    let disk = Memory::with_pki();
    let [ca, leaf] = ["ca", "apiserver"].map(|name| disk.bytes(&format!("/k/pki/{name}.crt")));
    let (ca, sound) = (Certificate::read(&ca).unwrap(), ::pem::parse(leaf).unwrap().into_contents());
    let verifies = |der| Certificate::from_der(der).is_ok_and(|leaf| leaf.signature_by(&ca) != Signature::Wrong);
    assert!(verifies(sound.clone()));
    for bit in 0..sound.len() * 8 {
        let mut damaged = sound.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(!verifies(damaged), "bit {bit}");
    }
}

#[test]
fn a_field_of_another_class_is_damage_even_where_no_signature_is_checked() {
    let mut der = ::pem::parse(Memory::with_pki().bytes("/k/pki/ca.crt")).unwrap().into_contents();
    let validity = der.windows(4).position(|bytes| bytes == [0x30, 0x1e, 0x17, 0x0d]).unwrap();
    der[validity] |= 0x40;
    assert!(Certificate::from_der(der).is_err());
}

#[test]
fn a_configuration_is_found_among_other_documents() {
    let config = KubeadmConfig::parse(CONFIG.as_bytes()).unwrap();
    assert_eq!(config.certificates_dir.as_deref(), Some(Path::new("/srv/pki")));
    assert_eq!((config.algorithm, config.validity), (Some(KeyAlgorithm::EcdsaP384), Some(DAY * 10)));
    assert_eq!((config.external_etcd, config.node_name.as_deref()), (true, Some("cp7")));

    assert_eq!(KubeadmConfig::parse(b"kind: ClusterConfiguration").unwrap(), KubeadmConfig::default());
    let gated = KubeadmConfig::parse(b"kind: ClusterConfiguration\nfeatureGates: {PublicKeysECDSA: true}").unwrap();
    assert_eq!(gated.algorithm, Some(KeyAlgorithm::EcdsaP256));
    assert!(KubeadmConfig::parse(b"kind: Pod").is_err());
}

#[test]
fn an_error_never_quotes_the_file() {
    for text in ["users: SECRET", "SECRET", "users: *SECRET", "users: !SECRET [ \"SECRET", "users: [SECRET]"] {
        let error = Kubeconfig::parse(text.as_bytes()).err().unwrap();
        assert!(!error.message().contains("SECRET"), "{error}");
    }
}

#[test]
fn sans_are_told_apart_and_mistakes_are_refused() {
    let read = |text: &str| text.parse::<San>().map(|san| san.to_string()).ok();
    for (text, expected) in [
        ("*.example.com", "DNS:*.example.com"),
        ("10.0.0.1", "IP:10.0.0.1"),
        ("[fd00::1]", "IP:fd00::1"),
        ("ip:::1", "IP:::1"),
        ("spiffe://a/b", "URI:spiffe://a/b"),
        ("ops@example.com", "email:ops@example.com"),
    ] {
        assert_eq!(read(text).as_deref(), Some(expected));
    }
    for mistake in ["", "10.0.0.256", "a b", "host:6443", "IP:host", "a..b", "bücher.example"] {
        assert_eq!(read(mistake), None, "{mistake}");
    }
    assert_eq!("API.example".parse::<San>().unwrap(), "api.example".parse().unwrap());
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn pem_round_trips_among_any_text(before in "[^-]{0,40}", der in vec(any::<u8>(), 0..200), after in ".{0,40}") {
        let text = format!("{before}{}{after}", pem::encode("CERTIFICATE", &der));
        prop_assert_eq!(pem::blocks(&text).next().unwrap().decode().unwrap(), der);
    }

    #[test]
    fn a_san_and_an_address_read_back_what_they_print(text in "(DNS:|IP:|URI:|\\[)?[a-f0-9:./@*\\]é-]{0,12}") {
        if let Ok(san) = text.parse::<San>() {
            prop_assert_eq!(san.to_string().parse::<San>().unwrap(), san);
        }
        if let Ok(address) = Address::parse(&text, 1) {
            prop_assert_eq!(Address::parse(&address.to_string(), 2).unwrap(), address);
        }
    }
}

#[test]
fn no_reader_panics_on_a_mangled_file() {
    let disk = Memory::with_pki();
    let pod = b"metadata:\n  annotations: {a: b}\nspec:\n  containers: [{command: [x, --secure-port]}]\n".to_vec();
    let samples =
        [disk.bytes("/k/admin.conf"), disk.bytes("/k/pki/ca.crt"), disk.bytes("/k/pki/ca.key"), CONFIG.into(), pod];
    let insertion =
        prop::sample::select(vec!["", "-----", "-----BEGIN ", "é", "\n", ": ", "'", "&a ", "*a", "{", "|", "\0"]);
    proptest!(seeded(512), |(sample in 0..samples.len(), edits in vec((any::<prop::sample::Index>(), 0..20_usize, insertion), 1..4))| {
        let mut bytes = samples[sample].clone();
        for (place, cut, new) in edits {
            let start = place.index(bytes.len() + 1);
            bytes.splice(start..(start + cut).min(bytes.len()), new.bytes());
        }
        let _ = (KubeadmConfig::parse(&bytes), PrivateKey::read(&bytes), scan::examine(Path::new("a.crt"), &bytes));
        let _ = pem::replace(&bytes, |block| block.is_certificate(), "new");
        let _ = Manifest::parse(Component::Scheduler.into(), &bytes).map(|pod| (pod.health_check(), pod.restarted(super::now())));
        let mut disk = disk.clone();
        disk.put("/k/admin.conf", bytes);
        let _ = super::request("admin.conf").plan(&disk.tree(), &disk, super::now()).map(drop);
    });
}
