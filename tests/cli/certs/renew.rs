use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rcgen::KeyPair;
use serde_json::json;

use super::pki::{LEAVES, Pki, authority, copy_folder, days_left, inspect, names, params, server};

fn sans(certificate: &str) -> String {
    inspect(certificate, |parsed| {
        let names = &parsed.subject_alternative_name().unwrap().unwrap().value.general_names;
        names.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
    })
}

#[test]
fn all_gives_eleven_leaves_new_keys_and_touches_nothing_else() {
    let pki = Pki::new();
    let (before, old_pairs) = (pki.files("k"), LEAVES.map(|name| pki.pair(name)));
    let report = pki.ok("-o json certs renew all").never_says("PRIVATE").json();
    assert_eq!(names(&report["renewed"]), LEAVES);
    assert_eq!(report["restart"], json!(["kube-controller-manager", "kube-scheduler"]));
    for (name, (old_certificate, old_key)) in LEAVES.into_iter().zip(old_pairs) {
        let (certificate, key) = pki.pair(name);
        assert!(
            certificate != old_certificate && key != old_key && key.starts_with("-----BEGIN EC PRIVATE KEY"),
            "{name}"
        );
        assert_eq!(days_left(&certificate), 365);
    }
    let after = pki.files("k");
    assert!(after.keys().eq(before.keys()));
    assert_eq!(after.iter().filter(|(path, bytes)| before[*path] != **bytes).count(), 7 * 2 + 4);
    pki.assert_pairs_match("after renewal");
    pki.ok("certs check-expiration");
}

#[test]
fn a_dry_run_changes_nothing_and_exits_as_the_real_run_would() {
    let pki = Pki::new();
    pki.copy_from(&Pki::new(), "admin.conf");
    let before = pki.files("k");
    let report = pki.run("-o json certs renew all --dry-run --post-hook 'touch ran'").exits(6).json();
    assert_eq!((names(&report["renewed"]).len(), &report["dryRun"]), (10, &json!(true)));
    pki.run("certs renew admin.conf --dry-run").exits(4);
    assert!(pki.files("k") == before && !pki.path("k/.daytwo").exists() && !pki.path("ran").exists());
}

#[test]
fn names_are_checked() {
    let pki = Pki::new();
    pki.run("certs renew api-server").exits(2).says("apiserver-kubelet-client, controller-manager.conf");
    pki.run("certs renew etcd-ca").exits(4).says("`daytwo certs ca extend etcd-ca`");
    pki.run("certs renew all apiserver").exits(2);
    pki.run("certs renew all --add-san a.example").exits(2).says("named");
    pki.run("certs renew all --validity 0s").exits(2);
    pki.remove("super-admin.conf");
    pki.run("certs renew super-admin.conf").exits(3);
    assert_eq!(pki.json("certs renew all")["skipped"][0]["code"], "missing");
}

#[test]
fn only_what_is_due_is_renewed_and_quietly() {
    let pki = Pki::new();
    pki.apiserver_ends_in(20);
    assert_eq!(pki.json("certs renew all --if-expires-within 30d")["renewed"], json!(["apiserver"]));
    let before = pki.files("k");
    let run = pki.ok("--quiet certs renew all --if-expires-within 30d --restart");
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("", ""));
    assert!(pki.files("k") == before);
    assert_eq!(pki.json("certs rollback --list")["backups"].as_array().unwrap().len(), 1);
}

#[test]
fn a_foreign_leaf_refuses_when_named_and_is_skipped_under_all() {
    let pki = Pki::new();
    pki.copy_from(&Pki::new(), "admin.conf");
    pki.write("k/pki/etcd/peer.crt", "damaged");
    let before = pki.files("k");
    pki.run("certs renew apiserver admin.conf").exits(4).says("--allow-new-ca");
    pki.run("certs renew etcd-peer").exits(1).says("peer.crt");
    assert!(pki.files("k") == before && !pki.path("k/.daytwo").exists());

    let report = pki.run("-o json certs renew all").exits(6).json();
    assert_eq!((names(&report["skipped"]), names(&report["renewed"]).len()), (vec!["admin.conf", "etcd-peer"], 9));
    pki.ok("certs renew admin.conf --allow-new-ca");
    assert_eq!(pki.embedded("k/admin.conf", "certificate-authority-data"), pki.read("k/pki/ca.crt"));
}

#[test]
fn a_ca_key_that_does_not_match_signs_nothing() {
    let pki = Pki::new();
    pki.copy_from(&Pki::new(), "pki/front-proxy-ca.key");
    pki.run("certs renew front-proxy-client --allow-new-ca").exits(4).says("does not match");
    assert_eq!(names(&pki.run("-o json certs renew all").exits(6).json()["skipped"]), ["front-proxy-client"]);
}

#[test]
fn a_leaf_ends_with_its_ca_and_an_expired_ca_signs_nothing() {
    let pki = Pki::new();
    let ca_expires_in = |days| {
        let (mut ca, key) = (authority("kubernetes"), KeyPair::from_pem(&pki.read("k/pki/ca.key")).unwrap());
        ca.not_after = params("", days).not_after;
        pki.write("k/pki/ca.crt", ca.self_signed(&key).unwrap().pem());
    };
    ca_expires_in(20);
    pki.ok("certs renew apiserver").says("valid only until");
    assert_eq!(days_left(&pki.pair("apiserver").0), 20);
    pki.run("certs renew apiserver --if-expires-within 30d").exits(6).says("no later");
    ca_expires_in(-1);
    pki.run("certs renew apiserver").exits(4).says("expired on");
    assert_eq!(names(&pki.run("-o json certs renew all").exits(6).json()["renewed"]).len(), 5);
}

#[test]
fn a_leaf_whose_key_is_lost_renews_with_a_private_new_one() {
    let pki = Pki::new();
    pki.remove("pki/apiserver.key");
    pki.write("k/pki/etcd/peer.key", "");
    pki.run("certs renew apiserver --reuse-key").exits(4);
    pki.ok("certs renew apiserver etcd-peer");
    pki.assert_pairs_match("after losing keys");
    assert_eq!(pki.mode("k/pki/apiserver.key"), 0o600);
}

#[test]
fn the_keys_kind_and_encoding_stay_unless_a_flag_or_the_configuration_says() {
    let pki = Pki::new();
    let kind = || inspect(&pki.pair("apiserver").0, |parsed| parsed.public_key().parsed().unwrap().key_size());
    pki.forge_apiserver(&server("a", 9), &KeyPair::generate_for(&rcgen::PKCS_ECDSA_P384_SHA384).unwrap());
    pki.write("silent.yaml", "kind: ClusterConfiguration\n");
    pki.ok("certs renew apiserver --config silent.yaml");
    assert!(kind() == 384 && pki.pair("apiserver").1.starts_with("-----BEGIN PRIVATE KEY"));

    pki.write(
        "loud.yaml",
        "kind: ClusterConfiguration\nencryptionAlgorithm: ECDSA-P256\ncertificateValidityPeriod: 2400h",
    );
    pki.ok("certs renew apiserver --config loud.yaml");
    assert_eq!((kind(), days_left(&pki.pair("apiserver").0)), (256, 100));
    pki.ok("certs renew apiserver --config loud.yaml --key-algorithm rsa-2048 --validity 50d");
    assert_eq!((kind(), days_left(&pki.pair("apiserver").0)), (2048, 50));

    let key = pki.pair("apiserver").1;
    pki.ok("certs renew apiserver --config loud.yaml --reuse-key");
    assert_eq!((pki.pair("apiserver").1, days_left(&pki.pair("apiserver").0)), (key, 100));
}

#[test]
fn an_unsupported_key_is_reported_but_refused_by_name() {
    let pki = Pki::new();
    pki.forge_apiserver(&server("a", 99), &KeyPair::generate_for(&rcgen::PKCS_ED25519).unwrap());
    pki.ok("certs check-expiration");
    pki.run("certs renew apiserver").exits(4).says("Ed25519");
    pki.ok("certs renew apiserver --key-algorithm ECDSA-P256");
}

#[test]
fn sans_are_added_and_removed_and_the_rest_stay() {
    let pki = Pki::new();
    let before = sans(&pki.pair("apiserver").0);
    pki.ok("certs renew apiserver --add-san api.example.test --add-san CP1 --remove-san kubernetes.default --if-expires-within 1d");
    assert_eq!(
        sans(&pki.pair("apiserver").0),
        before.replace("DNSName(kubernetes.default) ", "") + " DNSName(api.example.test)"
    );
    pki.run("certs renew apiserver --add-san 10.0.0.256").exits(2);
    let run = pki.ok("certs renew apiserver --remove-san api.example.test --remove-san api.exmaple.test --dry-run");
    run.says("has no SAN DNS:api.exmaple.test")
        .never_says("has no SAN DNS:api.example.test")
        .never_says("valid only until");
}

#[test]
fn modes_links_and_a_chain_after_the_leaf_stay() {
    let pki = Pki::new();
    let ca = pki.read("k/pki/ca.crt");
    let stored = pki.write("store/serving.crt", pki.read("k/pki/apiserver.crt") + &ca);
    pki.remove("pki/apiserver.crt");
    symlink("../../store/serving.crt", pki.path("k/pki/apiserver.crt")).unwrap();
    fs::set_permissions(pki.path("k/pki/apiserver.key"), fs::Permissions::from_mode(0o440)).unwrap();
    let old = pki.read("store/serving.crt");
    pki.ok("certs renew all");
    assert!(pki.path("k/pki/apiserver.crt").is_symlink() && !stored.is_symlink());
    assert!(pki.read("store/serving.crt") != old && pki.read("store/serving.crt").ends_with(&ca));
    assert_eq!((pki.mode("k/pki/apiserver.key"), stored.metadata().unwrap().nlink()), (0o440, 1));
    assert_eq!(pki.files("store").len(), 1);
    pki.assert_pairs_match("through a link");
}

#[test]
fn a_kubeconfig_keeps_its_other_bytes_and_gains_its_ca() {
    let pki = Pki::new();
    let foreign = Pki::new().read("k/pki/ca.crt");
    let trusting = format!("certificate-authority-data: {}", STANDARD.encode(&foreign));
    pki.rewrite("k/admin.conf", "certificate-authority-data", &trusting);
    pki.write("k/admin.conf", format!("# mine\n{}- name: bot\n  user: {{token: t}}", pki.read("k/admin.conf")));
    let frame =
        || pki.read("k/admin.conf").lines().filter(|line| !line.contains("-data: ")).collect::<Vec<_>>().join("\n");
    let before = frame();
    pki.ok("certs renew admin.conf");
    assert_eq!(frame(), before);
    assert_eq!(pki.embedded("k/admin.conf", "certificate-authority-data"), foreign + &pki.read("k/pki/ca.crt"));
}

#[test]
fn a_file_reference_is_followed_but_out_of_the_tree_only_when_named() {
    let pki = Pki::new();
    for (name, file) in [("scheduler.conf", "pki/scheduler.pem"), ("admin.conf", "../live/admin.pem")] {
        let (certificate, key) = pki.pair(name);
        pki.write(&format!("k/{file}"), certificate + &key);
        pki.rewrite(&format!("k/{name}"), "client-certificate-data", &format!("client-certificate: {file}"));
        pki.rewrite(&format!("k/{name}"), "client-key-data", &format!("client-key: {file}"));
    }
    let (inside, outside) = (pki.read("k/pki/scheduler.pem"), pki.read("live/admin.pem"));
    pki.run("certs renew all").exits(6).says("outside the PKI");
    assert!(pki.read("k/pki/scheduler.pem") != inside && pki.read("live/admin.pem") == outside);

    pki.ok("certs renew admin.conf");
    assert_ne!(pki.read("live/admin.pem"), outside);
    pki.ok("certs check-expiration");
    copy_folder(&pki.path("k"), &pki.path("copy"));
    pki.run("certs rollback --cert-dir copy/pki").exits(4).says("outside itself");
    pki.ok("certs rollback");
    assert_eq!(pki.read("live/admin.pem"), outside);
}

#[test]
fn leaves_that_share_files_are_renewed_once_or_not_at_all() {
    let pki = Pki::new();
    pki.remove("super-admin.conf pki/etcd/peer.key");
    symlink("admin.conf", pki.path("k/super-admin.conf")).unwrap();
    symlink("server.key", pki.path("k/pki/etcd/peer.key")).unwrap();
    let report = pki.run("-o json certs renew all").exits(6).says("shares").json();
    assert_eq!(names(&report["skipped"]), ["etcd-peer", "etcd-server"]);
    assert!(names(&report["renewed"]).contains(&"super-admin.conf") && pki.path("k/super-admin.conf").is_symlink());
}

#[test]
fn a_second_run_is_turned_away() {
    let pki = Pki::new();
    let second = format!("{} certs renew all; echo $? >second", crate::common::DAYTWO);
    pki.ok(&format!("certs renew apiserver --post-hook {}", shlex::try_quote(&second).unwrap()));
    assert_eq!(pki.read("second"), "5\n");
}

#[test]
fn the_next_run_keeps_what_a_killed_runs_links_resolve_to() {
    let pki = Pki::new();
    let before = pki.files("k");
    for file in ["peer.crt", "peer.key"] {
        pki.write(&format!("k/pki/etcd/.daytwo-swap/new/{file}"), pki.read(&format!("k/pki/etcd/{file}")));
        pki.remove(&format!("pki/etcd/{file}"));
        symlink(format!(".daytwo-swap/current/{file}"), pki.path(&format!("k/pki/etcd/{file}"))).unwrap();
    }
    symlink("new", pki.path("k/pki/etcd/.daytwo-swap/current")).unwrap();
    pki.ok("certs check-expiration");
    pki.ok("certs renew apiserver --if-expires-within 1d");
    assert!(pki.files("k") == before && !pki.path("k/pki/etcd/peer.key").is_symlink());
}

#[test]
fn links_planted_at_our_names_are_not_followed() {
    for (name, code) in [
        (".daytwo", 1),
        (".daytwo/lock", 1),
        (".daytwo/backups", 1),
        (".daytwo/backups/.unfinished", 0),
        (".daytwo/backups/000001", 0),
        (".daytwo/owed.json", 0),
        (".daytwo/.owed.json.daytwo-tmp", 0),
        (".daytwo-swap", 0),
        ("pki/etcd/.daytwo-swap", 0),
    ] {
        for target in ["elsewhere", "elsewhere/file"] {
            let pki = Pki::new();
            pki.write("elsewhere/file", "untouched");
            let (link, before) = (pki.path("k").join(name), pki.files("elsewhere"));
            fs::create_dir_all(link.parent().unwrap()).unwrap();
            symlink(pki.path(target), link).unwrap();
            pki.run("certs renew all").exits(code);
            assert!(pki.files("elsewhere") == before, "{name}");
        }
    }
}

#[test]
fn a_quiet_run_tells_of_a_missing_leaf_unless_it_may_be_absent() {
    let (pki, cron) = (Pki::new(), "--quiet certs renew all --if-expires-within 30d");
    pki.remove("super-admin.conf kubelet.conf");
    assert_eq!(pki.ok(cron).stderr, "");
    pki.ok("certs check-expiration");
    pki.remove("scheduler.conf");
    pki.ok(cron).says("not renewed: scheduler.conf\n");
}

/// The API server moves its watch only when the file that it watches is gone.
#[test]
fn replaced_files_are_deleted_and_not_moved_or_linked() {
    let pki = Pki::new();
    let held =
        ["k/pki/apiserver.crt", "k/pki/apiserver.key", "k/admin.conf"].map(|path| fs::File::open(pki.path(path)));
    pki.ok("certs renew all");
    assert_eq!(held.map(|file| file.unwrap().metadata().unwrap().nlink()), [0; 3]);
}

#[test]
fn only_the_current_contexts_user_is_renewed() {
    let pki = Pki::new();
    let own = pki.read("k/admin.conf");
    let spare = format!("users:\n- name: spare\n{}", &own[own.find("  user:\n").unwrap()..]);
    let both = own.replace("users:\n", &spare);
    pki.write("k/admin.conf", both.replace("contexts:\n", "contexts:\n- {name: spare, context: {user: spare}}\n"));
    pki.ok("certs renew admin.conf");
    let renewed = pki.read("k/admin.conf");
    let key = own.lines().last().unwrap();
    assert!(renewed.contains(&spare) && renewed.matches(key).count() == 1);
}
