//! Durations as operators write them: `90s`, `30d`, `1y` and Go's `8760h0m0s`.

use std::time::Duration;

use crate::{Error, Result};

pub(crate) const DAY: Duration = Duration::from_secs(86_400);
/// How long each wait lasts unless `--timeout` says otherwise.
pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

/// Far beyond any use, and small enough to add to any clock.
const LONGEST: Duration = Duration::from_secs(1000 * 365 * 86_400);
const SECOND: u128 = 1_000_000_000;
/// Largest first. A year is 365 days, as in kubeadm, which is why no library does this job.
const UNITS: [(&str, u128); 8] = [
    ("y", 365 * 86_400 * SECOND),
    ("d", 86_400 * SECOND),
    ("h", 3600 * SECOND),
    ("m", 60 * SECOND),
    ("s", SECOND),
    ("ms", 1_000_000),
    ("us", 1000),
    ("ns", 1),
];

pub(crate) fn parse(text: &str) -> Result<Duration> {
    let nanos = nanoseconds(text.trim())
        .ok_or_else(|| Error::usage(format!("{text:?} is not a duration like 90s, 10m, 12h, 30d, 1y or 8760h0m0s")))?;
    if nanos > LONGEST.as_nanos() {
        return Err(Error::usage(format!("{text:?} is longer than 1000 years")));
    }
    Ok(Duration::new((nanos / SECOND) as u64, (nanos % SECOND) as u32))
}

/// The shortest exact spelling that `parse` reads back.
pub(crate) fn exact(duration: Duration) -> String {
    let mut rest = duration.as_nanos();
    let mut text = String::new();
    for (unit, size) in UNITS {
        if rest >= size {
            text += &format!("{}{unit}", rest / size);
            rest %= size;
        }
    }
    if text.is_empty() { "0s".into() } else { text }
}

/// One unit, rounded down, as kubeadm shows residual time.
pub(crate) fn rough(duration: Duration) -> String {
    let nanos = u128::from(duration.as_secs()) * SECOND;
    let (unit, size) = UNITS.into_iter().find(|(_, size)| nanos >= *size).unwrap_or(("s", SECOND));
    format!("{}{unit}", nanos / size)
}

fn nanoseconds(text: &str) -> Option<u128> {
    if text == "0" {
        return Some(0);
    }
    let in_number = |c: char| c.is_ascii_digit() || c == '.';
    let mut rest = text;
    let mut total = 0u128;
    loop {
        let (number, tail) = rest.split_at(rest.find(|c| !in_number(c))?);
        let (unit, tail) = tail.split_at(tail.find(in_number).unwrap_or(tail.len()));
        let (_, size) = UNITS.into_iter().find(|(name, _)| *name == unit)?;
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits: u128 = format!("{whole}{fraction}").parse().ok()?;
        let scale = 10u128.checked_pow(fraction.len().try_into().ok()?)?;
        total = total.checked_add(digits.checked_mul(size)? / scale)?;
        if tail.is_empty() {
            return Some(total);
        }
        rest = tail;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::support::seeded;

    #[test]
    fn reads_our_units_and_gos() {
        for (text, seconds) in [
            ("0", 0),
            ("90s", 90),
            ("10m", 600),
            ("1.5h", 5400),
            (" 30d ", 2_592_000),
            ("1y", 31_536_000),
            ("8760h0m0s", 31_536_000),
        ] {
            assert_eq!(parse(text).unwrap(), Duration::from_secs(seconds), "{text}");
        }
    }

    #[test]
    fn refuses_what_it_would_have_to_guess() {
        for text in ["", "30", "d", "-5s", "1M", "1.2.3s", "1h30", "1001y", "1 d", ".s"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn rough_rounds_down_to_one_unit() {
        let rough = |seconds| rough(Duration::from_secs(seconds));
        assert_eq!(
            [0, 59, 3599, 86_399, 31_535_999, 315_359_833].map(rough),
            ["0s", "59s", "59m", "23h", "364d", "9y"]
        );
    }

    proptest! {
        #![proptest_config(seeded(512))]

        #[test]
        fn whatever_parses_is_written_back_exactly(text in "([0-9.]{0,45}[ydhmsuné-]{0,2}){0,3}") {
            if let Ok(duration) = parse(&text) {
                prop_assert_eq!(parse(&exact(duration)), Ok(duration));
            }
        }
    }
}
