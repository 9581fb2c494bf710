//! Kills a run, or fills its disk, at each system call that changes a file.

use std::fs;

use crate::common::{DAYTWO, Run, Sandbox};

/// A `?` lets strace pass over a call that this architecture lacks.
const CHANGING_CALLS: &str = "?open,openat,?creat,write,pwrite64,writev,copy_file_range,sendfile,ftruncate,fsync,\
    fdatasync,syncfs,?rename,?renameat,renameat2,?link,linkat,?symlink,symlinkat,?unlink,unlinkat,?mkdir,mkdirat,\
    ?rmdir,?chmod,fchmod,fchmodat,?chown,?lchown,fchown,fchownat";

/// Halves the cost of tracing, but strace then injects no signal.
const FAST: &str = "--seccomp-bpf";

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Kill,
    DiskFull,
}

/// The `nth` time, from 1, that a thread makes the system call `name`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Call {
    pub name: String,
    pub nth: usize,
}

/// Runs `daytwo LINE` once, to its end, and lists the calls with which it changed files.
pub fn changing_calls(sandbox: &Sandbox, line: &str) -> Vec<Call> {
    traced(sandbox, &[FAST.into(), format!("--trace={CHANGING_CALLS}")], line).exits(0);
    let mut counts = std::collections::HashMap::new();
    let mut calls = std::collections::BTreeSet::new();
    for entry in fs::read_to_string(sandbox.path("strace.log")).unwrap().lines() {
        let Some((thread, call)) = entry.split_once(' ') else { continue };
        let Some((name, arguments)) = call.trim_start().split_once('(').filter(|(name, _)| !name.contains(' ')) else {
            continue;
        };
        let nth = *counts.entry((thread.to_owned(), name.to_owned())).and_modify(|n| *n += 1).or_insert(1);
        let reads = name.starts_with("open") && arguments.contains("O_RDONLY");
        let prints = name.starts_with("write") && (arguments.starts_with("1,") || arguments.starts_with("2,"));
        if !reads && !prints {
            calls.insert(Call { name: name.into(), nth });
        }
    }
    calls.into_iter().collect()
}

/// Runs `daytwo LINE` with `fault` injected at `call`.
pub fn run_with_fault(sandbox: &Sandbox, line: &str, call: &Call, fault: Fault) -> Run {
    let (effect, speed) = match fault {
        Fault::Kill => ("signal=KILL", None),
        Fault::DiskFull => ("error=ENOSPC", Some(FAST.into())),
    };
    let flags = [format!("--trace={}", call.name), format!("--inject={}:{effect}:when={}", call.name, call.nth)];
    traced(sandbox, &flags.into_iter().chain(speed).collect::<Vec<_>>(), line)
}

fn traced(sandbox: &Sandbox, flags: &[String], line: &str) -> Run {
    let mut strace = sandbox.program("strace");
    strace.args(["-f", "-qq", "-s", "0", "-o", "strace.log"]).args(flags);
    Run::of(strace.arg(DAYTWO).args(shlex::split(line).unwrap()))
}
