! Loops, regions and reductions give what they would on the CPU, in each of flang's kernel modes.
! REQUIRES: flang, gpu
! RUN: %compile-fortran -O0 %s -o %t0 && %run %t0
! RUN: %compile-fortran -O2 -g %s -o %t2 && %run %t2
include 'Inputs/checks.f90'

program constructs
  use checks
  use omp_lib
  implicit none

  call combined_loops(300)
  call reductions(1000)
  call teams_of_regions(5, 70)
  call one_team(90)
  call finish()

contains

  subroutine combined_loops(n)
    integer, intent(in) :: n
    integer :: visits(n), grid(7, 9), i, j
    integer(8) :: wide
    logical :: on_host

    visits = 0
    on_host = .true.
    !$omp target teams distribute parallel do num_teams(2) thread_limit(40) map(on_host)
    do wide = n, 1, -3
      visits(wide) = visits(wide) + omp_get_num_teams() * omp_get_num_threads()
      if (wide == n) on_host = omp_is_initial_device()
    end do
    call expect('device', .not. on_host)
    call expect('strided loop', all(visits == merge(80, 0, mod([(i, i = 1, n)], 3) == 0)))

    grid = 0
    !$omp target teams distribute parallel do collapse(2)
    do j = 1, 9
      do i = 1, 7
        grid(i, j) = grid(i, j) + i + 7 * (j - 1)
      end do
    end do
    call expect('collapse', all(grid == reshape([(i, i = 1, 63)], [7, 9])))
  end subroutine

  subroutine reductions(n)
    integer, intent(in) :: n
    integer :: i, threads, largest
    real(8) :: total
    logical :: every

    ! The region is the whole block, a part of it, and one thread.
    do threads = 0, 2
      total = 0.5d0
      largest = 0
      every = .true.
      !$omp target teams distribute parallel do num_teams(3) if(parallel: threads > 0) &
      !$omp   num_threads(threads * 50 + 1) thread_limit(101) &
      !$omp   reduction(+: total) reduction(max: largest) reduction(.and.: every)
      do i = 1, n
        total = total + i
        largest = max(largest, mod(i * 37, 501))
        every = every .and. i /= 777
      end do
      call expect('sum', total == n * (n + 1) / 2 + 0.5d0)
      call expect('max and .and.', largest == 500 .and. .not. every)
    end do
  end subroutine

  ! The code around the regions runs once per team, and shares its variables with them.
  subroutine teams_of_regions(rows, columns)
    integer, intent(in) :: rows, columns
    integer :: sums(rows), row, column, partial, factor, total

    sums = 1
    total = 0
    !$omp target teams distribute num_teams(2) private(partial, factor) reduction(+: total)
    do row = 1, rows
      partial = 0
      factor = 2 * row
      !$omp parallel do reduction(+: partial)
      do column = 1, columns
        partial = partial + factor * column
      end do
      sums(row) = sums(row) + partial
      total = total + partial
    end do
    call expect('rows', all(sums == [(1 + row * columns * (columns + 1), row = 1, rows)]))
    call expect('sum of rows', total == sum(sums) - rows)
  end subroutine

  subroutine one_team(n)
    integer, intent(in) :: n
    integer :: first(n), second(n), i, scale, members, guarded, counted, last

    guarded = 0
    counted = 0
    scale = 2
    !$omp target map(members, guarded, counted, last)
    scale = scale + 1
    !$omp parallel num_threads(70)
    !$omp single
    members = omp_get_num_threads()
    !$omp end single
    !$omp do
    do i = 1, n
      first(i) = scale * i
    end do
    !$omp do lastprivate(last)
    do i = 1, n
      second(i) = first(n + 1 - i)
      last = second(i)
    end do
    !$omp critical
    guarded = guarded + omp_get_thread_num()
    !$omp end critical
    !$omp atomic
    counted = counted + 1
    !$omp end parallel
    !$omp end target
    call expect('num_threads', members == 70)
    call expect('barrier after do', all(second == [(3 * i, i = n, 1, -1)]))
    call expect('lastprivate', last == 3)
    call expect('critical and atomic', guarded == 69 * 35 .and. counted == 70)
  end subroutine
end program
