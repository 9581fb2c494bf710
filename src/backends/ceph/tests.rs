//! The parsers, against output captured from real clusters.
