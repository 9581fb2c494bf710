//! Which API serves a kind of object.

use serde::Deserialize;

use super::client::Api;
use crate::support::url::escape;
use crate::{Error, Result};

pub(super) struct Discovery {
    /// Every kind outside the core group.
    pub(super) resources: Vec<Resource>,
    /// A group whose kinds are missing from those.
    pub(super) silent_group: Option<String>,
}

/// A kind of object in one API group.
pub(super) struct Resource {
    /// In lower case.
    pub(super) kind: String,
    pub(super) has_scale: bool,
    group_version: String,
    plural: String,
    is_namespaced: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Groups {
    groups: Vec<Group>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Group {
    preferred_version: Version,
    versions: Vec<Version>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Version {
    group_version: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Listing {
    resources: Vec<Listed>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Listed {
    /// The plural, or for a subresource such as `clonesets/scale`.
    name: String,
    kind: String,
    namespaced: bool,
}

impl Discovery {
    pub(super) async fn read(api: &Api) -> Result<Self> {
        let groups: Groups =
            api.get("/apis").await?.ok_or_else(|| Error::failed("the API server lists no API groups"))?;
        let (mut resources, mut silent_group) = (Vec::new(), None);
        for Group { preferred_version, versions } in &groups.groups {
            let first = resources.len();
            // The preferred version need not have every kind of its group.
            let others = versions.iter().filter(|version| *version != preferred_version);
            for Version { group_version } in [preferred_version].into_iter().chain(others) {
                let listing: Listing = match api.get(&format!("/apis/{group_version}")).await {
                    Err(error) if api.is_unreachable() => return Err(error),
                    // An aggregated API, such as that of metrics, may be down because of this very drain.
                    Err(_) => {
                        silent_group = Some(group_version.clone());
                        continue;
                    }
                    Ok(listing) => listing.unwrap_or_default(),
                };
                for listed in listing.resources.iter().filter(|listed| !listed.name.contains('/')) {
                    if resources.iter().skip(first).any(|known: &Resource| known.plural == listed.name) {
                        continue;
                    }
                    resources.push(Resource {
                        kind: listed.kind.to_lowercase(),
                        has_scale: listing
                            .resources
                            .iter()
                            .any(|it| it.name.strip_suffix("/scale") == Some(&listed.name)),
                        group_version: group_version.clone(),
                        plural: listed.name.clone(),
                        is_namespaced: listed.namespaced,
                    });
                }
            }
        }
        Ok(Self { resources, silent_group })
    }
}

impl Resource {
    pub(super) fn path_of(&self, namespace: &str, name: &str) -> String {
        let scope = if self.is_namespaced { format!("/namespaces/{}", escape(namespace)) } else { String::new() };
        format!("/apis/{}{scope}/{}/{}", self.group_version, escape(&self.plural), escape(name))
    }
}
