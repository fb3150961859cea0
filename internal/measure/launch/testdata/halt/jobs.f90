! Two ranks that wait for each other, or of which one overflows its stack.
program jobs
  implicit none
  include 'mpif.h'
  integer :: rank, word, request, error
  character(16) :: fault
  call get_command_argument(1, fault)
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  if (fault == 'overflow' .and. rank == 1) call descend(1)
  call MPI_Irecv(word, 1, MPI_INTEGER, 1 - rank, 8, MPI_COMM_WORLD, request, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error) ! @fortran_wait
  call MPI_Finalize(error)
contains
  recursive subroutine descend(depth)
    integer, intent(in) :: depth
    integer, volatile :: room(1000)
    room(1) = depth
    if (depth > 0) call descend(depth + 1)
    word = room(1)
  end subroutine
end program
