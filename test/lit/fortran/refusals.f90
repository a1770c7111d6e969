! What ferry-flang cannot build is an error that names the cause and the remedy.
! REQUIRES: flang, lazy
! DEFINE: %{refused} = not %ferry-flang -cpp %s -o %t

! RUN: %{refused} --offload-arch=%arch -DFORMATS 2>&1 | FileCheck %s --check-prefix=LIBRARY
! RUN: %{refused} --offload-arch=%arch -DHOST_VARIABLE 2>&1 | FileCheck %s --check-prefix=INTERNAL
! RUN: %if cuda %{ %{refused} --offload-arch=sm_90 -DCOMPLEX 2>&1 | FileCheck %s --check-prefix=COMPLEX %}
! RUN: %{refused} --offload-arch=%arch -DLINEAR 2>&1 | FileCheck %s --check-prefix=LINEAR
! RUN: %{refused} --offload-arch=%arch '-DKIND=integer(16)' 2>&1 | FileCheck %s --check-prefix=KIND
! RUN: %{refused} --offload-arch=%arch '-DKIND=real(2)' 2>&1 | FileCheck %s --check-prefix=KIND
! RUN: %{refused} --offload-arch=%arch -DORDERED 2>&1 | FileCheck %s --check-prefix=ORDERED
! ORDERED: flang 22 does not schedule a loop with `ordered`{{.*}}serial loop

! RUN: %{refused} --offload-arch=%arch %S/Inputs/increment.c 2>&1 | FileCheck %s --check-prefix=C
! C: ferry-flang: error: this compiles only Fortran; compile C and C++ with ferry-cc

! RUN: %{refused} --offload-arch=%arch --no-such-option 2>&1 | FileCheck %s --check-prefix=OPTION
! OPTION: error: unknown argument: '--no-such-option'

! RUN: env FERRY_FLANG=%t.none %{refused} --offload-arch=%arch 2>&1 \
! RUN:   | FileCheck %s --check-prefix=MISSING
! MISSING: ferry-flang: error: '{{.*}}.none' is missing; install {{.*}}flang-22
program refusals
  integer :: counts(2) = 0, i, j = 0
  complex :: z
  interface
    complex function of_c(z) bind(c)
      !$omp declare target
      complex, value :: z
    end function
  end interface
#if defined(FORMATS)
  !$omp target
  ! LIBRARY: refusals.f90:[[@LINE+1]]:{{.*}}error: GPU code needs 'ioBeginExternalFormattedOutput' {{.*}}use 'print *'
  print '(i0)', counts(1)
  !$omp end target
#elif defined(HOST_VARIABLE)
  call outer()
#elif defined(COMPLEX)
  !$omp target map(z)
  ! COMPLEX: refusals.f90":[[@LINE+1]]:{{.*}}pass it by reference
  z = of_c(z)
  !$omp end target
#elif defined(LINEAR)
  !$omp target
  ! LINEAR: refusals.f90":[[@LINE+1]]:{{.*}}compute the variable
  !$omp parallel do linear(j)
  do i = 1, 2
    j = j + 1
  end do
  !$omp end target
#elif defined(KIND)
  block
    KIND :: totals(2)
    ! KIND: refusals.f90":[[@LINE+1]]:{{.*}}use kind 4 or 8
    !$omp target teams distribute parallel do reduction(+: totals)
    do i = 1, 2
      totals(i) = totals(i) + 1
    end do
  end block
#elif defined(ORDERED)
  !$omp target parallel do ordered
  do i = 1, 2
    !$omp ordered
    counts(1) = i
    !$omp end ordered
  end do
#endif
#ifdef HOST_VARIABLE
contains
  subroutine outer()
    !$omp target
    ! INTERNAL: refusals.f90":[[@LINE+1]]:{{.*}}uses variables of its host; pass them as arguments
    call inner()
    !$omp end target
  end subroutine
  subroutine inner()
    i = 1
  end subroutine
#endif
end program
