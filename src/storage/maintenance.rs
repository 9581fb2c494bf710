//! What the storage keeps of a host's maintenance, for every machine that reaches it.

use serde::{Deserialize, Serialize};

use super::daemons::{DaemonName, Daemons};
use super::osd::{OsdId, OsdMap, names};
use crate::support::text::list;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HostMaintenance {
    pub(crate) host: String,
    /// Those that were up when it began.
    pub(crate) osds: Vec<OsdId>,
    /// Those of them whose `noout` is ours to remove.
    pub(crate) noout: Vec<OsdId>,
    /// Those that were up when it began.
    pub(crate) daemons: Vec<DaemonName>,
}

impl HostMaintenance {
    /// `None` for a host on which nothing of Ceph runs.
    pub(crate) fn of(host: &str, map: &OsdMap, daemons: &Daemons) -> Option<Self> {
        let osds: Vec<_> = map.osds.iter().filter(|osd| osd.up && osd.is_on(host)).collect();
        let daemons = daemons.all.iter().filter(|daemon| daemon.is_up() && daemon.is_on(host));
        let record = Self {
            host: host.into(),
            noout: osds.iter().filter(|osd| !osd.noout).map(|osd| osd.id).collect(),
            osds: osds.iter().map(|osd| osd.id).collect(),
            daemons: daemons.map(|daemon| daemon.name.clone()).collect(),
        };
        (!(record.osds.is_empty() && record.daemons.is_empty())).then_some(record)
    }

    /// What has not come back, in words. An OSD that was removed or marked out meanwhile is not expected.
    pub(crate) fn missing(&self, map: &OsdMap, daemons: &Daemons) -> Option<String> {
        let osds = names(self.osds.iter().filter(|id| map.osd(**id).is_some_and(|osd| !osd.up && !osd.out)));
        let others = list(self.daemons.iter().filter(|name| !daemons.called(name).is_some_and(|it| it.is_up())));
        let missing = list([osds, others].into_iter().filter(|names| !names.is_empty()));
        (!missing.is_empty()).then(|| format!("not up: {missing}"))
    }
}

impl OsdMap {
    pub(crate) fn mark_in_maintenance<'a>(&mut self, hosts: impl IntoIterator<Item = &'a String>) {
        for host in hosts {
            self.osds.iter_mut().filter(|osd| osd.is_on(host)).for_each(|osd| osd.in_maintenance = true);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::storage::samples::cluster;

    #[test]
    fn the_stored_form_is_the_released_one() {
        let stored = r#"{"host":"w1","osds":[0,1],"noout":[1],"daemons":[{"type":"mon","id":"a"}]}"#;
        assert_eq!(serde_json::to_string(&serde_json::from_str::<HostMaintenance>(stored).unwrap()).unwrap(), stored);
    }

    #[test]
    fn only_what_was_up_is_awaited_and_only_our_noout_is_recorded() {
        let (mut map, none) = (cluster(3, &[2]), Daemons::default());
        assert_eq!(HostMaintenance::of("w2", &map, &none), None);
        map.osds[1].noout = true;
        let record = HostMaintenance::of("w1", &map, &none).unwrap();
        assert_eq!((&record.osds[..], &record.noout[..], record.missing(&map, &none)), (&[1][..], &[][..], None));
        map.osds[1].up = false;
        assert_eq!(record.missing(&map, &none).unwrap(), "not up: osd.1");
    }
}
