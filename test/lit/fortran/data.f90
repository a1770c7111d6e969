! Allocatable arrays, pointers, derived types and module variables reach the device and come back.
! REQUIRES: flang, gpu
! RUN: %compile-fortran -O0 %s -o %t0 && %run %t0
! With these options, flang makes no-loop kernels.
! RUN: %compile-fortran -O2 -fopenmp-assume-teams-oversubscription \
! RUN:   -fopenmp-assume-threads-oversubscription %s -o %t2 && %run %t2
include 'Inputs/checks.f90'

module model
  implicit none
  type :: point
    real :: x, y
  end type
  type :: mesh
    integer :: cells
    type(point) :: origin
    real(8), allocatable :: heat(:, :)
    integer, allocatable :: unused(:)
  end type
  integer :: offset = 5
  integer, allocatable :: table(:)
  !$omp declare target(offset, table)
contains
  integer function looked_up(i)
    !$omp declare target
    integer, intent(in) :: i
    looked_up = table(i) + offset
  end function
end module

program data
  use checks
  use model
  implicit none
  integer, allocatable, target :: values(:)
  integer, pointer :: view(:)
  type(mesh) :: plate
  type(point) :: points(4)
  integer :: i, j, round, low, high

  ! The second round has other bounds and another address.
  do round = 1, 2
    allocate(values(-round:20 * round), source=1)
    !$omp target enter data map(to: values)
    call double(values)
    !$omp target map(from: low, high)
    low = lbound(values, 1)
    high = size(values)
    !$omp end target
    call expect('bounds', low == -round .and. high == 21 * round + 1)
    call expect('stays on the device', all(values == 1))
    !$omp target update from(values(0:3))
    call expect('section', all(values(0:3) == 2) .and. sum(values) == size(values) + 4)
    !$omp target exit data map(from: values)
    call expect('allocatable', all(values == 2))
    deallocate(values)
  end do

  allocate(values(10), source=0)
  view => values(3:6)
  !$omp target teams distribute parallel do map(view) nowait depend(out: round)
  do i = 1, 4
    view(i) = i
  end do
  !$omp task depend(in: round) shared(values)
  values = 10 * values
  !$omp end task
  !$omp taskwait
  call expect('pointer and nowait', all(values == [0, 0, 10, 20, 30, 40, 0, 0, 0, 0]))

  plate%cells = 3
  plate%origin = point(1, 2)
  allocate(plate%heat(3, 4), source=1d0)
  points = [(point(i, 0), i = 1, 4)]
  !$omp target teams distribute parallel do map(plate, plate%heat, points)
  do j = 1, 4
    points(j)%y = points(j)%x + plate%origin%y
    do i = 1, plate%cells
      plate%heat(i, j) = plate%heat(i, j) + j
    end do
  end do
  call expect('array of a type', all(points%y == [3, 4, 5, 6]))
  call expect('allocatable component', all(plate%heat == spread([2, 3, 4, 5], 1, 3)))
  !$omp target map(plate)
  plate%heat(1, 1) = plate%cells
  plate%cells = size(plate%heat)
  !$omp end target
  call expect('whole variable', plate%heat(1, 1) == 3 .and. plate%cells == 12)

  table = [(i * i, i = 1, 10)]
  offset = 7
  !$omp target update to(offset)
  !$omp target enter data map(always, to: table)
  !$omp target teams distribute parallel do
  do i = 1, 10
    values(i) = looked_up(i)
  end do
  !$omp target exit data map(delete: table)
  call expect('module variables', all(values == table + 7))
  call finish()

contains

  subroutine double(array)
    integer, intent(inout) :: array(:)
    integer :: k
    !$omp target teams distribute parallel do
    do k = 1, size(array)
      array(k) = 2 * array(k)
    end do
  end subroutine
end program
