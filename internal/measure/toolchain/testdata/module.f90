! Uses the module and TAU's calls side by side.
program mixed
  use, intrinsic :: iso_fortran_env, only: int64
  use stint
  implicit none
  type(stint_timer) :: solve, io, unset
  type(stint_event) :: residual
  integer, save :: timer(2) = 0, event(2) = 0
  integer(int64) :: calls
  integer :: i
  character(20) :: padded = 'by name'

  call TAU_PROFILE_INIT()
  call TAU_METADATA('from', 'TAU')
  call stint_set_metadata('mesh', padded)
  solve = stint_phase_new('solve')
  io = stint_timer_new('write', type='(unit)', group='IO')
  residual = stint_event_new('residual')
  call stint_start(unset)
  call stint_start(solve)
  do i = 1, 3
    if (i == 3) call stint_disable_group('IO')
    call stint_start(io)
    call stint_stop(io)
    call stint_start(padded)
    call stint_count(stint_counter_new('flops'), 10)
    call stint_stop('by name')
    call stint_trigger(residual, i)
    call stint_trigger(residual, 0.5d0)

    call TAU_PROFILE_TIMER(timer, '  by handle  ')
    call TAU_PROFILE_START(timer)
    call TAU_REGISTER_CONTEXT_EVENT(event, 'size')
    call TAU_CONTEXT_EVENT(event, 2.0d0)
    call TAU_PROFILE_STOP(timer)
    call TAU_DYNAMIC_TIMER_START(i, 'step')
    call TAU_START(padded)
    call TAU_STOP('by name')
    call TAU_DYNAMIC_TIMER_STOP(i, 'step')
  end do
  call stint_dump(prefix='chosen', timers=[padded])
  call stint_stop(solve)
  call stint_query('by name', calls=calls)
  print '(i0)', calls
end program
