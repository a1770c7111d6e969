! A kernel's list-directed output is the host's, and STOP ends the program with its words.
! REQUIRES: flang
! RUN: %compile-fortran -O0 %s -o %t && %t host > %t.host && %run %t > %t.device && diff %t.host %t.device
! RUN: %compile-fortran -O2 %s -o %t && %run %t > %t.device && diff %t.host %t.device
! RUN: not sh -c '%run %t stop' 2>&1 | FileCheck %s
! CHECK: ERROR STOP{{.*}}negative density
program printing
  implicit none
  character(4) :: mode
  integer :: i
  real(8) :: wide(300)
  real :: narrow(300)
  call get_command_argument(1, mode)
  wide = [((-1.7d0)**(9*i - 1380)/3, i=1, 300)]
  wide(1:9) = [0d0, 0.1d0, 0.05d0, 1d15, 1d14, 2d0**(-1074), huge(1d0), tiny(1d0), 2d0**100]
  narrow = [((1.7)**(i - 150)/3, i=1, 300)]
  narrow(1:4) = [999999., 1000000., 1234567., 0.5]
  if (mode == 'host') then
    call show(wide, narrow, .false.)
  else
    i = len_trim(mode)
    !$omp target map(to: wide, narrow)
    call show(wide, narrow, i > 0)
    !$omp end target
  end if
contains
  subroutine show(wide, narrow, stops)
    !$omp declare target
    real(8) :: wide(:)
    real :: narrow(:)
    logical :: stops
    if (stops) error stop 'negative density'
    print *, 'total', 96d0, -7, 3_1, -huge(1_8), .true., 'a', 'b %d'
    print *
    write (*, *) (1.5, -2.), (1d-3, 0d0), [.true., .false.], [1, 2, 3], ['x', 'y']
    print *, 1, 'a text that is far too long to fit in one line of the output, however it may be placed'
    print *, wide
    print *, narrow
  end subroutine
end program
