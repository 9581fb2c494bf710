//! `-v` and `-vv`: daytwo's own `tracing` events, on stderr.
//!
//! WARN is progress from code that has no operator, such as a wait for a lock. INFO is each step, call, wait and hook
//! line. DEBUG is each request, with its timing.

use std::fmt::Debug;
use std::time::Instant;

use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use super::console::{self, Console};
use crate::support::operator::Operator;
use crate::support::text::printable;

pub(in crate::cli) fn start(verbosity: u8, quiet: bool) {
    let level = match verbosity {
        0 => Level::WARN,
        1 => Level::INFO,
        _ => Level::DEBUG,
    };
    // The libraries' events stay out: they may show a header or a body.
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    let log = Log { started: Instant::now(), console: Console::new(quiet) };
    // A program that calls `run` may have a subscriber of its own, and keeps it.
    let _ = tracing::subscriber::set_global_default(tracing_subscriber::registry().with(log).with(ours));
}

struct Log {
    started: Instant,
    console: Console,
}

impl<S: Subscriber> Layer<S> for Log {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut fields = Vec::new();
        event.record(&mut |field: &Field, value: &dyn Debug| match field.name() {
            "message" => fields.push(format!("{value:?}")),
            name => fields.push(format!("{name}={value:?}")),
        });
        let text = fields.join(" ");
        if *event.metadata().level() <= Level::WARN {
            return self.console.step(&text);
        }
        console::write_line(&format!("[{:7.3}s] {}", self.started.elapsed().as_secs_f64(), printable(&text)));
    }
}
