! For 2 ranks, with mpif.h or -DUSE_MPI_F08, and with -DLARGE for large counts. It never
! calls MPI_Init, and writes what it expects as expect.h does.
#ifdef USE_MPI_F08
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif
#ifdef LARGE
#define COUNTER MPI_COUNT_KIND
#define DISPLACEMENT MPI_ADDRESS_KIND
#else
#define COUNTER 4
#define DISPLACEMENT 4
#endif
program mpi4
#ifdef USE_MPI_F08
  use mpi_f08
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: error, expected, rank, out(100), in(100)
  integer(COUNTER) :: three = 3, counts(2) = [1, 2]
  integer(DISPLACEMENT) :: places(2) = [0, 10]
  character(len=16) :: name
  HANDLE(MPI_Session) :: session
  HANDLE(MPI_Group) :: world
  HANDLE(MPI_Comm) :: comm
  HANDLE(MPI_Request) :: request

  out = 42
  call MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, session, error)
  call MPI_Group_from_session_pset(session, 'mpi://WORLD', world, error)
  call MPI_Group_rank(world, rank, error)
  write (name, '(a, i0)') 'expected.', rank
  open (newunit=expected, file=name)
  call moved('Session_init', 0, 0)
  call MPI_Comm_create_from_group(world, 'all', MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, comm, error)
  call moved('Comm_create_from_group', 0, 0)

  call MPI_Isendrecv(out, three, MPI_INTEGER, 1 - rank, 0, in, three, MPI_INTEGER, 1 - rank, 0, comm, request, error)
  call sent('Isendrecv', 12)
#ifdef EXCHANGE_HAS_STATUS
  call wait_for(12)
#else
  call wait_for(0)
#endif

  call MPI_Allgatherv_init(out, counts(rank + 1), MPI_INTEGER, in, counts, places, MPI_INTEGER, comm, MPI_INFO_NULL, request, error)
  call moved('Allgatherv_init', 0, 0)
  call MPI_Start(request, error); call moved('Start', 4 + 4 * rank, 12)
  call wait_for(0)
  call MPI_Request_free(request, error); call moved('Request_free', 0, 0)

#ifdef PARTITIONED
  if (rank == 0) then
    call MPI_Psend_init(out, 2, 5_MPI_COUNT_KIND, MPI_INTEGER, 1, 1, comm, MPI_INFO_NULL, request, error); call moved('Psend_init', 0, 0)
    call MPI_Start(request, error); call sent('Start', 40)
    call MPI_Pready_range(0, 1, request, error); call moved('Pready_range', 0, 0)
  else
    call MPI_Precv_init(in, 2, 5_MPI_COUNT_KIND, MPI_INTEGER, 0, 1, comm, MPI_INFO_NULL, request, error); call moved('Precv_init', 0, 0)
    call MPI_Start(request, error); call moved('Start', 0, 0)
  end if
  call wait_for(40 * rank)
  call MPI_Request_free(request, error); call moved('Request_free', 0, 0)
#endif

  call MPI_Group_free(world, error)
  call MPI_Comm_free(comm, error); call moved('Comm_free', 0, 0)
  call MPI_Session_finalize(session, error); call moved('Session_finalize', 0, 0)

contains

  subroutine moved(routine, sent, received)
    character(*), intent(in) :: routine
    integer, intent(in) :: sent, received
    write (expected, '(i0, 1x, i0, 3a)') sent, received, ' MPI_', routine, '()'
  end subroutine

  subroutine sent(routine, bytes)
    character(*), intent(in) :: routine
    integer, intent(in) :: bytes
    call moved(routine, bytes, 0)
    write (expected, '(i0, a, i0)') bytes, ' 0 Message size sent to node ', 1 - rank
  end subroutine

  subroutine wait_for(bytes)
    integer, intent(in) :: bytes
    call MPI_Wait(request, MPI_STATUS_IGNORE, error); call moved('Wait', 0, bytes)
  end subroutine
end program
