! The constructs that share work within a region, and procedures that a region names but never calls.
! REQUIRES: flang
! UNSUPPORTED: eager
! RUN: %compile-fortran -O0 -g %s -o %t0 && %run %t0
! RUN: %compile-fortran -O2 %s -o %t2 && %run %t2
include 'Inputs/checks.f90'

module cases
  use checks
  use omp_lib
  implicit none
contains
  subroutine broadcasts()
    integer :: scalar, row(3), seen(0:3), threads
    seen = 0
    !$omp target parallel num_threads(4) private(scalar, row) map(seen, threads)
    scalar = 0
    row = 0
    !$omp single
    scalar = 7
    row = [10, 20, 30]
    threads = omp_get_num_threads()
    !$omp end single copyprivate(scalar, row)
    seen(omp_get_thread_num()) = scalar + sum(row)
    !$omp end target parallel
    call expect('copyprivate', threads > 0 .and. all(seen(:threads - 1) == 67))
  end subroutine

  subroutine sections_with_results()
    integer :: total, pair(2), first, last
    total = 1
    pair = 0
    first = 5
    !$omp target map(total, pair, last)
    !$omp parallel num_threads(3)
    !$omp sections firstprivate(first) lastprivate(last) reduction(+: total, pair)
    !$omp section
    last = first
    total = total + first
    pair(1) = pair(1) + 1
    !$omp section
    last = 9
    if (first > 0) goto 10
    last = 0
10  total = total + 3
    pair(2) = pair(2) + 4
    !$omp end sections
    !$omp end parallel
    !$omp end target
    call expect('reductions', total == 9 .and. all(pair == [1, 4]))
    call expect('lastprivate', last == 9)
  end subroutine

  subroutine arrays_of_tasks()
    integer :: given(3), scratch(200), totals(2)
    given = [1, 2, 3]
    !$omp target parallel num_threads(2) map(given, totals)
    !$omp single
    !$omp task firstprivate(given) private(scratch)
    scratch = 2
    totals = [sum(given), sum(scratch)]
    given = 0
    !$omp end task
    !$omp end single
    !$omp end target parallel
    call expect('the copies', all(totals == [6, 400]))
    call expect('the original', all(given == [1, 2, 3]))
  end subroutine

  integer function twice(number)
    integer, intent(in) :: number
    twice = 2*number
  end function

  integer function applied(operation, number)
    procedure(twice) :: operation
    integer, intent(in) :: number
    applied = operation(number)
  end function

  subroutine procedures_as_arguments()
    integer :: doubled
    !$omp target map(from: doubled)
    doubled = applied(twice, 4)
    !$omp end target
    call expect('the result', doubled == 8)
  end subroutine
end module

program main
  use cases
  if (wanted('broadcasts')) call broadcasts()
  if (wanted('sections_with_results')) call sections_with_results()
  if (wanted('arrays_of_tasks')) call arrays_of_tasks()
  if (wanted('procedures_as_arguments')) call procedures_as_arguments()
  call finish()
end program
