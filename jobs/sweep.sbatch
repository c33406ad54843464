#!/usr/bin/env bash
# Runs a case once for each value of one key, as a job array with a task for each value:
#
#     sbatch --array=0-2 --ntasks=2 jobs/sweep.sbatch CASE DIR relaxation dry wet full
#
# Task N runs in DIR/N through relax.sbatch, so it too requeues itself until it converges. Compare
# the results with `knitsim-post sweep DIR/*`.
#
#SBATCH --job-name=knitsim-sweep
#SBATCH --time=1:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

if (($# < 4)) || [[ -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
    echo "usage: sbatch --array=0-LAST jobs/sweep.sbatch CASE DIR KEY VALUE..." >&2
    exit 2
fi
case_file=$1 folder=$2 key=$3 task=$SLURM_ARRAY_TASK_ID
shift 3
values=("$@")
if ((task >= $#)); then
    echo "task $task has no value: with $# values, use --array=0-$(($# - 1))" >&2
    exit 2
fi

# SLURM runs a copy of this script, so ask it where the original and its neighbours are.
submitted=$(squeue --noheader --jobs="${SLURM_ARRAY_JOB_ID}_$task" --format=%o)
relax=${KNITSIM_JOBS:-$(dirname "${submitted%%.sbatch*}")}/relax.sbatch
if [[ ! -f $relax ]]; then
    echo "cannot find $relax. Set KNITSIM_JOBS to the folder that holds relax.sbatch" >&2
    exit 2
fi
exec bash "$relax" "$case_file" "$folder/$task" --set "$key=${values[task]}"
