//! Whether a majority is lost for good. Going on without members that still run would make two clusters of one.

use super::{Quorum, System};
use crate::support::text::{list, shell_word};
use crate::{Error, Result};

pub(crate) const ANSWERS_OVER_SSH: &str = "it answers over ssh";

/// A member of etcd or of a Swarm's raft group, and what was heard of it.
#[derive(Clone, Debug)]
pub(crate) struct Heard {
    pub(crate) name: String,
    /// What else `--lost` and `--from` may call it.
    pub(crate) aliases: Vec<String>,
    /// Such as "it answers over ssh". `None` when it and its host are silent.
    pub(crate) sign_of_life: Option<String>,
}

impl Heard {
    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.name == name || self.aliases.iter().any(|alias| alias == name)
    }
}

/// The sign of life in a login that failed for any other cause than silence.
pub(crate) fn may_be_up(failure: &Error) -> String {
    format!("its host may be up ({failure})")
}

pub(crate) fn changed_during_prompt() -> Error {
    Error::conflict("the members have changed since the plan was shown").with_hint("run the command again")
}

/// The refusal while the members have their majority.
pub(crate) fn has_majority(system: System) -> Error {
    Error::refused(format!("{} has its majority, so there is nothing to recover", system.group()))
        .with_hint("take a lost node out with `daytwo node retire NODE`")
}

/// `left` counts as reachable the voters that could take part again.
pub(crate) fn check_too_few_are_left(system: System, left: Quorum) -> Result<()> {
    if !left.holds() {
        return Ok(());
    }
    let (left, all) = (left.reachable(), left.members());
    Err(Error::refused(format!("{left} of {all} {}s are still there, which is a majority", system.member()))
        .with_hint("get those running and in touch with each other, as `daytwo status` shows; if one was still joining, power it off \
         and name it in --lost"))
}

/// `lost` must be exactly the members that do not answer.
pub(crate) fn check_lost(system: System, members: &[Heard], lost: &[String]) -> Result<()> {
    for name in lost {
        if let Heard { name, sign_of_life: Some(sign), .. } = find(system, members, name)? {
            return Err(Error::refused(format!("{name} does not count as lost: {sign}"))
                .with_hint("bring its member back, or power it off and keep it off"));
        }
    }
    let silent = || members.iter().filter(|member| member.sign_of_life.is_none());
    let unnamed = list(silent().filter(|it| !lost.iter().any(|name| it.is_called(name))).map(|it| &it.name));
    if unnamed.is_empty() {
        return Ok(());
    }
    let flags: String = silent().map(|member| format!(" --lost {}", shell_word(&member.name))).collect();
    Err(Error::refused(format!("no answer comes from {unnamed}, which --lost does not name")).with_hint(format!(
        "bring back what you can; if they are lost for good and will stay off, run `daytwo ha recover{flags}`"
    )))
}

/// Swarm shows no log to tell the newest by, so of several survivors the operator chooses.
pub(crate) fn choose_survivor<'a>(members: &'a [Heard], from: Option<&str>) -> Result<&'a Heard> {
    let survivors: Vec<_> = members.iter().filter(|member| member.sign_of_life.is_some()).collect();
    match (from, &survivors[..]) {
        (Some(name), _) => find(System::Swarm, members, name),
        (None, [only]) => Ok(only),
        (None, _) => {
            Err(Error::usage(format!("several managers are left: {}", list(survivors.iter().map(|it| &it.name))))
                .with_hint(
                    "name the one to go on from with --from; the last to have been in the majority has the most",
                ))
        }
    }
}

pub(crate) fn find<'a>(system: System, members: &'a [Heard], name: &str) -> Result<&'a Heard> {
    members.iter().find(|member| member.is_called(name)).ok_or_else(|| {
        let known = list(members.iter().map(|member| &member.name));
        Error::not_found(format!("there is no {} {name}; there are {known}", system.member()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    #[test]
    fn exactly_the_silent_members_must_be_named() {
        let heard = |(name, answers): (&str, bool)| Heard {
            name: name.into(),
            aliases: vec![format!("id-{name}")],
            sign_of_life: answers.then(|| ANSWERS_OVER_SSH.into()),
        };
        let members = [("a", true), ("b", false), ("c", false)].map(heard);
        let check =
            |lost: &[&str]| check_lost(System::Swarm, &members, &Vec::from_iter(lost.iter().map(|it| (*it).into())));
        assert_eq!(check(&["c", "id-b"]), Ok(()));
        assert!(check(&["b"]).unwrap_err().hint().unwrap().ends_with("`daytwo ha recover --lost b --lost c`"));
        assert_eq!(check(&["a", "b", "c"]).unwrap_err().message(), "a does not count as lost: it answers over ssh");
        assert_eq!(check(&["b", "c", "d"]).unwrap_err().kind(), ErrorKind::NotFound);
    }
}
