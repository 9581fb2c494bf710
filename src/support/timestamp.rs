//! A moment in time, to the second.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

/// A moment in UTC, to the second, written as RFC 3339.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(i64);

impl Timestamp {
    /// The years 0000 to 9999: all that RFC 3339 and X.509 can write.
    const RANGE: (i64, i64) = (-62_167_219_200, 253_402_300_799);

    /// Seconds since 1970.
    pub fn unix(self) -> i64 {
        self.0
    }

    /// Clamps to the years that can be written.
    pub(crate) fn from_unix(seconds: i64) -> Self {
        Self(seconds.clamp(Self::RANGE.0, Self::RANGE.1))
    }

    pub(crate) fn after(self, duration: Duration) -> Self {
        Self::from_unix(self.0.saturating_add_unsigned(duration.as_secs()))
    }

    pub(crate) fn before(self, duration: Duration) -> Self {
        Self::from_unix(self.0.saturating_sub_unsigned(duration.as_secs()))
    }

    /// Negative when `self` is the earlier one.
    pub(crate) fn seconds_since(self, earlier: Self) -> i64 {
        self.0 - earlier.0
    }

    /// Zero if `earlier` is the later one.
    pub(crate) fn since(self, earlier: Self) -> Duration {
        Duration::from_secs(self.seconds_since(earlier).try_into().unwrap_or_default())
    }

    /// `20270131T120000Z`, for a file's name. Colons would lead scp and tar astray.
    pub(crate) fn compact(self) -> String {
        self.to_string().replace(['-', ':'], "")
    }

    pub(crate) fn date_time(self) -> OffsetDateTime {
        OffsetDateTime::from_unix_timestamp(self.0).unwrap_or(OffsetDateTime::UNIX_EPOCH)
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.date_time().format(&Rfc3339).map_err(|_| fmt::Error)?)
    }
}

impl FromStr for Timestamp {
    type Err = crate::Error;

    fn from_str(text: &str) -> crate::Result<Self> {
        OffsetDateTime::parse(text, &Rfc3339)
            .map(|time| Self::from_unix(time.unix_timestamp()))
            .map_err(|_| crate::Error::usage(format!("{text:?} is not a time like 2027-01-31T12:00:00Z")))
    }
}

super::document::serialized_as_text!(Timestamp);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_offset_is_written_as_utc() {
        let time: Timestamp = "2027-01-01T01:30:00.75+02:00".parse().unwrap();
        assert_eq!(time.to_string(), "2026-12-31T23:30:00Z");
    }

    #[test]
    fn arithmetic_stops_at_the_last_year_that_can_be_written() {
        let time = Timestamp::from_unix(0);
        assert_eq!(time.after(Duration::MAX).to_string(), "9999-12-31T23:59:59Z");
        assert_eq!(time.before(Duration::MAX).to_string(), "0000-01-01T00:00:00Z");
    }
}
