#!/bin/bash
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=16
#SBATCH --cpus-per-task=2
#SBATCH --time=1:00:00
# From the checkout: sbatch Examples/seasons.sbatch PREFIX FOLDER
set -euo pipefail

eval "$("$1/bin/sluice" env)"
export SLUICE_CACHE_DIR=${TMPDIR:-/var/tmp} # on each node's own disk
export SLUICE_THREADS=${SLURM_CPUS_PER_TASK:-1}

mpirun -np "$SLURM_NTASKS" --bind-to none pvbatch Examples/seasons.py "$2"
