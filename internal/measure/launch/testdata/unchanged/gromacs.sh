# A box of water on two threads.
# Needs: gmx
set -e
printf '#include "oplsaa.ff/forcefield.itp"\n#include "oplsaa.ff/spce.itp"\n[ system ]\nwater\n[ molecules ]\n' >topol.top
printf 'nsteps = 100\ndt = 0.001\ncoulombtype = PME\nrcoulomb = 0.9\nrvdw = 0.9\nld-seed = 1\n' >grompp.mdp
{
    gmx solvate -cs spc216.gro -box 2.2 -o conf.gro -p topol.top
    gmx grompp -maxwarn 1
    OMP_WAIT_POLICY=passive gmx mdrun -ntmpi 1 -ntomp 2 -reprod -pin off
} >log 2>&1 || { cat log; exit 1; }
cksum confout.gro
echo done
