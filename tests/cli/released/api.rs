//! The public Rust API, used as another crate would. A change that breaks such a crate stops this from compiling.
//!
//! A release adds its new items here. No line is changed or taken out.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::net::IpAddr;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use daytwo::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Facts, assert_still_true};

trait AutoTraits: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe {}
impl<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe> AutoTraits for T {}

macro_rules! implement {
    ($([$($bounds:tt)*] $($name:ty),+;)*) => {
        $(const _: () = {
            const fn check<T: $($bounds)*>() {}
            $(check::<$name>();)+
        };)*
    };
}

macro_rules! have_fields {
    ($($name:ident { $($field:ident: $kind:ty,)* })*) => {
        $($(const _: fn($name) -> $kind = |value| value.$field;)*)*
    };
}

/// The words that stand for each variant in JSON.
macro_rules! words {
    ($($name:ident { $($variant:ident,)* })*) => {
        Facts::from([$($((
            stringify!($name).into(),
            format!("{} {}", stringify!($variant), serde_json::json!($name::$variant)),
        ),)*)*])
    };
}

implement! {
    [AutoTraits + Clone + Debug]
        OsdUpgradeOptions;
    [AutoTraits + Clone + Debug + Default]
        CertificateCheckOptions, HaOptions, PkiLocation, RenewFollowUp, RenewOptions;
    [AutoTraits + Clone + Debug + Default + DeserializeOwned + Eq + Serialize]
        Manager;
    [AutoTraits + Clone + Debug + Default + DeserializeOwned + PartialEq + Serialize]
        Node;
    [AutoTraits + Clone + Debug + Default + Eq]
        NodeUpdate;
    [AutoTraits + Clone + Debug + DeserializeOwned + Display + FromStr<Err = Error> + Ord + Serialize]
        Address;
    [AutoTraits + Clone + Debug + DeserializeOwned + Eq + Serialize]
        CephCondition, CephDetail, CephHealth;
    [AutoTraits + Clone + Debug + DeserializeOwned + Eq + Serialize]
        Maintenance;
    [AutoTraits + Clone + Debug + Display + Eq + Serialize]
        Origin;
    [AutoTraits + Clone + Debug + Display + Eq + Serialize + std::error::Error]
        Error;
    [AutoTraits + Clone + Debug + Eq + FromStr<Err = Error>]
        NodeFilter;
    [AutoTraits + Clone + Debug + Eq + Serialize]
        CertificateEntry, CertificateProblem, Finding, NodeChange, NotChecked, OsdNote, SkippedCertificate;
    [AutoTraits + Clone + Debug + Serialize]
        CephStatus, CertificateReport, HaMember, HaReport, NodeChangeReport, NodeList, OsdUpgradeReport, RenewReport,
        StatusReport;
    [AutoTraits + Copy + Debug + Default]
        NodeChangeOptions, NodeRemoval;
    [AutoTraits + Copy + Debug + Default + DeserializeOwned + Display + Eq + Serialize]
        Availability, Membership, NodeStatus, Reachability, Role;
    [AutoTraits + Copy + Debug + Default + DeserializeOwned + Display + Ord + Serialize]
        HealthLevel, Severity;
    [AutoTraits + Copy + Debug + DeserializeOwned + Display + FromStr<Err = Error> + Hash + Ord + Serialize]
        CephVersion, Timestamp;
    [AutoTraits + Copy + Debug + DeserializeOwned + Eq + Serialize]
        CephCapacity;
    [AutoTraits + Copy + Debug + Display + Eq + FromStr<Err = Error>]
        KeyAlgorithm;
    [AutoTraits + Copy + Debug + Display + Eq + Serialize]
        Area, Quorum, Source;
    [AutoTraits + Copy + Debug + Eq + Serialize]
        ErrorKind, HaAction, NodeAction, NodeCounts, ProblemCode, QuorumChange, SkipCode;
    [Debug + Send + Sync + Unpin]
        Cluster;
}

have_fields! {
    CephCapacity { total_bytes: u64, used_bytes: u64, available_bytes: u64, last_updated: Timestamp, }
    CephCondition { message: String, }
    CephDetail { severity: String, message: String, muted: bool, }
    CephHealth {
        health: HealthLevel, details: BTreeMap<String, CephDetail>, capacity: Option<CephCapacity>,
        last_checked: Timestamp, last_changed: Option<Timestamp>, previous_health: Option<HealthLevel>,
        condition: CephCondition,
    }
    CephStatus {
        source: Source, health: CephHealth, versions: BTreeMap<String, BTreeMap<String, u64>>, recorded: bool,
    }
    CertificateCheckOptions {
        location: PkiLocation, warn: Duration, critical: Duration, probe: bool, public_only: bool,
    }
    CertificateEntry {
        name: String, expiration_date: Option<Timestamp>, residual_time: i64, externally_managed: bool,
        ca_name: Option<String>, missing: bool, status: Severity, problems: Vec<CertificateProblem>,
    }
    CertificateProblem { code: ProblemCode, message: String, status: Severity, }
    CertificateReport {
        status: Severity, cert_dir: PathBuf, certificates: Vec<CertificateEntry>,
        certificate_authorities: Vec<CertificateEntry>, other_certificates: Vec<CertificateEntry>,
    }
    Finding { status: Severity, area: Area, message: String, hint: Option<String>, }
    HaMember {
        id: String, hostname: String, action: HaAction, pending: bool, placement: Option<String>,
        constraints: Option<String>, base: Option<String>,
    }
    HaOptions {
        count: Option<usize>, to: Vec<String>, constraints: Vec<String>, only_new: bool, provision_with: Option<String>,
        timeout: Duration, dry_run: bool, yes: bool,
    }
    HaReport {
        origin: Origin, dry_run: bool, count: usize, maintained: Vec<String>, added: Vec<String>,
        converted: Vec<String>, members: Vec<HaMember>, quorum: Option<QuorumChange>, error: Option<Error>,
    }
    Maintenance { since: Timestamp, message: String, }
    Manager { leader: bool, reachability: Reachability, address: String, learner: bool, }
    Node {
        id: String, hostname: String, role: Role, desired_role: Role, availability: Availability, status: NodeStatus,
        membership: Membership, labels: BTreeMap<String, String>, engine_labels: BTreeMap<String, String>,
        addresses: Vec<Address>, version: String, manager: Option<Manager>, engine_version: Option<String>,
        created: Option<Timestamp>, base: Option<String>, member_only: bool,
        maintenance: Option<Maintenance>,
    }
    NodeChange { id: String, hostname: String, action: NodeAction, detail: String, }
    NodeChangeOptions { dry_run: bool, timeout: Duration, yes: bool, }
    NodeChangeReport {
        origin: Origin, dry_run: bool, changes: Vec<NodeChange>, quorum: Option<QuorumChange>, stranded: Vec<String>,
        warnings: Vec<String>, notes: Vec<String>, error: Option<Error>,
    }
    NodeCounts { total: usize, ready: usize, }
    NodeList { origin: Origin, nodes: Vec<Node>, quorum: Option<Quorum>, }
    NodeRemoval { force: bool, ignore_storage: bool, }
    NodeUpdate {
        role: Option<Role>, availability: Option<Availability>, add_labels: Vec<(String, String)>,
        remove_labels: Vec<String>, if_version: Option<String>, wait: bool, status: Option<NodeStatus>,
        addresses: Option<Vec<Address>>,
    }
    NotChecked { area: Area, reason: String, }
    Origin { cluster: String, source: Source, }
    OsdNote { id: u32, reason: String, }
    OsdUpgradeOptions { version: CephVersion, }
    OsdUpgradeReport {
        origin: Origin, dry_run: bool, version: Option<CephVersion>, roll: Option<String>, rounds: Vec<Vec<u32>>,
        upgraded: Vec<u32>, skipped: Vec<OsdNote>, failed: Vec<OsdNote>, pending: Vec<OsdNote>, finalized: bool,
        error: Option<Error>,
    }
    PkiLocation {
        cert_dir: Option<PathBuf>, kubeconfig_dir: Option<PathBuf>, config: Option<PathBuf>, external_etcd: bool,
    }
    QuorumChange { before: Quorum, after: Quorum, }
    RenewFollowUp { restart: bool, post_hook: Option<String>, sync_kubeconfigs: Vec<PathBuf>, timeout: Duration, }
    RenewOptions {
        location: PkiLocation, names: Vec<String>, if_expires_within: Option<Duration>, validity: Option<Duration>,
        key_algorithm: Option<KeyAlgorithm>, reuse_key: bool, add_sans: Vec<String>, remove_sans: Vec<String>,
        allow_new_ca: bool, follow_up: RenewFollowUp, dry_run: bool,
    }
    RenewReport {
        cert_dir: PathBuf, dry_run: bool, renewed: Vec<String>, expiration_dates: BTreeMap<String, Timestamp>,
        skipped: Vec<SkippedCertificate>, needs_restart: Vec<String>, restarted: Vec<String>, synced: Vec<String>,
        backup: Option<u32>, error: Option<Error>,
    }
    SkippedCertificate { name: String, reason: String, code: SkipCode, }
    StatusReport {
        origin: Origin, status: Severity, nodes: Option<NodeCounts>, quorum: Option<Quorum>, ceph: Option<CephStatus>,
        certificates: Option<CertificateReport>, findings: Vec<Finding>, not_checked: Vec<NotChecked>,
    }
}

// Other crates may match these with no wildcard.
const _: fn(HealthLevel) = |(HealthLevel::Ok | HealthLevel::Warn | HealthLevel::Err)| ();
const _: fn(Severity) = |(Severity::Ok | Severity::Warning | Severity::Critical)| ();

const _: fn(IpAddr) -> Address = Address::Ip;
const _: fn(String) -> Address = Address::Name;
const _: [KeyAlgorithm; 3] = [KeyAlgorithm::Rsa2048, KeyAlgorithm::Rsa3072, KeyAlgorithm::Rsa4096];
const _: [KeyAlgorithm; 2] = [KeyAlgorithm::EcdsaP256, KeyAlgorithm::EcdsaP384];

const _: fn(&CephCondition) -> bool = CephCondition::holds;

fn _entries(a: &CertificateReport) -> impl Iterator<Item = &CertificateEntry> {
    CertificateReport::entries(a)
}
const _: fn(&CertificateReport) -> Option<&CertificateEntry> = CertificateReport::soonest;
const _: fn(&Cluster, &CertificateCheckOptions) -> Result<CertificateReport> = Cluster::check_certificates;
const _: fn(&Cluster, &RenewOptions) -> Result<RenewReport> = Cluster::renew_certificates;

fn _at(a: impl Into<PathBuf>) -> Cluster {
    Cluster::at(a)
}

fn _with_operator(a: Cluster, b: impl Operator + 'static) -> Cluster {
    Cluster::with_operator(a, b)
}
const _: fn(&Cluster, &HaOptions) -> Result<HaReport> = Cluster::enable_ha;
const _: fn(&Cluster, &[NodeFilter]) -> Result<NodeList> = Cluster::list_nodes;

fn _find_nodes(a: &Cluster, b: &[impl AsRef<str>]) -> Result<NodeList> {
    Cluster::find_nodes(a, b)
}

fn _remove_nodes(a: &Cluster, b: &[impl AsRef<str>], c: NodeRemoval, d: NodeChangeOptions) -> Result<NodeChangeReport> {
    Cluster::remove_nodes(a, b, c, d)
}
const _: fn(&Cluster, &str, NodeRemoval, NodeChangeOptions) -> Result<NodeChangeReport> = Cluster::retire_node;
const _: fn(&Cluster, &str, &NodeUpdate, NodeChangeOptions) -> Result<NodeChangeReport> = Cluster::update_node;

fn _set_role(a: &Cluster, b: &[impl AsRef<str>], c: Role, d: NodeChangeOptions) -> Result<NodeChangeReport> {
    Cluster::set_role(a, b, c, d)
}
const _: fn(&Cluster) -> Result<StatusReport> = Cluster::status;
const _: fn(&Cluster, &OsdUpgradeOptions) -> Result<OsdUpgradeReport> = Cluster::plan_osd_upgrade;
const _: fn(&Error) -> ErrorKind = Error::kind;
const _: fn(&Error) -> &str = Error::message;
const _: fn(&Error) -> Option<&str> = Error::hint;
const _: fn(ErrorKind) -> u8 = ErrorKind::exit_code;
const _: fn(CephVersion) -> OsdUpgradeOptions = OsdUpgradeOptions::to;
const _: fn(Quorum) -> usize = Quorum::members;
const _: fn(Quorum) -> usize = Quorum::reachable;
const _: fn(Quorum) -> bool = Quorum::holds;
const _: fn(Quorum) -> usize = Quorum::failures_tolerated;
const _: fn(Timestamp) -> i64 = Timestamp::unix;

#[test]
fn every_variant_keeps_its_word() {
    let found = words! {
        Area { State, Nodes, Quorum, Storage, Certificates, }
        Availability { Active, Pause, Drain, }
        ErrorKind { Failed, Usage, NotFound, Refused, Conflict, Incomplete, }
        HaAction { Maintained, Converted, Added, }
        HealthLevel { Ok, Warn, Err, }
        Membership { Accepted, Pending, }
        NodeAction { Add, Update, Drain, Promote, Demote, Remove, }
        NodeStatus { Ready, Down, Unknown, }
        ProblemCode {
            Expired, ExpiresSoon, NotYetValid, Missing, Damaged, Unreadable, KeyMissing, KeyDamaged, KeyMismatch,
            KeyNotChecked, WrongIssuer, IssuerNotChecked, CaProblem, RestartOwed, NotServed, ProbeFailed,
        }
        Reachability { Reachable, Unreachable, Unknown, }
        Role { Worker, Manager, }
        Severity { Ok, Warning, Critical, }
        SkipCode { NotDue, Missing, ExternalCa, Unreadable, Refused, NoGain, Unchanged, }
        Source { State, Swarm, Kubernetes, Ceph, Rook, }
    };
    assert_still_true("words", &found);
}

const _: fn(Vec<std::ffi::OsString>) -> std::process::ExitCode = run;
const _: fn(Result<u8>) -> std::result::Result<u8, Error> = |result| result;
const _: fn(Result<u8, bool>) -> std::result::Result<u8, bool> = |result| result;

#[test]
fn an_operator_may_implement_every_method_or_none() {
    struct Silent;
    impl Operator for Silent {}

    struct Agreeing;
    impl Operator for Agreeing {
        fn step(&self, _message: &str) {}
        fn warn(&self, _message: &str) {}
        fn advance(&self, _done: u64, _total: u64, _label: &str) {}
        fn confirm(&self, _plan: &[String], _question: &str) -> Option<bool> {
            Some(true)
        }
    }

    let operators: [&dyn Operator; 2] = [&Silent, &Agreeing];
    assert_eq!(operators.map(|operator| operator.confirm(&[], "Go on?")), [None, Some(true)]);
}
