//! `certs renew`.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::follow_up::RenewFollowUp;
use super::report::RenewReport;
use super::target::{PkiLocation, PkiTarget};
use super::update::{PkiUpdate, UpdatePlan};
use crate::backends::pki::backup::Cause;
use crate::backends::pki::disk::LocalDisk;
use crate::backends::pki::map_in_parallel;
use crate::certs::check::{ExpiryPolicy, Findings};
use crate::certs::config::usable_validity;
use crate::certs::disk::Depth;
use crate::certs::key::KeyAlgorithm;
use crate::certs::layout::{Leaf, Selection};
use crate::certs::renewal::{DEFAULT_VALIDITY, KeyChoice, Plan, Request};
use crate::certs::san::San;
use crate::certs::tree::{Change, Tree};
use crate::ops::Cluster;
use crate::support::text::list;
use crate::{Error, ErrorKind, Result};

/// What [`Cluster::renew_certificates`] renews, and how. The default renews all, each as it was.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct RenewOptions {
    /// The PKI to renew.
    pub location: PkiLocation,
    /// kubeadm's names for the certificates, or `all` alone.
    pub names: Vec<String>,
    /// Renew only the certificates that expire within this time.
    pub if_expires_within: Option<Duration>,
    /// How long the new ones are valid. By default what the kubeadm configuration says, else 365 days.
    pub validity: Option<Duration>,
    /// The algorithm of the new keys. By default what the kubeadm configuration says, else each old key's.
    pub key_algorithm: Option<KeyAlgorithm>,
    /// Keep the current keys.
    pub reuse_key: bool,
    /// DNS names, addresses or URIs to add to the named certificates.
    pub add_sans: Vec<String>,
    /// SANs to remove from the named certificates.
    pub remove_sans: Vec<String>,
    /// Also renew certificates that the current CA did not issue, and make kubeconfigs trust it.
    pub allow_new_ca: bool,
    /// What happens once the files are in place.
    pub follow_up: RenewFollowUp,
    /// Decide and report, but change nothing.
    pub dry_run: bool,
}

impl Default for RenewOptions {
    fn default() -> Self {
        Self {
            location: PkiLocation::default(),
            names: vec![Selection::ALL.into()],
            if_expires_within: None,
            validity: None,
            key_algorithm: None,
            reuse_key: false,
            add_sans: Vec::new(),
            remove_sans: Vec::new(),
            allow_new_ca: false,
            follow_up: RenewFollowUp::default(),
            dry_run: false,
        }
    }
}

impl Cluster {
    /// Gives certificates new keys and dates, and keeps all else about them. Whenever the process is killed,
    /// every certificate on disk matches its key.
    ///
    /// An `Err` means that no certificate changed. A run that did only part of its work gives a report
    /// whose [`error`](RenewReport::error) says what is left.
    ///
    /// ```
    /// use std::time::Duration;
    /// use daytwo::{CertificateCheckOptions, Cluster, RenewOptions, Severity};
    ///
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let (pki, state_file) = (folder.path().join("pki"), folder.path().join("prod.json"));
    /// # let init = "daytwo --quiet certs init --node-name cp1 --key-algorithm ECDSA-P256 --cert-dir";
    /// # daytwo::run(init.split(' ').map(Into::into).chain([pki.clone().into()]));
    /// let cluster = Cluster::at(state_file);
    /// let mut renew = RenewOptions::default();
    /// renew.location.cert_dir = Some(pki);
    /// renew.names = vec!["apiserver".into()];
    /// renew.validity = Some(Duration::from_secs(90 * 86_400));
    /// let renewal = cluster.renew_certificates(&renew)?;
    /// assert_eq!(renewal.renewed, ["apiserver"]);
    /// assert_eq!(renewal.error, None);
    ///
    /// let mut check = CertificateCheckOptions::default();
    /// check.location = renew.location;
    /// let report = cluster.check_certificates(&check)?;
    /// assert_eq!(report.status, Severity::Ok);
    /// assert_eq!(report.soonest().unwrap().name, "apiserver");
    /// # Ok::<(), daytwo::Error>(())
    /// ```
    pub fn renew_certificates(&self, options: &RenewOptions) -> Result<RenewReport> {
        let selection = Selection::parse(&options.names)?;
        let (add_sans, remove_sans) = san_changes(options, &selection)?;
        let target = self.pki_target(&options.location)?;
        let request = Request {
            selection,
            if_expires_within: options.if_expires_within,
            validity: usable_validity(options.validity.or(target.config.validity).unwrap_or(DEFAULT_VALIDITY))?,
            key: key_choice(options.reuse_key, options.key_algorithm, target.config.algorithm)?,
            add_sans,
            remove_sans,
            allow_new_ca: options.allow_new_ca,
            with_expired_kubelet: options.follow_up.is_one_of_many,
        };
        self.renew(&target, &request, options).map_err(|error| target.flags.add_to_hint(error))
    }

    fn renew(&self, target: &PkiTarget, request: &Request, options: &RenewOptions) -> Result<RenewReport> {
        let update = PkiUpdate::begin(self, target, Cause::Renew, &options.follow_up)?;
        let tree = target.observe(Depth::Full)?;
        let plan = self.plan_renewal(target, request, &tree);
        if options.dry_run {
            let plan = UpdatePlan { keeps_keys: options.reuse_key, ..update_plan(request, plan?, Vec::new()) };
            return update.dry_run_report(&plan);
        }

        let mut pki = update.lock(plan)?;
        let tree = target.observe(Depth::Full)?;
        let has_kubelet = request.with_expired_kubelet && !target.folders.is_a_copy();
        let named = request.selection.named().iter().copied().chain(has_kubelet.then_some(Leaf::Kubelet));
        update.clean_up_killed_run(&tree, &named.collect::<Vec<_>>())?;
        let plan = self.plan_renewal(target, request, &tree)?;
        let changes = make_keys_and_certificates(&plan)?;
        let mut report = update.install(&mut pki, &update_plan(request, plan, changes))?;
        update.follow_up(&mut pki, &mut report);
        update.finish(&pki, report)
    }

    /// The plan, with a warning for all that it leaves wrong.
    fn plan_renewal<'a>(&self, target: &PkiTarget, request: &Request, tree: &'a Tree) -> Result<Plan<'a>> {
        let now = self.clock.now();
        let mut plan = request.plan(tree, &LocalDisk, now)?;
        if let Some(window) = request.if_expires_within {
            let policy = ExpiryPolicy { now, warn: window, critical: window };
            let findings = Findings::of(tree, &LocalDisk, &target.config, policy);
            let unsaid = findings.left_unsaid(&request.selection, &plan);
            plan.warnings
                .extend(unsaid.iter().map(|finding| format!("{finding}; see `daytwo certs check-expiration`")));
        }
        for job in &plan.jobs {
            let (leaf, lacking) = (job.leaf, job.lacks(&target.config));
            if !lacking.is_empty() {
                plan.warnings.push(format!(
                    "{leaf} lacks {}, which --config lists, and a renewal keeps the old names; to add more, run \
                     `daytwo certs renew {leaf} --add-san {}`",
                    list(&lacking),
                    San::flag_value(&lacking)
                ));
            }
        }
        plan.warnings.iter_mut().for_each(|warning| *warning = target.flags.add_to(warning));
        Ok(plan)
    }
}

fn make_keys_and_certificates(plan: &Plan<'_>) -> Result<Vec<Change>> {
    plan.skipped.iter().for_each(|skipped| tracing::info!("skipping {}: {}", skipped.name, skipped.reason));
    plan.jobs.iter().for_each(|job| tracing::info!("issuing {}, valid until {}", job.leaf, job.lifetime.end));
    map_in_parallel(&plan.jobs, |job| job.run(&LocalDisk)).into_iter().collect()
}

fn update_plan(request: &Request, plan: Plan<'_>, changes: Vec<Change>) -> UpdatePlan {
    let dates = plan.jobs.iter().map(|job| (job.leaf.into(), Some(job.lifetime.end)));
    UpdatePlan {
        leaves: dates.chain(plan.renewed_with_another.iter().map(|leaf| ((*leaf).into(), None))).collect(),
        changes,
        new_cas: plan.new_cas(),
        due_within: request.if_expires_within,
        incomplete: what_is_left(&plan.left, "renewed"),
        skipped: plan.skipped,
        warnings: plan.warnings,
        ..UpdatePlan::default()
    }
}

pub(super) fn key_choice(
    reuse: bool,
    given: Option<KeyAlgorithm>,
    configured: Option<KeyAlgorithm>,
) -> Result<KeyChoice> {
    match (reuse, given) {
        (true, Some(_)) => Err(Error::usage("--reuse-key and --key-algorithm cannot be used together")),
        (true, None) => Ok(KeyChoice::Reuse),
        (false, _) => Ok(given.or(configured).map_or(KeyChoice::Alike, KeyChoice::New)),
    }
}

/// Names every leaf, and gives the first one's cause and next step.
pub(super) fn what_is_left(left: &[(Leaf, Error)], verb: &str) -> Option<Error> {
    let (first, cause) = left.first()?;
    let subject = match left {
        [_] => format!("{first} was not {verb}"),
        _ => format!("{} were not {verb}; {first}", list(left.iter().map(|(leaf, _)| leaf))),
    };
    Some(cause.clone().about(subject).with_kind(ErrorKind::Incomplete))
}

fn san_changes(options: &RenewOptions, selection: &Selection) -> Result<(Vec<San>, Vec<San>)> {
    let parse = |texts: &[String]| texts.iter().map(|text| text.parse()).collect::<Result<Vec<San>>>();
    let (add, remove) = (parse(&options.add_sans)?, parse(&options.remove_sans)?);
    if *selection == Selection::All && !(add.is_empty() && remove.is_empty()) {
        return Err(Error::usage("--add-san and --remove-san work on named certificates, not on `all`")
            .with_hint("for example, `daytwo certs renew apiserver --add-san api.example.com`"));
    }
    if let Some(both) = add.iter().find(|san| remove.contains(san)) {
        return Err(Error::usage(format!("{both} is both added and removed")));
    }
    Ok((add, remove))
}
