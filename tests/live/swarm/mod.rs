//! Real Docker daemons, each in its own namespaces.

mod connecting;
mod ha;
mod lab;
mod nodes;
mod quorum;
