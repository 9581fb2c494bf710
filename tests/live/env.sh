# shellcheck shell=bash
# Source this to find the programs that tests/live/install fetched.
export DAYTWO_LABS=${DAYTWO_LABS:-/var/tmp/daytwo-labs}
# A Debian 13 root, for its newer Ceph (18.2) and etcd (3.5).
export DAYTWO_NEWER_ROOT=$DAYTWO_LABS/trixie
export PATH=$DAYTWO_LABS/kubernetes/bin:$PATH:/usr/sbin:/sbin
