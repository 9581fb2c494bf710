//! What becomes of a hook's output, its prompts and the processes that it leaves behind.

use std::process::Stdio;

use crate::common::{DAYTWO, Run, Sandbox, eventually};

const GROW: &str = "ha enable --new --provision-with 'sh hook'";
/// The limit ends it if the test fails first.
const UNTIL_RELEASED: &str = "for _ in $(seq 1200); do [ -e go ] || sleep 0.1; done";
/// More than a pipe holds, on both streams.
const TALK_THEN_FINISH: &str = "seq 100000 && seq 100000 >&2 && touch finished";

fn with_hook(script: &str) -> Sandbox {
    let sandbox = Sandbox::with_inventory();
    sandbox.write("hook", script);
    sandbox
}

/// What is passed on from a hook that runs `script` and fails, which must be the same under `-v`.
fn lines_of(script: &str) -> Vec<String> {
    let [plain, verbose] = ["", "-v"].map(|verbosity| {
        let run = with_hook(&format!("{script}\nexit 1")).run(&format!("{verbosity} {GROW}")).exits(6);
        run.stderr.lines().filter_map(|line| Some(line.split_once("--provision-with: ")?.1.into())).collect::<Vec<_>>()
    });
    assert_eq!(plain, verbose);
    plain
}

#[test]
fn every_line_written_to_dev_stderr_is_shown() {
    assert_eq!(lines_of("for word in no quota left; do echo $word >/dev/stderr; done"), ["no", "quota", "left"]);
}

#[test]
fn a_progress_bar_shows_its_last_state_and_an_endless_line_its_end() {
    assert_eq!(lines_of(r"seq 300000 | tr '\n' '\r'; printf '\ntimed out'"), ["300000", "timed out"]);
    assert_eq!(
        lines_of(r"head -c 3000000 /dev/zero | tr '\0' '#'; echo timed out"),
        [format!("...{}timed out", "#".repeat(491))]
    );
}

#[test]
fn a_key_that_is_printed_in_hex_is_hidden() {
    let row = "a7:".repeat(15);
    assert_eq!(lines_of(&format!(r"printf 'priv:\n {row}\n {row}\n 0b:1c\n'")), ["priv:", " [hidden]"]);
}

#[test]
fn a_hook_cannot_open_the_terminal_that_daytwo_has() {
    let sandbox = with_hook("if (: </dev/tty); then echo has one; else echo has none; fi");
    let on_a_terminal = format!(": </dev/tty && '{DAYTWO}' {GROW}");
    let run = Run::of(sandbox.program("script").args(["-qec", &on_a_terminal, "/dev/null"]));
    run.exits(0).says("has none").never_says("has one");
}

#[test]
fn a_daemon_that_a_hook_starts_is_not_waited_for_and_can_still_print() {
    let sandbox = with_hook(&format!("({UNTIL_RELEASED}; {TALK_THEN_FINISH}) &"));
    sandbox.ok(GROW);
    assert!(!sandbox.path("finished").exists());
    sandbox.write("go", "");
    eventually("the daemon has printed", 60, || sandbox.path("finished").exists());
}

#[test]
fn a_hook_can_still_print_after_daytwo_is_killed() {
    let sandbox = with_hook(&format!("touch started; {UNTIL_RELEASED}; {TALK_THEN_FINISH}"));
    let mut daytwo = sandbox.command(GROW).stderr(Stdio::null()).spawn().unwrap();
    eventually("the hook has started", 60, || sandbox.path("started").exists());
    daytwo.kill().unwrap();
    daytwo.wait().unwrap();
    sandbox.write("go", "");
    eventually("the hook has printed", 60, || sandbox.path("finished").exists());
}
