//! A node's part under `--via-ssh`: it asks etcd with its own files.

use crate::backends::etcd::backups::SigningFiles;
use crate::backends::etcd::{
    Etcd, NextChunk, NodeFiles, OpenSnapshot, ReadSigningFiles, RelayedCall, RelayedReply, SnapshotStream,
};
use crate::backends::runtime::Runtime;
use crate::backends::ssh::serve::Request;
use crate::nodes::connection::kubernetes::EtcdConnection;
use crate::ops::Cluster;
use crate::{Error, Result};

pub(in crate::ops) struct EtcdAgent<'a> {
    cluster: &'a Cluster,
    snapshot: Option<SnapshotStream>,
}

impl<'a> EtcdAgent<'a> {
    pub(in crate::ops) fn new(cluster: &'a Cluster) -> Self {
        Self { cluster, snapshot: None }
    }

    /// False for a request that is not one of these.
    pub(in crate::ops) fn serve(&mut self, request: &Request) -> bool {
        request.serve(|call| self.relay(call))
            || request.serve(|ReadSigningFiles(dir)| SigningFiles::read(&self.cluster.own_folders(dir)?.certificates))
            || request.serve(|OpenSnapshot { files, endpoint }| {
                self.snapshot = Some(self.etcd(&files)?.open_snapshot(&endpoint)?);
                Ok(())
            })
            || request.serve(|NextChunk| {
                self.snapshot.as_mut().ok_or_else(|| Error::usage("no snapshot was begun"))?.next_chunk()
            })
    }

    fn relay(&self, call: RelayedCall) -> Result<RelayedReply> {
        let (etcd, deadline) = (self.etcd(&call.files)?, call.deadline());
        let reply = Runtime::start()?.within("etcd", deadline, etcd.relay(call));
        reply.unwrap_or_else(|| Ok(RelayedReply::Broken("etcd does not answer".into())))
    }

    fn etcd(&self, files: &NodeFiles) -> Result<Etcd> {
        let cert_dir = self.cluster.own_folders(files.cert_dir.clone())?.certificates;
        Ok(Etcd::new(EtcdConnection { cert_dir, external_files: files.external_files.clone(), ..Default::default() }))
    }
}
