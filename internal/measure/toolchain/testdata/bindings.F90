! For 2 ranks, and built for each binding: -DMPIF_H, -DUSE_MPI or -DUSE_MPI_F08.
! It writes what it expects as expect.h does.
#ifdef USE_MPI_F08
#define HANDLE(kind) type(kind)
#define STATUS(name) type(MPI_Status) :: name
#define STATUSES(name, n) type(MPI_Status) :: name(n)
#define ERR
#define ONLY_ERR
#else
#define HANDLE(kind) integer
#define STATUS(name) integer :: name(MPI_STATUS_SIZE)
#define STATUSES(name, n) integer :: name(MPI_STATUS_SIZE, n)
#define ERR , error
#define ONLY_ERR error
#endif
program bindings
  use, intrinsic :: iso_c_binding, only: c_ptr
#if defined(USE_MPI_F08)
  use mpi_f08
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none
#ifdef MPIF_H
  include 'mpif.h'
#endif
  integer :: error, expected, rank, other, out(100), in(100), more(100)
  character(len=16) :: name
  HANDLE(MPI_Comm) :: reversed

  out = 42
  call MPI_Init(ONLY_ERR)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank ERR)
  other = 1 - rank
  write (name, '(a, i0)') 'expected.', rank
  open (newunit=expected, file=name)
  call moved('Init', 0, 0)
  call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed ERR); call moved('Comm_split', 0, 0)
  call blocking()
  call nonblocking()
  call persistent()
  call collectives()
  call one_sided()
  call io()
  call MPI_Finalize(ONLY_ERR); call moved('Finalize', 0, 0)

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
    write (expected, '(i0, a, i0)') bytes, ' 0 Message size sent to node ', other
  end subroutine

  subroutine blocking()
    STATUS(status)
    integer :: count
    if (rank == 0) then
      call MPI_Send(out, 10, MPI_INTEGER, 0, 1, reversed ERR); call sent('Send', 40)
      call MPI_Ssend(out, 3, MPI_INTEGER, 1, 2, MPI_COMM_WORLD ERR); call sent('Ssend', 12)
    else
      call MPI_Recv(in, 100, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, status ERR); call moved('Recv', 0, 40)
      call MPI_Get_count(status, MPI_INTEGER, count ERR); call moved('Get_count', 0, 0)
      if (count /= 10 .or. in(10) /= 42) error stop 'wrong message'
      call MPI_Recv(in, 100, MPI_INTEGER, 0, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE ERR); call moved('Recv', 0, 12)
    end if
    call MPI_Send(out, 1, MPI_INTEGER, MPI_PROC_NULL, 0, reversed ERR); call moved('Send', 0, 0)
  end subroutine

  subroutine post(requests)
    HANDLE(MPI_Request) :: requests(2)
    requests(1) = MPI_REQUEST_NULL
    call MPI_Irecv(in, 100, MPI_INTEGER, MPI_ANY_SOURCE, 3, reversed, requests(2) ERR); call moved('Irecv', 0, 0)
    call MPI_Send(out, 5, MPI_INTEGER, rank, 3, reversed ERR); call sent('Send', 20)
  end subroutine

  subroutine nonblocking()
    HANDLE(MPI_Request) :: requests(2)
    STATUSES(statuses, 2)
    integer :: index, count, indices(2)
    logical :: done
    call post(requests)
    call MPI_Wait(requests(2), MPI_STATUS_IGNORE ERR); call moved('Wait', 0, 20)
    call post(requests)
    call MPI_Waitall(2, requests, statuses ERR); call moved('Waitall', 0, 20)
    call post(requests)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE ERR); call moved('Waitall', 0, 20)
    call post(requests)
    call MPI_Waitany(2, requests, index, MPI_STATUS_IGNORE ERR); call moved('Waitany', 0, 20)
    call post(requests)
    call MPI_Waitsome(2, requests, count, indices, MPI_STATUSES_IGNORE ERR); call moved('Waitsome', 0, 20)
    call post(requests)
    done = .false.
    do while (.not. done)
      call MPI_Testall(2, requests, done, statuses ERR); call moved('Testall', 0, merge(20, 0, done))
    end do
    call post(requests)
    done = .false.
    do while (.not. done)
      call MPI_Testany(2, requests, index, done, MPI_STATUS_IGNORE ERR); call moved('Testany', 0, merge(20, 0, done))
    end do
    call post(requests)
    count = 0
    do while (count == 0)
      call MPI_Testsome(2, requests, count, indices, statuses ERR); call moved('Testsome', 0, 20 * count)
    end do
  end subroutine

  subroutine persistent()
    HANDLE(MPI_Request) :: requests(2)
    integer :: i
    call MPI_Send_init(out, 7, MPI_INTEGER, rank, 4, reversed, requests(1) ERR); call moved('Send_init', 0, 0)
    call MPI_Recv_init(in, 100, MPI_INTEGER, rank, 4, reversed, requests(2) ERR); call moved('Recv_init', 0, 0)
    do i = 1, 2
      call MPI_Startall(2, requests ERR); call sent('Startall', 28)
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE ERR); call moved('Waitall', 0, 28)
    end do
    do i = 1, 2
      call MPI_Request_free(requests(i) ERR); call moved('Request_free', 0, 0)
    end do
  end subroutine

  subroutine collectives()
    HANDLE(MPI_Datatype) :: types(2)
    call MPI_Barrier(reversed ERR); call moved('Barrier', 0, 0)
    call MPI_Bcast(in, 6, MPI_INTEGER, 1, MPI_COMM_WORLD ERR); call moved('Bcast', 24 * rank, 24 * other)
    in = 1
    call MPI_Allreduce(MPI_IN_PLACE, in, 3, MPI_INTEGER, MPI_SUM, reversed ERR); call moved('Allreduce', 12, 12)
    if (in(3) /= 2) error stop 'wrong sum'
    call MPI_Alltoall(MPI_IN_PLACE, 0, MPI_INTEGER, in, 4, MPI_INTEGER, reversed ERR); call moved('Alltoall', 32, 32)
    types = MPI_INTEGER
    call MPI_Alltoallw(out, [1, 2], [0, 40], types, more, [1, 1] + rank, [0, 40], types, MPI_COMM_WORLD ERR)
    call moved('Alltoallw', 12, 8 + 8 * rank)
  end subroutine

  subroutine one_sided()
    HANDLE(MPI_Win) :: win
    type(c_ptr) :: base
    call MPI_Win_allocate(400_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, reversed, base, win ERR); call moved('Win_allocate', 0, 0)
    call MPI_Win_fence(0, win ERR); call moved('Win_fence', 0, 0)
    call MPI_Put(out, 9, MPI_INTEGER, rank, 0_MPI_ADDRESS_KIND, 9, MPI_INTEGER, win ERR); call sent('Put', 36)
    call MPI_Win_fence(0, win ERR); call moved('Win_fence', 0, 0)
    call MPI_Win_free(win ERR); call moved('Win_free', 0, 0)
  end subroutine

  subroutine io()
    HANDLE(MPI_File) :: file
    logical :: exists
    call MPI_File_open(reversed, 'data', MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file ERR); call moved('File_open', 0, 0)
    call MPI_File_set_view(file, 0_MPI_OFFSET_KIND, MPI_INTEGER, MPI_INTEGER, 'native', MPI_INFO_NULL ERR)
    call moved('File_set_view', 0, 0)
    call MPI_File_write_at_all(file, 11_MPI_OFFSET_KIND * rank, out, 11, MPI_INTEGER, MPI_STATUS_IGNORE ERR)
    call moved('File_write_at_all', 44, 0)
    call MPI_File_close(file ERR); call moved('File_close', 0, 0)
    inquire (file='data', exist=exists)
    if (.not. exists) error stop 'wrong file name'
  end subroutine
end program
