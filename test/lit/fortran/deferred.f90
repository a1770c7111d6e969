! Deferred regions, host versions and host tasks of one chain run in their order.
! REQUIRES: flang, gpu
! RUN: %compile-fortran -O2 -fopenmp-version=52 %s -o %t && %run %t
program deferred
  implicit none
  integer :: cell(4), link
  cell = 1
  !$omp target enter data map(to: cell)
  do link = 1, 40
    !$omp target nowait depend(inout: cell) map(cell)
    cell(1) = cell(1) + 1
    !$omp end target
  end do
  !$omp taskwait
  !$omp target exit data map(from: cell)
  do link = 1, 6
    !$omp target nowait depend(inout: cell) map(cell) if(mod(link, 2) == 0)
    cell(1) = 2 * cell(1)
    !$omp end target
    !$omp task depend(inout: cell) shared(cell)
    cell(1) = cell(1) - 1
    !$omp end task
  end do
  !$omp taskwait
  if (cell(1) /= 40 * 64 + 1) error stop "the links ran out of order"
end program
