//! The `daytwo` program.

fn main() -> std::process::ExitCode {
    daytwo::run(std::env::args_os())
}
