//! `daytwo osd ls`.

use crate::cli::output::{Report, Table, Text};
use crate::ops::storage::osds::OsdList;
use crate::support::severity::Severity;

impl Report for OsdList {
    fn text(&self, out: &mut Text) {
        let mut table = Table::new(["ID", "HOST", "STATUS", "VERSION", "CLASS", "HELD"]);
        for osd in &self.osds {
            let (severity, status) = if osd.up { (Severity::Ok, "up") } else { (Severity::Warning, "down") };
            let version = osd.version.map_or("unknown".into(), |version| version.with_build(osd.build).to_string());
            let (class, held) = (osd.device_class.as_deref().unwrap_or("-"), if osd.held { "yes" } else { "no" });
            table.toned_row(severity, [&osd.id.to_string(), &osd.host, status, &version, class, held]);
        }
        out.table(table);
        out.line(format_args!("Source: {}.", self.origin));
    }
}
