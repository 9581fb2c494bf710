//! A certificate's extensions. Each keeps its bytes until it is set.

use super::der;
use super::key::PublicKey;
use super::san::San;

pub(super) const SUBJECT_KEY_ID: &[u64] = &[2, 5, 29, 14];
const KEY_USAGE: &[u64] = &[2, 5, 29, 15];
const ALTERNATIVE_NAMES: &[u64] = &[2, 5, 29, 17];
const BASIC_CONSTRAINTS: &[u64] = &[2, 5, 29, 19];
pub(super) const AUTHORITY_KEY_ID: &[u64] = &[2, 5, 29, 35];
const EXTENDED_KEY_USAGE: &[u64] = &[2, 5, 29, 37];
/// What a CA says of itself: its other names, revocation lists, policies, address and transparency proofs.
const OF_THE_ISSUER: [&[u64]; 5] = [
    &[2, 5, 29, 18],
    &[2, 5, 29, 31],
    &[2, 5, 29, 32],
    &[1, 3, 6, 1, 5, 5, 7, 1, 1],
    &[1, 3, 6, 1, 4, 1, 11129, 2, 4, 2],
];
/// In the order of their bits.
const KEY_USAGES: [&str; 8] = [
    "digitalSignature",
    "nonRepudiation",
    "keyEncipherment",
    "dataEncipherment",
    "keyAgreement",
    "keyCertSign",
    "cRLSign",
    "encipherOnly",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Server = 1,
    Client = 2,
}

impl Purpose {
    fn der(self) -> Vec<u8> {
        der::oid(&[1, 3, 6, 1, 5, 5, 7, 3, self as u64])
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Extensions(Vec<Extension>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Extension {
    der: Vec<u8>,
    id: Vec<u8>,
    critical: bool,
    value: Vec<u8>,
}

impl Extensions {
    /// Those of kubeadm's CAs.
    pub(super) fn for_ca(key: &PublicKey) -> Self {
        let mut extensions = Self::default();
        extensions.set(KEY_USAGE, true, der::bits(&[0b1010_0100], 6));
        extensions.set(BASIC_CONSTRAINTS, true, der::sequence([der::TRUE]));
        extensions.set(SUBJECT_KEY_ID, false, der::octets(&key.identifier()));
        extensions
    }

    /// Those of kubeadm's leaves. The authority's key identifier is filled in at signing.
    pub(super) fn for_leaf(purposes: &[Purpose], sans: &[San]) -> Self {
        let mut extensions = Self::default();
        extensions.set(KEY_USAGE, true, der::bits(&[0b1010_0000], 3));
        extensions.set(EXTENDED_KEY_USAGE, false, der::sequence(purposes.iter().map(|purpose| purpose.der())));
        extensions.set(BASIC_CONSTRAINTS, true, der::sequence::<&[u8]>([]));
        extensions.set(AUTHORITY_KEY_ID, false, der::sequence::<&[u8]>([]));
        extensions.set_sans(sans);
        extensions
    }

    pub(super) fn from_der(sequence: &[u8]) -> Option<Self> {
        let read = |der: Vec<u8>| {
            let fields = der::children(&der)?;
            let critical = fields.get(1)? == der::TRUE;
            Some(Extension { id: fields.first()?.clone(), critical, value: der::contents(fields.last()?)?, der })
        };
        der::children(sequence)?.into_iter().map(read).collect::<Option<_>>().map(Self)
    }

    /// `None` when there are none, since X.509 forbids an empty list.
    pub(super) fn der(&self) -> Option<Vec<u8>> {
        (!self.0.is_empty()).then(|| der::sequence(self.0.iter().map(|extension| &extension.der)))
    }

    pub(super) fn is_ca(&self) -> bool {
        self.list(BASIC_CONSTRAINTS).first().is_some_and(|flag| flag == der::TRUE)
    }

    pub(crate) fn sans(&self) -> Vec<San> {
        self.list(ALTERNATIVE_NAMES).into_iter().map(San::from_der).collect()
    }

    pub(super) fn set_sans(&mut self, sans: &[San]) {
        if sans.is_empty() {
            self.remove(ALTERNATIVE_NAMES);
        } else {
            self.set(ALTERNATIVE_NAMES, false, der::sequence(sans.iter().map(San::der)));
        }
    }

    /// The key usages and the extended ones, by name.
    pub(super) fn usages(&self) -> Vec<String> {
        let bits = self.value(KEY_USAGE).and_then(der::contents).and_then(|bits| bits.get(1).copied()).unwrap_or(0);
        let basic = KEY_USAGES.into_iter().enumerate().filter(|(bit, _)| bits & (0x80 >> bit) != 0);
        let extended = self.list(EXTENDED_KEY_USAGE).into_iter().map(|id| match id {
            id if id == Purpose::Server.der() => "serverAuth".into(),
            id if id == Purpose::Client.der() => "clientAuth".into(),
            id => yasna::parse_ber(&id, |reader| reader.read_oid()).map(|id| id.to_string()).unwrap_or_default(),
        });
        basic.map(|(_, name)| name.to_owned()).chain(extended).collect()
    }

    /// Makes the subject's key identifier, if there is one, name `key`.
    pub(super) fn follow_key(&mut self, key: &PublicKey) {
        if self.value(SUBJECT_KEY_ID).is_some() {
            self.set(SUBJECT_KEY_ID, false, der::octets(&key.identifier()));
        }
    }

    /// Makes the authority's key identifier, if there is one, name the CA with this identifier and serial.
    pub(super) fn follow_ca(&mut self, ca_key_id: &[u8], ca_serial: &[u8]) {
        if self.value(AUTHORITY_KEY_ID).is_none() {
            return;
        }
        let key_id = der::implicit(0, ca_key_id);
        // The long form also names the CA's serial, which changes when the CA is reissued with its old key.
        let still_true = match self.list(AUTHORITY_KEY_ID).as_slice() {
            [id] => *id == key_id,
            [id, _, serial] => *id == key_id && *serial == der::implicit(2, ca_serial),
            [_, serial] => *serial == der::implicit(2, ca_serial),
            _ => false,
        };
        if !still_true {
            self.set(AUTHORITY_KEY_ID, false, der::sequence([key_id]));
        }
    }

    /// What a signing request asks for: all but what the CA decides.
    pub(super) fn requested(mut self) -> Self {
        OF_THE_ISSUER.into_iter().chain([SUBJECT_KEY_ID, AUTHORITY_KEY_ID]).for_each(|id| self.remove(id));
        self
    }

    pub(super) fn value(&self, id: &[u64]) -> Option<&[u8]> {
        let id = der::oid(id);
        self.0.iter().find(|extension| extension.id == id).map(|extension| extension.value.as_slice())
    }

    /// An extension that exists keeps its place and its criticality.
    pub(super) fn set(&mut self, id: &[u64], critical_if_new: bool, value: Vec<u8>) {
        let id = der::oid(id);
        let existing = self.0.iter_mut().find(|extension| extension.id == id);
        let critical = existing.as_ref().map_or(critical_if_new, |extension| extension.critical);
        let der = der::sequence([id.as_slice(), if critical { der::TRUE } else { &[] }, &der::octets(&value)]);
        let extension = Extension { der, id, critical, value };
        match existing {
            Some(slot) => *slot = extension,
            None => self.0.push(extension),
        }
    }

    pub(super) fn remove(&mut self, id: &[u64]) {
        let id = der::oid(id);
        self.0.retain(|extension| extension.id != id);
    }

    fn list(&self, id: &[u64]) -> Vec<Vec<u8>> {
        self.value(id).and_then(der::children).unwrap_or_default()
    }
}
