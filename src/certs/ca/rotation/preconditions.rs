//! Whether a node can go through every stage. That must be known before the first begins.

use std::path::Path;

use super::keys::{service_account_key, signs_tokens};
use super::{Holder, Side};
use crate::certs::check::service_account::public_keys;
use crate::certs::credential::Trust;
use crate::certs::disk::Fault;
use crate::certs::layout::{Ca, Leaf};
use crate::certs::pod::Component;
use crate::{Error, Result};

impl Holder<'_> {
    pub(crate) fn check(&self) -> Result<()> {
        self.check_cas()?;
        self.check_leaves()?;
        if signs_tokens(self.tree) {
            self.check_components()?;
            self.check_service_account()?;
        }
        Ok(())
    }

    fn check_cas(&self) -> Result<()> {
        for (&ca, rotated) in self.rotation.cas.iter().filter(|(ca, _)| self.tree.holds_ca(**ca)) {
            let own = &self.tree.loadable_ca(ca)?.public_key;
            if ![&rotated.roots.old.public_key, &rotated.roots.new.public_key].contains(&own) {
                return Err(Error::refused(format!("its {ca} is not the one that is being rotated"))
                    .with_hint("see `daytwo certs check-expiration --nodes all`"));
            }
            if !signs_tokens(self.tree) && !self.tree.is_external(ca) {
                let key = ca.files(&self.tree.folders).key;
                return Err(Error::refused(format!("it has the key of {ca}, and is no control-plane node"))
                    .with_hint(format!("delete {} there; the control plane has its own copy", key.display())));
            }
            if self.leaves().any(|(leaf, _)| leaf.ca() == ca && leaf != Leaf::Kubelet) {
                self.tree.root(ca).map_err(|error| error.about(format_args!("cannot rotate {ca}")))?;
            }
        }
        Ok(())
    }

    fn check_leaves(&self) -> Result<()> {
        for (leaf, found) in self.tree.leaves.iter().filter(|(leaf, _)| self.rotation.cas.contains_key(&leaf.ca())) {
            match found {
                Ok(credential) => credential.check_replaceable(self.disk, Trust::Stays)?,
                Err(Fault::Absent(_)) if self.tree.may_lack(*leaf, self.disk) => {}
                Err(fault) => return Err(fault.error().about(format_args!("cannot issue {leaf} again"))),
            }
        }
        let not_old: Vec<_> = self.leaves_not_on(Side::Old).collect();
        self.leaves_not_on(Side::New).find(|leaf| not_old.contains(leaf)).map_or(Ok(()), |leaf| {
            Err(Error::refused(format!("its CA ({}) did not issue {leaf}", leaf.ca()))
                .with_hint(format!("if it should have, run `daytwo certs renew {leaf} --allow-new-ca --restart`")))
        })
    }

    /// No stage counts as reached until what reads the keys has been seen to restart.
    fn check_components(&self) -> Result<()> {
        let rotates_etcd = self.rotation.cas.contains_key(&Ca::Etcd);
        let mut readers = Component::ALL.into_iter().filter(|component| *component != Component::Etcd || rotates_etcd);
        if let Some(component) = readers.find(|component| self.tree.manifests.of(*component).is_none()) {
            return Err(Error::refused(format!("{component} has no static pod here, so a rotation cannot restart it")));
        }
        if !self.tree.is_served(self.disk) {
            let folder = self.tree.folders.certificates.display();
            return Err(Error::refused(format!("its API server does not use {folder}, so that is no live PKI"))
                .with_hint("a rotation cannot be rehearsed on a copy; see its plan with --dry-run"));
        }
        Ok(())
    }

    fn check_service_account(&self) -> Result<()> {
        let Some(keys) = &self.rotation.service_account else { return Ok(()) };
        let [private, public] = self.tree.folders.service_account_keys();
        let own = service_account_key(self.disk, &self.tree.folders)?.public;
        let is_listed = public_keys(self.disk, &public).map_err(|fault| fault.error())?.contains(&own);
        if !is_listed || ![&keys.old, &keys.new].contains(&&own) {
            return Err(Error::refused("its sa.key is not the one that is being rotated, or is not in its sa.pub")
                .with_hint("see `daytwo certs check-expiration --nodes all`"));
        }
        let names = |flag, file: &Path| self.tree.api_server_names(self.disk, flag, file);
        if !(names("--service-account-signing-key-file", &private) && names("--service-account-key-file", &public)) {
            return Err(Error::refused(
                "its API server signs or verifies tokens with other files than sa.key and sa.pub",
            )
            .with_hint("leave sa out, by naming the CAs"));
        }
        Ok(())
    }
}
