#!/bin/sh
# Runs a sweep on a Slurm cluster: an array of shards, then one job that merges them.
#
#     SBATCH_TIMELIMIT=2-0 SBATCH_MEM_PER_NODE=36G xtask/slurm.sh 200 reproduce all --profile paper
#
# The nodes must share this checkout and the folder of results.
set -eu

if [ -n "${DEEPDFA_XTASK:-}" ]; then
    # Slurm is running a copy of this script. Only tasks of the array get DEEPDFA_SHARDS.
    exec "$DEEPDFA_XTASK" "$@" --jobs 1 ${DEEPDFA_SHARDS:+--shard "$SLURM_ARRAY_TASK_ID/$DEEPDFA_SHARDS"}
fi

case "$#:${1:-}" in
[012]:* | *: | *:0* | *:*[!0-9]*)
    echo "usage: $0 SHARDS reproduce|ablation EXPERIMENT [FLAGS...]" >&2
    exit 2
    ;;
esac
shards=$1
shift

root=$(cd "$(dirname "$0")/.." && pwd)
target=${CARGO_TARGET_DIR:-$root/target}
"${CARGO:-cargo}" build --release --manifest-path "$root/Cargo.toml" --package xtask
# `cargo xtask` would set RAYON_NUM_THREADS, from .cargo/config.toml.
export DEEPDFA_XTASK="$target/release/xtask" RAYON_NUM_THREADS=1
# A mistake in the arguments shows here, and not in every task.
jobs=$("$DEEPDFA_XTASK" "$@" --jobs 1 --dry-run)
# Any shard may get the run with the most threads.
threads=$(echo "$jobs" | sed -n 's/.* on \([0-9]*\) threads$/\1/p' | sort -n | tail -n 1)

logs=$target/slurm
mkdir -p "$logs"
# A site may export nothing by default, and the tasks need DEEPDFA_XTASK.
submit() {
    sbatch --parsable --export=ALL --cpus-per-task="${threads:-1}" "$@"
}
array=$(export DEEPDFA_SHARDS="$shards" && submit --job-name=deepdfa --array="1-$shards" \
    --output="$logs/%A_%a.log" "$0" "$@")
array=${array%%;*}
# The merge also runs whatever a shard that died left undone.
merge=$(submit --job-name=deepdfa-merge --dependency="afterany:$array" \
    --output="$logs/%j.log" "$0" "$@")
echo "Submitted array $array and merge ${merge%%;*}. Their logs go to $logs"
