! Collapsed loops may have more than 2^32 iterations together. A count that overflowed would end
! with the first row, so each nest stops the program in any later one.
! REQUIRES: flang
! UNSUPPORTED: eager, check
! RUN: %compile-fortran -O2 %s -o %t && %run %t
! RUN: not sh -c '%run %t teams' 2>&1 | FileCheck %s
! RUN: not sh -c '%run %t threads' 2>&1 | FileCheck %s
! RUN: not sh -c '%run %t host' 2>&1 | FileCheck %s
! CHECK: a later row
program collapse
  implicit none
  character(8) :: which
  integer :: rows, i, j, grid(-3:4, 5), wanted(-3:4, 5)
  integer(1) :: x, y
  integer :: visits
  rows = 2**24 + 1
  call get_command_argument(1, which)
  select case (which)
  case ('teams')
    !$omp target teams distribute parallel do collapse(2) num_teams(2)
    do j = 1, rows
      do i = 1, 256
        if (j > 1) error stop 'a later row'
      end do
    end do
  case ('threads')
    !$omp target parallel do collapse(2)
    do j = 1, rows
      do i = 1, 256
        if (j > 1) error stop 'a later row'
      end do
    end do
  case ('host')
    !$omp parallel do collapse(2)
    do j = 1, rows
      do i = 1, 256
        if (j > 1) error stop 'a later row'
      end do
    end do
  end select

  ! The variables keep their own values and kinds.
  wanted = 0
  do j = 5, 1, -2
    wanted(-3:4:3, j) = [(10*i + j, i=-3, 4, 3)]
  end do
  grid = 0
  !$omp target teams distribute parallel do simd collapse(2)
  do j = 5, 1, -2
    do i = -3, 4, 3
      grid(i, j) = 10*i + j
    end do
  end do
  if (any(grid /= wanted)) error stop 'steps'
  grid = 0
  !$omp parallel do simd collapse(2) schedule(static, 2) lastprivate(i, j)
  do j = 5, 1, -2
    do i = -3, 4, 3
      grid(i, j) = 10*i + j
    end do
  end do
  if (any(grid /= wanted) .or. i /= 6 .or. j /= -1) error stop 'last values'
  visits = 0
  !$omp target teams loop collapse(2) reduction(+: visits)
  do y = 1_1, 100_1
    do x = 1_1, 100_1
      visits = visits + 1
    end do
  end do
  if (visits /= 10000) error stop 'small kinds'
end program
