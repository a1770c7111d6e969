! Optional arguments stay absent or present, and device addresses are the device's.
! REQUIRES: flang
! RUN: %compile-fortran -O0 -g %s -o %t0 && %run %t0
! RUN: %compile-fortran -O2 %s -o %t2 && %run %t2
include 'Inputs/checks.f90'

module cases
  use checks
  use iso_c_binding
  use omp_lib
  implicit none
contains
  subroutine optionals()
    integer :: fixed(4), seen
    integer, allocatable :: held(:)
    fixed = 2
    held = [8, 8]
    seen = total(.true., 1, fixed, fixed*2, held, 'abc')
    call expect('all present', seen == 18)
    call expect('none present', total(.true.) == 0 .and. total(.false.) == 0)
    call expect('some present', total(.false., shaped=fixed(::2)) == 2 .and. total(.true., 7) == 7)
  end subroutine

  integer function total(is_first, scalar, fixed, shaped, held, word)
    logical :: is_first
    integer, optional :: scalar, fixed(4), shaped(:)
    integer, optional, allocatable :: held(:)
    character(*), optional :: word
    total = 0
    !$omp target enter data map(to: fixed, shaped, held)
    !$omp target update to(shaped)
    if (is_first) then
      !$omp target map(total)
      if (present(scalar)) total = total + scalar
      if (present(fixed)) total = total + fixed(4)
      if (present(shaped)) total = total + shaped(1)
      if (present(held)) total = total + held(2)
      if (present(word)) total = total + len(word)
      !$omp end target
    else
      !$omp target map(total) map(to: scalar, shaped)
      if (present(scalar)) total = total + scalar
      if (present(shaped)) total = total + shaped(2)
      !$omp end target
    end if
    !$omp target exit data map(release: fixed, shaped, held)
  end function

  subroutine characters()
    character(20) :: fixed
    character(:), allocatable :: deferred
    complex(8) :: wide, got
    wide = (1, 2)
    !$omp target map(from: got)
    got = wide
    wide = 0
    !$omp end target
    call expect('a wide scalar', got == (1, 2) .and. wide == got)
    fixed = 'a rather long text'
    deferred = 'another long text'
    call look(fixed, [fixed, fixed])
  contains
    subroutine look(assumed, several)
      character(*) :: assumed, several(2)
      character(4) :: seen
      !$omp target map(from: seen)
      seen = assumed(15:15)//fixed(16:16)//deferred(16:16)//several(2)(18:18)
      !$omp end target
      call expect('characters: '//seen, seen == 'text')
    end subroutine
  end subroutine

  subroutine device_addresses()
    real(8), allocatable, target :: field(:, :)
    real(8), pointer :: view(:, :)
    type(c_ptr) :: want, address
    allocate (field(0:7, 4), source=1d0)
    view => field
    !$omp target data map(to: field)
    want = omp_get_mapped_ptr(c_loc(field), omp_get_default_device())
    address = c_loc(field)
    !$omp target data use_device_addr(field, view) use_device_ptr(address)
    call expect('allocatable', c_associated(want, c_loc(field)) .and. lbound(field, 1) == 0)
    call expect('pointer', c_associated(want, c_loc(view)) .and. size(view) == 32)
    call expect('c_ptr', c_associated(want, address))
    !$omp end target data
    !$omp target data use_device_addr(field) if(.false.)
    call expect('no device', c_associated(address, c_loc(field)))
    !$omp end target data
    call shaped(field, field)
    !$omp end target data
    call expect('afterwards', c_associated(address, c_loc(field)))

    !$omp target data map(field) use_device_addr(field)
    call double(field)
    !$omp end target data
    call expect('mapped by the same construct', all(field == 2))
  contains
    subroutine shaped(assumed, fixed, absent)
      real(8), target :: assumed(:, :), fixed(32)
      real(8), optional :: absent(:)
      !$omp target data use_device_addr(assumed, fixed, absent)
      call expect('assumed shape', c_associated(want, c_loc(assumed)) .and. size(assumed, 2) == 4)
      call expect('explicit shape', c_associated(want, c_loc(fixed)))
      call expect('absent', .not. present(absent))
      !$omp end target data
    end subroutine
    subroutine double(values)
      real(8) :: values(32)
      !$omp target has_device_addr(values)
      values = 2*values
      !$omp end target
    end subroutine
  end subroutine
end module

program main
  use cases
  if (wanted('optionals')) call optionals()
  if (wanted('device_addresses')) call device_addresses()
  if (wanted('characters')) call characters()
  call finish()
end program
