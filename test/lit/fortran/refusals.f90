! What ferry-flang cannot build is an error that names the cause and the remedy.
! REQUIRES: flang, lazy
! DEFINE: %{refused} = not %ferry-flang -cpp %s -o %t

! RUN: %{refused} --offload-arch=%arch -DPRINTS 2>&1 | FileCheck %s --check-prefix=LIBRARY
! LIBRARY: error: GPU code needs '_FortranAio{{.*}}' of the Fortran library{{.*}}keep I/O

! RUN: %{refused} --offload-arch=%arch -DARRAY 2>&1 | FileCheck %s --check-prefix=ARRAY
! ARRAY: flang 22 miscompiles a reduction of an array{{.*}}plain scalars

! RUN: %{refused} --offload-arch=%arch -DORDERED 2>&1 | FileCheck %s --check-prefix=ORDERED
! ORDERED: flang 22 does not schedule a loop with `ordered`{{.*}}serial loop

! RUN: %{refused} --offload-arch=%arch,host 2>&1 | FileCheck %s --check-prefix=HOST
! HOST: ferry-flang: error: flang 22 cannot build for the host device{{.*}}drop 'host'

! RUN: env CUDA_VISIBLE_DEVICES=-1 ROCR_VISIBLE_DEVICES=-1 %{refused} 2>&1 | FileCheck %s --check-prefix=NO-GPU
! NO-GPU: ferry-flang: error: found no GPU {{.*}}name one with --offload-arch

! RUN: %{refused} --offload-arch=%arch %S/Inputs/increment.c 2>&1 | FileCheck %s --check-prefix=C
! C: ferry-flang: error: this compiles only Fortran; compile C and C++ with ferry-cc

! RUN: %{refused} --offload-arch=%arch --no-such-option 2>&1 | FileCheck %s --check-prefix=OPTION
! OPTION: error: unknown argument: '--no-such-option'

! RUN: env FERRY_FLANG=%t.none %{refused} --offload-arch=%arch 2>&1 \
! RUN:   | FileCheck %s --check-prefix=MISSING
! MISSING: ferry-flang: error: '{{.*}}.none' is missing; install {{.*}}flang-22
program refusals
  integer :: counts(2) = 0, i
#if defined(PRINTS)
  !$omp target
  print *, counts(1)
  !$omp end target
#elif defined(ARRAY)
  !$omp target parallel do reduction(+: counts)
  do i = 1, 2
    counts(i) = counts(i) + 1
  end do
#elif defined(ORDERED)
  !$omp target parallel do ordered
  do i = 1, 2
    !$omp ordered
    counts(1) = i
    !$omp end ordered
  end do
#endif
end program
