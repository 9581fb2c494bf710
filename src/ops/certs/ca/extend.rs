//! `certs ca extend` on one tree.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::follow_extension;
use crate::Result;
use crate::backends::pki::backup::Cause;
use crate::backends::pki::disk::LocalDisk;
use crate::certs::ca::CA_VALIDITY;
use crate::certs::ca::extend::{self, Extended};
use crate::certs::certificate::Certificate;
use crate::certs::disk::Depth;
use crate::certs::layout::{Ca, Leaf};
use crate::certs::tree::Tree;
use crate::ops::certs::follow_up::RenewFollowUp;
use crate::ops::certs::report::RenewReport;
use crate::ops::certs::target::{PkiLocation, PkiTarget};
use crate::ops::certs::update::{PkiUpdate, UpdatePlan};
use crate::ops::{BlockedBy, Cluster};
use crate::support::timestamp::Timestamp;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct ExtendOptions {
    pub(crate) location: PkiLocation,
    /// None for `all`.
    pub(crate) cas: Vec<Ca>,
    /// From now. By default what the kubeadm configuration says, else ten years.
    pub(crate) validity: Option<Duration>,
    pub(crate) follow_up: RenewFollowUp,
    pub(crate) dry_run: bool,
    /// Under `--nodes`, the certificates that one node has made for all.
    #[serde(skip)]
    pub(crate) given: Option<Extended>,
}

pub(crate) struct ExtendReport {
    pub(crate) change: RenewReport,
    /// The leaves that have expired. The restarts wait for their renewal.
    pub(crate) expired: Vec<Leaf>,
}

/// One entry of a document's `extended`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ExtendedCa {
    pub(crate) name: String,
    pub(crate) expiration_date: Timestamp,
}

impl Cluster {
    /// Issues CAs again with their own keys and later ends, and puts them wherever this node trusts the old ones.
    pub(crate) fn extend_cas(&self, options: &ExtendOptions) -> Result<ExtendReport> {
        let target = self.pki_target(&options.location)?;
        self.extend(&target, options).map_err(|error| target.flags.add_to_hint(error))
    }

    fn extend(&self, target: &PkiTarget, options: &ExtendOptions) -> Result<ExtendReport> {
        let (tree, to_sync) = (target.observe(Depth::Full)?, options.follow_up.read_kubeconfigs()?);
        // A component that restarts on an expired certificate would never be seen to be healthy.
        let expired = if options.given.is_none() { tree.expired_leaves(self.clock.now()) } else { Vec::new() };
        let restart = options.follow_up.restart && expired.is_empty();
        let follow_up = RenewFollowUp { restart, sync_kubeconfigs: Vec::new(), ..options.follow_up.clone() };
        let update = PkiUpdate::begin(self, target, Cause::Extend, &follow_up)?;
        let follow_copies = |extended: &Extended, report: &mut RenewReport| {
            if options.given.is_none() {
                let op = self.begin("certs ca extend", BlockedBy::Nothing, follow_up.timeout);
                let (copies, errors) = follow_extension(&op, extended, (&to_sync, &[]), options.dry_run);
                copies.add_to(report);
                errors.into_iter().for_each(|error| report.add_error(error));
            }
        };
        let plan = self.plan_extension(target, &tree, options);
        if options.dry_run {
            let (extended, plan) = plan?;
            let mut change = update.dry_run_report(&plan)?;
            follow_copies(&extended, &mut change);
            return Ok(ExtendReport { change, expired });
        }

        let mut pki = update.lock(plan)?;
        update.clean_up_killed_run(&tree, &[])?;
        let (extended, plan) = self.plan_extension(target, &target.observe(Depth::Full)?, options)?;
        let mut change = update.install(&mut pki, &plan)?;
        follow_copies(&extended, &mut change);
        update.follow_up(&mut pki, &mut change);
        Ok(ExtendReport { change: update.finish(&pki, change)?, expired })
    }

    fn plan_extension(
        &self,
        target: &PkiTarget,
        tree: &Tree,
        options: &ExtendOptions,
    ) -> Result<(Extended, UpdatePlan)> {
        let extended = match &options.given {
            Some(given) => given.clone(),
            None => {
                let issued = self.issue_extensions(target, tree, options).into_iter();
                issued.map(|(ca, certificate)| Ok((ca, certificate?))).collect::<Result<_>>()?
            }
        };
        let changes = extend::plan(tree, &LocalDisk, &extended)?;
        let is_changed = |ca: Ca| changes.iter().any(|change| change.of == ca.into());
        let ends =
            extended.iter().filter(|(ca, _)| is_changed(**ca)).map(|(ca, new)| ((*ca).into(), Some(new.not_after)));
        let plan = UpdatePlan { leaves: ends.collect(), changes, ..UpdatePlan::default() };
        Ok((extended, plan))
    }

    pub(in crate::ops::certs) fn issue_extensions(
        &self,
        target: &PkiTarget,
        tree: &Tree,
        options: &ExtendOptions,
    ) -> BTreeMap<Ca, Result<Certificate>> {
        let validity = options.validity.or(target.config.ca_validity).unwrap_or(CA_VALIDITY);
        extend::issue(tree, &options.cas, self.clock.now().after(validity))
    }
}

impl Serialize for ExtendReport {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Document<'a> {
            cert_dir: String,
            dry_run: bool,
            extended: Vec<ExtendedCa>,
            restart: &'a [String],
            restarted: &'a [String],
            synced: &'a [String],
            stale_kubeconfigs: &'a [String],
            would_restart: &'a [String],
            would_sync: &'a [String],
            would_run_hook: bool,
            backup: Option<u32>,
        }

        let change = &self.change;
        let extended =
            change.expiration_dates.iter().map(|(name, end)| ExtendedCa { name: name.clone(), expiration_date: *end });
        let document = Document {
            cert_dir: change.cert_dir.to_string_lossy().into(),
            dry_run: change.dry_run,
            extended: extended.collect(),
            restart: &change.needs_restart,
            restarted: &change.restarted,
            synced: &change.synced,
            stale_kubeconfigs: &change.stale_kubeconfigs,
            would_restart: &change.would_restart,
            would_sync: &change.would_sync,
            would_run_hook: change.would_run_hook,
            backup: change.backup,
        };
        document.serialize(serializer)
    }
}
