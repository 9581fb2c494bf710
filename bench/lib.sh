# shellcheck shell=bash
# What every benchmark shares. Sourcing it gives $root, $daytwo (a release build) and $scratch (removed on exit).
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=tests/live/env.sh
. "$root/tests/live/env.sh"

daytwo=${DAYTWO_BIN:-$root/target/release/daytwo}
[[ -n ${DAYTWO_BIN:-} ]] || (cd "$root" && cargo build --quiet --release --locked --target-dir target)
[[ -x $daytwo ]] || { echo "bench: no program at $daytwo" >&2; exit 1; }

scratch=$(mktemp -d /var/tmp/daytwo-bench.XXXXXX)
export XDG_STATE_HOME=$scratch/state
undo=()
finish() {
  local step
  for step in "${undo[@]}"; do eval "$step" || true; done
  rm -rf "$scratch"
}
trap finish EXIT

# on_exit COMMAND...: runs it when the benchmark ends, latest first.
on_exit() { undo=("$(printf '%q ' "$@")" "${undo[@]}"); }

# medians [HYPERFINE_FLAG]... COMMAND...: prints each command's median wall time in ms, on one line.
medians() {
  hyperfine --shell=none --style=none --export-json "$scratch/times.json" "$@" >/dev/null 2>"$scratch/times.log" ||
    { cat "$scratch/times.log" >&2; return 1; }
  jq -r '[.results[].median * 1000] | join(" ")' "$scratch/times.json"
}

# peak_mb COMMAND...: prints its peak resident memory in MB.
peak_mb() {
  /usr/bin/time --quiet -f %M -o "$scratch/peak" "$@" >/dev/null 2>&1 || true
  awk '{ print $1 / 1000 }' "$scratch/peak"
}

# row WHAT UNIT OURS PEER LIMIT: a Markdown table row. The target is met when OURS / PEER is at most LIMIT.
row() {
  awk -v what="$1" -v unit="$2" -v ours="$3" -v peer="$4" -v limit="$5" 'BEGIN {
    ratio = ours / peer
    printf "| %s | %.1f %s | %.1f %s | %.3f | %.3f | %s |\n",
      what, ours, unit, peer, unit, ratio, limit, (ratio <= limit ? "met" : "not met")
  }'
}

# fleet NODES: a state file with that many nodes, and 30 tasks on each.
fleet() {
  jq -cn --argjson n "$1" '{
    nodes: [range($n) | {
      hostname: "node\(.)", role: (if . < 3 then "manager" else "worker" end),
      addresses: ["10.\(. / 65536 | floor).\((. / 256 | floor) % 256).\(. % 256)"],
      hardware: "arch=amd64 cores=16 mem=64G", labels: {zone: "z\(. % 3)", rack: "r\(. % 100)"}
    }],
    tasks: [range($n * 30) | {id: "task\(.)", node: "node\(. % $n)", service: "service\(. % 997)", state: "running"}]
  }' >"$scratch/inventory.json"
  "$daytwo" --quiet --state "$scratch/$1.json" import "$scratch/inventory.json"
}
