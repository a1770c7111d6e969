! A section moves exactly the elements that it names.
! REQUIRES: flang
! RUN: %compile-fortran -O0 -g %s -o %t0 && %run %t0
! RUN: %compile-fortran -O2 %s -o %t2 && %run %t2
include 'Inputs/checks.f90'

module cases
  use checks
  implicit none
contains
  subroutine single_indices()
    integer, pointer :: cube(:, :, :)
    integer :: fixed(0:5, -1:3, 4), got(2), j, k
    allocate (cube(9, 2:8, 7))
    cube = reshape([(j, j=1, size(cube))], shape(cube))
    fixed = reshape([(j, j=1, size(fixed))], shape(fixed))
    do k = 1, 4, 3
      j = 3
      !$omp target map(to: cube(5:8, j, k), fixed(2:4, j, k)) map(from: got)
      got = [cube(8, j, k), fixed(2, j, k)]
      !$omp end target
      call expect('single indices', all(got == [cube(8, j, k), fixed(2, j, k)]))
    end do
    call shaped(cube, 9, 7)
    deallocate (cube)
  contains
    subroutine shaped(cube, m, n)
      integer :: m, n, cube(m, n, *), got
      !$omp target map(to: cube(:, 2, 3)) map(from: got)
      got = cube(4, 2, 3)
      !$omp end target
      call expect('assumed size', got == cube(4, 2, 3))
    end subroutine
  end subroutine

  subroutine updates()
    integer, allocatable :: grid(:, :), want(:, :)
    integer :: line(20), step, i
    allocate (grid(0:11, 10), source=0)
    want = grid
    line = 0
    step = 3
    !$omp target data map(to: grid, line)
    !$omp target
    grid(:, :) = 1
    line = 1
    !$omp end target
    if (is_offloaded()) then
      !$omp target update from(grid(2:4, 3:8), line(2:19:step))
      want(2:4, 3:8) = 1
      call expect('block', all(grid == want))
      call expect('step', all(line == [(merge(1, 0, mod(i, 3) == 2 .and. i < 20), i=1, 20)]))
      !$omp target update from(grid(11, :), grid(::4, 10:1:-step))
      want(11, :) = 1
      want(::4, 10:1:-step) = 1
      call expect('row, and steps both ways', all(grid == want))
    end if
    grid = 5
    !$omp target update to(grid(1::2, 2))
    !$omp target update from(grid)
    !$omp end target data
    want = 1
    want(1::2, 2) = 5
    call expect('to the device', all(grid == want))
  end subroutine

  subroutine strided_variables()
    real, target :: grid(4, 6)
    real, pointer :: view(:)
    integer :: i
    grid = 1
    call fill(grid(2, :))
    view => grid(3, 6:1:-1)
    !$omp target map(from: view)
    do i = 1, 6
      view(i) = 10*i
    end do
    !$omp end target
    call expect('strided argument', all(grid(2, :) == [1, 2, 3, 4, 5, 6]))
    call expect('reversed pointer', all(grid(3, :) == [60, 50, 40, 30, 20, 10]))
    call expect('gaps are kept', all(grid([1, 4], :) == 1))
    call add(grid(1, :), grid(2, :))
    call expect('interleaved arguments', all(grid(1, :) == [2, 3, 4, 5, 6, 7]))
  contains
    subroutine fill(row)
      real :: row(:)
      integer :: k
      !$omp target teams distribute parallel do map(from: row)
      do k = 1, size(row)
        row(k) = k
      end do
    end subroutine
    subroutine add(to, from)
      real :: to(:), from(:)
      integer :: k
      !$omp target teams distribute parallel do
      do k = 1, size(to)
        to(k) = to(k) + from(k)
      end do
    end subroutine
  end subroutine

  subroutine empty_and_deferred()
    integer, allocatable :: none(:), grid(:, :)
    integer :: low, seen
    character(3) :: words(4)
    low = 3
    allocate (grid(6, 6), source=1)
    words = ['abc', 'def', 'ghi', 'jkl']
    !$omp target map(none, grid(low:low - 1, :), words(2:3)) map(from: seen)
    seen = merge(1, 0, allocated(none))
    words(3) = words(2)
    !$omp end target
    call expect('unallocated', seen == 0 .and. words(3) == 'def')
    !$omp target enter data map(to: grid) depend(out: low) nowait
    !$omp target depend(inout: low) nowait
    grid(:, :) = 2
    !$omp end target
    !$omp target update from(grid(2, :)) depend(inout: low) nowait
    !$omp target exit data map(delete: grid) depend(in: low)
    call expect('dependences', all(grid(2, :) == 2) .and. (sum(grid) == 42 .or. .not. is_offloaded()))
  end subroutine

  logical function is_offloaded()
    use omp_lib
    is_offloaded = omp_get_num_devices() > 0
  end function
end module

program main
  use cases
  if (wanted('single_indices')) call single_indices()
  if (wanted('updates')) call updates()
  if (wanted('strided_variables')) call strided_variables()
  if (wanted('empty_and_deferred')) call empty_and_deferred()
  call finish()
end program
