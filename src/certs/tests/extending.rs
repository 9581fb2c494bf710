//! A CA's later end, and the edit of the files that trust it.

use super::{Memory, key, now};
use crate::certs::ca::extend;
use crate::certs::ca::trust::Swap;
use crate::certs::certificate::{Certificate, Signature};
use crate::certs::layout::Ca;
use crate::support::duration::DAY;

fn later(disk: &Memory, days: u32) -> Certificate {
    extend::issue(&disk.tree(), &[Ca::Kubernetes], now().after(DAY * days)).remove(&Ca::Kubernetes).unwrap().unwrap()
}

#[test]
fn nothing_but_the_end_changes() {
    let disk = Memory::with_pki();
    let (old, new) = (Certificate::read(&disk.bytes("/k/pki/ca.crt")).unwrap(), later(&disk, 40_000));
    let (old_fields, new_fields) = (old.signed_fields().unwrap(), new.signed_fields().unwrap());
    assert_eq!(old_fields.iter().zip(&new_fields).filter(|(old, new)| old != new).count(), 1);
    assert_eq!((new.not_before, new.not_after), (old.not_before, now().after(DAY * 40_000)));
    assert_eq!(new.signature_by(&old), Signature::Good);
}

#[test]
fn the_rest_of_a_bundle_stays_with_its_comments() {
    let (disk, other) = (Memory::with_pki(), Memory::with_pki());
    let [own, other] = [&disk, &other].map(|disk| String::from_utf8(disk.bytes("/k/pki/ca.crt")).unwrap());
    let new = later(&disk, 4000);
    let edited = Swap::to(&new).in_bundle(format!("# ours\n{own}# theirs\n{other}{own}").as_bytes()).unwrap();
    assert_eq!(String::from_utf8(edited.clone()).unwrap(), format!("# ours\n{}# theirs\n{other}", new.pem()));
    assert_eq!([Swap::to(&new).in_bundle(&edited), Swap::to(&new).in_bundle(other.as_bytes())], [None, None]);
}

#[test]
fn a_certificate_from_another_node_must_be_this_ca_s_own() {
    let mut disk = Memory::with_pki();
    let plan =
        |disk: &Memory, new| extend::plan(&disk.tree(), disk, &[(Ca::Kubernetes, new)].into()).map(|it| it.len());
    assert!(plan(&disk, later(&Memory::with_pki(), 4000)).unwrap_err().message().contains("another CA by that name"));
    let (sooner, new) = (later(&disk, 4000), later(&disk, 5000));
    assert_eq!(plan(&disk, new.clone()), Ok(1));
    disk.put("/k/pki/ca.crt", new.pem());
    assert!(plan(&disk, sooner).unwrap_err().message().contains("already"));
    disk.put("/k/pki/ca.key", key().pem());
    assert!(extend::issue(&disk.tree(), &[], now().after(DAY * 6000))[&Ca::Kubernetes].is_err());
}
