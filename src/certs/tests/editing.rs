use proptest::prelude::*;
use serde_json::{Value, json};

use super::now;
use crate::certs::kubeconfig::{Kubeconfig, Source};
use crate::certs::manifest::Manifest;
use crate::certs::pending::{Instance, ProcessIdentity};
use crate::certs::pod::Component;
use crate::certs::{pem, yaml};
use crate::support::duration::DAY;
use crate::support::seeded;
use crate::{ErrorKind, Result};

fn kubeconfig(comment: &str, value: &str) -> String {
    format!(
        "# {comment}\ncurrent-context: c\ncontexts:\n- name: c\n  context: {{user: me}}\nusers:\n\
         - name: other\n  user:\n    client-certificate-data: b2xk\n\
         - name: me\n  user:\n    client-certificate-data: {value}\n    unknown: kept\n"
    )
}

fn edit(bytes: &[u8], contents: &[u8]) -> Result<Vec<u8>> {
    let parsed = Kubeconfig::parse(bytes)?;
    let Some(Source::Embedded(data)) = parsed.current_user()?.certificate() else { panic!("not embedded") };
    parsed.with(&[(data, contents.into())])
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn a_kubeconfig_changes_in_one_value_alone(
        comment in "[a-z é日本]{0,20}",
        style in prop::sample::select(vec!["@", "'@'", "\"@\"", "@ # note", ">-\n      @", "|\n      @", "\n      @"]),
        newline in prop::sample::select(vec!["\n", "\r\n"]),
        instance in prop::sample::select(vec!["", "\u{feff}"]),
        contents in prop::collection::vec(any::<u8>(), 30..60),
    ) {
        let text = |value: &str| format!("{instance}{}", kubeconfig(&comment, &style.replace('@', value))).replace('\n', newline);
        let edited = edit(text("b2xk").as_bytes(), &contents).unwrap();
        prop_assert_eq!(String::from_utf8(edited).unwrap(), text(&pem::encode_base64(&contents)));
    }
}

#[test]
fn a_json_or_utf16_kubeconfig_stays_what_it_is() {
    let json = |value| yaml::read::<Value>(&kubeconfig("", value), "").unwrap().to_string();
    assert_eq!(edit(json("b2xk").as_bytes(), b"new").unwrap(), json("bmV3").as_bytes());
    let wide = |value| {
        format!("\u{feff}{}", kubeconfig("é", value)).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    assert_eq!(edit(&wide("b2xk"), b"new").unwrap(), wide("bmV3"));
}

#[test]
fn a_value_shared_through_an_alias_is_not_edited() {
    let aliased = kubeconfig("", "*shared").replacen("b2xk", "&shared b2xk", 1);
    let anchored = kubeconfig("", "&shared b2xk") + "- name: third\n  user: {client-certificate-data: *shared}\n";
    for text in [aliased, anchored] {
        assert_eq!(edit(text.as_bytes(), b"new").unwrap_err().kind(), ErrorKind::Refused);
    }
}

#[test]
fn a_manifest_gains_one_annotation_and_loses_nothing() {
    for text in [
        "kind: Pod\nmetadata:\n  # why\n  name: a\nspec: {}\n",
        "metadata:\r\n    annotations:\r\n        a: b\r\n    name: a\r\n",
        "metadata:\n  annotations:\n  name: a\n",
        "metadata:\n  annotations: {}\n  name: a\n",
        "metadata: {name: a}\n",
        "{\n  \"metadata\": {\n    \"annotations\": {\"a\": \"b\"}\n  }\n}",
    ] {
        let restart = |text: &str| {
            Manifest::parse(Component::Scheduler.into(), text.as_bytes()).unwrap().restarted(now()).unwrap()
        };
        let once = restart(text);
        let mut expected: Value = yaml::read(text, "").unwrap();
        expected["metadata"]["annotations"]["daytwo/restartedAt"] = json!(now());
        assert_eq!(yaml::read::<Value>(&once, "").unwrap(), expected);
        let mut rest = once.chars();
        assert!(text.chars().all(|old| rest.any(|new| new == old)), "{once}");
        assert_ne!(restart(&once), once, "two restarts in one second must differ");
    }
}

#[test]
fn a_manifest_says_where_its_program_listens() {
    let health = |component: Component, command: &str| {
        let text = format!("metadata: {{}}\nspec:\n  containers:\n  - command: [x, {command}]");
        let check = Manifest::parse(component.into(), text.as_bytes()).unwrap().health_check().unwrap();
        format!("{} {}{}", check.tls, check.address, check.path)
    };
    assert_eq!(health(Component::Scheduler, "--bind-address=0.0.0.0"), "true 127.0.0.1:10259/healthz");
    assert_eq!(health(Component::ApiServer, "'--bind-address=fd00::1', --secure-port, '7'"), "true [fd00::1]:7/readyz");
    assert_eq!(health(Component::Etcd, "'--listen-metrics-urls=http://10.0.0.1:9'"), "false 10.0.0.1:9/health");
}

#[test]
fn a_restart_is_believed_only_on_evidence() {
    let instance = |id: &str, started| Some(Instance { id: id.into(), started });
    let identity = |process| ProcessIdentity { time: now(), process, certificate: None };
    let (old, unseen) = (identity(instance("a", now().before(DAY))), identity(None));
    assert!(identity(instance("b", now())).shows_restart_since(&old));
    assert!(identity(instance("b", now().after(DAY))).shows_restart_since(&unseen));
    assert!(!old.shows_restart_since(&old));
    assert!(!old.shows_restart_since(&unseen));
    assert!(!unseen.shows_restart_since(&old));
}
