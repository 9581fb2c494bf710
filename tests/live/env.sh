# shellcheck shell=bash
# Source this to find the programs that tests/live/install fetched.
export DAYTWO_LABS=${DAYTWO_LABS:-/var/tmp/daytwo-labs}
# A Debian 13 root, for its newer Ceph (18.2), etcd (3.5) and Docker (26).
export DAYTWO_NEWER_ROOT=$DAYTWO_LABS/trixie
# That etcd alone, which kubeadm needs. It is not on PATH, so that the other labs run Debian 12's 3.4.
export DAYTWO_NEWER_ETCD=$DAYTWO_LABS/etcd-3.5
export PATH=$DAYTWO_LABS/kubernetes/bin:$PATH:/usr/sbin:/sbin
