//! Wrappings and algorithms, as openssl writes them.

use serde_json::json;

use super::lab::Lab;
use super::pki::{Pki, codes};

const CHECK: &str = "-o json certs check-expiration";

/// A request for the API server's certificate in `out`, and the CA's key gone from the tree.
fn requested() -> Lab {
    let lab = Lab(Pki::new());
    lab.shell("mv k/pki/ca.key ca.key").exits(0);
    lab.ok("certs csr apiserver --out-dir out");
    lab
}

fn sign(lab: &Lab, ca: &str, digest: &str) {
    let by = format!("-CA {ca} -CAkey ca.key -set_serial 7 -{digest}");
    lab.shell(&format!("openssl x509 -req -in out/apiserver.csr {by} -days 90 -copy_extensions copy -out signed.crt"))
        .exits(0);
}

#[test]
fn a_scan_opens_each_container_or_names_it() {
    let lab = Lab(Pki::new());
    lab.shell(
        "mkdir s && cd k/pki
         bundle='openssl crl2pkcs7 -nocrl -certfile apiserver.crt -certfile ca.crt'
         $bundle -out ../../s/pem.p7b; $bundle -outform DER -out ../../s/der.p7c
         pack='openssl pkcs12 -export -in apiserver.crt -inkey apiserver.key -certfile ca.crt'
         $pack -passout pass: -out ../../s/open.p12; $pack -legacy -passout pass: -out ../../s/legacy.pfx
         $pack -passout pass:secret -out ../../locked.p12
         openssl x509 -in ca.crt -addtrust serverAuth -trustout -out ../../trusted.pem",
    )
    .exits(0);
    for (file, count) in
        [("s/pem.p7b", 2), ("s/der.p7c", 2), ("s/open.p12", 2), ("s/legacy.pfx", 2), ("trusted.pem", 1)]
    {
        assert_eq!(lab.json(&format!("certs scan {file}"))["certificates"].as_array().unwrap().len(), count, "{file}");
    }
    lab.run("certs scan s locked.p12").exits(10).says("locked.p12: it is PKCS#12 with a password");
}

#[test]
fn a_corporate_ca_s_p7b_is_imported() {
    for form in ["PEM", "DER"] {
        let lab = requested();
        sign(&lab, "k/pki/ca.crt", "sha256");
        let bundle = "openssl crl2pkcs7 -nocrl -certfile k/pki/ca.crt -certfile signed.crt";
        lab.shell(&format!("{bundle} -outform {form} -out out/certnew.p7b")).exits(0);
        assert_eq!(lab.json("certs import --from-dir out")["renewed"], json!(["apiserver"]));
        assert!(lab.read("k/pki/apiserver.crt").starts_with(&lab.read("signed.crt")));
        lab.ok(CHECK);
    }
}

#[test]
fn a_signature_is_accepted_exactly_when_go_accepts_it() {
    let lab = requested();
    sign(&lab, "k/pki/ca.crt", "sha1");
    let import = "certs import apiserver --cert signed.crt --key out/apiserver.key";
    lab.run(import).exits(4).says("SHA-1");
    lab.shell("cp signed.crt k/pki/apiserver.crt; cp out/apiserver.key k/pki/").exits(0);
    assert_eq!(codes(&lab.run(CHECK).exits(11).json(), "apiserver"), ["rejected"]);

    sign(&lab, "k/pki/ca.crt", "sha512");
    lab.ok(import);
    assert_eq!(codes(&lab.ok(CHECK).json(), "apiserver"), [""; 0]);

    lab.shell("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-521 -nodes -subj /CN=kubernetes -keyout ca.key -out other.crt").exits(0);
    sign(&lab, "other.crt", "sha512");
    lab.run(import).exits(4).says("does not chain");
    lab.shell("cat other.crt >>k/pki/ca.crt").exits(0);
    lab.ok(import);
}
