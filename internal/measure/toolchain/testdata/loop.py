"""For 2 ranks, which do nothing but communicate."""
from mpi4py import MPI

world = MPI.COMM_WORLD
other = 1 - world.rank
message, total = bytearray(1000), bytearray(1000)
for _ in range(50):
    request = world.Irecv(total, other)
    world.Send(message, other)
    request.Wait()
    world.Allreduce(message, total, MPI.BOR)
