#!/usr/bin/env bash
# Sweeps every GPU of a Slurm allocation, then names the slow ones. Give one task for each GPU of a node:
#
#   sbatch --nodes=8 --ntasks-per-node=4 --gpus-per-node=4 scripts/sweep.sbatch [OPTIONS OF SWEEP]
#
# CLSWEEP names the executable, if it is not in PATH. The files go to clsweep-JOBID/ in the folder of submission.
#
#SBATCH --job-name=clsweep
#SBATCH --output=clsweep-%j.log
#SBATCH --exclusive
#SBATCH --time=10
set -euo pipefail

clsweep=${CLSWEEP:-clsweep}
folder=clsweep-${SLURM_JOB_ID:?submit this script with sbatch}

# One device that fails must end neither the other ranks nor the verdict on them.
status=0
srun --kill-on-bad-exit=0 --wait=0 --label "$clsweep" sweep -o "$folder/%h-%d.csv" "$@" || status=$?
"$clsweep" fleet "$folder"/*.csv || exit
exit "$status"
