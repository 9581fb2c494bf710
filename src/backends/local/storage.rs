//! Recorded storage.
