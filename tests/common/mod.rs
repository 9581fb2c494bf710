//! Runs the built program in a scratch folder, cut off from the machine's own clusters.

// Each test binary uses its own part of this.
#![allow(dead_code)]

pub mod contract;
pub mod suggestions;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const DAYTWO: &str = env!("CARGO_BIN_EXE_daytwo");

/// A path under `tests/`.
pub fn in_tests(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(relative)
}

/// A scratch folder that is also the program's home and working directory.
pub struct Sandbox {
    dir: TempDir,
    variables: BTreeMap<OsString, OsString>,
}

impl Sandbox {
    pub fn new() -> Self {
        let dir = tempfile::Builder::new().prefix("d2-").tempdir().unwrap();
        let home = dir.path().to_owned();
        Self { dir, variables: BTreeMap::new() }
            .with_env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .with_env("HOME", &home)
            // No default may lead to a real system.
            .with_env("DAYTWO_CERT_DIR", home.join("no-pki"))
            .with_env("DOCKER_HOST", format!("unix://{}/no-docker.sock", home.display()))
            .with_env("KUBECONFIG", home.join("no-kubeconfig"))
            .with_env("CEPH_CONF", home.join("no-ceph.conf"))
    }

    /// A sandbox whose default cluster holds `tests/fixtures/inventory.yaml`.
    pub fn with_inventory() -> Self {
        let sandbox = Self::new();
        sandbox.write("inventory.yaml", include_str!("../fixtures/inventory.yaml"));
        sandbox.ok("import inventory.yaml");
        sandbox
    }

    pub fn with_env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.variables.insert(name.into(), value.as_ref().into());
        self
    }

    pub fn without_env(mut self, name: &str) -> Self {
        self.variables.remove(OsStr::new(name));
        self
    }

    pub fn root(&self) -> &Path {
        self.dir.path()
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root().join(relative)
    }

    /// The state file of the default cluster.
    pub fn state_path(&self) -> PathBuf {
        self.path(".local/state/daytwo/default.json")
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// Any program, with the sandbox's folder and variables.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.variables).current_dir(self.root()).stdin(Stdio::null());
        command
    }

    /// daytwo, with `line` split into words as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(DAYTWO);
        command.args(shlex::split(line).expect("balanced quotes"));
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Run {
        self.run(line).exits(0)
    }

    /// The document of a command that must succeed.
    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.ok(&format!("-o json {line}")).json()
    }
}

/// A finished process.
#[derive(Debug)]
pub struct Run {
    pub command: String,
    /// `None` when a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let words: Vec<_> = [command.get_program()].into_iter().chain(command.get_args()).collect();
        let name = words.join(OsStr::new(" ")).to_string_lossy().into_owned();
        let output = command.output().unwrap_or_else(|cause| panic!("cannot run {name}: {cause}"));
        Self::from_output(name, &output)
    }

    pub fn from_output(command: String, output: &std::process::Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { command, code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    /// Asserts that stdout or stderr holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text) || self.stderr.contains(text), "expected {text:?} from {self}");
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.stdout.contains(text) && !self.stderr.contains(text), "did not expect {text:?} from {self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("not one JSON document ({cause}): {self}"))
    }
}

impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}\nexit: {:?}\n--- stdout\n{}--- stderr\n{}", self.command, self.code, self.stdout, self.stderr)
    }
}

/// `text` in each form that an editor or a shell may save it in.
pub fn as_people_save(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = [u16::to_le_bytes, u16::to_be_bytes].map(|bytes| windows.encode_utf16().flat_map(bytes).collect());
    let utf8 = [
        text.replace('\n', "\r"),
        format!("\n\n{}", text.replace('\n', "  \n\n")),
        format!("# saved by hand\n---\n{text}\n---\n"),
        format!("---\n---\n{text}\n...\n"),
        text.trim_end().into(),
        windows,
    ];
    utf8.map(String::into_bytes).into_iter().chain(utf16).collect()
}

/// Polls until `condition` holds. The limit is there to end a broken test, not to measure speed.
#[track_caller]
pub fn eventually(what: &str, seconds: u64, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(seconds), "gave up after {seconds} s waiting until {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}
