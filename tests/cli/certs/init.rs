use super::pki::{Pki, days_left, inspect, names};

const INIT: &str = "certs init --key-algorithm ECDSA-P256 --node-name";

#[test]
fn a_new_tree_is_healthy_and_its_keys_are_private() {
    let pki = Pki::empty();
    pki.ok(&format!("{INIT} CP1 --dry-run"));
    assert!(!pki.path("k").exists());
    pki.ok(&format!("{INIT} CP1 --server https://lb.example:8443 --san 10.1.1.1"));
    pki.ok("certs check-expiration");
    assert_eq!(pki.files("k").len(), 27);
    for path in pki.files("k").keys().map(|path| format!("k/{}", path.display())) {
        assert_eq!(pki.mode(&path), if path.ends_with(".crt") { 0o644 } else { 0o600 }, "{path}");
    }
    let sans = inspect(&pki.pair("apiserver").0, |parsed| format!("{:?}", parsed.subject_alternative_name()));
    assert!(
        ["\"cp1\"", "\"lb.example\"", "[10, 1, 1, 1]", "[10, 96, 0, 1]"].iter().all(|san| sans.contains(san)),
        "{sans}"
    );
    assert!(pki.read("k/admin.conf").contains("server: https://lb.example:8443\n"));
}

#[test]
fn one_file_in_the_way_stops_it_all() {
    let pki = Pki::empty();
    pki.write("k/scheduler.conf", "mine");
    pki.run(&format!("{INIT} cp1")).exits(4).says("scheduler.conf exists already");
    assert_eq!((pki.files("k").len(), pki.read("k/scheduler.conf").as_str()), (1, "mine"));
    pki.run(&format!("{INIT} 'a b'")).exits(2);
    pki.run(&format!("{INIT} cp1 --server lb:6443")).exits(2);
}

#[test]
fn a_kubeadm_configuration_is_followed() {
    let pki = Pki::empty();
    pki.write(
        "kubeadm.yaml",
        "kind: InitConfiguration\nnodeRegistration: {name: cp9}\n---\nkind: ClusterConfiguration\n\
         encryptionAlgorithm: ECDSA-P256\ncertificateValidityPeriod: 2400h\ncontrolPlaneEndpoint: lb.example\n\
         networking: {serviceSubnet: 172.20.0.0/16, dnsDomain: corp}\netcd: {external: {}}\n",
    );
    pki.ok("certs init --config kubeadm.yaml");
    let certificate = pki.pair("apiserver").0;
    let sans = inspect(&certificate, |parsed| format!("{:?}", parsed.subject_alternative_name()));
    assert!(["cp9", "lb.example", "svc.corp", "[172, 20, 0, 1]"].iter().all(|san| sans.contains(san)), "{sans}");
    assert_eq!((days_left(&certificate), names(&pki.json("certs check-expiration")["certificates"]).len()), (100, 7));
}
