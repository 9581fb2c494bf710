//! Prometheus's text format.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

/// Gauges, grouped by name as the format demands, in whatever order they were added.
#[derive(Default)]
pub(in crate::cli) struct Metrics(BTreeMap<&'static str, Family>);

struct Family {
    help: &'static str,
    /// Values by label set: a repeated series would make Prometheus drop the whole file.
    samples: BTreeMap<String, String>,
}

impl Metrics {
    /// `name` is the full name, such as `daytwo_nodes_ready`.
    pub(in crate::cli) fn gauge(
        &mut self,
        name: &'static str,
        help: &'static str,
        labels: &[(&str, &str)],
        value: impl Display,
    ) {
        let escape = |text: &str| text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
        let pairs: Vec<_> = labels.iter().map(|(label, text)| format!("{label}=\"{}\"", escape(text))).collect();
        let labels = if pairs.is_empty() { String::new() } else { format!("{{{}}}", pairs.join(",")) };
        let family = self.0.entry(name).or_insert(Family { help, samples: BTreeMap::new() });
        family.samples.entry(labels).or_insert_with(|| value.to_string());
    }
}

impl Display for Metrics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, family) in &self.0 {
            writeln!(f, "# HELP {name} {}\n# TYPE {name} gauge", family.help)?;
            for (labels, value) in &family.samples {
                writeln!(f, "{name}{labels} {value}")?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_cannot_start_a_new_series() {
        let mut metrics = Metrics::default();
        metrics.gauge("m", "Help.", &[("path", "a\"} 1\nx\\")], 2);
        assert_eq!(metrics.to_string(), "# HELP m Help.\n# TYPE m gauge\nm{path=\"a\\\"} 1\\nx\\\\\"} 2\n");
    }
}
