! A deferred region may outlive the procedure that met it.
! REQUIRES: flang
! RUN: %compile-fortran -O2 %s -o %t && %run %t && env OMP_TARGET_OFFLOAD=disabled %t
program returning_procedures
  implicit none
  real(8) :: field(64), source(64)
  integer :: round
  field = 0
  source = 1
  !$omp target data map(field, source)
  do round = 1, 20
    call add_private(field, real(round, 8))
    call add_shaped(field, source)
    call fill_stack(round == 20)
  end do
  !$omp end target data
  if (any(field /= 230)) error stop 'wrong sum'
contains
  subroutine add_private(to, step)
    real(8) :: to(64), step, own(3)
    integer :: i
    !$omp target teams distribute parallel do private(own) depend(inout: field) nowait
    do i = 1, 64
      own = step
      to(i) = to(i) + own(mod(i, 3) + 1)
    end do
  end subroutine

  subroutine add_shaped(to, from)
    real(8) :: to(:), from(:)
    integer :: i
    !$omp target teams distribute parallel do depend(inout: field) nowait
    do i = 1, size(to)
      to(i) = to(i) + from(i)
    end do
  end subroutine

  subroutine fill_stack(waits)
    logical :: waits
    integer, volatile :: filler(1000)
    filler = -1
    if (waits) then
      !$omp taskwait
    end if
    if (any(filler /= -1)) error stop 'the stack has changed'
  end subroutine
end program
