//! The manual's recipe for packages and systemd, over a real ssh, on three racks of two hosts.

use std::collections::BTreeSet;
use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Stdio};

use super::lab::{CephLab, rounds};
use crate::common::{Run, Sandbox, eventually, in_tests};

const MANUAL: &str = include_str!("../../../docs/storage.md");
const HOSTS: usize = 6;

#[test]
#[ignore = "long"]
fn the_documented_systemd_recipe_upgrades_rack_by_rack() {
    let lab = CephLab::in_racks();
    lab.control("upgrade", &["mon.a", &CephLab::newer_root()]);
    lab.control("upgrade", &["mgr.a", &CephLab::newer_root()]);
    let sandbox = lab.connected();
    let _sshd = Sshd::start(&sandbox, &lab);
    lab.settle(&[]);

    let epoch = lab.epoch();
    let run = sandbox.paste(&format!("PATH=$PWD/bin:$PATH\n{} --yes -o json", recipe()));
    assert_eq!(rounds(&run.exits(0).says("on rack rack1").json()), [[0, 1], [2, 3], [4, 5]]);
    assert!(lab.ceph("osd metadata").as_array().unwrap().iter().all(|osd| osd["ceph_version_short"] == "18.2.7"));
    assert_eq!(lab.ceph("osd dump")["require_osd_release"], "reef");
    for down in lab.down_in_each_map_since(epoch) {
        assert!(down.iter().map(|id| id / 2).collect::<BTreeSet<_>>().len() <= 1, "two racks were down: {down:?}");
    }
    for host in 0..HOSTS {
        let commands = fs::read_to_string(lab.dir().join(format!("log/host{host}.commands"))).unwrap();
        assert_eq!(commands, format!("apt-get install -y ceph-osd\nsystemctl restart ceph-osd@{host}\n"));
    }
}

fn recipe() -> &'static str {
    let mut blocks = MANUAL.split("```").filter_map(|block| block.strip_prefix("sh\n"));
    blocks.find(|block| block.contains("systemctl restart")).expect("the manual has the recipe").trim_end()
}

/// One server on loopback answers for every host. The sandbox's `bin/ssh` can reach no other.
struct Sshd(Child);

impl Sshd {
    fn start(sandbox: &Sandbox, lab: &CephLab) -> Self {
        let root = sandbox.root().display();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        sandbox.paste("for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done").exits(0);
        sandbox.write("known_hosts", format!("[127.0.0.1]:{port} {}", sandbox.read("host.pub")));
        let login = in_tests("live/labs/ceph-host");
        let server = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {root}/host\nAuthorizedKeysFile {root}/user.pub\nStrictModes no\n\
             AuthenticationMethods publickey\nPidFile none\nAcceptEnv LAB_HOST\nForceCommand '{}' {} {}\n",
            login.display(),
            lab.dir().display(),
            CephLab::newer_root()
        );
        sandbox.write("sshd_config", server);
        let hosts: String = (0..HOSTS).map(|n| format!("Host host{n}.lab.test\nSetEnv LAB_HOST=host{n}\n")).collect();
        let client = format!(
            "{hosts}Host *\nHostName 127.0.0.1\nPort {port}\nIdentityFile {root}/user\nIdentitiesOnly yes\n\
             UserKnownHostsFile {root}/known_hosts\nBatchMode yes\n"
        );
        sandbox.write("ssh_config", client);
        // ssh finds its settings through the user database, not through HOME.
        let ssh = sandbox.write("bin/ssh", format!("#!/bin/sh\nexec /usr/bin/ssh -F {root}/ssh_config \"$@\"\n"));
        fs::set_permissions(&ssh, fs::Permissions::from_mode(0o755)).unwrap();

        // With a /run of its own, which also hides any systemd of this machine.
        let start =
            format!("mount -t tmpfs tmpfs /run && mkdir /run/sshd && exec /usr/sbin/sshd -D -f {root}/sshd_config");
        let sshd =
            Self(sandbox.program("unshare").args(["-m", "sh", "-c", &start]).stdout(Stdio::null()).spawn().unwrap());
        eventually("sshd answers", 60, || {
            Run::of(sandbox.program(&ssh).args(["root@host0.lab.test", "true"])).code == Some(0)
        });
        sshd
    }
}

impl Drop for Sshd {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
