module scaling
  implicit none
  integer :: factor = 3
  !$omp declare target(factor)
contains
  ! Its region has the workers of whichever kernel calls it.
  subroutine scale_all(values, n, threads)
    use omp_lib
    !$omp declare target
    integer, intent(in) :: n
    integer, intent(inout) :: values(n)
    integer, intent(inout) :: threads
    integer :: i, factors(n)
    do i = 1, n
      factors(i) = factor
    end do
    !$omp parallel do num_threads(5)
    do i = 1, n
      values(i) = factors(i) * values(i)
      if (i == n .and. omp_get_team_num() == 0) threads = omp_get_num_threads()
    end do
  end subroutine
end module
