! Tasks, internal procedures and private scalars work in a region, and in its version for the host.
! REQUIRES: flang
! RUN: %ferry-flang --offload-arch=%arch -O1 %s -o %t && %run %t && env OMP_TARGET_OFFLOAD=disabled %t
include 'Inputs/checks.f90'

program main
  use checks
  use omp_lib
  implicit none
  integer :: of_the_host
  of_the_host = 4
  if (wanted('tasks')) call tasks()
  if (wanted('private_text')) call private_text('hello')
  if (wanted('scopes')) call scopes()
  if (wanted('serial_teams')) call serial_teams()
  call finish()
contains
  subroutine tasks()
    integer :: first, second, cells(50), offset, i
    offset = 3
    !$omp target parallel map(from: first, second)
    !$omp single
    !$omp task depend(out: first)
    first = 1
    !$omp end task
    !$omp task depend(in: first) depend(mutexinoutset: second)
    second = first + 1
    !$omp end task
    !$omp end single
    !$omp sections
    first = 10*first
    !$omp section
    second = 10*second
    !$omp end sections
    !$omp end target parallel
    !$omp target parallel map(from: cells)
    !$omp single
    !$omp taskloop firstprivate(offset)
    do i = 1, 50
      cells(i) = i + offset
    end do
    !$omp end single
    !$omp end target parallel
    call expect('dependences and sections', first == 10 .and. second == 20)
    call expect('taskloop', all(cells == [(i + 3, i=1, 50)]))
  end subroutine

  subroutine private_text(word)
    character(*) :: word
    character(len(word)) :: text
    integer :: seen
    text = word
    seen = 0
    !$omp target map(tofrom: seen, text)
    !$omp task firstprivate(text) shared(seen)
    if (text == 'hello') seen = len(text)
    text = 'x'
    !$omp end task
    !$omp taskwait
    !$omp end target
    call expect('a private text of run-time length', seen == 5 .and. text == 'hello')
  end subroutine

  subroutine scopes()
    integer :: cells(9), own, after, i
    character :: letter
    own = of_the_host
    letter = 'a'
    !$omp target map(from: cells, after)
    !$omp loop
    do i = 1, 9, 3
      cells(i) = outer(own)
    end do
    after = i
    own = 0
    letter = 'b'
    !$omp end target
    call expect('internal procedures', cells(7) == 9)
    call expect('variable of a loop', after == 10)
    call expect('a scalar is private, and a character is mapped', own == 4 .and. letter == 'b')
  end subroutine

  integer function outer(value)
    integer :: value
    outer = inner(value) + 1
  end function

  integer function inner(value)
    integer :: value
    inner = 2*value
  end function

  subroutine serial_teams()
    integer :: total, round, i
    do round = 0, 1
      total = 0
      !$omp target teams distribute parallel do if(round == 1) num_teams(2) reduction(+: total)
      do i = 1, 1000
        total = total + i
      end do
      call expect('if', total == 500500)
    end do
  end subroutine
end program
