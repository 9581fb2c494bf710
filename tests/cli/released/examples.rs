//! The documentation's examples as they were released. The ones in `src` may change; these may not.

#[test]
fn the_overview() -> Result<(), daytwo::Error> {
    use daytwo::{Cluster, ErrorKind, NodeChangeOptions, NodeRemoval, Role, Severity};

    let folder = tempfile::tempdir().unwrap();
    daytwo::run(["daytwo".into(), "--quiet".into(), "demo".into(), folder.path().into()]);
    let state_file = folder.path().join("demo.json");
    // The state file that `daytwo demo` makes.
    let cluster = Cluster::at(state_file);
    let workers = cluster.list_nodes(&["role=worker".parse()?])?;
    assert_eq!(workers.nodes.len(), 4);

    let options = NodeChangeOptions::default();
    let refusal = cluster.set_role(&["cp1"], Role::Worker, options).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Refused);

    let retired = cluster.retire_node("w4", NodeRemoval::default(), options)?;
    assert!(retired.error.is_none());
    assert_eq!(cluster.status()?.status, Severity::Ok);
    Ok(())
}

#[test]
fn renewing_certificates() -> Result<(), daytwo::Error> {
    use daytwo::{CertificateCheckOptions, Cluster, RenewOptions, Severity};
    use std::time::Duration;

    let folder = tempfile::tempdir().unwrap();
    let (pki, state_file) = (folder.path().join("pki"), folder.path().join("prod.json"));
    let init = "daytwo --quiet certs init --node-name cp1 --key-algorithm ECDSA-P256 --cert-dir";
    daytwo::run(init.split(' ').map(Into::into).chain([pki.clone().into()]));
    let cluster = Cluster::at(state_file);
    let mut renew = RenewOptions::default();
    renew.location.cert_dir = Some(pki);
    renew.names = vec!["apiserver".into()];
    renew.validity = Some(Duration::from_secs(90 * 86_400));
    let renewal = cluster.renew_certificates(&renew)?;
    assert_eq!(renewal.renewed, ["apiserver"]);
    assert_eq!(renewal.error, None);

    let mut check = CertificateCheckOptions::default();
    check.location = renew.location;
    let report = cluster.check_certificates(&check)?;
    assert_eq!(report.status, Severity::Ok);
    assert_eq!(report.soonest().unwrap().name, "apiserver");
    Ok(())
}

#[test]
fn enabling_ha() -> Result<(), Box<dyn std::error::Error>> {
    use daytwo::{Cluster, HaOptions};

    let folder = tempfile::tempdir()?;
    let state_file = folder.path().join("prod.json");
    let inventory = folder.path().join("inventory.yaml");
    std::fs::write(&inventory, "nodes: [{hostname: cp1, role: manager}, {hostname: w1}, {hostname: w2}]")?;
    daytwo::run(["daytwo".into(), "--state".into(), state_file.clone().into(), "import".into(), inventory.into()]);
    let cluster = Cluster::at(state_file);
    let mut options = HaOptions::default();
    options.dry_run = true;
    let plan = cluster.enable_ha(&options)?;
    assert_eq!(plan.converted, ["1", "2"]);

    options.dry_run = false;
    let done = cluster.enable_ha(&options)?;
    assert_eq!(done.quorum.map(|quorum| quorum.after.failures_tolerated()), Some(1));
    Ok(())
}

#[test]
fn planning_an_osd_upgrade() -> Result<(), Box<dyn std::error::Error>> {
    use daytwo::OsdUpgradeOptions;

    let folder = tempfile::tempdir()?;
    let path = folder.path().join("prod.json");
    let osds: Vec<_> =
        (0..6).map(|id| format!(r#"{{"id": {id}, "host": "w{}", "up": true, "version": "18.2.4"}}"#, id / 2)).collect();
    std::fs::write(&path, format!(r#"{{"formatVersion": 1, "storage": {{"osds": [{}]}}}}"#, osds.join(",")))?;
    // Three hosts with two OSDs each, all on 18.2.4.
    let cluster = daytwo::Cluster::at(path);
    let plan = cluster.plan_osd_upgrade(&OsdUpgradeOptions::to("18.2.7".parse()?))?;
    assert_eq!(plan.rounds, [[0, 1], [2, 3], [4, 5]]);

    let downgrade = cluster.plan_osd_upgrade(&OsdUpgradeOptions::to("17.2.8".parse()?)).unwrap_err();
    assert_eq!(downgrade.kind(), daytwo::ErrorKind::Refused);
    Ok(())
}
