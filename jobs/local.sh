#!/usr/bin/env bash
set -euo pipefail

usage() {
    cat <<END
Usage: jobs/local.sh CASE [-n RANKS] [-o DIR] [OPTION...]

Installs what a Debian system lacks, builds knitsim, and runs CASE on this machine.

  -n RANKS  Default: one for each core, but no more than the fabric can keep busy
  -o DIR    Default: runs/NAME for NAME.yaml; then runs/NAME-2 and so on, so nothing is lost

Other options go to \`knitsim run\`, or to \`knitsim drape\` if the case has a drape section.
With --resume or --overwrite, the default DIR is the last of those folders.
END
}

# shellcheck source=jobs/prepare.sh
source "$(dirname "${BASH_SOURCE[0]}")/prepare.sh"

case_file='' ranks='' output='' reuse=false options=() overrides=()
while (($#)); do
    case $1 in
    -h | --help) usage && exit ;;
    -n) ranks=${2:?-n needs a count} && shift ;;
    -o | --output) output=${2:?-o needs a folder} && shift ;;
    --output=*) output=${1#*=} ;;
    --set) overrides+=("$1" "${2:?--set needs KEY=VALUE}") && shift ;;
    --set=*) overrides+=("$1") ;;
    --resume | --overwrite) reuse=true && options+=("$1") ;;
    --max-time | --start-from) options+=("$1" "${2:?$1 needs a value}") && shift ;;
    -*) options+=("$1") ;;
    *) if [[ -z $case_file ]]; then case_file=$1; else options+=("$1"); fi ;;
    esac
    shift
done
if [[ ! -e $case_file ]]; then
    echo "${case_file:+$case_file: no such file. }Name a case, such as inputs/swatch.yaml." >&2
    usage >&2
    exit 2
fi

default_output() {
    local name count=1 last next
    name=$(basename "$case_file")
    next=runs/${name%.*} last=$next
    while [[ -e $next ]]; do
        last=$next next=runs/${name%.*}-$((++count))
    done
    if $reuse; then echo "$last"; else echo "$next"; fi
}

# Open MPI counts cores, not hardware threads. Below some hundred stitches a rank only waits.
default_ranks() {
    local cores stitches
    cores=$(lscpu --parse=socket,core 2>/dev/null | grep -v '^#' | sort -u | wc -l) || cores=1
    cores=$((cores < $(nproc) ? cores : $(nproc)))
    stitches=$(grep -o '"stitches": *[0-9]\+' <<<"$report" | grep -o '[0-9]\+' | sort -n | tail -1) ||
        stitches=1000
    local useful=$((stitches / 400 + 1))
    echo $((useful < cores ? useful : cores))
}

install_packages "${build_packages[@]}"
[[ -e $build/cmake_install.cmake ]] || configure "$build" -DKNITSIM_TESTS=OFF
compile "$build" knitsim

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# Open MPI 4 reads the OMPI_ names, and 5 the PRTE_ ones. MPICH needs no leave, and does not bind.
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_ess_singleton_isolated=1
export PRTE_MCA_rmaps_default_mapping_policy=${PRTE_MCA_rmaps_default_mapping_policy:-:oversubscribe}
# Binding would put two jobs started side by side on the same cores.
export OMPI_MCA_hwloc_base_binding_policy=${OMPI_MCA_hwloc_base_binding_policy:-none}
export PRTE_MCA_hwloc_default_binding_policy=${PRTE_MCA_hwloc_default_binding_policy:-none}

# A case that fails the check is left for the run to refuse.
report=$("$build/knitsim" check "$case_file" "${overrides[@]}" --json 2>/dev/null) || report=''
command=run
if [[ $report == *$'\n  "drape": {'* ]] && [[ ${options[*]} != *--start-from* ]]; then
    command=drape
fi
output=${output:-$(default_output)}
ranks=${ranks:-$(default_ranks)}
launcher=()
[[ $ranks == 1 ]] || launcher=(mpirun -n "$ranks")
echo "Running $case_file on $ranks rank(s) into $output" >&2
exec "${launcher[@]}" "$build/knitsim" "$command" "$case_file" -o "$output" \
    "${overrides[@]}" "${options[@]}"
