//! The same answers as kubeadm, and results that openssl and promtool accept.

use std::os::unix::fs::{MetadataExt, chown};

use serde_json::Value;

use super::lab::{CONFIG, Lab};
use super::pki::{LEAVES, Pki, codes, names};
use crate::common::DAYTWO;

fn assert_same_as_kubeadm(lab: &Lab, exit_code: i32) {
    let theirs = lab.inside(&format!("kubeadm certs check-expiration -o json {CONFIG}")).exits(0).json();
    let ours = lab.daytwo(&format!("certs check-expiration -o json {CONFIG}")).exits(exit_code).json();
    assert_contains(&ours, &theirs, "");
}

fn assert_contains(ours: &Value, theirs: &Value, key: &str) {
    match theirs {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, value)| assert_contains(ours.get(key).expect(key), value, key))
        }
        Value::Array(items) => {
            assert_eq!(names(ours), names(theirs));
            items.iter().enumerate().for_each(|(place, item)| assert_contains(&ours[place], item, key));
        }
        _ if key == "residualTime" => assert!((0..120).contains(&(theirs.as_i64().unwrap() - ours.as_i64().unwrap()))),
        _ => assert_eq!(ours, theirs, "{key}"),
    }
}

#[test]
fn every_key_of_kubeadms_json_has_the_same_value() {
    for algorithm in ["RSA-2048", "ECDSA-P256"] {
        let lab = Lab::by_kubeadm(algorithm);
        assert_same_as_kubeadm(&lab, 0);

        let ca_key = lab.read("k/pki/ca.key");
        lab.remove("pki/ca.key");
        assert_same_as_kubeadm(&lab, 0);
        lab.write("k/pki/ca.key", ca_key);

        lab.shell(
            "cd k/pki && openssl req -new -key apiserver.key -subj /CN=kube-apiserver |
             openssl x509 -req -CA ca.crt -CAkey ca.key -days -1 -out apiserver.crt",
        )
        .exits(0);
        assert_same_as_kubeadm(&lab, 11);
        lab.ok("certs renew apiserver");

        lab.remove("pki/front-proxy-client.crt super-admin.conf");
        assert_same_as_kubeadm(&lab, 11);

        let external = "etcd: {external: {endpoints: ['https://etcd.invalid:2379']}}\n";
        lab.write("k/kubeadm.yaml", lab.read("k/kubeadm.yaml") + external);
        assert_same_as_kubeadm(&lab, 11);
    }
}

#[test]
fn openssl_verifies_renewals_and_sees_the_same_identity() {
    let lab = Lab::by_kubeadm("RSA-2048");
    lab.shell(
        "openssl req -new -key k/pki/apiserver.key -multivalue-rdn \
           -subj '/DC=com/DC=example/O=a+O=b/OU=x/OU=y/O=ops/CN=kube-apiserver' \
           -addext 'subjectAltName=DNS:cp1,IP:::1,URI:spiffe://a/b,email:a@example.test' \
           -addext 'extendedKeyUsage=serverAuth,1.2.3.4' -addext '1.3.6.1.4.1.99999.1=ASN1:UTF8String:private' |
         openssl x509 -req -CA k/pki/ca.crt -CAkey k/pki/ca.key -copy_extensions copy -out k/pki/apiserver.crt",
    )
    .exits(0);
    let identity = |name: &str| {
        lab.write("leaf.crt", lab.pair(name).0);
        let hidden = "no_serial,no_validity,no_pubkey,no_sigdump";
        let shown =
            format!("openssl x509 -in leaf.crt -noout -text -certopt {hidden} | sed '/Subject Key Identifier/,+1d'");
        lab.shell(&shown).exits(0).stdout
    };
    let before = LEAVES.map(identity);
    assert!(before[1].contains("O = a + O = b") && before[1].contains("spiffe://a/b"), "{}", before[1]);
    for flags in ["", "--key-algorithm ECDSA-P384"] {
        lab.ok(&format!("certs renew all {flags}"));
        for (name, before) in LEAVES.into_iter().zip(&before) {
            assert_eq!(&identity(name), before);
            lab.write("leaf.key", lab.pair(name).1);
            let ca = if name.contains("etcd") {
                "etcd/ca"
            } else if name.contains("proxy") {
                "front-proxy-ca"
            } else {
                "ca"
            };
            lab.shell(&format!(
                "openssl verify -x509_strict -CAfile k/pki/{ca}.crt leaf.crt
                 openssl pkey -in leaf.key -check -noout
                 cmp <(openssl pkey -in leaf.key -pubout) <(openssl x509 -in leaf.crt -pubkey -noout)"
            ))
            .exits(0);
        }
    }
}

#[test]
fn openssl_as_an_external_ca_completes_the_round_trip() {
    let lab = Lab::by_kubeadm("ECDSA-P256");
    lab.shell("mkdir vault && cp -r k/pki/* vault && rm k/pki/{ca,etcd/ca,front-proxy-ca}.key").exits(0);
    lab.ok("certs csr all --out-dir out");
    let sign = |copy: &str| {
        lab.shell(&format!(
            "for request in out/*.csr; do
               case $request in *etcd*) ca=etcd/ca ;; *proxy*) ca=front-proxy-ca ;; *) ca=ca ;; esac
               openssl x509 -req -in $request -CA vault/$ca.crt -CAkey vault/$ca.key -days 90 -copy_extensions {copy} -out $request.crt
             done"
        ))
        .exits(0)
    };
    sign("none");
    lab.run("certs import --from-dir out").exits(4).says("-copy_extensions copy");
    sign("copy");
    assert_eq!(names(&lab.json("certs import --from-dir out")["renewed"]), LEAVES);
    assert_same_as_kubeadm(&lab, 0);
}

#[test]
fn promtool_accepts_the_metrics() {
    let lab = Lab(Pki::new());
    lab.remove("pki/apiserver.crt");
    for command in ["check-expiration", "scan k"] {
        lab.write("metrics", lab.ok(&format!("-o prometheus certs {command} --fail-on never")).stdout);
        lab.shell("grep -q _timestamp_seconds metrics && promtool check metrics <metrics").exits(0);
    }
}

#[test]
fn owners_stay_and_another_user_can_check_without_the_keys() {
    let lab = Lab(Pki::new());
    let key = lab.path("k/pki/etcd/server.key");
    chown(&key, Some(1234), Some(5678)).unwrap();
    lab.ok("certs renew all");
    assert_eq!(key.metadata().map(|found| (found.uid(), found.gid())).unwrap(), (1234, 5678));

    lab.shell(&format!("chmod 755 . && install -m 755 {} daytwo", shlex::try_quote(DAYTWO).unwrap())).exits(0);
    let as_nobody =
        |line: &str| lab.shell(&format!("setpriv --reuid 65534 --regid 65534 --clear-groups ./daytwo {line}"));
    let report = as_nobody("-o json certs check-expiration").exits(10).json();
    assert_eq!(
        (codes(&report, "apiserver"), codes(&report, "admin.conf")),
        (vec!["key-not-checked"], vec!["unreadable"])
    );
    as_nobody("certs check-expiration --public-only").exits(0);
    for command in ["renew all", "renew all --dry-run", "restart --dry-run"] {
        as_nobody(&format!("certs {command}")).exits(1).says("as root");
    }
}
