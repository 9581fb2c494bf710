//! Small pieces that every layer may use. Nothing here knows about clusters.

pub(crate) mod attributes;
pub(crate) mod clock;
pub(crate) mod document;
pub(crate) mod duration;
pub(crate) mod environment;
pub(crate) mod files;
pub(crate) mod hook;
pub(crate) mod interrupt;
pub(crate) mod lines;
pub(crate) mod lock;
pub(crate) mod nss;
pub(crate) mod obstacle;
pub(crate) mod operator;
pub(crate) mod process;
pub(crate) mod retry;
pub(crate) mod secrets;
pub(crate) mod severity;
pub(crate) mod text;
pub(crate) mod timestamp;
pub(crate) mod transfer;
pub(crate) mod url;
pub(crate) mod verbatim;
pub(crate) mod wait;

/// Settings for a property test that tries the same cases on every run.
#[cfg(test)]
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(2),
        failure_persistence: None,
        ..Default::default()
    }
}
