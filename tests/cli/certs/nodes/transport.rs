//! Logging in, sending the program, and nodes that answer badly.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::{ALL, COPY, Lab, error_of, row, script};
use crate::common::DAYTWO;

const CHECK: &str = "-o json certs check-expiration";

#[test]
fn each_node_gets_one_login_in_batch_mode_with_fixed_words() {
    let lab = Lab::new();
    lab.ok("init");
    lab.ok("config set ssh-user ops");
    lab.ok("config set ssh-command 'ssh -o ConnectTimeout=3'");
    lab.ok(&format!("certs renew all --restart --yes --post-hook 'echo $(id)' {ALL}"));
    let log = lab.read("ssh.log");
    let mut hosts: Vec<_> = log.lines().map(|line| line.split(" -- ").nth(1).unwrap()).collect();
    hosts.sort_unstable();
    let words = r#"sh -c '[ "$(id -u)" = 0 ] && exec sh; exec sudo -n sh'"#;
    assert_eq!(hosts, ["cp1", "cp2", "cp3", "w1"].map(|host| format!("{host} {words}")));
    for line in log.lines() {
        assert!(line.starts_with("-o ConnectTimeout=3 -T -o BatchMode=yes ") && line.contains(" -l ops -- "), "{line}");
        assert!(!line.contains("StrictHostKeyChecking"), "{line}");
    }
}

#[test]
fn the_program_is_sent_once_checked_and_kept_for_root_alone() {
    let lab = Lab::new();
    lab.at_login("w1", "copies=$lab/fresh; printf 'Welcome, with no line end'");
    lab.write("fresh/daytwo-copies/daytwo-old", "");
    let old = fs::File::options().write(true).open(lab.path("fresh/daytwo-copies/daytwo-old")).unwrap();
    old.set_modified(std::time::UNIX_EPOCH).unwrap();
    lab.ok("certs check-expiration --nodes w1").says("Sending daytwo to w1");
    let copy = lab.path("fresh/daytwo-copies").join(&*COPY);
    assert!(fs::read(&copy).unwrap() == fs::read(DAYTWO).unwrap());
    assert_eq!(
        [&copy, &lab.path("fresh/daytwo-copies")].map(|path| path.metadata().unwrap().permissions().mode() & 0o777),
        [0o700; 2]
    );
    assert_eq!(fs::read_dir(lab.path("fresh/daytwo-copies")).unwrap().count(), 1);
    lab.ok("certs check-expiration --nodes w1").never_says("Sending");
    assert_ne!(lab.path("fresh").metadata().unwrap().permissions().mode() & 0o777, 0o700);

    fs::write(&copy, "cut short").unwrap();
    lab.ok("certs check-expiration --nodes w1").says("Sending daytwo to w1");
}

#[test]
fn a_copy_that_arrives_damaged_is_never_run_or_kept() {
    let lab = Lab::new();
    lab.at_login("w1", "copies=$lab/fresh");
    script(lab.node("w1"), "bin/head", "#!/bin/sh\n/usr/bin/head \"$@\" | tr a b");
    lab.run("certs check-expiration --nodes w1").exits(11).says("w1: the copy of daytwo arrived damaged");
    assert_eq!(fs::read_dir(lab.path("fresh/daytwo-copies")).unwrap().count(), 0);
}

#[test]
fn a_node_of_another_architecture_needs_its_own_daytwo() {
    let lab = Lab::new();
    lab.at_login("w1", "copies=$lab/fresh");
    script(lab.node("w1"), "bin/uname", "#!/bin/sh\necho s390x");
    script(lab.node("w1"), "bin/daytwo", "#!/bin/sh\nexit 2");
    lab.run("certs check-expiration --nodes w1").exits(11).says("it is s390x").says("install a daytwo there");
    script(lab.node("w1"), "bin/daytwo", &format!("#!/bin/sh\nexec {DAYTWO} \"$@\""));
    lab.ok("certs check-expiration --nodes w1").never_says("Sending");
}

#[test]
fn a_user_who_is_not_root_goes_through_sudo_with_no_prompt() {
    let lab = Lab::new();
    script(lab.node("w1"), "bin/id", "#!/bin/sh\necho 1000");
    script(lab.node("w1"), "bin/sudo", "#!/bin/sh\necho \"sudo: $*: a password is required\" >&2; exit 1");
    let run = lab.run("certs check-expiration --nodes w1").exits(11);
    run.says("sudo: -n sh: a password is required").says("with no password");
}

#[test]
fn ssh_has_a_session_of_its_own_and_its_absence_is_explained() {
    let lab = Lab::new();
    lab.at_login("w1", r#"read -r pid _ _ _ _ session _ </proc/$$/stat; [ "$pid" = "$session" ] || exit"#);
    lab.ok("certs check-expiration --nodes w1");
    lab.ok("init");
    lab.ok("config set ssh-command no-such-ssh");
    lab.run("certs check-expiration --nodes w1").exits(11).says("no-such-ssh").says("check the setting ssh-command");
}

#[test]
fn a_hostile_name_reaches_no_ssh() {
    let lab = Lab::new();
    for name in ["-oProxyCommand=id", "cp1;id", "$(id)", "a b", "root@cp1"] {
        lab.run(&format!("certs check-expiration '--nodes={name}'")).exits(2).says("is not a node name");
    }
    lab.api.world().nodes[3]["metadata"]["name"] = "-oProxyCommand=id\u{1b}[2J".into();
    let run = lab.run("certs check-expiration --nodes workers").exits(11).says("is not a node name");
    run.never_says("\u{1b}");
    assert!(!lab.path("ssh.log").exists());
}

#[test]
fn a_node_that_answers_badly_costs_only_its_own_row() {
    let lab = Lab::new();
    let ready = r#"echo 'daytwo-frame "ready"'"#;
    let deep = format!("{}{}", "[".repeat(500), "]".repeat(500));
    for (shell, reason) in [
        ("exec yes".into(), "far more output"),
        ("exec cat /dev/zero".into(), "far more output"),
        ("cat /dev/zero >&2; exit".into(), "far more output"),
        (format!(r#"{ready}; exec yes 'daytwo-frame {{"warning":"again"}}'"#), "far more output"),
        (format!(r#"{ready}; echo 'daytwo-frame {{"answer":{{"report":{deep}}}}}'; exit"#), "cannot be read"),
        (format!("{ready}; {ready}; exit"), "out of turn"),
        (format!("{ready}; exit"), "the connection ended"),
        ("echo 'Host key verification failed.' >&2; exit 255".into(), "Host key verification failed"),
    ] {
        lab.at_login("cp2", &shell);
        let run = lab.run(&format!("{CHECK} {ALL}")).exits(11);
        let report = run.json();
        assert!(error_of(&report, "cp2").contains(reason) && run.stderr.len() < 1000, "{shell}: {run}");
        assert_eq!(row(&report, "cp3")["report"]["status"], "ok");
    }
}

#[test]
fn what_a_node_says_cannot_act_on_the_terminal() {
    let lab = Lab::new();
    let frames = r#""ready" {"step":"\u001b[2J"} {"error":{"code":1,"kind":"failed","message":"a\nb\u001b[2J"}}"#;
    lab.at_login("w1", &format!("printf 'daytwo-frame %s\\n' '{}'; exit", frames.replace(' ', "' '")));
    lab.run("certs check-expiration --nodes w1").exits(11).says(r"w1: a\nb\u{1b}[2J").never_says("\u{1b}");
}

#[test]
fn a_login_that_a_busy_jump_host_drops_is_tried_again() {
    let lab = Lab::new();
    let dropped = "echo 'kex_exchange_identification: Connection closed by remote host' >&2; exit 255";
    lab.at_login("w1", &format!("if mkdir \"$lab/tried\" 2>/dev/null; then {dropped}; fi"));
    lab.ok("certs check-expiration --nodes w1");
    assert_eq!(lab.read("ssh.log").lines().count(), 2);
}

#[test]
fn the_node_that_daytwo_runs_on_needs_no_ssh() {
    let lab = Lab::new();
    let own = rustix::system::uname().nodename().to_string_lossy().to_lowercase();
    let mut command = lab.command(&format!("{CHECK} --nodes {own}"));
    command.env("DAYTWO_CERT_DIR", lab.node("cp1").path("k/pki")).env("DAYTWO_COPY_DIR", lab.path("copies"));
    assert_eq!(row(&crate::common::Run::of(&mut command).exits(0).json(), &own)["report"]["status"], "ok");
    assert!(!lab.path("ssh.log").exists());
}
