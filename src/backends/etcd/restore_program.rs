//! etcd's own restore program, from the node's PATH or from the image that its member runs.

use std::fmt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::data_dir::DataDir;
use crate::etcd::restore::{Restore, Source};
use crate::etcd::snapshot::Peer;
use crate::support::process;
use crate::support::text::list;
use crate::{Error, Result};

const TRIAL_DEADLINE: Duration = Duration::from_secs(30);
/// It came in etcd 3.5.10 and 3.4.27, together with `--mark-compacted`.
const NEWEST_FLAG: &str = "--bump-revision";

pub(crate) struct RestoreProgram {
    name: &'static str,
    /// `None` on the PATH.
    image: Option<String>,
}

impl RestoreProgram {
    /// The first that runs and can raise the revision. Before etcd 3.6 etcdctl restores too, and some images have no other.
    pub(crate) fn find(image: Option<&str>) -> Result<Self> {
        let places = [("etcdutl", false), ("etcdutl", true), ("etcdctl", true), ("etcdctl", false)];
        let mut failures = Vec::new();
        for (name, is_in_image) in places.into_iter().filter(|(_, is_in_image)| !is_in_image || image.is_some()) {
            let program = Self { name, image: image.filter(|_| is_in_image).map(Into::into) };
            let mut command = program.command(None);
            command.arg("--help");
            match process::output(command, b"", TRIAL_DEADLINE) {
                Ok(help) if help.contains(NEWEST_FLAG) => return Ok(program),
                Ok(_) => failures.push(format!("{program} has no {NEWEST_FLAG}")),
                Err(cause) => failures.push(format!("{program} {cause}")),
            }
        }
        Err(Error::refused(format!("it has no program that can restore etcd ({})", list(failures)))
            .with_hint("put the etcdutl of its etcd's release, 3.5.10 or later, on root's PATH there"))
    }

    /// Makes the member's new data from the snapshot that was sent, or from its own database if that is the source.
    pub(crate) fn build(&self, restore: &Restore, member: &Peer, dir: &DataDir, deadline: Duration) -> Result<()> {
        let is_source = restore.source == Source::Survivor(member.name.clone());
        let mut command = self.command(Some(&dir.0));
        command.arg(if is_source { dir.database() } else { dir.received(restore) });
        command.arg("--data-dir").arg(dir.unbuilt(restore)).args([
            format!("--name={}", member.name),
            format!("--initial-advertise-peer-urls={}", member.peer_urls.join(",")),
            format!("--initial-cluster={}", restore.initial_cluster()),
            format!("--initial-cluster-token={}", restore.token),
            format!("{NEWEST_FLAG}={}", restore.bump),
            "--mark-compacted".into(),
        ]);
        // A member's own database has no hash at its end.
        command.args(matches!(restore.source, Source::Survivor(_)).then_some("--skip-hash-check"));
        process::output(command, b"", deadline).map(drop).map_err(|cause| Error::failed(format!("{self} {cause}")))
    }

    /// In an image, it sees `shared` at the same path.
    fn command(&self, shared: Option<&Path>) -> Command {
        let mut command = Command::new(if self.image.is_some() { "ctr" } else { self.name });
        if let Some(image) = &self.image {
            command.args(["--namespace", "k8s.io", "run", "--rm"]);
            let mount =
                shared.map(|path| format!("--mount=type=bind,src={0},dst={0},options=rbind:rw", path.display()));
            // A run that was killed may have left its container behind, so each has a name of its own.
            let since_1970 = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
            command.args(mount).args([image, &format!("daytwo-restore-{}", since_1970.as_micros()), self.name]);
        }
        command.args(["snapshot", "restore"]);
        command
    }
}

impl fmt::Display for RestoreProgram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name, if self.image.is_some() { "in etcd's image" } else { "on the PATH" })
    }
}
