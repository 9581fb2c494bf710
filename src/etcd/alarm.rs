//! The alarms with which etcd stops taking writes.

use std::fmt;

use super::id::Id;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Alarm {
    pub(crate) kind: AlarmKind,
    /// The member that raised it. It binds them all.
    pub(crate) member: Id,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum AlarmKind {
    NoSpace,
    Corrupt,
    Other(String),
}

impl Alarm {
    /// From one of the `errors` in a member's status, such as `memberID:42 alarm:NOSPACE`. `None` for other errors.
    pub(super) fn parse(error: &str) -> Option<Self> {
        let field = |name: &str| error.split_once(name)?.1.split_whitespace().next();
        let kind = match field("alarm:")? {
            "NOSPACE" => AlarmKind::NoSpace,
            "CORRUPT" => AlarmKind::Corrupt,
            other => AlarmKind::Other(other.into()),
        };
        Some(Self { kind, member: Id(field("memberID:").and_then(|id| id.parse().ok()).unwrap_or_default()) })
    }
}

impl fmt::Display for AlarmKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::NoSpace => "NOSPACE",
            Self::Corrupt => "CORRUPT",
            Self::Other(name) => name,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alarm_is_told_from_other_errors_however_it_is_spaced() {
        let alarm = |kind, member| Some(Alarm { kind, member: Id(member) });
        assert_eq!(Alarm::parse("memberID:18446744073709551615 alarm:NOSPACE "), alarm(AlarmKind::NoSpace, u64::MAX));
        assert_eq!(Alarm::parse("memberID: 7  alarm: CORRUPT"), alarm(AlarmKind::Corrupt, 7));
        assert_eq!(Alarm::parse("alarm:NEW"), alarm(AlarmKind::Other("NEW".into()), 0));
        assert_eq!(Alarm::parse("etcdserver: no leader"), None);
    }
}
