#!/usr/bin/env bash
# Runs one case to convergence, however many time limits that takes:
#
#     sbatch [--nodes=4 --ntasks=256 --time=2:00:00] jobs/relax.sbatch CASE DIR [OPTION...]
#
# Before each limit SLURM warns the script, knitsim writes a checkpoint, and the job requeues itself.
# A job that is preempted or loses a node resumes the same way. Options go to knitsim.
#
#     KNITSIM           the program; default: the one on PATH, or build/knitsim
#     KNITSIM_COMMAND   run (the default) or drape
#     KNITSIM_LAUNCHER  default: "srun --mpi=pmix" where SLURM has PMIx, else mpirun
#     KNITSIM_REQUEUES  the most times to requeue; default 100
#
#SBATCH --job-name=knitsim
#SBATCH --ntasks=4
#SBATCH --time=1:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -uo pipefail

warned=false
trap 'warned=true' USR1

say() {
    echo "knitsim job: $*" >&2
}

if (($# < 2)) || [[ -z ${SLURM_JOB_ID:-} ]]; then
    say "usage: sbatch jobs/relax.sbatch CASE DIR [OPTION...]"
    exit 2
fi
case_file=$1 folder=$2
shift 2

program=${KNITSIM:-$(command -v knitsim || echo build/knitsim)}
if ! command -v "$program" >/dev/null; then
    say "cannot find $program. Put knitsim on PATH, or set KNITSIM to it"
    exit 2
fi

if [[ -n ${KNITSIM_LAUNCHER:-} ]]; then
    read -ra launcher <<<"$KNITSIM_LAUNCHER"
elif [[ $(srun --mpi=list 2>&1) == *pmix* ]]; then
    launcher=(srun --mpi=pmix)
else
    launcher=(mpirun)
fi

# A requeued job must resume, even if its first start was to overwrite.
restarts=${SLURM_RESTART_COUNT:-0}
start=--resume options=()
for option in "$@"; do
    if [[ $option != --overwrite && $option != --resume ]]; then
        options+=("$option")
    elif [[ $option == --overwrite ]] && ((restarts == 0)); then
        start=--overwrite
    fi
done

# The deadline is a second guard, for a warning that is lost or was set too late.
end=$(SLURM_TIME_FORMAT=%s squeue --noheader --jobs="$SLURM_JOB_ID" --format=%e | grep -xE '[0-9]+')
if [[ $end =~ ^[0-9]+$ && " ${options[*]}" != *" --max-time"* ]]; then
    left=$((end - $(date +%s)))
    left=$((left > 120 ? left - 30 : left * 3 / 4))
    options+=(--max-time "$((left > 1 ? left : 1))s")
fi

# Both srun and mpirun pass USR1 on to the ranks. Until they are ready to, they must ignore it.
say "start $((restarts + 1)) of $case_file in $folder, on ${SLURM_NTASKS:-1} ranks"
(
    trap '' USR1
    exec "${launcher[@]}" "$program" "${KNITSIM_COMMAND:-run}" "$case_file" -o "$folder" \
        "$start" "${options[@]}"
) &
step=$!

# So a warning is repeated until the run has stopped.
for ((tick = 0; ; tick += 1)); do
    kill -0 "$step" 2>/dev/null || break
    if ! $warned; then
        tick=-1
    elif ((tick % 50 == 0)); then
        kill -USR1 "$step" 2>/dev/null
    fi
    sleep 0.2
done
wait "$step"
status=$?

# A warning in the launcher's first moments ends it with a code that is none of knitsim's.
if $warned && [[ $status != [0234] ]]; then
    status=75
fi
if ((status != 75)); then
    say "ended with exit code $status"
    exit "$status"
fi
if ((restarts >= ${KNITSIM_REQUEUES:-100})); then
    say "not requeueing after $restarts restarts. Submit the same command to go on"
    exit 75
fi
# Cancelling a job also makes knitsim stop with a checkpoint, but its TERM ends this script first.
job=$SLURM_JOB_ID
[[ -z ${SLURM_ARRAY_JOB_ID:-} ]] || job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
say "requeueing job $job"
scontrol requeue "$job" || say "this cluster would not requeue. Submit the same command to go on"
exit 75
