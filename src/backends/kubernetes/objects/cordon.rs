//! When a node's drain began, by the API server's own clock.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::support::timestamp::Timestamp;

/// A Node, for the record of who last wrote each of its fields.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(in crate::backends::kubernetes) struct CordonedNode {
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    managed_fields: Vec<Writer>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Writer {
    /// Of its last write to any field.
    time: Option<String>,
    fields_v1: Fields,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    #[serde(rename = "f:metadata")]
    metadata: MetadataFields,
    #[serde(rename = "f:spec")]
    spec: SpecFields,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MetadataFields {
    #[serde(rename = "f:annotations")]
    annotations: AnnotationFields,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct AnnotationFields {
    #[serde(rename = "f:daytwo/availability")]
    availability: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SpecFields {
    #[serde(rename = "f:unschedulable")]
    unschedulable: Option<IgnoredAny>,
}

impl CordonedNode {
    /// It may be later than the truth, never earlier. The taint's time would be that of a `pause` before the drain.
    pub(in crate::backends::kubernetes) fn draining_since(&self) -> Option<Timestamp> {
        let last_write = |owns: fn(&Fields) -> bool| {
            let writers = self.metadata.managed_fields.iter().filter(|writer| owns(&writer.fields_v1));
            writers.filter_map(|writer| writer.time.as_ref()?.parse::<Timestamp>().ok()).max()
        };
        let marked = last_write(|fields| fields.metadata.annotations.availability.is_some())?;
        Some(marked.max(last_write(|fields| fields.spec.unschedulable.is_some())?))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_drain_begins_with_the_later_of_the_cordon_and_the_mark() {
        let cordon = json!({"f:spec": {"f:unschedulable": {}}});
        let mark = json!({"f:metadata": {"f:annotations": {"f:daytwo/availability": {}}}});
        let since = |writes: &[&Value]| {
            let writer = |(second, fields)| json!({"time": Timestamp::from_unix(second), "fieldsV1": fields});
            let writers: Vec<_> = (1..).zip(writes).map(writer).collect();
            let node = CordonedNode::deserialize(json!({"metadata": {"managedFields": writers}})).unwrap();
            node.draining_since().map(Timestamp::unix)
        };
        assert_eq!(since(&[&cordon, &mark, &json!({"f:status": {}})]), Some(2));
        assert_eq!(since(&[&mark, &cordon]), Some(2));
        assert_eq!([since(&[&cordon]), since(&[&mark]), since(&[])], [None; 3]);
    }
}
