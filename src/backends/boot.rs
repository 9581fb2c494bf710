//! This host's boot: its ID, whether its system asks for another, and the reboot itself.

use std::fs;
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::maintenance::reboot::{HostFacts, Requirement};
use crate::support::process::{self, Ending, Finished};
use crate::{Error, Result};

const BOOT_ID: &str = "/proc/sys/kernel/random/boot_id";
/// Within the deadline of a call over ssh.
const DEADLINE: Duration = Duration::from_secs(60);
const DEBIAN_FLAG: &str = "var/run/reboot-required";
/// What writes that file after a kernel update. Without one, its absence says nothing.
const DEBIAN_WRITERS: [&str; 2] =
    ["usr/share/update-notifier/notify-reboot-required", "etc/kernel/postinst.d/unattended-upgrades"];

pub(crate) fn facts(with_requirement: bool) -> Result<HostFacts> {
    let ask = |program: &str, flag: &str| {
        let mut command = Command::new(program);
        command.arg(flag).env("LC_ALL", "C");
        process::run(command, b"", DEADLINE)
    };
    Ok(HostFacts {
        hostname: rustix::system::uname().nodename().to_string_lossy().into(),
        boot_id: id()?,
        requirement: with_requirement.then(|| requirement(Path::new("/"), ask)),
    })
}

/// Only while that boot lasts, so that asking twice reboots once.
pub(crate) fn end(boot_id: &str) -> Result<()> {
    if id()? != boot_id {
        return Ok(());
    }
    let mut command = Command::new("systemctl");
    command.arg("reboot");
    process::output(command, b"", DEADLINE)
        .map(drop)
        .map_err(|cause| Error::failed(format!("`systemctl reboot` {cause}")))
}

fn id() -> Result<String> {
    Ok(fs::read_to_string(BOOT_ID).map_err(|cause| Error::io("read", BOOT_ID.as_ref(), cause))?.trim().into())
}

fn requirement(root: &Path, ask: impl Fn(&str, &str) -> io::Result<Finished>) -> Requirement {
    if root.join(DEBIAN_FLAG).exists() {
        return Requirement::Required;
    }
    if DEBIAN_WRITERS.iter().any(|path| root.join(path).exists()) {
        return Requirement::NotRequired;
    }
    // needs-restarting exits 1 for its own failures too.
    for (program, flag, code, words) in
        [("needs-restarting", "-r", 1, "Reboot is required"), ("zypper", "needs-rebooting", 102, "")]
    {
        let Ok(Finished { ending, stdout, .. }) = ask(program, flag) else { continue };
        return match ending {
            Ending::Exited(0) => Requirement::NotRequired,
            _ if ending == Ending::Exited(code) && String::from_utf8_lossy(&stdout).contains(words) => {
                Requirement::Required
            }
            _ => Requirement::Unknown(format!("`{program} {flag}` {ending}")),
        };
    }
    Requirement::Unknown(
        "it has none of unattended-upgrades, update-notifier-common, needs-restarting and zypper".into(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(files: &[&str], installed: &str, code: i32, stdout: &str) -> Requirement {
        let root = tempfile::tempdir().unwrap();
        for path in files.iter().map(|file| root.path().join(file)) {
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, "")).unwrap();
        }
        requirement(root.path(), |program, _| match program == installed {
            true => Ok(Finished { ending: Ending::Exited(code), stdout: stdout.into(), stderr: Vec::new() }),
            false => Err(io::ErrorKind::NotFound.into()),
        })
    }

    #[test]
    fn each_family_is_asked_in_its_own_way() {
        assert_eq!(with(&[DEBIAN_FLAG], "", 0, ""), Requirement::Required);
        assert_eq!(with(&DEBIAN_WRITERS[1..], "", 0, ""), Requirement::NotRequired);
        assert_eq!(with(&[], "needs-restarting", 1, "kernel\nReboot is required to"), Requirement::Required);
        assert_eq!(with(&[], "needs-restarting", 0, ""), Requirement::NotRequired);
        assert_eq!(with(&[], "zypper", 102, ""), Requirement::Required);
    }

    #[test]
    fn a_host_with_no_means_or_a_failing_one_is_unknown_and_not_clean() {
        for (installed, code) in [("", 0), ("needs-restarting", 1), ("zypper", 7)] {
            assert!(matches!(with(&[], installed, code, ""), Requirement::Unknown(_)), "{installed}");
        }
    }

    #[test]
    fn a_boot_that_is_over_is_not_ended_again() {
        assert_eq!(end("an earlier boot"), Ok(()));
    }
}
