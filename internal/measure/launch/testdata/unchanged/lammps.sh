# A melt on two ranks.
# Needs: lmp mpirun.openmpi
set -eo pipefail
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
mpirun.openmpi --oversubscribe --mca mpi_yield_when_idle 1 -np 2 lmp -in "$(dirname "$0")/../sample/melt.lammps" -var steps 100 | sed -n '/^ *Step/,/^Loop/p' | grep -v '^Loop'
echo done
