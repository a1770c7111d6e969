! A kernel's list-directed output has the host's form, and its numbers read back exactly. STOP ends
! the program with its words.
! REQUIRES: flang
! RUN: %compile-fortran -O0 %s -o %t && %t host > %t.host && %run %t text > %t.device && diff %t.host %t.device
! RUN: %compile-fortran -O2 %s -o %t && %run %t many | %t read
! RUN: not sh -c '%run %t stop' 2>&1 | FileCheck %s
! CHECK: ERROR STOP{{.*}}negative density
program printing
  implicit none
  character(4) :: mode
  integer :: i
  real(8) :: wide(300), wide_read(300)
  real :: narrow(300), narrow_read(300)
  call get_command_argument(1, mode)
  wide = [((-1.7d0)**(8*i - 1200)/3, i=1, 300)]
  wide(1:4) = [transfer(1_8, 1d0), huge(1d0), tiny(1d0), 2d0**100]
  narrow = [(1.7**(i - 150)/3, i=1, 300)]
  if (mode == 'host') then
    call show(wide, narrow, 'text')
  else if (mode == 'read') then
    read *, wide_read, narrow_read
    if (any(wide_read /= wide) .or. any(narrow_read /= narrow)) error stop
  else
    !$omp target map(to: wide, narrow)
    call show(wide, narrow, mode)
    !$omp end target
  end if
contains
  subroutine show(wide, narrow, mode)
    !$omp declare target
    real(8) :: wide(:)
    real :: narrow(:)
    character(4) :: mode
    if (mode == 'stop') error stop 'negative density'
    if (mode == 'many') then
      print *, wide, narrow
      return
    end if
    print *, 'total', 96d0, -7, 3_1, -huge(1_8), .true., 'a', 'b %d'
    print *
    write (*, *) (1.5, -2.), (1d-3, 0d0), [.true., .false.], [1, 2, 3], ['x', 'y']
    print *, 1, 'a text that is far too long to fit in one line of the output, however it may be placed'
    print *, 0d0, 0.1d0, 0.05d0, 1d15, 1d14, -1.25d-300, 123456., 1000000., 1234567., 0.5, 12345678.9d0
  end subroutine
end program
