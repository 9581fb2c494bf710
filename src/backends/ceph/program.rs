//! One call of the `ceph` program: its deadlines, and what its failures mean.

use std::io;
use std::process::Command;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use super::json;
use crate::storage::CephConnection;
use crate::support::lines::last_line;
use crate::support::process::{self, Ending, Finished};
use crate::support::wait;
use crate::{Error, ErrorKind, Result};

/// The first bounds a missing mon, the second a missing mgr, and neither bounds the other.
const TIMEOUTS: [&str; 4] = ["--connect-timeout", "10", "--rados-mon-op-timeout", "15"];
/// For a wrapper that hangs before `ceph` starts.
const DEADLINE: Duration = Duration::from_secs(45);

const EACCES: i32 = 13;
const ETIMEDOUT: i32 = 110;

pub(super) struct Program<'a> {
    connection: &'a CephConnection,
    /// Once another cluster has answered, nothing more is sent, not even to clean up.
    wrong_cluster: OnceLock<Error>,
}

impl<'a> Program<'a> {
    pub(super) fn new(connection: &'a CephConnection) -> Self {
        Self { connection, wrong_cluster: OnceLock::new() }
    }

    pub(super) fn read<T: DeserializeOwned>(&self, words: &[&str]) -> Result<T> {
        self.call(words, b"")?.parse()
    }

    pub(super) fn write(&self, words: &[impl AsRef<str>]) -> Result<()> {
        self.change(words, b"")?.applied()
    }

    /// A `call` that writes, which `-v` shows.
    pub(super) fn change(&self, words: &[impl AsRef<str>], input: &[u8]) -> Result<Reply> {
        if self.wrong_cluster.get().is_none() {
            tracing::info!("running `ceph {}`", for_log(words));
        }
        self.call(words, input)
    }

    /// A call that ran and failed is still a reply.
    pub(super) fn call(&self, words: &[impl AsRef<str>], input: &[u8]) -> Result<Reply> {
        if let Some(error) = self.wrong_cluster.get() {
            return Err(error.clone());
        }
        let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
        let name = words.iter().take(2).copied().collect::<Vec<_>>().join(" ");
        let CephConnection { command: wrapper, conf, id, keyring, .. } = self.connection;
        let program = wrapper.first().map_or("ceph", String::as_str);
        let mut command = Command::new(program);
        command.args(wrapper.iter().skip(1)).args(&words).args(["-f", "json"]).args(TIMEOUTS);
        let id = id.as_ref().map(Into::into);
        for (flag, value) in [("--conf", conf), ("--id", &id), ("--keyring", keyring)] {
            if let Some(value) = value {
                command.arg(flag).arg(value);
            }
        }
        let started = Instant::now();
        let finished = wait::slow_call(&format!("`ceph {name}`"), || process::run(command, input, DEADLINE));
        let finished = finished.map_err(|cause| not_started(program, cause))?;
        tracing::debug!("`ceph {}` {} ({:.1?})", for_log(&words), finished.ending, started.elapsed());
        Ok(Reply { name, finished })
    }

    /// Refuses any cluster but the one that was connected.
    pub(super) fn expect_fsid(&self, fsid: &str) -> Result<()> {
        let expected = &self.connection.fsid;
        if fsid == expected {
            return Ok(());
        }
        let error = Error::refused(format!(
            "the Ceph cluster that answers has fsid {fsid}, but the connection was made to {expected}"
        ))
        .with_hint(format!("if this is the cluster that you mean, run `{}`", self.connection.reconnect_command()));
        Err(self.wrong_cluster.get_or_init(|| error).clone())
    }
}

/// Only daytwo's own words: the wrapper's may hold a secret. A stored value is left out for its length.
fn for_log(words: &[impl AsRef<str>]) -> String {
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    match words[..] {
        ["config-key", "set", key, _] => format!("config-key set {key} ..."),
        _ => words.join(" "),
    }
}

fn not_started(program: &str, cause: io::Error) -> Error {
    let error = match cause.kind() {
        // The value may be a secret.
        io::ErrorKind::NotFound if program.contains('=') => {
            Error::failed("--command begins with a variable, but it is not run by a shell")
                .with_hint("put the command in a script of its own")
        }
        io::ErrorKind::NotFound => Error::failed(format!("the {program} program was not found"))
            .with_hint("install ceph-common, or connect with a wrapper such as `--command 'cephadm shell -- ceph'`"),
        _ => Error::failed(format!("cannot run {program}: {cause}")),
    };
    error.caused_by(cause)
}

pub(super) struct Reply {
    /// The command's first words.
    pub(super) name: String,
    pub(super) finished: Finished,
}

impl Reply {
    pub(super) fn exited(&self, code: i32) -> bool {
        self.finished.ending == Ending::Exited(code)
    }

    pub(super) fn lacks_configuration(&self) -> bool {
        !self.exited(0) && self.mentions("conf_read_file")
    }

    /// The last line on stderr. Ceph quotes a damaged keyring, so anything shaped like a key is left out.
    pub(super) fn error_line(&self) -> String {
        let line = last_line(&self.finished.stderr).unwrap_or_else(|| "it gives no reason".into());
        let is_key = |word: &str| word.len() >= 32 && (word.contains("AQ") || word.contains("=="));
        let words = line.split_whitespace().take(60).map(|word| if is_key(word) { "[hidden]" } else { word });
        words.collect::<Vec<_>>().join(" ")
    }

    pub(super) fn output(self) -> Result<Vec<u8>> {
        if self.exited(0) { Ok(self.finished.stdout) } else { Err(self.failure()) }
    }

    pub(super) fn parse<T: DeserializeOwned>(self) -> Result<T> {
        let name = self.name.clone();
        json::parse(&self.output()?).map_err(|cause| {
            // The answer may hold a key, and the parser's own words would quote it.
            let place = format!("line {}, column {}", cause.line(), cause.column());
            Error::failed(format!("`ceph {name}` did not print the JSON that was expected ({place})"))
                .with_hint("a --command wrapper must print nothing of its own on standard output")
        })
    }

    /// For a command that changes something.
    pub(super) fn applied(self) -> Result<()> {
        let is_unknown = self.timed_out() || !matches!(self.finished.ending, Ending::Exited(_));
        let name = self.name.clone();
        self.output().map(drop).map_err(|error| match is_unknown {
            true => error
                .with_kind(ErrorKind::Incomplete)
                .about(format_args!("`ceph {name}` may or may not have taken effect")),
            false => error,
        })
    }

    fn mentions(&self, text: &str) -> bool {
        String::from_utf8_lossy(&self.finished.stderr).contains(text)
    }

    fn timed_out(&self) -> bool {
        self.exited(ETIMEDOUT) || self.mentions("timed out")
    }

    fn failure(&self) -> Error {
        let name = &self.name;
        let (message, hint) = if self.lacks_configuration() {
            ("ceph finds no configuration file".into(), "give `connect ceph` one with --conf FILE")
        } else if self.exited(EACCES) && self.mentions("connecting to the cluster") {
            ("Ceph rejected the key (permission denied)".into(), "check --id and --keyring against `ceph auth ls`")
        } else if self.exited(EACCES) {
            (
                format!("permission denied: this Ceph user may not run `ceph {name}`"),
                "holds and upgrades need the caps `mon 'allow *' mgr 'allow r'`",
            )
        } else if self.mentions("connecting to the cluster") && self.mentions("keyring") && !self.timed_out() {
            ("ceph cannot read its keyring".into(), "run as a user who may read it, or connect with --keyring FILE")
        } else if self.exited(ETIMEDOUT) && matches!(name.as_str(), "pg ls" | "osd ok-to-stop") {
            (format!("no Ceph mgr answered `ceph {name}`"), "start a mgr, since only a mgr knows the state of the PGs")
        } else if self.timed_out() {
            (
                "no Ceph mon answered in time".into(),
                "check that the mons are running, and that mon_host in ceph.conf is right",
            )
        } else if matches!(self.finished.ending, Ending::Exited(_)) {
            return Error::failed(format!("`ceph {name}` {}: {}", self.finished.ending, self.error_line()));
        } else {
            return Error::failed(format!("`ceph {name}` {}", self.finished.ending));
        };
        Error::failed(message).with_hint(hint)
    }
}

/// Makes two calls at the same time.
pub(super) fn both<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let first = scope.spawn(first);
        let second = second();
        (first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second)
    })
}
