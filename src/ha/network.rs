//! Whether control-plane nodes can tell where to reach each other: address scopes, and spaces.

use std::collections::BTreeMap;
use std::net::IpAddr;

use ipnet::IpNet;

use crate::nodes::machine::Constraints;
use crate::nodes::{Address, Node};
use crate::support::text::list;
use crate::{Error, Result};

/// The cluster's named networks, and the two that every control-plane node needs.
#[derive(Clone, Copy)]
pub(crate) struct Spaces<'a> {
    pub(crate) networks: &'a BTreeMap<String, Vec<IpNet>>,
    pub(crate) ha: Option<&'a str>,
    pub(crate) management: Option<&'a str>,
}

impl Spaces<'_> {
    /// Adds the two settings to the constraints' spaces, all of which must exist.
    pub(super) fn merged_into(&self, constraints: Constraints) -> Result<Constraints> {
        let constraints = constraints.with_spaces(self.ha.into_iter().chain(self.management));
        let spaces = constraints.spaces();
        if let Some(name) =
            spaces.wanted.iter().chain(&spaces.excluded).find(|name| !self.networks.contains_key(**name))
        {
            return Err(Error::not_found(format!("there is no space {name}"))
                .with_hint(format!("define it with `daytwo config set space.{name} CIDR`")));
        }
        if let Some(name) = spaces.wanted.iter().find(|name| spaces.excluded.contains(name)) {
            return Err(Error::refused(format!("space {name} is both required and excluded"))
                .with_hint("compare --constraints with ha-space and mgmt-space in `daytwo config ls`"));
        }
        Ok(constraints)
    }

    pub(super) fn holds(&self, space: &str, node: &Node) -> bool {
        let networks = self.networks.get(space).map_or(&[][..], Vec::as_slice);
        let inside = |ip: &IpAddr| networks.iter().any(|network| network.contains(&ip.to_canonical()));
        node.addresses.iter().any(|address| matches!(address, Address::Ip(ip) if inside(ip)))
    }

    /// Why the node does not meet the constraints' spaces.
    pub(super) fn mismatch(&self, constraints: &Constraints, node: &Node) -> Option<String> {
        let spaces = constraints.spaces();
        let lacking = spaces.wanted.iter().find(|space| !self.holds(space, node));
        let excluded = spaces.excluded.iter().find(|space| self.holds(space, node));
        let lacking = lacking.map(|space| format!("has no address in space {space}"));
        lacking.or_else(|| excluded.map(|space| format!("has an address in the excluded space {space}")))
    }

    /// Why peers could not tell which of the node's addresses to use. A node with none has not started yet.
    pub(super) fn ambiguity(&self, node: &Node) -> Option<String> {
        if self.ha.is_some() || node.addresses.is_empty() {
            return None;
        }
        match &best_addresses(&node.addresses)[..] {
            [_] => None,
            [] => Some(format!("has no address that its peers could use ({})", list(&node.addresses))),
            several => Some(format!("has {} addresses that its peers could use ({})", several.len(), list(several))),
        }
    }
}

/// Best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    PrivateV4,
    PrivateV6,
    Fan,
    PublicV4,
    /// Public IPv6 addresses, and names.
    Other,
}

/// The distinct addresses of the best tier that has any.
pub(super) fn best_addresses(addresses: &[Address]) -> Vec<&Address> {
    let best = addresses.iter().filter_map(tier).min();
    let mut chosen: Vec<_> = addresses.iter().filter(|address| best.is_some() && tier(address) == best).collect();
    chosen.sort();
    chosen.dedup();
    chosen
}

/// `None` for an address that means nothing beyond its machine or its link.
fn tier(address: &Address) -> Option<Tier> {
    let Address::Ip(ip) = address else { return Some(Tier::Other) };
    match ip.to_canonical() {
        ip if ip.is_loopback() => None,
        IpAddr::V4(ip) if ip.is_link_local() || matches!(ip.octets(), [224, 0, 0, _]) => None,
        IpAddr::V4(ip) if ip.is_private() => Some(Tier::PrivateV4),
        IpAddr::V4(ip) if matches!(ip.octets(), [240..=255, ..]) => Some(Tier::Fan),
        IpAddr::V4(_) => Some(Tier::PublicV4),
        IpAddr::V6(ip) if ip.is_unicast_link_local() => None,
        IpAddr::V6(ip) if matches!(ip.octets(), [0xff, scope, ..] if matches!(scope & 0xf, 1 | 2)) => None,
        IpAddr::V6(ip) if ip.is_unique_local() => Some(Tier::PrivateV6),
        IpAddr::V6(_) => Some(Tier::Other),
    }
}
