//! Finds the rotation that the nodes are in, or has a new one made, once every node is known to be there.

use std::collections::BTreeSet;

use super::Action;
use crate::certs::ca::rotation::{Keys, NewKeys, Rotation};
use crate::nodes::selection::Host;
use crate::ops::certs::agent::rotation::{GiveKeys, ListNodes};
use crate::ops::certs::cluster::{Node, Rollout};
use crate::ops::hosts::side_by_side;
use crate::support::text::list_some;
use crate::{Error, Result};

pub(super) struct Found {
    pub(super) rotation: Rotation,
    /// None for `status`.
    pub(super) keys: Keys,
    /// The cluster's nodes, or why it did not say.
    pub(super) listed: Result<Vec<Host>>,
}

/// `None` when there is no rotation, and none is to begin.
pub(super) fn find(rollout: &mut Rollout<'_>, action: &Action) -> Result<Option<Found>> {
    let (listed, strangers) = list_nodes(rollout);
    if action.command().is_some() {
        check_no_stranger(&strangers)?;
        check_all_answer(rollout)?;
        check_none_is_missing(rollout, listed.as_deref().unwrap_or_default())?;
    }
    let records = observers(rollout).filter_map(|node| Some((node.name(), node.survey.rotation.as_ref()?)));
    let (mut rotation, keys) = match (Rotation::among(records)?, action) {
        (None, Action::Start(new)) => make(rollout, new)?,
        (None, Action::Switch) => {
            return Err(Error::refused("no rotation is under way").with_hint("run `daytwo certs ca rotate start all`"));
        }
        (None, _) => return Ok(None),
        (Some(rotation), Action::Status) => (rotation, Keys::default()),
        (Some(rotation), _) => {
            check_is_the_same(&rotation, action)?;
            let holder = observers(rollout).find(|node| node.survey.rotation.is_some());
            let keys = holder.map(|node| node.remote.ask(&GiveKeys).map_err(|error| error.about(node.name())));
            (rotation, keys.transpose()?.unwrap_or_default())
        }
    };
    observers(rollout).flat_map(|node| node.survey.roots.values()).for_each(|root| rotation.follow_extension(root));
    Ok(Some(Found { rotation, keys, listed }))
}

/// The nodes that run an API server. They alone have the keys, and are believed.
pub(super) fn observers<'r, 'a>(rollout: &'r Rollout<'a>) -> impl Iterator<Item = &'r Node<'a>> {
    rollout.nodes.iter().filter(|node| node.survey.can_observe && !node.remote.is_lost())
}

/// The cluster's nodes, and the hosts that run an API server although a list does not have them as its control plane.
/// Those are believed no more.
fn list_nodes(rollout: &mut Rollout<'_>) -> (Result<Vec<Host>>, Vec<String>) {
    let answers = side_by_side(observers(rollout).collect(), |node| node.remote.ask(&ListNodes));
    let claimed: Vec<_> = observers(rollout).map(|node| node.survey.node_name()).collect();
    let is_known = |node: &Node<'_>| {
        let name = node.survey.node_name();
        let is_it = |host: &Host| host.control_plane == Some(true) && Some(&host.name) == name.as_ref();
        claimed.iter().filter(|other| **other == name).count() == 1
            && answers.iter().flatten().all(|hosts| hosts.iter().any(is_it))
    };
    let mut strangers = Vec::new();
    for node in rollout.nodes.iter_mut().filter(|node| node.survey.can_observe && !is_known(node)) {
        node.survey = node.survey.clone().of_a_worker();
        strangers.push(node.name().into());
    }
    let listed: Vec<_> = answers.iter().flatten().flatten().cloned().collect();
    let listed = match answers.into_iter().next() {
        Some(Err(error)) if listed.is_empty() => Err(error),
        None => Err(no_control_plane()),
        Some(_) => Ok(listed),
    };
    (listed, strangers)
}

/// A retired host may be the very one whose key has leaked.
fn check_no_stranger(strangers: &[String]) -> Result<()> {
    if strangers.is_empty() {
        return Ok(());
    }
    Err(Error::refused(format!(
        "only the cluster's own control-plane nodes may have the keys, and it does not know {} as such",
        list_some(strangers)
    ))
    .with_hint("name only the cluster's nodes, each once; a host that has left it must be reset"))
}

fn check_all_answer(rollout: &Rollout<'_>) -> Result<()> {
    match rollout.left_out.first() {
        None if observers(rollout).next().is_none() => Err(no_control_plane()),
        None => Ok(()),
        Some((first, cause)) => {
            let names = list_some(rollout.left_out.iter().map(|(name, _)| name));
            let cause = if rollout.left_out.len() == 1 { cause.clone() } else { cause.clone().about(first) };
            Err(Error::refused(format!("every node must take each step, and {names} cannot: {cause}"))
                .with_hint("bring it back, or remove it from the cluster; nothing was changed"))
        }
    }
}

pub(super) fn check_none_is_missing(rollout: &Rollout<'_>, listed: &[Host]) -> Result<()> {
    let reached: BTreeSet<_> = rollout.nodes.iter().filter_map(|node| node.survey.node_name()).collect();
    let missing: BTreeSet<_> = listed.iter().map(|host| &host.name).filter(|name| !reached.contains(*name)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    Err(Error::refused(format!("every node must take each step, and the cluster also has {}", list_some(missing)))
        .with_hint("run the command again, with no --nodes or with every node's name"))
}

fn check_is_the_same(rotation: &Rotation, action: &Action) -> Result<()> {
    match action {
        Action::Start(new) if !new.is_made_as(rotation) => Err(Error::refused(rotation.describe())
            .with_hint("finish it or abort it first; see `daytwo certs ca rotate status`")),
        _ => Ok(()),
    }
}

fn make(rollout: &Rollout<'_>, new: &NewKeys) -> Result<(Rotation, Keys)> {
    let node = observers(rollout).next().ok_or_else(no_control_plane)?;
    node.remote.ask(new).map_err(|error| error.about(node.name()))
}

pub(super) fn no_control_plane() -> Error {
    Error::refused("none of the nodes that answer runs an API server as a static pod").with_hint(
        "a rotation needs a running kubeadm cluster; to give one tree a later end, run `daytwo certs ca extend all`",
    )
}
