! Array statements, intrinsics and allocation give in a kernel what they give on the host.
! REQUIRES: flang
! RUN: %compile-fortran -O0 -g %s -o %t0 && %run %t0
! RUN: %compile-fortran -O2 %s -o %t2 && %run %t2
include 'Inputs/checks.f90'

module cases
  use checks
  implicit none
  integer, parameter :: results = 32
contains
  subroutine compare()
    real(8) :: grid(4, 3), got(results, 40), want(results)
    integer :: i
    grid = reshape([(mod(7*i, 11) - 3, i=1, 12)], [4, 3])
    !$omp target teams distribute parallel do map(from: got)
    do i = 1, 40
      call compute(grid, 3*i, got(:, i))
    end do
    do i = 1, 40
      call compute(grid, 3*i, want)
      call expect('as on the host', all(abs(got(:, i) - want) <= 1d-12*abs(want)))
    end do
  end subroutine

  subroutine compute(grid, n, out)
    !$omp declare target
    real(8), target, intent(in) :: grid(:, :)
    integer, intent(in) :: n
    real(8), intent(out) :: out(results)
    real(8) :: automatic(n), square(3, 3)
    real(8), allocatable :: scratch(:), moved(:), table(:, :)
    real(8), pointer :: view(:), owned(:)
    character(6) :: word
    integer :: i, status
    automatic = [(i, i=1, n)]
    automatic(2:) = automatic(:n - 1)
    square = matmul(transpose(grid), grid)
    out(1:4) = [sum(automatic), product(grid(:, 1)), maxval(grid), minval(grid, mask=grid > 0)]
    out(5:7) = sum(grid, dim=1)
    out(8:9) = maxloc(grid)
    out(10:12) = matmul(grid(:, 2), grid)
    out(13:15) = [dot_product(grid(1, :), grid(2, :)), norm2(grid), square(2, 3)]
    out(16:18) = [count(grid > 1), merge(1, 0, any(grid > 6)), merge(1, 0, all(grid > 0))]
    out(19:21) = cshift(grid(3, :), 1) + eoshift(grid(2, :), -1)
    scratch = 2*grid(2, :)
    scratch = [scratch, 1d0]
    call move_alloc(scratch, moved)
    allocate (table, source=grid)
    allocate (table(2, 2), stat=status)
    out(22:24) = [sum(moved), table(4, 3), real(status, 8)]
    deallocate (table)
    table = spread(moved, 1, 2)
    view => grid(2, :)
    allocate (owned(n))
    owned = 1
    out(25:27) = merge(1, 0, [associated(view, grid(2, :)), associated(view, grid(:, 2)), allocated(scratch)])
    out(28:30) = [sum(owned), table(2, 3), contiguous_sum(grid(3, :))]
    deallocate (owned)
    word = 'ab'
    out(31:32) = [merge(1, 0, word == 'ab') + len_trim(word), minloc(automatic, dim=1) + index(word, 'b')]
  end subroutine

  real(8) function contiguous_sum(three)
    !$omp declare target
    real(8), intent(in) :: three(3)
    contiguous_sum = three(1) + 2*three(3)
  end function

  subroutine complex_numbers()
    complex(8) :: z(6), got(20, 6), want(20)
    complex :: total
    complex(8) :: wide
    integer :: i
    z = [(0.5d0, 0.25d0), (-9d0, 0d0), (2d0, -3d0), (-0.3d0, 4d0), (1d-3, 1d-4), (-1.5d0, -0.5d0)]
    total = 0
    wide = 1
    !$omp target teams distribute parallel do map(from: got) map(total, wide)
    do i = 1, 6
      call functions(z(i), i - 3, got(:, i))
      !$omp atomic update
      total = total + (1, 2)
      !$omp atomic update
      wide = wide*(0, 1)
    end do
    call expect('complex atomics', total == (6, 12) .and. wide == -1)
    do i = 1, 6
      call functions(z(i), i - 3, want)
      call expect('complex functions', all(abs(got(:19, i) - want(:19)) <= 1d-11*abs(want(:19))))
      call expect('single precision', abs(got(20, i) - want(20)) <= 1e-5*abs(want(20)))
    end do
  end subroutine

  subroutine functions(z, n, out)
    !$omp declare target
    complex(8), value :: z
    integer :: n
    complex(8) :: out(20)
    out(1:9) = [sqrt(z), exp(z), log(z), sin(z), cos(z), tan(z), sinh(z), cosh(z), tanh(z)]
    out(10:15) = [asin(z), acos(z), atan(z), asinh(z), acosh(z), atanh(z)]
    out(16:19) = [z**n, z**conjg(z), z/halved(z + 1), cmplx(abs(z), kind=8)]
    out(20) = sqrt(cmplx(z))**n + exp(cmplx(z))
  end subroutine

  complex(8) function halved(z)
    !$omp declare target
    complex(8), intent(in) :: z
    halved = z/2
  end function

  subroutine private_arrays()
    call fill(5)
    call fill(500)
  contains
    subroutine fill(n)
      integer :: n, automatic(n), sums(10), i
      integer, allocatable :: held(:)
      allocate (held(n))
      !$omp target teams distribute parallel do private(automatic, held)
      do i = 1, 10
        automatic = i
        held = [automatic, 1]
        block
          integer :: inner(n)
          inner = held(:n)
          sums(i) = sum(inner) + held(n + 1)
        end block
      end do
      call expect('private arrays', sums(3) == 3*n + 1)
    end subroutine
  end subroutine

  subroutine standard_modules()
    use, intrinsic :: ieee_arithmetic
    real(8) :: x
    logical :: is_nan
    x = ieee_value(x, ieee_quiet_nan)
    !$omp target map(from: is_nan)
    is_nan = ieee_is_nan(x) .and. .not. ieee_is_finite(x)
    !$omp end target
    call expect('ieee_arithmetic', is_nan)
  end subroutine
end module

program main
  use cases
  if (wanted('compare')) call compare()
  if (wanted('complex_numbers')) call complex_numbers()
  if (wanted('standard_modules')) call standard_modules()
  if (wanted('private_arrays')) call private_arrays()
  call finish()
end program
