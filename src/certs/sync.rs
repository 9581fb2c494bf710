//! Updates the copies of a tree's credentials in another kubeconfig.

use super::certificate::{Certificate, Chain, Signature};
use super::credential::Credential;
use super::kubeconfig::{Data, Kubeconfig, Source};
use super::layout::Leaf;
use super::pem;
use super::tree::Tree;
use crate::Result;

/// A tree's credentials, and what tells an old copy of them from a good one.
pub(crate) struct Originals {
    pub(crate) tree: Tree,
    /// The leaves that this run replaces.
    pub(crate) changed: Vec<Leaf>,
    /// The certificates that the leaves had earlier.
    pub(crate) former: Vec<(Leaf, Certificate)>,
    /// In a dry run, where `tree` is still the old one: those of the new certificates that exist already.
    pub(crate) incoming: Option<Vec<Certificate>>,
}

pub(crate) struct Synced {
    pub(crate) bytes: Vec<u8>,
    /// The users that got new credentials, or whose clusters got new CA data.
    pub(crate) updated: Vec<String>,
    /// Whether any user is one of the tree's at all.
    pub(crate) has_copy: bool,
}

/// A user in another kubeconfig that embeds one of the tree's credentials, old or new.
struct CopiedUser<'a> {
    name: &'a str,
    certificate: &'a Data,
    key: &'a Data,
    chain: Chain,
    leaf: Leaf,
    original: &'a Credential,
}

impl Originals {
    pub(crate) fn sync(&self, other: &Kubeconfig) -> Result<Synced> {
        let (mut values, mut updated, mut has_copy) = (Vec::new(), Vec::new(), false);
        for copy in self.copies_in(other) {
            has_copy = true;
            let values_before = values.len();
            if let Some(key) = copy.original.key.matching().filter(|_| self.is_old(&copy)) {
                values.extend([(copy.certificate, copy.original.chain.pem().into()), (copy.key, key.pem().into())]);
            }
            for cluster in other.clusters_of(copy.name) {
                if let Some(Source::Embedded(data)) = cluster.authority()
                    && !values.iter().any(|(edited, _)| std::ptr::eq(*edited, data))
                {
                    values.extend(self.new_ca_data(&copy, data).map(|contents| (data, contents)));
                }
            }
            updated.extend((values.len() > values_before).then(|| copy.name.into()));
        }
        Ok(Synced { bytes: other.with(&values)?, updated, has_copy })
    }

    /// The changed leaves whose old credentials `other` holds.
    pub(crate) fn left_behind_in(&self, other: &Kubeconfig) -> Vec<Leaf> {
        let old: Vec<_> = self.copies_in(other).filter(|copy| self.is_old(copy)).map(|copy| copy.leaf).collect();
        self.changed.iter().copied().filter(|leaf| old.contains(leaf)).collect()
    }

    fn copies_in<'a>(&'a self, other: &'a Kubeconfig) -> impl Iterator<Item = CopiedUser<'a>> {
        embedded_users(other).filter_map(|EmbeddedUser { name, certificate, key, chain }| {
            let (leaf, original) = self.original_of(&chain)?;
            Some(CopiedUser { name, certificate, key, chain, leaf, original })
        })
    }

    /// Every kubeadm cluster uses the same names, so a certificate that the tree never had is told by its CA.
    fn original_of(&self, copy: &Chain) -> Option<(Leaf, &Credential)> {
        let readable = || self.tree.leaves.iter().filter_map(|(leaf, found)| Some((*leaf, found.as_ref().ok()?)));
        let is_or_was = |(leaf, credential): &(Leaf, &Credential)| {
            *credential.certificate() == copy.first || self.is_former(*leaf, &copy.first)
        };
        let is_alike = |(leaf, credential): &(Leaf, &Credential)| {
            copy.first.subject.says_the_same(&credential.certificate().subject)
                && self.tree.authority(leaf.ca()).is_ok_and(|authority| is_signed(copy, &authority.bundle))
        };
        readable().find(is_or_was).or_else(|| readable().find(is_alike))
    }

    /// One that lasts longer than the original may be another node's, and is left unless the leaf has just changed.
    fn is_old(&self, copy: &CopiedUser<'_>) -> bool {
        let (certificate, has_changed) = (&copy.chain.first, self.changed.contains(&copy.leaf));
        if let Some(incoming) = self.incoming.as_ref().filter(|_| has_changed) {
            return !incoming.contains(certificate);
        }
        let ends_sooner = certificate.not_after < copy.original.certificate().not_after;
        copy.chain != copy.original.chain && (has_changed || ends_sooner || self.is_former(copy.leaf, certificate))
    }

    fn is_former(&self, leaf: Leaf, certificate: &Certificate) -> bool {
        self.former.iter().any(|(own, former)| *own == leaf && former == certificate)
    }

    /// As in the tree, CA data gains the signing CA, and loses one that the leaf has been moved away from.
    /// `None` if it needs no change, or is that of some other cluster.
    fn new_ca_data(&self, copy: &CopiedUser<'_>, data: &Data) -> Option<Vec<u8>> {
        let bundle = &self.tree.authority(copy.leaf.ca()).ok()?.bundle;
        let old = data.decode().ok()?;
        let trusted = Chain::read(&old).ok()?;
        if !is_signed(&copy.chain, &trusted) || !is_signed(&copy.original.chain, bundle) {
            return None;
        }
        if is_signed(&copy.chain, bundle) {
            return (!trusted.iter().any(|ca| *ca == bundle.first)).then(|| pem::append(&old, &bundle.first.pem()));
        }
        let signed_the_copy = |ca: &Certificate| is_signed(&copy.chain, &Chain { first: ca.clone(), rest: Vec::new() });
        let others = trusted.iter().filter(|ca| !signed_the_copy(ca) && !bundle.iter().any(|own| own == *ca));
        copy.original
            .key
            .matching()
            .map(|_| bundle.iter().chain(others).map(Certificate::pem).collect::<String>().into())
    }
}

/// A user whose certificate and key stand in the kubeconfig itself.
pub(crate) struct EmbeddedUser<'a> {
    pub(crate) name: &'a str,
    pub(crate) certificate: &'a Data,
    pub(crate) key: &'a Data,
    pub(crate) chain: Chain,
}

pub(crate) fn embedded_users(kubeconfig: &Kubeconfig) -> impl Iterator<Item = EmbeddedUser<'_>> {
    kubeconfig.users().filter_map(|(name, user)| {
        let (Source::Embedded(certificate), Source::Embedded(key)) = (user.certificate()?, user.key()?) else {
            return None;
        };
        Some(EmbeddedUser { name, certificate, key, chain: Chain::read(&certificate.decode().ok()?).ok()? })
    })
}

/// The leaf's certificate in one of its files, which is a kubeconfig, a certificate or a key.
pub(crate) fn certificate_in(file: &[u8]) -> Option<Certificate> {
    Certificate::read(file).ok().or_else(|| match Kubeconfig::parse(file).ok()?.current_user().ok()?.certificate()? {
        Source::Embedded(data) => Certificate::read(&data.decode().ok()?).ok(),
        Source::File(_) => None,
    })
}

pub(crate) fn is_signed(chain: &Chain, roots: &Chain) -> bool {
    chain.path_to(roots).is_some_and(|path| path.weakest == Signature::Good)
}
