//! `daytwo demo`: real commands on a sample cluster.

use std::path::PathBuf;

use clap::Parser;
use serde::Serialize;

use super::Cli;
use super::output::{Exit, Report, Text};
use super::session::Session;
use crate::ops::demo::Sample;
use crate::support::text::shell_word;
use crate::{Error, Result};

/// What to say, then the command to run.
const TOUR: [(&str, &str); 6] = [
    ("One certificate expires soon.", "certs check-expiration --fail-on critical"),
    ("Renew only the certificates that expire within 30 days.", "certs renew all --if-expires-within 30d"),
    ("The nodes and OSDs exist only in the state file: there are no machines.", "node ls"),
    ("Any change can show its plan first.", "osd upgrade --to 18.2.7 --dry-run"),
    ("On patch day, the control plane, Ceph and the services must all spare a host.", "node reboot --all --dry-run"),
    ("The whole cluster, on one screen.", "status"),
];

const NEXT: [&str; 8] = [
    "ha enable",
    "node maintenance start w1 -m disk",
    "node maintenance start w2",
    "node maintenance end w1",
    "node retire w4",
    "node rm w3 --force",
    "osd upgrade --to 18.2.7",
    "history",
];

/// Make a sample cluster, and take a tour of it
///
/// It needs no root, no network and no cluster, and writes only inside DIR. Running it again resets the sample.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  daytwo demo\n  daytwo demo /tmp/try")]
pub(super) struct DemoArgs {
    /// Where to put the sample
    #[arg(value_name = "DIR", default_value = "daytwo-demo")]
    directory: PathBuf,
}

impl DemoArgs {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let sample = Sample::make(&self.directory)?;
        let tour = session.confined_to(&sample.state);
        for (caption, line) in TOUR {
            let _ = tour.output.print(&Caption { caption, line })?;
            let cli = Cli::try_parse_from(["daytwo"].into_iter().chain(line.split(' ')));
            let cli = cli.map_err(|mistake| Error::failed(mistake.to_string()).caused_by(mistake))?;
            if cli.command.run(&tour)? != Exit::SUCCESS {
                return Err(Error::failed(format!("the demo's `daytwo {line}` did not succeed")));
            }
        }
        // Under `cargo run` the program is not on the PATH.
        let program = std::env::args_os().next().unwrap_or("daytwo".into());
        let word = |path: &std::ffi::OsStr| shell_word(&path.to_string_lossy());
        let start = format!("{} --state {}", word(&program), word(sample.state.as_os_str()));
        let rollback = format!("certs rollback --cert-dir {}", word(sample.cert_dir.as_os_str()));
        let next = NEXT.into_iter().chain([&*rollback]).map(|line| format!("{start} {line}")).collect();
        session.output.print(&Ending { sample, next })
    }
}

#[derive(Serialize)]
struct Caption {
    caption: &'static str,
    line: &'static str,
}

impl Report for Caption {
    fn text(&self, out: &mut Text) {
        out.blank();
        out.line(format_args!("# {}", self.caption));
        out.heading(format_args!("$ daytwo {}", self.line));
    }
}

#[derive(Serialize)]
struct Ending {
    #[serde(flatten)]
    sample: Sample,
    next: Vec<String>,
}

impl Report for Ending {
    fn text(&self, out: &mut Text) {
        out.blank();
        out.heading("Try these next. Two of them are refused, and say why.");
        self.next.iter().for_each(|line| out.command(line));
    }
}
