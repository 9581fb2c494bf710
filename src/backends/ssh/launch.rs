//! Logs in to a host, and has it start this very build of daytwo.

use std::fs::File;
use std::io::{self, Read};
use std::process::Command;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use aws_lc_rs::digest;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tracing::Level;

use super::link::Link;
use crate::nodes::connection::ssh::SshSettings;
use crate::nodes::selection::Host;
use crate::support::interrupt::Interrupt;
use crate::support::text::shell_word;
use crate::{Error, Result};

/// All that the login shell gets to parse. Every variable part goes on standard input.
const AS_ROOT: &str = r#"[ "$(id -u)" = 0 ] && exec sh; exec sudo -n sh"#;
const OPTIONS: [&str; 6] = [
    "BatchMode=yes",
    "RemoteCommand=none",
    "ClearAllForwardings=yes",
    "ConnectTimeout=10",
    "ServerAliveInterval=5",
    "ServerAliveCountMax=4",
];
/// It stays this build even when a package upgrade replaces the file.
const OWN_PROGRAM: &str = "/proc/self/exe";
/// For how long a login that a busy jump host dropped is tried again.
const RETRY_FOR: Duration = Duration::from_secs(20);

pub(crate) struct Ssh {
    settings: SshSettings,
    /// Worked out once, while the first login is under way.
    script: OnceLock<Result<String>>,
}

impl Ssh {
    pub(crate) fn new(settings: SshSettings) -> Self {
        Self { settings, script: OnceLock::new() }
    }

    pub(crate) fn connect(&self, host: &Host, interrupt: &Interrupt) -> Result<Link> {
        let (destination, started) = (host.destination(self.settings.by)?, Instant::now());
        loop {
            let mut link = Link::spawn(&host.name, self.command(host, &destination))?;
            let script = self.script.get_or_init(script).clone()?;
            match link.start(script, open_program, interrupt) {
                Ok(()) => return Ok(link),
                Err(_) if link.was_turned_away() && started.elapsed() < RETRY_FOR && !interrupt.is_raised() => {
                    // Each at its own pace, or they would all come back together.
                    let spread = Duration::from_micros(u64::from(started.elapsed().subsec_nanos() % 1000) * 500);
                    std::thread::sleep(started.elapsed() / 4 + spread);
                }
                Err(error) => return Err(self.with_remedy(error, &destination)),
            }
        }
    }

    fn command(&self, host: &Host, destination: &str) -> Command {
        if host.has_hostname(&rustix::system::uname().nodename().to_string_lossy()) {
            tracing::info!("{} is this machine, so it needs no ssh", host.name);
            let mut command = in_own_session("/bin/sh");
            // The caller looks after this user's own kubeconfig.
            command.args(["-c", AS_ROOT]).env("KUBECONFIG", "/dev/null");
            return command;
        }
        let ssh = self.settings.command.clone().unwrap_or_default();
        tracing::info!("logging in to {destination} with {}", ssh.program);
        let mut command = in_own_session(&ssh.program);
        // The first value of an option wins, so the operator's come first.
        command.args(&ssh.arguments).arg("-T").args(OPTIONS.iter().flat_map(|option| ["-o", option]));
        if let Some(user) = &self.settings.user {
            command.args(["-l", &user.to_string()]);
        }
        command.args(["--", destination, &format!("sh -c '{AS_ROOT}'")]);
        command
    }

    fn with_remedy(&self, error: Error, destination: &str) -> Error {
        let user = self.settings.user.iter().map(|user| format!("{user}@")).collect::<String>();
        let login = format!("{} {user}{destination}", self.settings.command.clone().unwrap_or_default());
        let says = |words| error.message().contains(words);
        let hint = if says("Host key verification failed") {
            format!("daytwo accepts no host key for you; compare its fingerprint, and accept it, with `{login}`")
        } else if says("setsid: ") {
            "install OpenSSH's client, or check the setting ssh-command".into()
        } else if says("Permission denied") {
            format!("`{login}` must log in with no prompt; the setting ssh-user names another user")
        } else if says("sudo") {
            "let that user run sudo with no password and no terminal, or log in as root".into()
        } else if says("Could not resolve hostname") {
            "give the name a Host in ssh's configuration, or run `daytwo config set ssh-by address`".into()
        } else {
            format!("try `{login} true`")
        };
        error.with_hint(hint)
    }
}

/// Whether a login failed for want of anyone at the other end. Any other failure may come from a host that is up.
pub(crate) fn is_silence(failure: &Error) -> bool {
    // The last two are from behind a jump host.
    let signs = ["ssh: connect to host", "open failed: connect failed", "UNKNOWN port 65535 timed out"];
    let says = |words: &&str| failure.message().contains(words);
    signs.iter().any(says) && !["Connection refused", "Temporary failure", "not known"].iter().any(says)
}

/// That says nothing of the host, whose name may have gone with it, or never have been in DNS.
pub(crate) fn is_unknown_name(failure: &Error) -> bool {
    ["Could not resolve hostname", "Temporary failure", "not known"].iter().any(|it| failure.message().contains(it))
}

/// For the reasons of `process::detach`. That has to fork, which with so many threads costs more than all else here.
fn in_own_session(program: &str) -> Command {
    let mut command = Command::new("setsid");
    command.args(["--", program]);
    command
}

/// A change holds three pipes for each node, which passes the usual limit at some 300 nodes.
pub(crate) fn allow_many_links() {
    let limit = getrlimit(Resource::Nofile);
    // Without it, the nodes past the limit say so in their rows.
    let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
}

/// One compound command, so that the shell has read all of it before the program's bytes follow.
fn script() -> Result<String> {
    let (digest, size) = measure_program().map_err(|cause| Error::io("read", OWN_PROGRAM.as_ref(), cause))?;
    let machine = shell_word(&rustix::system::uname().machine().to_string_lossy());
    let flags = match (tracing::enabled!(Level::DEBUG), tracing::enabled!(Level::INFO)) {
        (true, _) => "-vv",
        (_, true) => "-v",
        _ => "",
    };
    Ok(format!("{{\ndigest={digest} size={size} machine={machine} flags={flags}\n{}}}\n", include_str!("launch.sh")))
}

fn open_program() -> io::Result<File> {
    File::open(OWN_PROGRAM)
}

fn measure_program() -> io::Result<(String, usize)> {
    let (mut program, mut buffer) = (open_program()?, vec![0; 1 << 16]);
    let (mut digest, mut size) = (digest::Context::new(&digest::SHA256), 0);
    while let read @ 1.. = program.read(&mut buffer)? {
        digest.update(buffer.split_at(read).0);
        size += read;
    }
    Ok((hex::encode(digest.finish()), size))
}
