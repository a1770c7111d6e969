! A stencil's neighbours share one offset, and so do arrays that are declared with the same bounds.
! Arrays that only seem to be, since the variable has changed, keep their own.
! REQUIRES: flang
! UNSUPPORTED: eager
! RUN: %compile-fortran -O2 %s -o %t && %run %t
program neighbours
  implicit none
  call smooth(-2, 6, 5, 4)
  call smooth(1, 40, 3, 3)
  call change_bounds()
contains
  subroutine smooth(low, high, ny, nz)
    integer :: low, high, ny, nz, i, j, k
    integer :: old(low:high, ny, nz), new(low:high, ny, nz), wanted(low:high, ny, nz)
    old = reshape([(i*i, i=1, size(old))], shape(old))
    new = 0
    wanted = 0
    !$omp target teams distribute parallel do collapse(3) num_teams(2) thread_limit(7)
    do k = 2, nz - 1
      do j = ny - 1, 2, -1
        do i = low + 1, high - 1
          new(i, j, k) = old(i - 1, j, k) + 2*old(i, j + 1, k) - 3*old(i + 1, j, k - 1)
          if (i > 0) new(i, j, k) = new(i, j, k) + old(i, j - 1, k + 1)
        end do
      end do
    end do
    associate (inner => wanted(low + 1:high - 1, 2:ny - 1, 2:nz - 1))
      inner = old(:high - 2, 2:ny - 1, 2:nz - 1) + 2*old(low + 1:high - 1, 3:, 2:nz - 1) &
              - 3*old(low + 2:, 2:ny - 1, :nz - 2)
    end associate
    do i = max(1, low + 1), high - 1
      wanted(i, 2:ny - 1, 2:nz - 1) = wanted(i, 2:ny - 1, 2:nz - 1) + old(i, :ny - 2, 3:)
    end do
    if (any(new /= wanted)) error stop 'smooth'
  end subroutine

  subroutine change_bounds()
    integer :: n, j
    n = 3
    block
      integer :: narrow(n, 2)
      n = 5
      block
        integer :: wide(n, 2)
        narrow = 0
        wide = 0
        !$omp target teams distribute parallel do
        do j = 1, 2
          narrow(1, j) = j
          wide(1, j) = j
        end do
        if (any(narrow(1, :) /= [1, 2]) .or. any(wide(1, :) /= [1, 2])) error stop 'bounds'
      end block
    end block
  end subroutine
end program
