! Arrays, allocatables and complex numbers are reduced element by element.
! REQUIRES: flang
! RUN: %compile-fortran -O0 -g %s -o %t0 && %run %t0
! RUN: %compile-fortran -O2 %s -o %t2 && %run %t2
include 'Inputs/checks.f90'

module cases
  use checks
  implicit none
contains
  subroutine combined()
    integer :: bins(0:3), i
    real(8), allocatable :: highest(:, :), scalar
    logical :: all_even(2)
    complex :: turned(2)
    complex(8) :: total
    bins = 1
    allocate (highest(-1:40, 3), source=-5d0)
    allocate (scalar, source=1d0)
    all_even = .true.
    turned = 1
    total = 1
    !$omp target teams distribute parallel do reduction(+: bins, scalar, total) reduction(max: highest) &
    !$omp   reduction(.and.: all_even) reduction(*: turned) map(bins, highest, scalar, all_even, turned)
    do i = 0, 1001
      bins(mod(i, 4)) = bins(mod(i, 4)) + 1
      highest(mod(i, 10), 2) = max(highest(mod(i, 10), 2), real(i, 8))
      all_even(mod(i, 2) + 1) = all_even(mod(i, 2) + 1) .and. mod(i, 2) == 0
      turned(2) = turned(2)*(0, 1)
      scalar = scalar + 0.5
      total = total + (1, 2)
    end do
    call expect('sum', all(bins == [252, 252, 251, 251]))
    call expect('maximum', highest(1, 2) == 1001 .and. highest(9, 2) == 999 .and. highest(-1, 1) == -5)
    call expect('logical', all_even(1) .and. .not. all_even(2))
    call expect('complex product', all(turned == [1, -1]))
    call expect('scalars', scalar == 502 .and. total == (1003, 2004))
  end subroutine

  subroutine nested()
    integer(2) :: counts(3)
    integer :: sums(2, 5), own(2), row, i
    counts = 0
    !$omp target teams distribute reduction(+: counts) private(own) map(counts) map(from: sums)
    do row = 1, 5
      own = row
      !$omp parallel do reduction(+: own)
      do i = 1, 100
        own(mod(i, 2) + 1) = own(mod(i, 2) + 1) + i
      end do
      sums(:, row) = own
      counts(mod(row, 3) + 1) = counts(mod(row, 3) + 1) + 1_2
    end do
    call expect('teams', all(counts == [1, 2, 2]))
    !$omp target teams loop reduction(+: counts)
    do i = 1, 100
      counts(2) = counts(2) + 1_2
    end do
    call expect('teams loop', all(counts == [1, 102, 2]))
    call expect('within a team', all(sums(:, 4) == [2554, 2504]))
  end subroutine

  subroutine statements_of_teams()
    integer :: counts(2), total, i
    counts = 0
    total = 0
    !$omp target teams num_teams(2) reduction(+: counts, total)
    counts(1) = counts(1) + 1
    total = total + 1000
    !$omp distribute parallel do reduction(+: counts, total)
    do i = 1, 300
      counts(2) = counts(2) + 1
      total = total + 1
    end do
    !$omp end target teams
    call expect('once for each team', all(counts == [2, 300]) .and. total == 2300)
  end subroutine

  subroutine arguments()
    integer :: grid(3, 2), seen(2)
    grid = 0
    call mark(grid(:, 2), 3)
    call expect('argument', all(grid(:, 2) == [8, 2, 4]) .and. all(grid(:, 1) == 0))
  contains
    subroutine mark(bits, n)
      integer :: n, bits(n), i
      !$omp target parallel map(bits, seen) num_threads(40)
      !$omp do reduction(ior: bits)
      do i = 1, 3
        bits(mod(i, 3) + 1) = ior(bits(mod(i, 3) + 1), 2**i)
      end do
      !$omp single
      seen = bits(1:2)
      !$omp end single
      !$omp end target parallel
      call expect('complete at the barrier', all(seen == [8, 2]))
    end subroutine
  end subroutine
end module

program main
  use cases
  if (wanted('combined')) call combined()
  if (wanted('nested')) call nested()
  if (wanted('arguments')) call arguments()
  if (wanted('statements_of_teams')) call statements_of_teams()
  call finish()
end program
