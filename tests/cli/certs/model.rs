//! A check is "ok" only while a plain model of the control plane, made of rustls, still accepts the tree.

use std::cell::Cell;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;
use rustls::RootCertStore;
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::ServerCertVerifier;
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use rustls::server::WebPkiClientVerifier;
use rustls::sign::CertifiedKey;
use x509_parser::prelude::{FromDer, X509Certificate};

use super::damage::{Damage, Flaw, Part, damages, runner};
use super::pki::{LEAVES, Pki, copy_folder};

type Verdict<T = ()> = Result<T, Box<dyn std::error::Error>>;

#[test]
fn a_damaged_tree_is_ok_only_if_every_handshake_would_still_work() {
    let (healthy, another_cluster) = (Pki::new(), Pki::new());
    let api_server = "metadata: {}\nspec: {containers: [{args: ['--etcd-servers=https://127.0.0.1:2379']}]}";
    healthy.write("k/manifests/kube-apiserver.yaml", api_server);
    handshakes(&healthy).unwrap();
    let parts: Vec<_> = LEAVES.into_iter().chain(["kubelet.conf"]).flat_map(Part::of).collect();
    let (called_ok, refused) = (Cell::new(0), Cell::new(0));
    let outcome = runner(256).run(&(select(parts), damages()), |(part, damage)| {
        let pki = Pki::empty();
        copy_folder(&healthy.path("k"), &pki.path("k"));
        damage.apply(&pki, part, &another_cluster);
        let (check, verdict) = (pki.run("certs check-expiration"), handshakes(&pki));
        prop_assert!(matches!(check.code, Some(0 | 10 | 11)), "{check}");
        let is_ok = check.code == Some(0);
        prop_assert!(!is_ok || verdict.is_ok(), "{verdict:?}, but the check is ok");
        let is_harmless = matches!(damage, Damage::IssuedAgain(Flaw::None) | Damage::SavedWithLineEnds("\r\n"));
        prop_assert!(is_ok || !is_harmless, "a false alarm: {check}");
        called_ok.set(called_ok.get() + u32::from(is_ok));
        refused.set(refused.get() + u32::from(verdict.is_err()));
        Ok(())
    });
    outcome.unwrap();
    assert!(called_ok.get() >= 20 && refused.get() >= 100, "too few of one kind: {called_ok:?}, {refused:?}");
}

fn handshakes(pki: &Pki) -> Verdict {
    for leaf in LEAVES.into_iter().chain(["kubelet.conf"]) {
        let chain = certificates(pki, Part::Certificate(leaf))?;
        let key = PrivateKeyDer::from_pem_slice(&pem_file(pki, Part::Key(leaf))?)?;
        CertifiedKey::from_der(chain.clone(), key, &default_provider())?;
        let trusted = roots(pki, Part::Ca(leaf))?;
        if ["apiserver", "etcd-server", "etcd-peer"].contains(&leaf) {
            // Only the other members know by which address they reach a peer.
            let any_name = leaf == "etcd-peer";
            accepts_server(trusted.clone(), &chain, any_name)?;
        }
        if !["apiserver", "etcd-server"].contains(&leaf) {
            let verifier = WebPkiClientVerifier::builder_with_provider(trusted, default_provider().into()).build()?;
            verifier.verify_client_cert(&chain[0], &chain[1..], UnixTime::now())?;
        }
        if leaf.ends_with(".conf") {
            accepts_server(
                roots(pki, Part::CaData(leaf))?,
                &certificates(pki, Part::Certificate("apiserver"))?,
                false,
            )?;
        }
    }
    Ok(())
}

fn accepts_server(trusted: Arc<RootCertStore>, chain: &[CertificateDer<'_>], any_name: bool) -> Verdict {
    let verifier = WebPkiServerVerifier::builder_with_provider(trusted, default_provider().into()).build()?;
    let verify = |name: &str| -> Verdict {
        verifier.verify_server_cert(&chain[0], &chain[1..], &name.try_into()?, &[], UnixTime::now())?;
        Ok(())
    };
    verify("127.0.0.1").or_else(|refusal| if any_name { verify("192.0.2.99") } else { Err(refusal) })
}

/// Go, unlike rustls, looks at a root's dates and extensions too.
fn roots(pki: &Pki, part: Part) -> Verdict<Arc<RootCertStore>> {
    let mut store = RootCertStore::empty();
    for root in certificates(pki, part)? {
        let (_, parsed) = X509Certificate::from_der(&root)?;
        let is_understood = parsed.extensions().iter().all(|it| !(it.critical && it.parsed_extension().unsupported()));
        let usage = parsed.extended_key_usage()?;
        if parsed.validity().is_valid() && is_understood && usage.is_none_or(|usage| !usage.value.code_signing) {
            store.add(root.clone())?;
        }
    }
    Ok(store.into())
}

fn certificates(pki: &Pki, part: Part) -> Verdict<Vec<CertificateDer<'static>>> {
    let found = CertificateDer::pem_slice_iter(&pem_file(pki, part)?).collect::<Result<Vec<_>, _>>()?;
    if found.is_empty() { Err(format!("{part:?} holds no certificate").into()) } else { Ok(found) }
}

/// Go ends a line at a line feed only.
fn pem_file(pki: &Pki, part: Part) -> Verdict<Vec<u8>> {
    let bytes = part.read(pki).filter(|bytes| bytes.contains(&b'\n'));
    Ok(bytes.ok_or_else(|| format!("{part:?} is absent, or one line"))?)
}
