! Records two of its five barriers.
program paused
#if defined(F08)
  use mpi_f08
#elif defined(MODULE)
  use mpi
#else
  include 'mpif.h'
#endif
  integer :: error, i

  call MPI_Init(error)
  do i = 1, 5
    call MPI_Pcontrol(1 - mod(i, 2))
    call MPI_Barrier(MPI_COMM_WORLD, error)
  end do
  call MPI_Finalize(error)
end program
