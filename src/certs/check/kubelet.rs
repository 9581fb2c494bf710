//! The kubelet as a server, for `kubectl logs`, `kubectl exec` and metrics: its certificate, and the CA of its clients.

use std::path::PathBuf;

use serde::Deserialize;

use super::entry::CertificateEntry;
use super::inspection::Inspection;
use super::peers;
use super::policy::ExpiryPolicy;
use super::problem::ProblemCode;
use crate::certs::credential::Credential;
use crate::certs::disk::{Depth, Disk, Fault};
use crate::certs::extensions::Purpose;
use crate::certs::layout::{Ca, Leaf, LeafLocation, Pair};
use crate::certs::tree::Tree;
use crate::certs::yaml;
use crate::support::document;
use crate::support::files::parent;
use crate::support::severity::Severity;
use crate::support::timestamp::Timestamp;

const NAME: &str = "kubelet-serving";
const DEFAULT_FOLDER: &str = "/var/lib/kubelet/pki";
const CLIENT_FILE: &str = "kubelet-client-current.pem";
const ROTATED_FILE: &str = "kubelet-server-current.pem";

/// Of a KubeletConfiguration.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Settings {
    tls_cert_file: Option<PathBuf>,
    tls_private_key_file: Option<PathBuf>,
    #[serde(rename = "serverTLSBootstrap")]
    requests_one: Option<bool>,
    authentication: Option<Authentication>,
}

#[derive(Deserialize)]
struct Authentication {
    x509: Option<ClientCertificates>,
}

#[derive(Deserialize)]
struct ClientCertificates {
    #[serde(rename = "clientCAFile")]
    ca_file: Option<PathBuf>,
}

pub(super) struct Kubelet<'a> {
    inspection: &'a Inspection<'a>,
    /// Where it keeps its certificates.
    folder: PathBuf,
    settings: Option<Settings>,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// The kubelet makes it at a start that finds none, and never renews it.
    SelfMade,
    /// The kubelet asks the cluster for it, and someone has to approve each request.
    Requested,
    Configured,
}

/// What a kubelet loads beside its kubeconfig.
pub(in crate::certs) struct KubeletFiles {
    pub(in crate::certs) client_cas: Option<PathBuf>,
    pub(in crate::certs) serving: Option<PathBuf>,
}

pub(in crate::certs) fn kubelet_files(tree: &Tree, disk: &dyn Disk) -> KubeletFiles {
    // No date is judged.
    let policy =
        ExpiryPolicy { now: Timestamp::from_unix(0), warn: ExpiryPolicy::WARN, critical: ExpiryPolicy::CRITICAL };
    let inspection = Inspection::new(tree, disk, policy);
    let kubelet = Kubelet::find(&inspection);
    KubeletFiles {
        client_cas: kubelet.as_ref().and_then(Kubelet::client_ca_file),
        serving: kubelet.map(|kubelet| kubelet.serving_files().0.certificate),
    }
}

impl<'a> Kubelet<'a> {
    /// `None` where there is no kubelet's folder to look in, as in a copied tree.
    pub(super) fn find(inspection: &'a Inspection<'a>) -> Option<Self> {
        let folder = folder(inspection)?;
        let file = inspection.disk.read(&parent(&folder).join("config.yaml")).ok();
        let settings = file.and_then(|file| yaml::read(&document::decode(&file.bytes).ok()?, "").ok());
        Some(Self { inspection, folder, settings })
    }

    pub(super) fn client_ca_file(&self) -> Option<PathBuf> {
        let named = self.settings.as_ref()?.authentication.as_ref()?.x509.as_ref()?.ca_file.as_ref()?;
        self.inspection.locate(parent(&self.folder).join(named)).filter(|_| !named.as_os_str().is_empty())
    }

    /// It does not start without that file.
    pub(super) fn check_client_ca_file(&self, entry: &mut CertificateEntry) {
        let of_tree = Ca::Kubernetes.files(&self.inspection.tree.folders).certificate;
        let file = self.client_ca_file().filter(|file| !self.inspection.is_same_file(file, &of_tree));
        if let Some(Err(fault)) = file.map(|file| peers::read_ca_file(self.inspection, &file)) {
            let message = format!("the kubelet's clientCAFile: {}", fault.message());
            entry.add(ProblemCode::CaProblem, fault.severity(), message);
        }
    }

    pub(super) fn serving_certificate(&self) -> Option<CertificateEntry> {
        let (inspection, (pair, origin)) = (self.inspection, self.serving_files());
        let mut entry = match (Credential::observe(inspection.disk, LeafLocation::Pair(pair), Depth::Full), origin) {
            (Ok(credential), _) => judge(inspection, &credential),
            (Err(Fault::Absent(_)), Origin::SelfMade) => return None,
            (Err(Fault::Absent(_)), Origin::Requested) => {
                let mut entry = CertificateEntry { missing: true, ..CertificateEntry::new(NAME) };
                entry.add(
                    ProblemCode::Missing,
                    Severity::Warning,
                    "the kubelet has none, so `kubectl logs` fails there",
                );
                entry
            }
            (Err(fault), _) => CertificateEntry::faulty(NAME, &fault),
        };
        if origin == Origin::Requested {
            let waits = [ProblemCode::Missing, ProblemCode::Expired, ProblemCode::ExpiresSoon];
            for problem in entry.problems.iter_mut().filter(|problem| waits.contains(&problem.code)) {
                problem.message += "; its request may be waiting for approval in `kubectl get csr`";
            }
        }
        Some(entry)
    }

    fn serving_files(&self) -> (Pair, Origin) {
        let (folder, root, rotated) = (&self.folder, parent(&self.folder), self.folder.join(ROTATED_FILE));
        let is_requested = match &self.settings {
            Some(Settings { tls_cert_file: Some(certificate), tls_private_key_file: Some(key), .. })
                if !certificate.as_os_str().is_empty() =>
            {
                return (Pair { certificate: root.join(certificate), key: root.join(key) }, Origin::Configured);
            }
            Some(settings) => settings.requests_one == Some(true),
            None => self.inspection.disk.exists(&rotated),
        };
        match is_requested {
            true => (Pair { certificate: rotated.clone(), key: rotated }, Origin::Requested),
            false => {
                (Pair { certificate: folder.join("kubelet.crt"), key: folder.join("kubelet.key") }, Origin::SelfMade)
            }
        }
    }
}

fn folder(inspection: &Inspection<'_>) -> Option<PathBuf> {
    let tree = inspection.tree;
    let credential = tree.leaves.get(&Leaf::Kubelet)?.as_ref().ok();
    let rotated = credential.and_then(|found| found.references().find(|path| path.ends_with(CLIENT_FILE)));
    rotated.map(|path| parent(path).into()).or((!tree.folders.is_a_copy()).then(|| DEFAULT_FOLDER.into()))
}

fn judge(inspection: &Inspection<'_>, credential: &Credential) -> CertificateEntry {
    let (mut entry, chain) = (inspection.loaded(NAME, credential), &credential.chain);
    let cluster_ca = inspection.tree.authority(Ca::Kubernetes).ok();
    let is_the_cluster_s = cluster_ca.is_some_and(|ca| chain.path_to(&ca.bundle).is_some());
    // The kubelet makes a CA of its own for it, and appends that.
    let is_self_signed = !is_the_cluster_s && chain.path_to(chain).is_some();
    entry.ca_name = is_the_cluster_s.then(|| Ca::Kubernetes.name().into());
    entry.externally_managed = !is_the_cluster_s;
    let verifier = inspection.api_server;
    match verifier.and_then(|pod| Some(pod.on_host(pod.flag("--kubelet-certificate-authority")?))) {
        Some(named) => {
            let ca_file = inspection.tree.folders.locate(named);
            peers::add_ca_file(inspection, &mut entry, credential, &[Purpose::Server], &ca_file);
        }
        None if is_self_signed => excuse_dates(&mut entry),
        None => {}
    }
    entry
}

fn excuse_dates(entry: &mut CertificateEntry) {
    let of_dates = [ProblemCode::Expired, ProblemCode::ExpiresSoon, ProblemCode::NotYetValid];
    for problem in entry.problems.iter_mut().filter(|problem| of_dates.contains(&problem.code)) {
        problem.status = Severity::Ok;
        problem.message += "; it is self-signed, and kubeadm's API server does not verify it";
    }
    entry.status = Severity::worst(entry.problems.iter().map(|problem| problem.status));
    entry.unverified = true;
}
