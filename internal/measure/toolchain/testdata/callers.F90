module steps
#if defined(USE_MPI_F08)
  use mpi_f08
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none
#if defined(MPIF_H)
  include 'mpif.h'
#endif
  integer :: error
contains
  subroutine total()
    integer :: mine, all
    mine = 1
    call MPI_Allreduce(mine, all, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error) ! @total
  end subroutine
  subroutine predictor()
    call total()
  end subroutine
  subroutine corrector()
    call total()
  end subroutine
end module

program callers
  use steps
  integer :: i
  call MPI_Init(error)
  do i = 1, 5
    call predictor()
    call corrector()
    call corrector()
  end do
  call MPI_Finalize(error)
end program
