! Kernels call into other Fortran and C objects, and the link needs no --offload-arch. A program
! that declares the OpenMP routines itself finds them too.
! REQUIRES: flang, gpu
! UNSUPPORTED: eager
! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: %ferry-flang --offload-arch=%arch -O2 -g -c %S/Inputs/scale.f90 %s
! RUN: %ferry-cc --offload-arch=%arch -O2 -c %S/Inputs/increment.c
! RUN: llvm-ar rcs libparts.a scale.o increment.o
! RUN: %ferry-flang separate_files.o -L. -lparts -o program
! RUN: %run ./program | FileCheck %s
module own_variables
  use scaling
contains
  ! The workers of the other file's region must reach this one's variables.
  integer function scaled_sum()
    !$omp declare target
    integer :: own(4), threads
    own = [1, 2, 3, 4]
    call scale_all(own, 4, threads)
    scaled_sum = sum(own)
  end function
end module

program separate_files
  use iso_c_binding
  use own_variables
  use scaling
  implicit none
  interface
    integer(c_int) function incremented(n) bind(c)
      import
      !$omp declare target
      integer(c_int), value :: n
    end function
    integer(c_int) function sum_on_device(values, n) bind(c, name='sumOnDevice')
      import
      integer(c_int) :: values(*)
      integer(c_int), value :: n
    end function
  end interface
  integer, external :: omp_get_team_size, omp_get_num_teams
  integer :: values(8), local(4), threads, shape, i, row

  !$omp target teams distribute num_teams(2) private(local) map(from: values, threads)
  do row = 0, 1
    do i = 1, 4
      local(i) = incremented(4 * row + i)
    end do
    call scale_all(local, 4, threads)
    do i = 1, 4
      values(4 * row + i) = local(i)
    end do
  end do
  ! CHECK: 6 9 12 15 18 21 24 27 5 132
  print '(*(i0, 1x))', values, threads, sum_on_device(values, 8)

  shape = 0
  !$omp target teams distribute parallel do num_teams(2) thread_limit(7) reduction(max: shape)
  do i = 1, 20
    shape = max(shape, 10 * omp_get_num_teams() + omp_get_team_size(1))
  end do
  ! CHECK: 27
  print *, shape

  !$omp target map(from: shape)
  shape = scaled_sum()
  !$omp end target
  ! CHECK: 30
  print *, shape
end program
