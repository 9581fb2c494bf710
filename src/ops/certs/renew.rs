//! `certs renew`.

use std::time::Duration;

use super::apply::{Decision, Pass, RenewFollowUp, RenewReport, Run};
use super::site::PkiLocation;
use crate::backends::pki::backup::Cause;
use crate::backends::pki::disk::LocalDisk;
use crate::backends::pki::parallel;
use crate::certs::config::usable_validity;
use crate::certs::key::KeyAlgorithm;
use crate::certs::layout::{Leaf, Selection};
use crate::certs::renewal::{DEFAULT_VALIDITY, KeyChoice, Request};
use crate::certs::san::San;
use crate::ops::Cluster;
use crate::support::text::list;
use crate::{Error, Result};

/// What [`Cluster::renew_certificates`] renews, and how. The default renews all, each as it was.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RenewOptions {
    /// The tree to renew.
    pub location: PkiLocation,
    /// kubeadm's names for the certificates, or `all` alone.
    pub names: Vec<String>,
    /// Leave alone those with more time left than this.
    pub if_expires_within: Option<Duration>,
    /// How long the new ones last: else what the kubeadm configuration says, else 365 days.
    pub validity: Option<Duration>,
    /// The kind of the new keys: else what the kubeadm configuration says, else each old key's.
    pub key_algorithm: Option<KeyAlgorithm>,
    /// Keep the present keys.
    pub reuse_key: bool,
    /// DNS names, addresses or URIs to add to the named certificates.
    pub add_sans: Vec<String>,
    /// Those to remove from them.
    pub remove_sans: Vec<String>,
    /// Also renew certificates that the present CA did not issue, and make kubeconfigs trust it.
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
        let site = self.site(&options.location)?;
        let request = Request {
            selection,
            if_expires_within: options.if_expires_within,
            validity: usable_validity(options.validity.or(site.config.validity).unwrap_or(DEFAULT_VALIDITY))?,
            key: key_choice(options.reuse_key, options.key_algorithm, site.config.algorithm)?,
            add_sans,
            remove_sans,
            allow_new_ca: options.allow_new_ca,
        };
        let run = Run {
            cluster: self,
            site: &site,
            cause: Cause::Renew,
            follow_up: &options.follow_up,
            dry_run: options.dry_run,
            is_named: &|leaf| request.selection.names(leaf),
        };
        run.apply(|tree, pass| {
            let plan = request.plan(tree, &LocalDisk, self.clock.now())?;
            let jobs = if pass == Pass::Real { plan.jobs.as_slice() } else { &[] };
            let ends = plan.jobs.iter().map(|job| (job.leaf, Some(job.lifetime.end)));
            Ok(Decision {
                leaves: ends.chain(plan.twins.iter().map(|leaf| (*leaf, None))).collect(),
                changes: parallel::map(jobs, |job| job.run(&LocalDisk)).into_iter().collect::<Result<_>>()?,
                incomplete: what_is_left(&plan.left),
                skipped: plan.skipped,
                warnings: plan.warnings,
                spent: None,
            })
        })
    }
}

pub(super) fn key_choice(
    reuse: bool,
    given: Option<KeyAlgorithm>,
    configured: Option<KeyAlgorithm>,
) -> Result<KeyChoice> {
    match (reuse, given) {
        (true, Some(_)) => Err(Error::usage("--reuse-key and --key-algorithm exclude each other")),
        (true, None) => Ok(KeyChoice::Reuse),
        (false, _) => Ok(given.or(configured).map_or(KeyChoice::Alike, KeyChoice::New)),
    }
}

/// Names every leaf, and gives the first one's cause and next step.
pub(super) fn what_is_left(left: &[(Leaf, Error)]) -> Option<Error> {
    let (first, cause) = left.first()?;
    let message = match left {
        [_] => format!("{first} was left as it is: {cause}"),
        _ => format!("{} were left as they are; {first}: {cause}", list(left.iter().map(|(leaf, _)| leaf))),
    };
    Some(cause.hint().into_iter().fold(Error::incomplete(message), Error::with_hint))
}

fn san_changes(options: &RenewOptions, selection: &Selection) -> Result<(Vec<San>, Vec<San>)> {
    let parse = |texts: &[String]| texts.iter().map(|text| text.parse()).collect::<Result<Vec<San>>>();
    let (add, remove) = (parse(&options.add_sans)?, parse(&options.remove_sans)?);
    if *selection == Selection::All && !(add.is_empty() && remove.is_empty()) {
        return Err(Error::usage("SANs are changed only on certificates that are named, not on `all`")
            .with_hint("for example: daytwo certs renew apiserver --add-san api.example.com"));
    }
    if let Some(both) = add.iter().find(|san| remove.contains(san)) {
        return Err(Error::usage(format!("{both} is both added and removed")));
    }
    Ok((add, remove))
}
