//! Text for people. Every line and cell passes through `printable`, so no report can forget to.

use std::fmt::{Display, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};

use super::{scope, wrap};
use crate::health::finding::Finding;
use crate::ops::{Origin, Source};
use crate::support::severity::Severity;
use crate::support::text::printable;

pub(in crate::cli) struct Text {
    body: String,
    coloured: bool,
    /// The terminal's, where there is one.
    width: Option<usize>,
}

impl Text {
    pub(super) fn for_stdout() -> Self {
        let coloured = AutoStream::choice(&std::io::stdout()) != ColorChoice::Never;
        Self { body: String::new(), coloured, width: wrap::width_of(std::io::stdout()) }
    }

    pub(in crate::cli) fn line(&mut self, line: impl Display) {
        self.toned(Severity::Ok, line);
    }

    /// A line in the colour of its severity.
    pub(in crate::cli) fn toned(&mut self, severity: Severity, line: impl Display) {
        self.styled(colour(severity), &wrap::fill(&printable(&scope::apply(&line.to_string())), self.width));
    }

    pub(in crate::cli) fn heading(&mut self, line: impl Display) {
        self.styled(Style::new().bold(), &printable(&line.to_string()));
    }

    /// A command on a line of its own, which is never wrapped.
    pub(in crate::cli) fn command(&mut self, command: &str) {
        self.styled(Style::new(), &format!("  {}", printable(command)));
    }

    pub(in crate::cli) fn blank(&mut self) {
        self.body.push('\n');
    }

    pub(in crate::cli) fn table(&mut self, table: Table) {
        let Table { mut cells, styles } = table;
        cells.load_style(comfy_table::presets::NOTHING);
        cells.column_iter_mut().for_each(|column| {
            column.set_padding((0, 3));
        });
        for (line, style) in cells.lines().zip(styles) {
            self.styled(style, line.trim_end());
        }
    }

    /// The last cell of a row, as the lines that fit the terminal after `indent` columns.
    pub(in crate::cli) fn wrap_cell(&self, cell: &str, indent: usize) -> Vec<String> {
        let width = self.width.map(|width| width.saturating_sub(indent));
        wrap::fill(&printable(&scope::apply(cell)), width).lines().map(String::from).collect()
    }

    /// Each with its hint, after a blank line.
    pub(in crate::cli) fn findings(&mut self, findings: &[Finding]) {
        if !findings.is_empty() {
            self.blank();
        }
        for finding in findings {
            let level = if finding.status == Severity::Ok { "note".into() } else { finding.status.to_string() };
            self.toned(finding.status, format_args!("{level}: {}: {}", finding.area, finding.message));
            finding.hint.iter().for_each(|hint| self.line(format_args!("  {hint}")));
        }
    }

    /// The last line of every change: what it touched, or that it touched nothing.
    pub(in crate::cli) fn change_footer(&mut self, origin: &Origin, dry_run: bool) {
        match (dry_run, origin.source) {
            (true, _) => self.line(format_args!("Dry run on {origin}: nothing was changed.")),
            (false, Source::State) => {
                self.line(format_args!(
                    "This applies only to the state file of cluster {}: no machine was touched.",
                    origin.cluster
                ));
            }
            (false, _) => self.line(format_args!("Source: {origin}.")),
        }
    }

    pub(super) fn into_string(self) -> String {
        self.body
    }

    fn styled(&mut self, style: Style, line: &str) {
        let style = if self.coloured { style } else { Style::new() };
        // Writing to a string cannot fail.
        let _ = writeln!(self.body, "{style}{line}{style:#}");
    }
}

/// Columns with no borders.
pub(in crate::cli) struct Table {
    cells: comfy_table::Table,
    styles: Vec<Style>,
}

impl Table {
    pub(in crate::cli) fn new<'a>(headers: impl IntoIterator<Item = &'a str>) -> Self {
        let mut table = Self::headless();
        table.push(Style::new().bold(), headers);
        table
    }

    pub(in crate::cli) fn headless() -> Self {
        Self { cells: comfy_table::Table::new(), styles: Vec::new() }
    }

    pub(in crate::cli) fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.toned_row(Severity::Ok, cells);
    }

    pub(in crate::cli) fn toned_row(&mut self, severity: Severity, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.push(colour(severity), cells);
    }

    fn push(&mut self, style: Style, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.cells.add_row(cells.into_iter().map(|cell| printable(&scope::apply(cell.as_ref())).into_owned()));
        self.styles.push(style);
    }
}

pub(super) fn colour(severity: Severity) -> Style {
    match severity {
        Severity::Ok => Style::new(),
        Severity::Warning => AnsiColor::Yellow.on_default(),
        Severity::Critical => AnsiColor::Red.on_default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_stays_on_its_line_and_in_its_column() {
        let mut table = Table::new(["NAME", "ROLE"]);
        table.row(["a\nb", "worker"]);
        table.toned_row(Severity::Critical, ["日本", ""]);
        let mut text = Text { body: String::new(), coloured: false, width: None };
        text.table(table);
        assert_eq!(text.into_string(), "NAME   ROLE\na\\nb   worker\n日本\n");
    }
}
