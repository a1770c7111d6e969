! Builds go as they do with ferry-cc, and the tools name the source's file and variables.
! REQUIRES: flang, lazy
! UNSUPPORTED: check
! RUN: rm -rf %t && mkdir %t && cd %t

! RUN: env CUDA_VISIBLE_DEVICES=-1 ROCR_VISIBLE_DEVICES=-1 %ferry-flang %s -o plain 2>&1 | FileCheck %s --check-prefix=NO-GPU
! NO-GPU: ferry-flang: note: found no GPU, so building for the host device only
! NO-GPU-NOT: warning
! RUN: env OMP_TARGET_OFFLOAD=mandatory ./plain

! RUN: %ferry-flang -Werror -O2 -g -gsplit-dwarf -fveclib=libmvec --offload-arch=host,%arch %s -o both 2>&1 | count 0
! RUN: env CUDA_VISIBLE_DEVICES=-1 ROCR_VISIBLE_DEVICES=-1 OMP_TARGET_OFFLOAD=mandatory ./both
! RUN: env FERRY_LOG=on %run ./both 2>&1 | FileCheck %s --check-prefix=LOG --implicit-check-not=FIRModule
! RUN: not %check ./both overrun 2>&1 | FileCheck %s --check-prefix=CHECKED

! RUN: %ferry-flang -fstack-protector-strong -fcf-protection -fopenmp-targets=%triple -Xopenmp-target -march=%arch \
! RUN:   %s -o hardened 2>&1 | FileCheck %s --check-prefix=FLAGS && %run ./hardened
! FLAGS: warning: flang 22 has no '-fstack-protector-strong'
program building
  implicit none
  real(8), allocatable :: field(:)
  integer :: last, i
  allocate (field(1000), source=0d0)
  last = 1000 + command_argument_count()
  ! LOG: building.f90:[[@LINE+1]]: map 'field', 8000 bytes
  !$omp target teams distribute parallel do
  do i = 1, last
    ! CHECKED: building.f90:[[@LINE+1]]: {{.*}}'field'
    field(i) = i
  end do
  if (field(1000) /= 1000) error stop
end program
