//! What a long run says while it lasts, and what signals do to it.

use std::fs::File;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::common::contract::hostnames;
use crate::common::{DAYTWO, Run, Sandbox, eventually};

/// Its hook holds the run until the file `go` is there.
const GROW: &str = "-o json ha enable --new --provision-with 'sh hook'";
const HOOK: &str = r#"printf 'joining\t%s --token abcdef.0123456789abcdef\n' "$DAYTWO_NODE"
echo "$DAYTWO_NODE" >>started; for _ in $(seq 1200); do [ -e go ] || sleep 0.1; done"#;

struct Background<'a> {
    sandbox: &'a Sandbox,
    child: Child,
}

impl<'a> Background<'a> {
    fn start(sandbox: &'a Sandbox, command: &mut Command) -> Self {
        sandbox.write("hook", HOOK);
        let child =
            command.stdout(Stdio::piped()).stderr(File::create(sandbox.path("stderr")).unwrap()).spawn().unwrap();
        Self { sandbox, child }
    }

    #[track_caller]
    fn until_it_says(self, text: &str) -> Self {
        eventually(&format!("stderr has {text:?}"), 60, || self.sandbox.read("stderr").contains(text));
        self
    }

    fn signal(self, signal: Signal) -> Self {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        self
    }

    fn release_the_hook(self) -> Self {
        self.sandbox.write("go", "");
        self
    }

    fn end(self) -> Run {
        let run = Run::from_output("daytwo".into(), &self.child.wait_with_output().unwrap());
        Run { stderr: self.sandbox.read("stderr"), ..run }
    }
}

#[test]
fn verbose_shows_a_hooks_lines_once_as_it_writes_them_and_without_their_token() {
    let sandbox = Sandbox::with_inventory();
    let run = Background::start(&sandbox, &mut sandbox.command(&format!("-v {GROW}")));
    let run = run.until_it_says("--provision-with: joining 5 --token [hidden]").release_the_hook().end().exits(0);
    assert_eq!((run.stderr.matches("joining 5").count(), run.json()["added"].as_array().unwrap().len()), (1, 2));
    run.says("provisioning machine 5").never_says("sh hook").never_says("abcdef").never_says(" took ");
}

#[test]
fn verbose_shows_the_causes_of_an_error() {
    let sandbox = Sandbox::new();
    sandbox.write("folder.json/file", "");
    sandbox.run("--state folder.json/file/x node ls").exits(1).never_says("caused by");
    sandbox.run("--state folder.json/file/x node ls -v").exits(1).says("caused by: Not a directory");
}

#[test]
fn ctrl_c_waits_for_the_hook_starts_no_other_and_the_same_command_finishes() {
    let sandbox = Sandbox::with_inventory();
    let run = Background::start(&sandbox, &mut sandbox.command(GROW));
    let run =
        run.until_it_says("Waiting for the --provision-with command").signal(Signal::INT).until_it_says("Ctrl-C again");
    sandbox.run(GROW).exits(5);
    let report = run.release_the_hook().end().exits(6).says("interrupted before provisioning").json();
    assert_eq!((report["added"].to_string(), sandbox.read("started")), (r#"["5"]"#.into(), "5\n".into()));
    sandbox.ok(GROW);
    assert_eq!(sandbox.read("started"), "5\n6\n");
    assert_eq!(hostnames(&sandbox, "-f role=manager").len(), 3);
}

#[test]
fn a_second_ctrl_c_quits_at_once() {
    let sandbox = Sandbox::with_inventory();
    let run = Background::start(&sandbox, &mut sandbox.command(GROW)).until_it_says("Waiting for");
    let run = run.signal(Signal::INT).until_it_says("Ctrl-C again").signal(Signal::INT).end();
    sandbox.write("go", "");
    assert_eq!(run.exits(6).stdout, "");
}

#[test]
fn under_nohup_a_closed_terminal_stops_nothing() {
    let sandbox = Sandbox::with_inventory();
    let run = Background::start(&sandbox, sandbox.program("nohup").arg(DAYTWO).args(shlex::split(GROW).unwrap()));
    run.until_it_says("Waiting for").signal(Signal::HUP).release_the_hook().end().exits(0);
}

#[test]
fn a_wait_for_the_state_lock_says_so() {
    let sandbox = Sandbox::with_inventory();
    let lock = File::open(sandbox.state_path().with_file_name(".default.json.lock")).unwrap();
    lock.lock().unwrap();
    let run = Background::start(&sandbox, &mut sandbox.command("block set all")).until_it_says("Waiting for the lock");
    lock.unlock().unwrap();
    run.end().exits(0);
}
