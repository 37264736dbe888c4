#!/usr/bin/env bash
# Measures every card of the allocation at once, and judges them against what was sold:
#     sbatch --nodes 128 --gpus-per-node 8 accept.sbatch h100-sxm [BENCH OPTION]...
# rafter must be on PATH, and the current folder shared by the nodes. The job fails if a card does.
#SBATCH --job-name rafter-accept
#SBATCH --exclusive
#SBATCH --ntasks-per-node 1
#SBATCH --no-kill
#SBATCH --time 20
set -euo pipefail

sold=${1:?name the card that was sold, as in h100-sxm}
shift
rafter devices "$sold" >/dev/null # so that a misspelt name costs no measuring
runs=rafter-$SLURM_JOB_ID
mkdir "$runs"
scontrol show hostnames "$SLURM_JOB_NODELIST" >"$runs/hosts.txt"

# One node's failure must not end the others' runs, or the judging. A step does not inherit the
# job's --no-kill.
srun --no-kill --kill-on-bad-exit=0 --wait=0 --output "$runs/%N.log" \
    rafter bench --device all --time-only --precision bf16:tensor,fp8:tensor --sustain 60 \
    -o "$runs/%h-%d.json" "$@" || true

judge=(rafter fleet "$runs" --expect "$sold" --hosts "$runs/hosts.txt")
if [[ -n ${SLURM_GPUS_PER_NODE:-} ]]; then
    judge+=(--cards $((SLURM_JOB_NUM_NODES * ${SLURM_GPUS_PER_NODE##*:})))
fi
"${judge[@]}" -o "$runs.html" 2>/dev/null || true
"${judge[@]}"
