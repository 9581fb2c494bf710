//! One random thing done to one part of a healthy tree.

use std::fs;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use rcgen::{CustomExtension, ExtendedKeyUsagePurpose, Issuer, KeyPair, SanType};
use time::{Duration, OffsetDateTime};

use super::pki::{Pki, authority, inspect, server};

/// A certificate, key or CA, each named by the leaf that needs it.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    Certificate(&'static str),
    Key(&'static str),
    /// What its peers trust.
    Ca(&'static str),
    /// What a kubeconfig trusts.
    CaData(&'static str),
}

#[derive(Clone, Debug)]
pub enum Damage {
    Removed,
    CutAt(Index),
    ByteOverwritten(Index, u8),
    BitFlipped(Index, u8),
    SavedAsDer,
    SavedAsUtf16,
    SavedWithByteOrderMark,
    SavedWithLineEnds(&'static str),
    FromAnotherCluster,
    IssuedAgain(Flaw),
}

#[derive(Clone, Copy, Debug)]
pub enum Flaw {
    None,
    Expired,
    NotYetValid,
    OnlyForSigningCode,
    NoSan,
    AnotherSan,
    UnknownCriticalExtension,
}

/// The same cases on every run.
pub fn runner(cases: u32) -> TestRunner {
    let config = Config { cases, failure_persistence: None, max_shrink_iters: 0, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::default()))
}

pub fn damages() -> impl Strategy<Value = Damage> {
    use {Damage::*, Flaw::*};
    let plain = [Removed, SavedAsDer, SavedAsUtf16, SavedWithByteOrderMark, FromAnotherCluster];
    let flaws = [None, Expired, NotYetValid, OnlyForSigningCode, NoSan, AnotherSan, UnknownCriticalExtension];
    prop_oneof![
        4 => select(plain.to_vec()),
        1 => select(vec!["\r\n", "\r", " \n", "\n\n"]).prop_map(SavedWithLineEnds),
        1 => any::<Index>().prop_map(CutAt),
        2 => any::<(Index, u8)>().prop_map(|(place, byte)| ByteOverwritten(place, byte)),
        3 => (any::<Index>(), 0..8u8).prop_map(|(place, bit)| BitFlipped(place, bit)),
        5 => select(flaws.to_vec()).prop_map(IssuedAgain),
    ]
}

impl Part {
    pub fn of(leaf: &'static str) -> Vec<Self> {
        let ca_data = leaf.ends_with(".conf").then_some(Self::CaData(leaf));
        [Self::Certificate(leaf), Self::Key(leaf), Self::Ca(leaf)].into_iter().chain(ca_data).collect()
    }

    /// `None` when it is gone.
    pub fn read(self, pki: &Pki) -> Option<Vec<u8>> {
        let (file, field) = self.place();
        let Some(field) = field else { return fs::read(pki.path(&file)).ok() };
        let text = pki.read(&file);
        STANDARD.decode(text.lines().find_map(|line| line.trim().strip_prefix(field)?.strip_prefix(": "))?).ok()
    }

    fn write(self, pki: &Pki, bytes: Option<Vec<u8>>) {
        match (self.place(), bytes) {
            ((file, None), Some(bytes)) => drop(pki.write(&file, bytes)),
            ((file, None), None) => fs::remove_file(pki.path(&file)).unwrap(),
            ((file, Some(field)), Some(bytes)) => {
                pki.rewrite(&file, field, &format!("{field}: {}", STANDARD.encode(bytes)))
            }
            ((file, Some(field)), None) => pki.rewrite(&file, field, ""),
        }
    }

    /// Its file, and in a kubeconfig its field.
    fn place(self) -> (String, Option<&'static str>) {
        let (leaf, field, extension) = match self {
            Self::Certificate(leaf) => (leaf, "client-certificate-data", "crt"),
            Self::Key(leaf) => (leaf, "client-key-data", "key"),
            Self::CaData(leaf) => (leaf, "certificate-authority-data", ""),
            Self::Ca(leaf) => return (format!("k/pki/{}.crt", ca_of(leaf).0), None),
        };
        match leaf.strip_prefix("etcd-") {
            _ if leaf.ends_with(".conf") => (format!("k/{leaf}"), Some(field)),
            Some(stem) => (format!("k/pki/etcd/{stem}.{extension}"), None),
            None => (format!("k/pki/{leaf}.{extension}"), None),
        }
    }
}

impl Damage {
    pub fn apply(&self, pki: &Pki, part: Part, another_cluster: &Pki) {
        let mut bytes = part.read(pki).unwrap();
        let (text, block) = (String::from_utf8(bytes.clone()).unwrap(), pem::parse(&bytes).unwrap());
        let mut der = block.contents().to_vec();
        match self {
            Self::Removed => return part.write(pki, None),
            Self::CutAt(place) => bytes.truncate(place.index(bytes.len())),
            Self::ByteOverwritten(place, byte) => *place.get_mut(&mut bytes) = *byte,
            Self::BitFlipped(place, bit) => {
                *place.get_mut(&mut der) ^= 1 << bit;
                bytes = pem::encode(&pem::Pem::new(block.tag(), der)).into();
            }
            Self::SavedAsDer => bytes = der,
            Self::SavedAsUtf16 => bytes = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::SavedWithByteOrderMark => bytes = format!("\u{feff}{text}").into(),
            Self::SavedWithLineEnds(end) => bytes = text.replace('\n', end).into(),
            Self::FromAnotherCluster => bytes = part.read(another_cluster).unwrap(),
            Self::IssuedAgain(flaw) => return issue_again(pki, part, *flaw),
        }
        part.write(pki, Some(bytes));
    }
}

fn issue_again(pki: &Pki, part: Part, flaw: Flaw) {
    let (Part::Certificate(leaf) | Part::Key(leaf) | Part::Ca(leaf) | Part::CaData(leaf)) = part;
    let (stem, ca_name) = ca_of(leaf);
    let ca_key = ca_key(pki, stem);
    let is_ca = matches!(part, Part::Ca(_) | Part::CaData(_));
    let user = |parsed: &x509_parser::certificate::X509Certificate<'_>| {
        parsed.subject().iter_common_name().next().unwrap().as_str().unwrap().to_owned()
    };
    let mut params = if is_ca { authority(ca_name) } else { server(&inspect(&pki.pair(leaf).0, user), 300) };
    match flaw {
        Flaw::None => {}
        Flaw::Expired => params.not_after = OffsetDateTime::now_utc() - Duration::days(1),
        Flaw::NotYetValid => params.not_before = OffsetDateTime::now_utc() + Duration::days(1),
        Flaw::OnlyForSigningCode => params.extended_key_usages = vec![ExtendedKeyUsagePurpose::CodeSigning],
        Flaw::NoSan => params.subject_alt_names.clear(),
        Flaw::AnotherSan => params.subject_alt_names = vec![SanType::IpAddress([192, 0, 2, 99].into())],
        Flaw::UnknownCriticalExtension => {
            params.custom_extensions = vec![CustomExtension::from_oid_content(&[2, 999, 1], vec![5, 0])];
            params.custom_extensions[0].set_criticality(true);
        }
    }
    if is_ca {
        return part.write(pki, Some(params.self_signed(&ca_key).unwrap().pem().into()));
    }
    let key = KeyPair::generate().unwrap();
    let certificate = params.signed_by(&key, &Issuer::new(authority(ca_name), ca_key)).unwrap();
    Part::Certificate(leaf).write(pki, Some(certificate.pem().into()));
    Part::Key(leaf).write(pki, Some(key.serialize_pem().into()));
}

fn ca_key(pki: &Pki, stem: &str) -> KeyPair {
    KeyPair::from_pem(&pki.read(&format!("k/pki/{stem}.key"))).unwrap()
}

/// The stem of its files, and its common name.
fn ca_of(leaf: &str) -> (&'static str, &'static str) {
    match leaf {
        "front-proxy-client" => ("front-proxy-ca", "front-proxy-ca"),
        _ if leaf.contains("etcd") => ("etcd/ca", "etcd-ca"),
        _ => ("ca", "kubernetes"),
    }
}
