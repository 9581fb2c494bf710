//! Real Docker daemons, each in its own namespaces.

mod connecting;
mod drain;
mod ha;
mod lab;
mod nodes;
mod quorum;
mod rebooting;
mod recovery;
