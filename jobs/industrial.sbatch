#!/usr/bin/env bash
# A sweater front of 350 x 600 stitches. Submit it from the top of the source tree, and copy it for
# panels of your own; `knitsim check CASE --ranks N` gives the memory to ask for.
#
#     sbatch jobs/industrial.sbatch [DIR [OPTION...]]
#
#SBATCH --job-name=sweater-front
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=32
#SBATCH --mem-per-cpu=500M
#SBATCH --time=0:30:00
#SBATCH --signal=B:USR1@180
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

# Load the modules that knitsim was built with here, such as:
# module load gcc openmpi hdf5 metis

exec bash jobs/relax.sbatch inputs/sweater-front.yaml "${1:-runs/sweater-front}" \
    --set "checkpoint.every=5 min" "${@:2}"
