! Reports every wrong value, and fails the program at its end.
module checks
  implicit none
  integer, private :: failures = 0
contains
  subroutine expect(what, holds)
    character(*), intent(in) :: what
    logical, intent(in) :: holds
    if (holds) return
    print '(2a)', 'wrong: ', what
    failures = failures + 1
  end subroutine

  ! A program runs all its cases, or the one that its argument names.
  logical function wanted(name)
    character(*), intent(in) :: name
    character(40) :: chosen
    call get_command_argument(1, chosen)
    wanted = chosen == '' .or. chosen == name
  end function

  subroutine finish()
    if (failures > 0) error stop
  end subroutine
end module
