! Spawns one copy of itself, which prints its argument.
program spawner
  use mpi_f08
  implicit none
  type(MPI_Comm) :: other
  character(len=1000) :: word
  character(len=9) :: args(2) = ['two words', '         ']

  call MPI_Init()
  call MPI_Comm_get_parent(other)
  call get_command_argument(command_argument_count(), word)
  if (other == MPI_COMM_NULL) then
    call MPI_Comm_spawn(word, args, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, other, MPI_ERRCODES_IGNORE)
  else
    print '(a)', trim(word)
  end if
  call MPI_Comm_disconnect(other)
  call MPI_Finalize()
end program
