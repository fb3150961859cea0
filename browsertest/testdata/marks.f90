program marks
  use stint
  implicit none
  external :: perfometer, mark_perfometer

  call perfometer()
  call mark_perfometer(255, 'read  ')
  call stint_mark('evol')
  call stint_mark('write', int(z'123456'))
end program
