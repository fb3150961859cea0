module grid
  use omp_lib
  implicit none
  integer :: total = 0
contains
  subroutine work()
    real, volatile :: x
    integer :: i
    x = 1
    do i = 1, 30000000
      x = x / 2 + 1
    end do
  end subroutine

  subroutine relax()
    integer(omp_lock_kind) :: lock
    integer :: i
    call omp_init_lock(lock)
    !$omp parallel do num_threads(3)
    do i = 1, 3
      call work()
      call omp_set_lock(lock)
      total = total + i
      call omp_unset_lock(lock)
    end do
    !$omp end parallel do
  end subroutine
end module

program heat
  use grid
  call relax()
  !$omp parallel num_threads(3)
  call work()
  !$omp barrier
  call work()
  !$omp end parallel
  if (total /= 6) error stop
end program
