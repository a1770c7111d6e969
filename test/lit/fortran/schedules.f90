! Loops give their iterations to the teams and threads that their schedules name.
! REQUIRES: flang
! RUN: %compile-fortran -O0 -g -fdo-concurrent-to-openmp=device %s -o %t0 && %run %t0
! RUN: %compile-fortran -O2 -fdo-concurrent-to-openmp=device %s -o %t2 && %run %t2
include 'Inputs/checks.f90'

module cases
  use checks
  use omp_lib
  implicit none
contains
  subroutine both_levels()
    integer :: team(0:199), thread(0:199), teams, threads, chunk, i
    chunk = 12
    !$omp target teams distribute parallel do num_teams(2) num_threads(2) dist_schedule(static, chunk) &
    !$omp   schedule(static, 5) map(from: team, thread, teams, threads)
    do i = 0, 199
      team(i) = omp_get_team_num()
      thread(i) = omp_get_thread_num()
      if (i == 0) teams = omp_get_num_teams()
      if (i == 0) threads = omp_get_num_threads()
    end do
    call expect('two teams', teams == 2)
    call expect('chunks of teams', all(team == [(mod(i/12, teams), i=0, 199)]))
    call expect('chunks of threads', all(thread == [(mod(mod(i, 12)/5, threads), i=0, 199)]))
  end subroutine

  subroutine equal_shares()
    integer :: team(100), thread(100), threads
    integer(8) :: i
    !$omp target teams distribute num_teams(2) dist_schedule(static) map(from: team)
    do i = 1, 100
      team(i) = omp_get_team_num()
    end do
    call expect('one chunk a team', all(team(:50) == 0) .and. all(team(51:) == 1))
    !$omp target parallel do num_threads(4) schedule(static) map(from: thread, threads)
    do i = 1, 100
      thread(i) = omp_get_thread_num()
      if (i == 1) threads = omp_get_num_threads()
    end do
    call expect('one chunk a thread', threads == 4 .and. all(thread == [((i - 1)/25, i=1, 100)]))
  end subroutine

  subroutine other_kinds()
    integer :: thread(4, 25), i, j, last
    !$omp target parallel do collapse(2) num_threads(3) schedule(dynamic, 4) lastprivate(last) map(from: thread, last)
    do j = 1, 25
      do i = 1, 4
        thread(i, j) = omp_get_thread_num()
        last = i*j
      end do
    end do
    call expect('a chunk stays together', all(thread == spread(thread(1, :), 1, 4)) .and. last == 100)
  end subroutine

  subroutine concurrent_loops()
    integer :: cells(8, 8), total, found, i, j
    do concurrent(i=1:8, j=1:8)
      cells(i, j) = i + 10*j
    end do
    call expect('do concurrent', cells(3, 5) == 53 .and. sum(cells) == 3168)
    total = 1
    found = 0
    do concurrent(i=1:8) reduce(+:total)
      total = total + cells(i, 1)
      if (cells(i, 1) == 15) found = i
    end do
    call expect('results of do concurrent', total == 117 .and. found == 5)
    !$omp target teams loop collapse(2) order(concurrent)
    do j = 1, 8
      do i = 1, 8
        cells(i, j) = -cells(i, j)
      end do
    end do
    call expect('loop', sum(cells) == -3168)
  end subroutine

  subroutine arrays_in_clauses()
    integer :: limits(2), threads(9), i
    limits = [2, 6]
    threads = 0
    !$omp target teams distribute parallel do num_threads(limits(1))
    do i = 1, sum(limits + 0*limits)
      threads(i) = omp_get_num_threads()
    end do
    call expect('the clause', all(threads(:8) >= 1 .and. threads(:8) <= 2))
    call expect('the bound', threads(9) == 0)
  end subroutine
end module

program main
  use cases
  if (wanted('both_levels')) call both_levels()
  if (wanted('equal_shares')) call equal_shares()
  if (wanted('other_kinds')) call other_kinds()
  if (wanted('concurrent_loops')) call concurrent_loops()
  if (wanted('arrays_in_clauses')) call arrays_in_clauses()
  call finish()
end program
