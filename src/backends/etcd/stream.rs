//! A member's snapshot as it arrives. This one call is gRPC: through the JSON gateway it takes three times as long.

use std::time::Duration;

use http::uri::PathAndQuery;
use hyper_rustls::HttpsConnectorBuilder;
use hyper_util::client::legacy;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use prost::Message;
use prost::bytes::Bytes;
use rustls::ClientConfig;
use serde::{Deserialize, Serialize};
use tonic::client::Grpc;
use tonic::{Request, Status, Streaming};
use tonic_prost::ProstCodec;

use crate::backends::dial;
use crate::backends::runtime::Runtime;
use crate::backends::ssh::Blob;
use crate::support::duration;
use crate::{Error, Result};

/// A member that takes longer over one chunk has stalled.
const DEADLINE: Duration = Duration::from_secs(60);
/// What may be on its way while the last chunk is written.
const WINDOW: u32 = 4 << 20;

pub(crate) struct SnapshotStream {
    messages: Streaming<SnapshotResponse>,
    endpoint: String,
    runtime: Runtime,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Chunk {
    pub(crate) bytes: Blob,
    /// Of the database, which the hash then follows.
    pub(crate) remaining: u64,
}

#[derive(Message)]
struct SnapshotResponse {
    #[prost(uint64, tag = 2)]
    remaining_bytes: u64,
    #[prost(bytes = "bytes", tag = 3)]
    blob: Bytes,
}

impl SnapshotStream {
    pub(super) fn open(tls: ClientConfig, endpoint: &str) -> Result<Self> {
        let origin = endpoint.parse().map_err(|_| Error::failed(format!("{endpoint} is not a URL")))?;
        let mut tcp = dial::http_connector();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        let https =
            HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http().enable_http2().wrap_connector(tcp);
        let mut client = legacy::Client::builder(TokioExecutor::new());
        client.http2_only(true).http2_initial_stream_window_size(WINDOW).http2_initial_connection_window_size(WINDOW);
        let mut grpc = Grpc::with_origin(client.pool_timer(TokioTimer::new()).build(https), origin);
        let runtime = Runtime::start()?;
        tracing::info!("etcd: asking {endpoint} for a snapshot");
        let messages = within(&runtime, endpoint, async {
            grpc.ready().await.map_err(|cause| Status::from_error(cause.into()))?;
            let path = PathAndQuery::from_static("/etcdserverpb.Maintenance/Snapshot");
            Ok(grpc.server_streaming(Request::new(()), path, ProstCodec::default()).await?.into_inner())
        })?;
        Ok(Self { messages, endpoint: endpoint.into(), runtime })
    }

    /// `None` once etcd has said that the stream ended well.
    pub(crate) fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        within(&self.runtime, &self.endpoint, async {
            let (mut bytes, mut remaining) = (Vec::with_capacity(Blob::SIZE), 0);
            while bytes.len() < Blob::SIZE
                && let Some(message) = self.messages.message().await?
            {
                bytes.extend_from_slice(&message.blob);
                remaining = message.remaining_bytes;
            }
            Ok((!bytes.is_empty()).then_some(Chunk { bytes: Blob(bytes), remaining }))
        })
    }
}

fn within<T>(runtime: &Runtime, endpoint: &str, call: impl Future<Output = Result<T, Status>>) -> Result<T> {
    let failed = |cause: &str| {
        Error::failed(format!("the snapshot from {endpoint} broke off: {cause}")).with_hint("see `daytwo etcd status`")
    };
    match runtime.within(&format!("the snapshot from {endpoint}"), DEADLINE, call) {
        Some(result) => result.map_err(|status| failed(status.message()).caused_by(status)),
        None => Err(failed(&format!("nothing came for {}", duration::exact(DEADLINE)))),
    }
}
