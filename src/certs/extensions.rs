//! A certificate's extensions. Each keeps its bytes until it is set.

use std::collections::HashSet;

use super::der;
use super::key::PublicKey;
use super::san::San;

pub(super) const SUBJECT_KEY_ID: &[u64] = &[2, 5, 29, 14];
const KEY_USAGE: &[u64] = &[2, 5, 29, 15];
const ALTERNATIVE_NAMES: &[u64] = &[2, 5, 29, 17];
const BASIC_CONSTRAINTS: &[u64] = &[2, 5, 29, 19];
const NAME_CONSTRAINTS: &[u64] = &[2, 5, 29, 30];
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
/// The last arcs, after 2.5.29, of those that Go lets be critical.
const MAY_BE_CRITICAL: [u64; 10] = [15, 17, 19, 30, 31, 32, 33, 36, 37, 54];
const ANY_PURPOSE: &[u64] = &[2, 5, 29, 37, 0];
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
    pub(super) fn name(self) -> &'static str {
        if self == Self::Server { "serverAuth" } else { "clientAuth" }
    }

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

    /// For the root that takes this one's place. A root of version 1 has none to hand on.
    pub(super) fn for_successor(mut self, key: &PublicKey) -> Self {
        if !self.is_ca() {
            return Self::for_ca(key);
        }
        self.remove(AUTHORITY_KEY_ID);
        self.set(SUBJECT_KEY_ID, false, der::octets(&key.identifier()));
        self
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
        let extended = self.list(EXTENDED_KEY_USAGE).into_iter().map(|id| {
            let known = [Purpose::Server, Purpose::Client].into_iter().find(|purpose| purpose.der() == id);
            known.map_or_else(|| dotted(&id), |purpose| purpose.name().into())
        });
        basic.map(|(_, name)| name.to_owned()).chain(extended).collect()
    }

    /// A certificate that lists no purpose has them all.
    pub(super) fn allows(&self, purpose: Purpose) -> bool {
        let listed = self.list(EXTENDED_KEY_USAGE);
        listed.is_empty() || listed.contains(&purpose.der()) || listed.contains(&der::oid(ANY_PURPOSE))
    }

    pub(super) fn authority_key_id(&self) -> Option<Vec<u8>> {
        const KEY_ID_TAG: u8 = 0x80;
        der::contents(self.list(AUTHORITY_KEY_ID).first().filter(|field| field.starts_with(&[KEY_ID_TAG]))?)
    }

    /// What in them makes Go refuse a certificate. It completes "it ...".
    pub(super) fn flaw(&self) -> Option<String> {
        let mut seen = HashSet::new();
        if let Some(repeated) = self.0.iter().find(|extension| !seen.insert(&extension.id)) {
            return Some(format!("has the extension {} twice", dotted(&repeated.id)));
        }
        let is_known = |id: &[u8]| MAY_BE_CRITICAL.into_iter().any(|arc| der::oid(&[2, 5, 29, arc]) == id);
        if let Some(unknown) = self.0.iter().find(|extension| extension.critical && !is_known(&extension.id)) {
            return Some(format!("has the critical extension {}, which Kubernetes refuses", dotted(&unknown.id)));
        }
        let constraints_id = der::oid(NAME_CONSTRAINTS);
        let are_critical = self.0.iter().any(|extension| extension.id == constraints_id && extension.critical);
        (are_critical && !self.name_constraints().concat().iter().all(San::is_known_to_go))
            .then(|| "has a critical name constraint of a kind that Kubernetes refuses".into())
    }

    /// Why a CA with these may not stand above those `below` it, the leaf's first. It completes "it ...".
    pub(super) fn forbids_issuing(&self, below: &[Self]) -> Option<String> {
        // A root of X.509 version 1 has no extensions, and Go takes it.
        let may_sign = self.value(KEY_USAGE).is_none() || self.usages().iter().any(|usage| usage == "keyCertSign");
        let is_version_1 = self.0.is_empty();
        if !(is_version_1 || self.is_ca() && may_sign) {
            return Some("may not sign certificates: it needs CA:TRUE and the key usage keyCertSign".into());
        }
        let limit = self.list(BASIC_CONSTRAINTS).get(1).and_then(|limit| der::read_integer(limit));
        if let Some(limit) = limit.filter(|limit| below.len() as u64 > limit.saturating_add(1)) {
            return Some(format!("has a path length of {limit}, which allows no more CAs below it"));
        }
        let names: Vec<_> = below.iter().flat_map(Self::sans).collect();
        self.forbidden_name(&names).map(|name| format!("has name constraints that do not allow {name}"))
    }

    /// The first of `names` that a CA with these extensions may not sign.
    pub(super) fn forbidden_name<'a>(&self, names: &'a [San]) -> Option<&'a San> {
        let [permitted, excluded] = self.name_constraints();
        names.iter().find(|name| {
            let mut of_its_kind = permitted.iter().filter(|subtree| subtree.is_same_kind(name)).peekable();
            let is_permitted = of_its_kind.peek().is_none() || of_its_kind.any(|subtree| name.is_within(subtree));
            name.is_known_to_go() && (!is_permitted || excluded.iter().any(|subtree| name.is_within(subtree)))
        })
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

    /// The permitted subtrees, and the excluded ones.
    fn name_constraints(&self) -> [Vec<San>; 2] {
        let fields = self.list(NAME_CONSTRAINTS);
        [0xa0, 0xa1].map(|tag| {
            let field = fields.iter().find(|field| field.starts_with(&[tag]));
            let subtrees = field.and_then(|field| der::children(&der::sequence(der::contents(field))));
            let bases = subtrees.into_iter().flatten().filter_map(|tree| der::children(&tree)?.into_iter().next());
            bases.map(San::from_der).collect()
        })
    }

    fn list(&self, id: &[u64]) -> Vec<Vec<u8>> {
        self.value(id).and_then(der::children).unwrap_or_default()
    }
}

fn dotted(id: &[u8]) -> String {
    yasna::parse_ber(id, |reader| reader.read_oid()).map(|id| id.to_string()).unwrap_or_default()
}
