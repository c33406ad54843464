#!/usr/bin/env bash
# Runs one case to convergence, however many time limits that takes:
#
#     sbatch [--nodes=4 --ntasks-per-node=64 --time=2:00:00] jobs/relax.sbatch CASE DIR [OPTION...]
#
# Before each limit SLURM warns the script, knitsim writes a checkpoint, and the job requeues itself.
# A job that is preempted or loses a node resumes the same way. Options go to knitsim. With no count
# of tasks, there is one rank for each CPU that the job is given. So `--nodes=3-4 --exclusive` goes
# on with three nodes if one dies; with --ntasks-per-node, SLURM would wait for a fourth.
#
#     KNITSIM              the program; default: the one on PATH, or build/knitsim
#     KNITSIM_COMMAND      run (the default), drape, size or calibrate
#     KNITSIM_LAUNCHER     default: srun with the plugin for knitsim's MPI, else mpirun
#     KNITSIM_REQUEUES     the most times to requeue; default 100
#     KNITSIM_STRIPES      on Lustre, the stripe count of DIR; -1 for all
#     KNITSIM_STRIPE_SIZE  bytes, with an optional K or M; default 1M
#
#SBATCH --job-name=knitsim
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

refuse() {
    say "$@"
    exit 2
}

# SLURM_TASKS_PER_NODE reads like 32(x3),16.
count_ranks() {
    local group groups sum=0
    IFS=, read -ra groups <<<"${SLURM_TASKS_PER_NODE:-1}"
    for group in "${groups[@]}"; do
        [[ $group =~ ^([0-9]+)(\(x([0-9]+)\))?$ ]] &&
            sum=$((sum + BASH_REMATCH[1] * ${BASH_REMATCH[3]:-1}))
    done
    echo "${SLURM_NTASKS:-$sum}"
}

choose_launcher() {
    local plugin
    case $("$program" --mpi-library 2>/dev/null) in
    *PMIx*) plugin=pmix ;;
    *CRAY*) plugin=cray_shasta ;;
    *Intel*) plugin=${I_MPI_PMI_LIBRARY:+pmi2} ;;
    *MPICH* | *MVAPICH*) plugin=pmi2 ;;
    *) plugin=pmix ;;
    esac
    if [[ -n $plugin && $(srun --mpi=list 2>&1) == *"$plugin"* ]]; then
        # The ranks end together, with one code that a kill would hide. If one crashes, the rest hang.
        echo "srun --mpi=$plugin --ntasks=$ranks --kill-on-bad-exit=0 --wait=${SLURM_WAIT:-60}"
    else
        echo "mpirun -n $ranks"
    fi
}

# Files take their striping from the folder, when they are created.
stripe_folder() {
    local size=${KNITSIM_STRIPE_SIZE:-1M}
    [[ $KNITSIM_STRIPES =~ ^(-1|[1-9][0-9]*)$ ]] ||
        refuse "KNITSIM_STRIPES is '$KNITSIM_STRIPES'. Give a count such as 16, or -1 for all"
    [[ $size =~ ^[1-9][0-9]*[KMkm]?$ ]] ||
        refuse "KNITSIM_STRIPE_SIZE is '$size'. Give bytes, with an optional K or M, such as 4M"
    command -v lfs >/dev/null ||
        refuse "KNITSIM_STRIPES needs Lustre's lfs, which is not on PATH. Unset it on other disks"
    if ! mkdir -p -- "$folder" || ! lfs setstripe -c "$KNITSIM_STRIPES" -S "$size" "$folder"; then
        say "cannot stripe $folder. Choose a folder on Lustre, or unset KNITSIM_STRIPES"
        exit 4
    fi
}

# Ranks of the last start may live on for a while, on a node that SLURM has lost touch with.
wait_for_lock() {
    local lock=$folder/.knitsim-lock
    if ! flock --shared --nonblock 0 <"$lock"; then
        say "waiting for the last start to let go of $folder"
        flock --shared --timeout 600 0 <"$lock"
    fi
}

# The deadline is a second guard, for a warning that is lost or was set too late.
add_deadline() {
    local end left
    end=$(SLURM_TIME_FORMAT=%s squeue --noheader --jobs="$job" --format=%e | grep -xE '[0-9]+')
    if [[ $end =~ ^[0-9]+$ && " ${options[*]}" != *" --max-time"* ]]; then
        left=$((end - $(date +%s)))
        left=$((left > 120 ? left - 30 : left * 3 / 4))
        options+=(--max-time "$((left > 1 ? left : 1))s")
    fi
}

# Both srun and mpirun pass USR1 on to the ranks. Until they are ready to, they must ignore it, so a
# warning is repeated until the run has stopped.
launch() {
    local step tick
    (
        trap '' USR1
        exec "${launcher[@]}" "$program" "$@"
    ) &
    step=$!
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
}

list_checkpoints() {
    find "$folder/" -path '*/checkpoints/*.h5' 2>/dev/null | sort
}

# SLURM itself takes minutes to give a node up, by when this job would have been marked as failed.
all_nodes_answer() {
    local nodes=${SLURM_JOB_NUM_NODES:-1}
    ((nodes == 1)) || SLURM_OVERLAP=1 timeout --kill-after=5 30 \
        srun --mpi=none --nodes="$nodes" --ntasks="$nodes" --ntasks-per-node=1 true
}

if (($# < 2)) || [[ -z ${SLURM_JOB_ID:-} ]]; then
    refuse "usage: sbatch jobs/relax.sbatch CASE DIR [OPTION...]"
fi
case_file=$1 folder=$2
shift 2

# The plain id of an array's last task also stands for the whole array.
job=$SLURM_JOB_ID
[[ -z ${SLURM_ARRAY_JOB_ID:-} ]] || job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID

program=${KNITSIM:-$(command -v knitsim || echo build/knitsim)}
command -v "$program" >/dev/null ||
    refuse "cannot find $program. Put knitsim on PATH, or set KNITSIM to it"

# A job inherits these from the shell or the step that submitted it.
unset KNITSIM_INDEPENDENT "${!SLURM_STEP@}" PMI_{RANK,SIZE,FD} PMIX_RANK
# By default the PMIx barrier of SLURM 22.05 may not wait, and then MPI_Init crashes now and again.
export SLURM_PMIX_FENCE=${SLURM_PMIX_FENCE:-ring}
ranks=$(count_ranks)
read -ra launcher <<<"${KNITSIM_LAUNCHER:-$(choose_launcher)}"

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

[[ -z ${KNITSIM_STRIPES:-} ]] || stripe_folder
((restarts == 0)) || [[ ! -e $folder/.knitsim-lock ]] || wait_for_lock
add_deadline
checkpoints_before=$(list_checkpoints)
say "start $((restarts + 1)) of $case_file in $folder, on $ranks ranks, by ${launcher[*]}"
launch "${KNITSIM_COMMAND:-run}" "$case_file" -o "$folder" "$start" "${options[@]}"
status=$?

# Any code but knitsim's own means that the launcher or a rank was cut short. A crash that comes
# every time soon stops adding checkpoints, and then ends the job.
if [[ $status != [0234] && $status != 75 ]]; then
    if $warned; then
        status=75 # a warning in the launcher's first moments ends it
    elif [[ -n $(comm -13 <(echo "$checkpoints_before") <(list_checkpoints)) ]]; then
        say "cut short with exit code $status, after a new checkpoint"
        status=75
    elif ! all_nodes_answer; then
        say "cut short with exit code $status, and a node does not answer"
        status=75
    fi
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
say "requeueing job $job"
scontrol requeue "$job" || say "this cluster would not requeue. Submit the same command to go on"
exit 75
