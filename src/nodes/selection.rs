//! Which hosts `--nodes` means.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::connection::ssh::SshBy;
use super::node::{Address, Node};
use crate::support::text::natural_order;
use crate::{Error, Result};

const LONGEST_NAME: usize = 253;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum NodeSelection {
    All,
    ControlPlane,
    Workers,
    Named(Vec<String>),
}

impl NodeSelection {
    pub(crate) const GROUPS: [&str; 3] = ["all", "control-plane", "workers"];

    /// A name that the cluster does not list stands for itself: it may be an alias of ssh's, or a host of etcd.
    pub(crate) fn among(&self, listed: &[Host]) -> Vec<Host> {
        let of_role = |wanted| listed.iter().filter(|host| host.control_plane == Some(wanted)).cloned().collect();
        let mut hosts: Vec<_> = match self {
            Self::All => listed.into(),
            Self::ControlPlane => of_role(true),
            Self::Workers => of_role(false),
            Self::Named(names) => {
                let known = |name: &String| listed.iter().find(|host| host.name == *name).cloned();
                names.iter().map(|name| known(name).unwrap_or_else(|| Host::named(name))).collect()
            }
        };
        hosts.sort_by(|a, b| natural_order(&a.name, &b.name));
        hosts.dedup_by(|a, b| a.name == b.name);
        hosts
    }
}

impl FromStr for NodeSelection {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let names: Vec<_> = text.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
        match names[..] {
            ["all"] => Ok(Self::All),
            ["control-plane"] => Ok(Self::ControlPlane),
            ["workers"] => Ok(Self::Workers),
            _ if names.is_empty() || names.iter().any(|name| Self::GROUPS.contains(name)) => {
                Err(Error::usage("give one of all, control-plane and workers, or names separated by commas"))
            }
            _ => names.iter().map(|name| check_name(name).map(Into::into)).collect::<Result<_>>().map(Self::Named),
        }
    }
}

impl fmt::Display for NodeSelection {
    /// As it is typed, with the names in order.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.write_str("all"),
            Self::ControlPlane => f.write_str("control-plane"),
            Self::Workers => f.write_str("workers"),
            Self::Named(_) => f.write_str(&self.among(&[]).into_iter().map(|it| it.name).collect::<Vec<_>>().join(",")),
        }
    }
}

/// A node, as far as logging in to it goes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Host {
    pub(crate) name: String,
    pub(crate) address: Option<Address>,
    /// `None` when the cluster was not asked.
    pub(crate) control_plane: Option<bool>,
}

impl Host {
    pub(crate) fn named(name: &str) -> Self {
        Self { name: name.into(), address: None, control_plane: None }
    }

    /// A kubelet lists its internal address first.
    pub(crate) fn of(node: &Node) -> Self {
        let address = node.addresses.iter().find(|address| matches!(address, Address::Ip(_))).cloned();
        Self { name: node.hostname.clone(), address, control_plane: Some(node.is_controller()) }
    }

    /// The one word that ssh gets. A name from the cluster is checked like a typed one.
    pub(crate) fn destination(&self, by: Option<SshBy>) -> Result<String> {
        let name = check_name(&self.name)?;
        let address = self.address.as_ref().filter(|_| by == Some(SshBy::Address)).map(Address::to_string);
        check_name(address.as_deref().unwrap_or(name)).map(Into::into)
    }

    /// A kubelet registers under its host's name in lower case, often without the domain.
    pub(crate) fn has_hostname(&self, hostname: &str) -> bool {
        let short = hostname.split('.').next().unwrap_or_default();
        [hostname, short].iter().any(|own| own.eq_ignore_ascii_case(&self.name))
    }
}

/// ssh would read a leading `-` as an option, and its `ProxyCommand` hands the name to a shell.
fn check_name(name: &str) -> Result<&str> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.:".contains(c);
    if !name.is_empty() && !name.starts_with('-') && name.len() <= LONGEST_NAME && name.chars().all(is_allowed) {
        return Ok(name);
    }
    let shown: String = name.chars().take(LONGEST_NAME).collect();
    let remedy = if name.contains('@') { "; the user goes in the setting ssh-user" } else { "" };
    Err(Error::usage(format!(
        "{shown:?} is not a node name, which has letters, digits, '-', '_', '.' and ':', and no '-' first{remedy}"
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(selection: &str) -> Vec<String> {
        let host = |name, control_plane| Host { control_plane: Some(control_plane), ..Host::named(name) };
        let listed = [host("w10", false), host("cp1", true), host("w2", false)];
        selection.parse::<NodeSelection>().unwrap().among(&listed).into_iter().map(|host| host.name).collect()
    }

    #[test]
    fn a_selection_gives_each_host_once_and_in_order() {
        assert_eq!(names("all"), ["cp1", "w2", "w10"]);
        assert_eq!(names("control-plane"), ["cp1"]);
        assert_eq!(names(" workers,"), ["w2", "w10"]);
        assert_eq!(names("w2, etcd1,w2,fd00::1"), ["etcd1", "fd00::1", "w2"]);
    }

    #[test]
    fn a_name_never_becomes_an_option_or_shell() {
        for text in ["-oProxyCommand=id", "cp1;id", "a b", "$(id)", "root@cp1", "cp1\nid", "", "all,cp1"] {
            assert!(text.parse::<NodeSelection>().is_err(), "{text}");
            assert!(text == "all,cp1" || Host::named(text).destination(None).is_err(), "{text}");
        }
        let host = Host { address: "-x".parse().ok(), ..Host::named("w1") };
        assert!(host.destination(Some(SshBy::Address)).is_err());
        assert_eq!(host.destination(Some(SshBy::Name)).unwrap(), "w1");
    }
}
