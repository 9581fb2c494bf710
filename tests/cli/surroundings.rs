//! Hostile but ordinary surroundings: closed pipes, full disks, bare environments and huge input.

use std::fs::File;
use std::process::Stdio;

use crate::common::{DAYTWO, Run, Sandbox};

#[test]
fn a_reader_that_leaves_is_no_failure() {
    let sandbox = Sandbox::with_inventory();
    for line in ["node ls -q", "-o json history", "completions bash", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(Run::of(sandbox.command(line).stdout(writer)).exits(0).stderr, "", "{line}");
    }
}

#[test]
fn a_full_disk_on_stdout_is_a_failure_that_says_so() {
    let sandbox = Sandbox::with_inventory();
    for line in ["node ls", "-o json node ls", "completions zsh", "--help"] {
        let full = File::options().write(true).open("/dev/full").unwrap();
        Run::of(sandbox.command(line).stdout(full)).exits(1).says("cannot write to standard output");
    }
}

#[test]
fn it_needs_no_variable_at_all() {
    let sandbox = Sandbox::new();
    sandbox.ok("demo");
    for line in ["--state daytwo-demo/demo.json status", "--state daytwo-demo/demo.json certs renew all"] {
        Run::of(sandbox.command(line).env_clear()).exits(0);
    }
}

#[test]
fn colour_is_off_in_a_pipe_and_under_no_color() {
    let sandbox = Sandbox::with_inventory();
    sandbox.ok("node ls").never_says("\x1b");
    let forced = sandbox.with_env("CLICOLOR_FORCE", "1");
    forced.ok("node ls").says("\x1b[");
    forced.with_env("NO_COLOR", "1").ok("node ls").never_says("\x1b");
}

#[test]
fn json_is_one_document_also_on_failure() {
    let sandbox = Sandbox::with_inventory();
    for (line, code) in [("node rm nobody", 3), ("node rm w1", 4), ("node explode", 2), ("import nothing.yaml", 1)] {
        let error = sandbox.run(&format!("{line} --format json")).exits(code).json()["error"].clone();
        assert!(error["code"] == code && error["message"].is_string() && error["hint"].is_string(), "{error}");
    }
    sandbox.run("-o prometheus node rm w4").exits(2);
    sandbox.ok("node inspect w4");
}

#[test]
fn input_beyond_the_limits_is_refused_in_256_mb() {
    let sandbox = Sandbox::new();
    sandbox.ok("demo");
    File::create(sandbox.path("huge")).unwrap().set_len(1 << 30).unwrap();
    let level = |n: usize| format!("l{n}: &l{n} [{}]\n", vec![format!("*l{}", n - 1); 10].join(","));
    sandbox.write("bomb", format!("cluster:\n  l0: &l0 x\n  {}", (1..12).map(level).collect::<Vec<_>>().join("  ")));
    sandbox.write("deep", format!("{{\"cluster\": {}", "[".repeat(100_000)));
    let certs = "certs check-expiration --cert-dir daytwo-demo/kubernetes/pki --config";
    for reader in ["import", "node ls --state", "node add x --state daytwo-demo/demo.json --cert", certs] {
        for input in ["huge", "/dev/zero", "bomb", "deep"] {
            let script = format!("ulimit -v 262144; exec \"$0\" {reader} {input}");
            Run::of(sandbox.program("/bin/sh").args(["-c", &script, DAYTWO])).exits(1).says(input);
        }
    }
    let mut piped = sandbox.program("/bin/sh");
    piped
        .args(["-c", "ulimit -v 262144; exec \"$0\" import -", DAYTWO])
        .stdin(Stdio::from(File::open("/dev/zero").unwrap()));
    Run::of(&mut piped).exits(1).says("larger than the limit");
}

#[test]
fn a_key_that_every_user_may_read_keeps_its_mode_with_a_warning() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new().with_env("DAYTWO_CERT_DIR", "daytwo-demo/kubernetes/pki");
    sandbox.ok("demo");
    sandbox.ok("certs renew all").never_says("every user");
    let key = sandbox.path("daytwo-demo/kubernetes/pki/apiserver.key");
    std::fs::set_permissions(&key, PermissionsExt::from_mode(0o644)).unwrap();
    sandbox.ok("certs renew all").says("every user may read the key in").says("apiserver.key`");
    assert_eq!(key.metadata().unwrap().permissions().mode() & 0o777, 0o644);
}
