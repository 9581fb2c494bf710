//! `--nodes`, with a stand-in for ssh that leads each name to a tree of its own. daytwo itself runs on each.

mod change;
mod check;
mod extend;
mod hosts;
mod kubelets;
pub mod rotate;
mod transport;

use std::collections::BTreeMap;
use std::fs;
use std::ops::Deref;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt, symlink};
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rcgen::{DnType, KeyPair};
use serde_json::{Value, json};

use super::pki::{Pki, copy_folder, params};
use crate::common::{DAYTWO, Sandbox};
use crate::kubernetes::fake::Fake;

pub const ALL: &str = "--nodes cp1,cp2,cp3,w1";
pub const CONTROL_PLANES: [&str; 3] = ["cp1", "cp2", "cp3"];

/// `NAME.login`, if there is one, runs first, as a login shell's start-up file would.
const SSH: &str = r#"#!/bin/sh
lab=${0%/bin/ssh}
printf '%s\n' "$*" >>"$lab/ssh.log"
while [ "$1" != -- ]; do shift; done
[ ! -e "$lab/$2.login" ] || . "$lab/$2.login"
cd -P "$lab/hosts/$2" 2>/dev/null || { echo "ssh: connect to host $2 port 22: No route to host" >&2; exit 255; }
exec env -i PATH="$PWD/bin:$lab/bin:/usr/bin:/bin" HOME="$PWD" DAYTWO_CERT_DIR="$PWD/k/pki" \
  DAYTWO_COPY_DIR="${copies:-$lab/copies}" sh -c "$3"
"#;

static COPY: LazyLock<String> = LazyLock::new(|| {
    let digest = aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, &fs::read(DAYTWO).unwrap());
    format!("daytwo-{}", hex::encode(digest))
});

/// The operator's machine, whose kubeconfig leads to a cluster of cp1 to cp3 and w1. Each has this build already.
pub struct Lab {
    operator: Sandbox,
    nodes: BTreeMap<&'static str, Pki>,
    pub api: Fake,
}

impl Deref for Lab {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.operator
    }
}

impl Lab {
    pub fn new() -> Self {
        let (operator, api) = (Sandbox::new(), Fake::start());
        let path = format!("{}:/usr/bin:/bin", operator.path("bin").display());
        let kubeconfig = operator.write("config", api.kubeconfig(&json!({})));
        let operator = operator.with_env("PATH", path).with_env("KUBECONFIG", kubeconfig);
        let mut lab = Self { operator, nodes: BTreeMap::new(), api };
        script(&lab, "bin/ssh", SSH);
        script(&lab, "bin/sudo", "#!/bin/sh\nshift; exec \"$@\"");
        script(&lab, "bin/systemctl", "#!/bin/sh\necho \"$*\" >>\"$HOME/systemctl.log\"");
        fs::create_dir(lab.path("hosts")).unwrap();
        fs::DirBuilder::new().recursive(true).mode(0o700).create(lab.path("copies/daytwo-copies")).unwrap();
        symlink(DAYTWO, lab.path("copies/daytwo-copies").join(&*COPY)).unwrap();

        // Nothing listens there, so the nodes themselves reach no API server.
        let first = Pki::empty();
        first.ok("certs init --node-name cp1 --key-algorithm ECDSA-P256 --server https://127.0.0.1:1");
        for name in CONTROL_PLANES.into_iter().chain(["w1"]) {
            let node = Pki::empty();
            match name {
                "w1" => node.copy_from(&first, "pki/ca.crt kubelet.conf"),
                _ => copy_folder(&first.path("k"), &node.path("k")),
            }
            symlink(node.root(), lab.path("hosts").join(name)).unwrap();
            lab.nodes.insert(name, node);
            lab.forge_kubelet(name, &format!("system:node:{name}"), "system:nodes", 300);
        }
        lab
    }

    pub fn node(&self, name: &str) -> &Pki {
        &self.nodes[name]
    }

    /// Shell that runs at each login to `name`.
    pub fn at_login(&self, name: &str, shell: &str) {
        self.write(&format!("{name}.login"), shell);
    }

    pub fn power_off(&self, name: &str) {
        self.at_login(name, "echo \"ssh: connect to host $2 port 22: Connection timed out\" >&2; exit 255");
    }

    pub fn forge_kubelet(&self, node: &str, user: &str, group: &str, days: i64) {
        let (mut params, key) = (params(user, days), KeyPair::generate().unwrap());
        params.distinguished_name.push(DnType::OrganizationName, group);
        let certificate = params.signed_by(&key, &self.node("cp1").ca()).unwrap().pem();
        for (field, pem) in [("client-certificate-data", certificate), ("client-key-data", key.serialize_pem())] {
            self.node(node).rewrite("k/kubelet.conf", field, &format!("{field}: {}", STANDARD.encode(pem)));
        }
    }

    /// Each control-plane node's `apiserver` certificate.
    pub fn certificates(&self) -> [String; 3] {
        CONTROL_PLANES.map(|name| self.node(name).pair("apiserver").0)
    }

    /// Which of them differ from `before`.
    pub fn changed_since(&self, before: &[String; 3]) -> [bool; 3] {
        let now = self.certificates();
        [0, 1, 2].map(|place| now[place] != before[place])
    }
}

pub fn script(sandbox: &Sandbox, path: &str, text: &str) {
    // Written by another process: one of ours that forks meanwhile would hold it open, and it could not be run.
    let path = sandbox.path(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    assert!(
        sandbox
            .program("/bin/sh")
            .args(["-c", r#"printf %s "$1" >"$0""#])
            .arg(&path)
            .arg(text)
            .status()
            .unwrap()
            .success()
    );
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// One node's part of a document.
#[track_caller]
pub fn row<'a>(document: &'a Value, node: &str) -> &'a Value {
    document["nodes"].as_array().unwrap().iter().find(|row| row["name"] == node).expect("the node has a row")
}

#[track_caller]
pub fn error_of<'a>(document: &'a Value, node: &str) -> &'a str {
    row(document, node)["error"]["message"].as_str().unwrap_or_else(|| panic!("{node} has no error in {document}"))
}
