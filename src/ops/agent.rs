//! `daytwo agent`: what daytwo does on a node for the one that logged in there.

use super::Cluster;
use super::certs::CertsAgent;
use crate::Result;
use crate::backends::etcd::{Etcd, RelayedCall, RelayedReply};
use crate::backends::runtime::Runtime;
use crate::backends::ssh::serve::{Caller, RemoteOperator};
use crate::nodes::connection::kubernetes::EtcdConnection;
use crate::support::duration::DEFAULT_TIMEOUT;

impl Cluster {
    /// Answers calls until the caller leaves.
    pub(crate) fn serve(self) -> Result<()> {
        let cluster = self.with_operator(RemoteOperator);
        let caller = Caller::greet(&cluster.interrupt)?;
        let mut certs = CertsAgent::new(&cluster, &caller);
        while let Some(request) = caller.next_request() {
            if !(certs.serve(&request) || request.serve(|call| cluster.relay_to_etcd(call))) {
                request.refuse_as_unknown();
            }
        }
        Ok(())
    }

    fn relay_to_etcd(&self, call: RelayedCall) -> Result<RelayedReply> {
        let cert_dir = self.pki_dir(call.cert_dir.clone(), &self.state.read_if_present()?.unwrap_or_default())?;
        let external_files = call.external_files.clone();
        let etcd = Etcd::new(EtcdConnection { cert_dir, external_files, ..EtcdConnection::default() });
        let reply = Runtime::start()?.within("etcd", DEFAULT_TIMEOUT, etcd.relay(call));
        reply.unwrap_or_else(|| Ok(RelayedReply::Broken("etcd does not answer".into())))
    }
}
