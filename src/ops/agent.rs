//! `daytwo agent`: what daytwo does on a node for the one that logged in there.

use super::Cluster;
use super::certs::CertsAgent;
use super::etcd::{EtcdAgent, RestoreAgent};
use super::nodes::serve_boot;
use crate::Result;
use crate::backends::ssh::serve::{Caller, RemoteOperator};

impl Cluster {
    /// Answers calls until the caller leaves.
    pub(crate) fn serve(self) -> Result<()> {
        let cluster = self.with_operator(RemoteOperator);
        let caller = Caller::greet(&cluster.interrupt)?;
        let (mut certs, mut etcd) = (CertsAgent::new(&cluster, &caller), EtcdAgent::new(&cluster));
        let mut restore = RestoreAgent::new(&cluster, &caller);
        while let Some(request) = caller.next_request() {
            if !(certs.serve(&request)
                || etcd.serve(&request)
                || restore.serve(&request)
                || cluster.serve_kubeadm(&request)
                || serve_boot(&request))
            {
                request.refuse_as_unknown();
            }
        }
        Ok(())
    }
}
