//! What earlier checks saw.

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct HealthRecord {}
