module grid
contains
  subroutine relax(total)
    real(8), volatile :: total
    real :: began, now
    call cpu_time(began)
    do
      do i = 1, 200000
        total = total + 1
      end do
      call cpu_time(now)
      if (now - began > 0.15) exit
    end do
  end subroutine
end module

subroutine advance(total)
  use grid
  real(8) :: total
  call relax(total)
  total = total / 2
end subroutine

program diffusion
  real(8) :: total = 0
  call advance(total)
  if (total < 0) print *, total
end program
