! A derived type is mapped with its allocatable components, at any depth.
! REQUIRES: flang
! RUN: %compile-fortran -O0 -g %s -o %t0 && %run %t0
! RUN: %compile-fortran -O2 %s -o %t2 && %run %t2
include 'Inputs/checks.f90'

module cases
  use checks
  implicit none
  type :: species
    integer :: id = 7
    real, allocatable :: mass(:)
  end type
  type, extends(species) :: ion
    integer :: charge = 3
  end type
  type :: link
    integer :: value
    type(link), allocatable :: next
  end type
  type :: state
    integer :: steps
    real, allocatable :: heat(:, :), unused(:), scalar
    real, pointer :: view(:)
    type(species) :: air
    type(species), allocatable :: others(:)
  end type
contains
  subroutine fill(model)
    type(state), intent(out) :: model
    model%steps = 1
    allocate (model%heat(3, 2), source=1.0)
    allocate (model%scalar, source=2.0)
    model%air%mass = [1, 2]
    allocate (model%others(3))
    model%others(2)%mass = [3, 4, 5]
    ! Nothing may follow a pointer component unless a clause names it.
    allocate (model%view(1000000))
    deallocate (model%view)
  end subroutine

  subroutine advance(model)
    !$omp declare target
    type(state) :: model
    model%steps = model%steps + 1
    model%heat(3, 2) = model%heat(3, 2) + model%scalar
    model%air%mass(2) = 2*model%air%mass(2)
    model%others(2)%mass(3) = model%others(2)%mass(3) + model%others(3)%id
  end subroutine

  logical function has_advanced(model)
    type(state) :: model
    has_advanced = model%steps == 2 .and. model%heat(3, 2) == 3 .and. model%air%mass(2) == 4 &
                   .and. model%others(2)%mass(3) == 12
  end function

  subroutine unnamed()
    type(state) :: model
    call fill(model)
    !$omp target
    call advance(model)
    !$omp end target
    call expect('no clause', has_advanced(model))
  end subroutine

  subroutine named()
    type(state), allocatable :: model
    type(state) :: several(2)
    allocate (model)
    call fill(model)
    call fill(several(1))
    call fill(several(2))
    !$omp target map(model, several)
    call advance(model)
    call advance(several(2))
    !$omp end target
    call expect('allocatable', has_advanced(model))
    call expect('array', has_advanced(several(2)) .and. several(1)%steps == 1)
  end subroutine

  subroutine resident()
    use omp_lib
    use iso_c_binding
    type(state), target :: model
    call fill(model)
    !$omp target enter data map(to: model)
    !$omp target
    call advance(model)
    !$omp end target
    !$omp target update from(model)
    call expect('update from', has_advanced(model))
    model%heat = 5
    !$omp target update to(model%heat)
    !$omp target
    model%scalar = model%heat(1, 1)
    !$omp end target
    !$omp target exit data map(from: model)
    call expect('exit data', model%scalar == 5)
    call expect('nothing stays', omp_target_is_present(c_loc(model%heat), omp_get_default_device()) == 0)
  end subroutine

  subroutine components()
    type(state) :: model
    real, target :: outside(4)
    call fill(model)
    outside = 1
    model%view => outside
    !$omp target map(model%heat(:, 2), model%view, model%others(2)%mass)
    model%heat(2, 2) = model%view(4) + model%others(2)%mass(1)
    model%view(1) = 9
    !$omp end target
    !$omp target map(model, model%heat)
    model%air%mass(1) = model%heat(2, 2) + model%steps
    !$omp end target
    call expect('the whole and a component', model%air%mass(1) == 5)
    call expect('named components', model%heat(2, 2) == 4 .and. outside(1) == 9)
  end subroutine

  subroutine many()
    type(species), allocatable :: all_species(:)
    integer :: i
    allocate (all_species(100000))
    all_species(99999)%mass = [1, 2]
    !$omp target teams distribute parallel do
    do i = 99998, 100000
      if (allocated(all_species(i)%mass)) all_species(i)%mass(2) = i
    end do
    call expect('a long array', all_species(99999)%mass(2) == 99999)
  end subroutine

  subroutine extended()
    type(ion) :: sodium
    sodium%mass = [1, 2]
    call double(sodium)
    !$omp target
    sodium%mass(1) = sodium%charge
    !$omp end target
    call expect('extended and polymorphic', all(sodium%mass == [3, 4]))
  contains
    subroutine double(this)
      class(species) :: this
      !$omp target
      this%mass(2) = 2*this%mass(2)
      !$omp end target
    end subroutine
  end subroutine

  subroutine chained()
    type(link) :: first
    allocate (first%next)
    allocate (first%next%next)
    first%next%next%value = 3
    !$omp target
    first%value = first%next%next%value
    !$omp end target
    call expect('a type that holds itself', first%value == 3)
  end subroutine

  subroutine on_the_device()
    integer :: seen(3)
    !$omp target map(from: seen)
    call copy_objects(seen)
    !$omp end target
    call expect('local objects', all(seen == [7, 1, 5]))
  end subroutine

  subroutine copy_objects(seen)
    !$omp declare target
    integer :: seen(3)
    type(state) :: first, second
    allocate (first%others(2))
    first%others(2)%mass = [1, 2]
    second = first
    first%others(2)%mass(1) = 5
    seen = [second%others(1)%id, int(second%others(2)%mass(1)), int(first%others(2)%mass(1))]
  end subroutine
end module

program main
  use cases
  if (wanted('unnamed')) call unnamed()
  if (wanted('named')) call named()
  if (wanted('resident')) call resident()
  if (wanted('components')) call components()
  if (wanted('on_the_device')) call on_the_device()
  if (wanted('chained')) call chained()
  if (wanted('many')) call many()
  if (wanted('extended')) call extended()
  call finish()
end program
