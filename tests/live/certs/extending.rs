//! An extended CA, as openssl and kubeadm see it.

use super::lab::{CONFIG, Lab};
use super::pki::days_left;

/// Each leaf of the first tree against the CA of the second.
const VERIFY: &str = r#"verify() {
  for leaf in apiserver apiserver-kubelet-client; do openssl verify -CAfile $2/pki/ca.crt $1/pki/$leaf.crt; done
  for leaf in apiserver-etcd-client etcd/{server,peer,healthcheck-client}; do
    openssl verify -CAfile $2/pki/etcd/ca.crt $1/pki/$leaf.crt
  done
  openssl verify -CAfile $2/pki/front-proxy-ca.crt $1/pki/front-proxy-client.crt
  sed -n 's/ *client-certificate-data: //p' $1/admin.conf | base64 -d | openssl verify -CAfile $2/pki/ca.crt
}"#;
const JOIN_HASH: &str = "openssl x509 -pubkey -noout -in k/pki/ca.crt | openssl pkey -pubin -outform der | sha256sum";

/// kubeadm verifies every certificate and kubeconfig that exists already against the CAs.
fn assert_kubeadm_accepts(lab: &Lab) {
    let before = lab.files("k/pki");
    lab.inside(&format!("kubeadm init phase certs all {CONFIG}")).exits(0).says("Using existing apiserver certificate");
    lab.inside(&format!("kubeadm certs check-expiration {CONFIG}")).exits(0);
    assert!(lab.files("k/pki") == before);
}

#[test]
fn old_leaves_verify_under_the_new_certificate_and_new_ones_under_the_old() {
    for algorithm in ["RSA-2048", "ECDSA-P256"] {
        let lab = Lab::by_kubeadm(algorithm);
        let hash = lab.shell(&format!("mkdir old && cp -r k/pki k/*.conf old && {JOIN_HASH}")).exits(0).stdout;
        lab.daytwo("certs ca extend all --validity 20y").exits(0);
        assert!(days_left(&lab.read("k/pki/ca.crt")) > 7000);
        assert_eq!(lab.shell(JOIN_HASH).exits(0).stdout, hash);
        lab.shell(&format!("{VERIFY}; verify old k")).exits(0);
        assert_kubeadm_accepts(&lab);
        lab.inside(&format!("kubeadm init phase kubeconfig admin {CONFIG}")).exits(0).says("Using existing");

        lab.inside(&format!("kubeadm certs renew all {CONFIG}")).exits(0);
        lab.shell(&format!("{VERIFY}; verify k old")).exits(0);
        lab.daytwo("certs renew all").exits(0);
        lab.shell(&format!("{VERIFY}; verify k old; cd old && cp --parents pki/{{,etcd/,front-proxy-}}ca.crt ../k"))
            .exits(0);
        assert_kubeadm_accepts(&lab);
    }
}

#[test]
fn a_leaf_that_names_its_ca_s_serial_and_a_root_of_version_1_still_verify() {
    let lab = Lab::by_kubeadm("ECDSA-P256");
    lab.shell(
        "cd k/pki
         openssl req -new -key apiserver.key -subj /CN=kube-apiserver |
           openssl x509 -req -CA ca.crt -CAkey ca.key -out apiserver.crt -extfile <(echo authorityKeyIdentifier=keyid,issuer:always)
         openssl req -new -key front-proxy-ca.key -subj /CN=old | openssl x509 -req -key front-proxy-ca.key -out front-proxy-ca.crt
         openssl req -new -key front-proxy-client.key -subj /CN=front-proxy-client |
           openssl x509 -req -CA front-proxy-ca.crt -CAkey front-proxy-ca.key -out front-proxy-client.crt",
    )
    .exits(0);
    lab.daytwo("certs ca extend all --validity 20y").exits(0);
    lab.shell(&format!("{VERIFY}; verify k k; openssl x509 -text -in k/pki/front-proxy-ca.crt"))
        .exits(0)
        .says("Version: 1");
}
