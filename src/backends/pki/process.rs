//! Finds a static pod's process in /proc, which needs no container runtime.

use std::fs;
use std::path::Path;

use rustix::process::{Pid, Signal, kill_process};

use crate::certs::manifest::Container;
use crate::certs::pending::Instance;
use crate::support::timestamp::Timestamp;

/// The unit of a start time in /proc.
const TICKS_PER_SECOND: i64 = 100;

/// Among the processes with this command line, on our network as a host-network pod is.
pub(super) fn with_command(command: &[&str]) -> Option<Instance> {
    oldest(has_command(command)?)
}

/// To each of those. One that has ended meanwhile is no failure, and the caller sees whether the rest do.
pub(super) fn signal(command: &[&str], signal: Signal) {
    let Some(is_wanted) = has_command(command) else { return };
    for process in fs::read_dir("/proc").into_iter().flatten().flatten().filter(|entry| is_wanted(&entry.path())) {
        if let Some(pid) = process.file_name().to_str().and_then(|name| Pid::from_raw(name.parse().ok()?)) {
            let sent = kill_process(pid, signal);
            tracing::info!("sent {signal:?} to process {pid}: {sent:?}");
        }
    }
}

fn has_command(command: &[&str]) -> Option<impl Fn(&Path) -> bool> {
    let (program, arguments) = command.split_first()?;
    let network = fs::read_link("/proc/self/ns/net").ok();
    Some(move |process: &Path| {
        let line = fs::read_to_string(process.join("cmdline")).unwrap_or_default();
        let mut words = line.split_terminator('\0');
        words.next().is_some_and(|own| Path::new(own).file_name() == Path::new(program).file_name())
            && words.eq(arguments.iter().copied())
            && fs::read_link(process.join("ns/net")).ok().is_none_or(|own| Some(own) == network)
    })
}

/// A manifest need not name its program, but the kubelet mounts a file from a folder named after the container.
pub(super) fn in_container(container: &Container<'_>) -> Option<Instance> {
    let folder = format!("/containers/{}/", container.name);
    oldest(|process| {
        let mounts = fs::read_to_string(process.join("mountinfo")).unwrap_or_default();
        let points = || mounts.lines().filter_map(|line| line.split(' ').nth(4));
        // By the last name alone, since a link in the image may move the rest.
        let is_mounted = |path| points().any(|point| Path::new(point).file_name() == Path::new(path).file_name());
        mounts.contains(&folder) && container.mount_paths.iter().all(is_mounted)
    })
}

fn oldest(is_wanted: impl Fn(&Path) -> bool) -> Option<Instance> {
    let start_of = |process: &Path| {
        let stat = fs::read_to_string(is_wanted(process).then(|| process.join("stat"))?).ok()?;
        // The 22nd field. The second is a name in brackets that may hold anything.
        stat.rsplit_once(')')?.1.split_whitespace().nth(19)?.parse::<i64>().ok()
    };
    let ticks = fs::read_dir("/proc").ok()?.flatten().filter_map(|entry| start_of(&entry.path())).min()?;
    let statistics = fs::read_to_string("/proc/stat").ok()?;
    let booted: i64 = statistics.lines().find_map(|line| line.strip_prefix("btime "))?.parse().ok()?;
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    let started = Timestamp::from_unix(booted.saturating_add(ticks / TICKS_PER_SECOND));
    Some(Instance { id: format!("{}+{ticks}", boot.trim()), started })
}
