//! The flags in `ceph osd dump`, which only `status` shows.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::storage::health::Flags;
use crate::storage::osd::OsdId;

/// Every healthy cluster has these.
const DEFAULT_FLAGS: [&str; 4] = ["sortbitwise", "recovery_deletes", "purged_snapdirs", "pglog_hardlimit"];

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct FlagsDump {
    flags: String,
    osds: Vec<OsdState>,
    crush_node_flags: BTreeMap<String, Vec<String>>,
    device_class_flags: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
struct OsdState {
    osd: OsdId,
    #[serde(default)]
    state: Vec<String>,
}

impl FlagsDump {
    pub(super) fn into_flags(self) -> Flags {
        let cluster = self.flags.split(',').filter(|flag| !flag.is_empty() && !DEFAULT_FLAGS.contains(flag));
        let osds = self.osds.into_iter().filter_map(|OsdState { osd, mut state }| {
            state.retain(|word| word.starts_with("no"));
            (!state.is_empty()).then_some((osd, state))
        });
        Flags {
            cluster: cluster.map(Into::into).collect(),
            groups: self.crush_node_flags.into_iter().chain(self.device_class_flags).collect(),
            osds: osds.collect(),
        }
    }
}
